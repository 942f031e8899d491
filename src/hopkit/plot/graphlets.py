"""The graphlets, and a node's counts of them."""

from itertools import permutations
from typing import Any

import numpy as np

from hopkit.arrays import Array
from hopkit.errors import HopkitError
from hopkit.graph.ids import as_index, positions_in
from hopkit.layout.colors import DARK, GREY, INK, PALETTE
from hopkit.nodes.graphlets.catalogue import GRAPHLETS, N_ORBITS, Graphlet
from hopkit.nodes.graphlets.similarity import signature_table
from hopkit.plot.style import Axes, blank, finished, legend, names_of, new_axes


def graphlet_atlas(size: int = 5, *, ax: Axes = None) -> Axes:
    """The connected graphs on up to `size` nodes, with each node's orbit as in ORCA."""
    if size not in N_ORBITS:
        raise HopkitError(f"size must be 3, 4 or 5, not {size!r}")
    shapes, across = [x for x in GRAPHLETS if len(x.orbits) <= size], 6 if size == 5 else 3
    down = -(-len(shapes) // across)
    ax = new_axes(ax, (1.5 * across, 1.6 * down))
    inches = min(ax.get_position().size * ax.figure.get_size_inches() / (across, down))
    for number, shape in enumerate(shapes):
        centre = np.array([number % across, -1.07 * (number // across)]) * 3.1
        points, own = centre + _corners(shape), sorted(set(shape.orbits))
        for edge in shape.edges:
            ax.plot(*points[list(edge)].T, color=GREY, linewidth=1.4, zorder=1)
        ax.scatter(
            *points.T,
            s=(14 * inches) ** 2,
            color=[DARK[own.index(x)] for x in shape.orbits],
            linewidths=0,
            zorder=2,
        )
        for point, orbit in zip(points, shape.orbits, strict=True):
            ax.text(
                *point,
                orbit,
                color="white",
                ha="center",
                va="center_baseline",
                fontsize=7.5 * inches,
                weight="bold",
            )
        ax.text(*centre - (1.35, -1.1), f"G{number}", color=INK, fontsize=7.5 * inches)
    blank(ax)
    ax.margins(0.04)
    return finished(ax)


def _corners(shape: Graphlet) -> Array:
    """Nodes on a circle, in the order that makes the edges shortest."""
    n = len(shape.orbits)
    angles = np.pi / 2 + 2 * np.pi * (np.arange(n) + 0.5 * (n % 2 == 0)) / n
    circle = np.column_stack([np.cos(angles), np.sin(angles)])

    def length(order: tuple[int, ...]) -> float:
        return round(
            sum(float(np.hypot(*circle[order[a]] - circle[order[b]])) for a, b in shape.edges), 6
        )

    return circle[list(min(permutations(range(n)), key=length))]


def orbit_signature(signatures: Any, nodes: Any, *, size: int = 5, ax: Axes = None) -> Axes:
    """How often a node, or each of a list of nodes, stands in each orbit.

    Args:
        signatures: A table from `graphlet_degree_vectors`, or a graph to count it on with `size`.
    """
    table = signature_table(signatures, size)
    rows = table.iloc[
        positions_in(table.index, as_index([nodes] if isinstance(nodes, tuple) else nodes))
    ]
    if not 0 < len(rows) <= len(PALETTE):
        raise HopkitError(f"name from 1 to {len(PALETTE)} nodes")
    ax, orbits, marks = new_axes(ax, (8, 3.6)), np.arange(table.shape[1]), []
    for counts, color in zip(rows.to_numpy(np.float64), PALETTE, strict=False):
        marks += ax.plot(orbits, counts, "o", markersize=4, color=color, clip_on=False)
        ax.vlines(orbits, 0, counts, color=color, linewidth=0.8, alpha=0.4)
    for first, n_nodes in zip((0, 1, 4, 15), (2, 3, 4, 5), strict=True):
        if n_nodes > 2 and first < len(orbits):
            ax.axvline(first - 0.5, color=GREY, linewidth=0.8, linestyle=":")
    ax.set_yscale("symlog", linthresh=1, linscale=0.4)
    ax.set(xlim=(-1, len(orbits)), ylim=(0, 2 * max(1, rows.to_numpy().max())))
    ax.locator_params("x", integer=True)
    legend(
        ax,
        marks,
        names_of(rows.index),
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=min(len(rows), 4),
    )
    finished(
        ax,
        x="Orbit; dotted lines part graphlets of 2, 3, 4 and 5 nodes"
        if len(orbits) > 15
        else "Orbit",
        y="Count",
    ).xaxis.grid(False)
    return ax
