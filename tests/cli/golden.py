"""Compares the JSON that fibra-cli prints, and the manifest that it saves, with golden/.

Scripts rely on both. After a change that is meant, write the files anew with --update.
"""

import argparse
import importlib.util
import json
import math
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

GOLDEN = Path(__file__).parent / "golden"
FIT = "--iters 5 --tol 0 --device cpu --threads 1 -o p.fibra"
COMMANDS = {
    "import": "import sales.csv --mode shop --mode item --mode day:day --value n -o p.fibra",
    "info": "info p.fibra",
    "prepare": "prepare sum p.fibra --mode 3 -o p.fibra",
    "cp": f"cp p.fibra:sales --rank 2 --starts 2 {FIT}",
    "nonneg": f"cp p.fibra:sales --rank 2 --method nonneg {FIT}",
    "poisson": f"cp p.fibra:sales --rank 2 --method poisson {FIT}",
    "unknown": f"cp p.fibra:sales --rank 1 --absent unknown --ridge 0.1 --holdout 0.2 {FIT}",
    "sweep": f"sweep p.fibra:sales --ranks 1-2 --starts 2 {FIT}",
    "tucker": f"tucker p.fibra:sales --ranks 2,2,2 {FIT}",
    "convert": "convert 'p.fibra:CP, rank 2' m.ktensor",
    "beside": "info m.ktensor --data p.fibra:sales",
    "predict": "predict m.ktensor --cell s1,i2,2024-03-01",
    "match": "match m.ktensor 'p.fibra:Non-negative CP, rank 2'",
    "multiply": "multiply p.fibra:sales random:4x2 --device cpu -o p.fibra",
    "sddmm": "sddmm random:3x3 random:3x2 random:3x2:2 --device cpu -o p.fibra",
    "eval": "eval 'y[i] = X[i,j,k]^2' X=p.fibra:sales --device cpu --no-optimize -o p.fibra",
}
# These depend on the computer, the clock or the release, so only their types are compared.
VARYING = re.compile(r"seconds|bytes|device|layout|profile|timeline|modified|saved_by|kernel")


def sales() -> str:
    rows = [
        f"s{shop},i{item},2024-03-0{day},{1 + (shop * item + 3 * day * shop + item**2) % 7}"
        for shop in range(1, 6)
        for item in range(1, 5)
        for day in range(1, 5)
        if (shop + 2 * item + day * day) % 5
    ]
    return "\n".join(["shop,item,day,n", *rows, ""])


def steady(value: Any) -> Any:
    if isinstance(value, list):
        return [steady(each) for each in value]
    if not isinstance(value, dict):
        return value
    return {
        key: f"<{type(each).__name__.replace('int', 'float')}>"
        if VARYING.search(key)
        else steady(each)
        for key, each in value.items()
    }


def differences(actual: Any, expected: Any, place: str) -> Iterator[str]:
    if isinstance(actual, dict) and isinstance(expected, dict):
        for key in sorted(actual | expected):
            both = actual.get(key, "(absent)"), expected.get(key, "(absent)")
            yield from differences(*both, f"{place}.{key}")
    elif isinstance(actual, list) and isinstance(expected, list) and len(actual) == len(expected):
        for k, pair in enumerate(zip(actual, expected, strict=True)):
            yield from differences(pair[0], pair[1], f"{place}[{k}]")
    elif isinstance(actual, float) and isinstance(expected, float):
        # Instruction sets round differently.
        if not math.isclose(actual, expected, rel_tol=1e-7, abs_tol=1e-9):
            yield f"{place} is {actual}, not {expected}"
    elif actual != expected:
        yield f"{place} is {actual!r}, not {expected!r}"


def outputs(cli: Path, folder: Path) -> Iterator[tuple[str, Any]]:
    import h5py

    (folder / "sales.csv").write_text(sales())
    for name, line in COMMANDS.items():
        command = [str(cli), *shlex.split(line), "--json"]
        done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True)
        yield name, json.loads(done.stdout)
    with h5py.File(folder / "p.fibra") as project:
        yield "manifest", json.loads(project["manifest"][0])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli", type=Path)
    parser.add_argument("--update", action="store_true")
    options = parser.parse_args()
    if importlib.util.find_spec("h5py") is None:
        print("h5py is not installed")
        return 77
    found: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        for name, output in outputs(options.cli.resolve(), Path(folder)):
            file = GOLDEN / f"{name}.json"
            if options.update:
                file.write_text(json.dumps(steady(output), sort_keys=True) + "\n")
            found += differences(steady(output), json.loads(file.read_text()), name)
    print("\n".join(found))
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
