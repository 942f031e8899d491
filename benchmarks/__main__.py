import argparse
import importlib
import os
from dataclasses import replace

from benchmarks import harness

SUITES = [
    "embedding",
    "factorization",
    "node_models",
    "walks",
    "reading",
    "formats",
    "backend",
    "startup",
    "paths",
    "orbits",
    "measures",
    "tiny",
    "links",
    "kernels",
    "graph_models",
    "communities",
    "generators",
    "scale",
]


def main():
    parser = argparse.ArgumentParser(description="Time hopkit beside its peers.")
    parser.add_argument("suites", nargs="*", default=SUITES, help=", ".join(SUITES))
    parser.add_argument("--only", default="", help="run only the rows whose name holds this text")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    parser.add_argument("--avx2", action="store_true", help="compile hopkit as for most laptops")
    options = parser.parse_args()
    if options.avx2:
        os.environ.update(NUMBA_CPU_NAME="haswell", NUMBA_CPU_FEATURES="+avx,+avx2,+fma")
    # Each contender runs in a new process, which takes its settings from here.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # these would slow the peers' BLAS
        os.environ.pop(name, None)
    for name in ("OMP", "OPENBLAS", "RAYON", "CILK", "BENCHMARK"):
        os.environ[f"{name}_NUM_THREADS"] = str(options.threads)
    print(harness.describe_machine(options.threads))
    for suite in options.suites:
        rows = importlib.import_module(f"benchmarks.{suite}").rows()
        if options.alone:
            rows = [replace(x, contenders=dict([*x.contenders.items()][:1])) for x in rows]
        harness.report(suite, [row for row in rows if options.only in row.name])


if __name__ == "__main__":
    main()
