"""Times Poisson CP beside ALTO, non-negative CP beside ALS, and Tucker."""

import argparse
import json
import math
import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from cp_als import print_table, standard_inputs
from programs import execute, numbers, steady

POISSON_INPUTS = ("flights3m", "short4", "mid3", "long3")
LEAST_SQUARES_INPUTS = ("flights3m", "mid3", "long3")
INNER = 10
OUTER = 1
TUCKER_RANK = 16


def fibra(options: argparse.Namespace, *arguments: object) -> tuple[Any, float]:
    """Returns the result and the peak MiB."""
    command = [options.build / "bin/fibra-cli", *arguments, "--tol", 0, "--json"]
    command += ["--device", "cpu", "--threads", options.threads]
    output, _, peak = execute(command, options.threads)
    return json.loads(output), peak


def inner_iteration_of_fibra(tensor: Path, options: argparse.Namespace) -> float:
    flags = ["--method", "poisson", "--iters", OUTER, "--inner-iters", INNER]
    result, _ = fibra(options, "cp", tensor, "--rank", options.rank, *flags)
    facts, _, _ = execute([options.build / "bin/fibra-cli", "info", tensor, "--json"], 1)
    if not math.isclose(sum(result["weights"]), json.loads(facts)["sum"], rel_tol=1e-6):
        sys.exit(f"{tensor}: the model's counts do not add up to the data's.")
    print(f"{tensor.stem}: Fibra's log-likelihood {result['log_likelihood']:.5e}", file=sys.stderr)
    return float(sum(result["iteration_seconds"]) / result["inner_iterations"])


def inner_iteration_of_alto(program: Path, tensor: Path, options: argparse.Namespace) -> float:
    command = [program, "-i", tensor, "-r", options.rank, "-m", OUTER, "-n", INNER, "-e", "1e-300"]
    output, _, _ = execute([*command, "-x", 1, "-l", "APR"], options.threads)
    likelihood = numbers(r"Final log-likelihood = (\S+)", output)[0]
    print(f"{tensor.stem}: ALTO's log-likelihood {likelihood:.5e}", file=sys.stderr)
    seconds = numbers(r"main iteration time += (\S+)", output)[0]
    return seconds / numbers(r"Total inner iterations = (\d+)", output)[0]


def iteration(tensor: Path, options: argparse.Namespace, *flags: object) -> float:
    result, _ = fibra(options, "cp", tensor, "--rank", options.rank, "--iters", 6, *flags)
    return steady(result["iteration_seconds"])


def race(sides: list[Callable[[], float]], rounds: int) -> tuple[list[float], list[str]]:
    """The sides take turns. Returns their medians, and those in milliseconds with the spread."""
    times = list(zip(*([side() for side in sides] for _ in range(rounds)), strict=True))
    medians = [statistics.median(its) for its in times]
    texts = [
        f"{1000 * median:.1f} ±{50 * (max(its) - min(its)) / median:.0f}%"
        for median, its in zip(medians, times, strict=True)
    ]
    return medians, texts


def time_poisson(tensors: list[Path], options: argparse.Namespace) -> None:
    peers = {"ALTO": options.alto, "ALTO, stored": options.alto_stored}
    peers = {name: program for name, program in peers.items() if program}
    rows = []
    for tensor in tensors:
        sides: list[Callable[[], float]] = [partial(inner_iteration_of_fibra, tensor, options)]
        sides += [
            partial(inner_iteration_of_alto, peer, tensor, options) for peer in peers.values()
        ]
        medians, texts = race(sides, options.rounds)
        rows.append([tensor.stem, *texts])
        rows[-1] += [f"{min(medians[1:]) / medians[0]:.2f}×"] if peers else []
    print("Poisson CP: milliseconds for one inner iteration of one mode\n")
    print_table(["Input", "Fibra", *peers] + ["Against the faster"] * bool(peers), rows)


def time_least_squares(tensors: list[Path], options: argparse.Namespace) -> None:
    rows = []
    for tensor in tensors:
        variants = ((), ("--method", "nonneg"), ("--absent", "unknown", "--ridge", 1))
        medians, texts = race(
            [partial(iteration, tensor, options, *flags) for flags in variants], options.rounds
        )
        rows.append([tensor.stem, *texts[:2], f"{medians[1] / medians[0]:.2f}×", texts[2]])
    print("Milliseconds an iteration\n")
    print_table(["Input", "ALS", "Non-negative", "Its cost over ALS's", "Unknown cells"], rows)


def time_tucker(tensors: list[Path], options: argparse.Namespace) -> None:
    rows = []
    for tensor in tensors:
        with tensor.open() as lines:
            order = len(next(lines).split()) - 1
        ranks = ",".join([str(TUCKER_RANK)] * order)
        result, peak = fibra(options, "tucker", tensor, "--ranks", ranks, "--iters", 4)
        milliseconds = 1000 * steady(result["iteration_seconds"])
        rows.append([tensor.stem, ranks, f"{milliseconds:.0f}", f"{peak:.0f}"])
    print("Tucker\n")
    print_table(["Input", "Ranks", "Milliseconds an iteration", "Peak memory, MiB"], rows)


def time_methods(tensors: list[Path], options: argparse.Namespace) -> None:
    def inputs(names: tuple[str, ...]) -> list[Path]:
        return tensors or standard_inputs(options.build / "bench-data", names)

    print(f"Rank {options.rank}, FP64, {options.threads} threads\n")
    time_poisson(inputs(POISSON_INPUTS), options)
    time_least_squares(inputs(LEAST_SQUARES_INPUTS), options)
    time_tucker(inputs(LEAST_SQUARES_INPUTS), options)
