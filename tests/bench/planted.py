"""Tensors whose model is known, and tensors of noise."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np

Array = Any
DENSE_SHAPES = ((30, 25, 20), (14, 12, 11, 10), (9, 8, 8, 7, 6))
SPARSE_SHAPES = ((60, 50, 40), (24, 22, 20, 18), (13, 12, 11, 10, 9))
# The data, and the method that is asked for.
KINDS = (
    ("signed", "als"),
    ("non-negative", "als"),
    ("non-negative", "nonneg"),
    ("counts", "poisson"),
)
NOISES = (0.01, 0.1, 0.0, 0.05, 0.1, 0.01)
RECOVERED = 0.9


@dataclass(frozen=True)
class Model:
    weights: Array
    factors: list[Array]

    def dense(self) -> Array:
        parts = (
            weight * reduce(np.multiply.outer, [factor[:, r] for factor in self.factors])
            for r, weight in enumerate(self.weights)
        )
        return sum(parts)

    def normalized(self) -> "Model":
        norms = [np.linalg.norm(factor, axis=0) + 1e-300 for factor in self.factors]
        weights = np.abs(self.weights) * np.prod(norms, axis=0)
        return Model(weights, [f / norm for f, norm in zip(self.factors, norms, strict=True)])

    def match(self, other: "Model") -> float:
        """The factor match score, with the weights."""
        a, b = self.normalized(), other.normalized()
        scores = np.minimum.outer(a.weights, b.weights) / np.maximum.outer(a.weights, b.weights)
        for first, second in zip(a.factors, b.factors, strict=True):
            scores = scores * np.abs(first.T @ second)
        rows = range(len(scores))
        return max(float(scores[rows, p].mean()) for p in itertools.permutations(rows))

    def save(self, path: Path) -> None:
        factors = {f"factor_{n}": factor for n, factor in enumerate(self.factors)}
        np.savez(path, weights=self.weights, **factors)

    @staticmethod
    def load(path: Path) -> "Model":
        with np.load(path) as file:
            order = sum(name.startswith("factor_") for name in file)
            return Model(file["weights"], [file[f"factor_{n}"] for n in range(order)])


@dataclass(frozen=True)
class Problem:
    name: str
    groups: tuple[str, ...]
    method: str
    cells: Array  # NaN where unknown.
    truth: Model | None

    def save(self, folder: Path) -> Path:
        """Zeros are left out, unless some cells are unknown."""
        path = folder / f"{self.name}.npz"
        if np.isnan(self.cells).any():
            np.savez(path, X=self.cells)
        else:
            where = np.nonzero(self.cells)
            shape = self.cells.shape
            np.savez(path, coords=where, data=self.cells[where], shape=shape, fill_value=0.0)
        return path


def factor(random: Any, shape: tuple[int, int], kind: str, sparse: bool, collinear: bool) -> Array:
    def draw(size: tuple[int, int]) -> Array:
        return random.normal(size=size) if kind == "signed" else random.gamma(0.7, size=size)

    length, rank = shape
    columns = draw(shape)
    if sparse:
        kept = max(4, length // 3)
        columns *= np.column_stack([random.permutation(length) < kept for _ in range(rank)])
    columns /= np.linalg.norm(columns, axis=0)
    if collinear:  # A shared part gives cosines of about 0.7 to 0.8.
        shared = draw((length, 1)) * (columns[:, :1] != 0)
        columns += (1.5 if kind == "signed" else 0.9) * shared / np.linalg.norm(shared)
    return columns / np.linalg.norm(columns, axis=0)


def planted(seed: int) -> Iterator[Problem]:
    """Six problems of each kind, storage, spread of weights and collinearity."""
    storages = ("dense", "sparse", "30% unknown")
    cases = itertools.product(KINDS, storages, (1, 10), (False, True), range(len(NOISES)))
    for number, ((kind, method), storage, spread, collinear, k) in enumerate(cases):
        if kind == "counts" and storage == "30% unknown":
            continue
        random = np.random.default_rng([seed, number])
        sparse = storage == "sparse"
        shape = (SPARSE_SHAPES if sparse else DENSE_SHAPES)[k % 3]
        rank = int(random.integers(3, 6))
        factors = [factor(random, (n, rank), kind, sparse, collinear) for n in shape]
        truth = Model(np.geomspace(spread, 1, rank), factors)
        cells = truth.dense()
        if kind == "counts":
            scale = (2e4, 2e5)[k // 3] / cells.sum()
            truth = Model(truth.weights * scale, factors)
            cells = random.poisson(cells * scale).astype(float)
        else:
            noise = random.normal(size=shape) * (cells != 0)
            cells += NOISES[k] * np.linalg.norm(cells) / np.linalg.norm(noise) * noise
        if storage == "30% unknown":
            cells[random.random(shape) < 0.3] = np.nan
        groups = (
            f"{kind}, {method}",
            storage,
            "weights 10:1" if spread > 1 else "equal weights",
            "collinear" if collinear else "not collinear",
            f"order {len(shape)}",
        )
        yield Problem(f"planted{number}", groups, method, cells, truth)


def noise(seed: int) -> Iterator[Problem]:
    """Twenty tensors with no structure but their mean."""
    for number in range(20):
        random = np.random.default_rng([seed, number, 1])
        kind = number % 5
        shape = (SPARSE_SHAPES if kind in (2, 4) else DENSE_SHAPES)[number % 3]
        cells = random.normal(size=shape)
        if kind == 1:
            cells[random.random(shape) < 0.3] = np.nan
        elif kind == 2:
            cells *= random.random(shape) < 0.02
        elif kind == 3:
            cells = random.random(shape)
        elif kind == 4:
            cells = random.poisson((0.02, 2.0)[number % 2], shape).astype(float)
        method = {3: "nonneg", 4: "poisson"}.get(kind, "als")
        yield Problem(f"noise{number}", (), method, cells, None)
