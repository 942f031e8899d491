import io
import json
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hopkit as hk
from tests.support import python

EXAMPLES = Path(__file__).parents[2] / "examples"
EDGES, LABELS = EXAMPLES / "synthetic-edges.csv", EXAMPLES / "synthetic-labels.csv"


def test_the_examples_are_what_their_script_makes(tmp_path):
    runpy.run_path(str(EXAMPLES / "make_synthetic.py"))["main"](tmp_path)
    for path in (EDGES, LABELS):
        assert (tmp_path / path.name).read_text() == path.read_text()


def test_predict_nodes(hopkit, tmp_path):
    printed = hopkit("predict-nodes", EDGES, "--labels", LABELS, "-o", tmp_path / "out.csv")
    table, known = pd.read_csv(tmp_path / "out.csv", index_col=0), pd.read_csv(LABELS, index_col=0)
    assert (printed.out, len(table)) == ("", 300)
    assert list(table) == ["label", "confidence", "known", "evidence"]
    assert table.loc[table["known"], "label"].equals(known["label"])
    assert table["confidence"].between(0.25, 1).all()
    assert (
        f"majority baseline {(majority := known['label'].value_counts().max() / 100):.3f}"
        in printed.err
    )
    summary = json.loads(hopkit("predict-nodes", EDGES, "--labels", LABELS, "--json").out)
    assert summary["score"] > 0.9
    assert (summary["majority_baseline"], summary["id_columns"]) == (majority, ["source", "target"])


def test_several_labels_and_rare_classes_are_mentioned(hopkit, write):
    labels = write(LABELS.read_text() + "p000,poker / newcomer,Poker", "labels.csv")
    printed = hopkit("predict-nodes", EDGES, "--labels", labels, "--features", "embedding,degree")
    table = pd.read_csv(io.StringIO(printed.out), index_col=0)
    assert (table.index.nunique(), (table.loc["p000", "label"] == "poker").sum()) == (301, 1)
    for words in (
        "joined as isolated",
        "Rare classes",
        "spelled alike",
        "threshold 0.5",
        "label count",
    ):
        assert words in printed.err


def test_info(hopkit, write):
    path = write("from,to,road km / a,b,1 / b,a,1 / c,c,2")
    summary = json.loads(hopkit("info", path, "--json").out)
    expected = {"n_nodes": 3, "n_edges": 2, "directed": False, "n_merged_rows": 1}
    assert summary | expected | {"n_components": 2} == summary
    assert "--weight 'road km'" in hopkit("info", path).out
    assert "(directed, weighted)" in hopkit("info", path, "--directed", "--weight", 2).out


def test_features(hopkit, write):
    printed = hopkit("features", write("user,item / 1,1 / 1,2"), "-m", "degree,clustering")
    expected = "side,node,degree,clustering source,1,2,0 target,1,1,0 target,2,1,0"
    assert printed.out.split() == expected.split()


def test_walks(hopkit, write, tmp_path):
    arguments = "walks", write("a b / b c / d b"), "--directed", "--n-walks", 1, "--length", 3
    assert hopkit(*arguments).out == "a b c\nb c\nc\nd b c\n"
    hopkit(*arguments, "-o", tmp_path / "w.csv")
    assert (tmp_path / "w.csv").read_text().split()[1:] == ["a,b,c", "b,c,", "c,,", "d,b,c"]
    hopkit("walks", EDGES, "-q", 2, "--n-walks", 200, "-o", tmp_path / "w.parquet")
    g = hk.read_graph(EDGES)
    expected = g.ids.to_numpy()[hk.random_walks(g, 200, q=2)]
    assert (pd.read_parquet(tmp_path / "w.parquet").to_numpy() == expected).all()


def test_embed_gives_what_python_does(hopkit, tmp_path):
    hopkit("embed", EDGES, "-d", 8, "--q", 0.5, "-o", tmp_path / "z.npz")
    expected = hk.Node2Vec(8, q=0.5).fit_transform(hk.read_graph(EDGES))
    assert np.array_equal(np.load(tmp_path / "z.npz")["vectors"], expected)


UNCOMPILED = """
import importlib, pkgutil, hopkit
from hopkit.engine.cache import LoopCache
names = [x.name for x in pkgutil.walk_packages(hopkit.__path__, "hopkit.") if "__" not in x.name]
values = [x for name in names for x in vars(importlib.import_module(name)).values()]
loops = [x for x in values if isinstance(getattr(x, "_cache", 0), LoopCache)]
inner = {name for x in values if hasattr(x, "py_func") for name in x.py_func.__code__.co_names}
print([x.__name__ for x in loops if not x.signatures and x.__name__ not in inner])
"""


def test_after_warmup_nothing_compiles(write):
    messy = write("from  to weight time / 1 2 1 5 / 2 1 2 6 / 2 3 0 7 / 3 3 1 8")
    commands = [
        ["predict-nodes", str(EDGES), "--labels", str(LABELS)],
        ["embed", str(messy), "-p", "0.5", "-q", "2", "--directed"],
        ["features", str(messy), "--directed"],
        ["info", str(messy)],
    ]
    start = "import sys; from hopkit.cli.main import run_command; sys.stderr = sys.stdout\n"
    assert python(start + "assert run_command(['warmup']) == 0" + UNCOMPILED).endswith("[]")
    printed = python(start + f"for c in {commands}: assert run_command([*c, '--progress']) == 0")
    assert not [line for line in printed.splitlines() if "Compiling" in line]


@pytest.mark.parametrize(
    ("edges", "arguments", "message"),
    [
        (None, ["embed"], "absent.csv: No such file"),
        (b"", ["embed"], "edges.txt is empty"),
        ("a b / c / b d", ["walks"], "edges.txt, line 2"),
        ("a b 1 / b c -1", ["features", "--weight", "2"], "line 2: edge b-c has weight -1"),
        ("a b 1 / b c nan", ["embed", "--weight", "2"], "line 2: edge b-c has weight nan"),
        ("a b / b c", ["predict-nodes", "--labels", LABELS], "100 of 100 ids match no node"),
        ("a b / b c", ["embed", "-p", "0"], "p must be a finite number above 0"),
        ("a b / b c", ["walks", "--p", "-1"], "p must be a finite number above 0"),
        ("a b / b c", ["embed", "--window", "wide"], "wide"),
        ("a b / b c", ["embed", "--colour"], "--colour"),
        ("a b / b c", ["predict-nodes"], "--labels"),
    ],
)
def test_a_mistake_is_one_line_and_keeps_the_output(hopkit, write, edges, arguments, message):
    output = write(b"earlier", "out.csv")
    path = output.with_name("absent.csv") if edges is None else write(edges)
    printed = hopkit(arguments[0], path, *arguments[1:], "-o", output, status=2)
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert message in printed.err
    assert output.read_text() == "earlier"


@pytest.mark.parametrize(
    ("name", "message"),
    [("edges.csv", "also an input"), ("z.docx", "must end in"), ("no/z.csv", "no folder")],
)
def test_a_bad_output_is_refused(hopkit, write, name, message):
    path = write("a b / b c", "edges.csv")
    assert message in hopkit("embed", path, "-o", path.parent / name, status=2).err


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes")
def test_a_closed_pipe_ends_quietly():
    command = [sys.executable, "-m", "hopkit", "walks", EDGES, "--n-walks", "500"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"p000 ")
        process.stdout.close()
        assert process.stderr.read() == b""
