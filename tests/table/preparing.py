"""Checks the preparations against NumPy, and on the public studies: … FIBRA-CLI."""

import unittest
from typing import Any

import numpy as np
from commands import CommandCase


class Steps(CommandCase):
    def prepared(self, array: Any, step: str, sparse: bool = False) -> Any:
        np.save(self.folder / "x.npy", array)
        if sparse:
            lines = [" ".join(map(str, [*(k + 1), array[*k]])) for k in np.argwhere(array)]
            self.write("x.tns", "\n".join(lines))
        name, _, flags = step.partition(" ")
        self.fibra(f"prepare {name} {'x.tns' if sparse else 'x.npy'} {flags} -o y.npy")
        return np.load(self.folder / "y.npy")

    def test_values_are_numpys(self) -> None:
        random = np.random.default_rng(1)
        full = random.gamma(2, 3, (7, 5, 4))
        absent = random.random(full.shape) < 0.2
        for x, sparse in ((np.where(absent, np.nan, full), False), (full * ~absent, True)):
            log = np.log1p(x)
            for step, expected in {
                "log10 --floor 2": np.log10(np.maximum(x, 2)),
                "log10 --floor 1": np.log10(np.maximum(x, 1)),
                "centre --mode 2": x - np.nanmean(x, 1, keepdims=True),
                "scale --mode 3 --by sd": x / np.nanstd(x, (0, 1), ddof=1),
                "clr --mode 1": log - np.nanmean(log, 0),
                "unknown --where 'value > 9'": np.where(x > 9, np.nan, x),
                "unknown --where 'value < 1'": np.where(x < 1, np.nan, x),
            }.items():
                np.testing.assert_allclose(self.prepared(x, step, sparse), expected, atol=1e-12)

    def test_filling_a_large_tensor_is_refused_with_its_size(self) -> None:
        self.write("x.tns", "1 1 1 2\n1 1 2 0\n9000 9000 9000 3\n")
        for step in ("centre x.tns --mode 1", "log10 x.tns --floor 2", "clr x.tns --mode 2"):
            self.assertIn("9,000 × 9,000 × 9,000", self.refusal(f"prepare {step}"))
        for step in ("log10 x.tns --floor 1", "scale x.tns --mode 1 --by sd"):
            self.assertEqual(self.fibra(f"prepare {step}")["entries"], 3)
        self.assertEqual(self.fibra("prepare unknown x.tns --where value=0")["entries"], 2)

    def test_formulas(self) -> None:
        self.write("a.csv", "site name,10,20,30\nA,1,2,3\nB's,4,5,6\nC,7,8,9\n")
        self.fibra("import a.csv --header yes --columns-as nm -o a.fibra")
        for formula, unknown in {
            "abs(nm − 2 * 10) < 5": [2, 5, 8],
            "\"site name\" in ('A', 'B''s') and not nm >= 20": [1, 4],
            "\"site name\" > 'A' and (value = 5 or -value ^ 2 < -8e+1)": [5, 9],
            "\"1\" != C and nm = '30'": [3, 6],
        }.items():
            quoted = formula.replace('"', '\\"')
            cells = self.cells(f'prepare unknown a.fibra --where "{quoted}"')
            self.assertEqual(sorted({*range(1, 10)} - {*cells.values()}), unknown, formula)
        for formula, cause in {
            "nn < 5": 'no mode "nn"',
            "nm +": "at its end",
            "nm": "must compare",
            "value > 99": "no known cell",
            "nm > 0": "every cell",
            "(" * 5000: "limit",
        }.items():
            self.assertIn(cause, self.refusal(f"prepare unknown a.fibra --where '{formula}'"))

    def test_joining_by_label(self) -> None:
        self.write("a.csv", "s,10,30\np,1,2\n")
        self.write("b.csv", "s,20,30\nq,3,4\n")
        for name in "ab":
            self.fibra(f"import {name}.csv --header yes --columns-as nm -o {name}.fibra")
        self.assertEqual(
            self.cells("prepare append a.fibra b.fibra --mode s"),
            {"p|10": 1, "p|20": None, "p|30": 2, "q|10": None, "q|20": 3, "q|30": 4},
        )
        self.assertIn('label "10"', self.refusal("prepare append a.fibra a.fibra --mode nm"))
        self.fibra("prepare log1p a.fibra -o c.npz")
        self.assertEqual(self.fibra("prepare stack a.fibra c.npz -o d.npz")["shape"], [2, 1, 2])
        self.assertEqual(self.cells("prepare stack a.fibra c.npz")["a|p|30"], 2)
        self.fibra("convert a.fibra e.npz")
        self.assertEqual(self.cells("prepare stack d.npz e.npz")["e|p|10"], 1)

    def test_predictions_in_the_original_units(self) -> None:
        x = np.random.default_rng(2).gamma(2, 30, (6, 3))
        np.save(self.folder / "x.npy", x)
        item = "x.npy"
        for step in (
            "log10 {}",
            "centre {} --mode 1",
            "slice {} --mode 2 --drop 1",
            "scale {} --mode 2 --by sd",
        ):
            self.fibra(f"prepare {step.format(item)} -o p.fibra")
            item = "'p.fibra:{}'".format(self.refusal("info p.fibra").split('"')[-2])
        self.fibra(f"cp {item} --rank 2 -o p.fibra")
        one = self.fibra("predict p.fibra --cell 4,3 --original-units")["predictions"][0]["value"]
        self.assertAlmostEqual(one / x[3, 2], 1, 6)
        rows = self.fibra("predictions p.fibra --original-units")["rows"]
        np.testing.assert_allclose([row["data"] for row in rows], np.sort(x[:, 1:], None)[::-1])
        self.assertEqual(self.fibra("refit p.fibra --without 1=2 --without 1=5")["shape"], [4, 2])


class Studies(CommandCase):
    def setUp(self) -> None:
        super().setUp()
        self.link_public_data()

    def test_fluorescence(self) -> None:
        shape, entries, total = self.facts(self.proposal("studies/fluorescence/raw"))
        self.assertEqual((shape, np.prod(shape) - entries), ([9, 104, 46], 104))
        self.assertAlmostEqual(total, 8_149_096_787.03, 1)
        cut = self.fibra("prepare scatter studies/fluorescence/corrected15.npz")
        self.assertEqual(np.prod(cut["shape"]) - cut["entries"], 12_630)

    def test_instruments_and_a_workbook(self) -> None:
        for name, expected, total in (
            ("fluoromax.dat", [116, 43], 57_816_594.28),
            ("aqualog.dat.gz", [250, 113], 45_675.117),
            ("hitachi.TXT", [176, 51], 4_797_618.377),
        ):
            shape, entries, found = self.facts(
                self.proposal(f"studies/fluorescence/instruments/{name}")
            )
            self.assertEqual((shape, entries), (expected, np.prod(expected)))
            self.assertAlmostEqual(found, total, 2)
        _, entries, total = self.facts("import tables/cell-counts.xlsx --mode index --value 2")
        self.assertEqual((entries, round(total, 7)), (38, 82.7130889))

    def test_serology(self) -> None:
        at = "studies/serology"
        flags = f"--columns-as receptor,antigen --split . --split-labels {at}/meta-detections.csv"
        shape, entries, total = self.facts(f"import {at}/data-luminex.csv {flags}")
        self.assertEqual(
            (shape, entries, round(total, 1)), ([181, 21, 41], 88_871, 1_959_493_139.9)
        )
        self.fibra(f"import {at}/data-luminex.csv {at}/data-luminex-igg.csv {flags} -o a.npz")
        self.fibra("prepare log10 a.npz --floor 1 -o b.npz")
        cells = self.cells("prepare centre b.npz --mode subject")
        with np.load(self.folder / at / "prepared.npz") as expected:
            labels = [expected[f"labels_{n}"] for n in range(3)]
            found = [
                [[cells[f"{a}|{b}|{c}"] for c in labels[2]] for b in labels[1]] for a in labels[0]
            ]
            np.testing.assert_allclose(np.array(found, float), expected["X"], atol=1e-12)

    def test_school(self) -> None:
        modes = "--mode id1 --mode id2 --mode Time:width=15min --time-unit s --undirected id1,id2"
        school = self.fibra(f"import studies/school/contacts.tsv.gz {modes}")
        self.assertEqual((school["shape"], school["sum"]), ([242, 242, 131], 2 * 125_773))
        self.assertEqual([mode["kind"] for mode in school["modes"]], ["category"] * 2 + ["time"])


if __name__ == "__main__":
    unittest.main()
