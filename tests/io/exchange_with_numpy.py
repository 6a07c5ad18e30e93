"""Passes arrays between NumPy and Fibra, and checks products: exchange_with_numpy.py FIBRA-CLI."""

import gzip
import unittest

from exchange import Exchange, np


class WithNumpy(Exchange):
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

    def test_plain_archives_offer_their_arrays(self) -> None:
        x, y = self.random.normal(size=(3, 4, 2)), np.eye(3, dtype="i2")
        np.savez(self.folder / "one.npz", x=np.asfortranarray(x), seed=7, time=np.arange(3))
        self.assert_reads("one.npz", x)
        self.assertIn("time (dense, 3)", self.warnings)
        np.savez_compressed(self.folder / "two.npz", x=x, y=y, notes=np.array({}))
        self.assertIn("x (dense, 3 × 4 × 2); y (dense, 3 × 3)", self.error("two.npz"))
        self.assertIn("--array", self.error("two.npz"))
        self.assert_reads("two.npz", y, "--array", "y")
        self.assertIn('no array "z"', self.error("two.npz", "--array", "z"))
        self.assertIn("Python objects", self.error("two.npz", "--array", "notes"))
        self.assertIn(bytes.fromhex("ffffffff"), (self.folder / "two.npz").read_bytes()[:30])

    def test_labels_that_do_not_fit_are_passed_over(self) -> None:
        for labels in (["a"], [b"a", b"\xff"], np.array(["a", "b"], object), ["é" * 3000, "b"]):
            np.savez(self.folder / "a.npz", x=np.eye(2), labels_0=labels, labels_1=[b"c", b"d"])
            self.assertEqual(self.texts("a.npz"), {"labels_1": ["c", "d"]})
            self.assertIn("labels_0 was not used as labels", self.warnings)

    def test_numbers_are_labels(self) -> None:
        np.savez(self.folder / "a.npz", x=np.eye(2), labels_0=[10**12, 2], labels_1=[0.5, 250.0])
        expected = {"labels_0": ["1000000000000", "2"], "labels_1": ["0.5", "250"]}
        self.assertEqual(self.texts("a.npz"), expected)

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
        self.assertEqual(
            self.fibra("convert", "--non-finite", "keep", "out.npy", "c.mtx").returncode, 0
        )
        self.assertIn("line 3", self.error("c.mtx"))
        again = self.result("convert", "--non-finite", "keep", "c.mtx")
        np.testing.assert_array_equal(again, expected)


if __name__ == "__main__":
    unittest.main()
