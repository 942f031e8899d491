import io
import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import hopkit as hk

EDGES = nx.to_pandas_edgelist(nx.powerlaw_cluster_graph(150, 3, 0.7, seed=0))


def table(printed):
    return pd.read_csv(io.StringIO(printed.out))


def test_predict_links(hopkit, write):
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(
        np.random.default_rng(0).permutation(len(EDGES)), "D"
    )
    path = write(EDGES.assign(when=dates.strftime("%d/%m/%Y")).to_csv(index=False))
    printed = hopkit("predict-links", path, "--time", "when", "--top", 3)
    expected = hk.LinkPredictor(k=3).fit(hk.read_graph(path, time="when")).top_links(3)
    assert table(printed).drop(columns="score").equals(expected.drop(columns="score"))
    for words in ("hidden by time", "chosen", "newcomer", "repeat", "users", "distinct nodes"):
        assert words in printed.err
    summary = json.loads(
        hopkit("predict-links", path, "--metric", "auc", "--overall", "--json").out
    )
    assert summary["score"] == summary["scores"][summary["method"]]["auc"] > 0.6


def test_recommend_takes_two_sides_whatever_the_header(hopkit, write):
    ratings = write("1,1,5 / 1,2,5 / 2,1,5 / 2,3,1 / 3,1,4 / 3,3,5 / 3,2,4")
    names = write("id,year,title / 1,1,One / 2,2,=Two / 3,3,Three", "n.csv")
    users = write("user / 9", "u.csv")
    printed = hopkit(
        "recommend", ratings, "--rating", "column_2", "--names", names, "--nodes", users
    )
    result = table(printed)
    assert list(result) == ["source", "target", "score", "reason", "name"]
    assert result[["source", "name"]].to_numpy().tolist()[:3] == [
        [1, "Three"],
        [2, "'=Two"],
        [9, "One"],
    ]
    assert "at least 4" in printed.err


def test_predict_edges(hopkit, write):
    effects = np.where(EDGES["source"] < 10, "rash", "nausea").astype(object)
    effects[::10] = None
    path = write(EDGES.assign(effect=effects)[["effect", "source", "target"]].to_csv(index=False))
    printed = hopkit(
        "predict-edges", path, "--label", "effect", "--pairs", write("from,to / 0,149", "p.csv")
    )
    result = table(printed)
    assert list(result) == ["source", "target", "label", "confidence", "known"]
    assert (~result["known"]).sum() == len(effects[::10]) + 1
    assert ((result["label"] == "rash") == (result["source"] < 10))[~result["known"]].mean() > 0.8
    assert "majority baseline" in printed.err


def test_predict_edges_of_numbers_and_signs(hopkit, write):
    path = write(EDGES.assign(weight=EDGES["source"] - 20.5).to_csv(index=False) + "0,149,")
    result = table(hopkit("predict-edges", path, "--label", "weight"))
    assert result["value"].iloc[-1] < 0
    assert result["known"].tolist() == [True] * len(EDGES) + [False]
    signs = table(hopkit("predict-edges", path, "--label", "weight", "--task", "sign"))
    assert signs["label"].iloc[-1] == "negative"


def test_labels_that_differ_by_direction_are_pointed_out(hopkit, write):
    path = write("source,target,vote / a,b,1 / b,a,-1 / b,c,1 / c,b,1 / c,d,-1 / d,e,1")
    told = [hopkit("predict-edges", path, "--label", "vote", *x).err for x in ([], ["--directed"])]
    assert ["1 pair with other labels in reverse" in text for text in told] == [True, False]


def test_a_first_pair_of_known_nodes_is_data(hopkit, write):
    pairs = write("a,c / b,d", "pairs.csv")
    printed = hopkit("features", write("a b / b c / c d"), "--pairs", pairs, "-m", "jaccard")
    assert printed.out.split() == ["source,target,jaccard", "a,c,0.5", "b,d,0.5"]


def test_features_of_pairs(hopkit, write):
    pairs = write("Target;Source / c;a", "pairs.csv")
    printed = hopkit(
        "features",
        write("a b / b c"),
        "--pairs",
        pairs,
        "-m",
        "jaccard,katz",
        "--option",
        "max_length=2",
        "--option",
        "beta=0.5",
    )
    assert printed.out.split() == ["source,target,jaccard,katz", "a,c,1,0.25"]


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        (
            "from,to,when / a,b,01/02/2024",
            ["predict-links", "--time", "when"],
            "day first or month",
        ),
        ("a b / b c", ["predict-links", "--sources", "q"], "no node 'q'"),
        ("a b / b c", ["predict-links", "--top", "0"], "--top"),
        ("a b / b c", ["predict-links", "--min-rating", "3"], "--rating"),
        ("a b / b c", ["features", "-m", "jaccard"], "--pairs"),
        ("from,to / a,b", ["predict-edges", "--label", "effect"], "no .*column 'effect'"),
    ],
)
def test_mistakes(hopkit, write, text, arguments, message):
    assert (
        pd.Series(hopkit(arguments[0], write(text), *arguments[1:], status=2).err)
        .str.contains(message)
        .all()
    )
