"""Writes the made-up data in this folder, and what other programs make of it.

The files here are from pyttb 1.8.6, TensorLy 0.10.0 and TLViz 0.1.1. No test runs this script.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pyttb
import tensorly
from tensorly.decomposition import non_negative_parafac_hals, parafac
from tlviz.model_evaluation import core_consistency

HERE = Path(__file__).parent
SHAPE = (5, 9, 8)


def write_tensor(name: str, tensor: Any) -> None:
    lines = [
        " ".join(str(i + 1) for i in cell) + f" {tensor[tuple(cell)]:g}"
        for cell in np.argwhere(tensor)
    ]
    (HERE / name).write_text("\n".join(lines) + "\n")


def write_model(name: str, weights: Any, factors: Any) -> None:
    def row(values: Any) -> str:
        return " ".join(f"{value:.12g}" for value in values)

    lines = ["ktensor", "3", row(SHAPE), "3", row(weights)]
    for factor in factors:
        lines += ["matrix", "2", row(factor.shape), *map(row, factor)]
    (HERE / name).write_text("\n".join(lines) + "\n")


def fit(tensor: Any, model: Any) -> Any:
    return 1 - np.linalg.norm(tensor - tensorly.cp_to_tensor(model)) / np.linalg.norm(tensor)


random = np.random.default_rng(1)
truth = tensorly.cp_to_tensor(([30, 20, 10], [random.random((n, 3)) ** 3 for n in SHAPE]))
amounts = np.round(truth + random.normal(0, 0.1, SHAPE), 3)
counts = random.poisson(truth).astype(float)
start = [np.round(0.1 + random.random((n, 3)), 3) for n in SHAPE]
write_tensor("amounts.tns", amounts)
write_tensor("counts.tns", counts)
write_model("start.ktensor", np.ones(3), start)
figures = {}

model, _, run = pyttb.cp_als(
    pyttb.tensor(amounts), 3, stoptol=0, maxiters=12, init=pyttb.ktensor(start), printitn=0
)
write_model("als.ktensor", model.weights, model.factor_matrices)
figures["als_fit"] = run["fit"]

# Few iterations, as pyttb lifts a stuck zero by another rule than Tensor Toolbox.
model, _, _ = pyttb.cp_apr(
    pyttb.tensor(counts).to_sptensor(), 3, maxiters=3, init=pyttb.ktensor(start), printitn=0
)
model.normalize(sort=True, normtype=1)
write_model("poisson.ktensor", model.weights, model.factor_matrices)

_, _, run = pyttb.tucker_als(
    pyttb.tensor(amounts), [2, 3, 2], stoptol=1e-14, init="nvecs", printitn=0
)
figures["tucker_fit"] = run["fit"]

model = non_negative_parafac_hals(amounts, 3, n_iter_max=5000, tol=1e-14)
write_model("nonneg.ktensor", *model)
figures["nonneg_fit"] = fit(amounts, model)

for rank in (1, 2, 3):
    models = [
        parafac(amounts, rank, n_iter_max=5000, tol=1e-14, init="random", random_state=seed)
        for seed in range(5)
    ]
    model = max(models, key=lambda each: fit(amounts, each))
    figures[f"fit_{rank}"] = fit(amounts, model)
figures["core_consistency_3"] = core_consistency(tensorly.cp_normalize(model), amounts)
(HERE / "figures.json").write_text(json.dumps(figures, indent=2) + "\n")
