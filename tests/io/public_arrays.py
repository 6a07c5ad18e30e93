"""Reads the files in FIBRA_TEST_DATA in Fibra and Python: public_arrays.py FIBRA-CLI."""

import os
import sys
import unittest
from pathlib import Path

from exchange import Exchange, np, require

require("h5py", "scipy")

import h5py  # noqa: E402
import scipy.io  # noqa: E402
import scipy.sparse as sp  # noqa: E402

DATA = Path(os.environ.get("FIBRA_TEST_DATA", "")).resolve()
FORMATS = DATA / "formats"


class PublicArrays(Exchange):
    def files(self, pattern: str) -> list[str]:
        found = sorted(map(str, DATA.glob(pattern)))
        self.assertTrue(found, pattern)
        return found

    def test_npz_files_equal_scipys(self) -> None:
        for path in self.files("formats/numpy/*.npz"):
            self.assert_reads(path, sp.load_npz(path).toarray())

    def test_mat_files_equal_scipys(self) -> None:
        for path in self.files("formats/cp-apr-reference/*.mat"):
            for name, _, _ in scipy.io.whosmat(path):
                self.assert_reads(
                    path, scipy.io.loadmat(path, spmatrix=False)[name], "--array", name
                )
        for path in self.files("formats/matlab/testsparse*.mat"):
            self.assert_reads(path, scipy.io.loadmat(path, spmatrix=False)["testsparse"].toarray())
        path = str(FORMATS / "matlab/HB-mcca.mat")
        self.assert_reads(
            path, scipy.io.loadmat(path, spmatrix=False)["Problem"]["A"][0, 0].toarray()
        )
        path = str(FORMATS / "matlab/aminoacids.mat")
        self.assert_reads(path, scipy.io.loadmat(path, spmatrix=False)["X"]["data"][0, 0])
        self.assert_reads(
            str(FORMATS / "matlab/testhdf5_7.4_GLNX86.mat"), [np.arange(9) * np.pi / 4]
        )

    def test_anndata_equals_h5pys(self) -> None:
        path = str(FORMATS / "adata-v0.7.8.h5ad")
        with h5py.File(path) as file:
            for name, flags in (("X", ()), ("raw/X", ("--array", "raw/X"))):
                x = file[name]
                matrix = sp.csr_array((x["data"], x["indices"], x["indptr"]), x.attrs["shape"])
                self.assert_reads(path, matrix.toarray(), *flags)
                texts = self.texts(path, *flags)
                self.assertEqual(texts["labels_0"], list(file["obs/_index"].asstr()))
                self.assertEqual(texts["labels_1"], list(x.parent["var/_index"].asstr()))
            self.assert_reads(path, file["layers/array"], "--array", "layers/array")

    def test_matrix_market_files_equal_scipys(self) -> None:
        for path in self.files("matrices/*.mtx*") + self.files("formats/matrix-market/[acmnw]*"):
            expected = sp.csr_array(scipy.io.mmread(path, spmatrix=False))
            flags = ("--complex", "real") if expected.dtype.kind == "c" else ()
            if flags:
                self.assertIn("--complex", self.error(path))
            actual = sp.load_npz(self.convert(path, *flags, "a.npz"))
            self.assertEqual((actual != expected.real).nnz, 0, path)

    def test_lists_of_coordinates_equal_numpys(self) -> None:
        for name, header, base in (
            ("fb15k-237.tns", 0, 1), ("kinship.tns", 0, 1), ("parti-3D_12031.tns", 2, 1),
            ("aminoacid.sptensor", 4, 0), ("nycflights13/nycflights13.tns", 0, 1),
        ):  # fmt: skip
            path = str(DATA / "tensors" / f"{name}.gz")
            lines = np.loadtxt(path, skiprows=header)
            cells, owners = np.unique(lines[:, :-1].astype(int) - base, axis=0, return_inverse=True)
            with np.load(self.convert(path, "a.npz")) as archive:
                np.testing.assert_array_equal(archive["coords"].T, cells)
                np.testing.assert_array_equal(archive["data"], np.bincount(owners, lines[:, -1]))


if __name__ == "__main__":
    if not os.environ.get("FIBRA_TEST_DATA"):
        print("FIBRA_TEST_DATA is not set")
        sys.exit(77)
    unittest.main()
