"""Measures products over several local processes."""

import argparse
import json
import os
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from programs import execute
from synthetic_inputs import generated

SCHEDULES = ("stationary-c", "stationary-a", "stationary-b", "steal", "steal-local", "summa")
WIDTH = 128
MIB = 1 << 20
# What the command line sets for processes on one computer.
MPIRUN = (
    "mpirun --allow-run-as-root --map-by :OVERSUBSCRIBE --bind-to none"
    " --mca pml ob1 --mca btl self,sm --mca osc sm --mca coll ^ucc"
)
Result = dict[str, Any]


@dataclass(frozen=True)
class Product:
    """A matrix in a project, times a dense one or itself."""

    name: str
    a: Path
    b: str

    def words(self, *flags: object) -> list[object]:
        return ["multiply", self.a, self.b, "--device", "cpu", "--json", *flags]


def prepare(matrix: Path, width: int, build: Path) -> Product:
    name = matrix.name.split(".")[0]
    project = build / "bench-data" / f"{name}.fibra"
    project.parent.mkdir(exist_ok=True)
    project.unlink(missing_ok=True)
    shape = json.loads(
        execute([build / "bin/fibra-cli", "convert", matrix, project, "--json"], 1)[0]
    )
    if width == 0:
        return Product(f"{name} squared", project, str(project))
    return Product(f"{name} at width {width}", project, f"random:{shape['shape'][1]}x{width}")


def run(product: Product, processes: int, options: argparse.Namespace, *flags: object) -> Result:
    words = product.words("--processes", processes, "--threads", options.threads, *flags)
    result: Result = json.loads(execute([options.build / "bin/fibra-cli", *words], 1)[0])
    return result


def table(title: str, headings: str, rows: Sequence[Sequence[object]], remark: str = "") -> None:
    print(f"\n{title}\n\n| {headings} |\n{'|---' * (headings.count('|') + 1)}|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |")
    print(f"\n{remark}" if remark else "", flush=True)


def method_of(result: Result) -> str:
    rows, columns = result["cluster"]["grid"]
    return f"{result['schedule']}, {rows}x{columns}"


def mebibytes(count: float) -> str:
    return f"{count / MIB:,.1f}"


def median_seconds(results: list[Result]) -> float:
    return float(statistics.median(result["seconds"]["compute"] for result in results))


def stolen(result: Result) -> int:
    return sum(process["stolen"] for process in result["cluster"]["processes"])


def fetching_and_memory(product: Product, options: argparse.Namespace) -> None:
    moved: list[list[object]] = []
    for grid in ("4x1", "2x2", "1x4"):
        way = ("--schedule", "stationary-c", "--grid", grid)
        rows, tiles = (
            run(product, 4, options, *way, "--fetch", fetch)["bytes_moved"]
            for fetch in ("rows", "tiles")
        )
        moved.append([grid, mebibytes(rows), mebibytes(tiles), f"{rows / tiles:.0%}"])
    auto = run(product, 4, options)
    table(
        f"Bytes moved: {product.name}, 4 processes, stationary-c",
        "Grid | Needed rows, MiB | Whole tiles, MiB | Ratio",
        moved,
        "On 1x4 no tile of B moves, and only A does. "
        f"auto picks {method_of(auto)}, and moves {mebibytes(auto['bytes_moved'])} MiB.",
    )
    _, _, one = execute([options.build / "bin/fibra-cli", *product.words()], 1)
    peaks = [process["peak_bytes"] / MIB for process in auto["cluster"]["processes"]]
    table(
        f"Peak resident memory: {product.name}",
        "Process | MiB | Of one process",
        [["Alone", f"{one:.0f}", "100%"]]
        + [[f"{k} of 4", f"{peak:.0f}", f"{peak / one:.0%}"] for k, peak in enumerate(peaks, 1)],
    )


def schedules_beside_summa(product: Product, options: argparse.Namespace) -> None:
    ways = [(schedule, "2x1") for schedule in SCHEDULES]
    ways += [("stationary-c", "1x2"), ("summa", "1x2")]
    results: dict[tuple[str, str], list[Result]] = {way: [] for way in ways}
    for _ in range(options.rounds):
        for (schedule, grid), each in results.items():
            each.append(run(product, 2, options, "--schedule", schedule, "--grid", grid))
    seconds = {way: median_seconds(each) for way, each in results.items()}
    summa = min(taken for (schedule, _), taken in seconds.items() if schedule == "summa")
    best = min(taken for (schedule, _), taken in seconds.items() if schedule != "summa")
    table(
        f"Schedules: {product.name}, 2 processes, median of {options.rounds}",
        "Schedule | Computing, ms | MiB moved",
        [
            [method_of(each[0]), f"{1e3 * seconds[way]:.0f}", mebibytes(each[0]["bytes_moved"])]
            for way, each in results.items()
        ],
        f"The best one-sided schedule takes {best / summa:.2f} of the best SUMMA's time. "
        f"auto picks {method_of(run(product, 2, options))}.",
    )


def run_slowly(command: list[str]) -> int:
    """Lets a program run for a quarter of the time, and keeps it stopped for the rest."""
    with subprocess.Popen(command) as process:
        while process.poll() is None:
            process.send_signal(signal.SIGSTOP)
            time.sleep(0.03)
            process.send_signal(signal.SIGCONT)
            time.sleep(0.01)
    return process.returncode


def slowed_process(product: Product, options: argparse.Namespace) -> None:
    def race(schedule: str) -> Result:
        program = [options.build / "bin/fibra-mpi"]
        program += product.words("--schedule", schedule, "--grid", "2x1", "--threads", 2)
        first, second = ["-n", 1, *program], ["-n", 1, sys.executable, __file__, *program]
        result: Result = json.loads(execute([*MPIRUN.split(), *first, ":", *second], 1)[0])
        return result

    results: dict[str, list[Result]] = {"stationary-a": [], "steal": [], "steal-local": []}
    for _ in range(options.rounds):
        for schedule, each in results.items():
            each.append(race(schedule))
    table(
        f"One of 2 processes runs 10 ms in every 40: {product.name}, median of {options.rounds}",
        "Schedule | Computing, ms | Products of each | Stolen | Sum of the result",
        [
            [
                schedule,
                f"{1e3 * median_seconds(each):.0f}",
                " + ".join(str(process["products"]) for process in each[0]["cluster"]["processes"]),
                stolen(each[0]),
                f"{each[0]['sum']:.10g}",
            ]
            for schedule, each in results.items()
        ],
    )


def model_beside_measurement(products: list[Product], options: argparse.Namespace) -> None:
    rows: list[list[object]] = []
    for product in products:
        for schedule in SCHEDULES:
            result = run(product, 4, options, "--schedule", schedule, "--grid", "2x2")
            moved, predicted = result["bytes_moved"], result["cluster"]["predicted_bytes"]
            error = f"{predicted / moved - 1:+.1%}"
            rows.append([product.name, schedule, mebibytes(moved), mebibytes(predicted), error])
    table(
        "The cost model's bytes: 4 processes, 2x2",
        "Product | Schedule | Measured, MiB | Model, MiB | Error",
        rows,
        "For stealing, the model is told which process computed each product.",
    )


def time_cluster(options: argparse.Namespace) -> None:
    if not (options.build / "bin/fibra-mpi").exists():
        print("\nSeveral processes: not measured, as MPI was not found.")
        return
    graph = prepare(generated(options.build / "bench-data/rmat18.mtx"), WIDTH, options.build)
    modelled = [graph]
    if data := os.environ.get("FIBRA_TEST_DATA"):
        dblp = prepare(Path(data) / "matrices/dblp-2010.mtx.gz", WIDTH, options.build)
        fetching_and_memory(dblp, options)
        modelled = [dblp, Product("dblp-2010 squared", dblp.a, str(dblp.a))]
    else:
        fetching_and_memory(graph, options)
    schedules_beside_summa(graph, options)
    slowed_process(graph, options)
    model_beside_measurement(modelled, options)


if __name__ == "__main__":
    sys.exit(run_slowly(sys.argv[1:]))
