"""Checks permute, structure and bench, against SciPy where it can: … FIBRA-CLI."""

import unittest
from typing import Any

import numpy as np
import scipy.sparse
from commands import CommandCase


class PatternCase(CommandCase):
    def save(self, name: str, matrix: Any) -> None:
        scipy.sparse.save_npz(self.folder / name, scipy.sparse.csr_array(matrix))

    def column(self, line: str, key: str) -> list[Any]:
        return [row[key] for row in self.fibra(line)["rows"]]


class Permuting(PatternCase):
    def test_a_shuffled_band_comes_back(self) -> None:
        random = np.random.default_rng(1)
        band = np.triu(np.tril(random.random((300, 300)) + 1, 3), -3)
        rows, others = random.permutation(300), random.permutation(300)
        for columns in (rows, others):
            shuffled = band[rows][:, columns]
            self.save("a.npz", shuffled)
            self.assertGreater(self.fibra("structure a.npz")["bandwidth"], 200)
            self.fibra("prepare permute a.npz --by rcm -o b.npz")
            self.assertEqual(self.fibra("structure b.npz")["bandwidth"], 3)
            former = [
                np.array(self.column(f"labels b.npz --mode {n}", "label"), int) - 1 for n in (1, 2)
            ]
            np.save(self.folder / "x.npy", np.arange(300.0)[former[1]])
            self.fibra("multiply b.npz x.npy -o y.npy")
            expected = (shuffled @ np.arange(300.0))[former[0]]
            np.testing.assert_allclose(np.load(self.folder / "y.npy"), expected)

    def test_communities_components_and_attributes_give_orders(self) -> None:
        team = np.arange(30) % 3
        self.save("a.npz", (team[:, None] == team) * (team + 1.0))
        self.write("t.csv", "n,team\n" + "".join(f"{k + 1},t{t}\n" for k, t in enumerate(team)))
        self.assertIn("needs a CP model", self.refusal("prepare permute a.npz --by component"))
        self.fibra("cp a.npz --rank 3 --method nonneg -o p.fibra")
        self.fibra("annotate p.fibra:a t.csv --mode 1 -o p.fibra")
        for flags in ("--by similar", "--by component", "--attribute team"):
            self.fibra(f"prepare permute p.fibra:a {flags} -o p.fibra")
        for name in ("similarity", "component", "team"):
            rows = self.fibra(f"labels 'p.fibra:a, by {name}' --mode 1")["rows"]
            teams = [row["team"] for row in rows]
            self.assertEqual([len(set(teams[k : k + 10])) for k in (0, 10, 20)], [1, 1, 1])
            self.assertEqual(teams, [f"t{team[int(row['former position']) - 1]}" for row in rows])
        found = self.column("labels 'p.fibra:a, by similarity' --mode 2", "community")
        self.assertEqual(found, ["1"] * 10 + ["2"] * 10 + ["3"] * 10)

    def test_times_stay_and_unknown_cells_stay_unknown(self) -> None:
        self.write(
            "t.csv", "day,who,x\n2020-01-01,a,1\n2020-01-02,b,2\n2020-01-02,c,4\n2020-01-03,b,5\n"
        )
        self.fibra("import t.csv --mode day --mode who --value x --absent unknown -o p.fibra")
        self.assertEqual(
            self.fibra("prepare permute p.fibra --by degree -o q.npz")["absent"], "unknown"
        )
        self.assertEqual(self.column("labels q.npz --mode who", "label"), ["b", "c", "a"])
        self.assertEqual(self.column("labels q.npz --mode day", "label")[0], "2020-01-01")


class Structure(PatternCase):
    def test_bytes_are_those_of_scipy(self) -> None:
        pattern = scipy.sparse.random_array((40, 30), density=0.1, rng=1)
        matrix = scipy.sparse.csr_array(np.kron(pattern.toarray(), np.ones((3, 3))))
        self.save("a.npz", matrix)
        for flags, edge in (("", 3), ("--block 5", 5)):
            found = {
                row["format"]: row["bytes"]
                for row in self.fibra(f"structure a.npz {flags}")["rows"]
            }
            for own in (matrix, matrix.tocsc(), matrix.tobsr((edge, edge))):
                self.assertEqual(
                    found[own.format.upper()],
                    own.data.nbytes + own.indices.nbytes + own.indptr.nbytes,
                )
        listed = matrix.tocoo()
        self.assertEqual(found["COO"], listed.data.nbytes + listed.row.nbytes + listed.col.nbytes)

    def test_fibres_tiles_and_blocks_are_counted(self) -> None:
        random = np.random.default_rng(2)
        cells = np.unique(random.choice([0, 1, 5, 2**21, 2**22 - 1], (200, 4)), axis=0)
        self.write("x.tns", "".join(" ".join(map(str, cell + 1)) + " 1\n" for cell in cells))
        result = self.fibra("structure x.tns")
        self.assertEqual(
            (result["index_bits"], result["blocks"]), (88, len(np.unique(cells >> 16, axis=0)))
        )
        for n, fibres in enumerate(result["fibres"]):
            lengths = np.unique(np.delete(cells, n, 1), axis=0, return_counts=True)[1]
            self.assertEqual((fibres["count"], fibres["longest"]), (len(lengths), lengths.max()))
        for tiles in result["tiles"]:
            self.assertEqual(tiles["count"], len(np.unique(cells // tiles["edge"], axis=0)))


class Bench(PatternCase):
    def test_every_kernel_has_a_row_for_each_way(self) -> None:
        self.save("a.npz", scipy.sparse.random_array((60, 50), density=0.1, rng=1))
        self.save("b.npz", scipy.sparse.random_array((40, 40), density=0.1, rng=2))
        for kernel in ("spmm", "sddmm", "spgemm", "mttkrp"):
            rows = self.fibra(
                f"bench a.npz b.npz --kernel {kernel} --widths 2,3 --devices cpu --repeats 2"
            )["rows"]
            ways = {
                tuple(row[key] for key in ("input", "width", "precision", "variant"))
                for row in rows
            }
            self.assertEqual(len(ways), len(rows))
            self.assertEqual(len(rows), {"spgemm": 12, "mttkrp": 40}.get(kernel, 24))
            self.assertTrue(all(row["agrees"] is True and row["spread"] >= 0 for row in rows))
        self.assertIn('not "x"', self.refusal("bench a.npz --widths 2,x"))

    def test_it_is_an_item_and_runs_a_result_again(self) -> None:
        self.save("a.npz", np.eye(5))
        self.fibra("cp a.npz --rank 2 -o p.fibra")
        rows = self.fibra("bench 'p.fibra:CP, rank 2' --devices cpu --repeats 1 -o p.fibra")["rows"]
        self.assertEqual(rows[0]["input"], "CP, rank 2")
        self.assertEqual(self.fibra("info 'p.fibra:Bench: CP, rank 2'")["entries"], len(rows))


if __name__ == "__main__":
    unittest.main()
