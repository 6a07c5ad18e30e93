"""Checks the format of all code and runs clang-tidy, ruff and mypy. Started by ./run lint."""

import argparse
import sys
from pathlib import Path

from tidy import ROOT, clang_tidy, run

SOURCE_FOLDERS = (".ci", "app", "core", "gpu", "packaging", "tests")
CPP_SUFFIXES = {".cpp", ".hpp", ".cu", ".cuh"}


def passes(*command: str | Path) -> bool:
    """Runs a checker, and shows what it said if it failed."""
    result = run(*command)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--fix-format", action="store_true")
    parser.add_argument("files", nargs="*", type=Path)
    options = parser.parse_args()

    everything = [file for folder in SOURCE_FOLDERS for file in (ROOT / folder).rglob("*")]
    files = [file.resolve() for file in options.files] or everything
    cpp = [file for file in files if file.suffix in CPP_SUFFIXES]
    python = [file for file in files if file.suffix == ".py"]

    results = []
    if options.fix_format:
        results += [passes("clang-format", "-i", *cpp)] if cpp else []
        results += [passes("ruff", "format", *python)] if python else []
        return 0 if all(results) else 1
    if python:
        results.append(passes("ruff", "format", "--check", *python))
        results.append(passes("ruff", "check", *python))
    # The module's tests call functions whose stubs only the build writes.
    if typed := [file for file in python if file.parent != ROOT / "tests/python"]:
        results.append(passes("mypy", *typed))
    if cpp:
        results.append(passes("clang-format", "--dry-run", "--Werror", *cpp))
        all_cpp = [file for file in everything if file.suffix in CPP_SUFFIXES]
        results.append(clang_tidy(options.build.resolve(), cpp, all_cpp))
    print("Lint passed." if all(results) else "Lint failed.")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
