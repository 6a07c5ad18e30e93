"""Judges the default fit by its answers, and by the time to them."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from cp_als import print_table
from planted import RECOVERED, Model, Problem, noise, planted
from synthetic_inputs import generated

SEED = 1
SEEDS = range(1, 11)
SAMPLE = Path(__file__).parents[2] / "resources/sample/nycflights13.tns.gz"
DORRIT_OUTLIERS = ("QAB", "QAC", "QAD", "QAE")


class Fibra:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.program = options.build / "bin/fibra-cli"
        self.threads: int = options.threads
        self.folder = folder

    def __call__(self, *arguments: object, threads: int | None = None) -> Any:
        command = [self.program, *arguments, "--json", "--device", "cpu"]
        command += ["--threads", threads or self.threads]
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(f"{command} failed:\n{done.stderr}")
        return json.loads(done.stdout)

    def each(self, work: Callable[[Problem], Any], problems: Iterable[Problem]) -> list[Any]:
        """Small problems, side by side."""
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(work, problems))

    def on(self, problem: Problem, command: str, *flags: object) -> Any:
        data = problem.save(self.folder)
        return self(command, data, "--method", problem.method, *flags, threads=1)

    def score(self, problem: Problem, *flags: object) -> list[float]:
        """The match with the truth, and the seconds."""
        assert problem.truth is not None
        output = self.folder / f"{problem.name}-model.npz"
        result = self.on(problem, "cp", "--rank", len(problem.truth.weights), "-o", output, *flags)
        seconds = result["seconds"]["prepare"] + result["seconds"]["compute"]
        return [problem.truth.match(Model.load(output)), seconds]


def judge_recovery(fibra: Fibra, peer_python: Path | None) -> None:
    def judged(problem: Problem) -> dict[str, Any]:
        assert problem.truth is not None
        truth = fibra.folder / f"{problem.name}-truth.npz"
        problem.truth.save(truth)
        suggested = fibra.on(problem, "sweep", "--ranks", "1-7")["suggested_rank"]
        return {
            "From the truth": fibra.score(problem, "--init", truth),
            "Default": fibra.score(problem),
            "Plain": fibra.score(problem, "--plain"),
            "True rank": [suggested == len(problem.truth.weights)],
        }

    problems = list(planted(SEED))
    scores = fibra.each(judged, problems)
    if peer_python:
        script = Path(__file__).with_name("answer_peers.py")
        lines = subprocess.check_output([peer_python, script, str(SEED)], text=True).splitlines()
        for own, line in zip(scores, (each for each in lines if each.startswith("{")), strict=True):
            own |= json.loads(line)

    groups: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for problem, own in zip(problems, scores, strict=True):
        for group in ("all", *problem.groups):
            groups[group].append(own)

    def count(members: list[dict[str, Any]], side: str) -> str:
        tried = [own[side][0] for own in members if own[side]]
        of = f" of {len(tried)}" if len(tried) < len(members) else ""
        return f"{sum(score > RECOVERED for score in tried)}{of}"

    print(f"Planted problems that are recovered (a match above {RECOVERED}), or given their rank")
    rows = [
        [group, str(len(members)), *(count(members, side) for side in scores[0])]
        for group, members in sorted(groups.items(), key=lambda each: each[0] != "all")
    ]
    print_table(["Group", "Problems", *scores[0]], rows)
    for side in ("TensorLy", "pyttb") if peer_python else ():
        ratios = [own[side][1] / own["Default"][1] for own in scores if own[side]]
        print(f"{side} takes {statistics.geometric_mean(ratios):.1f} times as long as the default.")
    ranks = fibra.each(lambda each: fibra.on(each, "sweep", "--ranks", "1-5"), noise(SEED))
    print(f"Noise: no rank for {sum(not each['suggested_rank'] for each in ranks)} of {len(ranks)}")


def judge_sample(fibra: Fibra) -> None:
    poisson = ("cp", SAMPLE, "--rank", 12, "--method", "poisson")
    plain = fibra(*poisson, "--plain")
    limit = 365 * statistics.mean(plain["iteration_seconds"])
    runs = [fibra(*poisson, "--seed", seed) for seed in SEEDS]
    slowest = max(run["seconds"]["compute"] for run in runs)
    print("The sample, Poisson, rank 12:", *(f"{run['log_likelihood']:.0f}" for run in runs))
    print(f"  the slowest takes {slowest / limit:.2f} of the time of 365 plain iterations")
    fits = [fibra("cp", SAMPLE, "--rank", 10, "--seed", seed)["fit"] for seed in SEEDS]
    print("The sample, least squares, rank 10:", *(f"{fit:.5f}" for fit in fits))


def speed_up(fibra: Fibra, seed: int, *fit: object) -> float:
    """To the plain method's last error, from one start. 0 if the default settles above it."""
    start = fibra.folder / "start.npz"
    fibra("cp", *fit, "--plain", "--iters", 1, "--seed", seed, "-o", start)
    plain = fibra("cp", *fit, "--init", start, "--plain")
    quick = fibra("cp", *fit, "--init", start)
    reached = next((k for k, value in enumerate(quick["fits"]) if value >= plain["fit"]), None)
    if reached is None:
        return 0
    return float(sum(plain["iteration_seconds"]) / sum(quick["iteration_seconds"][: reached + 1]))


def judge_real_data(fibra: Fibra, data: Path, options: argparse.Namespace) -> None:
    dorrit, serology = fibra.folder / "dorrit.npz", fibra.folder / "serology.npz"
    with np.load(data / "studies/fluorescence/dorrit.npz") as file:
        cells = file["X"][~np.isin(file["labels_0"], DORRIT_OUTLIERS)]
    np.savez(dorrit, X=np.where(cells == 0, np.nan, cells))
    with np.load(data / "studies/serology/prepared.npz") as file:
        np.savez(serology, X=file["X"])
    for path in (data / "tensors/aminoacid.sptensor.gz", dorrit):
        ranks = [fibra("sweep", path, "--ranks", r)["suggested_rank"] for r in ("1-6", "1-10")]
        print(f"{path.name}: rank {ranks[0]} of 1-6, and {ranks[1]} of 1-10")

    flights = data / "tensors/flights3m/flights3m.tns.gz"
    # With unknown cells both sides have no ridge, so that they lower the same error.
    fits: dict[str, tuple[object, ...]] = {
        "flights3m": (flights, "--rank", 10),
        "fb15k-237": (data / "tensors/fb15k-237.tns.gz", "--rank", 10),
        "the sample": (SAMPLE, "--rank", 10),
        "Dorrit": (dorrit, "--rank", 4, "--ridge", 0),
        "the serology": (serology, "--rank", 6, "--ridge", 0),
    }
    ratios = {
        name: [speed_up(fibra, seed, *fit) for seed in range(1, 8)] for name, fit in fits.items()
    }
    medians = [statistics.median(its) for its in ratios.values()]
    print("The plain method's time over the default's, to its last error from the same start")
    rows = [
        [name, f"{statistics.median(its):.1f}", f"{its.count(0)} of {len(its)}"]
        for name, its in ratios.items()
    ]
    rows.append(["geometric mean", f"{np.prod(medians) ** (1 / len(medians)):.1f}", ""])
    print_table(["Data", "Median", "Starts that settle above it"], rows)

    rows = []
    for path in (flights, generated(options.build / "bench-data/mid3.tns")):
        for rank in (10, 32):
            sides = [
                [fibra("cp", path, "--rank", rank, *flags) for flags in (["--plain"], [])]
                for _ in range(options.rounds)
            ]
            ratio = statistics.median(
                b["seconds"]["total"] / a["seconds"]["total"] for a, b in sides
            )
            rows.append(
                [path.name, str(rank), *(f"{run['fit']:.5f}" for run in sides[0]), f"{ratio:.2f}"]
            )
    print_table(["Data", "Rank", "Plain fit", "Default fit", "Whole run, default over plain"], rows)


def judge_answers(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        fibra = Fibra(options, Path(folder))
        print(fibra("cp", SAMPLE, "--rank", 1, "--plain")["device_name"])
        judge_recovery(fibra, options.peer_python)
        judge_sample(fibra)
        if data := os.environ.get("FIBRA_TEST_DATA"):
            judge_real_data(fibra, Path(data), options)
        else:
            print("The real data sets are skipped, as FIBRA_TEST_DATA is not set.")
