import json

import pandas as pd
import pytest

import hopkit as hk
from tests.cli.test_graph_sets import EDGES, LABELS, table_of

BARBELL = "a b / b c / a c / c d / d e / e f / d f / f g / g d / g e"


def test_communities(hopkit, tmp_path):
    options = (
        "--labels",
        LABELS,
        "--table",
        tmp_path / "t.csv",
        "-o",
        tmp_path / "c.csv",
        "--hierarchy",
    )
    summary = json.loads(hopkit("communities", EDGES, *options, "--json").out)
    found, table = (pd.read_csv(tmp_path / name) for name in ("c.csv", "t.csv"))
    assert found["community"].tolist() == hk.leiden(hk.read_graph(EDGES)).tolist()
    assert list(found)[:3] == ["node", "community", "level_0"]
    assert table["size"].tolist() == found["community"].value_counts().tolist()
    assert summary["nmi"] > 0.8 and summary["n_communities"] == len(table)
    assert list(table_of(hopkit("communities", EDGES, "--method", "louvain"))) == [
        "node",
        "community",
    ]
    assert "no option --k" in hopkit("communities", EDGES, "--k", 3, status=2).err


@pytest.mark.parametrize(
    ("options", "members"),
    [
        ("--around a", "abc"),
        ("--method ego --around a g", "abcdefg"),
        ("--method densest", "defg"),
        ("--method core", "defg"),
        ("--method truss --k 3", "abcdefg"),
        ("--method truss --k 9", ""),
    ],
)
def test_one_group(hopkit, write, options, members):
    assert sorted(table_of(hopkit("communities", write(BARBELL), *options.split()))["node"]) == [
        *members
    ]


def test_motifs(hopkit, write):
    table = table_of(hopkit("motifs", write(BARBELL), "--size", 3)).set_index("motif")
    assert (table.loc["triangle", "count"], table["z"].idxmax()) == (5, "triangle")
    listed = hopkit("motifs", write("a b / b c / a c / c d"), "--directed", "--instances", "030T")
    assert listed.out.split() == ["node_0,node_1,node_2", "a,b,c"]


@pytest.mark.parametrize(
    ("line", "right"),
    [
        (
            "erdos-renyi -n 30 -p 0.3 --directed --seed 4",
            lambda: hk.erdos_renyi_graph(30, 0.3, directed=True, random_state=4),
        ),
        ("blocks --sizes 9 9 -p 0.8 0.1", lambda: hk.stochastic_block_model([9, 9], (0.8, 0.1))),
        ("watts-strogatz -n 20 -k 4 -p 0.5", lambda: hk.watts_strogatz_graph(20, 4, 0.5)),
        ("configuration --degrees 2 2 1 1", lambda: hk.configuration_model([2, 2, 1, 1])),
        ("complete-bipartite -n 2 -m 3", lambda: hk.complete_bipartite_graph(2, 3)),
        (f"like {EDGES}", lambda: hk.graph_like(hk.read_graph(EDGES))),
    ],
)
def test_generate(hopkit, line, right, tmp_path):
    assert (
        table_of(hopkit("generate", *line.split()))
        .drop(columns="type", errors="ignore")
        .to_numpy()
        .tolist()
        == right().edges.to_numpy().tolist()
    )
    hopkit("generate", *line.split(), "-o", tmp_path / "g.hopkit")
    assert hk.read_graph(tmp_path / "g.hopkit").edges.equals(right().edges)


def test_generate_from_a_file(hopkit, write):
    points = write("Sensor;x;y;battery / a;0;0;99 / b;0,3;0,4;1 / c;9;9;98")
    assert hopkit("generate", "radius", points, "--radius", 1).out.split()[1:] == ["a,b,0.5"]
    ratings = write("u1 x / u1 y / u2 x / u2 y / u3 z")
    assert hopkit("generate", "projection", ratings, "--no-header").out.split()[1:] == ["u1,u2,2"]
    for line, message in [
        ("gnm -n 5", "needs --m"),
        ("path -n 5 -p 1", "no option --p"),
        ("like", "needs a file"),
    ]:
        assert message in hopkit("generate", *line.split(), status=2).err
