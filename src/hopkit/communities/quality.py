"""How good a division into communities is, and what each community is like.

Communities are a Series or mapping from id to community, or a list of collections of ids.
"""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.communities.levels import Level
from hopkit.engine.compiler import loop
from hopkit.engine.runner import run
from hopkit.errors import HopkitError, check_count, check_positive
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.graph import Graph
from hopkit.graph.ids import as_index, as_words, check_most_match, intern, locate, some_of
from hopkit.primitives.access import span


def memberships(groups: Any) -> pd.Series:
    """Each group's name, indexed by its members' ids, which may repeat."""
    if isinstance(groups, pd.Series):
        return groups.dropna()
    if isinstance(groups, Mapping) and not any(map(pd.api.types.is_list_like, groups.values())):
        return pd.Series(list(groups.values()), as_index(list(groups)))
    if isinstance(groups, pd.DataFrame) or not pd.api.types.is_list_like(groups):
        raise HopkitError(
            f"expected a Series, a mapping or groups of ids, not a {type(groups).__name__}"
        )
    named = groups if isinstance(groups, Mapping) else dict(enumerate(groups))
    if not all(map(pd.api.types.is_list_like, named.values())):
        raise HopkitError(
            "expected a list of groups of ids; give a label for each node as a Series"
        )
    if not all(sizes := [len(members) for members in named.values()]):
        raise HopkitError(f"group {list(named)[sizes.index(0)]!r} has no nodes")
    names = as_index(list(named)).repeat(sizes)
    return pd.Series(names, as_index([node for members in named.values() for node in members]))


def partition(graph: Graph, communities: Any) -> tuple[Array, pd.Index]:
    """Each node's community as a number, and the communities' names."""
    given = memberships(communities)
    if not given.index.equals(graph.ids):
        positions = graph.positions(given.index)
        if (is_wrong := np.bincount(positions, minlength=graph.n_nodes) != 1).any():
            raise HopkitError(
                f"each node must be in one community, and {some_of(graph.ids[is_wrong])} is not"
            )
        given = given.iloc[np.argsort(positions)]
    if given.dtype == np.int64:
        names, [labels] = intern([given.to_numpy()])
    else:
        labels, names = pd.factorize(given, sort=True)
    return np.array(labels, np.uint32), names.rename("community")


class _Weights(NamedTuple):
    by_node: Array  # to its own community
    inside: Array  # by community, with each edge twice
    leaving: Array
    outward: Array
    inward: Array

    @classmethod
    def of(cls, graph: Graph, labels: Array, weight: Hashable | None) -> "_Weights":
        level, sums = Level.of(graph, weight), np.empty((2, graph.n_nodes))
        run(
            _split_weights,
            graph.n_nodes,
            level,
            labels,
            sums,
            cost=4 + len(level.indices) / max(1, len(labels)),
        )
        leaving, outward, inward = totals = np.zeros((3, labels.max(initial=0) + bool(len(labels))))
        _add_up(level, labels, sums[1], totals)
        return cls(sums[0], outward + inward - leaving, leaving, outward, inward)

    def conductance(self) -> Array:
        volumes = self.outward + self.inward
        smaller = np.minimum(volumes, volumes.sum() - volumes)
        return np.asarray(self.leaving / np.where(self.leaving > 0, smaller, 1))


@takes_graphs
def modularity(
    graph: Graph, communities: Any, resolution: float = 1.0, *, weight: Hashable | None = "weight"
) -> float:
    """The share of the weight inside communities, less `resolution` times that expected by chance.

    Chance keeps each node's strength, or its strengths out and in (Leicht and Newman, 2008). A
    graph without edges has 0.

    >>> import hopkit as hk
    >>> round(modularity(hk.barbell_graph(3, 0), [{0, 1, 2}, {3, 4, 5}]), 4)
    0.3571
    """
    resolution = resolution and check_positive("resolution", resolution)
    weights = _Weights.of(graph, partition(graph, communities)[0], weight)
    total = weights.outward.sum() or 1
    expected = np.sum(weights.outward / total * weights.inward / total)
    return float(weights.inside.sum() / (2 * total) - resolution * expected)


@takes_graphs
def conductance(graph: Graph, communities: Any, *, weight: Hashable | None = "weight") -> Any:
    """The weight that crosses a community's border, over its or the rest's strength if smaller.

    It is 0 if none crosses. Communities give a Series, and one collection of ids a number.
    """
    is_one = not isinstance(communities, pd.Series | Mapping) and not any(
        isinstance(x, set | frozenset | list | np.ndarray | pd.Index) for x in communities
    )
    if is_one:
        labels = np.ones(graph.n_nodes, np.uint32)
        labels[graph.positions(communities)] = 0
        return float(_Weights.of(graph, labels, weight).conductance()[0])
    labels, names = partition(graph, communities)
    return pd.Series(_Weights.of(graph, labels, weight).conductance(), names, name="conductance")


@takes_graphs
def community_summary(
    graph: Graph, communities: Any, *, n_central: int = 3, weight: Hashable | None = "weight"
) -> pd.DataFrame:
    """A row for each community: size, edges inside, density, conductance and central members.

    Edges and density leave out weights and self-loops. The central members are those with the most
    weight inside.
    """
    labels, names = partition(graph, communities)
    weights, sizes = _Weights.of(graph, labels, weight), np.bincount(labels)
    n_edges = np.bincount(labels, _Weights.of(graph, labels, None).by_node) // 2
    n_pairs = sizes * (sizes - 1.0) / 2
    if graph.bipartite:
        n_first = np.bincount(labels, graph.ids.codes[0] == 0)
        n_pairs = n_first * (sizes - n_first)
    order = np.lexsort((-weights.by_node, labels))
    members, n_central = as_words(graph.ids[order]).tolist(), check_count("n_central", n_central)
    firsts = np.cumsum(sizes) - sizes
    columns = {
        "size": sizes,
        "n_edges": n_edges.astype(np.int64),
        "density": n_edges / np.maximum(n_pairs * (1 + graph.directed), 1),
        "conductance": weights.conductance(),
        "central": [
            members[at : at + min(size, n_central)] for at, size in zip(firsts, sizes, strict=True)
        ],
    }
    return pd.DataFrame(columns, names)


def community_agreement(communities: Any, labels: Any) -> pd.Series:
    """How well communities match known labels, on the nodes that have both.

    It gives the normalised mutual information (nmi), the adjusted Rand index (ari), which is near 0
    by chance, and the share of nodes with their community's commonest label (purity).
    """
    from sklearn.metrics import cluster

    found, known = memberships(communities), memberships(labels)
    if (
        not (found.index.is_unique and known.index.is_unique)
        or known.map(pd.api.types.is_list_like).any()
    ):
        raise HopkitError("each node must have one community and one label")
    if found.empty or known.empty:
        raise HopkitError("there are no nodes to compare")
    check_most_match(as_index(found.index), ids := as_index(known.index))
    places = locate(as_index(found.index), ids)
    first, second = pd.factorize(known[places >= 0])[0], pd.factorize(found)[0][places[places >= 0]]
    counts = cluster.contingency_matrix(first, second, sparse=True)
    scores = {
        "nmi": cluster.normalized_mutual_info_score(first, second),
        "ari": cluster.adjusted_rand_score(first, second),
        "purity": counts.max(axis=0).sum() / len(first),
    }
    return pd.Series(scores, name="agreement")


@loop
def _split_weights(start: int, stop: int, level: Level, labels: Array, sums: Array) -> None:
    for node in range(start, stop):
        first, inside, outside = level.starts[node], 0.0, 0.0
        for at, other in enumerate(span(level.indices, first, level.ends[node] - first)):
            value = level.values[first + at] if len(level.values) else 1.0
            inside += value * (labels[other] == labels[node])
            outside += value * (labels[other] != labels[node])
        sums[0, node], sums[1, node] = inside, outside


@loop
def _add_up(level: Level, labels: Array, leaving: Array, totals: Array) -> None:
    for node, label in enumerate(labels):
        totals[0, label] += leaving[node]
        totals[1, label] += level.masses[node, 0]
        totals[2, label] += level.masses[node, 1]
