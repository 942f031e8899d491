import argparse
import os
import subprocess
import sys
import tempfile
import time
import warnings
from functools import cache
from pathlib import Path

import hopkit as hk
from benchmarks.harness import describe_machine, megabytes
from benchmarks.survey import jobs
from benchmarks.survey.inputs import KINDS, Inputs
from hopkit.cli.main import COMMANDS

TINY, SMALL, LARGE = 34, 10_000, 100_000
MOST_SECONDS = 20  # an exact measure that would take longer is left out on that graph
inputs = cache(Inputs)
COMMAND = """
import sys
from hopkit.cli.main import main
try:
    main()
finally:
    print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0], file=sys.stderr)
"""


def timed(prepare):
    """The best of up to five runs, and their peak memory."""
    times, peaks = [], []
    while len(times) < 5 and sum(times) < 0.2:
        job = prepare()
        Path("/proc/self/clear_refs").write_text("5")
        before, started = megabytes("VmRSS"), time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
        peaks.append(megabytes("VmHWM") - before)
    return min(times), max(peaks)


def worst(by_kind, pick, layout):
    return (
        "" if not by_kind else f"{by_kind[kind := pick(by_kind, key=by_kind.get)]:{layout}} {kind}"
    )


def function_row(name):
    from benchmarks.survey.rivals import rivals

    shrink = 10 if name in jobs.DEAR else 1
    tiny = []
    seconds = {}
    peaks = [0]
    growths = {}
    ratios = {}
    for kind in KINDS:
        sizes = TINY, SMALL // shrink, LARGE // shrink
        try:
            jobs.prepared(name, inputs(kind, TINY))()
            least, small, large = (
                timed(lambda size=size, kind=kind: jobs.prepared(name, inputs(kind, size)))
                for size in sizes
            )
        except hk.HopkitError:  # not for this kind of graph, or too dear
            continue
        tiny.append(least[0])
        peaks.append(large[1])
        seconds[kind], growths[kind] = large[0], large[0] / max(small[0], 1e-3)
        for tool, job in rivals(name, inputs(kind, sizes[-1])):
            theirs = timed(lambda job=job: job)[0]
            if large[0] > 1e-3:
                ratios[f"{kind}, {tool}"] = theirs / large[0]
    cells = (
        f"{1000 * min(tiny):.2g}" if tiny else "",
        worst(seconds, max, ".2g"),
        f"{max(peaks):.0f}",
    )
    return name + " †" * (shrink > 1), *cells, worst(growths, max, ".0f"), worst(ratios, min, ".1f")


def command_row(name):
    def once(own, **environment):
        line = [sys.executable, "-c", COMMAND, *jobs.command_line(name, own)]
        started = time.perf_counter()
        done = subprocess.run(line, env=os.environ | environment, capture_output=True, check=True)
        return time.perf_counter() - started, int(done.stderr.split()[-1]) / 1024

    with tempfile.TemporaryDirectory() as empty:
        cold, warm = (once(inputs("text ids", 300), NUMBA_CACHE_DIR=empty)[0] for _ in range(2))
        small, large = (
            once(inputs("text ids", size // 10), NUMBA_CACHE_DIR=empty) for size in (SMALL, LARGE)
        )
    return (
        name,
        f"{cold:.1f}",
        f"{warm:.1f}",
        f"{small[0]:.1f}",
        f"{large[0]:.1f}",
        f"{large[1]:.0f}",
    )


def table(header, make_row, names):
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for name in names:
        print(f"| {' | '.join(make_row(name))} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description="Time every public name and command.")
    parser.add_argument("names", nargs="*", help="by default all; or `functions`, or `commands`")
    wanted = parser.parse_args().names or ["functions", "commands"]
    os.environ["BENCHMARK_NUM_THREADS"] = "2"
    warnings.simplefilter("ignore")  # the peers'
    print(describe_machine(2))
    header = "Job", "Tiny, ms", "Slowest, s", "Peak MB", "Worst growth", "Worst ratio"
    with hk.config_context(n_jobs=2, progress=False, time_limit=MOST_SECONDS):
        table(header, function_row, [x for x in jobs.names() if {x, "functions"} & {*wanted}])
    commands = [command.__name__.replace("_", "-") for command in COMMANDS]
    header = "Command", "Cold, s", "Warm, s", "5,000 edges, s", "50,000 edges, s", "Peak MB"
    table(header, command_row, [x for x in commands if {f"hopkit-{x}", "commands"} & {*wanted}])


if __name__ == "__main__":
    main()
