"""Times expressions beside SciPy and pydata/sparse, and beside Fibra's own kernels."""

import argparse
import json
import math
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import sparse
from cp_als import print_table
from programs import execute

MATRICES = ("dblp-2010", "bcsstk16")
SQUARED = ("karate.mtx", "west0479.mtx", "rajat01.mtx.gz", "bcsstk16.mtx.gz")
SQUARED_LARGE = ("email-Enron.mtx.gz", "dblp-2010.mtx.gz")
PRODUCT = "C[i,k] = A[i,j] * B[j,k]"


@dataclass(frozen=True)
class Case:
    data: str
    text: str
    files: dict[str, Path]
    as_written: Callable[[], Any]
    counts: bool = True


def dense(folder: Path, name: str, *shape: int) -> tuple[Any, Path]:
    values = np.random.default_rng(list(name.encode())).random(shape)
    np.save(folder / f"{name}.npy", values)
    return values, folder / f"{name}.npy"


def matrix_cases(path: Path, name: str, folder: Path, width: int) -> Iterator[Case]:
    a = scipy.sparse.csr_array(scipy.io.mmread(path), dtype=float)
    u, u_file = dense(folder, "U", a.shape[0], width)
    v, v_file = dense(folder, "V", a.shape[0], width)
    x, x_file = dense(folder, "x", a.shape[0])
    model = {"S": path, "U": u_file, "V": v_file}
    chain = "y[i] = A[i,j] * A[j,k] * A[k,l] * x[l]"
    error = "e = (S[i,j] - U[i,r] * V[j,r])^2"
    triangles = "t = A[i,j] * A[j,k] * A[i,k] / 6"
    yield Case(name, PRODUCT, {"A": path, "B": u_file}, lambda: a @ u)
    yield Case(f"{name}, B = A", PRODUCT, {"A": path, "B": path}, lambda: a @ a, counts=False)
    yield Case(name, triangles, {"A": path}, lambda: ((a @ a) * a).sum() / 6)
    yield Case(name, "P[i,j] = S[i,j] * U[i,r] * V[j,r]", model, lambda: a * (u @ v.T))
    yield Case(name, chain, {"A": path, "x": x_file}, lambda: a @ a @ a @ x)
    yield Case(name, error, model, lambda: ((a - u @ v.T) ** 2).sum())
    yield Case(name, "s[i] = log1p(A[i,j])", {"A": path}, lambda: a.log1p().sum(axis=1))


def tensor_case(path: Path, folder: Path, width: int) -> Case:
    lines = np.loadtxt(path)
    positions = lines[:, :3].T.astype(np.int64) - 1
    x = sparse.COO(positions, lines[:, 3], shape=tuple(positions.max(axis=1) + 1))
    b, b_file = dense(folder, "B", x.shape[1], width)
    c, c_file = dense(folder, "C", x.shape[2], width)
    return Case(
        "fb15k-237",
        "M[i,r] = X[i,j,k] * B[j,r] * C[k,r]",
        {"X": path, "B": b_file, "C": c_file},
        lambda: (x[..., None] * b[:, None, :] * c).sum(axis=(1, 2)),
    )


def norm_of(result: Any) -> float:
    values = np.ravel(result.data if hasattr(result, "nnz") else result)
    return float(np.linalg.norm(values[np.isfinite(values)]))


def time_peer(case: Case) -> tuple[float, float] | None:
    """The least time of the runs in a second, and the result's norm. None if it cannot run."""
    times: list[float] = []
    try:
        with np.errstate(invalid="ignore", divide="ignore"):
            # A quick first run does not count alone, as it may compile or fill the caches.
            while sum(times) < 1 or (len(times) == 1 and times[0] < 8):
                start = time.perf_counter()
                result = case.as_written()
                times.append(time.perf_counter() - start)
    except MemoryError:
        return None
    return statistics.median_low(times), norm_of(result)


def time_case(case: Case, options: argparse.Namespace) -> dict[str, float]:
    """The medians of the rounds, in which the programs take turns."""
    command: list[object] = [options.build / "bin/fibra-bench-expressions", options.threads]
    command += [case.text, *(f"{name}={path}" for name, path in case.files.items())]
    rounds = []
    for _ in range(options.rounds):
        own = json.loads(execute(command, options.threads)[0])
        peer = time_peer(case)
        for norm in (own["direct_norm"], *(peer[1:] if peer else ())):
            if not math.isclose(norm, own["norm"], rel_tol=1e-8):
                sys.exit(f"{case.text} on {case.data}: the norms are {own['norm']} and {norm}.")
        own["over_direct"] = own["computing"] / own["direct"]
        rounds.append(own | ({"peer": peer[0]} if peer else {}))
    return {key: statistics.median(its[key] for its in rounds) for key in rounds[0]}


def time_cases(cases: Iterator[Case], options: argparse.Namespace) -> None:
    rows = []
    ratios = []
    for case in cases:
        times = time_case(case, options)
        ms = {key: f"{1000 * seconds:.2f}" for key, seconds in times.items()}
        ratio = times.get("peer", math.nan) / times["whole"]
        ratios += [ratio] if case.counts and "peer" in times else []
        rows.append([case.text[0], case.data, ms["whole"], ms.get("peer", "out of memory")])
        rows[-1] += [f"{ratio:.1f}×" if "peer" in times else "", ms["computing"], ms["direct"]]
        rows[-1] += [f"{times['over_direct']:.2f}", ms["sketching"], ms["planning"]]
    print(f"Expressions at width {options.rank}, FP64, {options.threads} threads: milliseconds\n")
    headings = ["Result", "Data", "Plan and run", "Peer", "Against the peer", "Run", "Kernels"]
    print_table([*headings, "Run over kernels", "Sketches", "First plan"], rows)
    print(f"Geometric mean of {len(ratios)}: {statistics.geometric_mean(ratios):.1f}×\n")


def compare_estimates(data: Path, options: argparse.Namespace) -> None:
    rows = []
    for name in (*SQUARED, *SQUARED_LARGE):
        operands = [f"{operand}={data / 'matrices' / name}" for operand in "AB"]
        command = [options.build / "bin/fibra-cli", "eval", PRODUCT, *operands, "--json"]
        step = json.loads(execute(command, options.threads)[0])["plan"]["steps"][-1]
        estimate, real = step["estimate"]["entries"], step["real"]["entries"]
        rows.append(
            [name.split(".")[0], f"{estimate:,.0f}", f"{real:,.0f}", f"{estimate / real:.2f}"]
        )
    print("Entries of A · A\n")
    print_table(["Matrix", "Estimated", "Real", "Ratio"], rows)


def time_expressions(options: argparse.Namespace) -> None:
    if not os.environ.get("FIBRA_TEST_DATA"):
        print("Expressions are timed on the public data: set FIBRA_TEST_DATA.", file=sys.stderr)
        return
    data = Path(os.environ["FIBRA_TEST_DATA"])

    def cases(folder: Path) -> Iterator[Case]:
        for name in MATRICES:
            yield from matrix_cases(data / f"matrices/{name}.mtx.gz", name, folder, options.rank)
        yield tensor_case(data / "tensors/fb15k-237.tns.gz", folder, options.rank)

    with tempfile.TemporaryDirectory() as folder:
        time_cases(cases(Path(folder)), options)
    compare_estimates(data, options)
