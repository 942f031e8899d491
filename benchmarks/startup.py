"""Whole commands, from the shell's point of view."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import datasets
from benchmarks.harness import Row, threads

EXAMPLES = Path(__file__).parents[1] / "examples"
README_JOB = ["predict-nodes", EXAMPLES / "synthetic-edges.csv"]
README_JOB += ["--labels", EXAMPLES / "synthetic-labels.csv"]


def command(arguments, cold=False):
    line = [Path(sys.executable).with_name("hopkit"), *arguments, f"--n-jobs={threads()}"]

    def job():
        with tempfile.TemporaryDirectory() as empty:
            environment = os.environ | ({"NUMBA_CACHE_DIR": empty} if cold else {})
            subprocess.run(line, env=environment, check=True, capture_output=True)

    if not cold:
        job()
    return job


def rows():
    lastfm = datasets.DATA / datasets.FILES["LastFM Asia"]
    cases = {
        "--help": (["--help"],),
        "README job, warm": (README_JOB,),
        "README job, cold": (README_JOB, True),
        "predict-nodes, LastFM Asia": (
            ["predict-nodes", lastfm, "--labels", lastfm.with_name("target.csv")],
        ),
        "embed, BlogCatalog": (["embed", datasets.DATA / datasets.FILES["BlogCatalog"]],),
        "report, Slashdot": (["report", datasets.DATA / datasets.FILES["Slashdot"]],),
    }
    return [Row(name, {"hopkit": command}, case) for name, case in cases.items()]
