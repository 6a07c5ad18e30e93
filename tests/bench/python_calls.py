"""Times a default fit of flights3m from Python, beside the engine's own time for it."""

import argparse
import importlib
import os
import statistics
import sys
import time
import warnings
from pathlib import Path

from cp_als import REAL_INPUTS

RANK = 10


def time_calls(options: argparse.Namespace) -> None:
    if "FIBRA_TEST_DATA" not in os.environ:
        print("Calls from Python were skipped: FIBRA_TEST_DATA is not set.\n")
        return
    sys.path.insert(0, str(options.build / "python"))
    fibra = importlib.import_module("fibra")
    warnings.simplefilter("ignore", fibra.FibraWarning)
    data = fibra.read(Path(os.environ["FIBRA_TEST_DATA"], REAL_INPUTS[0]))
    print("| Input | The engine's fit | The whole call | Added |\n|---|---|---|---|")
    inputs = {"A data set": data, "pydata/sparse": data.to_sparse(), "A Series": data.to_pandas()}
    for title, given in inputs.items():
        runs = []
        for _ in range(options.rounds):
            start = time.perf_counter()
            model = fibra.cp(given, rank=RANK, threads=options.threads, progress=False)
            whole = time.perf_counter() - start
            runs.append((model.seconds["total"], whole, whole / model.seconds["total"] - 1))
        fit, whole, added = map(statistics.median, zip(*runs, strict=True))
        print(f"| {title} | {fit:.2f} s | {whole:.2f} s | {added:.1%} |", flush=True)
    print()
