"""Arrays go into Fibra and come back."""

import gc
import unittest

import fibra
import numpy as np
import scipy.sparse
import sparse
import xarray
from examples import InScratchFolder, planted
from numpy.testing import assert_allclose, assert_array_equal


class Arrays(InScratchFolder):
    def test_a_model_reproduces_the_array_in_any_layout(self):
        x = planted()
        for array in (x, np.asfortranarray(x), x[::-1, ::2], x.astype(">f8"), x.tolist()):
            model = fibra.cp(array, rank=2)
            self.assertGreater(model.fit, 0.9999)
            assert_allclose(
                np.einsum("r,ir,jr,kr->ijk", model.weights, *model.factors), array, atol=1e-4
            )

    def test_memory_is_shared_only_where_it_cannot_change(self):
        x = planted()
        self.assertFalse(np.shares_memory(fibra.tensor(x).to_numpy(), x))
        self.assertTrue(np.shares_memory(fibra.tensor(x, copy=False).to_numpy(), x))
        view = x.view()
        view.flags.writeable = False
        self.assertFalse(np.shares_memory(fibra.tensor(view).to_numpy(), x))
        own = fibra.tensor(x).to_numpy()
        self.assertTrue(np.shares_memory(fibra.tensor(own).to_numpy(), own))

    def test_shared_memory_needs_no_alignment(self):
        b = np.arange(1.0 + 32 * 32)[1:].reshape(32, 32)
        shared = fibra.tensor(b, copy=False)
        a = scipy.sparse.random_array((40, 32), density=0.2, rng=1)
        assert_allclose(fibra.multiply(a, shared).to_numpy(), a @ b)
        assert_allclose(fibra.multiply(shared, shared).to_numpy(), b @ b)
        assert_allclose(
            fibra.sddmm(a.T @ a, shared, shared).to_numpy(), (a.T @ a).toarray() * (b @ b.T)
        )
        self.assertGreater(fibra.cp(shared, rank=2).fit, 0.9999)

    def test_views_outlive_their_item_and_cannot_be_written(self):
        model = fibra.cp(planted(), rank=2)
        factor, expected = model.factors[0], model.factors[0].copy()
        self.assertTrue(np.shares_memory(factor, model.factors[0]))
        del model
        gc.collect()
        fibra.cp(planted() + 1, rank=2)
        assert_array_equal(factor, expected)
        self.assertRaises(ValueError, factor.fill, 0)

    def test_nan_and_masks_are_unknown_and_stay_so(self):
        x = planted()
        holes = np.random.default_rng(1).random(x.shape) < 0.2
        gappy = np.where(holes, np.nan, x)
        for array in (
            gappy,
            np.ma.array(x, mask=holes),
            sparse.COO.from_numpy(gappy, fill_value=np.nan),
        ):
            data = fibra.tensor(array)
            assert_array_equal(data.to_numpy(), gappy)
            assert_array_equal(data.to_sparse().todense(), gappy)
            self.assertRaisesRegex(fibra.Error, "unknown", data.to_scipy)
            self.assertGreater(fibra.cp(data, rank=2).fit, 0.999)

    def test_sparse_arrays_come_back(self):
        a = scipy.sparse.random_array((9, 7), density=0.3, rng=2)
        for array in (a, a.tocsr(), scipy.sparse.csc_matrix(a), sparse.GCXS(sparse.COO(a))):
            assert_array_equal(fibra.tensor(array).to_scipy().toarray(), a.toarray())
        twice = scipy.sparse.coo_array(([1, 2], ([0, 0], [1, 1])), shape=(2, 2))
        self.assertEqual(fibra.tensor(twice).values.tolist(), [3])

    def test_xarray_keeps_labels_units_and_attributes(self):
        coordinates = {
            "sample": list("fedcba"),
            "group": ("sample", list("xxxyyy")),
            "dose": ("sample", np.arange(6.0)),
            "emission": ("emission", np.arange(300, 302.5, 0.5), {"units": "nm"}),
            "day": np.arange("2024-01-01", "2024-01-05", dtype="M8[D]").astype("M8[us]"),
        }
        array = xarray.DataArray(planted(), coordinates, ("sample", "emission", "day"), "eem")
        data = fibra.tensor(array)
        xarray.testing.assert_identical(data.to_xarray(), array)
        model = fibra.cp(data, rank=2)
        self.assertEqual(len(fibra.groups(model, mode="sample", by="group")), 2)
        assert_array_equal(model.to_xarray()["day loadings"], model.loadings("day"))
        self.assertEqual(fibra.tucker(data, ranks=(2, 2, 1)).to_xarray()["core"].shape, (2, 2, 1))

    def test_a_model_of_arrays_can_start_a_fit(self):
        model = fibra.cp(planted(), rank=2)
        start = fibra.cp_model(model.weights, model.factors)
        self.assertGreater(fibra.cp(planted(), rank=2, init=start, iters=1).fit, 0.9999)
        self.assertRaisesRegex(fibra.UsageError, "column", fibra.cp_model, [1], model.factors)

    def test_what_is_no_tensor_is_refused_with_the_cause(self):
        for array, cause in (
            (np.ones((2, 2), complex), "real numbers"),
            (np.array(["a"]), "real numbers"),
            (np.ones((0, 2)), "indices"),
            (np.float64(1), "modes"),
            (sparse.COO.from_numpy(np.ones((2, 2)), fill_value=1.0), "fill value"),
            (scipy.sparse.coo_array([[np.nan, 0]]), "absent="),
            (xarray.DataArray([1, 2], {"a": ["x", "x"]}), "twice"),
        ):
            self.assertRaisesRegex(fibra.Error, cause, fibra.tensor, array)


if __name__ == "__main__":
    unittest.main()
