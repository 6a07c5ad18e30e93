"""Counts the flights with pandas: pandas_import.py TABLE ZONE plain|tuned."""

import json
import sys
import time
from typing import Any

import pandas as pd

LABELS = ["origin", "dest", "carrier"]
COLUMNS = ["time_hour", *LABELS]


def read(path: str) -> Any:
    if path.endswith(".xlsx"):
        return pd.read_excel(path, usecols=COLUMNS)
    if path.endswith(".jsonl"):
        return pd.read_json(path, lines=True, convert_dates=False)
    return pd.read_csv(path, usecols=COLUMNS)


def plain(path: str, zone: str) -> Any:
    rows = read(path)
    local = pd.to_datetime(rows["time_hour"], format="ISO8601").dt.tz_convert(zone)
    return rows.groupby([local.dt.normalize(), local.dt.hour, *LABELS]).size()


def tuned(path: str, zone: str) -> Any:
    """Reads each column as categories, and so converts each distinct time once."""
    rows = pd.read_csv(path, usecols=COLUMNS, dtype="category")
    times = rows["time_hour"].cat
    local = pd.to_datetime(times.categories, format="ISO8601").tz_convert(zone)
    day, hour = (pd.Categorical(bins).take(times.codes) for bins in (local.normalize(), local.hour))
    return rows.groupby([day, hour, *LABELS], observed=True).size()


def main() -> None:
    path, zone, method = sys.argv[1:]
    start = time.perf_counter()
    counts = {"plain": plain, "tuned": tuned}[method](path, zone)
    seconds = time.perf_counter() - start
    norm = float((counts**2).sum()) ** 0.5
    totals = {"entries": len(counts), "sum": int(counts.sum()), "norm": norm}
    print(json.dumps(totals | {"seconds": seconds}))


if __name__ == "__main__":
    main()
