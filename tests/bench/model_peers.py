"""Fits one problem with a peer: model_peers.py PEER INPUT RANK OUTPUT.

It saves the seconds, and the fit or else the model.
"""

import os
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

# These are Tensor Toolbox's sample sizes. With pygenten's own, an epoch takes most of a minute.
GCP_OPTIONS = {"gnzs": 3000, "gzs": 3000, "maxiters": 35}

Fit = Callable[[], dict[str, Any]]


def fit_of(slices: Any, fitted: Any) -> dict[str, Any]:
    return {"fit": 1 - np.linalg.norm(slices - np.array(fitted)) / np.linalg.norm(slices)}


def by_tensorly(path: str, rank: int) -> Fit:
    from tensorly.decomposition import parafac2
    from tensorly.parafac2_tensor import parafac2_to_slices

    slices = np.load(path)
    return lambda: fit_of(slices, parafac2_to_slices(parafac2(slices, rank, random_state=1)))


def by_matcouply(path: str, rank: int) -> Fit:
    """PARAFAC2 with two non-negative modes, or a non-negative matrix with unimodal rows."""
    from matcouply.decomposition import cmf_aoadmm, parafac2_aoadmm

    cells = np.load(path)
    slices = cells.reshape(-1, *cells.shape[-2:])
    if cells.ndim == 2:
        method, asked = cmf_aoadmm, {"non_negative": True, "unimodal": {1: True}}
    else:
        method, asked = parafac2_aoadmm, {"non_negative": {0: True, 2: True}}
    return lambda: fit_of(slices, method(list(slices), rank, random_state=1, **asked).to_matrices())


def by_pygenten(path: str, rank: int) -> Fit:
    import pygenten
    import pyttb

    arrays = np.load(path)
    cells = arrays["coords"].T
    ones = pyttb.sptensor(cells, np.ones((len(cells), 1)), tuple(arrays["shape"].tolist()))
    tensor = pygenten.make_gt_sptensor(ones)

    def fit() -> dict[str, Any]:
        found = pygenten.gcp_sgd(tensor, rank=rank, type="bernoulli", seed=1, **GCP_OPTIONS)[0]
        model = pygenten.make_ttb_ktensor(found)
        factors = {f"factor_{n}": each for n, each in enumerate(model.factor_matrices)}
        return {"weights": model.weights} | factors

    return fit


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    peers = {"TensorLy": by_tensorly, "MatCoupLy": by_matcouply, "pygenten": by_pygenten}
    prepared = peers[sys.argv[1]](sys.argv[2], int(sys.argv[3]))
    start = time.perf_counter()
    result = prepared()
    np.savez(sys.argv[4], seconds=time.perf_counter() - start, **result)
    os._exit(0)  # pygenten aborts while the interpreter ends.
