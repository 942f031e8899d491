import numpy as np
import pandas as pd
import pytest

import hopkit as hk

TU = {"A": "1, 2 / 2, 1 / 1, 2 / 5, 6 / 6, 5", "graph_indicator": "1 / 1 / 1 / 2 / 3 / 3"}
EDGES = "graph,source,target,type,y / g1,a,b,-,yes / g1,b,c,=,yes / g2,a,b,-,no / g3,a,c,-,"


@pytest.fixture
def tu(write):
    def tu(suffix=".txt", **files):
        paths = [write(text, f"X_{name}{suffix}") for name, text in (TU | files).items()]
        return hk.read_graphs(paths[0].parent)

    return tu


@pytest.mark.parametrize("suffix", [".txt", ".txt.gz"])
def test_repeats_and_graphs_without_edges(tu, suffix):
    graphs, y = tu(suffix)
    assert (graphs.n_nodes.tolist(), graphs.n_edges.tolist(), y) == ([3, 1, 2], [1, 0, 1], None)
    assert [g.to_scipy().sum() for g in graphs] == [2, 0, 2]


def test_labels_and_attributes_follow_their_nodes(tu):
    graphs, y = tu(
        A="1, 3 / 3, 1",
        graph_indicator="2 / 1 / 2",
        node_labels="7 / 8 / 9",
        node_attributes="0.5, 1 / 1.5, 2 / 2.5, 3",
        edge_labels="4 / 4",
        graph_attributes="0.25 / 0.75",
    )
    assert y.tolist() == [0.25, 0.75]
    assert graphs[1].nodes.reset_index().to_numpy().tolist() == [[1, 7, 0.5, 1], [3, 9, 2.5, 3]]
    assert graphs[1].edges.to_numpy().tolist() == [[1, 3, 4]]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"A": "1, 2 / 3, 4"}, r"X_A.txt, line 2: this edge joins two graphs"),
        ({"A": "1, 2 / 6, 7"}, r"X_A.txt, line 2: 7 is not a node number from 1 to 6"),
        ({"A": "0, 1"}, r"line 1: 0 is not a node number"),
        ({"A": "1, 2 / 2, x"}, r"line 2: 'x' is not a number"),
        ({"A": "1, 2, 3"}, r"X_A.txt has 3 columns"),
        ({"node_labels": "1 / 2"}, r"X_node_labels.txt has 2 rows, and there are 6 nodes"),
        ({"edge_labels": "1"}, r"X_edge_labels.txt has 1 rows, and there are 5 edges"),
        ({"graph_labels": "1 / 2"}, r"X_graph_labels.txt has 2 rows, and there are 3 graphs"),
        ({"graph_indicator": "1 / 1 / 1 / 2 / 3 / 4000000000"}, r"not a graph number"),
        ({"graph_indicator": ""}, r"X_graph_indicator.txt is empty"),
        ({"node_labels": ""}, r"X_node_labels.txt is empty"),
    ],
)
def test_inconsistent_files_are_named(tu, files, message):
    with pytest.raises(hk.HopkitError, match=message):
        tu(**files)


def test_a_folder_further_down_with_several_targets(tu, tmp_path):
    tu(graph_labels="1 / 0 / 1", graph_attributes="1, 4.5 / 2, 5.5 / 3, 6.5")
    files = list(tmp_path.iterdir())
    (raw := tmp_path / "X/raw").mkdir(parents=True)
    for path in files:
        path.rename(raw / path.name)
    (raw / "._X_A.txt").write_bytes(bytes(9))
    assert hk.read_graphs(tmp_path)[1].tolist() == [1, 0, 1]
    assert hk.read_graphs(tmp_path, label=1)[1].tolist() == [4.5, 5.5, 6.5]


def test_columns_that_could_give_the_answer_away_are_left_out(write):
    rows = [
        f"{2 * at + end},{at},0,{end + 1},{at % 2},c{at % 2},{at / 7},{end}"
        for at in range(12)
        for end in (0, 1)
    ]
    path = write(" / ".join(["Unnamed: 0,graph,source,target,y,label,potency,length", *rows]))
    nodes = write(
        " / ".join(["graph,node,y", *(f"{at // 2},{at % 2},{at // 2 % 2}" for at in range(24))]),
        "nodes.csv",
    )
    graphs, _ = hk.read_graphs(path, label="y", nodes=nodes)
    assert (list(graphs[0].edge_attributes), list(graphs[0].nodes)) == (["length"], [])


@pytest.mark.parametrize(
    ("header", "ids", "y"),
    [
        ("mol,CID,Class", ["m1", "m2"], [1, 0]),
        ("smiles,compound_id,valid", ["m1", "m2"], [1, 0]),
        ("Standard SMILES,CMPD_CHEMBLID,exp", ["m1", "m2"], [1, 0]),
        ("smiles,target,pIC50", [0, 1], None),
    ],
)
def test_the_columns_of_a_table_of_molecules(write, header, ids, y):
    pytest.importorskip("rdkit")
    graphs, found = hk.read_graphs(write(f"{header} / CC,m1,1 / CO,m2,0"))
    assert (graphs.ids.tolist(), found if found is None else found.tolist()) == (ids, y)


def test_the_public_sets(data):
    graphs, y = hk.read_graphs(data / "graphs/MUTAG")
    assert (len(graphs), graphs.n_nodes.sum(), graphs.n_edges.sum()) == (188, 3371, 3721)
    assert (y == 1).sum() == 125


@pytest.mark.parametrize(
    "text",
    [
        EDGES,
        EDGES.replace(",", ";").replace("graph;", "Graph ID;"),
        "My molecules /  / " + EDGES.replace(" / g2", " /  / g2"),
        "y,Target,Source,graph,type / no,b,a,g2,- / yes,c,b,g1,= / ,c,a,g3,- / yes,b,a,g1,-",
    ],
)
def test_an_edge_table_with_a_graph_column(write, text):
    graphs, y = hk.read_graphs(write(text))
    assert (graphs.ids.tolist(), y.tolist()) == (["g1", "g2", "g3"], ["yes", "no", None])
    assert graphs[0].edges.to_numpy().tolist() == [["a", "b", "-"], ["b", "c", "="]]
    assert graphs[2].ids.tolist() == ["a", "c"]


def test_a_node_table_gives_labels_attributes_and_lone_nodes(write):
    nodes = write("graph,node,label,mass / g1,b,O,16 / g1,a,C,12 / g4,z,S,32", "nodes.csv")
    graphs, y = hk.read_graphs(write(EDGES), nodes=nodes)
    assert (graphs.n_nodes.tolist(), y.tolist()) == ([3, 2, 2, 1], ["yes", "no", None, None])
    assert graphs[0].nodes.loc[["a", "b"]].to_numpy().tolist() == [["C", 12], ["O", 16]]


def test_a_node_table_that_matches_nothing_is_refused(write):
    nodes = write("graph,node,label / G1,a,C / G1,b,O", "nodes.csv")
    with pytest.raises(hk.HopkitError, match="match no"):
        hk.read_graphs(write(EDGES), nodes=nodes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source,target / a,b", "no column named smiles or graph"),
        ("graph,source,target,label / 1,a,b,x / 1,b,c,y", "graph 1 has several values"),
        ("graph,source,target", "no rows"),
    ],
)
def test_a_bad_edge_table(write, text, message):
    with pytest.raises(hk.HopkitError, match=message):
        hk.read_graphs(write(text))


def test_smiles(write, tmp_path):
    pytest.importorskip("rdkit")
    path = write("name,SMILES,logp / acid,CC(=O)O,-0.2 / ring,c1ccccc1,2.1 / salt,[Na+].[Cl-],")
    pd.read_csv(path).to_parquet(tmp_path / "m.parquet")
    for graphs, y in map(hk.read_graphs, (path, tmp_path / "m.parquet")):
        assert (graphs.ids.tolist(), y.tolist()) == (["acid", "ring", "salt"], [-0.2, 2.1, None])
        assert graphs[0].nodes["label"].tolist() == [*"CCOO"]
        assert graphs[0].edges["label"].tolist() == ["single", "double", "single"]
        assert np.array_equal(graphs[2].nodes["charge"], [1, -1])
    assert hk.find_duplicates(hk.from_smiles(["OCC", "COC", "CCO"])) == [[0, 2]]
    with pytest.raises(hk.HopkitError, match=r"line 3: 'C1CC' is not valid SMILES"):
        hk.read_graphs(write("smiles,y / CC,1 / C1CC,0"))


@pytest.mark.parametrize(
    "text", ["CCO an alcohol / CC=O ethanal", "CCO\tan alcohol / CC=O\tethanal"]
)
def test_a_smi_file_needs_no_header(write, text):
    pytest.importorskip("rdkit")
    graphs, y = hk.read_graphs(write(text, "new.smi"))
    assert (graphs.ids.tolist(), graphs.n_nodes.tolist(), y) == (
        ["an alcohol", "ethanal"],
        [3, 3],
        None,
    )
