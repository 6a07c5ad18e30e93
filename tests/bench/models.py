"""Times PARAFAC2, constraints and generalised CP to the objective at which a peer ends."""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from programs import execute

RANK = 5
BLOCKS = 10


def write_slices(path: Path) -> None:
    """40 slices of 150 × 100, whose peaks shift, with 10% noise."""
    random = np.random.default_rng(1)
    spectra = random.gamma(0.5, 1, (100, RANK))
    at = np.arange(150)[:, None] - np.linspace(45, 105, RANK)
    cells = np.array(
        [
            (np.exp(-(((at - shift) / 10) ** 2)) * (random.random(RANK) + 0.3)) @ spectra.T
            for shift in random.normal(0, 5, 40)
        ]
    )
    np.save(path, cells + random.normal(0, 0.1 * cells.std(), cells.shape))


def write_peaks(path: Path) -> None:
    """A matrix of 1,000 × 500, whose rows hold overlapping peaks, with 30% noise."""
    random = np.random.default_rng(1)
    at = np.arange(1000)[:, None] - np.linspace(250, 750, RANK)
    cells = np.exp(-((at / 90) ** 2)) @ random.gamma(0.5, 1, (RANK, 500))
    np.save(path, cells + random.normal(0, 0.3 * cells.std(), cells.shape))


def write_presence(path: Path, entries: int) -> None:
    """Ones in overlapping blocks. Each mode has an index for every 250 of them."""
    random = np.random.default_rng(1)
    length = entries // 250
    blocks = []
    for _ in range(BLOCKS):
        members = [random.choice(length, length // 20, replace=False) for _ in range(3)]
        shares = [random.dirichlet(np.full(length // 20, 0.7)) for _ in range(3)]
        count = int(1.12 * entries / BLOCKS)
        blocks.append([random.choice(m, count, p=p) for m, p in zip(members, shares, strict=True)])
    cells = np.unique(np.hstack(blocks), axis=1)
    np.savez(path, coords=cells, data=np.ones(cells.shape[1]), shape=[length] * 3, fill_value=0)


def bernoulli_loss(cells: Any, model: Any) -> float:
    """The zeros' part is estimated from a million cells, drawn in proportion to the odds."""
    random = np.random.default_rng(2)
    factors = [model[f"factor_{n}"] for n in range(3)]
    weights = model["weights"]

    def odds(at: Any) -> Any:
        rows = [factor[indices] for factor, indices in zip(factors, at, strict=True)]
        return np.prod(rows, axis=0) @ weights + 1e-10

    masses = weights * np.prod([factor.sum(0) for factor in factors], axis=0)
    total = -np.log(odds(cells)).sum()
    for r in np.flatnonzero(masses > 0):
        count = 1_000_000 // len(masses)
        drawn = odds([random.choice(len(f), count, p=f[:, r] / f[:, r].sum()) for f in factors])
        total += masses[r] * np.mean(np.log1p(drawn) / drawn)
    return float(total)


class Race:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder

    def fibra(self, data: Path, words: list[object]) -> tuple[float, float, float]:
        """The objective, the seconds without reading and writing, and the peak MiB."""
        model = self.folder / "model.npz"
        command = [self.options.build / "bin/fibra-cli", words[0], data, *words[1:], "-o", model]
        threads = self.options.threads
        output, _, peak = execute([*command, "--json", "--threads", threads], threads)
        result = json.loads(output)
        seconds = result["seconds"]["prepare"] + result["seconds"]["compute"]
        return (
            self.objective(data, result if data.suffix == ".npy" else np.load(model)),
            seconds,
            peak,
        )

    @staticmethod
    def objective(data: Path, result: Any) -> float:
        if data.suffix == ".npy":
            return float((1 - result["fit"]) ** 2)
        return bernoulli_loss(np.load(data)["coords"], result)

    def run(self, title: str, peer: str, data: Path, rank: int, words: list[object]) -> None:
        words = [*words, "--rank", rank]
        objective, seconds, _ = self.fibra(data, words)
        row = f"| {title} | {objective:.6g} in {seconds:.2f} s |"
        if not self.options.peer_python:
            print(row + " | | |")
            return
        saved = self.folder / "peer.npz"
        script = Path(__file__).with_name("model_peers.py")
        execute(
            [self.options.peer_python, "-B", script, peer, data, rank, saved], self.options.threads
        )
        theirs = np.load(saved)
        goal = self.objective(data, theirs)
        row += f" {peer}: {goal:.6g} in {theirs['seconds']:.2f} s |"
        # One start, with ever more iterations. Failing that, the whole default search.
        for iterations in (4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 500, 0):
            limit: list[object] = ["--starts", 1, "--iters", iterations] if iterations else []
            objective, seconds, _ = self.fibra(data, words + limit)
            if objective <= goal * (1 + 1e-5):
                print(f"{row} {seconds:.3f} s | {theirs['seconds'] / seconds:.1f} |", flush=True)
                return
        print(row + " not reached | |", flush=True)


def time_models(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        race = Race(options, folder)
        slices, peaks, ones = folder / "slices.npy", folder / "peaks.npy", folder / "ones.npz"
        write_slices(slices)
        write_peaks(peaks)
        write_presence(ones, 1_000_000)
        print("| Fit | Default | Peer | To the peer's objective | Ratio |\n|---|---|---|---|---|")
        race.run("PARAFAC2", "TensorLy", slices, RANK, ["parafac2"])
        race.run("Non-negative PARAFAC2", "MatCoupLy", slices, RANK, ["parafac2", "--nonneg"])
        race.run(
            "Unimodal", "MatCoupLy", peaks, RANK, ["cp", "--method", "nonneg", "--unimodal", 1]
        )
        race.run("Bernoulli", "pygenten", ones, BLOCKS, ["cp", "--loss", "bernoulli"])
        print("\n| Bernoulli, entries | Peak MiB |\n|---|---|")
        for entries in (1_000_000, 10_000_000):
            write_presence(ones, entries)
            peak = race.fibra(ones, ["cp", "--loss", "bernoulli", "--rank", BLOCKS, "--iters", 2])[
                2
            ]
            print(f"| {len(np.load(ones)['data']):,} | {peak:.0f} |")
        print()
