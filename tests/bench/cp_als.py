"""Times CP-ALS on the CPU, beside SPLATT and ALTO where their programs are named."""

import argparse
import gzip
import json
import os
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import programs
from programs import Run, Task
from synthetic_inputs import SHAPES, generated

HERE = Path(__file__).resolve().parent
REAL_INPUTS = ("tensors/flights3m/flights3m.tns.gz", "tensors/fb15k-237.tns.gz")


@dataclass(frozen=True)
class Result:
    name: str
    entries: int
    floor: float
    runs: dict[str, list[Run]]

    def median(self, program: str, figure: str) -> float:
        return float(statistics.median(getattr(run, figure) for run in self.runs[program]))

    def time_with_spread(self, program: str) -> str:
        if program not in self.runs:
            return "not run"
        times = [run.iteration for run in self.runs[program]]
        middle = statistics.median(times)
        return f"{1000 * middle:.1f} ±{50 * (max(times) - min(times)) / middle:.0f}%"

    def speedup(self) -> float:
        peers = [self.median(program, "iteration") for program in self.runs if program != "Fibra"]
        return min(peers) / self.median("Fibra", "iteration")


def standard_inputs(folder: Path, only: tuple[str, ...] = ()) -> list[Path]:
    """The synthetic tensors, after the real ones if FIBRA_TEST_DATA names their folder."""
    folder.mkdir(exist_ok=True)
    inputs = []
    for name in REAL_INPUTS if "FIBRA_TEST_DATA" in os.environ else ():
        inputs.append(folder / Path(name).stem)
        source = Path(os.environ["FIBRA_TEST_DATA"]) / name
        with gzip.open(source) as packed, inputs[-1].open("wb") as plain:
            shutil.copyfileobj(packed, plain)
    if inputs and not only:
        inputs.append(folder / "spikes.tns")
        table = Path(os.environ["FIBRA_TEST_DATA"]) / "studies/spikes/spikes.csv.gz"
        modes = ["--mode", "neuron", "--mode", "trial", "--mode", "ms"]
        programs.execute(
            [folder.parent / "bin/fibra-cli", "import", table, *modes, "-o", inputs[-1]], 1
        )
    inputs += [folder / f"{name}.tns" for name in SHAPES]
    return [generated(path) for path in inputs if not only or path.stem in only]


def measure(task: Task, options: argparse.Namespace) -> Result:
    # The check also brings the file into the page cache.
    cli = options.build / "bin/fibra-cli"
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder) / "check.fibra"
        claimed = programs.fibra(cli, task, "-o", project).fit
        command = [
            sys.executable,
            HERE / "verify.py",
            project,
            task.threads,
        ]
        check = json.loads(programs.execute(command, task.threads)[0])
    if abs(check["fit"] - claimed) > 1e-8:
        sys.exit(f"{task.tensor}: Fibra reports a fit of {claimed}, but NumPy finds {check['fit']}")

    sides: dict[str, Callable[[Task], Run]] = {"Fibra": partial(programs.fibra, cli)}
    if options.splatt:
        sides["SPLATT"] = partial(programs.splatt, options.splatt, "two")
        sides["SPLATT, all"] = partial(programs.splatt, options.splatt, "all")
    key_bits = sum((length - 1).bit_length() for length in check["shape"])
    if alto := options.alto if key_bits <= 64 else options.alto_wide:
        sides["ALTO"] = partial(programs.alto, alto)

    runs: dict[str, list[Run]] = {name: [] for name in sides}
    for _ in range(options.rounds):
        for name, side in sides.items():
            runs[name].append(side(task))
    fits = ", ".join(f"{name} {its[0].fit:.5f}" for name, its in runs.items())
    print(f"{task.tensor.stem}: fits {fits}", file=sys.stderr)
    return Result(task.tensor.stem, check["entries"], check["floor"], runs)


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(row)} |")
    print()


def print_iterations(results: list[Result]) -> None:
    names = list(dict.fromkeys(program for result in results for program in result.runs))
    compared = all(len(result.runs) > 1 for result in results)
    print("Milliseconds an iteration: the median, and half the range, over the rounds\n")
    print_table(
        ["Input", "Entries", "Floor", *names] + ["Against the fastest peer"] * compared,
        [
            [result.name, f"{result.entries:,}", f"{1000 * result.floor:.1f}"]
            + [result.time_with_spread(name) for name in names]
            + ([f"{result.speedup():.2f}×"] if compared else [])
            for result in results
        ],
    )
    if compared:
        mean = statistics.geometric_mean(result.speedup() for result in results)
        print(f"Geometric mean against the fastest peer: {mean:.2f}×\n")


def print_costs(results: list[Result]) -> None:
    def cell(result: Result, figure: str, digits: int) -> str:
        ours = result.median("Fibra", figure)
        if "SPLATT" not in result.runs or figure == "preparing":
            return f"{ours:.{digits}f}"
        theirs = result.median("SPLATT, all" if figure == "peak_mib" else "SPLATT", figure)
        ratio = ours / theirs if figure == "peak_mib" else theirs / ours
        return f"{ours:.{digits}f} / {theirs:.{digits}f} ({ratio:.2f}×)"

    columns = {"reading": 3, "preparing": 3, "total": 2, "peak_mib": 0}
    print("Fibra / SPLATT (for memory --csf=all), and how many times as fast or as large it is\n")
    print_table(
        ["Input", "Reading, s", "Preparing, s", "Whole run, s", "Peak memory, MiB"],
        [
            [result.name] + [cell(result, *column) for column in columns.items()]
            for result in results
        ],
    )


def time_decompositions(tensors: list[Path], options: argparse.Namespace) -> None:
    inputs = tensors or standard_inputs(options.build / "bench-data")
    results = [
        measure(Task(path, options.rank, options.iters, options.threads), options)
        for path in inputs
    ]
    print(f"Rank {options.rank}, FP64, {options.threads} threads, {options.iters} iterations\n")
    print_iterations(results)
    print_costs(results)
