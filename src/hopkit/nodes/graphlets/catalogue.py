"""The 30 connected graphs on 2 to 5 nodes and their 73 orbits, numbered as by Przulj (2007)."""

from collections import Counter
from functools import cache
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np
import pandas as pd

from hopkit.arrays import Array

N_ORBITS = {3: 4, 4: 15, 5: 73}


class Graphlet(NamedTuple):
    name: str
    orbits: tuple[int, ...]  # of nodes 0, 1, ...
    edges: tuple[tuple[int, int], ...]


def _graphlet(name: str, edges: str, *orbits: int) -> Graphlet:
    return Graphlet(name, orbits, tuple((int(pair[0]), int(pair[1])) for pair in edges.split()))


GRAPHLETS = (
    _graphlet("edge", "01", 0, 0),
    _graphlet("3-path", "01 12", 1, 2, 1),
    _graphlet("triangle", "01 02 12", 3, 3, 3),
    _graphlet("4-path", "01 12 23", 4, 5, 5, 4),
    _graphlet("3-star", "01 02 03", 7, 6, 6, 6),
    _graphlet("4-cycle", "01 12 23 03", 8, 8, 8, 8),
    _graphlet("triangle with a tail", "01 02 12 03", 11, 10, 10, 9),
    _graphlet("diamond", "01 02 03 12 13", 13, 13, 12, 12),
    _graphlet("4-clique", "01 02 03 12 13 23", 14, 14, 14, 14),
    _graphlet("5-path", "01 12 23 34", 15, 16, 17, 16, 15),
    _graphlet("fork", "01 02 03 34", 21, 19, 19, 20, 18),
    _graphlet("4-star", "01 02 03 04", 23, 22, 22, 22, 22),
    _graphlet("triangle with tails at two corners", "01 02 12 03 14", 26, 26, 25, 24, 24),
    _graphlet("triangle with a long tail", "01 02 12 03 34", 30, 29, 29, 28, 27),
    _graphlet("triangle with two tails at one corner", "01 02 12 03 04", 33, 32, 32, 31, 31),
    _graphlet("5-cycle", "01 12 23 34 04", 34, 34, 34, 34, 34),
    _graphlet("4-cycle with a tail", "01 12 23 03 04", 38, 37, 36, 37, 35),
    _graphlet("diamond with a tail at its hinge", "01 02 03 12 13 04", 42, 41, 40, 40, 39),
    _graphlet("bowtie", "01 02 12 03 04 34", 44, 43, 43, 43, 43),
    _graphlet("diamond with a tail at its tip", "01 02 03 12 13 24", 48, 48, 47, 46, 45),
    _graphlet("2-by-3 biclique", "02 03 04 12 13 14", 50, 50, 49, 49, 49),
    _graphlet("house", "01 02 12 03 14 34", 53, 53, 52, 51, 51),
    _graphlet("three triangles on one edge", "01 02 03 04 12 13 14", 55, 55, 54, 54, 54),
    _graphlet("4-clique with a tail", "01 02 03 12 13 23 04", 58, 57, 57, 57, 56),
    _graphlet("fan", "01 02 03 04 12 23 34", 61, 59, 60, 60, 59),
    _graphlet("diamond with bridged tips", "01 02 03 12 13 24 34", 64, 64, 63, 63, 62),
    _graphlet("4-clique with a triangle on an edge", "01 02 03 12 13 23 04 14", 67, 67, 66, 66, 65),
    _graphlet("wheel", "01 02 03 04 12 23 34 14", 69, 68, 68, 68, 68),
    _graphlet("5-clique less an edge", "01 02 03 04 12 13 14 23 24", 71, 71, 71, 70, 70),
    _graphlet("5-clique", "01 02 03 04 12 13 14 23 24 34", 72, 72, 72, 72, 72),
)
# On up to four nodes, the orbits of an edge's two ends tell its own. ORCA's order; (0, 0) is the
# edge by itself, which has no column.
EDGE_ORBITS = (
    *((1, 2), (3, 3), (4, 5), (5, 5), (6, 7), (8, 8)),
    *((9, 11), (10, 10), (10, 11), (12, 13), (13, 13), (14, 14), (0, 0)),
)


def orbit_catalogue() -> pd.DataFrame:
    """What each of the 73 orbits is.

    A row gives the graphlet's number, name, size and edges, then which of its nodes are in the
    orbit, and their degree.

    >>> orbit_catalogue().loc[7, ["name", "edges", "nodes"]].tolist()
    ['3-star', '0-1 0-2 0-3', '0']
    """
    rows = {}
    for number, graphlet in enumerate(GRAPHLETS):
        for orbit in set(graphlet.orbits):
            nodes = [node for node, own in enumerate(graphlet.orbits) if own == orbit]
            rows[orbit] = {
                "graphlet": number,
                "name": graphlet.name,
                "size": len(graphlet.orbits),
                "edges": " ".join(f"{a}-{b}" for a, b in sorted(graphlet.edges)),
                "nodes": " ".join(map(str, nodes)),
                "degree": sum(nodes[0] in edge for edge in graphlet.edges),
            }
    return pd.DataFrame.from_dict(rows, orient="index").sort_index().rename_axis("orbit")


@cache
def induced_orbits(graphlet: Graphlet) -> list[dict[int, int]]:
    """For each connected induced subgraph of a graphlet, the orbit of each of its nodes."""
    found, n = [], len(graphlet.orbits)
    for size in range(2, n + 1):
        for nodes in combinations(range(n), size):
            pairs = combinations(enumerate(nodes), 2)
            shape = frozenset((i, j) for (i, a), (j, b) in pairs if (a, b) in graphlet.edges)
            if orbits := _shapes(size).get(shape):
                found.append(dict(zip(nodes, orbits, strict=True)))
    return found


@cache
def _shapes(size: int) -> dict[frozenset[tuple[int, int]], list[int]]:
    """Each way to number the nodes of a graphlet of that size, with the orbit of each number."""
    shapes = {}
    for graphlet in (graphlet for graphlet in GRAPHLETS if len(graphlet.orbits) == size):
        for new in permutations(range(size)):
            edges = ((min(new[a], new[b]), max(new[a], new[b])) for a, b in graphlet.edges)
            shapes[frozenset(edges)] = [graphlet.orbits[new.index(node)] for node in range(size)]
    return shapes


def own_counts(graphlet: Graphlet, node: int, n_orbits: int) -> Array:
    """The graphlet degree vector of a graphlet's own node, by enumeration."""
    counts = Counter(orbits[node] for orbits in induced_orbits(graphlet) if node in orbits)
    return np.array([counts[orbit] for orbit in range(n_orbits)])


def own_edge_counts(graphlet: Graphlet, edge: tuple[int, int]) -> Array:
    counts = Counter(
        tuple(sorted(orbits[end] for end in edge))
        for orbits in induced_orbits(graphlet)
        if set(edge) <= set(orbits)
    )
    return np.array([counts[ends] for ends in EDGE_ORBITS])


def first_with(orbit: int) -> tuple[int, int]:
    """The number of an orbit's graphlet, and one of its nodes in that orbit."""
    number = next(at for at, graphlet in enumerate(GRAPHLETS) if orbit in graphlet.orbits)
    return number, GRAPHLETS[number].orbits.index(orbit)
