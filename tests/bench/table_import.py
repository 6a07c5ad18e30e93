"""Times the import of the flights as CSV, as a workbook and as JSON Lines, beside pandas."""

import argparse
import gzip
import json
import math
import os
import shutil
import statistics
import sys
from pathlib import Path

import pandas as pd
from programs import execute

TABLE = "tables/nycflights13-flights.csv.gz"
REPEATS = 10
PART_ROWS = 50_000
PART_COLUMNS = ["time_hour", "origin", "dest", "carrier", "dep_delay", "distance"]
MODES = ("time_hour:day", "time_hour:hour-of-day", "origin", "dest", "carrier")
ZONE = "America/New_York"


def repeated(source: Path, target: Path) -> Path:
    target.parent.mkdir(exist_ok=True)
    with target.open("wb") as plain:
        for repeat in range(REPEATS):
            with gzip.open(source) as packed:
                if repeat > 0:
                    packed.readline()
                shutil.copyfileobj(packed, plain)
    return target


def part(source: Path, folder: Path, repeats: int, extension: str) -> Path:
    """The first rows again and again, so that the tensor's size is the same. It is kept."""
    target = folder / f"flights-{PART_ROWS * repeats}.{extension}"
    if not target.exists():
        rows = pd.concat([pd.read_csv(source, usecols=PART_COLUMNS, nrows=PART_ROWS)] * repeats)
        unfinished = target.with_stem("unfinished")
        if extension == "xlsx":
            rows.to_excel(unfinished, index=False)
        else:
            rows.to_json(unfinished, orient="records", lines=True)
        unfinished.rename(target)
    return target


def time_import(options: argparse.Namespace) -> None:
    if "FIBRA_TEST_DATA" not in os.environ:
        print("The import is skipped: FIBRA_TEST_DATA is not set.\n")
        return
    source = Path(os.environ["FIBRA_TEST_DATA"]) / TABLE
    folder = options.build / "bench-data"
    race(repeated(source, folder / "flights-x10.csv"), ["plain", "tuned"], options)
    race(part(source, folder, 1, "xlsx"), [], options)
    race(part(source, folder, 10, "xlsx"), ["plain"], options)
    race(part(source, folder, 10, "jsonl"), ["plain"], options)
    race(part(source, folder, 100, "jsonl"), [], options)


def race(table: Path, peers: list[str], options: argparse.Namespace) -> None:
    fibra: list[object] = [options.build / "bin/fibra-cli", "import", table, "--json"]
    fibra += ["--timezone", ZONE, "--threads", options.threads]
    fibra += [word for mode in MODES for word in ("--mode", mode)]
    peer = [sys.executable, Path(__file__).with_name("pandas_import.py"), table, ZONE]
    commands = {"Fibra": fibra} | {f"pandas, {way}": [*peer, way] for way in peers}

    seconds: dict[str, list[float]] = {name: [] for name in commands}
    peaks: dict[str, list[float]] = {name: [] for name in commands}
    results = {}
    for _ in range(options.rounds):
        for name, command in commands.items():
            output, wall, peak = execute(command, options.threads)
            results[name] = json.loads(output)
            # Fibra's time is the whole process's; pandas' leaves out starting Python and pandas.
            seconds[name].append(wall if name == "Fibra" else results[name]["seconds"])
            peaks[name].append(peak)
            for key in ("entries", "sum", "norm"):
                if not math.isclose(results[name][key], results["Fibra"][key], rel_tol=1e-12):
                    sys.exit(f"{name} and Fibra disagree on the {key}.")

    size = table.stat().st_size / 2**20
    print(f"Import of {table.name}: {results['Fibra']['rows']:,} rows, {size:.0f} MiB\n")
    print("| Program | Seconds | Peak MiB | Time over Fibra's | Fibra's peak over this |")
    print("|---|---|---|---|---|")
    for name in commands:
        time, peak = statistics.median(seconds[name]), statistics.median(peaks[name])
        spread = 50 * (max(seconds[name]) - min(seconds[name])) / time
        print(
            f"| {name} | {time:.2f} ±{spread:.0f}% | {peak:.0f} "
            f"| {time / statistics.median(seconds['Fibra']):.2f}× "
            f"| {statistics.median(peaks['Fibra']) / peak:.2f} |"
        )
    print()
