"""Reads projects by docs/reference/project-format.md: read_with_h5py.py FIBRA-CLI."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

try:
    import h5py
    import numpy as np
except ImportError:
    print("h5py is not installed")
    sys.exit(77)

HERE = Path(__file__).resolve().parent
CLI = sys.argv.pop(1)


class ProjectLayout(unittest.TestCase):
    def check_layout(self, path: Path, version: int) -> tuple[Any, dict[str, list[str]]]:
        """Checks a data set and its model against each other; returns the cells and the labels."""
        with h5py.File(path) as project:
            self.assertEqual(project.attrs["fibra_format_version"], version)
            tensor, result = json.loads(project["manifest"][0])["items"]
            self.assertEqual([tensor["kind"], result["kind"]], ["tensor", "cp"])
            self.assertEqual(result["parent"], tensor["id"])
            data, model = (project[f"items/{item['id']}"] for item in (tensor, result))
            for dataset in [project["manifest"], *data.values(), *model.values()]:
                self.assertTrue(dataset.fletcher32, dataset.name)

            header = json.loads(data.attrs["binsparse"])["binsparse"]
            modes = range(len(header["shape"]))
            self.assertEqual(header["custom"]["level"]["rank"], len(modes))
            self.assertEqual(header["number_of_stored_values"], len(data["values"]))
            for name, kind in header["data_types"].items():
                self.assertEqual(data[name].dtype, np.dtype(kind))
            cells = np.zeros(header["shape"])
            cells[tuple(data[f"indices_{n}"][:] for n in modes)] = data["values"][:]

            operands = [x for n in modes for x in (model[f"factor_{n}"][:], [n + 1, 0])]
            estimate = np.einsum(model["weights"][:], [0], *operands, optimize=True)
            fit = 1 - np.linalg.norm(cells - estimate) / np.linalg.norm(cells)
            self.assertAlmostEqual(fit, result["facts"]["run"]["fit"], places=9)

            names = data["mode_names"].asstr()[:]
            labelled = [n for n in modes if f"labels_{n}" in data]
            return cells, {names[n]: list(data[f"labels_{n}"].asstr()[:]) for n in labelled}

    def test_the_sample_and_its_model_read_back(self) -> None:
        sample = HERE.parent.parent / "resources/sample/nycflights13.tns.gz"
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "flights.fibra"
            options = ["--rank", "3", "--iters", "5", "--device", "cpu"]
            subprocess.run([CLI, "cp", sample, *options, "-o", path], check=True)
            cells, labels = self.check_layout(path, 6)
        self.assertEqual(cells.shape, (365, 24, 3, 105, 16))
        self.assertEqual(cells.sum(), 336_776)
        self.assertEqual(labels["origin"], ["EWR", "JFK", "LGA"])

    def test_the_version_1_fixture_reads_back(self) -> None:
        cells, labels = self.check_layout(HERE / "version-1.fibra", 1)
        self.assertEqual(cells[0, 1, 2], 0.5)
        self.assertEqual(labels["place"], ["007", "NA", "Αθήνα"])

    def test_a_product_and_its_timeline_read_back(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "product.fibra"
            operands = ["random:5x3", "random:3x2:2"]
            subprocess.run([CLI, "multiply", *operands, "--device", "cpu", "-o", path], check=True)
            with h5py.File(path) as project:
                items = json.loads(project["manifest"][0])["items"]
                a, b, c = (project[f"items/{x['id']}/values"][:].reshape(x["shape"]) for x in items)
                np.testing.assert_allclose(c, a @ b)
                header = json.loads(project["items/3"].attrs["binsparse"])["binsparse"]
                self.assertEqual(header["format"], "DMATR")
                self.assertEqual([x["id"] for x in items[2]["recipe"]["operands"]], [1, 2])
                timeline = project["timelines/3"]
                self.assertEqual(timeline["lanes"].asstr()[0], "CPU")
                names = timeline["names"].asstr()[:]
                flops = {names[int(span[4])]: span[3] for span in timeline["spans_0"]}
                self.assertEqual(flops["TSM2L"], 2 * 5 * 3 * 2)


if __name__ == "__main__":
    unittest.main()
