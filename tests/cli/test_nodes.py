import json

import numpy as np
import pandas as pd
import pytest

import hopkit as hk
from tests.cli.test_graph_sets import EDGES, LABELS, table_of

G = hk.read_graph(EDGES)


@pytest.fixture
def people(tmp_path):
    """One table with the attributes and, for every second node, the answers."""
    age = np.random.default_rng(0).normal(40, 10, G.n_nodes).round()
    table = pd.DataFrame(
        {"age": age, "group": np.where(age > 40, "old", "young"), "x": age / 7, "y": -age / 3},
        G.ids,
    )
    table.iloc[1::2, 1:] = None
    table.to_csv(path := tmp_path / "people.csv")
    return path


def test_attributes_from_the_file_of_labels(hopkit, people):
    options = "--labels", people, "--label", "group", "--attributes", people, "--n-folds", 2
    summary = json.loads(hopkit("predict-nodes", EDGES, *options, "--json").out)
    assert summary["ignored_attributes"] == ["group", "x", "y"]
    assert summary["score"] > 0.9 > 0.7 > summary["tried"]["embedding"]


@pytest.mark.parametrize(("label", "columns"), [("x", ["value"]), ("x,y", ["x", "y"])])
def test_numbers(hopkit, people, label, columns, tmp_path, write):
    options = "--labels", people, "--label", label, "--attributes", people, "--n-folds", 2
    table = table_of(hopkit("predict-nodes", EDGES, *options, "--save", tmp_path / "m.hopkit"))
    assert list(table) == ["node", *columns, "known", "evidence"]
    np.testing.assert_allclose(table[columns[0]], pd.read_csv(people)["age"] / 7, atol=0.3)
    applied = table_of(hopkit("apply", tmp_path / "m.hopkit", write("p001")))
    assert applied[columns].equals(table.loc[[1], columns].reset_index(drop=True))


@pytest.mark.parametrize(
    ("options", "model"),
    [
        (["--method", "prone", "--option", "n_iter=2"], hk.ProNE(8, n_iter=2)),
        (["--method", "netmf", "--window", 3], hk.NetMF(8, window=3)),
        (["--method", "spectral"], hk.SpectralEmbedding(8)),
        (["--method", "fastrp"], hk.FastRP(8)),
        (["--objective", "hierarchical-softmax"], hk.Node2Vec(8, objective="hierarchical_softmax")),
    ],
)
def test_embed_by_each_method(hopkit, options, model, tmp_path):
    hopkit("embed", EDGES, "-d", 8, "-o", path := tmp_path / "z.emb", *options)
    assert hk.read_embedding(path).equals(model.fit_transform(G))
    nearest = table_of(hopkit("similar", path, "--node", "p001", "--top", 3))
    assert (
        nearest["node"].tolist()
        == hk.nearest_nodes(model.embedding_, "p001", 3)["neighbor"].tolist()
    )


def test_a_grown_graph_an_encoder_and_the_search(hopkit, people, write, tmp_path):
    grown = write(pd.read_csv(EDGES).to_csv(index=False) + "p001,new")
    hopkit("embed", EDGES, "-d", 8, "-o", old := tmp_path / "z.csv")
    extended = table_of(hopkit("embed", grown, "--extend", old)).set_index("node")
    assert extended.loc["new"].equals(extended.loc["p001"])
    assert table_of(hopkit("embed", grown, "--init", old)).shape == (G.n_nodes + 1, 9)
    assert table_of(hopkit("similar", old, "--top", 2)).shape == (2 * G.n_nodes, 3)
    encoded = hopkit(
        "embed",
        EDGES,
        "--method",
        "sign",
        "--attributes",
        people,
        "--save",
        model := tmp_path / "m.hopkit",
    )
    assert hopkit("apply", model, EDGES, "--attributes", people).out == encoded.out
    tuned = hopkit("embed", EDGES, "--tune", "--labels", LABELS, "--n-walks", 1, "-d", 8, "--json")
    assert len(json.loads(tuned.out)["search"]) == 25
    assert (
        "prone has no option --q"
        in hopkit("embed", EDGES, "--method", "prone", "-q", 2, status=2).err
    )
