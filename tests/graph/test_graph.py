import pickle
from collections import Counter, defaultdict

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import hopkit as hk
from tests.support import graph, networks, pairs

ROWS = st.lists(st.tuples(st.integers(-2, 3), st.integers(-2, 3), st.sampled_from([0.1, 0.2, 7])))


def merged_naively(rows, directed):
    tallies = defaultdict(Counter)
    for source, target, weight in rows:
        edge = (source, target) if directed else (min(source, target), max(source, target))
        tallies[edge][weight, (source, target) == edge] += 1
    return {
        edge: sum(w * max(tally[w, True], tally[w, False]) for w in {w for w, _ in tally})
        for edge, tally in sorted(tallies.items())
    }


@given(ROWS, st.booleans(), st.randoms())
def test_rows_merge_as_defined_and_in_any_order(rows, directed, random):
    def build(rows):
        table = pd.DataFrame(rows, columns=["source", "target", "weight"])
        return hk.from_pandas(table, directed=directed)

    g, expected = build(rows), merged_naively(rows, directed)
    assert pairs(g) == list(expected)
    assert (g.n_edges, g.n_merged) == (len(expected), len(rows) - len(expected))
    if rows:
        assert g.edges["weight"].tolist() == pytest.approx(list(expected.values()))
    assert build(random.sample(rows, len(rows))).edges.equals(g.edges)


@given(networks())
def test_networkx_and_scipy_round_trips(network):
    g = hk.from_networkx(network)
    assert (g.n_nodes, g.n_edges) == (len(network), network.number_of_edges())
    assert nx.utils.graphs_equal(g.to_networkx(), network)
    matrix = nx.to_numpy_array(network)
    assert np.array_equal(g.to_scipy().toarray(), matrix)
    again = hk.from_scipy(sparse.coo_array(matrix), directed=g.directed)
    assert np.array_equal(again.to_scipy().toarray(), matrix)
    sums = matrix.sum(axis=1, keepdims=True)
    assert np.allclose(g.transition_matrix().toarray(), matrix / np.where(sums, sums, 1))


@given(networks(), st.sets(st.integers(0, 11)))
def test_subgraph_keeps_attributes(network, wanted):
    nx.set_node_attributes(network, {node: f"n{node}" for node in network}, "name")
    nx.set_edge_attributes(network, {edge: sum(edge) for edge in network.edges}, "km")
    kept = [node for node in reversed(list(network)) if node in wanted]
    part = hk.from_networkx(network).subgraph(kept)
    assert list(part.ids) == sorted(kept)
    assert nx.utils.graphs_equal(part.to_networkx(), network.subgraph(kept).copy())


@given(networks(directed=True))
def test_without_direction(network):
    g, matrix = hk.from_networkx(network), nx.to_numpy_array(network)
    both = matrix + matrix.T - np.diag(matrix.diagonal())
    expected = both if g.weighted else both > 0
    assert np.array_equal(g.without_direction().to_scipy().toarray(), expected)


def test_any_ids():
    ids = [(0, 1), "7", 7, 2.5, frozenset("ab")]
    g = hk.from_networkx(nx.path_graph(ids))
    assert list(g.ids) == ids
    assert g.positions([7, "7", (0, 1)]).tolist() == [2, 1, 0]
    assert hk.degree(g).tolist() == [1, 2, 2, 2, 1]


def test_ids_are_matched_by_text_and_an_unknown_one_is_named():
    g = hk.from_scipy(np.ones((9, 9)))
    assert g.positions(["7", 8]).tolist() == [7, 8]
    with pytest.raises(hk.HopkitError, match="'007'"):
        g.subgraph(["007"])


def test_a_graph_cannot_be_changed_through_what_it_takes_or_gives():
    table = pd.DataFrame({"source": [1], "target": [2], "weight": [3.0], "km": [4.0]})
    g = hk.from_pandas(table)
    table.loc[0] = 9
    edges = g.edges
    edges.loc[0] = 9
    g.to_scipy().data[:] = 9
    hk.degree(g).index.name = "other"
    assert (g.edges.to_numpy().tolist(), g.ids.name) == ([[1, 2, 3, 4]], "node")
    with pytest.raises(ValueError, match="read-only"):
        pickle.loads(pickle.dumps(g)).csr.indices[0] = 0
    with pytest.raises(AttributeError):
        g.directed = True


def test_bipartite_sides_keep_equal_ids_apart():
    g = hk.from_pandas(pd.DataFrame({"userId": [1, 1, 2], "movieId": [1, 2, 1]}))
    assert list(g.ids) == [("source", 1), ("source", 2), ("target", 1), ("target", 2)]
    assert pairs(g) == [(1, 1), (1, 2), (2, 1)]
    assert pairs(g.subgraph([("source", 1), ("target", "2")])) == [(1, 2)]
    assert pairs(g.with_nodes([("source", 0), ("target", 0)])) == pairs(g)
    assert hk.from_networkx(g.to_networkx()).ids.equals(g.ids)
    assert hk.from_scipy([[1, 0, 1]], bipartite=True).n_nodes == 4
    with pytest.raises(hk.HopkitError, match="side, id"):
        g.positions([1])


def test_a_new_text_id_turns_integer_ids_to_text():
    g = hk.from_pandas(pd.DataFrame({"from": [2, 10], "to": [10, 3], "weight": [5, 6]}))
    assert list(g.with_nodes(["007"]).ids) == ["007", "10", "2", "3"]
    assert g.with_nodes(["007"]).edges.to_numpy().tolist() == [["10", "2", 5], ["10", "3", 6]]


@pytest.mark.parametrize("dtype", ["category", "string", "string[pyarrow]", object])
def test_text_columns_of_any_dtype(dtype):
    g = hk.from_pandas(pd.DataFrame({"source": ["b", "a"], "target": ["c", "b"]}, dtype=dtype))
    assert (pairs(g), g.ids.dtype) == ([("a", "b"), ("b", "c")], object)


def test_integer_ids_of_any_dtype(tmp_path):
    table = pd.DataFrame({"source": [1, 2], "target": [2, 3]})
    for dtype in ("int64[pyarrow]", "UInt8", "uint64"):
        assert hk.from_pandas(table.astype(dtype)).ids.equals(pd.Index([1, 2, 3]))
    assert pairs(hk.from_pandas(table.assign(x=7, y=8).set_index(list(table)))) == [(1, 2), (2, 3)]
    assert hk.from_pandas(pd.DataFrame({"source": [1, "a"], "target": ["1", "b"]})).n_nodes == 3
    wide = hk.from_pandas(table.astype("uint64").replace(3, 2**63 + 1))
    hk.write_embedding(hk.degree(wide).to_frame(), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().split()[-1] == f"{2**63 + 1},1"


def test_a_node_table_may_hold_its_ids_in_a_column():
    g = hk.from_networkx(nx.path_graph(7))
    ages = g.with_nodes(pd.DataFrame({"Id": [6, 5], "age": [60, 50]})).nodes["age"]
    assert ages.dropna().to_dict() == {5: 50, 6: 60}
    with pytest.raises(hk.HopkitError, match="match no node"):
        graph("a b").with_nodes(pd.DataFrame({"age": [60, 50]}))


def test_masks_and_labelled_matrices():
    g = graph("a b / b c / c d")
    assert pairs(g.subgraph(hk.degree(g) > 1)) == [("b", "c")]
    assert pairs(hk.from_scipy(nx.to_pandas_adjacency(g.to_networkx()).iloc[:, ::-1])) == pairs(g)


def test_parallel_edges_of_a_multigraph_merge():
    network = nx.MultiGraph([(0, 1, {"weight": 2}), (1, 0, {"weight": 2}), (1, 2)])
    assert hk.from_networkx(network).edges["weight"].tolist() == [4, 1]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: hk.from_scipy([[0, 1], [2, 0]]), "directed=True"),
        (lambda: hk.from_scipy(np.ones((2, 3))), "bipartite=True"),
        (lambda: hk.from_scipy([[0, -1], [-1, 0]]), "has weight -1"),
        (lambda: hk.from_pandas(pd.DataFrame({"a": [1, None], "b": [2, 3]})), "row 1: an id is"),
        (lambda: hk.from_pandas(pd.DataFrame({"a": [1]})), "two columns"),
        (lambda: hk.pagerank(graph("a b"), weight="km"), "no attribute 'km'"),
        (lambda: hk.pagerank({0: [1]}), "not a dict"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(hk.HopkitError, match=message):
        make()


def test_long_integers_beside_a_gap_stay_apart():
    network = nx.path_graph(3)
    nx.set_node_attributes(network, {0: 2**60, 1: 2**60 + 1}, "label")
    assert hk.from_networkx(network).nodes["label"].tolist() == [2**60, 2**60 + 1, None]
