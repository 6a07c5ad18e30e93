"""pandas' tables go into Fibra and come back."""

import tempfile
import unittest
from pathlib import Path
from unittest import mock

import fibra
import numpy as np
import pandas as pd
from examples import InScratchFolder, visits
from numpy.testing import assert_array_equal
from pandas.testing import assert_series_equal


class Frames(InScratchFolder):
    def test_rows_of_labels_are_counted(self):
        frame = visits()[["who", "where", "what"]]
        counts = frame.value_counts().sort_index()
        shuffled = frame.sample(frac=1, random_state=1).astype("category")
        for table in (frame, shuffled, counts, counts.reset_index(), counts.to_frame()):
            back = fibra.tensor(table).to_pandas()
            self.assertEqual(back.to_dict(), counts.to_dict())
            self.assertEqual(back.index.names, list(frame))

    def test_a_frame_is_imported_as_its_file_is(self):
        frame = visits().assign(
            time=pd.date_range("2024-03-30", periods=200, freq="37min", tz="Europe/Oslo"),
            id=2**60 + np.arange(200) % 3,
            amount=np.random.default_rng(1).normal(size=200),
        )
        frame.to_csv("visits.csv", index=False)
        options = {"mode": ["id", "time:hour-of-day"], "value": "amount", "aggregate": "mean"}
        ours, files = (
            fibra.tensor(each, filter="who!=Ann", **options) for each in (frame, "visits.csv")
        )
        assert_series_equal(ours.to_pandas(), files.to_pandas(), check_exact=True)
        self.assertEqual(ours.modes[0].labels, [str(2**60 + k) for k in range(3)])
        assert_series_equal(fibra.tensor(ours.to_pandas()).to_pandas(), ours.to_pandas())

    def test_a_wide_frame_is_a_matrix_with_unknown_cells(self):
        wide = pd.DataFrame([[1, np.nan], [3, 4]], pd.Index(["b", "a"], name="row"), ["x", "y"])
        data = fibra.tensor(wide)
        assert_array_equal(data.to_numpy(), wide)
        self.assertEqual([mode.labels for mode in data.modes], [["b", "a"], ["x", "y"]])
        wide.columns = pd.MultiIndex.from_tuples([("p", "x"), ("q", "x")], names=["u", "v"])
        assert_array_equal(fibra.tensor(wide).to_numpy(), [[[3], [4]], [[1], [np.nan]]])

    def test_a_series_has_one_order_of_labels_whatever_is_absent(self):
        index = pd.MultiIndex.from_product([["s1", "s10", "s2"], [9, 10]], names=["u", "v"])
        series = pd.Series(range(1, 7), index)
        for absent in (None, "zero", "unknown"):
            data = fibra.tensor(series, absent=absent)
            self.assertEqual(data.modes[0].labels, ["s1", "s2", "s10"])
            assert_array_equal(data.to_numpy(), [[1, 2], [5, 6], [3, 4]])

    def test_doubt_is_an_error_that_says_what_to_pass(self):
        hours = visits().assign(hour=np.arange(200) % 24)
        self.assertRaisesRegex(fibra.UsageError, r"mode=\[", fibra.cp, hours, rank=1)
        measured = pd.DataFrame({"a": list("xxy"), "b": list("pqp"), "level": [0.5, 0.7, 0.1]})
        with self.assertRaisesRegex(fibra.NeedsChoice, "absent='unknown'"):
            fibra.tensor(measured)
        self.assertTrue(np.isnan(fibra.tensor(measured, absent="unknown").to_numpy()[1, 1]))

    def test_no_file_is_left_or_named(self):
        Path("temporary").mkdir()
        with mock.patch.object(tempfile, "tempdir", str(Path("temporary").resolve())):
            data = fibra.tensor(visits(), mode=["who", "where"])
            fibra.annotate(data, visits()[["who", "team"]].drop_duplicates(), mode="who")
            self.assertRaisesRegex(
                fibra.Error, "the DataFrame", fibra.tensor, visits(), mode="when"
            )
        self.assertEqual(list(Path("temporary").iterdir()), [])
        data.save("p.fibra")
        self.assertNotIn(b"table.parquet", Path("p.fibra").read_bytes())
        self.assertRaisesRegex(fibra.Error, "a script needs a file", fibra.script, data)

    def test_attributes_reach_a_model_that_was_fitted_before(self):
        data = fibra.tensor(visits(), mode=["who", "where", "what"])
        model = fibra.cp(data, rank=2)
        fibra.annotate(data, visits().groupby("who")["team"].first(), mode="who")
        scores = fibra.scores(model, mode="who").to_pandas().set_index("label")
        self.assertEqual(scores.loc["Bob's", "team"], "red")

    def test_a_notebook_shows_labels_as_text(self):
        data = fibra.tensor(pd.DataFrame({"<b>": ["<script>"], "c": ["x"]}), name="<i>")
        for shown in (data, fibra.entries(data), fibra.Project(data)):
            self.assertIn("&lt;", shown._repr_html_())
            self.assertNotRegex(shown._repr_html_(), "<(b|script|i)>")


if __name__ == "__main__":
    unittest.main()
