"""Attributes as people keep them: what is used, and what would give the labels away."""

import numpy as np
import pandas as pd
import pytest

import hopkit as hk

RNG = np.random.default_rng(0)
G = hk.gnm_random_graph(200, 600)
Y = pd.Series(RNG.choice(["no", "yes"], 200), name="churn")
KNOWN, UNKNOWN, AMOUNTS = Y[:120], Y[120:], RNG.integers(2000, 9000, 200) + 9000 * (Y == "yes")


def fitted(attributes, y=KNOWN, graph=G):
    return hk.NodeClassifier(graph, "labels", attributes=attributes).fit(y.index, y)


def from_file(table, tmp_path):
    table.to_csv(tmp_path / "a.csv", index=False)
    return hk.read_attributes(tmp_path / "a.csv", G)


@pytest.mark.parametrize(
    "spell",
    [
        "{:,}".format,
        "${}".format,
        str,
        lambda x: f"{x / 200}%".replace(".", ","),
        lambda x: (pd.Timestamp(1980, 1, 1) + pd.Timedelta(days=x)).date(),
        lambda x: (pd.Timestamp(1980, 1, 1) + pd.Timedelta(days=x)).strftime("%d/%m/%Y"),
    ],
)
def test_formatted_numbers_and_dates_are_numbers(spell, tmp_path):
    table = pd.DataFrame({"node": range(200), "amount": AMOUNTS.map(spell)}).sample(
        frac=1, random_state=0
    )
    for attributes in table.reset_index(drop=True), from_file(table, tmp_path):
        assert fitted(attributes).score(UNKNOWN.index, UNKNOWN) > 0.95


def test_labels_do_not_leak_through_a_long_table(tmp_path):
    sets = pd.Series([list(RNG.choice(list("abcde"), 2, replace=False)) for _ in range(200)])
    rows = pd.DataFrame({"node": range(200), "label": sets, "age": AMOUNTS}).explode("label")
    assert fitted(from_file(rows, tmp_path), sets).ignored_attributes_ == list("abcde")
    wide = pd.DataFrame({"node": range(200), "left": (KNOWN == "yes") * 1, "age": AMOUNTS})
    long = wide.melt("node", var_name="feature").dropna()
    assert fitted(from_file(long, tmp_path)).ignored_attributes_ == ["left"]


def test_a_recoded_label_is_left_out_if_it_tells_nothing_of_the_others():
    codes = (Y == "yes").rename("code") * 1
    assert fitted(codes.where(codes.index < 120, 0)).ignored_attributes_ == ["code"]
    assert (fitted(codes).ignored_attributes_, fitted(codes).telling_attributes_) == ([], ["code"])


def test_repeated_measurements_are_not_the_names_of_features(tmp_path):
    with pytest.raises(hk.HopkitError, match="several rows"):
        from_file(pd.DataFrame({"node": [*range(200)] * 2, "age": RNG.random(400)}), tmp_path)


def test_nodes_without_edges_are_predicted_from_what_is_known_of_them():
    whole = hk.gnm_random_graph(100, 400).with_nodes(range(200))
    model = hk.NodeClassifier(whole, ["auto", AMOUNTS.to_frame()]).fit(KNOWN.index, KNOWN)
    assert model.score(UNKNOWN.index, UNKNOWN) > 0.95
    is_alone = pd.Series(np.arange(200) >= 100)[::2]
    assert hk.NodeClassifier(whole).fit(is_alone.index, is_alone).predict([151, 51]).tolist() == [
        True,
        False,
    ]
