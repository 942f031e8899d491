import io
import json

import numpy as np
import pandas as pd
import pytest

import hopkit as hk
from tests.tasks.test_graph_models import molecules

EDGES, LABELS = "examples/synthetic-edges.csv", "examples/synthetic-labels.csv"


def table_of(result):
    return pd.read_csv(io.StringIO(result.out))


@pytest.fixture
def files(tmp_path):
    """Edge and node tables of 120 graphs, of which the last 20 have no label."""
    graphs, bonds = molecules(120)
    answers = [*np.where(bonds[:100], "toxic", "safe"), *[None] * 20]
    edges = [(at, *edge, answers[at]) for at, g in enumerate(graphs) for edge in g.edges]
    nodes = [(at, *node) for at, g in enumerate(graphs) for node in g.nodes(data="label")]
    paths = tmp_path / "edges.csv", tmp_path / "nodes.csv"
    pd.DataFrame(edges, columns=["graph", "source", "target", "y"]).to_csv(paths[0], index=False)
    pd.DataFrame(nodes, columns=["graph", "node", "label"]).to_csv(paths[1], index=False)
    return paths[0], "--nodes", paths[1]


def test_predict_save_and_apply(hopkit, files, tmp_path):
    model, out, patterns = (tmp_path / name for name in ("m.hopkit", "out.csv", "patterns.csv"))
    options = "--save", model, "-o", out, "--substructures", patterns, "--n-folds", 3, "--json"
    summary = json.loads(hopkit("predict-graphs", *files, *options).out)
    assert summary["score"] > summary["majority_baseline"] + 0.1
    assert len(pd.read_csv(patterns)) == summary["n_substructures"] > 0
    written = pd.read_csv(out)
    assert list(written) == ["graph", "label", "confidence", "unseen", "known"]
    assert written["known"].tolist() == [True] * 100 + [False] * 20
    applied = table_of(hopkit("apply", model, *files))
    pd.testing.assert_frame_equal(applied[100:], written[100:].drop(columns="known"))
    assert "node labels" in hopkit("apply", model, files[0], status=2).err


def test_numbers_with_a_stray_word_are_not_taken_for_classes(hopkit, write):
    rows = "graph,source,target,y / 1,a,b,\N{MINUS SIGN}0.5 / 2,a,b,1.5 / 3,a,b,2.5 / 4,a,b,"
    assert table_of(hopkit("predict-graphs", write(rows)))["value"][0] == -0.5
    broken = write(rows.replace("\N{MINUS SIGN}", "-") + "#DIV/0!")
    assert "'#DIV/0!'" in hopkit("predict-graphs", broken, status=2).err


def test_kernel(hopkit, files, tmp_path):
    right = hk.WeisfeilerLehmanKernel(2).fit_transform(molecules(120)[0])
    matrix = table_of(hopkit("kernel", *files, "--n-iter", 2)).set_index("graph")
    assert np.array_equal(matrix, right)
    hopkit("kernel", *files, "--method", "graphlet", "--normalize", "-o", tmp_path / "k.npz")
    np.testing.assert_allclose(np.load(tmp_path / "k.npz")["matrix"].diagonal(), 1)
    assert "no option --decay" in hopkit("kernel", *files, "--decay", 0.1, status=2).err


def test_a_node_model_is_applied_to_ids(hopkit, write, tmp_path):
    model = tmp_path / "m.hopkit"
    predicted = table_of(hopkit("predict-nodes", EDGES, "--labels", LABELS, "--save", model))
    right = predicted[~predicted["known"]].drop(columns="known")[:3].reset_index(drop=True)
    applied = table_of(hopkit("apply", model, write(" / ".join(right["node"]))))
    pd.testing.assert_frame_equal(applied, right)
    assert "'nobody'" in hopkit("apply", model, write("node / p001 / nobody"), status=2).err


def test_link_and_edge_models_are_applied_to_pairs(hopkit, write, tmp_path):
    model, pairs = tmp_path / "m.hopkit", write("p001,p002 / p003,p009")
    hopkit("predict-links", EDGES, "--save", model)
    right = hk.load(model).score_pairs([("p001", "p002"), ("p003", "p009")])
    np.testing.assert_allclose(table_of(hopkit("apply", model, pairs))["score"], right)
    edges = pd.read_csv(EDGES).iloc[:, :2]
    edges.assign(kind=edges.index % 2).to_csv(tmp_path / "kinds.csv", index=False)
    hopkit("predict-edges", tmp_path / "kinds.csv", "--label", "kind", "--save", model)
    applied = table_of(hopkit("apply", model, pairs))
    assert list(applied) == ["source", "target", "label", "confidence"]
    assert applied["label"].tolist() == hk.load(model).predict(applied.iloc[:, :2]).tolist()
