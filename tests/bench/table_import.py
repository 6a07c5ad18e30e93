"""Times the import of the flights, repeated ten times, beside pandas."""

import argparse
import gzip
import json
import math
import os
import shutil
import statistics
import sys
from pathlib import Path

from programs import execute

TABLE = "tables/nycflights13-flights.csv.gz"
REPEATS = 10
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


def time_import(options: argparse.Namespace) -> None:
    if "FIBRA_TEST_DATA" not in os.environ:
        print("The import is skipped: FIBRA_TEST_DATA is not set.\n")
        return
    source = Path(os.environ["FIBRA_TEST_DATA"]) / TABLE
    table = repeated(source, options.build / "bench-data/flights-x10.csv")
    fibra: list[object] = [options.build / "bin/fibra-cli", "import", table, "--json"]
    fibra += ["--timezone", ZONE, "--threads", options.threads]
    fibra += [word for mode in MODES for word in ("--mode", mode)]
    peer = [sys.executable, Path(__file__).with_name("pandas_import.py"), table, ZONE]
    commands = {
        "Fibra": fibra,
        "pandas, plain": [*peer, "plain"],
        "pandas, tuned": [*peer, "tuned"],
    }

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

    print(f"Import: {results['Fibra']['rows']:,} rows, {table.stat().st_size / 2**20:.0f} MiB\n")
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
