"""Makes the Linux wheel of a built Python package, with every library that it needs but glibc.

auditwheel would leave out libstdc++, of which the libraries need a newer one than systems have.
"""

import argparse
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
TAG = "cp312-abi3-manylinux_2_34_x86_64"
GLIBC = re.compile(r"ld-linux|lib(c|dl|m|pthread|resolv|rt|util)\.so")
DYNAMIC_SYMBOLS, WEAK, UNIQUE = 11, 2, 10


def run(*words: str | Path) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def libraries_of(modules: list[Path]) -> dict[str, Path]:
    """By the names that they are asked for by."""
    found = re.findall(r"(\S+) => (.+?)(?: \(0x\w+\))?$", run("ldd", *modules), re.MULTILINE)
    return {name: Path(os.path.abspath(file)) for name, file in found if not GLIBC.match(name)}


def weaken_unique_symbols(library: Path) -> None:
    """The loader would join them with those of another libstdc++ in the process, which crashes."""
    elf = bytearray(library.read_bytes())
    sections, size, count = struct.unpack_from("<Q10xHH", elf, 40)
    for section in range(sections, sections + size * count, size):
        kind, start, length, step = struct.unpack_from("<4xI16xQQ16xQ", elf, section)
        if kind == DYNAMIC_SYMBOLS:
            for info in range(start + 4, start + length, step):
                if elf[info] >> 4 == UNIQUE:
                    elf[info] = WEAK << 4 | elf[info] & 15
    library.write_bytes(elf)


def bundle(options: argparse.Namespace, package: Path) -> list[Path]:
    """Renames each library, so that h5py and pyarrow load their own. Returns the originals."""
    patchelf = options.environment / "bin/patchelf"
    libraries = libraries_of([options.engine, options.arrow])
    renamed = {name: f"libfibra-{name.removeprefix('lib')}" for name in libraries}
    copies = {package / "lib" / renamed[name]: file for name, file in libraries.items()}
    copies[package / "lib" / options.arrow.name] = options.arrow
    copies[package / options.engine.name] = options.engine
    (package / "lib").mkdir()
    for copy, file in copies.items():
        run(options.strip, "--strip-unneeded", "-o", copy, file)
        weaken_unique_symbols(copy)
        needed = set(run(patchelf, "--print-needed", copy).split()) & renamed.keys()
        changes = [word for name in needed for word in ("--replace-needed", name, renamed[name])]
        run(patchelf, "--set-soname", copy.name, *changes, copy)
        run(patchelf, "--force-rpath", "--set-rpath", "$ORIGIN:$ORIGIN/lib", copy)
    run(
        sys.executable,
        HERE.parent / "linux/replace_prefix.py",
        options.environment,
        "/usr",
        *copies,
    )
    return list(libraries.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("environment", "engine", "arrow", "strip", "output"):
        parser.add_argument(f"--{name}", type=Path, required=True)
    parser.add_argument("--version", required=True)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder, "fibra")
        unwanted = shutil.ignore_patterns("__pycache__", "_stubs.py", "*.so")
        shutil.copytree(options.engine.parent, package, ignore=unwanted)
        libraries = bundle(options, package)
        about = Path(folder, f"fibra_tensor-{options.version}.dist-info")
        run(
            sys.executable,
            HERE.parent / "notices.py",
            "--environment",
            options.environment,
            "--also",
            "nanobind",
            "--output",
            about / "licenses/NOTICES.txt",
            *libraries,
        )
        fields = (HERE / "METADATA").read_text().format(version=options.version)
        manual = (HERE.parents[1] / "docs/manual/python.md").read_text("utf-8")
        (about / "METADATA").write_text(fields + manual, "utf-8")
        (about / "WHEEL").write_text(f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {TAG}\n")
        options.output.mkdir(parents=True, exist_ok=True)
        for old in options.output.glob("fibra_tensor-*.whl"):
            old.unlink()
        run(sys.executable, "-m", "wheel", "pack", "--dest-dir", options.output, folder)


if __name__ == "__main__":
    main()
