"""Prints the match scores of TensorLy's and pyttb's default fits: answer_peers.py SEED.

A score is null where the peer has no method for the problem.
"""

import json
import sys
import time
import warnings
from collections.abc import Callable

import numpy as np
import pyttb
from planted import Model, Problem, planted
from tensorly import decomposition


def by_tensorly(problem: Problem, rank: int) -> Model | None:
    known = ~np.isnan(problem.cells)
    cells = np.nan_to_num(problem.cells)
    mask = None if known.all() else known
    if problem.method == "als":
        return Model(*decomposition.parafac(cells, rank, mask=mask, random_state=1))
    if mask is None:
        return Model(*decomposition.non_negative_parafac_hals(cells, rank, random_state=1))
    return Model(*decomposition.non_negative_parafac(cells, rank, mask=mask, random_state=1))


def by_pyttb(problem: Problem, rank: int) -> Model | None:
    if np.isnan(problem.cells).any():
        return None
    np.random.seed(1)
    fit = pyttb.cp_apr if problem.method == "poisson" else pyttb.cp_als
    tensor = pyttb.tensor(problem.cells)
    if np.mean(problem.cells != 0) < 0.5 and problem.method == "poisson":
        tensor = tensor.to_sptensor()
    model = fit(tensor, rank, printitn=0)[0]
    return Model(model.weights, model.factor_matrices)


def score(peer: Callable[[Problem, int], Model | None], problem: Problem) -> list[float] | None:
    """The match score and the seconds."""
    assert problem.truth is not None
    start = time.perf_counter()
    try:
        model = peer(problem, len(problem.truth.weights))
    except np.linalg.LinAlgError:
        return [0, time.perf_counter() - start]
    seconds = time.perf_counter() - start
    return None if model is None else [problem.truth.match(model), seconds]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for each in planted(int(sys.argv[1])):
        scores = {"TensorLy": score(by_tensorly, each), "pyttb": score(by_pyttb, each)}
        print(json.dumps(scores), flush=True)
