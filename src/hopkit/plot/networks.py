"""Drawing a graph."""

from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.communities.detection import leiden
from hopkit.errors import HopkitError, check_choice, check_count, import_extra
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.graph import Graph
from hopkit.layout.colors import GREY
from hopkit.layout.networks import community_graph, places
from hopkit.nodes.degree import degree
from hopkit.nodes.features import numeric_rows
from hopkit.nodes.pagerank import pagerank
from hopkit.plot.style import (
    Axes,
    blank,
    by_id,
    dots,
    finished,
    is_amount,
    name_some,
    names_of,
    new_axes,
    to_name,
)

EDGES_PER_NODE = 6  # of `most_nodes`; more would hide the rest
MOST_COMMUNITIES, MOST_NAMES, SAMPLED = 30, 12, 100


@takes_graphs
def graph(
    graph: Graph,
    color: Any = None,
    size: Any = None,
    *,
    labels: Any = None,
    positions: Any = None,
    large: str = "communities",
    most_nodes: int = 400,
    random_state: int | None = 0,
    ax: Axes = None,
) -> Axes:
    """The graph, with its nodes coloured and sized by any results.

    Args:
        color, size: A Series indexed by id, or the name of a node attribute.
        labels: Ids to name, or how many of the largest nodes, or True. By default all of up to 40.
        positions: Two columns of coordinates indexed by id. With them, every node is drawn.
        large: What stands for a graph with over `most_nodes` nodes, or six times as many edges:
            "communities", or "sample" for the surroundings of its most central node.
    """
    check_choice("way to draw a large graph", large, ("communities", "sample"))
    color, size, title = _column(graph, color), _column(graph, size), ""
    if size is not None and size.dtype.kind not in "biuf":
        raise HopkitError("size must hold numbers")
    most, centre = check_count("most_nodes", most_nodes), graph.ids[:0]
    if not (labels is None or np.isscalar(labels)) or isinstance(labels, str):
        labels = graph.ids[graph.positions(labels)]
    if positions is None and (graph.n_nodes > most or graph.n_edges > EDGES_PER_NODE * most):
        if large == "communities" and (found := leiden(graph, random_state=random_state)).any():
            return _communities(graph, found.to_numpy(), color, size, random_state, ax)
        kept, centre = _sample(graph, min(most, SAMPLED))
        title = f"The {len(kept):,} of {graph.n_nodes:,} nodes nearest to {names_of(centre)[0]}"
        graph = graph.subgraph(graph.ids[kept])
        color, size = (None if x is None else x.iloc[kept] for x in (color, size))
    points = (
        places(graph, random_state)
        if positions is None
        else numeric_rows(
            graph, pd.DataFrame(positions).T if isinstance(positions, dict) else positions
        )[:, :2]
    )
    n, ax = graph.n_nodes, new_axes(ax, (7, 5))
    areas = _areas(size, n)
    draw_edges(ax, graph, points, areas)
    if color is None and graph.bipartite:
        color = pd.Series(graph.ids.get_level_values(0), name="side")
    dots(ax, points, color, areas)
    ranks = np.argsort(-np.asarray(degree(graph) if size is None else areas), kind="stable")
    labels = labels[labels.isin(graph.ids)] if isinstance(labels, pd.Index) else labels
    labels = (n if n <= 40 else MOST_NAMES) if labels is None else labels
    ranks = to_name(labels, graph.ids, pd.unique(np.append(graph.positions(centre), ranks)))
    name_some(ax, points[ranks], names_of(graph.ids[ranks]), areas[ranks])
    return finished(ax, title)


def _column(graph: Graph, values: Any) -> pd.Series | None:
    if isinstance(values, str):
        if values not in graph.nodes:
            known = list(graph.nodes) or "none"
            raise HopkitError(
                f"the nodes have no attribute {values!r}; they have {known}. A result such as "
                "hk.pagerank(g) is passed as it is"
            )
        values = graph.nodes[values]
    return None if values is None else by_id(values, graph.ids)


def _areas(size: pd.Series | None, n: int) -> Array:
    usual = float(np.clip(5000 / max(n, 1), 2, 110))
    if size is None or size.nunique() < 2:
        return np.full(n, usual)
    values = size.to_numpy(np.float64, na_value=np.nan)
    values = np.nan_to_num(values - min(0, np.nanmin(values)))
    return np.asarray(usual * (0.3 + 5 * values / values.max()))


def draw_edges(ax: Axes, graph: Graph, points: Array, areas: Array, color: Any = GREY) -> None:
    """Weights are widths. Self-loops are left out, and so are arrows past 300."""
    sources, targets = graph.endpoints()
    widths = np.full(graph.n_edges, float(np.clip(14 / max(graph.n_edges, 1) ** 0.5, 0.3, 1.3)))
    if graph.weighted and graph.csr.values.any():
        widths *= 0.4 + 2.5 * np.sqrt(graph.by_edge(graph.csr.values) / graph.csr.values.max())
    blank(ax)
    ax.margins(0.07)
    if not graph.directed or graph.n_edges > 300:
        lines = np.stack([points[sources], points[targets]], axis=1)
        ax.add_collection(
            import_extra("matplotlib.collections").LineCollection(
                lines, colors=color, linewidths=widths, zorder=1
            )
        )
        return
    arrow = import_extra("matplotlib.patches").FancyArrowPatch
    for edge in np.flatnonzero(sources != targets):
        ends, gap = points[[sources[edge], targets[edge]]], areas[targets[edge]] ** 0.5 / 2
        own = color if isinstance(color, str) else color[edge]
        ax.add_patch(
            arrow(
                *ends,
                arrowstyle="-|>",
                mutation_scale=13,
                shrinkA=0,
                shrinkB=gap,
                linewidth=widths[edge],
                color=own,
                zorder=1,
            )
        )


def _sample(whole: Graph, most: int) -> tuple[Array, pd.Index]:
    plain = whole.plain()
    centre = int(pagerank(plain).argmax())
    nearness = pagerank(plain, personalization={plain.ids[centre]: 1}).to_numpy()
    order = np.argsort(-nearness, kind="stable")[: min(most, np.count_nonzero(nearness))]
    n_edges = np.cumsum(np.tril(plain.to_scipy()[order][:, order].toarray()).sum(axis=1))
    kept = np.sort(order[n_edges <= EDGES_PER_NODE * most / 2])
    return kept, whole.ids[[centre]]


def _communities(
    whole: Graph,
    labels: Array,
    color: pd.Series | None,
    size: pd.Series | None,
    random_state: int | None,
    ax: Axes,
) -> Axes:
    """A community shows the mean of an amount, or the commonest kind, or the total size."""
    counts = np.bincount(labels)
    n = max(1, min(MOST_COMMUNITIES, int(np.sum(counts >= counts[0] / 200))))
    small, is_shown = community_graph(whole, labels, n), labels < n
    if color is not None:
        groups = color[is_shown].groupby(labels[is_shown])
        color = (
            groups.mean()
            if is_amount(color)
            else groups.agg(lambda own: next(iter(own.value_counts().index), None))
        )
    totals = (counts if size is None else np.bincount(labels, size.fillna(0).abs()))[:n]
    points, ax = places(small, random_state), new_axes(ax, (7, 5))
    areas = 25 + 7000 / max(n, 6) ** 0.5 * totals / max(totals.max(), 1e-300) / 1.5
    draw_edges(ax, small, points, areas)
    dots(ax, points, color, areas)
    name_some(ax, points, [f"{count:,}" for count in counts[:n]], areas)
    ax.margins(0.12)
    which = f"The {n} largest of {len(counts):,}" if n < len(counts) else f"The {n}"
    return finished(
        ax,
        f"{which} communities, with their sizes and strongest links\n{is_shown.sum():,} of "
        f"{whole.n_nodes:,} nodes",
    )
