import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hopkit as hk
from tests.support import graph, networks

TIMED = "from,to,time / a,b,1 / b,c,2 / c,d,3 / a,c,3 / b,a,4 / b,d,5 / d,e,10"
DATED = "from,to,time / a,b,2020-01-05 / b,c,2020-08-01 / a,c,2020-10-01"


def unordered(table):
    return {frozenset(pair) for pair in zip(table["source"], table["target"], strict=True)}


def named(table):
    return sorted("".join(sorted(pair)) for pair in unordered(table))


@given(networks(fewest_nodes=8), st.sampled_from(["uniform", "degree", "source"]), st.booleans())
def test_a_random_split_parts_the_pairs_and_draws_true_non_edges(network, kind, connected):
    nx.add_cycle(network, network)
    g = hk.from_networkx(network)
    split = hk.split_edges(g, 1, negatives=kind, connected=connected)
    assert unordered(split.train.edges) | unordered(split.test) == unordered(g.edges)
    assert not unordered(split.train.edges) & unordered(split.test)
    assert not any(
        network.has_edge(*pair) or pair[0] == pair[1] for pair in split.negatives.to_numpy()
    )
    assert split.train.ids.equals(g.ids)
    assert not connected or not hk.connected_components(split.train).any()


@pytest.mark.parametrize("directed", [False, True])
def test_no_reverse_of_a_test_edge_is_trained_on(read, directed):
    rows = [f"{node} {(node + step) % 6}" for node in range(6) for step in (1, 5)]
    g = read(" / ".join(rows), directed=directed)
    for seed in range(10):
        split = hk.split_edges(g, 1 / 3, random_state=seed)
        assert not unordered(split.test) & unordered(split.train.edges)
        assert (len(unordered(split.test)), len(unordered(split.train.edges))) == (2, 4)
    split = hk.split_edges(hk.from_networkx(nx.complete_graph(9).to_directed()), 1, by="user")
    assert not unordered(split.test) & unordered(split.train.edges)


def test_a_negative_is_never_a_test_positive():
    g, held = graph("a b / b c / c d / d a / a c"), [("a", "c")]
    for seed in range(10):
        assert named(hk.split_edges(g, test_pairs=held, random_state=seed).negatives) == ["bd"]
    for options in ({"n_negatives": 2}, {"n_negatives": 1, "validation_size": 1}):
        with pytest.raises(hk.HopkitError, match="only 1 exists"):
            hk.split_edges(g, test_pairs=held, **options)
    assert named(hk.split_edges(g, test_pairs=held, negatives=[("d", "b")]).negatives) == ["bd"]
    with pytest.raises(hk.HopkitError, match="is an edge of the graph"):
        hk.split_edges(g, test_pairs=held, negatives=held)


def test_keeping_the_graph_connected():
    g = graph("a b / b c / c a / c d / d e")
    held = {named(hk.split_edges(g, 1, connected=True, random_state=x).test)[0] for x in range(30)}
    assert held == {"ab", "ac", "bc"}
    with pytest.raises(hk.HopkitError, match="at most 1 can go"):
        hk.split_edges(g, 2, connected=True)


def test_negatives_of_a_bipartite_graph_cross_it(read):
    g = read("user,item / u1,i1 / u1,i2 / u2,i1")
    assert hk.split_edges(g, 1).negatives.to_numpy().tolist() == [["u2", "i2"]]
    assert hk.link_features(
        g, hk.non_edges(g), ["common_neighbors", "paths3"]
    ).to_numpy().tolist() == [[0, 1]]


def test_a_split_by_time(read):
    split = hk.split_edges(read(TIMED), cutoff=3)
    assert (named(split.train.edges), list(split.train.ids)) == (
        ["ab", "ac", "bc", "cd"],
        list("abcd"),
    )
    tables = split.test, split.negatives, split.repeats, split.newcomers
    assert list(map(named, tables)) == [["bd"], ["ad"], ["ab"], ["de"]]
    assert split.train.events["time"].max() == 3
    for share in (0.3, 0.45, 0.55):  # the last would fall between the two rows at time 3
        assert hk.split_edges(read(TIMED), share).train.events["time"].tolist()[:4] == [1, 2, 3, 3]


def test_times_that_differ_in_their_nineteenth_digit_and_dates(read):
    for early, late in ((1700000000000000001, 1700000000000000002), ("2024-01-05", "2024-02-01")):
        g = read(f"from,to,time / a,b,{early} / b,c,{early} / a,c,{late}")
        assert (
            named(hk.split_edges(g).test) == named(hk.split_edges(g, cutoff=early).test) == ["ac"]
        )


def test_each_users_last_rows(read):
    rows = [f"u,{item},{item}" for item in range(5)] + ["v,0,9", "v,1,8", "w,2,1", "x,1,3", "x,2,3"]
    split = hk.split_edges(read(" / ".join(["user,item,time", *rows])), 0.4, by="user")
    assert sorted(split.test.sum(axis=1)) == ["u3", "u4", "v0"]


def test_validation_is_apart_from_both():
    split = hk.split_edges(
        hk.from_networkx(nx.gnm_random_graph(30, 200, 0)), 0.2, validation_size=0.25
    )
    tables = (
        split.train.edges,
        split.test,
        split.negatives,
        split.validation.test,
        split.validation.negatives,
    )
    assert list(map(len, tables)) == [120, 40, 40, 40, 40]
    assert len(unordered(pd.concat(tables))) == 280


def test_the_kinds_of_negatives():
    g = hk.from_networkx(nx.barabasi_albert_graph(3000, 3, seed=0))
    splits = {
        kind: hk.split_edges(g, 0.3, negatives=kind) for kind in ("uniform", "degree", "source")
    }

    def mean_log_degree(table):
        return np.log(hk.degree(g)[table.to_numpy().ravel()]).mean()

    assert mean_log_degree(splits["uniform"].negatives) == pytest.approx(
        np.log(hk.degree(g)).mean(), abs=0.04
    )
    assert mean_log_degree(splits["degree"].negatives) == pytest.approx(
        mean_log_degree(g.edges), abs=0.08
    )
    assert splits["source"].negatives["source"].equals(splits["source"].test["source"])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a b / b c", {"test_size": 2}, "leave one to train on"),
        ("a b / b c", {"test_size": 1.5}, "share between 0 and 1"),
        ("a b / b c", {"by": "time"}, "needs times"),
        ("a b / b c", {"test_pairs": [("a", "c")]}, "is not an edge"),
        ("from,to,time / a,b,1 / b,c,1", {}, "same time"),
        (TIMED, {"cutoff": 5}, "0 new pairs"),
        (TIMED, {"cutoff": "soon"}, "cannot be compared"),
        (DATED, {"cutoff": "01/09/2020"}, "day first or month first"),
        (DATED, {"cutoff": "01.09.2020"}, "day first or month first"),
        (DATED, {"cutoff": 20200901}, "the times are dates"),
    ],
)
def test_impossible_splits(read, text, options, message):
    with pytest.raises(hk.HopkitError, match=message):
        hk.split_edges(read(text), **options)


@pytest.mark.parametrize("cutoff", ["2020-09-01", "13/09/2020", "09/09/2020", "1 Sep 2020"])
def test_a_cutoff_with_one_reading(read, cutoff):
    assert named(hk.split_edges(read(DATED), cutoff=cutoff).test) == ["ac"]
