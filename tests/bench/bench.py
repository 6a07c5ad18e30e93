"""Times the decompositions, the import, expressions and products on the CPU, beside their peers."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import answers
import cluster
import cp_als
import dense
import expressions
import findings
import methods
import models
import python_calls
import table_import
from synthetic_inputs import generated

REAL_MATRICES = ("matrices/dblp-2010.mtx.gz", "matrices/bcsstk16.mtx.gz")
LIBRARIES = ("mkl", "graphblas", "openblas")


def is_matrix(path: Path) -> bool:
    return bool({".mtx", ".smtx"} & set(path.suffixes))


def time_products(matrices: list[Path], options: argparse.Namespace) -> None:
    command: list[object] = [options.build / "bin/fibra-bench-products"]
    squared = matrices
    if not matrices:
        data = os.environ.get("FIBRA_TEST_DATA")
        real = [Path(data) / name for name in REAL_MATRICES] if data else []
        graph, mesh = (
            generated(options.build / "bench-data" / name)
            for name in ("rmat18.mtx", "stencil27.mtx")
        )
        # The square of the power-law graph would take many gigabytes.
        matrices, squared = [*real, graph, mesh], [*real, mesh]
        command += ["--tall", "--tracing"]
    command += ["--spmm", *matrices, "--spgemm", *squared]
    command += ["--rounds", options.rounds, "--threads", options.threads]
    for name in LIBRARIES:
        command += [f"--{name}", path] if (path := getattr(options, name)) else []
    # MKL and GraphBLAS share one OpenMP, whose threads then do not compete.
    threads = {"OMP_NUM_THREADS": str(options.threads), "MKL_THREADING_LAYER": "GNU"}
    sys.stdout.flush()
    done = subprocess.run(list(map(str, command)), env=os.environ | threads, check=False)
    sys.exit(done.returncode)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument(
        "inputs",
        nargs="*",
        type=Path,
        help="plain .tns files or square matrices, in place of the standard set",
    )
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument(
        "--only",
        choices=(
            "cp",
            "layouts",
            "answers",
            "dense",
            "methods",
            "models",
            "import",
            "findings",
            "python",
            "expressions",
            "cluster",
            "products",
        ),
    )
    parser.add_argument(
        "--peer-python", type=Path, help="a Python that has TensorLy, pyttb, MatCoupLy and pygenten"
    )
    parser.add_argument("--splatt", type=Path, help="the splatt program")
    parser.add_argument("--alto", type=Path, help="ALTO's cpd64 program")
    parser.add_argument("--alto-wide", type=Path, help="ALTO's cpd128, for keys beyond 64 bits")
    parser.add_argument("--alto-stored", type=Path, help="a cpd64 whose CP-APR stores its products")
    parser.add_argument("--mkl", type=Path, help="the library libmkl_rt")
    parser.add_argument("--graphblas", type=Path, help="the library libgraphblas")
    parser.add_argument("--openblas", type=Path, help="the library libopenblas")
    parser.add_argument("--rank", type=int, default=32)
    parser.add_argument("--iters", type=int, default=10, help="of each run, at least 2")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    options = parser.parse_args()
    if options.iters < 2 or options.rounds < 1:
        parser.error("it takes at least 2 iterations and 1 round")

    matrices = [path for path in options.inputs if is_matrix(path)]
    tensors = [path for path in options.inputs if not is_matrix(path)]
    if options.only in (None, "cp") and (tensors or not matrices):
        cp_als.time_decompositions(tensors, options)
    if options.only == "layouts":
        tensors = tensors or cp_als.standard_inputs(options.build / "bench-data")
        command = [options.build / "bin/fibra-bench-products", "--layouts", *tensors]
        command += ["--rounds", options.rounds, "--threads", options.threads]
        subprocess.run(list(map(str, command)), check=True)
    if options.only in (None, "answers") and not options.inputs:
        answers.judge_answers(options)
    if options.only in (None, "dense") and not options.inputs:
        dense.time_dense(options)
    if options.only in (None, "methods") and (tensors or not matrices):
        methods.time_methods(tensors, options)
    if options.only in (None, "models") and not options.inputs:
        models.time_models(options)
    if options.only in (None, "import") and not options.inputs:
        table_import.time_import(options)
    if options.only in (None, "findings") and not options.inputs:
        findings.time_findings(options)
    if options.only in (None, "python") and not options.inputs:
        python_calls.time_calls(options)
    if options.only in (None, "expressions") and not options.inputs:
        expressions.time_expressions(options)
    if options.only in (None, "cluster") and not options.inputs:
        cluster.time_cluster(options)
    if options.only in (None, "products") and (matrices or not tensors):
        time_products(matrices, options)


if __name__ == "__main__":
    main()
