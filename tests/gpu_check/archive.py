"""Makes the archive of ./run gpu-check, and uses it with the build and its environment hidden."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77
MOST_BYTES = 35_000_000
GLIBC = re.compile(r"\s*(linux-vdso|\S*ld-linux\S*|lib(c|dl|m|pthread|resolv|rt|util))\.so")


def expect(holds: bool, problem: object) -> None:
    if not holds:
        sys.exit(f"Failed: {problem}")


def use(folder: Path, enter: list[str]) -> None:
    def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
        # With any card hidden, so that the outcome is the same on every machine.
        bare = ["env", "-i", "PATH=/usr/bin:/bin", "CUDA_VISIBLE_DEVICES=-1"]
        return subprocess.run([*enter, *bare, *command], cwd=folder, capture_output=True, text=True)

    for program in ("bin/fibra-cli", "bin/fibra-gpu-check"):
        found = run("LD_TRACE_LOADED_OBJECTS=1", program).stdout.splitlines()
        strays = [line for line in found if str(folder) not in line and not GLIBC.match(line)]
        expect(any("libstdc++" in line for line in found) and not strays, found)

    result = run("./check", "--quick", "--ranks", "3")
    expect(result.returncode == 0, result.stdout + result.stderr)
    parts = {
        file.stem: json.loads(file.read_bytes())["parts"] for file in folder.glob("results/*.json")
    }
    for step, outcome in {
        "conformance": "skipped",
        "benchmarks": "skipped",
        "tools": "skipped",
        "runs": "passed",
        "files": "passed",
    }.items():
        expect({part["outcome"] for part in parts[step]} == {outcome}, parts[step])
    rows = parts["files"][0]["rows"]
    expect(any(row["table"] == "skips" and "no CUDA" in row["reason"] for row in rows), rows)
    fitted = next(row for row in rows if row["table"] == "runs")
    expect(fitted["entries"] == 330_813 and fitted["gpu"] is None, fitted)
    expect(0 < fitted["cpu"]["fit"] < 1 and fitted["cpu"]["seconds"] > 0, fitted)

    result = run("bin/fibra-cli", "convert", "sample/nycflights13.tns.gz", "sample.h5")
    expect(result.returncode == 0, result)
    result = run("bin/fibra-cli", "info", "sample.h5", "--json")
    expect(json.loads(result.stdout)["sum"] == 336_776, result)

    (folder / "table.parquet").write_bytes(b"PAR1" + bytes(8) + b"PAR1")
    result = run("bin/fibra-cli", "import", "table.parquet", "--mode", "a", "--mode", "b")
    expect(result.returncode == 1 and "a part of Fibra is missing" in result.stderr, result)
    expect("libfibra_arrow.so" in result.stderr, result)


def main(build: str, environment: str) -> int:
    with tempfile.TemporaryDirectory() as name:
        archive, target = Path(name, "archive.tar.gz"), Path(name, "un packed")
        script = f"{build}/app/gpu_check/archive.cmake"
        cmake = f"{environment}/bin/cmake"
        subprocess.run([cmake, f"-DARCHIVE={archive}", "-P", script], check=True)
        print(f"The archive has {archive.stat().st_size:,} bytes.")
        expect(archive.stat().st_size < MOST_BYTES, f"that is over {MOST_BYTES:,}")

        hide = 'mount -t tmpfs none "$0" && mount -t tmpfs none "$1" && shift && exec "$@"'
        enter = ["unshare", "--map-root-user", "--mount", "sh", "-c", hide, build, environment]
        if not shutil.which("unshare") or subprocess.run([*enter, "true"]).returncode != 0:
            print("Skipped: folders cannot be hidden without user namespaces.")
            return SKIPPED
        target.mkdir()
        subprocess.run(["tar", "xzf", archive, "-C", target], check=True)
        use(target / "fibra-gpu-check", enter)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
