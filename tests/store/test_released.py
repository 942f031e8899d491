"""Files of format version 1, which every later release must open. Never write them again."""

from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import hopkit as hk

SAVED = Path(__file__).with_name("saved")
PAIRS = [("a", "d"), ("b", "g"), ("h", "f")]
SHAPES = [nx.path_graph(5), nx.wheel_graph(6)]
QUESTIONS = {
    "embedding": lambda model: model.transform(["a", "h"]),
    "node_classifier": lambda model: model.predict_proba(["c", "f"]),
    "edge_regressor": lambda model: model.predict(PAIRS),
    "link_predictor": lambda model: model.score_pairs(PAIRS),
    "graph_classifier": lambda model: model.predict_proba(SHAPES),
    "kernel": lambda model: model.transform(SHAPES),
}
ANSWERS = {
    "embedding": [-0.366438, -1.43857, -0.468514, -0.289972],
    "node_classifier": [0.895855, 0.104145, 0.249127, 0.750873],
    "edge_regressor": [2.22362, 3.65329, 4.87574],
    "link_predictor": [0.104658, 0.0236258, 0.12462],
    "graph_classifier": [0.997516, 0.0024838, 0.0024838, 0.997516],
    "kernel": [38.0, 25.0, 24.0, 50.0],
}


def test_a_graph_opens_whole():
    g = hk.read_graph(SAVED / "graph.hopkit")
    assert (list(g.ids), g.kind, g.n_merged) == (
        ["007", "Zoë", "a", "alone"],
        "directed, weighted",
        1,
    )
    assert g.edges.iloc[:, :3].to_numpy().tolist() == [["007", "a", 0.5], ["a", "Zoë", 3]]
    assert g.events["time"].tolist() == list(
        pd.to_datetime(["2020-01-01", "2021-01-01", "2022-01-01"])
    )
    assert g.events["note"].tolist() == ["x", "y", "z"]
    assert g.nodes["age"].dropna().to_dict() == {"a": 30, "alone": 4}


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_model_answers_as_it_did(name):
    answer = QUESTIONS[name](hk.load(SAVED / f"{name}.hopkit"))
    assert np.ravel(answer) == pytest.approx(ANSWERS[name], rel=1e-4, abs=1e-5)
