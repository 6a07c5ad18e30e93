"""Times CP of dense data, with and without gaps, beside a dimension tree in NumPy."""

import argparse
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from cp_als import print_table
from methods import fibra, race
from programs import execute, steady

# The shapes of Dorrit, of a fluorescence study, and of a large one; and the ranks.
CASES = (((27, 116, 18), 4), ((38, 500, 106), 6), ((200, 500, 200), 10))
ITERATIONS = 20


def write_inputs(folder: Path, shape: tuple[int, ...]) -> None:
    """A full array, one with a band cut from every sample, and one with 30% of scattered gaps."""
    random = np.random.default_rng(1)
    cells = np.einsum("ir,jr,kr->ijk", *(random.random((n, 12)) for n in shape), optimize=True)
    cells += 0.1 * random.random(shape)
    band = np.abs(np.subtract.outer(*(np.linspace(0, 1, n) for n in shape[1:]))) < 0.1
    np.save(folder / "full.npy", cells)
    np.save(folder / "shared.npy", np.where(band, np.nan, cells))
    np.save(folder / "scattered.npy", np.where(random.random(shape) < 0.3, np.nan, cells))


def tree_iteration(path: Path, rank: int) -> float:
    """Two products with the array a sweep, by the quicker of its two splits."""
    cells = np.load(path)

    def sweeps(first_alone: bool) -> float:
        factors = [
            np.random.default_rng(n).random((length, rank)) for n, length in enumerate(cells.shape)
        ]
        alone, a, b = (0, 1, 2) if first_alone else (2, 0, 1)
        matrix = (
            cells.reshape(len(cells), -1) if first_alone else cells.reshape(-1, cells.shape[2]).T
        )

        def update(mode: int, mttkrp: Any) -> None:
            first, second = (each.T @ each for n, each in enumerate(factors) if n != mode)
            factors[mode] = mttkrp @ np.linalg.inv(first * second)

        times = []
        for _ in range(ITERATIONS):
            start = time.perf_counter()
            update(alone, matrix @ (factors[a][:, None] * factors[b]).reshape(-1, rank))
            rest = (factors[alone].T @ matrix).reshape(rank, cells.shape[a], cells.shape[b])
            update(a, (rest @ factors[b].T[:, :, None])[:, :, 0].T)
            update(b, (factors[a].T[:, None] @ rest)[:, 0].T)
            times.append(time.perf_counter() - start)
        return steady(times)

    return min(sweeps(True), sweeps(False))


def in_numpy(options: argparse.Namespace, path: Path, rank: int) -> float:
    """In a process of its own, whose OpenBLAS is told the threads."""
    return float(execute([sys.executable, __file__, path, rank], options.threads)[0])


def iteration(options: argparse.Namespace, path: Path, rank: int) -> float:
    result, _ = fibra(options, "cp", path, "--rank", rank, "--iters", ITERATIONS)
    return steady(result["iteration_seconds"])


def time_dense(options: argparse.Namespace) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for shape, rank in CASES:
            write_inputs(folder, shape)
            inputs = (folder / f"{kind}.npy" for kind in ("full", "shared", "scattered"))
            sides = [partial(iteration, options, path, rank) for path in inputs]
            times, _ = race(
                [partial(in_numpy, options, folder / "full.npy", rank), *sides], options.rounds
            )
            ratios = (times[0] / times[1], times[2] / times[1], times[3] / times[1])
            label = f"{' × '.join(map(str, shape))}, {rank}"
            rows.append(
                [
                    label,
                    *(f"{1000 * each:.3g}" for each in times),
                    *(f"{each:.1f}×" for each in ratios),
                ]
            )
    print("Dense CP, milliseconds an iteration")
    header = ["Shape, rank", "NumPy", "Fibra", "Shared mask", "30% scattered"]
    print_table([*header, "Against NumPy", "Mask over full", "Scattered over full"], rows)


if __name__ == "__main__":
    print(tree_iteration(Path(sys.argv[1]), int(sys.argv[2])))
