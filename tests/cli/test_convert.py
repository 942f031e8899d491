from pathlib import Path

import networkx as nx
import pytest

import hopkit as hk


def test_columns_are_attached_for_other_tools(hopkit, write, tmp_path):
    edges, more = write("from,to / a,b / b,c"), write("node,label / a,x / d,y", "labels.csv")
    options = "--measures", "degree,edge_betweenness", "--communities", "--attach", more
    hopkit("convert", edges, "-o", tmp_path / "g.graphml", *options)
    network = nx.read_graphml(tmp_path / "g.graphml")
    assert dict(network.nodes(data="degree")) == {"a": 1, "b": 2, "c": 1, "d": 0}
    assert network.nodes["d"] == {"label": "y", "degree": 0, "community": 1}
    assert network.edges["a", "b"] == {"edge_betweenness": pytest.approx(1 / 3)}
    assert (
        "1 node without edges" in hopkit("convert", tmp_path / "g.graphml", tmp_path / "g.csv").err
    )


def test_a_generated_bipartite_graph_reads_back(hopkit, tmp_path):
    hopkit("generate", "bipartite", "-n", 9, "-m", 9, "-p", 0.9, "-o", tmp_path / "g.csv")
    assert hk.read_graph(tmp_path / "g.csv").edges.equals(
        hk.random_bipartite_graph(9, 9, 0.9).edges
    )


@pytest.mark.parametrize("header", ["city,lat,lon", "city,y,x"])
def test_places_are_kilometres_apart(hopkit, write, header):
    path = write(f"{header} / London,51.507,-0.128 / Paris,48.857,2.352")
    metric = ["--metric", "haversine"] * ("x" in header)
    assert "London,Paris,343." in hopkit("generate", "knn", path, "-k", 1, *metric).out


def test_serial_numbers_are_no_coordinate(hopkit, write):
    path = write("sensor,a,b / 7,0.5,0.5 / 900,0.5,1.5")
    assert "7,900,1" in hopkit("generate", "knn", path, "-k", 1).out


@pytest.mark.parametrize("method", ["sgc", "sign"])
def test_an_encoder_keeps_its_weights_and_its_output_is_vectors(
    hopkit, write, method, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (
        write("from,to,s / a,b,1 / b,c,9", "e.csv"),
        write("node,age,size / a,1,2 / b,5,3 / c,2,8", "a.csv"),
    )
    given = "e.csv", "--attributes", "a.csv"
    hopkit(
        "embed", *given, "--weight", "s", "--method", method, "--save", "m.hopkit", "-o", "z.csv"
    )
    assert "fitted with weights" in hopkit("apply", "m.hopkit", *given, status=2).err
    assert hopkit("apply", "m.hopkit", *given, "--weight", "s").out == Path("z.csv").read_text()
    assert "Read 3 vectors" in hopkit("similar", "z.csv", "--node", "a").err
