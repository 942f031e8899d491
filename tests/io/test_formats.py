import json
import lzma
import random
import sys

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest

import hopkit as hk
from tests.support import pairs, python

# A path a - b - c with weights 2 and 3, and d alone.
SAMPLES = {
    "g.graphml": """<?xml version="1.0"?><graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="w" for="edge" attr.name="weight" attr.type="double"><default>3</default></key>
<graph edgedefault="undirected"><node id="d"/><node id="a"/><node id="b"/><node id="c"/>
<edge source="a" target="b"><data key="w">2</data></edge><edge source="c" target="b"/>
</graph></graphml>""",
    "g.gexf": """<gexf xmlns="http://www.gexf.net/1.3"><graph><nodes><node id="a"/><node id="b"/>
<node id="c"/><node id="d"/></nodes><edges><edge source="a" target="b" weight="2.0"/>
<edge source="b" target="c" weight="3"/></edges></graph></gexf>""",
    "g.gml": """Creator "x"\ngraph [ node [ id 4 label "a" ] node [ id 5 label "b" ]
node [ id 6 label "c" ] node [ id 7 label "d" ] edge [ source 4 target 5 weight 2 ]
edge [ source 5 target 6 weight 3.0 ] ]""",
    "g.json": """{"nodes": [{"name": "a"}, {"name": "b"}, {"name": "c"}, {"name": "d"}], "links":
[{"source": 0, "target": 1, "weight": 2}, {"source": 1, "target": 2, "weight": 3}]}""",
    "g.net": '% x\r\n*Vertices 4\r\n1 "a"\r\n2 b\r\n3 "c"\r\n4 "d"\r\n'
    "*Arcs\r\n*Edges\r\n1 2 2\r\n2 3 3",
    "m.csv": "My network\n\n;a;b;c;d\na;0;2;0;0\nb;2,0;;3;0\nc;0;3;0;0\nd;0;0;0;0",
    "g.mtx": "%%MatrixMarket matrix coordinate real symmetric\n% x\n4 4 2\n2 1 2\n3 2 3",
    "g.graph": "% x\n4 2 1\n2 2\n1 2 3 3\n2 3\n\n",
    "g.gr": "c x\np edge 4 2\ne 1 2 2\ne 2 3 3\n",
}
OTHERS = {
    "out.x": "% asym posweighted\n% 2 3 3\n1 2 2\n2 3 3\n",
    "g.adjlist": "# x\na b\nb a c\nd\n",
    "g.sif": "a\tpp\tb\tc\nd\n",
    "l.net": "*Vertices 4 2\n*Edgeslist\n1 3 4\n2 3\n",
    "m.net": "*Vertices 2\n*Matrix\n0 1\n0 0\n",
    "g.csv": 'Source,Target,Type,Weight,time\na,"b, c",Directed,1,2020-01-01\n'
    "b,a,Undirected,2,2021-01-02\n",
}


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_each_format_gives_the_same_graph(write, name, suffix):
    g = hk.read_graph(write(SAMPLES[name].encode(), name + suffix))
    assert list(g.ids) in (list("abcd"), [1, 2, 3, 4])
    assert not g.directed
    assert g.to_scipy().toarray().tolist() == [[0, 2, 0, 0], [2, 0, 3, 0], [0, 3, 0, 0], [0] * 4]


@pytest.mark.parametrize("name", sorted({*SAMPLES} - {"g.graph"}))
def test_the_opening_tells_the_format_whatever_the_name(write, name):
    content = b"\xef\xbb\xbf" + SAMPLES[name].encode()
    assert hk.read_graph(write(lzma.compress(content), "graph.txt.xz")).n_nodes == 4


def test_directions_and_sides_come_from_the_syntax(write):
    def read(name, **options):
        return hk.read_graph(write(OTHERS[name].encode(), name), **options)

    assert read("out.x").kind == "directed, weighted"
    assert read("out.x", directed=False).kind == "undirected, weighted"
    assert (pairs(lists := read("g.adjlist")), lists.n_merged) == ([("a", "b"), ("b", "c")], 0)
    assert read("g.sif").edges.to_numpy().tolist() == [["a", "b", "pp"], ["a", "c", "pp"]]
    assert read("g.sif").n_nodes == 4
    assert (read("l.net").bipartite, pairs(read("l.net"))) == (True, [(1, 3), (1, 4), (2, 3)])
    assert (read("m.net").directed, pairs(read("m.net"))) == (True, [(1, 2)])
    assert pairs(read("g.csv")) == [("a", "b"), ("a", "b, c"), ("b", "a")]
    assert list(read("g.csv").edges) == ["source", "target", "weight", "time"]
    assert read("g.csv", directed=False).n_edges == 2
    assert hk.read_graph(write(SAMPLES["g.mtx"].encode(), "g.mtx"), directed=True).n_edges == 4


def test_a_matrix_may_be_directed_half_filled_or_have_two_sides(read):
    assert pairs(read(",a,b,c / a,0,1,0 / b,0,0,1 / c,0,0,0")) == [("a", "b"), ("b", "c")]
    assert read(",a,b,c / a,0,1,0 / b,0,0,1 / c,0,0,0").directed
    assert read(",a,b,c / a,,1,0 / b,,,1 / c,,,").kind == "undirected"
    sided = read(",x,y,z / a,1,0,1 / b,0,1,0")
    assert sided.bipartite
    assert pairs(sided) == [("a", "x"), ("a", "z"), ("b", "y")]


@pytest.mark.parametrize(
    "text",
    [
        ",A,B,C / a,0,2,0 / b,2,0,3 / c,0,3,0",
        "name,c,b,a, / a,0,2,0, / b,3,0,2, / c,0,3,0,",
        ",a,b,c,Total / a,0,2,0,2 / b,2,0,3,5 / c,0,3,0,3 / Total,2,5,3,10",
    ],
)
def test_a_matrix_as_people_type_it(read, text):
    assert read(text).edges.to_numpy().tolist() == [["a", "b", 2], ["b", "c", 3]]
    with pytest.raises(hk.HopkitError, match=r"'cc'.* not as both"):
        read(text.replace("/ c,", "/ cc,"))


@pytest.mark.parametrize(
    "text",
    [
        "0,1,2,3 / 0,1,1,0 / 1,0,1,0 / 1,1,0,1 / 0,0,1,0",
        "A,B,C,D / 0,1,1,0 / 1,0,1,0 / 1,1,0,1 / 0,0,1,0",
        "0 1 1 0 / 1 0 1 0 / 1 1 0 1 / 0 0 1 0",
        '"","V1","V2","V3","V4" / "1",0,1,1,0 / "2",1,0,1,0 / "3",1,1,0,1 / "4",0,0,1,0',
        '"a" "b" "c" "d" / "a" 0 1 1 0 / "b" 1 0 1 0 / "c" 1 1 0 1 / "d" 0 0 1 0',
        ",a,b,c,d / a,,x,x, / b,x,,x, / c,True,True,False,True / d,,,x,",
        '{"elements": [{"data": {"source": 1, "target": 2}}, {"data": {"source": 1, "target": 3}},'
        '{"data": {"source": 2, "target": 3}}, {"data": {"source": 3, "target": 4}}]}',
        '{"edges": [["a", "b"], ["a", "c"], ["b", "c"], ["c", "d"]]}',
        ",ego,alter / e1,1,2 / e2,1,3 / e3,2,3 / e4,3,4",
    ],
)
def test_one_graph_as_many_tools_write_it(read, text):
    assert read(text).to_scipy().toarray().tolist() == [
        [0, 1, 1, 0],
        [1, 0, 1, 0],
        [1, 1, 0, 1],
        [0, 0, 1, 0],
    ]


def test_a_matrix_with_names_on_the_left_only(read):
    text = nx.to_pandas_adjacency(nx.path_graph(7), dtype=int).to_csv(header=False)
    assert pairs(read(text)) == [(at, at + 1) for at in range(6)]


def test_other_tools_habits(write, tmp_path):
    network = nx.DiGraph()
    network.add_edge("a", "b", type="friend", time="slow", tags=["x", "y"])
    nx.write_gml(network, tmp_path / "g.gml")
    assert hk.read_graph(tmp_path / "g.gml").edges.iloc[0].tolist() == [
        "a",
        "b",
        "friend",
        "slow",
        ["x", "y"],
    ]
    del network.edges["a", "b"]["tags"]
    nx.write_gexf(network, tmp_path / "g.gexf")
    assert (g := hk.read_graph(tmp_path / "g.gexf")).directed
    assert g.edges["type"].tolist() == ["friend"]
    drawn = '<data key="d"><y:NodeLabel>Ann<y:LabelModel><y:M/></y:LabelModel></y:NodeLabel></data>'
    path = write(f'<graphml><graph><node id="n0">{drawn}</node></graph></graphml>', "y.graphml")
    assert hk.read_graph(path).nodes["label"].tolist() == ["Ann"]
    assert pairs(hk.read_graph(write("#note / a -> b c # friends", "g.adj"))) == [
        ("a", "b"),
        ("a", "c"),
    ]
    gephi = pd.DataFrame({"Source": [1, 2], "Target": [2, 1], "Type": ["Directed", None]})
    assert hk.as_graph(gephi).n_edges == 2


def test_columns_of_one_name_are_all_kept(tmp_path):
    g = hk.from_scipy(np.zeros((2, 2)))
    hk.write_graph(
        g,
        tmp_path / "g.xlsx",
        nodes=[pd.Series([5, 6], name="node"), pd.Series([1, 2]), pd.Series([3, 4])],
    )
    assert hk.read_graph(tmp_path / "g.xlsx").nodes.to_dict("list") == {
        "node_2": [5, 6],
        "value": [1, 2],
        "value_2": [3, 4],
    }


def test_a_row_of_totals_is_no_node(read, write):
    path = write("node,age,note / a,1.5,x / b,2,y / Total,3.5,", "t.csv")
    assert hk.read_targets(path, read("a b / b c")).to_dict() == {"age": {"a": 1.5, "b": 2}}


PUBLIC = """graphml/got-network.graphml 107 352 / graphml/political-books-network.graphml 105 441 /
gephi-csv/got-edges.csv 107 352 / gml/football.gml 115 613 / gml/polbooks.gml 105 441 /
gml/dolphins.gml 62 159 / gml/power.gml.gz 4941 6594 / gexf/us-airports.gexf 235 1297 /
gexf/lesmis.gexf 77 254 / pajek/dolphins.net 62 159 / pajek/USAir97.net 332 2126 /
pajek/football.net 35 118 / pajek/TinaMat.net 11 41 / pajek/TinaList.net 11 41 /
pajek/divorce.net 59 225 / mtx/chesapeake.mtx 39 170 / mtx/Ragusa16.mtx 24 81 /
metis/karate.graph 34 78 / metis/lesmis.graph 77 254 / metis/jazz.graph 198 2742 /
metis/hep-th.graph 8361 15751 / konect/out.foodweb-baydry 128 2137 / konect/out.dolphins 62 159 /
konect/out.arenas-jazz 198 2742 / konect/out.opsahl-powergrid 4941 6594 /
adjlist/karate.adjlist 34 78 / sif/galFiltered.sif 330 358 / emb/karate.edgelist 34 77 /
string/string_interactions.tsv.gz 101 3561 / ../large/road-ny/NY.gr.gz 264346 365050"""


@pytest.mark.parametrize("row", PUBLIC.replace("\n", " ").split(" / "))
def test_public_files_open_with_their_counts(data, row):
    name, *counts = row.split()
    g = hk.read_graph(data / "formats" / name)
    assert [g.n_nodes, g.n_edges] == list(map(int, counts))


def test_public_files_keep_their_attributes(data):
    path = data / "formats/graphml/got-network.graphml"
    ours, theirs = hk.read_graph(path).to_networkx(), nx.read_graphml(path)
    assert dict(ours.nodes(data=True)) == dict(theirs.nodes(data=True))
    assert all(ours.edges[u, v]["weight"] == w for u, v, w in theirs.edges(data="weight"))
    folder = data / "formats/gephi-csv"
    assert "Label" in hk.read_graph(folder / "got-edges.csv", nodes=folder / "got-nodes.csv").nodes
    places = hk.read_graph(data / "link/gowalla-lightgcn/train.txt.gz", bipartite=True)
    assert (places.n_nodes, places.n_edges) == (29858 + 40981, 810128)
    tina = (hk.read_graph(data / f"formats/pajek/Tina{x}.net") for x in ("Mat", "List"))
    assert (next(tina).to_scipy() != next(tina).to_scipy()).nnz == 0


NAMES = ["=1+1", "+1+1", "@alice", "-1", "007", "a <b> & 'c' \"d\"", "Zoë 北京", "# 1", "x;y"]


def rich(directed):
    edges = pd.DataFrame(
        {"source": NAMES[:-2], "target": NAMES[1:-1], "weight": np.arange(7) + 0.5}
    )
    nodes = pd.DataFrame({"size": np.arange(9), "kind": ["=A1", None, *"abcdefg"]}, NAMES)
    return hk.from_pandas(edges.assign(note=NAMES[:7]), directed=directed, nodes=nodes)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("suffix", ["graphml", "gexf", "gml", "json", "xlsx", "hopkit", "gml.gz"])
def test_a_graph_and_its_computed_columns_come_back(tmp_path, suffix, directed):
    g, path = rich(directed), tmp_path / f"g.{suffix}"
    ranks, between = hk.pagerank(g), hk.edge_betweenness_centrality(g)
    hk.write_graph(g, path, nodes=ranks, edges=between)
    back = hk.read_graph(path)
    assert (back.kind, list(back.ids)) == (g.kind, list(g.ids))
    assert back.edges[list(g.edges)].to_numpy().tolist() == g.edges.to_numpy().tolist()
    assert back.nodes["kind"].dropna().to_dict() == g.nodes["kind"].dropna().to_dict()
    assert back.nodes["size"].equals(g.nodes["size"])
    assert np.allclose(back.nodes["pagerank"], ranks)
    assert np.allclose(back.edges[between.name], between)


@pytest.mark.parametrize("suffix", ["graphml", "gexf", "gml", "json"])
def test_networkx_opens_what_we_write_and_we_open_what_it_writes(tmp_path, suffix):
    g, path = rich(True), tmp_path / f"g.{suffix}"
    hk.write_graph(g, path)
    if suffix == "json":
        theirs = nx.node_link_graph(json.loads(path.read_text()), edges="edges")
        path.write_text(json.dumps(nx.node_link_data(theirs, edges="links")))
    else:
        theirs = getattr(nx, f"read_{suffix}")(path)
        getattr(nx, f"write_{suffix}")(theirs, path)
    assert sorted(theirs.edges(data="weight")) == sorted(g.to_networkx().edges(data="weight"))
    assert dict(theirs.nodes(data="size")) == g.nodes["size"].to_dict()
    assert (hk.read_graph(path).to_scipy() != g.to_scipy()).nnz == 0


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx", "graphml", "gml", "json", "mtx"])
def test_two_sides_and_direction_come_back(tmp_path, suffix):
    path = tmp_path / f"g.{suffix}"
    for g in hk.random_bipartite_graph(4, 6, 0.9), hk.erdos_renyi_graph(9, 0.5, directed=True):
        hk.write_graph(g, path)
        assert hk.read_graph(path).kind == g.kind
        assert (hk.read_graph(path).to_scipy() != g.to_scipy()).nnz == 0


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    hk.write_graph(g := rich(False), book := tmp_path / "g.xlsx")
    cells = [cell for sheet in openpyxl.load_workbook(book) for row in sheet for cell in row]
    assert {cell.data_type for cell in cells if cell.value in [*NAMES, "=A1"]} == {"s"}
    hk.write_graph(g, table := tmp_path / "g.csv")
    seen = {*pd.read_csv(table, dtype=str)["note"]}
    assert {"'=1+1", "'+1+1", "@alice", "-1", "007"} <= seen
    assert pairs(hk.read_graph(table)) == pairs(g)


def test_a_workbook_as_people_fill_it(tmp_path):
    book = openpyxl.Workbook()
    for row in [None, "Friends"], [], [None, "TO", "From"], [None, 2.0, 1], [], [None, " 3 ", 2]:
        book.active.append(row)
    book.save(path := tmp_path / "g.xlsx")
    assert pairs(g := hk.read_graph(path, directed=True)) == [(1, 2), (2, 3)]
    pd.DataFrame({"node": [1, 3], "label": ["x", "y"]}).to_excel(path, index=False)
    assert hk.read_labels(path, g).to_dict() == {1: "x", 3: "y"}


ENTITIES = '<!DOCTYPE g [<!ENTITY a "b">]><graphml><graph><node id="&a;"/></graph></graphml>'
REFUSED = [
    ("g.graphml", ENTITIES, "entities are not expanded"),
    ("g.graphml", "<graphml>" * 300, "nested past"),
    ("g.gml", "graph [" + "a [" * 300, "nested past"),
    ("g.json", "[" * 200_000, "nested too deeply"),
    ("g.net", "*Vertices 2000000000\n*Edges\n1 2", "claims 2,000,000,000"),
    ("g.gr", "p tw 2000000000 1\n1 2", "claims"),
    ("g.graph", "2000000000 1\n2\n1", "promises"),
    ("g.mtx", "%%MatrixMarket matrix coordinate real general\n9 9 9000000000\n1 2 3", "promises"),
    ("g.mtx", "%%MatrixMarket matrix array real general\n99999 99999\n1", "promises"),
    ("g.gml", "graph [ node [ id 1 ] edge [ source 1 target 2 ] ]", "is no node"),
    ("g.net", "*Vertices 2\n*Edges\n1 3", "3 is not a node number"),
    ("g.xlsx", "PK\x03\x04 and no more", "as an xlsx workbook"),
    ("g.xml", '<?xml version="1.0"?><graph directed="1"/>', "not GraphML or GEXF"),
    ("g.adjlist", "a 1\nb {}\n", "multiline"),
    ("g.zip", "", "unzip"),
]


@pytest.mark.parametrize(("name", "content", "message"), REFUSED, ids=[x[2] for x in REFUSED])
def test_bad_and_huge_files_are_refused(write, name, content, message):
    with pytest.raises(hk.HopkitError, match=message):
        hk.read_graph(write(content.encode(), name))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells a process's cap")
def test_a_file_that_unpacks_past_a_memory_cap_is_refused(write):
    path = write(b"1 2\n" * 50_000_000, "g.txt.gz")
    code = f"""
import resource, psutil, hopkit as hk
hk.read_graph
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 500_000_000, -1))
try:
    hk.read_graph({str(path)!r})
except hk.HopkitError as error:
    print(error)
"""
    assert "GB of memory" in python(code)


def mutated(content, rng):
    words = [b"", b"-1", b"0", b"1e999", b"nan", b"9" * 30, b'"', b"[", b"]", b"\n", b" ", b"\0"]
    words += [b"\xff", b"*Matrix", b"null", b"{}", b"<", b"1.5", b"\xc2\xb2", b",", b"%", b"\t"]
    for _ in range(rng.randint(1, 3)):
        at, other = rng.randrange(len(content) + 1), rng.randrange(len(content) + 1)
        piece = rng.choice([rng.choice(words), content[other : other + rng.randrange(30)]])
        content = content[:at] + piece + content[at + rng.choice([0, 1, 1, 2, 9, 500]) :]
    return content


@pytest.mark.parametrize("name", SAMPLES | OTHERS)
def test_any_damage_gives_a_graph_or_a_clear_error(write, name, n_trials=60, seed=0):
    rng, outcomes = random.Random(seed), set()
    for _ in range(n_trials):
        content = mutated((SAMPLES | OTHERS)[name].encode(), rng)
        try:
            g = hk.read_graph(write(content, name))
            outcomes.add(g.to_scipy().shape == (g.n_nodes, g.n_nodes))
        except hk.HopkitError as error:
            outcomes.add(name in str(error))
        assert outcomes == {True}, content
