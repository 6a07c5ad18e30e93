"""Checks attributes and what is found with them, against SciPy and the studies: … FIBRA-CLI."""

import datetime
import unittest
from typing import Any

import h5py
import numpy as np
import scipy.stats
from commands import CommandCase


class FindingsCase(CommandCase):
    def rows(self, line: str) -> list[dict[str, Any]]:
        return list(self.fibra(line)["rows"])

    def save_model(self, scores: Any) -> None:
        """As p.fibra. Its first mode is s, with the labels s0, s1, …."""
        rank = scores.shape[1]
        labels = [f"s{k}" for k in range(len(scores))]
        other = np.eye(rank + 1, rank)
        names = {"mode_names": ["s", "v"], "labels_0": labels}
        np.savez(self.folder / "x.npz", X=scores @ other.T, **names)
        np.savez(self.folder / "m.npz", weights=[1.0] * rank, factor_0=scores, factor_1=other)
        self.fibra("info m.npz --data x.npz -o p.fibra")

    def annotate(self, columns: dict[str, Any]) -> None:
        lines = [",".join(["id", *columns])]
        for k, cells in enumerate(zip(*columns.values(), strict=True)):
            lines.append(",".join([f"s{k}", *map(str, cells)]))
        self.write("t.csv", "\n".join(lines))
        self.fibra("annotate p.fibra t.csv --mode s -o p.fibra")

    def attribute(self, model: str, mode: str, name: str) -> dict[str, Any]:
        return {row["label"]: row[name] for row in self.rows(f"scores {model} --mode {mode}")}


class Attributes(FindingsCase):
    def test_gaps_and_conflicts_are_told(self) -> None:
        self.save_model(np.ones((4, 1)))
        self.write(
            "t.csv",
            "Subjects\r\n\r\ndose;who;arm\r\n1,5;s0;None\r\n2; s1 ;=b\r\n2,0;s0x;a\r\n"
            "NA;s2;a\r\n;s2;c\r\n",
        )
        result = self.fibra("annotate p.fibra t.csv --mode s -o new.fibra")
        self.assertEqual((result["key"], result["attributes"]), ("who", ["dose", "arm"]))
        for told, warning in zip(('"s3"', '"s0x"', '"a" and "c"'), result["warnings"], strict=True):
            self.assertIn(told, warning)
        found = [(row["dose"], row["arm"]) for row in self.rows("scores new.fibra --mode s")]
        self.assertEqual(found, [(1.5, "None"), (2, "=b"), (None, None), (None, None)])
        self.assertIn("No row of t.csv", self.refusal("annotate p.fibra t.csv --mode s --key arm"))
        self.assertIn("It has dose,arm", self.refusal("groups new.fibra --mode s --by age"))
        self.assertIn(".fibra", self.refusal("annotate p.fibra t.csv --mode s -o p.csv"))

    def test_they_follow_slices_reordering_and_other_projects(self) -> None:
        np.save(self.folder / "x.npy", np.arange(1.0, 25).reshape(4, 3, 2))
        self.write("t.csv", "n,kind\n4,d\n3,c\n2.0,b\n1,a\n")
        self.fibra("prepare slice x.npy --mode 1 --drop 1 -o p.fibra")
        self.fibra("annotate p.fibra:x t.csv --mode 1 -o p.fibra")
        self.fibra("prepare reorder 'p.fibra:x, mode 1 without 1' --order 2,3,1 -o q.fibra")
        turned = "'q.fibra:x, mode 1 without 1, reordered 2,3,1'"
        self.fibra(f"tucker {turned} --ranks 1,1,1 -o r.fibra")
        self.assertEqual(self.attribute("r.fibra", "3", "kind"), {"2": "b", "3": "c", "4": "d"})
        subset = self.fibra(f"prepare subset {turned} --mode 3 --attribute kind --keep b,d")
        self.assertEqual((subset["shape"], subset["sum"]), ([3, 2, 2], 57 + 129))

    def test_they_come_from_rows_and_the_calendar(self) -> None:
        self.write(
            "a.csv",
            "p,q,cp,cq,t,n\n1,2,x,x,2024-01-01,1\n1,3,x,y,2024-01-06,2\n2,3,x,y,2024-01-06,3\n",
        )
        line = "import a.csv --mode p --mode q --mode t:day --undirected p,q"
        self.fibra(f"{line} --attribute p=cp --attribute q=cq -o a.fibra")
        self.fibra(f"{line} -o b.fibra")
        self.assertEqual(self.fibra("annotate b.fibra --mode p -o b.fibra")["attributes"], ["cp"])
        self.write("h.csv", "day,holiday\n01/01/2024,yes\n13/01/2024,no\n06/01/2024,no\n")
        for name in ("a.fibra", "b.fibra"):
            self.fibra(f"cp {name} --rank 1 -o {name}")
            self.assertEqual(self.attribute(name, "q", "cp"), {"1": "x", "2": "x", "3": "y"})
        self.fibra("annotate a.fibra h.csv --mode 3 -o a.fibra")
        last = self.rows("scores a.fibra --mode 3")[-1]
        self.assertEqual((last["holiday"], last["weekday"], last["month"]), ("no", "Sat", "Jan"))

    def test_they_come_from_anndata(self) -> None:
        with h5py.File(self.folder / "a.h5ad", "w") as file:
            file["X"] = np.ones((3, 2))
            file["obs/_index"], file["var/_index"] = ["a", "b", "c"], ["g", "h"]
            file["obs/type/categories"], file["obs/type/codes"] = ["T", "B"], [1, -1, 0]
            file["var/length"] = [7, 9]
        self.fibra("cp a.h5ad --rank 1 -o p.fibra")
        self.assertEqual(self.attribute("p.fibra", "obs", "type"), {"a": "B", "b": None, "c": "T"})
        self.assertEqual(self.attribute("p.fibra", "var", "length"), {"g": 7, "h": 9})


class Scores(FindingsCase):
    def test_the_tests_are_scipys(self) -> None:
        random = np.random.default_rng(1)
        for count in (7, 15, 300):
            age = random.integers(0, 6, count)
            smooth = random.normal(size=(count, 2)) + np.outer(age, [0.5, 0])
            scores = np.column_stack([smooth, np.maximum(smooth, 0.5).round(), np.ones(count)])
            three, two = np.array(list("abc"))[np.arange(count) % 3], age > 2
            (self.folder / "p.fibra").unlink(missing_ok=True)
            self.save_model(scores)
            self.annotate({"age": age, "three": three, "two": two.astype(int)})
            varied = [x for x in scores.T if np.ptp(x) > 0]
            for by, results in {
                "age": [scipy.stats.spearmanr(x, age) for x in varied],
                "three": [scipy.stats.kruskal(*(x[three == g] for g in "abc")) for x in varied],
                "two": [scipy.stats.mannwhitneyu(x[~two], x[two]) for x in varied],
            }.items():
                rows = self.rows(f"groups p.fibra --mode s --by {by}")
                self.assertIsNone(rows[-1]["p"])
                found = [(row["statistic"], row["p"], row["q"]) for row in rows if row["p"]]
                rates = scipy.stats.false_discovery_control([each.pvalue for each in results])
                expected = [(*each, q) for each, q in zip(results, rates, strict=True)]
                np.testing.assert_allclose(found, expected, rtol=1e-9, err_msg=by)
        self.assertEqual((rows[0]["top"], rows[0]["name"], rows[1]["name"]), ("1", "two 1", None))

    def test_fmax_is_in_the_datas_units(self) -> None:
        x = np.einsum("i,j,k", [1.0, 2, 5], [1, 3, 2], [4, 1])
        np.save(self.folder / "x.npy", x)
        self.fibra("prepare scale x.npy --mode 1 -o p.fibra")
        self.fibra("cp 'p.fibra:x, scaled by norm within mode 1' --rank 1 -o p.fibra")
        rows = self.rows("scores p.fibra --mode 1 --fmax --original-units")
        np.testing.assert_allclose([row["Component 1"] for row in rows], x.max((1, 2)))

    def test_neighbours_and_clusters(self) -> None:
        random = np.random.default_rng(2)
        kinds = np.repeat([0, 1, 2], [30, 20, 10])
        scores = (np.eye(3)[kinds] + 0.1 * random.random((60, 3))) * random.gamma(1, 9, (60, 1))
        self.save_model(scores)
        cosines = scores @ scores[7] / np.linalg.norm(scores, axis=1) / np.linalg.norm(scores[7])
        rows = self.rows("neighbours p.fibra --mode s --label s7")
        self.assertEqual(
            [row["label"] for row in rows], [f"s{k}" for k in np.argsort(-cosines)[1:]]
        )
        self.assertAlmostEqual(rows[-1]["similarity"], cosines.min())
        self.fibra("clusters p.fibra --mode s -o p.fibra")
        found = list(self.attribute("p.fibra", "s", "cluster").values())
        self.assertEqual(found, [str(kind + 1) for kind in kinds])


def planted(kind: str, random: Any, slices: int) -> Any:
    """Three bumps along the second mode, in amounts that vary from slice to slice."""
    bumps = np.exp(-(((np.arange(24)[:, None] - [6, 12, 17]) / 2) ** 2))
    places = np.random.default_rng(0).gamma(1, 1, (15, 3))
    amounts = random.lognormal(0, 0.25, (slices, 3))
    if kind == "weekly":
        amounts = amounts**0.5 * np.where(np.arange(slices)[:, None] % 7 > 4, [0.2, 1, 0.4], 1)
    x = np.einsum("ir,jr,kr->ijk", 4 * amounts, bumps, places)
    return x + random.normal(0, 0.3, x.shape) if kind == "noisy" else random.poisson(x)


class Unusual(FindingsCase):
    def save(self, name: str, x: Any, first_day: int, dated: bool) -> None:
        start = datetime.date(2024, 1, 1) + datetime.timedelta(first_day)
        days = [str(start + datetime.timedelta(k)) for k in range(len(x))]
        np.savez(self.folder / name, X=x, labels_0=days if dated else [f"s{day}" for day in days])

    def test_planted_slices_lead_and_clean_ones_stay_within_the_limit(self) -> None:
        clean = passed = 0
        for seed, kind in enumerate(["counts", "weekly", "noisy"] * 3):
            random = np.random.default_rng(seed)
            usual, odd = planted(kind, random, 140), planted(kind, random, 140)
            odd[10] = odd[10] / 5 if kind == "noisy" else random.binomial(odd[10], 0.2)
            odd[50] = np.roll(odd[50], 3, 0)
            odd[100, 2, 3] += 25
            self.save("usual.npz", usual, 0, kind == "weekly")
            self.save("odd.npz", odd, 140, kind == "weekly")
            fit = f"--rank 3 --method {'als' if kind == 'noisy' else 'poisson'}"
            self.fibra(f"cp usual.npz {fit} -o usual{seed}.fibra")
            self.fibra(f"cp odd.npz {fit} -o odd{seed}.fibra")
            for line in (f"odd{seed}.fibra", f"usual{seed}.fibra --data odd.npz"):
                result = self.fibra(f"unusual {line} --mode 1")
                reasons = {row["label"][-5:]: row["reason"] for row in result["rows"][:3]}
                self.assertEqual(sorted(reasons), ["05-30", "07-09", "08-28"], (kind, line))
                self.assertIn("Quiet", reasons["05-30"])
                self.assertIn("At 3, 4 it has 2", reasons["08-28"])
                self.assertGreater(result["rows"][2]["score"], result["limit"])
                clean += 137
                passed += sum(row["score"] > result["limit"] for row in result["rows"][3:])
        self.assertLess(passed / clean, 0.02)

    def test_impossible_events_rank_by_their_count(self) -> None:
        random = np.random.default_rng(1)
        usual, later = (planted("counts", random, 60) * (np.arange(15) > 0) for _ in range(2))
        later[[3, 4, 5], 0, 0] = [8, 30, 15]
        self.save("usual.npz", usual, 0, False)
        self.save("later.npz", later, 0, False)
        self.fibra("cp usual.npz --rank 3 --method poisson -o p.fibra")
        rows = self.rows("unusual p.fibra --mode 1 --data later.npz --top 3")
        self.assertEqual([row["label"][-2:] for row in rows], ["05", "06", "04"])


class Validation(FindingsCase):
    def test_halves_agree_at_the_true_rank_alone(self) -> None:
        x = planted("noisy", np.random.default_rng(1), 40)
        np.savez(
            self.folder / "x.npz", X=x, labels_0=[f"s{k}" for k in range(40)], mode_names=[*"stu"]
        )
        self.fibra("cp x.npz --rank 3 -o p.fibra")
        self.annotate({"two": np.arange(40) // 20, "five": np.arange(40) % 5})
        for flags, splits in {"": 3, "--random": 3, "--by two": 1, "--by five": 3}.items():
            result = self.fibra(f"validate p.fibra --mode s {flags}")
            self.assertEqual((result["validated"], len(result["splits"])), (True, splits))
            self.assertEqual([row["mode"] for row in result["rows"]], [*"tu"] * 3)
        self.fibra("cp x.npz --rank 4 -o q.fibra")
        self.assertIn(
            "does not pin this model down", self.attempt("validate q.fibra --mode s").stdout
        )

    def test_bands_hold_the_true_loadings(self) -> None:
        np.save(self.folder / "x.npy", planted("noisy", np.random.default_rng(1), 60))
        self.fibra("cp x.npy --rank 3 --method nonneg -o p.fibra")
        rows = [row for row in self.rows("bands p.fibra --mode 1") if row["mode"] == "mode 3"]
        low, high = (np.reshape([row[key] for row in rows], (3, 15)) for key in ("low", "high"))
        truth = np.random.default_rng(0).gamma(1, 1, (15, 3)).T
        truth /= np.linalg.norm(truth, axis=1, keepdims=True)
        truth = truth[np.argmax(low @ truth.T, 1)]
        self.assertGreater(np.mean((low <= truth) & (truth <= high)), 0.75)
        self.assertLess(np.max(high - low), 0.02)


class Studies(FindingsCase):
    def setUp(self) -> None:
        super().setUp()
        self.link_public_data()

    def test_spikes(self) -> None:
        modes = "--mode neuron --mode ms:width=50 --mode trial --filter session=bp1018"
        self.fibra(
            f"import studies/spikes/spikes.csv.gz {modes} --attribute trial=object -o p.fibra"
        )
        self.fibra("cp p.fibra --rank 4 --method nonneg -o p.fibra")
        p = sorted(row["p"] for row in self.rows("groups p.fibra --mode trial --by object"))
        self.assertEqual([each < 1e-8 for each in p], [True, True, False, False], p)

    def test_flights(self) -> None:
        line = "import tables/nycflights13-flights.csv.gz --timezone America/New_York"
        line += " --mode time_hour:day --mode time_hour:hour-of-day --mode origin --mode dest"
        line += " --filter dep_time!=NA"
        self.fibra(f"{line} --filter time_hour<=2013-06 -o first.npz")
        self.fibra(f"{line} --filter time_hour>=2013-07 -o later.npz")
        self.fibra("cp first.npz --rank 8 --method poisson --starts 1 -o p.fibra")
        rows = self.rows("unusual p.fibra --mode 1 --data later.npz --top 10")
        self.assertLess({"11-28", "12-25", "07-04", "12-14"}, {row["label"][5:] for row in rows})
        rows = self.rows("unusual p.fibra --mode 1 --top 2")
        self.assertEqual([row["label"] for row in rows], ["2013-02-09", "2013-02-08"])

    def test_fluorescence_is_not_pinned_down(self) -> None:
        self.fibra("prepare scatter studies/fluorescence/corrected15.npz -o cut.npz")
        self.fibra("cp cut.npz --rank 5 --method nonneg -o p.fibra")
        self.assertFalse(self.fibra("validate p.fibra --mode sample")["validated"])


if __name__ == "__main__":
    unittest.main()
