"""Runs CP-ALS in Fibra and in its peers, and reads the times that each reports of itself."""

import json
import os
import re
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Task:
    tensor: Path
    rank: int
    iterations: int
    threads: int


@dataclass(frozen=True)
class Run:
    iteration: float  # Seconds: the median of all but the first, which warms the caches.
    reading: float | None
    preparing: float | None
    total: float
    peak_mib: float
    fit: float


# A child's peak memory starts from its parent's, so a bare interpreter is the parent.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n{status} {time.perf_counter() - start} {usage.ru_maxrss}", end="")
"""


def execute(command: list[object], threads: int) -> tuple[str, float, float]:
    """Returns the output, the wall time and the peak resident MiB."""
    environment = os.environ | {"OMP_NUM_THREADS": str(threads)}
    words = [str(word) for word in command]
    launch = [sys.executable, "-S", "-c", LAUNCHER, *words]
    output, _, last = subprocess.check_output(launch, text=True, env=environment).rpartition("\n")
    status, seconds, peak = map(float, last.split())
    if status != 0:
        sys.exit(f"{' '.join(words)} failed:\n{output}")
    return output, seconds, peak / 1024


def numbers(pattern: str, output: str) -> list[float]:
    return [float(match) for match in re.findall(pattern, output)]


def steady(times: list[float]) -> float:
    return statistics.median(times[1:])


def fibra(program: Path, task: Task, *more: str | Path) -> Run:
    output, total, peak = execute(
        [program, "cp", task.tensor, "--rank", task.rank, "--iters", task.iterations, "--tol", 0]
        + ["--plain", "--threads", task.threads, "--device", "cpu", "--json", *more],
        task.threads,
    )
    result = json.loads(output)
    seconds = result["seconds"]
    iteration = steady(result["iteration_seconds"])
    return Run(iteration, seconds["read"], seconds["prepare"], total, peak, result["fit"])


def splatt(program: Path, csf: str, task: Task) -> Run:
    output, total, peak = execute(
        [program, "cpd", task.tensor, "-r", task.rank, "-i", task.iterations, "--tol", 0]
        + ["-t", task.threads, f"--csf={csf}", "--seed", 1, "--nowrite", "-v"],
        task.threads,
    )
    iteration = steady(numbers(r"its = +\d+ \(([\d.]+)s\)", output))
    reading = numbers(r"\bIO +([\d.]+)s", output)[0]
    return Run(iteration, reading, None, total, peak, numbers(r"Final fit: (\S+)", output)[0])


def alto(program: Path, task: Task) -> Run:
    output, total, peak = execute(
        [program, "-i", task.tensor, "-l", "ALS", "-r", task.rank, "-m", task.iterations]
        + ["-e", "1e-300", "-x", 1],
        task.threads,
    )
    iteration = steady(numbers(r"it: .*time\(for MTTKRP\): ([\d.]+) s", output))
    return Run(iteration, None, None, total, peak, numbers(r"\sfit: (\S+)", output)[-1])
