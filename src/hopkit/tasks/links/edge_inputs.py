"""What an edge model sees of a pair.

The graph's features leave out the pair's own edge, so they mean the same whether or not it is one.
Edge weights and attributes other than the type are not used, since one is often the answer.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from hopkit.arrays import Array
from hopkit.graph.build import build_graph
from hopkit.graph.columns import position_of
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph
from hopkit.graph.keys import edge_keys
from hopkit.graph.pairs import Pairs, edge_values
from hopkit.graph.rows import ends_of, rows_of
from hopkit.links import local, paths
from hopkit.links.distances import Distance
from hopkit.links.overlap import Overlap
from hopkit.nodes.products import times
from hopkit.nodes.typed import EDGE_TYPES, NODE_TYPES, node_types

MOST_CATEGORIES = 30
SMOOTHING = 2.0  # imaginary average labels at each node
RANK = 8
PATH_BUDGET = 2e9  # nanoseconds


@dataclass(frozen=True)
class EdgeInputs:
    graph: Graph
    uses_edge_types: bool

    @classmethod
    def of(cls, graph: Graph, pairs: Pairs, labels: pd.DataFrame) -> "EdgeInputs":
        """`labels` has a row for each label of a pair, indexed by the pair's number."""
        return cls(graph, _has_other_types(graph, pairs, labels))

    @property
    def is_symmetric(self) -> bool:
        return not (self.graph.directed or self.graph.bipartite)

    @cached_property
    def plain(self) -> Graph:
        return self.graph.plain()

    @cached_property
    def attributes(self) -> Array:
        return _node_attributes(self.graph)

    @cached_property
    def typed(self) -> list[CSR]:
        """Rows for the neighbours of each node type, and for the edges of each edge type."""
        graph, plain, found = self.graph, self.plain.csr, []
        if position_of(list(graph.nodes), NODE_TYPES) is not None:
            codes, names = node_types(graph, None)
            found += [
                plain.keep(codes[plain.indices] == at) for at in range(len(names[:MOST_CATEGORIES]))
            ]
        if self.uses_edge_types and (types := _edge_types(rows := rows_of(graph))) is not None:
            for kind in types.value_counts().sort_index().nlargest(MOST_CATEGORIES).index:
                found.append(
                    build_graph(graph.ids, *ends_of(rows[types == kind]), directed=False).csr
                )
        return found

    def structure(self, pairs: Pairs) -> tuple[list[Array], list[list[Array]]]:
        """Columns for the pair, and for each of its ends."""
        plain, graph = self.plain, self.graph
        own, degrees = edge_values(plain.csr, pairs), plain.csr.degrees()
        ends = [degrees[end] - own for end in pairs]
        shared = local.common_neighbors(plain).at(pairs)
        columns = [shared, local.resource_allocation(plain).at(pairs)]
        columns.append(shared / np.maximum(ends[0] + ends[1] - shared, 1))
        columns.append(paths.paths3(plain).at(pairs) / np.maximum(ends[0] * ends[1], 1))
        first, second = (self.attributes[end] for end in pairs)
        columns += [*np.abs(first - second).T, np.linalg.norm(first - second, axis=1)]
        around, sides = times(plain.csr, degrees), []
        for end, other, degree in zip(pairs, pairs[::-1], ends, strict=True):
            sides.append([degree, (around[end] - own * degrees[other]) / np.maximum(degree, 1)])
            sides[-1] += list(self.attributes[end].T)
            if graph.directed:
                for csr in local.simple_rows(graph, None):
                    sides[-1].append(csr.degrees()[end] - edge_values(csr, Pairs.of(end, other)))
            for csr in self.typed:
                sides[-1].append(csr.degrees()[end] - edge_values(csr, Pairs.of(end, other)))
        return columns, sides

    def from_labels(
        self, known: Pairs, values: Array, pairs: Pairs, are_lengths: bool
    ) -> tuple[list[Array], list[list[Array]]]:
        """What one column of other pairs' labels says about these pairs."""
        n, centred = self.graph.n_nodes, values - values.mean()
        if self.is_symmetric:
            known, centred = Pairs.joined(known, known.flipped()), np.tile(centred, 2)
        counts = [np.bincount(end, minlength=n) for end in known]
        means = [
            np.bincount(end, centred, n) / (x + SMOOTHING)
            for end, x in zip(known, counts, strict=True)
        ]
        rest = centred - means[0][known.sources] - means[1][known.targets]
        offsets = [
            np.bincount(end, rest, n) / (x + SMOOTHING)
            for end, x in zip(known, counts, strict=True)
        ]
        per_node = [means[0], offsets[0]] if self.is_symmetric else [*means, *offsets]
        columns = [means[0][pairs.sources] + means[1][pairs.targets]]

        matrix = sparse.csr_array((rest, (known.sources, known.targets)), (n, n))
        left, sizes, right = randomized_svd(matrix, min(RANK, n), n_iter=3, random_state=0)
        terms = (left * sizes)[pairs.sources] * right.T[pairs.targets]
        columns += [terms[:, :2].sum(axis=1), terms.sum(axis=1)]
        if not self.graph.bipartite:  # a friend's friend, or an enemy's enemy
            both = sparse.csr_array((centred, (known.sources, known.targets)), (n, n))
            both = both if self.is_symmetric else both + both.T
            rows = CSR.of(both)
            columns.append(Overlap(rows, rows, np.ones(n)).at(pairs))
        if are_lengths:  # such as travel times, which add up along a path
            roads = build_graph(
                self.graph.ids,
                *known.take(slice(len(values))),
                directed=self.graph.directed,
                weights=values,
                duplicates="min",
            )
            columns.append(
                np.minimum(Distance(roads.csr, roads.incoming()).at(pairs), 2 * values.sum())
            )
        return columns, [[x[end] for x in per_node] for end in pairs]

    def rows(self, *parts: tuple[list[Array], list[list[Array]]]) -> Array:
        columns = [column for own, _ in parts for column in own]
        first, second = (np.array([x for _, sides in parts for x in sides[end]]) for end in (0, 1))
        if self.is_symmetric:
            first, second = np.minimum(first, second), np.maximum(first, second)
        return np.vstack([columns, first, second]).T.astype(np.float32)

    def can_add_along_paths(self, pairs: Pairs, values: Array) -> bool:
        cost = len(np.unique(pairs.sources)) * (3.0 * pairs.size + 50 * self.graph.n_nodes)
        return bool((values > 0).all() and not self.graph.bipartite and cost < PATH_BUDGET)


def _node_attributes(graph: Graph) -> Array:
    """Numbers as they are, a column for each value of a category, and neighbours by type."""
    nodes, columns = graph.nodes, [np.zeros(graph.n_nodes)]
    for _, column in nodes.items():
        if column.dtype.kind in "biuf":
            values = column.astype(np.float64).replace([np.inf, -np.inf], np.nan)
            columns.append(values.fillna(values.median()).fillna(0).to_numpy())
        elif (text := column.map(str, na_action="ignore")).nunique() <= MOST_CATEGORIES:
            columns += list(pd.get_dummies(text).to_numpy(np.float64).T)
    return np.array(columns).T


def _edge_types(rows: pd.DataFrame) -> pd.Series | None:
    at = position_of(list(rows.columns), EDGE_TYPES)
    return None if at is None else rows.iloc[:, at].map(str, na_action="ignore")


def _has_other_types(graph: Graph, pairs: Pairs, labels: pd.DataFrame) -> bool:
    """Whether there are edge types that do not restate the labels.

    If they did, the labels of pairs held out for testing would leak through their neighbours.
    """
    if (types := _edge_types(rows := rows_of(graph))) is None:
        return False
    given = labels.assign(key=edge_keys(*pairs, graph.directed)[labels.index])
    typed = pd.DataFrame({"key": edge_keys(*ends_of(rows), graph.directed), "type": types})
    met = given.drop_duplicates("key").merge(typed, on="key")
    is_renamed = met.groupby("type")["label"].nunique().max() == 1 < met["label"].nunique()
    return not is_renamed and set(labels["label"].map(str)).isdisjoint(types.dropna())
