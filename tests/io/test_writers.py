import csv

import numpy as np
import pandas as pd
import pytest

import hopkit as hk
from hopkit.io import writers
from hopkit.store.atomic import atomic_write


def vectors(ids):
    values = np.random.default_rng(0).normal(size=(len(ids), 3)).astype(np.float32)
    return pd.DataFrame(values, pd.Index(ids, dtype=object, name="node"))


@pytest.mark.parametrize("name", ["z.csv", "z.tsv", "z.csv.gz", "z.parquet", "z.npz", "z.emb"])
def test_names_and_every_bit_survive(tmp_path, monkeypatch, name):
    monkeypatch.setattr(writers, "CELLS_AT_ONCE", 8)
    ids = ["007", "NA", 'é"', "#a,b", "18446744073709551615"] + ["Lyon, FR"] * (name != "z.emb")
    table, path = vectors(ids), tmp_path / name
    hk.write_embedding(table, path)
    if name == "z.npz":
        rows = np.load(path)
        names, values = rows["ids"], rows["vectors"]
    elif name == "z.emb":
        size, *lines = (line.split(" ") for line in path.read_text("utf-8").splitlines())
        assert size == ["5", "3"]
        names, values = [line[0] for line in lines], [line[1:] for line in lines]
    else:
        text = {"sep": "\t" if ".tsv" in name else ",", "dtype": str, "na_filter": False}
        rows = pd.read_parquet(path) if name == "z.parquet" else pd.read_csv(path, **text)
        names, values = rows["node"], rows.iloc[:, 1:]
    assert list(names) == ids
    assert np.array_equal(np.array(values, np.float32), table.to_numpy())


def test_word2vec_text_refuses_a_name_with_a_blank(tmp_path):
    with pytest.raises(hk.HopkitError, match="'New York'"):
        hk.write_embedding(vectors(["Oslo", "New York"]), tmp_path / "z.txt")
    assert not list(tmp_path.iterdir())


def test_formulas_stay_text_and_round_trip(tmp_path, read):
    ids = ["=1+1", "@SUM(A1)", "-2+cmd|x", "'=x", "@alice", "-1", "'tis", "# x"]
    path = tmp_path / "out.csv"
    writers.write_table(pd.DataFrame({"target": "hub"}, vectors(ids).index), path)
    cells = [row[0] for row in csv.reader(path.read_text().splitlines())]
    assert cells[1:] == ["'=1+1", "'@SUM(A1)", "'-2+cmd|x", "''=x", *ids[4:]]
    assert set(hk.read_graph(path).ids) == {"hub", *ids}


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("earlier")
    with pytest.raises(hk.HopkitError, match="No space"), atomic_write(path) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
