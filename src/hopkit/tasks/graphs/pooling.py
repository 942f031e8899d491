"""A fixed row of numbers for each graph: its size, and summaries of its nodes and edges."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.errors import HopkitError
from hopkit.graph.graph_set import LABEL, GraphSet, Labelling
from hopkit.kernels.shortest_path import path_costs
from hopkit.nodes.clustering import clustering
from hopkit.nodes.components import component_size
from hopkit.nodes.cores import core_number
from hopkit.nodes.degree import average_neighbor_degree
from hopkit.nodes.graphlets.orbits import graphlet_degree_vectors
from hopkit.nodes.paths.closeness import harmonic_centrality

MOST_LABELS = 100
PATH_BUDGET = 3e10  # nanoseconds
DEGREE_BINS = np.array([1, 2, 3, 4, 5, 6, 8, 12, 16, 32, 64, 128])


@dataclass(frozen=True)
class Schema:
    """What the training graphs had. Labels come with the commonest first."""

    directed: bool
    node_labels: list[str]
    edge_labels: list[str]
    node_attributes: list[Hashable]
    edge_attributes: list[Hashable]
    with_paths: bool

    @classmethod
    def of(cls, graphs: GraphSet) -> "Schema":
        labels = (_by_frequency(x) for x in (graphs.node_labels, graphs.edge_labels))
        numeric = (list(table) for table in _numeric_attributes(graphs))
        return cls(graphs.directed, *labels, *numeric, bool(path_costs(graphs).sum() < PATH_BUDGET))  # type: ignore[call-arg,arg-type]

    def check(self, graphs: GraphSet) -> None:
        """Refuse graphs that are described in other terms than those of training."""
        if graphs.directed != self.directed and len(graphs):
            raise HopkitError(
                f"the model was trained on {'un' * (not self.directed)}directed graphs"
            )
        parts = zip(
            ("node", "edge"),
            (self.node_labels, self.edge_labels),
            (graphs.node_labels, graphs.edge_labels),
            (self.node_attributes, self.edge_attributes),
            _numeric_attributes(graphs),
            strict=True,
        )
        for kind, known, labels, attributes, table in parts:
            if len(table) and {*known}.isdisjoint(given := _by_frequency(labels)):
                raise HopkitError(
                    f"the model has seen none of these graphs' {kind} labels "
                    f"({', '.join(given[:5]) or 'they have none'}); it knows "
                    f"{', '.join(known[:5]) or 'none'}"
                )
            if len(table) and (missing := [name for name in attributes if name not in table]):
                raise HopkitError(f"the model needs the numeric {kind} attributes {missing}")

    def pooled(self, graphs: GraphSet) -> Array:
        whole, sizes, owners = graphs.whole, graphs.n_nodes, graphs.owners()
        plain = whole.plain()
        degrees, per_node = plain.csr.degrees(), np.maximum(sizes, 1)
        by_node = [degrees, component_size(plain) / per_node[owners]]
        by_node += [
            measure(plain) for measure in (clustering, core_number, average_neighbor_degree)
        ]
        if self.with_paths:
            by_node.append(harmonic_centrality(plain) / per_node[owners])
        nodes, edges = _numeric_attributes(graphs)
        edge_owners = np.repeat(np.arange(len(graphs)), graphs.n_edges)
        counts = np.hstack(
            [
                graphs.n_edges[:, None],
                graphs.totals(graphlet_degree_vectors(plain).to_numpy(np.float64)),
                _histogram(
                    owners,
                    DEGREE_BINS.searchsorted(degrees, "right"),
                    len(graphs),
                    len(DEGREE_BINS) + 1,
                ),
                _label_counts(owners, graphs.node_labels, self.node_labels, len(graphs)),
                _label_counts(
                    owners[whole.csr.owners()], graphs.edge_labels, self.edge_labels, len(graphs)
                ),
            ]
        )
        summaries = [
            _summaries(pd.DataFrame(np.transpose(by_node)), owners, len(graphs)),
            _summaries(nodes.reindex(columns=self.node_attributes), owners, len(graphs)),
            _summaries(edges.reindex(columns=self.edge_attributes), edge_owners, len(graphs)),
        ]
        table = np.hstack([sizes[:, None], counts, counts / per_node[:, None], *summaries])
        return np.asarray(np.nan_to_num(np.clip(table, -1e38, 1e38)), np.float32)


def _by_frequency(labels: Labelling) -> list[str]:
    if not labels.exists:
        return [""]
    counts = pd.Series(np.bincount(labels.codes, minlength=len(labels.names)), labels.names)
    return list(counts.groupby(level=0).sum().sort_values(ascending=False, kind="stable").index)


def _numeric_attributes(graphs: GraphSet) -> tuple[pd.DataFrame, pd.DataFrame]:
    whole, edges = graphs.whole, graphs.whole.edge_attributes
    if whole.weighted:
        edges["weight"] = whole.by_edge(whole.csr.values)
    return _numbers(whole.nodes), _numbers(edges)


def _numbers(table: pd.DataFrame) -> pd.DataFrame:
    """The numeric columns, with one for each place in a column of equally long vectors."""
    table = table.drop(columns=LABEL, errors="ignore")
    parts = [table.select_dtypes(["number", "bool"])]
    for name, column in table.items():
        if len(column) and isinstance(column.iloc[0], list | tuple | np.ndarray):
            with suppress(TypeError, ValueError):
                vectors = pd.DataFrame(np.array(column.tolist(), np.float64), table.index)
                parts.append(vectors.add_prefix(f"{name}_"))
    return pd.concat(parts, axis=1)


def _histogram(owners: Array, bins: Array, n_graphs: int, n_bins: int) -> Array:
    cells = (owners.astype(np.int64) * n_bins + bins)[bins >= 0]
    return np.bincount(cells, minlength=n_graphs * n_bins).reshape(n_graphs, n_bins)


def _label_counts(owners: Array, labels: Labelling, known: list[str], n_graphs: int) -> Array:
    known = known[:MOST_LABELS]
    if not len(labels.codes):
        return np.zeros((n_graphs, len(known)))
    return _histogram(
        owners, pd.Index(known).get_indexer(labels.names)[labels.codes], n_graphs, len(known)
    )


def _summaries(table: pd.DataFrame, owners: Array, n_graphs: int) -> Array:
    if table.shape[1] == 0:
        return np.zeros((n_graphs, 0))
    groups = table.astype(np.float64).groupby(owners)
    parts = [groups.mean(), groups.std(ddof=0), groups.min(), groups.median(), groups.max()]
    return np.hstack([part.reindex(range(n_graphs)) for part in parts])
