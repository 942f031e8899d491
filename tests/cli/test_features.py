import io
import json

import pandas as pd
import pytest

ROADS = "from,to,km,type / a,b,1,lane / b,c,1,lane / a,c,5,ferry / c,d,1,lane"


def table(printed):
    return pd.read_csv(io.StringIO(printed.out))


def test_the_default_set_is_named(hopkit, write):
    printed = hopkit("features", write(ROADS))
    assert {"node", "betweenness_centrality", "degree_ferry", "orbit_14"} <= set(table(printed))
    assert "Computed degree, average_neighbor_degree" in printed.err


def test_options_reach_the_measures(hopkit, write):
    options = "--distance", "km", "--option", "normalized=false", "--option", "personalization=d"
    result = table(hopkit("features", write(ROADS), "-m", "betweenness", "pagerank", *options))
    assert result["betweenness"].tolist() == [0, 2, 2, 0]
    assert result["pagerank"][3] > result["pagerank"][0]
    result = table(hopkit("features", write(ROADS), "-m", "graphlet_degree_vectors", "--size", 5))
    assert result.shape == (4, 74)


def test_edge_measures(hopkit, write):
    result = table(hopkit("features", write("user,item / 1,1 / 1,2"), "-m", "edge_orbits"))
    assert result.iloc[:, :3].to_dict("list") == {
        "source": [1, 1],
        "target": [1, 2],
        "edge_orbit_0": [1, 1],
    }


def test_similar(hopkit, write):
    printed = hopkit("similar", write(ROADS), "--node", "a", "--top", 1)
    assert printed.out.split() == ["node,similarity", "b,1"]
    assert json.loads(hopkit("similar", write(ROADS), "--node", "a", "--json").out)["similar"][
        0
    ] == ["b", 1]


def test_the_two_catalogues(hopkit):
    assert table(hopkit("orbits")).set_index("orbit").loc[72, "name"] == "5-clique"
    assert "katz_centrality (of each node)\n" in hopkit("measures").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-m", "triangles", "--directed"], "without --directed"),
        (["-m", "katz", "--option", "alpha=2"], "alpha must be below"),
        (["-m", "closeness", "--time-limit", "1e-9"], "estimate_closeness"),
        (["-m", "closeness", "--distance", "type"], "edge a-b has type lane"),
        (["-m", "degree", "--option", "weight"], "NAME=VALUE"),
        (["-m", "degree,edge_orbits"], "for each edge"),
    ],
)
def test_mistakes(hopkit, write, arguments, message):
    assert message in hopkit("features", write(ROADS), *arguments, status=2).err
