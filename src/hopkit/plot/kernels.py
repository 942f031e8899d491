"""What graph kernels see."""

import re
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import dijkstra

from hopkit.arrays import Array
from hopkit.errors import HopkitError, check_count
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.build_set import as_graph_set, from_graphs
from hopkit.graph.graph import Graph
from hopkit.graph.graph_set import label_text
from hopkit.kernels.refinement import Refiner
from hopkit.layout.colors import DARK, FAINT, INK, PALETTE
from hopkit.layout.networks import places
from hopkit.plot.networks import draw_edges
from hopkit.plot.style import Axes, color_bar, finished, new_axes, text

MOST_NODES, MOST_CELLS = 150, 1500


@takes_graphs
def color_refinement(graph: Graph, n_iter: int = 2, *, ax: Axes = None) -> Axes:
    """The Weisfeiler-Lehman colours of a small graph, round by round. A number is a colour."""
    if not 0 < graph.n_nodes <= MOST_NODES:
        raise HopkitError(f"colours can be told apart on 1 to {MOST_NODES} nodes; draw a subgraph")
    n_rounds, points = check_count("n_iter", n_iter, least=0) + 1, places(graph)
    across = n_rounds if n_rounds <= 3 else -(-n_rounds // -(-n_rounds // 3))
    box = np.maximum(np.ptp(points, axis=0), 1) + 0.3 * max(np.ptp(points), 1) * np.array([0.7, 1])
    down, side = -(-n_rounds // across), 3 + len(points) ** 0.5 / 5
    bare = Graph(graph.ids, graph.adjacency(None), graph.directed)
    ax = new_axes(ax, (side * across, 0.3 + side * down * box[1] / box[0]))
    area = min(190, 4500 / len(points))
    for depth, hashes in zip(range(n_rounds), Refiner(from_graphs([graph])).rounds(), strict=False):
        own = points + box * (depth % across, -(depth // across))
        (codes, kinds) = pd.factorize(hashes)
        draw_edges(ax, bare, own, np.full(len(own), area))
        ax.scatter(*own.T, s=area, color=np.take(DARK, codes, mode="wrap"), linewidths=0, zorder=2)
        _write_in(ax, own, list(map(str, codes)), area, "white")
        title = f"Round {depth}: {len(kinds)} colour{'s' * (len(kinds) > 1)}"
        corner = (own[:, 0].min() + own[:, 0].max()) / 2, own[:, 1].max()
        ax.annotate(
            title, corner, (0, 12), textcoords="offset points", ha="center", fontsize=9, color=INK
        )
    ax.margins(0.04, 0.16 / down)
    return finished(ax)


def _write_in(ax: Axes, points: Array, texts: list[str], area: float, color: Any) -> None:
    for point, own, ink in zip(points, texts, np.broadcast_to(color, len(texts)), strict=True):
        ax.text(
            *point,
            own,
            color=ink,
            ha="center",
            va="center_baseline",
            fontsize=0.55 * area**0.5,
            zorder=3,
        )


def gram_matrix(matrix: Any, y: Any = None, *, ax: Axes = None) -> Axes:
    """How alike each two graphs are. With their classes `y`, those of a class stand together."""
    values = np.asarray(matrix, np.float64)
    if values.ndim != 2 or (y is not None and values.shape != (len(y), len(y))):
        raise HopkitError("expected a matrix, and any classes for each of its rows and columns")
    ax, (n_rows, n_columns) = new_axes(ax, (5.8, 4.8)), values.shape
    rows, columns = (np.arange(0, n, -(-max(n, 1) // MOST_CELLS)) for n in values.shape)
    if y is not None:
        codes, classes = pd.factorize(np.asarray(y), sort=True, use_na_sentinel=False)
        rows = columns = np.argsort(codes, kind="stable")[rows]
    shown = values[np.ix_(rows, columns)]
    drawn = ax.imshow(
        shown, "Blues", vmax=np.quantile(shown, 0.995), extent=(0, n_columns, n_rows, 0)
    )
    color_bar(ax, drawn, "Kernel value")
    ax.spines[:].set_visible(False)
    if y is None:
        return finished(ax, x="Graph", y="Graph")
    ends = np.cumsum(sizes := np.bincount(codes))
    ax.hlines(ends[:-1], 0, n_columns, PALETTE[1], linewidth=1)
    ax.vlines(ends[:-1], 0, n_rows, PALETTE[1], linewidth=1)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(ends - sizes / 2, [text(name, 14) for name in classes])
    ax.tick_params(length=0)
    return finished(ax, x="Graphs by class", y="Graphs by class")


def substructure(graphs: Any, pattern: str, *, ax: Axes = None) -> Axes:
    """A pattern from a model's `substructures`, picked out in the smallest graph that holds it."""
    graphs = as_graph_set(graphs)
    parts = re.fullmatch(r"depth (\d\d?): (.*)", str(pattern), re.DOTALL)
    if parts is None:
        raise HopkitError(f"expected a pattern such as 'depth 1: C(N O)', not {pattern!r}")
    refiner, depth, owners = Refiner(graphs), int(parts[1]), graphs.owners()
    order = np.argsort(graphs.n_nodes[owners], kind="stable")
    firsts = order[~pd.Index(refiner.after(depth)[order]).duplicated()]
    centre = next((node for node in firsts if refiner.describe(node, depth) == parts[2]), None)
    if centre is None:
        raise HopkitError(f"none of the graphs holds {pattern!r}")
    graph, first = graphs[owners[centre]], graphs.bounds[owners[centre]]
    hops = dijkstra(graph.plain().to_scipy(), indices=centre - first, unweighted=True)
    kept = np.sort(
        np.argsort(hops, kind="stable")[: min(MOST_NODES, max(40, (hops <= depth).sum()))]
    )
    graph = Graph(
        pd.RangeIndex(len(hops)), graph.csr, graph.directed, 0, None, graph._edge_table
    ).subgraph(kept)
    hops = hops[kept]
    points, ax, area = places(graph), new_axes(ax), min(330, 9000 / len(kept))
    ends = np.array(graph.endpoints())
    is_inside = hops[ends].min(axis=0) < depth
    draw_edges(ax, graph, points, np.full(len(kept), area), np.where(is_inside, PALETTE[0], FAINT))
    fills = np.select([hops == 0, hops <= depth], [PALETTE[3], PALETTE[0]], FAINT)
    ax.scatter(*points.T, s=area, color=fills, linewidths=0, zorder=2)
    names = [text(graphs.node_labels.name_at(first + node), 4) for node in kept]
    _write_in(ax, points, names, area, np.where(hops <= depth, "white", INK))
    if graphs.edge_labels.exists:
        for middle, name in zip(
            points[ends].mean(axis=0)[is_inside], graph.edges["label"][is_inside], strict=True
        ):
            ax.text(
                *middle,
                text(label_text(name), 8),
                fontsize=7,
                color=INK,
                ha="center",
                va="center",
                bbox={"color": "white", "pad": 0.8},
                zorder=1.5,
            )
    return finished(
        ax, f"{text(pattern, 70)}\nAround the red node of graph {text(graphs.ids[owners[centre]])}"
    )
