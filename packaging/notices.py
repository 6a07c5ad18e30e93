"""Writes the notices of the conda packages that own the bundled files. Refuses a GPL-only one."""

import argparse
import json
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

# Their code is in Fibra's own programs, so no bundled file stands for them.
COMPILED_IN = (
    "cccl",
    "cli11",
    "cuda-cudart-static",
    "cuda-nvtx-dev",
    "eigen",
    "fast_float",
    "highfive",
    "libhwy",
    "nlohmann_json",
)

INTRODUCTION = """\
Fibra comes with the software below, as built by conda-forge. Each part is under its own licence.
Where a part offers the GPL or another licence, Fibra takes the other.

Qt and the other parts under the LGPL are shared libraries, which you may replace. Beside each
part stands the recipe that built it, which names its source and holds any patches.
Portions of this software are copyright The FreeType Project. It is based in part on the work of
the Independent JPEG Group.
"""


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    licence: str
    files: tuple[Path, ...]
    info: Path  # In conda's cache, which alone has the licence texts of most packages.

    def recipe(self) -> str:
        about = self.info / "about.json"
        if not about.exists():
            sys.exit(f"{about} is gone from conda's cache. Remove the environment, and run again.")
        return str(json.loads(about.read_bytes()).get("extra", {}).get("remote_url") or self.name)

    def texts(self) -> list[str]:
        installed = [file for file in self.files if "/share/licenses/" in file.as_posix()]
        files = sorted((self.info / "licenses").rglob("*")) or installed
        return [file.read_text("utf-8", "replace").strip() for file in files if file.is_file()]


def installed_packages(environment: Path) -> list[Package]:
    records = (json.loads(file.read_bytes()) for file in environment.glob("conda-meta/*.json"))
    return [
        Package(
            record["name"],
            record["version"],
            record.get("license", ""),
            tuple(environment / file for file in record["files"]),
            Path(record["extracted_package_dir"]) / "info",
        )
        for record in records
    ]


def is_gpl_only(licence: str) -> bool:
    """Whether an SPDX expression cannot be met without the GPL. GCC's exception lifts it."""

    def choice(words: list[str]) -> bool:
        options: list[list[bool]] = [[]]
        while words and (word := words.pop(0)) != ")":
            if word == "OR":
                options.append([])
            elif word == "WITH":
                exception = words.pop(0)
                options[-1][-1] &= not exception.startswith("GCC-exception")
            elif word != "AND":
                options[-1].append(
                    choice(words) if word == "(" else word.startswith(("GPL", "AGPL"))
                )
        return all(any(parts) for parts in options)

    return choice(re.findall(r"[()]|[^\s()]+", licence))


def owners_of(files: list[Path], packages: list[Package]) -> set[Package]:
    owners = {file: package for package in packages for file in package.files}
    strays = [file for file in files if file not in owners]
    if strays:
        sys.exit(f"No package of the environment owns {strays[0]}, so its licence is unknown.")
    return {owners[file] for file in files}


def texts_for(package: Package, packages: list[Package]) -> list[str]:
    """Of the packages that one recipe makes, some carry the texts for all."""
    same_version = (other for other in packages if other.version == package.version)
    twins = (other for other in same_version if other.recipe() == package.recipe())
    texts = package.texts() or [text for twin in twins for text in twin.texts()]
    if not texts:
        sys.exit(f"The licence text of {package.name} was not found.")
    return texts


def general_public_licence(packages: list[Package]) -> str:
    """The LGPL and GCC's exception are additions to it, and come without it."""
    start = re.compile(r"GNU GENERAL PUBLIC LICENSE\s+Version 3")
    in_order = sorted(packages, key=lambda package: package.name)
    return next(text for package in in_order for text in package.texts() if start.match(text))


def notices(bundled: set[Package], packages: list[Package]) -> str:
    names_by_text: dict[str, list[str]] = {}
    lines = [INTRODUCTION]
    for package in sorted(bundled, key=lambda package: package.name):
        if not package.licence or is_gpl_only(package.licence):
            sys.exit(f"{package.name} cannot be bundled under the licence '{package.licence}'.")
        lines.append(f"{package.name} {package.version}: {package.licence}, {package.recipe()}")
        for text in dict.fromkeys(texts_for(package, packages)):
            names_by_text.setdefault(text, []).append(package.name)
    if any("GPL-3" in package.licence for package in bundled):
        names_by_text[general_public_licence(packages)] = ["what the LGPL 3 and GCC refer to"]
    for text, names in names_by_text.items():
        lines += ["", "=" * 80, "For " + ", ".join(names), "=" * 80, "", text]
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--environment", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--also", help="a further package that is compiled in")
    parser.add_argument("files", nargs="+")
    options = parser.parse_args()

    packages = installed_packages(Path(os.path.abspath(options.environment)))
    bundled = owners_of([Path(os.path.abspath(file)) for file in options.files], packages)
    bundled |= {package for package in packages if package.name in (*COMPILED_IN, options.also)}
    text = notices(bundled, packages)
    options.output.parent.mkdir(parents=True, exist_ok=True)
    options.output.write_text(text, "utf-8")


if __name__ == "__main__":
    main()
