"""Fuzzes Fibra's parsers: fuzz.py FIBRA-FUZZ FOLDER [--seconds N] [PARSER...].

FOLDER keeps the inputs that reach new code, for the next run, and the findings.
"""

import argparse
import gzip
import io
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.io
import scipy.sparse

TESTS = Path(__file__).resolve().parent.parent

TEXT_FILES = [
    "# a comment\n1 2 3 4.5\n2 1 1 -1e3\n",
    "2 2\n3 4\n0 0 1\n2 3 2\n",
    "sptensor\n2\n3 4\n2\n1 1 1\n3 4 2\n",
    "tensor\n2\n2 2\n1\n2\n3\n4\n",
    "matrix\n2\n2 2\n1 2\n3 4\n",
    "ktensor\n2\n2 1\n1\n3\nmatrix\n2\n2 1\n1\n2\nmatrix\n2\n1 1\n4\n",
    "%%MatrixMarket matrix coordinate complex hermitian\n2 2 2\n1 1 1 0\n2 1 3 4\n",
    "%%MatrixMarket matrix coordinate pattern symmetric\n% c\n3 3 1\n3 1\n",
    "%%MatrixMarket matrix array integer skew-symmetric\n2 2\n5\n",
    "%%MatrixMarket vector coordinate real general\n4 1\n2 1.5\n",
    "2, 3, 3\n0 1 3\n2 0 1\n",
]
TABLES = [
    'time,from,to,amount\n2024-03-04 05:06:07,a,"b, c",1.5\n2024-03-05T01:00Z,a,d,2\n',
    "\ufeffsep=;\r\nday;item;value\r\n13.04.2020;\u00e9;1.234,5\r\n14.04.2020;\u00e9;(2)\r\n",
    "A title\n\nu\tv\n1\t1700000000\n1\t1700090000\n",
    "id,a_x,a_y,b_x,b_y,Total\n,mg,mg,mg,mg,mg\np,1,,2,3,6\nq,4,5,NA,1,10\n",
    "Scan 1\n;230,0;235,0\n290,0;1,5;2\n294,0;3;4\n",
    '"k"  "n"\n"r1"  a   1\n"r2"  bb  2\n',
    "1::2::5\n1::3::4\n",
    '{"u":"a","at":{"t":1700000000},"l":[1]}\n{"u":7,"n":null}\n',
    "#separator \\x09\n#fields\tts\th\n#types\ttime\taddr\n1700000000.5\t-\n#close\n",
    'h - - [17/May/2015:10:05:01 +0000] "GET /a?q HTTP/1.1" 200 5 "-" "x \\"y\\""\n',
]
SHEETS = [
    '<worksheet><sheetData><row r="1"><c r="A1" t="inlineStr"><is><t>a_x000D_</t></is></c>'
    '<c r="B1" t="str"><f>A1</f><v>b</v></c></row><row r="3"><c r="A3" s="1"><v>45000.5</v></c>'
    '<c t="b"><v>1</v></c><c t="s"><v>0</v></c></row></sheetData></worksheet>\f<styleSheet>'
    '<numFmts><numFmt numFmtId="164" formatCode="[h]:mm"/></numFmts><cellXfs><xf numFmtId="164"/>'
    '<xf numFmtId="22"/></cellXfs></styleSheet>\f<workbook><workbookPr date1904="1"/><sheets>'
    '<sheet name="a" r:id="rId1"/></sheets></workbook>',
]
CELLS = [
    "d>=2024-03\nAmerica/New_York\n2024-03-10T02:30:00.5-05:00\n4 Mar 2024 5:06 PM\n13/04/20",
    "n=1,2\n+05:30\n$1,234.50\n(3)\n1e-3\nTRUE\n1700000000\n20240304\n1 234,5\n2024-W10",
    "s~a\nUTC\na9\nA10\n\u00e9\n12:30\nTue, 05 Mar 2024 01:02:03 GMT\n05/Mar/2024:01:02:03 +0000",
]
ARGUMENTS = [
    *("512M", "1e-5", "true", "2,3,4", "2-9", "random:30x4:7", "when:hour-of-day", "d:width=2.5"),
    *("delay>=15", '"a, b", 2', "2024-01", "localhost slots=2\nnode-1 # c\n"),
    *("t:width=15min", """abs("2" - 2 * value ^ 2) < 5 or not "1" in ('7', 'a''b')"""),
]
EXPRESSIONS = [
    "t = A[i,j] * A[j,k] * A[i,k] / 6",
    "M[i,r] = X[i,j,k] * U[j,r] * U[j,k]",
    "e = (A[i,j] - U[i,r] * U[j,r])^2",
    "s[i] = log1p(abs(A[i,j])); y[i] = -s[i] + sqrt(exp(x[i])) * A[i,i] / 1e3\nz = y[i]",
]


def written(write: Callable[[io.BytesIO], Any]) -> bytes:
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def netcdf_file(stream: io.BytesIO) -> None:
    file = scipy.io.netcdf_file(stream, "w")
    file.createDimension("time", None)
    file.createDimension("em", 2)
    time = file.createVariable("time", "i", ("time",))
    time.units = "days since 2020-02-28"
    time[:] = [0, 2]
    file.createVariable("x", "h", ("time", "em"))[:] = [[2, 4], [8, 10]]
    file.flush()
    file.fp = io.BytesIO()  # Which it closes, and not the stream.


def binary_files() -> list[bytes]:
    dense = np.arange(6.0).reshape(2, 3)
    sparse = scipy.sparse.csr_array(dense)
    variables: list[dict[str, Any]] = [
        {"x": dense.astype(np.int16), "y": dense * 1j},
        {"x": sparse},
        {"X": {"subs": [[1, 2], [2, 1]], "vals": [[1], [2]], "size": [2, 2], "name": "a"}},
        {"M": {"lambda": [[1.0]] * 3, "u": np.array([dense, dense[:1]], dtype=object)}},
    ]
    return [
        gzip.compress(TEXT_FILES[0].encode()),
        written(lambda to: np.save(to, dense.T.astype(">f4"))),
        written(lambda to: np.savez(to, coords=[[0, 1], [2, 0]], data=[1, 2], shape=[2, 3])),
        written(netcdf_file),
        written(lambda to: scipy.io.savemat(to, variables[0], format="4")),
        written(lambda to: scipy.sparse.save_npz(to, sparse, compressed=False)),
        written(lambda to: scipy.io.savemat(to, variables[1], do_compression=True)),
        *(written(partial(scipy.io.savemat, mdict=named)) for named in variables),
    ]


def descriptors() -> list[str]:
    levels = {"level_desc": "sparse", "rank": 2, "level": {"level_desc": "element"}}
    common = {"version": "0.1", "shape": [3, 3], "number_of_stored_values": 2}
    kinds: list[dict[str, Any]] = [
        {"format": "CSR", "structure": "symmetric_lower", "data_types": {"values": "iso[int8]"}},
        {"format": "custom", "custom": {"transpose": [1, 0], "level": levels}, "fill": True},
    ]
    return [json.dumps({"binsparse": common | kind}) for kind in kinds]


def manifests() -> list[str]:
    """The items of the kept projects, each with the first, from which most are made."""
    found = []
    for path in sorted(TESTS.glob("project/*.fibra")):
        with h5py.File(path) as project:
            whole = json.loads(project["manifest"][0])
        items = whole["items"]
        found += [json.dumps(whole | {"items": [items[0], item]}) for item in items[1:]]
    return found


def seeds() -> dict[str, list[str | bytes]]:
    return {
        "files": [*TEXT_FILES, *binary_files()],
        "labels": ["a\nb\nc\n", "a\r\nb\r\nc\r\n".encode("utf-16")],
        "binsparse": [*descriptors()],
        "tables": [*TABLES, TABLES[0].encode("utf-16"), gzip.compress(TABLES[0].encode())],
        "sheets": [*SHEETS],
        "cells": [*CELLS],
        "arguments": [*ARGUMENTS],
        "expressions": [*EXPRESSIONS],
        "manifests": [*manifests()],
    }


def fuzz(program: str, folder: Path, seconds: int, starts: list[str | bytes]) -> bool:
    """Whether nothing was found in the parser that the folder is named after."""
    inputs = folder / "inputs"
    inputs.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(starts):
        (inputs / f"seed-{number}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
    # Leaks are still looked for at the end.
    options = [
        "-detect_leaks=0",
        f"-max_total_time={seconds}",
        "-timeout=20",
        f"-artifact_prefix={folder}/",
    ]
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        done = subprocess.run(
            [program, *options, str(inputs)],
            env=os.environ | {"FIBRA_FUZZ": folder.name, "TMPDIR": scratch},
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
    if done.returncode != 0:
        report = [
            line for line in done.stderr.splitlines() if not re.match(r"#\d|\tNEW_FUNC", line)
        ]
        print(f"{folder.name}: FAILED", *report, sep="\n", flush=True)
    else:
        print(f"{folder.name}: {done.stderr.splitlines()[-1]}", flush=True)
    return done.returncode == 0


def main() -> int:
    starts = seeds()
    parser = argparse.ArgumentParser(prog="./run fuzz")
    parser.add_argument("program", help=argparse.SUPPRESS)
    parser.add_argument("folder", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--seconds", type=int, default=120, help="for each parser (120)")
    parser.add_argument("parsers", nargs="*", metavar="PARSER", help=", ".join(starts))
    given = parser.parse_intermixed_args()
    if unknown := set(given.parsers) - set(starts):
        parser.error(f"there is no parser {unknown.pop()}: choose from {', '.join(starts)}")

    def run(name: str) -> bool:
        return fuzz(given.program, given.folder / name, given.seconds, starts[name])

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(run, given.parsers or starts))) else 1


if __name__ == "__main__":
    sys.exit(main())
