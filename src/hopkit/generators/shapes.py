"""Small named graphs, with the nodes 0, 1, ... as NetworkX numbers them."""

import numpy as np

from hopkit.arrays import Array
from hopkit.errors import check_count
from hopkit.generators.assembly import from_ends, numbered, require_size
from hopkit.generators.independent import erdos_renyi_graph, random_bipartite_graph
from hopkit.graph.graph import Graph


def _nodes(n: int, least: int = 0) -> Array:
    require_size(check_count("n", n, least=least), 2 * n)
    return np.arange(n)


def _joined(n: int, *parts: tuple[Array, Array]) -> Graph:
    sources, targets = (np.concatenate(ends, axis=None) for ends in zip(*parts, strict=True))
    return from_ends(numbered(n), sources, targets)


def path_graph(n: int) -> Graph:
    """n nodes in a line."""
    nodes = _nodes(n)
    return _joined(n, (nodes[:-1], nodes[1:]))


def cycle_graph(n: int) -> Graph:
    """n nodes in a ring."""
    nodes = _nodes(n, 3)
    return _joined(n, (nodes, np.roll(nodes, 1)))


def star_graph(n: int) -> Graph:
    """The node 0, and n leaves."""
    leaves = _nodes(n) + 1
    return _joined(n + 1, (0 * leaves, leaves))


def wheel_graph(n: int) -> Graph:
    """The node 0, linked to a ring of the n - 1 others."""
    rim = _nodes(n, 4)[1:]
    return _joined(n, (0 * rim, rim), (rim, np.roll(rim, 1)))


def complete_graph(n: int) -> Graph:
    """n nodes, all linked."""
    return erdos_renyi_graph(n, 1)


def complete_bipartite_graph(n: int, m: int) -> Graph:
    """n sources, each linked to all m targets."""
    return random_bipartite_graph(n, m, 1)


def grid_graph(n: int, m: int) -> Graph:
    """n rows of m nodes, numbered row by row."""
    nodes = _nodes(check_count("n", n) * check_count("m", m)).reshape(n, m)
    return _joined(n * m, (nodes[:-1], nodes[1:]), (nodes[:, :-1], nodes[:, 1:]))


def tree_graph(n: int, k: int = 2) -> Graph:
    """n nodes, numbered level by level, in which each has k children until they run out."""
    children = _nodes(n)[1:]
    return _joined(n, ((children - 1) // check_count("k", k), children))


def barbell_graph(n: int, m: int) -> Graph:
    """Two complete graphs of n nodes, with a path of m nodes between them."""
    sources, targets = complete_graph(check_count("n", n, least=2)).endpoints()
    bar = _nodes(check_count("m", m, least=0) + 1) + n
    return _joined(
        2 * n + m, (sources, targets), (sources + n + m, targets + n + m), (bar - 1, bar)
    )
