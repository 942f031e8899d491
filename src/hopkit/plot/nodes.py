"""Plots with a point for each node, or for each degree."""

from typing import Any

import numpy as np
import pandas as pd

from hopkit.errors import HopkitError, check_choice, check_count
from hopkit.graph.accepting import as_graph, takes_graphs
from hopkit.graph.columns import usual_ends
from hopkit.graph.graph import Graph
from hopkit.layout.colors import PALETTE
from hopkit.layout.degrees import DegreeChart
from hopkit.layout.maps import map_of
from hopkit.nodes.degree import degree, in_degree, out_degree
from hopkit.nodes.features import node_features, numeric_table
from hopkit.plot.style import (
    Axes,
    blank,
    by_id,
    dots,
    finished,
    legend,
    name_some,
    names_of,
    new_axes,
    text,
    to_name,
)
from hopkit.primitives.random import seed_from


@takes_graphs
def degree_distribution(graph: Graph, *, ax: Axes = None) -> Axes:
    """Bars, or with a long tail the count of nodes from each degree up, on logarithmic axes."""
    ax = new_axes(ax)
    charts = [
        DegreeChart.of(x(graph).to_numpy())
        for x in ((in_degree, out_degree) if graph.directed else ())
    ]
    if not charts or len({chart.has_tail for chart in charts}) > 1:
        charts = [DegreeChart.of(degree(graph).to_numpy())]
    marks, width = [], 0.8 / len(charts)
    for at, (chart, color) in enumerate(zip(charts, PALETTE, strict=False)):
        if chart.has_tail:
            marks += ax.loglog(chart.degrees, chart.heights, ".", color=color, markersize=5)
        else:
            marks.append(
                ax.bar(chart.degrees + (at + 0.5) * width - 0.4, chart.heights, width, color=color)
            )
            ax.locator_params(integer=True)
            if len(chart.degrees) == 1:
                ax.set_xlim(max(chart.degrees[0] - 5, -0.5), chart.degrees[0] + 5)
    if len(charts) > 1:
        legend(ax, marks, ["in", "out"])
    return finished(ax, x="Degree", y=charts[0].meaning)


def embedding(
    vectors: Any,
    color: Any = None,
    *,
    labels: Any = (),
    most_nodes: int = 5000,
    random_state: int | None = 0,
    ax: Axes = None,
) -> Axes:
    """A map on which nodes with like vectors lie together. Two columns are drawn as they are.

    Args:
        vectors: A DataFrame indexed by id, or a fitted embedding.
        color: A Series indexed by id.
        labels: Ids to name, or how many of the first nodes, or True.
        most_nodes: Of more than these, a random sample is drawn.
    """
    ids, values = numeric_table(getattr(vectors, "embedding_", vectors), np.float32)
    is_flat = values.shape[1] == 2
    usable = np.flatnonzero(values.any(axis=1) | is_flat)
    drawn = np.random.default_rng(seed_from(random_state, "sample")).permutation(usable)
    drawn = np.sort(drawn[: check_count("most_nodes", most_nodes)])
    kept = np.union1d(drawn, named := to_name(labels, ids, drawn))
    points = values[kept] if is_flat else map_of(values[kept], random_state)
    ax = new_axes(ax, (7, 5))
    area = float(np.clip(12_000 / max(len(kept), 1), 5, 50))
    dots(
        ax,
        points,
        None if color is None else by_id(color, ids).iloc[kept],
        area,
        linewidths=0.5 * (area > 15),
    )
    blank(ax)
    name_some(ax, points[kept.searchsorted(named)], names_of(ids[named]), area)
    how = "A random" if len(kept) < len(usable) else "Those with a vector:"
    return finished(
        ax, f"{how} {len(kept):,} of {len(ids):,} nodes" if len(kept) < len(ids) else ""
    )


def centralities(
    features: Any,
    x: str | None = None,
    y: str | None = None,
    color: Any = None,
    *,
    labels: Any = 6,
    ax: Axes = None,
) -> Axes:
    """One measure against another, naming the nodes that stand highest in either.

    Args:
        features: A table from `node_features`, or a graph to compute the two measures on.
        x, y: By default a table's first two columns, or a graph's degree and PageRank.
        labels: Ids to name, or how many of the highest nodes, or True.
    """
    if not isinstance(features, pd.DataFrame) or usual_ends(list(features)):
        features = node_features(as_graph(features), [x or "degree", y or "pagerank"])
        x = y = None
    if features.shape[1] < 2:
        raise HopkitError("two measures are needed, one for each axis")
    names = [features.columns[at] if name is None else name for at, name in enumerate((x, y))]
    for name in names:
        if name not in features:
            check_choice("column", name, list(map(str, features)))
    (ids, points), ax = numeric_table(features[names]), new_axes(ax)
    for values, scale in zip(points.T, (ax.set_xscale, ax.set_yscale), strict=True):
        positive = values[values > 0]
        if len(positive) and values.min() >= 0 and values.max() > 30 * np.median(positive):
            lowest = 10 ** np.floor(np.log10(np.quantile(positive, 0.05)))
            scale("log") if values.min() > 0 else scale("symlog", linthresh=lowest)
    area = float(np.clip(6000 / max(len(ids), 1), 6, 45))
    dots(
        ax,
        points,
        None if color is None else by_id(color, ids),
        area,
        alpha=0.75,
        linewidths=0,
        rasterized=len(ids) > 5000,
    )
    ax.margins(0.07)
    highest = to_name(labels, ids, pd.unique(np.argsort(-points, axis=0, kind="stable").ravel()))
    name_some(ax, points[highest], names_of(ids[highest]), area)
    agreement = pd.DataFrame(points).rank().corr().iloc[0, 1]
    x, y = (text(name, 40).replace("_", " ") for name in names)
    return finished(ax, f"Rank correlation {agreement:.2f}" if np.isfinite(agreement) else "", x, y)
