import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy import sparse

import hopkit as hk
from tests.kernels.oracles import shuffled
from tests.support import graph, networks


@given(networks(directed=False, weighted=False))
def test_the_powers_of_the_normalised_matrix(network):
    g, rows = hk.from_networkx(network), np.random.default_rng(0).normal(size=(len(network), 3))
    looped = np.maximum(g.to_scipy().toarray(), np.eye(g.n_nodes))
    matrix = looped / np.sqrt(np.outer(looped.sum(axis=1), looped.sum(axis=1)))
    right = np.hstack([np.linalg.matrix_power(matrix, hops) @ rows for hops in range(4)])
    for given_as in (np.array, sparse.coo_matrix):
        np.testing.assert_allclose(
            hk.SIGN(3).fit_transform(g, attributes=given_as(rows)), right, atol=1e-5
        )
        np.testing.assert_allclose(
            hk.SGC(3).fit_transform(g, attributes=given_as(rows)), right[:, 9:], atol=1e-5
        )


@pytest.mark.parametrize("n_components", [None, 2])
def test_an_unseen_graph_with_renamed_nodes_gets_the_same_rows(n_components):
    club = nx.karate_club_graph()
    nx.set_node_attributes(club, {node: node**0.5 for node in club}, "age")
    model = hk.SIGN(n_components=n_components).fit(hk.from_networkx(club.subgraph(range(5, 30))))
    other = shuffled(club)
    first, second = (model.transform(hk.from_networkx(x)) for x in (club, other))
    by_age = sorted(other, key=lambda node: other.nodes[node]["age"])
    np.testing.assert_allclose(first, second.loc[by_age], atol=1e-5)


def test_gaps_categories_and_missing_columns():
    g = graph("a b / c d")
    table = pd.DataFrame(
        {"age": [10, None, 50], "town": ["x", "x", "y"], "name": [*"pqr"]}, [*"abc"]
    )
    model = hk.SGC(0).fit(g, attributes=table)
    assert model.transform(g, table).to_dict("list") == {
        "age": [10, 30, 50, 30],
        "town=x": [1, 1, 0, 0],
    }
    with pytest.raises(hk.HopkitError, match="lack the columns 'town'"):
        model.transform(g, table[["age"]])
    with pytest.raises(hk.HopkitError, match="no attributes"):
        hk.SGC().fit(g)
