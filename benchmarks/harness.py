"""Running each contender in its own process, and printing the comparison as Markdown.

A contender is a function that does the untimed preparation and returns the job to time. The job's
result goes to the row's `quality` function. Memory is read from /proc, so this needs Linux.
"""

import multiprocessing
import os
import re
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

MOST_RUNS, ENOUGH_SECONDS = 7, 2.0  # the best run counts, and a slow job runs once
PACKAGES = ["hopkit", "numba", "gensim", "fastnode2vec", "ensmallen", "networkit", "igraph"]
PACKAGES += ["rustworkx", "orbit-count", "pyfglt", "networkx", "similaripy", "grakel"]


@dataclass(frozen=True)
class Row:
    name: str
    contenders: dict[str, Callable]  # hopkit first
    case: tuple = ()  # arguments for each contender, and for `quality` after the result
    quality: Callable | None = None


def threads():
    return int(os.environ["BENCHMARK_NUM_THREADS"])


def describe_machine(n_threads):
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in PACKAGES)
    return f"{processor[1] if processor else 'Unknown processor'}, {n_threads} threads; {versions}"


def report(suite, rows):
    if rows:
        print(f"\n## {suite}\n\n| Job | Tool | Seconds | Ratio | Peak MB | Quality |")
        print("|---|---|--:|--:|--:|---|")
    for row in rows:
        ours = None
        for name, contender in row.contenders.items():
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                seconds, peak, quality = process.submit(_measure, contender, row).result()
            job, ratio = ("", f"{seconds / ours:.1f}x") if ours else (row.name, "")
            ours = ours or seconds
            cells = job, name, f"{seconds:.3g}", ratio, f"{peak:.0f}", quality
            print("| " + " | ".join(cells) + " |", flush=True)


def _measure(contender, row):
    import hopkit as hk

    warnings.simplefilter("ignore")  # the peers'
    with hk.config_context(n_jobs=threads(), progress=False):
        job, times, result = contender(*row.case), [], None
        Path("/proc/self/clear_refs").write_text("5")  # forget the peak of the preparation
        before = megabytes("VmRSS")
        while len(times) < MOST_RUNS and sum(times) < ENOUGH_SECONDS:
            result = None
            started = time.perf_counter()
            result = job()
            times.append(time.perf_counter() - started)
            if len(times) == 1:
                peak = megabytes("VmHWM") - before
        return min(times), peak, row.quality(result, *row.case) if row.quality else ""


def megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024
