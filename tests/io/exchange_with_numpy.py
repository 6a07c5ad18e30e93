"""Passes arrays between NumPy and Fibra, and checks products: exchange_with_numpy.py FIBRA-CLI."""

import gzip
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

try:
    import numpy as np
except ImportError:
    print("NumPy is not installed")
    sys.exit(77)

CLI = Path(sys.argv.pop(1)).resolve()


class Exchange(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.random = np.random.default_rng(1)

    def fibra(self, *words: str) -> subprocess.CompletedProcess[str]:
        command = [str(CLI), *words]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def result(self, *words: str) -> Any:
        """The command's last word must take the output's name."""
        done = self.fibra(*words, "out.npy")
        self.assertEqual(done.returncode, 0, done.stderr)
        return np.load(self.folder / "out.npy")

    def error(self, name: str) -> str:
        done = self.fibra("info", name)
        self.assertEqual(done.returncode, 1)
        return done.stderr

    def save(self, name: str, array: Any) -> str:
        np.save(self.folder / name, array)
        return name

    def save_sparse(self, name: str, array: Any) -> str:
        cells = np.argwhere(array != 0)
        lines = ["sptensor", str(array.ndim), " ".join(map(str, array.shape)), str(len(cells))]
        lines += [" ".join([*map(str, cell + 1), repr(float(array[*cell]))]) for cell in cells]
        (self.folder / name).write_text("\n".join(lines))
        return name

    def sparse(self, *shape: int) -> Any:
        return self.random.normal(size=shape) * (self.random.random(shape) < 0.3)

    def test_every_type_order_and_version_reads_back(self) -> None:
        base = self.random.normal(size=(3, 4, 5)) * 20
        for kind in ("f8", "f4", "f2", ">f8", ">i2", "i1", "i4", "i8", "u1", "u2", "u4", "u8", "?"):
            typed = (abs(base) if "u" in kind else base).astype(kind)
            for array in (typed, np.asfortranarray(typed), typed[0].T, typed[0, 0]):
                np.testing.assert_array_equal(
                    self.result("convert", self.save("a.npy", array)), array
                )
        for version in ((2, 0), (3, 0)):
            with gzip.open(self.folder / "a.npy.gz", "wb") as file:
                np.lib.format.write_array(file, base, version)
            np.testing.assert_array_equal(self.result("convert", "a.npy.gz"), base)

    def test_odd_arrays_read_back(self) -> None:
        for array in (np.array([np.nan, -np.inf, 6e-8], "f2"), np.zeros((0, 3)), np.array(2.5)):
            actual = self.result("convert", self.save("a.npy", array))
            np.testing.assert_array_equal(actual, np.atleast_1d(array))
        self.save("z.npy", np.array([3 + 4j], ">c8"))
        self.assertIn("--complex real or --complex magnitude", self.error("z.npy"))
        self.assertEqual(self.result("convert", "--complex", "magnitude", "z.npy")[0], 5)

    def test_bad_files_name_their_fault(self) -> None:
        self.assertIn("text", self.error(self.save("a.npy", np.array(["a"]))))
        self.assertIn("Python objects", self.error(self.save("a.npy", np.array({}))))
        self.assertIn("named fields", self.error(self.save("a.npy", np.zeros(2, [("a", "f8")]))))
        whole = (self.folder / self.save("a.npy", np.ones((9, 9)))).read_bytes()
        for length in (7, 9, 60, len(whole) - 1):
            (self.folder / "cut.npy").write_bytes(whole[:length])
            self.assertIn("it ends before", self.error("cut.npy"))
        huge = whole.replace(b"(9, 9), }" + b" " * 16, b"(999999999, 999999999), }")
        (self.folder / "huge.npy").write_bytes(huge)
        self.assertIn("does not fit in memory", self.error("huge.npy"))

    def test_products_equal_numpys(self) -> None:
        a, b, t = self.sparse(20, 13), self.sparse(20, 7), self.sparse(4, 20, 5)
        x, y = self.random.normal(size=(20, 6)), self.random.normal(size=(13, 6))
        for name, array in {"a": a, "b": b, "t": t}.items():
            self.save_sparse(name, array)
        for name, array in {"x.npy": x, "y.npy": y, "v.npy": x[:, 0]}.items():
            self.save(name, array)
        for line, expected in {
            "multiply a y.npy": a @ y,
            "multiply a b --transpose-a": a.T @ b,
            "multiply x.npy a --transpose-a": x.T @ a,
            "multiply x.npy x.npy --transpose-a": x.T @ x,
            "multiply x.npy y.npy --transpose-b": x @ y.T,
            "multiply v.npy v.npy": [x[:, 0] @ x[:, 0]],
            "multiply t x.npy --mode 2": np.einsum("ijk,jr->irk", t, x),
            "multiply t v.npy --mode 2": np.einsum("ijk,j->ik", t, x[:, 0]),
            "sddmm a x.npy y.npy": a * (x @ y.T),
        }.items():
            actual = self.result(*line.split(), "--device", "cpu", "-o")
            np.testing.assert_allclose(actual, expected, atol=1e-12, err_msg=line)

    def test_nan_and_inf_stay_in_their_rows(self) -> None:
        self.save_sparse("a", np.array([[1, 0, 0], [0, 2, 0], [0, 0, np.inf], [0, 0, 0]]))
        self.save("b.npy", np.array([[np.nan, 1], [3, 4], [5, -6]]))
        expected = [[np.nan, 1], [6, 8], [np.inf, -np.inf], [0, 0]]
        np.testing.assert_array_equal(self.result("multiply", "a", "b.npy", "-o"), expected)
        self.assertEqual(self.fibra("convert", "out.npy", "c.mtx").returncode, 0)
        self.assertIn("line 3", self.error("c.mtx"))
        again = self.result("convert", "--non-finite", "keep", "c.mtx")
        np.testing.assert_array_equal(again, expected)


if __name__ == "__main__":
    unittest.main()
