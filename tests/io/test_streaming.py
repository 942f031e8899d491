"""The streamed graph must equal the one that is read whole."""

import os
import subprocess
import sys
import time
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from pandas.testing import assert_frame_equal

import hopkit as hk
from hopkit.cli import predict_links
from hopkit.cli.main import run_command
from hopkit.io import conversion, pairs, streaming
from tests.support import python

RNG = np.random.default_rng(0)
ROWS = pd.DataFrame(RNG.integers(-3, 22, (400, 2)), columns=["source", "target"])
WEIGHTS, LATE = RNG.choice([0.1, 0.7, 3], 400), np.arange(400) == 390
TABLES = {
    "plain": ROWS,
    "no repeats": ROWS[ROWS["source"] < ROWS["target"]].drop_duplicates().assign(note="x"),
    "weights": ROWS.assign(weight=WEIGHTS),
    "text from a late row on": ROWS.astype(str).mask(
        np.outer(LATE, [1, 0]) > 0, 'Zoë, "the\nthird"'
    ),
    "two sides": ROWS.set_axis(["user", "item"], axis=1).assign(stars=RNG.integers(5, size=400)),
    "times": ROWS.assign(
        weight=WEIGHTS, time=pd.to_datetime(RNG.integers(3, size=400), unit="D").astype(str)
    ),
    "late gaps and words": ROWS.assign(
        gap=pd.Series(range(400), dtype="Int64").mask(LATE),
        word=np.where(LATE, "x", "1.50"),
        rare=np.where(LATE, "y", None),
    ),
    "NA at first": ROWS.assign(
        score=np.where(np.arange(400) < 200, "NA", "2"), place=np.where(LATE, "EU", "NA")
    ),
    "days first, told late": ROWS.assign(time=np.where(LATE, "13/02/2024", "01/02/2024")),
    "Gephi": ROWS.assign(Type="Directed"),
}


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(conversion, "BYTES_PER_BYTE", 10**9)
    monkeypatch.setattr(streaming, "LARGEST_BLOCK", 700)
    monkeypatch.setattr(streaming, "ROW_SHARE", 1e-6)


def check(path, **options):
    ours = hk.convert(path, path.with_name("g.hopkit"), memory_limit="200MB", **options)
    right = hk.read_graph(path, **options)
    assert (repr(ours), ours.n_merged) == (repr(right), right.n_merged)
    assert ours.ids.equals(right.ids)
    assert all(map(np.array_equal, ours.csr, right.csr))
    assert (ours.events is None) == (right.events is None)
    for name in ["edges", "events"][: 1 + (right.events is not None)]:
        tables = (getattr(x, name).astype(object) for x in (ours, right))
        assert_frame_equal(*(x.where(x.notna(), None) for x in tables), check_exact=True)
    assert not list(path.parent.glob(".hopkit*"))


@pytest.mark.parametrize("directed", [None, True])
@pytest.mark.parametrize("name", TABLES)
def test_text(tmp_path, name, directed):
    TABLES[name].to_csv(tmp_path / "e.csv.gz", index=False)
    check(tmp_path / "e.csv.gz", directed=directed)


def test_parquet_columns_keep_their_values(tmp_path):
    rows = TABLES["no repeats"].reset_index(drop=True)
    rows = rows.astype({"source": float, "target": float}).assign(
        price=Decimal("2.50"),
        raw=b"\xff",
        time=pd.Timestamp("2024-01-01", tz="Europe/Paris"),
        vector=list(RNG.random((len(rows), 3))),
    )
    rows.to_parquet(tmp_path / "e.parquet")
    edges = hk.convert(tmp_path / "e.parquet", tmp_path / "g.hopkit", memory_limit="200MB").edges
    rows = rows.sort_values(["source", "target"])
    for name in ("source", "price", "raw"):
        assert edges[name].tolist() == rows[name].tolist()
    assert edges["vector"].tolist() == [x.tolist() for x in rows["vector"]]
    assert str(edges["time"][0]) == "2024-01-01 00:00:00+01:00"


def test_a_pipe_is_refused_under_a_limit(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(hk.HopkitError, match="may not fit"):
        hk.convert(tmp_path / "pipe", tmp_path / "g.hopkit", memory_limit="200MB")


def test_a_terminated_command_leaves_no_draft(tmp_path):
    line = [
        "walks",
        "examples/synthetic-edges.csv",
        "--n-walks",
        "100000",
        "-o",
        tmp_path / "w.txt",
    ]
    with subprocess.Popen([sys.executable, "-m", "hopkit", *line]) as process:
        while not list(tmp_path.iterdir()) and process.poll() is None:
            time.sleep(0.01)
        process.terminate()
    assert (process.returncode, list(tmp_path.iterdir())) == (143, [])


@pytest.mark.parametrize("rule", ["mean", "min", "first", "last"])
def test_rules_for_repeats_without_a_header(tmp_path, rule):
    text = TABLES["weights"].to_csv(
        index=False, header=False, sep=" ", lineterminator="\r\n# x\r\n"
    )
    (tmp_path / "e.txt").write_bytes(text.encode("utf-16"))
    check(tmp_path / "e.txt", weight=2, duplicates=rule, encoding="utf-16")


@pytest.mark.parametrize("name", ["plain", "times", "text from a late row on"])
def test_a_folder_of_parquet_parts(tmp_path, name):
    (folder := tmp_path / "parts").mkdir()
    (folder / "_SUCCESS").touch()
    for at, rows in enumerate([slice(0), slice(150), slice(150, None)]):
        TABLES[name][rows].to_parquet(folder / f"part-{at}.parquet", index=False)
    check(folder)


@pytest.mark.parametrize(
    ("last", "options", "message"),
    [
        ("1,2,-1", {}, "line 402: edge 1-2 has weight -1"),
        ("1,2", {}, "line 402: '1,2' has 2 fields"),
        ("", {"duplicates": "error"}, "is a repeat"),
        ("", {"memory_limit": "1kb"}, "at least 100MB"),
        ("", {"memory_limit": "lots"}, "such as 500MB"),
    ],
)
def test_a_fault_is_named_and_the_earlier_file_kept(tmp_path, last, options, message):
    (tmp_path / "e.csv").write_text(TABLES["weights"].to_csv(index=False) + last)
    (tmp_path / "g.hopkit").write_text("earlier")
    with pytest.raises(hk.HopkitError, match=message):
        hk.convert(tmp_path / "e.csv", tmp_path / "g.hopkit", **options)
    assert (tmp_path / "g.hopkit").read_text() == "earlier"
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("line", ["features e.csv --pairs p.csv", "predict-links e.csv --top 3"])
def test_results_written_in_parts_are_those_written_whole(tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    hk.write_graph(hk.barabasi_albert_graph(150, 3), "e.csv")
    (ROWS + np.array([3, 40])).to_csv("p.csv", index=False)
    assert run_command([*line.split(), "-o", "whole.parquet"]) == 0
    monkeypatch.setattr(pairs, "BLOCK_BYTES", 500)
    monkeypatch.setattr(predict_links, "ROWS_AT_ONCE", 1)
    assert run_command([*line.split(), "-o", "parts.parquet"]) == 0
    assert pq.ParquetFile("parts.parquet").num_row_groups > 2
    assert pd.read_parquet("parts.parquet").equals(pd.read_parquet("whole.parquet"))


@pytest.mark.skipif(sys.platform == "win32", reason="it limits the size of a file")
def test_a_full_disk_keeps_the_earlier_file(tmp_path):
    hk.write_graph(hk.gnm_random_graph(2000, 20_000), tmp_path / "e.csv")
    lines = [
        "walks e.csv -o a.parquet",
        "features e.csv --pairs e.csv -o b.csv",
        "convert e.csv c.hopkit",
    ]
    for line in lines:
        (tmp_path / line.split()[-1]).write_text("earlier")
    code = f"""
import resource, sys
from hopkit.cli.main import run_command
from hopkit.io import conversion
conversion.BYTES_PER_BYTE, sys.stderr = 10**9, sys.stdout
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
assert [run_command(line.split()) for line in {lines}] == [2, 2, 2]
"""
    told = python(code, cwd=tmp_path).splitlines()
    assert [line.split(":")[2] for line in told] == [
        f" cannot write {x.split()[-1]}" for x in lines
    ]
    assert [x.read_text() for x in tmp_path.iterdir() if x.name != "e.csv"] == ["earlier"] * 3
