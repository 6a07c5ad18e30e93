"""What the tests that pass files between Python and Fibra share. Their argument is fibra-cli."""

import importlib.util
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

__all__ = ["CLI", "LABELS", "Exchange", "np", "require"]

CLI = Path(sys.argv.pop(1)).resolve()
LABELS = ["007", "NA", "", " Αθήνα 東京 😀", '=1+"2",\n']


def require(*modules: str) -> None:
    """Ends the test as skipped unless the modules are installed."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            print(f"{module} is not installed")
            sys.exit(77)


require("numpy")

import numpy as np  # noqa: E402


class Exchange(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.random = np.random.default_rng(1)

    def fibra(self, *words: str) -> subprocess.CompletedProcess[str]:
        command = [str(CLI), *words]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def convert(self, *words: str) -> Path:
        """The last word names the output."""
        done = self.fibra("convert", *words)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.warnings = done.stderr
        return self.folder / words[-1]

    def result(self, *words: str) -> Any:
        """The command's last word must take the output's name."""
        done = self.fibra(*words, "out.npy")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.warnings = done.stderr
        return np.load(self.folder / "out.npy")

    def assert_reads(self, name: str, expected: Any, *flags: str) -> None:
        actual = self.result("convert", name, *flags)
        np.testing.assert_array_equal(actual, np.asarray(expected, float), strict=True)

    def texts(self, *words: str) -> dict[str, list[str]]:
        """The labels and mode names that Fibra finds."""
        with np.load(self.convert(*words, "texts.npz")) as archive:
            return {
                key: array.tolist()
                for key, array in archive.items()
                if array.dtype.kind == "U" and key != "format"
            }

    def error(self, *words: str) -> str:
        done = self.fibra("info", *words)
        self.assertEqual(done.returncode, 1, done.stderr)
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

    def save_labelled(self, array: Any) -> str:
        """A sparse tensor with LABELS on its first mode, and the mode names a, b, …"""
        np.savez(
            self.folder / "labelled.npz",
            coords=np.argwhere(array != 0).T,
            data=array[array != 0],
            shape=array.shape,
            labels_0=LABELS,
            mode_names=list("abcd"[: array.ndim]),
        )
        return "labelled.npz"

    def sparse(self, *shape: int) -> Any:
        return self.random.normal(size=shape) * (self.random.random(shape) < 0.3)
