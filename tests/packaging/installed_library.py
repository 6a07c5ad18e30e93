"""Installs the engine, builds the example against it outside the tree, and compares its fit."""

import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

SAMPLE = Path(__file__).resolve().parents[2] / "resources/sample/nycflights13.tns.gz"


def run(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, f"{command}: {result.stdout}{result.stderr}"
    return result.stdout


def main(cmake: str, build: str, cli: str, *options: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        first, prefix, example = (Path(name, part) for part in ("first", "moved", "example"))
        run(cmake, "--install", build, "--component", "library", "--prefix", first)
        first.rename(prefix)
        source = prefix / "share/fibra/example"
        run(cmake, "-S", source, "-B", example, f"-DFibra_ROOT={prefix}", *options)
        run(cmake, "--build", example)
        _, fit, _, iterations, _ = run(example / "decompose", SAMPLE).split()
    expected = json.loads(run(cli, "cp", SAMPLE, "--rank", "4", "--device", "cpu", "--json"))
    assert math.isclose(float(fit), expected["fit"], rel_tol=1e-5), (fit, expected["fit"])
    assert int(iterations) == expected["iterations"]


if __name__ == "__main__":
    main(*sys.argv[1:])
