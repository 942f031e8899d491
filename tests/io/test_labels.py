import pandas as pd
import pytest

import hopkit as hk
from tests.support import graph


@pytest.fixture
def labels(write):
    def labels(text, g=None, **options):
        g = g or graph("a b / b c / c 007")
        return hk.read_labels(write(text, "labels.csv"), g, **options).to_dict()

    return labels


@pytest.mark.parametrize(
    "text",
    [
        "a,x / b,y",
        "b\ty / a\tx / a\tx",
        "node,label / a,x / b,y / c,",
        "CLASS;Id / x;a / y;b",
        "Members /  / name,team / a, x / b, y",
        ",id,age,label / 0,a,3,x / 1,b,4,y",
    ],
)
def test_layouts(labels, text):
    assert list(labels(text).items()) == [("a", "x"), ("b", "y")]


def test_ids_match_by_text(labels, read):
    assert labels("007,x / a,y") == {"007": "x", "a": "y"}
    assert labels("1,x / 2,y", read("1 2 / 2 z")) == {"1": "x", "2": "y"}
    assert labels("1,x / 2,y / 02,z", read("1 2")) == {"02": "z", "1": "x", "2": "y"}


def test_labels_are_names_too(labels):
    assert labels("a,1 / b,2 / c,NA") == {"a": 1, "b": 2}
    assert labels("a,01 / b,1") == {"a": "01", "b": "1"}
    assert labels("a,NA / b,EU") == {"a": "NA", "b": "EU"}
    assert labels("a,NA / b,red / c,None / 007,NaN") == {"b": "red", "c": "None"}


def test_several_rows_give_several_labels(labels):
    assert labels("a,y / b,x / a,x") == {"a": ["x", "y"], "b": ["x"]}


def test_parquet_with_lists_or_with_ids_in_its_index(read, tmp_path):
    path, g = tmp_path / "labels.parquet", read("0 1 / 1 2")
    pd.DataFrame({"label": [["x", "y"], ["x"]]}, pd.RangeIndex(2, name="node")).to_parquet(path)
    assert hk.read_labels(path, g).to_dict() == {0: ["x", "y"], 1: ["x"]}
    pd.DataFrame({"label": ["x", "y", "x"]}, [2, 0, 1]).to_parquet(path)
    assert hk.read_labels(path, g).to_dict() == {0: "y", 1: "x", 2: "x"}


def test_the_side_of_a_bipartite_graph(labels, read):
    g = read("user,movie / 1,1 / 2,5")
    assert labels("movieId,genre / 1,x / 5,y", g) == {("target", 1): "x", ("target", 5): "y"}
    assert labels("side,node,label / source,1,x", g) == {("source", 1): "x"}
    assert labels("2,x / 5,y", g) == {("source", 2): "x", ("target", 5): "y"}
    with pytest.raises(hk.HopkitError, match="either side"):
        labels("1,x", g)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("node,label / A,x / B,y / c,x", r"labels.csv: 2 of 3 ids match no node \('A', 'B'\)"),
        ("node,label", "no labels"),
        ("node,age,team / a,3,x", "--label"),
        ("who,what / a,x", "--no-labels-header"),
        ("a,x / b", "line 2"),
    ],
)
def test_bad_files(labels, text, message):
    with pytest.raises(hk.HopkitError, match=message):
        labels(text)
