import json
import shutil

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import hopkit as hk
from hopkit.cli.main import run_command
from hopkit.report import node_map

HOSTILE = "<script>alert(1)</script>"
NAMES = [HOSTILE, '<img src="x" onerror="alert(2)">', "</script><!--", "%{x} $a$ 北京"]
IDS = [*NAMES, *(f"n{at}" for at in range(4, 150))]
NETWORK = nx.planted_partition_graph(3, 50, 0.2, 0.01, seed=0)
NETWORK.add_edges_from((hub, other) for hub in range(4) for other in range(4, 40))
G = hk.from_scipy(nx.to_numpy_array(NETWORK), ids=IDS)


@pytest.fixture(scope="module")
def browser():
    if (path := shutil.which("chromium")) is None:
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Open a file, and fail on any error, dialog or request."""
    page, faults = browser.new_page(), []
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda asked: asked.is_navigation_request() or faults.append(asked.url))

    def visit(path):
        page.goto(path.as_uri())
        assert page.locator(".chart").count() == page.locator(".chart .plot-container").count()
        return page

    yield visit
    page.close()
    assert not faults


def test_names_stay_text_and_can_be_searched_hovered_and_zoomed(visit, tmp_path):
    hk.write_report(G, tmp_path / "r.html", title=HOSTILE)
    page = visit(tmp_path / "r.html")
    assert page.inner_text("h1") == HOSTILE
    assert {*NAMES} <= {*page.locator("a.node").all_inner_texts()}
    for name in (*NAMES, "n77"):
        page.fill("#search", name)
        assert page.inner_text("#found").startswith(f"{name}: degree {hk.degree(G)[name]},")
        assert page.text_content("#map .annotation-text") == name
    page.fill("#search", "nobody")
    assert page.inner_text("#found") == "No such node."
    page.evaluate("""() => {
        const curveNumber = map.data.findIndex((x) => x.text?.some((y) => y.includes("alert(1)")));
        const pointNumber = map.data[curveNumber].text.findIndex((y) => y.includes("alert(1)"));
        Plotly.Fx.hover(map, [{curveNumber, pointNumber}]);
    }""")
    assert page.text_content("#map .hovertext").startswith(HOSTILE)
    span = "map.layout.xaxis.range[1] - map.layout.xaxis.range[0]"
    before = page.evaluate(span)
    page.click("#map [data-title='Zoom in']")
    page.wait_for_function(f"() => {span} < {0.9 * before}")


def test_a_sample_is_stated_and_the_search_knows_the_rest(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(node_map, "MOST_DRAWN", 30)
    monkeypatch.setattr(node_map, "N_CENTRAL", 10)
    hk.write_report(G.with_nodes(["alone"]), tmp_path / "r.html")
    page, told = visit(tmp_path / "r.html"), []
    assert "It shows 30 of 151 nodes" in page.inner_text("main")
    for name in ("alone", *IDS[-9:]):
        page.fill("#search", name)
        told.append(page.inner_text("#found"))
    assert told[0].endswith("not on the map.")
    assert any("most similar node" in text for text in told)


def tables(folder):
    kinds = pd.Series(np.repeat(NAMES[:3], 50), G.ids, name="label")
    edges, rng = G.edges, np.random.default_rng(0)
    edges.to_csv(folder / "edges.csv", index=False)
    kinds[::2].to_csv(folder / "labels.csv")
    pd.DataFrame({"x": rng.random(150), "y": rng.random(150)}, G.ids)[::2].to_csv(folder / "xy.csv")
    edges.assign(label=kinds[edges["source"]].to_numpy()).mask(
        np.outer(edges.index % 9 == 0, [0, 0, 1]) > 0
    ).to_csv(folder / "pairs.csv", index=False)
    rows = [
        (at, a, b, at % 2)
        for at in range(30)
        for a, b in (nx.path_graph, nx.wheel_graph)[at % 2](5 + at % 3).edges
    ]
    pd.DataFrame(rows, columns=["graph", "source", "target", "label"]).to_csv(
        folder / "set.csv", index=False
    )


@pytest.mark.parametrize(
    "line",
    [
        "predict-nodes edges.csv --labels labels.csv --features labels",
        "predict-nodes edges.csv --labels xy.csv --label x,y --features labels",
        "predict-links edges.csv",
        "recommend edges.csv",
        "predict-edges pairs.csv --label label",
        "predict-graphs set.csv --n-folds 3",
    ],
)
def test_a_prediction_shows_its_score_and_how_to_repeat_it(
    visit, line, tmp_path, monkeypatch, capfd
):
    monkeypatch.chdir(tmp_path)
    tables(tmp_path)
    assert run_command([*line.split(), "--json", "--report", "r.html"]) == 0
    page = visit(tmp_path / "r.html")
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("() => document.documentElement.scrollWidth === 390")
    assert f"{json.loads(capfd.readouterr().out)['score']:.3f} ±" in page.inner_text(
        "#section-1 table"
    )
    assert page.locator("#section-1 .errorbar").count() >= 2
    assert page.locator("#section-2 tbody tr").count() >= 2
    assert page.inner_text("pre") == f"hopkit {line} --json --report r.html"
    assert f"numpy {np.__version__}" in page.inner_text("main")


@pytest.mark.parametrize("text", ["1 1", "1 2", "user,item / 1,1 / 1,2", "1 2 / 2 1 / 3 4"])
def test_odd_graphs_give_the_same_page_twice(write, text, tmp_path):
    pages = []
    for n_jobs in 1, 2:
        with hk.config_context(n_jobs=n_jobs):
            assert run_command(["report", str(write(text)), "-o", str(tmp_path / "r.html")]) == 0
        pages.append((tmp_path / "r.html").read_text(encoding="utf-8"))
    assert pages[0] == pages[1]
    assert ("Merged 1 repeated row." in pages[0]) == ("2 1" in text)


def test_notebooks_get_escaped_tables():
    g = G.with_nodes(pd.DataFrame({HOSTILE: 1, "label": HOSTILE}, G.ids))
    model = hk.NodeClassifier(g, "labels").fit(IDS[:2], NAMES[:2])
    for value in g, hk.split_edges(g, test_pairs=[(HOSTILE, "n4")]), hk.from_graphs([g]), model:
        assert "&lt;script&gt;" in value._repr_html_()
        assert "<script" not in value._repr_html_()
    assert f"features: {model.features_}" in repr(model)
