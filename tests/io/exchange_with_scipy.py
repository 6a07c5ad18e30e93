"""Passes .npz and .mat files between Fibra and SciPy: exchange_with_scipy.py FIBRA-CLI."""

import csv
import struct
import unittest
from typing import Any

from exchange import LABELS, Exchange, np, require

require("scipy", "sparse")

import scipy.io  # noqa: E402
import scipy.sparse as sp  # noqa: E402
import sparse  # noqa: E402


def cell(*elements: Any) -> Any:
    array = np.empty(len(elements), object)
    array[:] = elements
    return array


def matlab_object(kind: str, **fields: Any) -> Any:
    record = np.empty((1, 1), [(name, object) for name in fields])
    record[0, 0] = tuple(fields.values())
    return scipy.io.matlab.MatlabObject(record, kind)


def pydata_coo(dense: Any, fill: float = 0) -> Any:
    cells = np.argwhere(dense != 0).T
    return sparse.COO(
        cells, dense[*cells], dense.shape, has_duplicates=False, sorted=True, fill_value=fill
    )


class Npz(Exchange):
    def test_every_scipy_format_reads(self) -> None:
        dense = self.sparse(6, 8)
        kinds = (sp.csr_array, sp.csc_array, sp.coo_array, sp.dia_array, sp.csr_matrix)
        for matrix in (*(kind(dense) for kind in kinds), sp.bsr_array(dense, blocksize=(3, 2))):
            for compressed in (True, False):
                sp.save_npz(self.folder / "a.npz", matrix, compressed)
                self.assert_reads("a.npz", dense)
                self.assertEqual(self.warnings, "")
        wide = sp.csr_array(dense)
        wide.indices, wide.indptr = wide.indices.astype("i8"), wide.indptr.astype("i8")
        others = (
            sp.coo_array(self.sparse(3, 4, 5)),
            sp.coo_array(dense[0]),
            sp.csr_array(dense[0]),
        )
        for array in (*others, wide, sp.csc_array((2, 3)), sp.coo_array(dense > 0)):
            sp.save_npz(self.folder / "a.npz", array)
            self.assert_reads("a.npz", array.toarray())

    def test_duplicates_and_complex_values_are_reported(self) -> None:
        sp.save_npz(self.folder / "a.npz", sp.coo_array(([1, 2], ([0, 0], [1, 1]))))
        self.assert_reads("a.npz", [[0, 3]])
        self.assertIn("1 duplicate", self.warnings)
        sp.save_npz(self.folder / "a.npz", sp.csr_array([[0, 3 + 4j]]))
        self.assertIn("--complex", self.error("a.npz"))
        self.assert_reads("a.npz", [[0, 5]], "--complex", "magnitude")

    def test_pydata_arrays_read_with_their_fill_value(self) -> None:
        dense = self.sparse(3, 4, 5)
        for fill in (0, 2.5, np.nan):
            sparse.save_npz(self.folder / "a.npz", pydata_coo(dense, fill))
            self.assert_reads("a.npz", np.where(dense == 0, fill, dense))
        self.assertIn("cells are unknown", self.warnings)
        # Built from their parts, since a conversion would first be compiled, for many seconds.
        for axes in ((0,), (2,), (0, 2), (1, 2)):
            front = np.moveaxis(dense, axes, range(len(axes)))
            rows = sp.csr_array(front.reshape(np.prod(front.shape[: len(axes)]), -1))
            parts = (rows.data, rows.indices, rows.indptr)
            sparse.save_npz(self.folder / "a.npz", sparse.GCXS(parts, dense.shape, axes))
            self.assert_reads("a.npz", dense)

    def test_scipy_and_pydata_read_what_fibra_writes(self) -> None:
        for dense in (self.sparse(5), self.sparse(5, 4), self.sparse(5, 4, 3), np.zeros((5, 2))):
            path = self.convert(self.save_labelled(dense), "b.npz")
            np.testing.assert_array_equal(sp.load_npz(path).toarray(), dense)
            if dense.ndim != 2:
                np.testing.assert_array_equal(sparse.load_npz(path).todense(), dense)
            with np.load(path, allow_pickle=False) as archive:
                # From 0.19.3 on, pydata/sparse takes this for the name of a class.
                self.assertEqual(archive["format"].item(), "csr" if dense.ndim == 2 else "coo")
                self.assertEqual(archive["labels_0"].tolist(), LABELS)
        path = self.convert(self.save("a.npy", [1, np.nan, 0]), "b.npz")
        np.testing.assert_array_equal(sparse.load_npz(path).todense(), [1, np.nan, 0])
        np.testing.assert_array_equal(sp.load_npz(path).toarray(), [1, np.nan, 0])

    def test_scipy_refuses_more_unknown_cells_than_can_be_listed(self) -> None:
        (self.folder / "a.tns").write_text("9000 9000 2")
        path = self.convert("a.tns", "--absent", "unknown", "b.npz")
        self.assertTrue(np.isnan(sparse.load_npz(path).fill_value))
        self.assertRaises(ValueError, sp.load_npz, path)


class Mat(Exchange):
    def mat(self, compress: bool = True, **variables: Any) -> str:
        scipy.io.savemat(self.folder / "a.mat", variables, do_compression=compress)
        return "a.mat"

    def test_arrays_of_every_class_read(self) -> None:
        base = abs(self.random.normal(size=(3, 40, 2)) * 20)
        for kind in ("f8", "f4", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "?"):
            self.assert_reads(self.mat("u" in kind, x=base.astype(kind)), base.astype(kind))
        dense = self.sparse(30, 20)
        for compress in (True, False):
            self.assert_reads(self.mat(compress, x=sp.csc_array(dense)), dense)
        self.assert_reads(self.mat(x=sp.csc_array(dense > 0)), dense > 0)
        self.assert_reads(self.mat(x=sp.csc_array((2, 3))), np.zeros((2, 3)))
        self.assert_reads(self.mat(x=[[1, np.nan], [0, 2]]), [[1, np.nan], [0, 2]])
        self.assertIn("1 cell is unknown", self.warnings)
        for kind in (np.array, sp.csc_array):
            self.assertIn("--complex", self.error(self.mat(x=kind(np.full((9, 9), 3 - 4j)))))
            self.assert_reads("a.mat", np.full((9, 9), 3), "--complex", "real")
            self.assert_reads("a.mat", np.full((9, 9), 5), "--complex", "magnitude")

    def test_arrays_in_structs_and_cells_are_offered(self) -> None:
        a, b, c = self.sparse(9, 4), self.sparse(5, 8), self.sparse(2, 2)
        runs = np.array([(a,), (c,)], [("fit", object)])
        self.mat(s={"title": "x", "in": {"A": sp.csc_array(a)}}, c=cell("x", b, []), runs=runs)
        self.assertIn("s/in/A (sparse, 9 × 4)", self.error("a.mat"))
        for key, array in {"s/in/A": a, "s.in.A": a, "c/2": b, "runs/2/fit": c}.items():
            self.assert_reads("a.mat", array, "--array", key)
        self.mat(x=c, labels=cell(np.array(["é", "abc"]), cell("1", "")))
        self.assertEqual(self.texts("a.mat"), {"labels_0": ["é", "abc"], "labels_1": ["1", ""]})

    def test_tensor_toolbox_objects_and_structs_read(self) -> None:
        dense = self.sparse(4, 5, 6)
        listed = {"subs": np.argwhere(dense) + 1.0, "vals": dense[dense != 0], "size": dense.shape}
        whole = {"data": dense, "size": dense.shape}
        for x in (
            listed,
            whole,
            matlab_object("sptensor", **listed),
            matlab_object("tensor", **whole),
        ):
            self.assert_reads(self.mat(x=x), dense)
            self.assertEqual(self.warnings, "")
        self.assert_reads(self.mat(**listed), dense)
        self.assert_reads(self.mat(x={"subs": [], "vals": [], "size": [2, 3]}), np.zeros((2, 3)))
        self.assertIn("from 1", self.error(self.mat(x=listed | {"subs": np.argwhere(dense)})))
        self.assert_reads("a.mat", dense, "--index-base", "0")

    def test_scipy_reads_what_fibra_writes(self) -> None:
        matrix, tensor = self.sparse(5, 7), self.sparse(5, 3, 4)
        found = scipy.io.loadmat(self.convert(self.save_labelled(matrix), "b.mat"), spmatrix=False)
        np.testing.assert_array_equal(found["X"].toarray(), matrix)
        self.assertEqual(["".join(label) for label in found["labels"][0, 0][:, 0]], LABELS)
        self.assertEqual(["".join(name) for name in found["mode_names"][0]], ["a", "b"])
        x = scipy.io.loadmat(self.convert(self.save_labelled(tensor), "b.mat"))["X"][0, 0]
        np.testing.assert_array_equal(x["subs"], np.argwhere(tensor) + 1)
        np.testing.assert_array_equal(x["vals"][:, 0], tensor[tensor != 0])
        np.testing.assert_array_equal(x["size"], [tensor.shape])
        tensor[1, 2, 3] = np.nan
        path = self.convert(self.save("a.npy", tensor), "b.mat")
        np.testing.assert_array_equal(scipy.io.loadmat(path)["X"], tensor)

    def test_models_pass_both_ways(self) -> None:
        weights, factors = [3.0, 2.0], [self.random.normal(size=(n, 2)) for n in (5, 3, 4)]
        model = matlab_object("ktensor", **{"lambda": weights, "u": cell(*factors)})
        self.mat(m=model, labels=cell(cell(*LABELS)), mode_names=cell("a", "b", "c"))
        found = scipy.io.loadmat(self.convert("a.mat", "b.mat"))["M"][0, 0]
        with np.load(self.convert("a.mat", "b.npz")) as archive:
            self.assertEqual(archive["weights"].tolist(), weights)
            self.assertEqual(found["lambda"][:, 0].tolist(), weights)
            self.convert("a.mat", "lambda.mat")
            for n, factor in enumerate(factors):
                np.testing.assert_array_equal(archive[f"factor_{n}"], factor)
                np.testing.assert_array_equal(found["u"][n, 0], factor)
                np.testing.assert_array_equal(np.loadtxt(self.folder / f"mode{n + 1}.mat"), factor)
        with self.convert("a.mat", "b.csv").open(newline="", encoding="utf-8-sig") as file:
            rows = list(csv.reader(file))
        self.assertEqual(
            rows[:2], [["mode", "label", "component 1", "component 2"], ["weight", "", "3", "2"]]
        )
        self.assertEqual([row[1] for row in rows[2:8]], [*LABELS[:4], "'" + LABELS[4], "1"])
        np.testing.assert_array_equal(
            np.array([row[2:] for row in rows[2:]], float), np.vstack(factors)
        )

    def test_a_logical_matrix_as_matlab_tags_it_reads(self) -> None:
        self.mat(False, x=sp.csc_array(np.eye(8, dtype=bool)))
        path = self.folder / "a.mat"
        honest = path.read_bytes()
        self.assertEqual(honest[-16:-8], struct.pack("<II", 2, 8))
        path.write_bytes(honest[:-16] + struct.pack("<II", 9, 8) + honest[-8:])
        self.assert_reads("a.mat", np.eye(8))


if __name__ == "__main__":
    unittest.main()
