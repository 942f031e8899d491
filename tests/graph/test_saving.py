import datetime
import os
import pickle
import struct

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given

import hopkit as hk
from hopkit.store import container
from hopkit.store.container import read_container, write_container
from tests.support import graph, networks


def assert_survives(g, path):
    g.save(path)
    again = hk.read_graph(path)
    pd.testing.assert_index_equal(again.ids, g.ids)
    pd.testing.assert_frame_equal(again.edges, g.edges)
    pd.testing.assert_frame_equal(again.nodes, g.nodes)
    assert (again.kind, again.n_merged) == (g.kind, g.n_merged)
    assert again.events is g.events or again.events.equals(g.events)


@given(networks(fewest_nodes=0))
def test_any_graph_survives(tmp_path, network):
    assert_survives(hk.from_networkx(network), tmp_path / "g.hopkit")


def test_sides_events_and_attributes_survive(read, tmp_path):
    g = read("user,item,time,note / 1,1,2020-01-01,é / 1,1,2021-01-01, / 2,x,2020-06-01,b")
    nodes = pd.DataFrame({"age": [3]}, pd.MultiIndex.from_tuples([("source", "1")]))
    assert_survives(g.with_nodes(nodes), tmp_path / "any.name")


def test_odd_ids_and_attributes_survive(tmp_path):
    network = nx.path_graph([(0, (1, "x")), "7", 7, 2**70, 0.5])
    network.nodes[7].update(tags=["a", 1], born=datetime.date(2001, 2, 3), extra={1: {2}})
    assert_survives(hk.from_networkx(network), tmp_path / "g.hopkit")


def test_a_column_of_any_dtype_comes_back_or_is_refused(tmp_path):
    table, path = pd.DataFrame({"source": [1, 2], "target": [2, 3]}), tmp_path / "g.hopkit"
    usual = {
        "kind": pd.Categorical(["x", None]),
        "big": pd.array([2**62 + 1, None], "Int64"),
        "when": pd.to_datetime(["2020-01-01", None]).tz_localize("Europe/Oslo"),
        "flag": pd.array([True, None], "boolean"),
    }
    assert_survives(hk.from_pandas(table.assign(**usual)), path)
    lists = pd.array([[1], [2, 3]], pd.ArrowDtype(pa.list_(pa.int64())))
    hk.from_pandas(table.assign(tags=lists)).save(path)
    assert hk.read_graph(path).edges["tags"].tolist() == [[1], [2, 3]]
    with pytest.raises(hk.HopkitError, match="cannot save Interval"):
        hk.from_pandas(table.assign(band=pd.cut([1, 2], 2))).save(path)


def test_what_cannot_be_saved_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "g.hopkit"
    path.write_text("earlier")
    with pytest.raises(hk.HopkitError, match="cannot save"):
        hk.from_networkx(nx.path_graph([object(), 1])).save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_arrays_lie_raw_and_aligned_in_the_file(tmp_path):
    g, path = hk.from_networkx(nx.karate_club_graph()), tmp_path / "g.hopkit"
    g.save(path)
    assert [path.read_bytes().find(array.tobytes()) % 64 for array in g.csr] == [0, 0, 0]


def test_damage_is_an_error_or_falls_on_padding(tmp_path):
    g, path = graph("a b 1 / b c 2"), tmp_path / "g.hopkit"
    g.save(path)
    whole, refused = path.read_bytes(), 0
    for at in range(0, len(whole), 7):
        for content in (whole[:at], whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]):
            path.write_bytes(content)
            try:
                assert hk.read_graph(path).edges.equals(g.edges)
            except hk.HopkitError:
                refused += 1
    assert refused > len(whole) / 7


@pytest.mark.parametrize("indices", [[1, 0, 9, 1], [1, 2, 0, 1], [2, 0, 2, 1]])
def test_unsound_arrays_with_good_checksums_are_refused(tmp_path, indices):
    path = tmp_path / "g.hopkit"
    graph("a b / b c").save(path)
    facts, arrays = read_container(path, "graph")
    write_container(path, "graph", facts, {**arrays} | {"indices": np.array(indices, np.uint32)})
    with pytest.raises(hk.HopkitError, match="damaged"):
        hk.degree(hk.read_graph(path))


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    path = tmp_path / "g.hopkit"
    graph("a b").save(path)
    path.write_bytes(path.read_bytes()[:8] + struct.pack("<I", 99) + path.read_bytes()[12:])
    with pytest.raises(hk.HopkitError, match=r"version 99.*upgrade"):
        hk.read_graph(path)


@pytest.fixture
def mapped(tmp_path, monkeypatch):
    monkeypatch.setattr(container, "SMALLEST_MAPPED", 0)
    monkeypatch.setattr(container, "LARGEST_CHECKED_AT_ONCE", 0)
    g = hk.from_networkx(nx.les_miserables_graph())
    g.save(tmp_path / "g.hopkit")
    return g, tmp_path / "g.hopkit"


def test_a_large_file_is_mapped_and_checked_before_use(mapped):
    g, path = mapped
    opened = hk.read_graph(path)
    assert (repr(opened), {*vars(opened)} & {"ids", "csr"}) == (repr(g), set())
    content = bytearray(path.read_bytes())
    content[content.find(g.csr.indices.tobytes())] ^= 1
    path.with_name("bad").write_bytes(content)
    damaged = hk.read_graph(path.with_name("bad"))
    with pytest.raises(hk.HopkitError, match="damaged"):
        hk.pagerank(damaged)
    hk.path_graph(2).save(path)  # the open graph keeps the file that it had
    assert hk.pagerank(opened).equals(hk.pagerank(g))
    assert pickle.loads(pickle.dumps(opened)).edges.equals(g.edges)
    hk.NodeClassifier(opened, "labels").fit(g.ids[:2], [0, 1]).save(path)
    assert hk.load(path).graph.edges.equals(g.edges)


def test_a_file_that_is_cut_short_before_or_after_opening_is_refused(mapped):
    opened = hk.read_graph(path := mapped[1])
    os.truncate(path, 2000)
    for use in (lambda: hk.pagerank(opened)), (lambda: hk.read_graph(path)):
        with pytest.raises(hk.HopkitError, match="cut short"):
            use()


def test_two_weights_for_one_edge_are_refused(tmp_path):
    graph("a b 2").save(path := tmp_path / "g.hopkit")
    facts, arrays = read_container(path, "graph")
    write_container(path, "graph", facts, {**arrays, "values": np.array([2.0, 3.0])})
    with pytest.raises(hk.HopkitError, match="damaged"):
        hk.degree(hk.read_graph(path))
