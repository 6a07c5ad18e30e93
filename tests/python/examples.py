"""Small data for the tests of the Python module."""

import contextlib
import tempfile
import unittest
import warnings

import fibra
import numpy as np
import pandas as pd


def planted(shape=(6, 5, 4), rank=2):
    rng = np.random.default_rng(3)
    return np.einsum("ir,jr,kr->ijk", *(rng.random((length, rank)) for length in shape))


def visits():
    rows = np.arange(200)
    return pd.DataFrame(
        {
            "who": np.array(["Ann", "Bob's", "=Cy", "Dee", "Flo"])[rows % 5],
            "where": np.array(["Oslo", "Rome, IT", "Αθήνα"])[rows**2 % 7 % 3],
            "what": np.array(["x", "y", "z"])[rows**3 % 11 % 3],
            "team": np.where(rows % 5 < 2, "red", "blue"),
        }
    )


class InScratchFolder(unittest.TestCase):
    def setUp(self):
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))
        warnings.simplefilter("ignore", fibra.FibraWarning)
