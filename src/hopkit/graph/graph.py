"""The graph itself."""

import os
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

import numpy as np
import pandas as pd

from hopkit.arrays import Array, distinct, frozen
from hopkit.display import as_html, listed
from hopkit.errors import HopkitError
from hopkit.graph.columns import id_column, stem
from hopkit.graph.csr import CSR
from hopkit.graph.ids import as_index, check_most_match, locate, positions_in, some_of, union
from hopkit.graph.keys import edge_keys, edge_numbers, from_keys
from hopkit.graph.ordering import induced
from hopkit.store.atomic import PathLike

if TYPE_CHECKING:
    import networkx as nx
    from scipy import sparse

Derived = TypeVar("Derived")


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """An immutable graph with named nodes. Make one with `read_graph` or a ``from_*`` function.

    Attributes:
        ids: The nodes' names. A node's position here is its number in every array.
        directed: Whether edges have a direction.
        n_merged: How many input rows repeated an edge.
        id_columns: The names of the two columns that the edges were just read from.
    """

    ids: pd.Index
    csr: CSR
    directed: bool = False
    n_merged: int = 0
    # Rows follow the nodes and the edges. Events hold their endpoints as positions.
    _node_table: pd.DataFrame | None = None
    _edge_table: pd.DataFrame | None = None
    _event_table: pd.DataFrame | None = None
    id_columns: tuple[Hashable, ...] = ()
    _memos: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @property
    def n_nodes(self) -> int:
        return len(self.ids)

    @property
    def n_edges(self) -> int:
        """Distinct pairs, self-loops included."""
        n_slots = len(self.csr.indices)
        return n_slots if self.directed else (n_slots + len(self.looped)) // 2

    @property
    def weighted(self) -> bool:
        return self.csr.weighted

    @property
    def bipartite(self) -> bool:
        """Whether the nodes were given as two sides, so that `ids` holds (side, id) pairs."""
        return isinstance(self.ids, pd.MultiIndex)

    @property
    def timed(self) -> bool:
        """Whether its rows are events with a time."""
        events = self._event_table
        return events is not None and "time" in events and events["time"].dtype.kind in "iufmM"

    @property
    def kind(self) -> str:
        """The three flags in words, such as "undirected, weighted"."""
        words = ["directed" if self.directed else "undirected"]
        return ", ".join(words + ["weighted"] * self.weighted + ["bipartite"] * self.bipartite)

    @cached_property
    def looped(self) -> Array:
        """The positions of the nodes that have a self-loop."""
        return frozen(np.flatnonzero(self.csr.unweighted().diagonal()))

    @property
    def edge_attributes(self) -> pd.DataFrame:
        """The columns of `edges` other than source, target and weight."""
        if self._edge_table is None:
            return pd.DataFrame(index=range(self.n_edges))
        return self._edge_table.copy()

    @property
    def edge_attribute_names(self) -> list[Hashable]:
        return [] if self._edge_table is None else list(self._edge_table.columns)

    @property
    def nodes(self) -> pd.DataFrame:
        """Node attributes, indexed by id."""
        if self._node_table is None:
            return pd.DataFrame(index=self.ids)
        return self._node_table.copy().set_axis(self.ids)

    @property
    def edges(self) -> pd.DataFrame:
        """One row for each edge: source, target, the weight if there is one, and attributes."""
        table = self.pair_table(*self.endpoints())
        if self.weighted:
            table["weight"] = self.by_edge(self.csr.values)
        return table if self._edge_table is None else pd.concat([table, self._edge_table], axis=1)

    @property
    def events(self) -> pd.DataFrame | None:
        """Every input row, if rows have times or repeat an edge with other attributes."""
        if (events := self._event_table) is None:
            return None
        pairs = self.pair_table(events["source"].to_numpy(), events["target"].to_numpy())
        return pd.concat([pairs, events.iloc[:, 2:]], axis=1)

    def event_rows(self) -> pd.DataFrame | None:
        """As `events`, with positions in place of ids."""
        return None if self._event_table is None else self._event_table.copy()

    def positions(self, ids: Any) -> Array:
        """Where some ids stand in `ids`. An unknown id is an error that names it."""
        return positions_in(self.ids, as_index(ids))

    def pair_table(self, sources: Array, targets: Array) -> pd.DataFrame:
        """Pairs of positions as columns of ids. On a bipartite graph the column tells the side."""
        names = self.ids.get_level_values(-1)
        return pd.DataFrame({"source": names.take(sources), "target": names.take(targets)})

    def endpoints(self) -> tuple[Array, Array]:
        """The positions at the two ends of each edge, in the order of `edges`."""
        return self.by_edge(self.csr.owners()), self.by_edge(self.csr.indices)

    def by_edge(self, slot_values: Array) -> Array:
        """Values held by slot of `csr`, rearranged to follow `edges`."""
        if self.directed:
            return slot_values
        return slot_values[self.csr.owners() <= self.csr.indices]

    def by_slot(self, edge_values: Array) -> Array:
        """Values that follow `edges`, rearranged to be held by slot of `csr`."""
        return edge_values if self.directed else edge_values[edge_numbers(self.csr)]

    def adjacency(self, weight: Hashable | None = "weight") -> CSR:
        """Rows whose values are the weights, or an edge attribute, or absent for None."""
        if weight is None:
            return self.csr.unweighted()
        if weight == "weight":
            return self.csr
        return self.memo(("adjacency", weight), lambda: self._adjacency_from(weight))

    def incoming(self, weight: Hashable | None = "weight") -> CSR:
        """As `adjacency`, but a row lists the nodes that point to it."""
        csr = self.adjacency(weight)
        key = "incoming", weight if csr.weighted else None
        return self.memo(key, csr.transposed) if self.directed else csr

    def _adjacency_from(self, name: Hashable) -> CSR:
        if self._edge_table is None or name not in self._edge_table:
            known = ["weight"] * self.weighted + list(self.edge_attributes)
            raise HopkitError(f"the edges have no attribute {name!r}; they have {known or 'none'}")
        given = self._edge_table[name]
        values = pd.to_numeric(given, errors="coerce").to_numpy(np.float64, na_value=np.nan)
        if (edge := first_bad_weight(values)) is not None:
            raise HopkitError(
                f"edge {self.edge_name(edge)} has {name} {given.iloc[edge]}; {WEIGHT_RULE}"
            )
        return self.csr._replace(values=frozen(self.by_slot(values)))

    def edge_name(self, edge: int) -> str:
        return "-".join(str(self.ids.get_level_values(-1)[end[edge]]) for end in self.endpoints())

    def memo(self, key: Hashable, compute: Callable[[], Derived]) -> Derived:
        """Something derived from the graph, computed once and kept for as long as the graph."""
        if key not in self._memos:
            self._memos[key] = compute()
        return cast(Derived, self._memos[key])

    def selected(self, ids: Any) -> Array:
        """The rising positions of some ids, or of a mask."""
        if getattr(ids, "dtype", None) == np.bool_:
            names = ids.index if isinstance(ids, pd.Series) else self.ids
            if ids.shape == (self.n_nodes,) and names.is_(self.ids):
                return np.flatnonzero(ids)
            ids = names[np.asarray(ids)]
        return distinct(self.positions(ids))

    def subgraph(self, ids: Any) -> "Graph":
        """The graph induced by some ids or a mask, with attributes, in this graph's order."""
        kept = self.selected(ids)
        places = np.full(self.n_nodes, -1)
        places[kept] = np.arange(len(kept))
        csr, edges = induced(self.csr, places, self.directed, self._edge_table is not None)
        return self._moved(self.ids[kept], csr, places, edges)

    def without_direction(self) -> "Graph":
        """The nodes and edges with no direction and no attributes. Opposite weights add up."""
        if not self.directed:
            return self
        both = self.csr.symmetrized()
        if not self.weighted:
            return Graph(self.ids, both.unweighted())
        halved_loops = np.where(both.owners() == both.indices, both.values / 2, both.values)
        return Graph(self.ids, both._replace(values=frozen(halved_loops)))

    def undirected_rows(self, weight: Hashable | None = "weight") -> CSR:
        """As `adjacency`, without direction and without edges of weight 0."""
        return (
            Graph(self.ids, self.adjacency(weight).without_zeros(), self.directed)
            .without_direction()
            .csr
        )

    def plain(self) -> "Graph":
        """The nodes and edges with no direction, weights, self-loops or attributes."""
        return Graph(self.ids, self.without_direction().adjacency(None).without_loops())

    def with_nodes(self, nodes: Any) -> "Graph":
        """This graph with more nodes.

        A DataFrame, with ids as its index or in a column so named, also gives them attributes.
        """
        if isinstance(nodes, str | os.PathLike):
            raise HopkitError(f"nodes must be a list of ids or a DataFrame, not {nodes!r}")
        if is_table := isinstance(nodes, pd.DataFrame):
            nodes = indexed_by_id(nodes, self.ids)
        wanted = as_index(nodes.index if is_table else nodes)
        new = wanted[locate(self.ids, wanted) < 0]
        if is_table and not nodes.empty and self.n_nodes and len(new) == len(wanted):
            check_most_match(self.ids, wanted)
        graph = self
        if len(new):
            ids = union(self.ids, new)
            graph = self._renumbered(ids, locate(ids, self.ids))
        if not is_table or nodes.empty:
            return graph
        positions = pd.Index(graph.positions(wanted))
        if not positions.is_unique:
            raise HopkitError(f"node {some_of(wanted[positions.duplicated()])} has several rows")
        table = nodes.set_axis(positions).reindex(range(graph.n_nodes))
        if graph._node_table is not None:
            older = graph._node_table.drop(columns=table.columns, errors="ignore")
            table = pd.concat([older, table], axis=1)
        return replace(graph, _node_table=table)

    def _renumbered(self, ids: pd.Index, places: Array) -> "Graph":
        """Move each node to its position among more ids."""
        sources, targets = (places[end] for end in self.endpoints())
        order = np.argsort(keys := edge_keys(sources, targets, self.directed))
        graph = self._moved(ids, from_keys(keys[order], len(ids), self.directed), places, order)
        return graph.with_weights(self.by_edge(self.csr.values)[order]) if self.weighted else graph

    def _moved(self, ids: pd.Index, csr: CSR, places: Array, kept: Array) -> "Graph":
        """Take the tables along, given each node's new position or -1, and each edge's old one."""
        nodes, edges, events = self._node_table, self._edge_table, self._event_table
        if nodes is not None:
            nodes = nodes[places >= 0].set_axis(places[places >= 0]).reindex(range(len(ids)))
        if edges is not None:
            edges = edges.iloc[kept].reset_index(drop=True)
        if events is not None:
            events = events.assign(source=places[events["source"]], target=places[events["target"]])
            events = events[(events["source"] >= 0) & (events["target"] >= 0)]
            events = events.reset_index(drop=True)
        return Graph(ids, csr, self.directed, self.n_merged, nodes, edges, events)

    def with_weights(self, weights: Array) -> "Graph":
        """This graph with other weights, given in the order of `edges`."""
        weights = np.array(weights, np.float64)
        if weights.shape != (self.n_edges,):
            raise HopkitError(f"{weights.size:,} weights were given for {self.n_edges:,} edges")
        if (edge := first_bad_weight(weights)) is not None:
            raise HopkitError(
                f"edge {self.edge_name(edge)} has weight {weights[edge]}; {WEIGHT_RULE}"
            )
        return replace(self, csr=self.csr._replace(values=frozen(self.by_slot(weights))))

    def to_scipy(self, weight: Hashable | None = "weight") -> "sparse.csr_array":
        """The adjacency matrix, with rows and columns in the order of `ids`."""
        return self.adjacency(weight).to_scipy()

    def transition_matrix(self, weight: Hashable | None = "weight") -> "sparse.csr_array":
        """The chance of each step of a random walk. A dead end has a row of zeros."""
        matrix = self.to_scipy(weight)
        matrix.eliminate_zeros()
        matrix.data /= np.repeat(matrix.sum(axis=1), np.diff(matrix.indptr))
        return matrix

    def to_pandas(self) -> pd.DataFrame:
        """The edge table, as `edges`."""
        return self.edges

    def to_networkx(self) -> "nx.Graph":
        from hopkit.graph.interop import to_networkx

        return to_networkx(self)

    def to_igraph(self) -> Any:
        """The ids become the attribute name, or id if the nodes have names already."""
        from hopkit.graph.foreign import to_igraph

        return to_igraph(self)

    def save(self, path: PathLike) -> None:
        """Write the whole graph to a .hopkit file, which `read_graph` opens."""
        from hopkit.graph.saving import save_graph

        save_graph(self, path)

    def __repr__(self) -> str:
        return f"<Graph: {self.n_nodes:,} nodes, {self.n_edges:,} edges, {self.kind}>"

    def _repr_html_(self) -> str:
        nodes = [] if self._node_table is None else self._node_table.columns
        facts = {"ids": some_of(self.ids, 5), "node attributes": listed(nodes)}
        facts |= {
            "edge attributes": listed(self.edge_attribute_names),
            "merged rows": f"{self.n_merged:,}",
        }
        return as_html(repr(self)[1:-1], facts)

    def __sklearn_clone__(self) -> Self:
        return self

    def __deepcopy__(self, _: Any) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        tables = self._node_table, self._edge_table, self._event_table
        return _revived, (self.ids, self.csr, self.directed, self.n_merged, *tables)


def indexed_by_id(table: pd.DataFrame, ids: pd.Index) -> pd.DataFrame:
    """A nameless index of integers may only number the rows, if a column's name says "ids"."""
    if table.index.names == [None] and table.index.dtype.kind == "i":
        at = id_column(list(table.columns))
        if at is not None and (stem(table.columns[at]) in ("", "node") or ids.dtype == object):
            return table.set_index(table.columns[at])
    return table


def _revived(ids: pd.Index, csr: CSR, *rest: Any) -> Graph:
    return Graph(ids, CSR(*map(frozen, csr)), *rest)


WEIGHT_RULE = "it must be a finite number, and not negative"


def first_bad_weight(weights: Array) -> int | None:
    bad = ~((weights >= 0) & (weights < np.inf))
    return int(bad.argmax()) if bad.any() else None
