"""Times joining ten attributes to a million labels, and what is then found with them."""

import argparse
import statistics
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from programs import execute

LABELS = 1_000_000
RANK = 10


def write_inputs(folder: Path) -> None:
    """A model, and a table in another order with five categories and five numbers."""
    random = np.random.default_rng(1)
    labels = np.array([f"user{k}" for k in range(LABELS)])
    factors = {
        f"factor_{n}": random.random((rows, RANK)) for n, rows in enumerate([LABELS, 50, 24])
    }
    np.savez(folder / "model.npz", weights=np.ones(RANK), labels_0=labels, **factors)
    columns = {"user": random.permutation(labels)}
    for k, groups in enumerate([2, 5, 12, 200, 5000]):
        columns[f"group{k}"] = np.char.add("g", random.integers(0, groups, LABELS).astype(str))
        columns[f"number{k}"] = random.normal(size=LABELS).round(k + 1)
    pd.DataFrame(columns).to_csv(folder / "users.csv", index=False)


def time_findings(options: argparse.Namespace) -> None:
    program = options.build / "bin/fibra-cli"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder)
        bare, project = folder / "bare.fibra", folder / "users.fibra"
        execute([program, "convert", folder / "model.npz", bare], options.threads)
        join: list[object] = ["annotate", bare, folder / "users.csv", "--mode", 1]
        execute([program, *join, "-o", project], options.threads)
        commands: dict[str, list[object]] = {
            "Opening alone": ["info", project],
            "Joining": join,
            "Groups, of 12": ["groups", project, "--mode", 1, "--by", "group2"],
            "Groups, against a number": ["groups", project, "--mode", 1, "--by", "number4"],
            "Neighbours": ["neighbours", project, "--mode", 1, "--label", "user7"],
            "Clusters": ["clusters", project, "--mode", 1],
        }
        print(f"Findings on {LABELS:,} labels at rank {RANK}\n")
        print("| Command | Seconds | Peak MiB |\n|---|---|---|")
        for title, words in commands.items():
            command = [program, *words, "--threads", options.threads]
            runs = [execute(command, options.threads) for _ in range(options.rounds)]
            print(
                f"| {title} | {statistics.median(run[1] for run in runs):.2f} | {runs[0][2]:.0f} |"
            )
        print()
