"""Checks constraints, losses, coupled data and PARAFAC2 on planted and real data: … FIBRA-CLI."""

import unittest
from typing import Any

import numpy as np
import scipy.optimize
from commands import CommandCase

SHAPE = (30, 25, 20)


def composed(factors: list[Any]) -> Any:
    return np.einsum("ir,jr,kr->ijk", *factors)


def match(found: list[Any], truth: list[Any]) -> float:
    """The mean over the paired components of the product of their cosines."""
    units = [[f / np.linalg.norm(f, axis=0) for f in each] for each in (found, truth)]
    scores = np.abs(np.prod([a.T @ b for a, b in zip(*units, strict=True)], axis=0))
    return float(scores[scipy.optimize.linear_sum_assignment(-scores)].mean())


class ModelCase(CommandCase):
    def setUp(self) -> None:
        super().setUp()
        self.random = np.random.default_rng(1)

    def fit(self, line: str) -> tuple[dict[str, Any], list[Any]]:
        result = self.fibra(f"{line} -o m.npz")
        with np.load(self.folder / "m.npz") as model:
            return result, [model[f"factor_{n}"] for n in range(len(result["shape"]))]

    def beats_least_squares(self, cells: Any, truth: list[Any], flags: str, least: float) -> Any:
        """Its distance from the truth is at most 0.8 of that of least squares."""
        np.save(self.folder / "x.npy", cells)
        plain = match(self.fit("cp x.npy --rank 3")[1], truth)
        result, factors = self.fit(f"cp x.npy --rank 3 {flags}")
        own = match(factors, truth)
        self.assertGreater(own, least)
        self.assertLess(1 - own, 0.8 * (1 - plain))
        return result, factors

    def with_gaps(self, cells: Any) -> Any:
        return np.where(self.random.random(cells.shape) < 0.3, np.nan, cells)


class Losses(ModelCase):
    def rates(self) -> list[Any]:
        return [self.random.gamma(0.7, 1, (length, 3)) + 0.02 for length in SHAPE]

    def test_bernoulli(self) -> None:
        truth = self.rates()
        odds = composed(truth)
        cells = (self.random.random(SHAPE) < odds / (1 + odds)) * 1.0
        for each in (cells, self.with_gaps(cells)):
            result = self.beats_least_squares(each, truth, "--loss bernoulli", 0.75)[0]
            self.assertGreater(result["deviance_explained"], 0.03)
        self.assertIn("0 and 1", self.refusal("cp random:4x4 --rank 1 --loss bernoulli"))

    def test_negative_binomial(self) -> None:
        truth = self.rates()
        cells = self.random.poisson(self.random.gamma(0.5, 2 * 5 * composed(truth))) * 1.0
        result = self.beats_least_squares(cells, truth, "--loss negative-binomial", 0.9)[0]
        self.assertAlmostEqual(result["loss_shape"], 0.5, delta=0.1)

    def test_gamma_at_any_scale(self) -> None:
        truth = self.rates()
        cells = self.random.gamma(1, composed(truth))
        fits = [self.beats_least_squares(cells * k, truth, "--loss gamma", 0.95) for k in (1, 1e-9)]
        large, small = (fit[0]["deviance_explained"] for fit in fits)
        self.assertAlmostEqual(large, small, places=3)

    def test_huber_with_two_wild_cells_in_a_hundred(self) -> None:
        truth = [self.random.normal(size=(length, 3)) for length in SHAPE]
        cells = composed(truth) + self.random.normal(0, 0.2, SHAPE)
        cells += (self.random.random(SHAPE) < 0.02) * self.random.normal(0, 50, SHAPE)
        for each in (cells, self.with_gaps(cells)):
            result = self.beats_least_squares(each, truth, "--loss huber", 0.995)[0]
            self.assertAlmostEqual(result["loss_shape"], 1.345 * 0.2, delta=0.05)

    def test_sampled_zeros_give_the_deviance_and_the_components(self) -> None:
        shape = (150, 120, 100)
        truth = [
            self.random.gamma(2, 1, (n, 3)) * (self.random.random((n, 3)) < 0.15) for n in shape
        ]
        odds = composed(truth) / 4
        cells = self.random.random(shape) < odds / (1 + odds)
        self.write(
            "x.tns",
            "".join(f"{i} {j} {k} 1\n" for i, j, k in np.argwhere(cells) + 1) + "150 120 100 0\n",
        )
        result, factors = self.fit("cp x.tns --rank 3 --loss bernoulli")
        self.assertIn("sampled zeros", result["layout"])
        self.assertGreater(match(factors, truth), 0.95)
        fitted = composed([factors[0] * result["weights"], *factors[1:]])
        exact = np.log1p(fitted).sum() - np.log(fitted[cells]).sum()
        self.assertAlmostEqual(-result["log_likelihoods"][-1] / exact, 1, delta=0.01)
        self.assertLess(exact, np.log1p(odds).sum() - np.log(odds[cells]).sum())

    def test_a_sweep_finds_the_rank_and_residuals_follow_the_loss(self) -> None:
        np.save(self.folder / "x.npy", self.random.gamma(4, composed(self.rates()) / 4))
        self.assertEqual(
            self.fibra("sweep x.npy --ranks 1-5 --loss gamma -o p.fibra")["suggested_rank"], 3
        )
        row = self.fibra("residuals p.fibra --top 1")["rows"][0]
        ratio = row["value"] / row["model"]
        self.assertAlmostEqual(row["residual"] ** 2, 2 * (ratio - np.log(ratio) - 1))
        self.assertIn(
            "undo a constraint", self.refusal("cp x.npy --rank 2 --loss gamma --smooth 1")
        )


class Constraints(ModelCase):
    def planted(self, shaped: Any, noise: float) -> tuple[Any, list[Any]]:
        others = [self.random.normal(size=(length, 3)) for length in (9, 8)]
        truth = [each / np.linalg.norm(each, axis=0) for each in (shaped, *others)]
        cells = composed(truth)
        return cells + self.random.normal(0, noise * cells.std(), cells.shape), truth

    def peaks(self, at: Any) -> Any:
        return np.exp(-(((at[:, None] - [25, 50, 70]) / 12) ** 2))

    def test_smooth(self) -> None:
        cells, truth = self.planted(self.peaks(np.arange(100.0)), 1.5)
        fits = [self.beats_least_squares(cells * k, truth, "--smooth 1", 0.95) for k in (1, 1e6)]
        self.assertEqual(fits[0][0]["constraints"], fits[1][0]["constraints"])
        self.assertAlmostEqual(fits[0][0]["fit"], fits[1][0]["fit"], places=5)
        self.beats_least_squares(self.with_gaps(cells), truth, "--smooth 1 --unimodal 1", 0.93)

    def test_smooth_follows_the_labels_distances(self) -> None:
        at = np.cumsum(self.random.choice([1, 9], 30))
        np.savez(
            self.folder / "x.npz", X=np.outer(at, [1.0, 2, 3]), labels_0=at, mode_names=["t", "v"]
        )
        self.assertGreater(self.fibra("cp x.npz --rank 1 --smooth t:1000")["fit"], 1 - 1e-6)

    def test_sparse(self) -> None:
        shaped = self.random.normal(size=(100, 3)) * (self.random.random((100, 3)) < 0.12)
        cells, truth = self.planted(shaped, 1.5)
        factors = self.beats_least_squares(cells, truth, "--sparse 1", 0.95)[1]
        self.assertGreater(np.mean(factors[0] == 0), 0.6)

    def test_unimodal(self) -> None:
        cells, truth = self.planted(self.peaks(np.arange(100.0)), 1.5)
        for flags in ("", "--method nonneg --nonneg-modes 1"):
            factors = self.beats_least_squares(cells, truth, f"--unimodal 1 {flags}", 0.95)[1]
            for column in factors[0].T:
                steps, peak = np.diff(column), column.argmax()
                self.assertTrue(all(steps[:peak] >= 0) and all(steps[peak:] <= 0))


class Coupled(ModelCase):
    def test_labels_join_and_each_has_its_share(self) -> None:
        truth = [self.random.normal(size=(length, 3)) for length in SHAPE]
        own = self.random.normal(size=(7, 3))
        names = np.array([f"s{k}" for k in range(30)])
        np.savez(
            self.folder / "x.npz", X=composed(truth), mode_names=["s", "a", "b"], labels_0=names
        )
        order = self.random.permutation(30)[:25]
        np.savez(
            self.folder / "y.npz",
            X=1e4 * own @ truth[0][order].T,
            mode_names=["c", "s"],
            labels_1=names[order],
        )
        result, factors = self.fit("cp x.npz --rank 3 --couple y.npz")
        self.assertEqual([each["name"] for each in result["coupled"]], ["x", "y"])
        self.assertGreater(min(each["variance_explained"] for each in result["coupled"]), 0.9999)
        with np.load(self.folder / "m-coupled1.npz") as side:
            self.assertGreater(match([*factors, side["factor_0"]], [*truth, own]), 0.9999)
        self.fibra("cp x.npz --rank 2 --couple y.npz --smooth a --sparse a --sparse b -o p.fibra")
        again = self.fibra("continue 'p.fibra:CP, rank 2'")
        self.assertEqual((len(again["coupled"]), len(again["constraints"])), (2, 3))
        self.assertEqual(self.fibra("info 'p.fibra:CP, rank 2, of y'")["shape"], [7, 30])
        self.assertIn("shares no mode", self.refusal("cp x.npz --rank 2 --couple random:4x5"))

    def test_serology(self) -> None:
        self.link_public_data()
        file = "studies/serology/prepared.npz"
        result = self.fibra(f"cp {file}:X --rank 6 --couple {file}:glycans")
        self.assertGreater(result["variance_explained"], 0.624)


class Parafac2(ModelCase):
    def test_slices_of_different_lengths_come_back(self) -> None:
        a, c, h = (
            self.random.random((8, 3)) + 0.3,
            self.random.normal(size=(15, 3)),
            np.eye(3) + 0.2,
        )
        cells = np.full((8, 20, 15), np.nan)
        for k in range(8):
            profiles = np.linalg.qr(self.random.normal(size=(12 + k, 3)))[0] @ h
            cells[k, : 12 + k] = (profiles * a[k]) @ c.T
        np.save(self.folder / "x.npy", cells.transpose(2, 0, 1))
        result, factors = self.fit("parafac2 x.npy --rank 3 --slices 2 --varying 3")
        self.assertGreater(result["fit"], 0.999)
        self.assertGreater(match(factors[:2], [c, a]), 0.995)
        self.fibra("parafac2 x.npy --rank 3 --slices 2 --varying 3 -o p.fibra")
        self.assertLess(abs(self.fibra("residuals p.fibra --top 1")["rows"][0]["residual"]), 0.01)
        self.assertEqual(len(self.fibra("profiles p.fibra")["rows"]), sum(range(12, 20)))
        self.assertGreater(self.fibra("continue p.fibra --iters 3")["fit"], 0.999)
        self.assertIn(
            "single unknown cells", self.refusal("parafac2 x.npy --rank 3 --slices 2 --varying 1")
        )

    def test_a_sweep_finds_the_rank_and_none_in_noise(self) -> None:
        a, c = self.random.random((10, 3)) + 0.3, self.random.normal(size=(15, 3))
        profiles = np.linalg.qr(self.random.normal(size=(10, 20, 3)))[0] @ (np.eye(3) + 0.2)
        noise = self.random.normal(size=(10, 20, 15))
        np.save(self.folder / "x.npy", (profiles * a[:, None]) @ c.T + 0.05 * noise)
        np.save(self.folder / "noise.npy", noise)
        self.assertIsNone(self.fibra("parafac2-sweep noise.npy --ranks 1-3")["suggested_rank"])
        swept = self.fibra("parafac2-sweep x.npy --ranks 1-5 -o p.fibra --result-name all")
        self.assertEqual(swept["suggested_rank"], 3)
        self.assertGreater(swept["stability"], 0.95)
        self.assertEqual(swept["weights"], self.fibra("parafac2 x.npy --rank 3")["weights"])
        self.assertEqual(swept["ranks"], self.fibra("info p.fibra:all")["ranks"])
        self.assertIn("at most 15", self.refusal("parafac2-sweep x.npy --ranks 1-16"))

    def test_a_matrix_is_split_by_an_attribute(self) -> None:
        np.save(self.folder / "x.npy", self.random.random((30, 2)) @ self.random.random((2, 9)))
        self.write("t.csv", "n,arm\n" + "".join(f"{k + 1},g{k % 3}\n" for k in range(30)))
        self.fibra("annotate x.npy t.csv --mode 1 -o p.fibra")
        result = self.fibra("parafac2 p.fibra --rank 2 --slices arm -o p.fibra")
        self.assertEqual(result["shape"], [3, 30, 9])
        self.assertGreater(result["variance_explained"], 0.99)

    def test_bikes(self) -> None:
        self.link_public_data()
        self.fibra(
            "import studies/bikes/trips.csv.gz --mode city --mode station --mode hour:hour "
            "--value trips -o p.fibra"
        )
        result = self.fibra("parafac2 p.fibra --rank 4 --slices city --varying station")
        self.assertGreater(result["variance_explained"], 0.681)


if __name__ == "__main__":
    unittest.main()
