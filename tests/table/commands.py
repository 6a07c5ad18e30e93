"""Runs fibra-cli in a scratch folder. The program is the first argument."""

import csv
import json
import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

CLI = Path(sys.argv.pop(1)).resolve()
CASES = Path(__file__).resolve().parent.parent / "io/cases"


class CommandCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "cases").symlink_to(CASES)

    def write(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(text.encode())

    def link_public_data(self) -> None:
        if "FIBRA_TEST_DATA" not in os.environ:
            self.skipTest("FIBRA_TEST_DATA is not set")
        for name in ("studies", "tables"):
            (self.folder / name).symlink_to(Path(os.environ["FIBRA_TEST_DATA"], name).resolve())

    def attempt(self, line: str) -> subprocess.CompletedProcess[str]:
        command = [str(CLI), *shlex.split(line)]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def fibra(self, line: str) -> Any:
        done = self.attempt(line + " --json")
        self.assertEqual(done.returncode, 0, f"{line}\n{done.stderr}")
        return json.loads(done.stdout)

    def refusal(self, line: str) -> str:
        done = self.attempt(line)
        self.assertIn(done.returncode, (1, 2), f"{line}\n{done.stdout}")
        return done.stderr

    def proposal(self, files: str) -> str:
        """The command that an import without modes proposes."""
        return self.refusal(f"import {files}").split("fibra-cli ")[1].splitlines()[0]

    def facts(self, line: str) -> tuple[list[int], int, float]:
        result = self.fibra(line)
        return result["shape"], result["entries"], result["sum"]

    def cells(self, line: str) -> dict[str, float | None]:
        """By their labels, joined by bars. An unknown cell is None."""
        self.fibra(f"{line} -o cells.csv")
        with (self.folder / "cells.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.reader(file))[1:]
        return {"|".join(row[:-1]): None if row[-1] == "NA" else float(row[-1]) for row in rows}
