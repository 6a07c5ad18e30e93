"""Runs clang-tidy on each file, without parsing or walking the same system headers each time."""

import json
import os
import re
import shlex
import shutil
import subprocess
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# A header takes about as long to precompile as it saves on this many files.
FEWEST_FILES_FOR_A_HEADER = 4
# A precompiled header serves only files that agree in these, which the checks do not depend on.
COMMON_FLAGS = ["-O2", "-fPIC", "-pthread"]
# The build's precompiled header, which Clang cannot read.
GCC_HEADER = re.compile(r" -include (\S*|\"[^\"]*)cmake_pch\.hxx\"?")
# The build compiles some files in batches. Checking each alone also finds its missing includes.
BATCHED_FILE = re.compile(r'^#include "(.*)"', re.MULTILINE)
STANDARD_OR_QT_INCLUDE = re.compile(r"^#include <([a-z_]+|Q[A-Z]\w+)>", re.MULTILINE)

Command = list[str]


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)


def make(*command: str | Path) -> None:
    result = run(*command)
    if result.returncode != 0:
        raise SystemExit(f"{shlex.join(map(str, command))}\n{result.stderr}")


def write_database(build: Path, wanted: set[Path]) -> dict[Path, Command]:
    """Keeps one host compilation of each wanted file; kernels are seen through the emulator's."""
    entries = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = entry["file"]
        for part in BATCHED_FILE.findall(Path(file).read_text()) if "/Unity/" in file else [file]:
            source = Path(part).resolve()
            if source in wanted and "nvcc" not in entry["command"].split()[0]:
                command = GCC_HEADER.sub("", entry["command"]).replace(file, part)
                entries[source] = entry | {"command": command, "file": part}
    (build / "tidy").mkdir(exist_ok=True)
    (build / "tidy/compile_commands.json").write_text(json.dumps(list(entries.values())))
    return {
        source: shlex.split(entry["command"].replace(" -isystem ", " -isystem"))
        for source, entry in sorted(entries.items())
    }


def load_plugin(compiler: str, folder: Path) -> list[str]:
    """The arguments that load own_code_plugin.cpp, if Clang's headers are there to build it."""
    tidy = Path(shutil.which("clang-tidy") or "clang-tidy").resolve()
    headers = tidy.parent.parent / "include"
    if not (headers / "clang/AST").is_dir():
        print("Clang's own headers (clangdev) are absent, so clang-tidy will be slower.")
        return []
    source, plugin = ROOT / ".ci/own_code_plugin.cpp", folder / "own_code_plugin.so"
    changed = max(source.stat().st_mtime, tidy.stat().st_ctime)
    if not plugin.exists() or plugin.stat().st_mtime < changed:
        flags = ["-std=c++20", "-DNDEBUG", "-shared", "-fPIC", "-fno-rtti", f"-isystem{headers}"]
        make(compiler, *flags, source, "-o", plugin)
    return [f"--load={plugin}"]


def group_by_flags(commands: dict[Path, Command]) -> list[list[Path]]:
    """Files with the same language options and Qt modules, if they are worth a header."""
    groups = defaultdict(list)
    for source, command in commands.items():
        key = frozenset(
            flag
            for flag in command
            if re.fullmatch(r"-DQT_\w+_LIB|-std=.*|-[fm](?!PI[CE]).*", flag)
        )
        groups[key].append(source)
    return [group for group in groups.values() if len(group) >= FEWEST_FILES_FOR_A_HEADER]


def precompile(commands: list[Command], includes: list[str], header: Path) -> list[str]:
    """Takes those includes that all the commands can find. Returns the arguments that use them."""
    header.write_text(
        "".join(f"#if __has_include(<{name}>)\n#include <{name}>\n#endif\n" for name in includes)
    )
    compiler = Path(commands[0][0])
    shared = [
        flag
        for flag in commands[0]
        if re.match(r"-(D|isystem|std=|f|m)", flag) and all(flag in other for other in commands)
    ]
    # As clang-tidy does, take the standard library from beside the build's compiler.
    target = run(compiler, "-dumpmachine").stdout.strip()
    driver = ["--driver-mode=g++", "--no-default-config", f"--target={target}"]
    driver += ["-ccc-install-dir", str(compiler.parent)]
    flags = [*shared, *COMMON_FLAGS, "-fpch-instantiate-templates", "-xc++-header"]
    make("clang", *driver, *flags, header, "-o", f"{header}.pch")
    return [f"--extra-arg={flag}" for flag in (*COMMON_FLAGS, "-include-pch", f"{header}.pch")]


def passes(source: Path, arguments: list[str], header: list[str]) -> bool:
    result = run("clang-tidy", *arguments, *header, source)
    if header and "[clang-diagnostic-error]" in result.stdout + result.stderr:
        print(f"{source} does not compile after the precompiled header: trying it alone.")
        result = run("clang-tidy", *arguments, source)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def clang_tidy(build: Path, files: list[Path], all_code: list[Path]) -> bool:
    """Checks `files` and their headers. `all_code` tells which system headers are in use."""
    commands = write_database(build, set(files))
    print(f"clang-tidy: {len(commands)} files", flush=True)
    if not commands:
        return True
    folder = build / "tidy"
    includes = sorted(
        {name for file in all_code for name in STANDARD_OR_QT_INCLUDE.findall(file.read_text())}
    )
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        plugin = load_plugin(next(iter(commands.values()))[0], folder)
        # Without the plugin, loading a header takes about as long as parsing it.
        groups = group_by_flags(commands) if plugin else []
        made = pool.map(
            lambda n: precompile([commands[f] for f in groups[n]], includes, folder / f"{n}.hpp"),
            range(len(groups)),
        )
        headers = {file: use for group, use in zip(groups, made, strict=True) for file in group}
        arguments = ["--quiet", f"-p={folder}", *plugin]
        results = list(
            pool.map(lambda file: passes(file, arguments, headers.get(file, [])), commands)
        )
    return all(results)
