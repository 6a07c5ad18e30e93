"""Imports random logs as CSV and Parquet, and checks them against pandas: … FIBRA-CLI."""

import datetime
import decimal
import json
import subprocess
import sys
import tempfile
import unittest
import uuid
from pathlib import Path
from typing import Any

try:
    import numpy as np
    import pandas as pd
    import pyarrow as pa
    import pyarrow.parquet as pq
except ImportError:
    print("pandas or pyarrow is not installed")
    sys.exit(77)

CLI = Path(sys.argv.pop(1)).resolve()
BINS = {
    "year": lambda t: t.dt.year.astype(str),
    "month": lambda t: t.dt.strftime("%Y-%m"),
    "week": lambda t: (t - pd.to_timedelta(t.dt.weekday, "D")).dt.strftime("%Y-%m-%d"),
    "day": lambda t: t.dt.strftime("%Y-%m-%d"),
    "hour": lambda t: t.dt.strftime("%Y-%m-%d %H:00"),
    "hour-of-day": lambda t: t.dt.hour.astype(str),
    "weekday": lambda t: t.dt.day_name().str[:3],
}
ZONES = ("UTC", "Europe/Berlin", "America/Sao_Paulo", "Asia/Kathmandu", "Australia/Lord_Howe")


class Import(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def fibra(self, line: str) -> subprocess.CompletedProcess[str]:
        command = [str(CLI), "import", *line.split()]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def cells(self, line: str) -> dict[tuple[str, ...], float]:
        done = self.fibra(f"{line} -o out.csv")
        self.assertEqual(done.returncode, 0, done.stderr)
        rows = pd.read_csv(self.folder / "out.csv", dtype=str, keep_default_na=False)
        return {tuple(row[:-1]): float(row[-1]) for row in rows.to_numpy()}

    def log(self, rows: int) -> Any:
        random = np.random.default_rng(1)
        seconds = random.integers(1_400_000_000, 1_600_000_000, rows)
        return pd.DataFrame(
            {
                "t": pd.to_datetime(seconds, unit="s", utc=True),
                "unix": 1000 * seconds,
                "who": random.choice(["007", "NA", "Zoë", "a, b"], rows),
                "x": random.integers(-8000, 8000, rows) / 8,
            }
        )

    def test_every_bin_zone_and_aggregate_agrees(self) -> None:
        log = self.log(20_000)
        log.to_csv(self.folder / "log.csv.gz", index=False)
        log.to_parquet(self.folder / "log.parquet", row_group_size=7000)
        log.to_csv(self.folder / "log.txt", sep=";", decimal=",")
        sources = (("log.csv.gz", "t"), ("log.parquet", "t"), ("log.txt", "unix"))
        for k in range(21):
            bin_name, zone = list(BINS)[k % 7], ZONES[k % 5]
            aggregate = ("count", "sum", "min", "max")[k % 4]
            file, column = sources[k % 3]
            with self.subTest(bin=bin_name, zone=zone, aggregate=aggregate, file=file):
                local = log["t"].dt.tz_convert(zone).dt.tz_localize(None)
                expected = log.groupby([BINS[bin_name](local), "who"])["x"].agg(aggregate)
                found = self.cells(
                    f"{file} --mode {column}:{bin_name} --mode who --value x "
                    f"--aggregate {aggregate} --timezone {zone} --absent zero"
                )
                self.assertTrue(found == expected.to_dict())

    def test_parquet_types_and_nulls(self) -> None:
        columns = {
            "list": [[1], [2], []],
            "kind": pa.array(["b", "a", None]).dictionary_encode(),
            "day": [datetime.date(2020, 3, 4)] * 3,
            "wall": pa.array([np.datetime64("2020-03-04T23:30", "ns")] * 3),
            "flag": [True, False, True],
            "id": pa.array([2**63 + 1, 2, 2], pa.uint64()),
            "price": [decimal.Decimal("1.234"), decimal.Decimal("2.000"), None],
        }
        pq.write_table(pa.table(columns), self.folder / "t.parquet", compression="zstd")
        (self.folder / "t.csv").write_text(
            "price,id,flag,wall,day,kind\n1,2,false,2020-03-04 23:00,4 Mar 2020,a\n"
        )
        line = (
            "t.parquet t.csv --mode kind --mode day:day --mode wall:hour-of-day --mode flag "
            "--mode id --value price --timezone Asia/Tokyo"
        )
        expected = {
            ("a", "2020-03-04", "23", "false", "2"): 3.0,
            ("b", "2020-03-04", "23", "true", str(2**63 + 1)): 1.234,
        }
        self.assertEqual(self.cells(line), expected)
        dropped = json.loads(self.fibra(f"{line} --json").stdout)["dropped"]
        self.assertEqual(
            dropped, [{"reason": "price is missing", "rows": 1, "example": "t.parquet, row 3"}]
        )

    def test_spark_times_and_identifiers(self) -> None:
        identifier = uuid.UUID(int=2**127 + 5)
        times = np.array(["2024-01-01T03:00", "9999-06-01"], "datetime64[us]")
        columns = {"t": times, "id": pa.array([identifier.bytes] * 2, pa.uuid()), "on": [True] * 2}
        path = self.folder / "t.parquet"
        pq.write_table(pa.table(columns), path, use_deprecated_int96_timestamps=True)
        self.assertEqual(
            self.cells("t.parquet --mode t:year --mode id --value on --timezone America/Denver"),
            {("2023", str(identifier)): 1, ("9999", str(identifier)): 1},
        )

    def test_a_parquet_time_keeps_the_clock_of_its_zone(self) -> None:
        for zone in ("Asia/Tokyo", "+09:00"):
            times = pd.to_datetime(["2024-02-29 15:30", None], utc=True)
            column = pa.array(times).cast(pa.timestamp("ns", zone))
            pq.write_table(pa.table({"t": column}), self.folder / "t.parquet")
            for flags, label in (
                ("t:hour", "2024-03-01 00:00"),
                ("t:hour --timezone UTC", "2024-02-29 15:00"),
                ("t --filter t>=2024-03", "2024-03-01 00:30:00+09:00"),
            ):
                self.assertEqual(self.cells(f"t.parquet --mode {flags}"), {(label,): 1})

    def test_a_label_does_not_depend_on_its_type_or_unit(self) -> None:
        for unit, kind in (("us", pa.int64()), ("ns", pa.float64())):
            spans = [datetime.timedelta(seconds=s) for s in (90, -0.025, 0)]
            columns = {
                "user": pa.array([12345678901, 7, None], kind),
                "t": pa.array([np.datetime64("2024-01-01T12:00", "us")] * 3, pa.timestamp("us")),
                "span": pa.array(spans, pa.duration(unit)),
            }
            columns["t"] = columns["t"].cast(pa.timestamp(unit))
            pq.write_table(pa.table(columns), self.folder / f"{unit}.parquet")
        noon = "2024-01-01 12:00:00"
        self.assertEqual(
            self.cells("us.parquet ns.parquet --mode user --mode t --value span"),
            {("12345678901", noon): 180, ("7", noon): -0.05, ("(blank)", noon): 0},
        )

    def test_a_damaged_parquet_file_is_refused(self) -> None:
        path = self.folder / "t.parquet"
        self.log(2000).to_parquet(path, write_page_checksum=True)
        whole = path.read_bytes()
        flipped = bytearray(whole)
        flipped[200] ^= 1
        absurd_footer = whole[:-8] + b"\xff\xff\xff\x7fPAR1"
        for damaged in (whole[: len(whole) // 2], bytes(flipped), absurd_footer):
            path.write_bytes(damaged)
            done = self.fibra("t.parquet --mode t:day")
            self.assertEqual(done.returncode, 1)
            self.assertIn("this Parquet file is damaged", done.stderr)


if __name__ == "__main__":
    unittest.main()
