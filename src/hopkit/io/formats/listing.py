"""What a graph file lists, and the graph that is made from it."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from hopkit.arrays import Array
from hopkit.errors import HopkitError
from hopkit.graph.columns import TIMES, edge_roles, position_of
from hopkit.graph.frames import from_positions
from hopkit.graph.graph import Graph
from hopkit.graph.ids import SIDES, as_index, intern, locate, some_of, two_sided
from hopkit.graph.times import as_times
from hopkit.io.cells import id_cells

DEEPEST = 200  # levels of elements or brackets
MOST_IMPLIED = 10_000_000  # nodes that only a header's count speaks of


@dataclass
class Listing:
    ids: Any  # numbers, text or other values; for two sides, those of the first come first
    sources: Array  # positions in `ids`
    targets: Array
    directed: Any = False  # for the graph, or for each edge
    nodes: pd.DataFrame = field(default_factory=pd.DataFrame)
    edges: pd.DataFrame = field(default_factory=pd.DataFrame)
    n_first: int | None = None
    is_mirrored: bool = False  # an undirected edge may be listed from both ends
    is_symmetric: bool = False  # each edge is listed once and stands for both directions

    @classmethod
    def of_names(
        cls, declared: list[Any], sources: list[Any], targets: list[Any], **rest: Any
    ) -> "Listing":
        """An edge may name a node that was not declared."""
        if not (ids := as_index(declared)).is_unique:
            raise HopkitError(f"the node {some_of(ids[ids.duplicated()])} is declared twice")
        codes, ids = as_index(declared + sources + targets).factorize()
        firsts, seconds = np.split(codes[len(declared) :], 2)
        return cls(ids, firsts, seconds, **rest)

    @classmethod
    def of_tables(
        cls, nodes: pd.DataFrame, edges: pd.DataFrame, key: str, directed: bool
    ) -> "Listing":
        """If any node is declared, under `key`, then all must be."""

        def taken(table: pd.DataFrame, name: str) -> pd.Index:
            if len(table) and (name not in table or table[name].isna().any()):
                raise HopkitError(f"a node or an edge lacks its {name}")
            return as_index(table.pop(name) if name in table else [])

        ids, sources, targets = taken(nodes, key), taken(edges, "source"), taken(edges, "target")
        if not len(ids) or not ids.is_unique:
            lists = ids.tolist(), sources.tolist(), targets.tolist()
            return cls.of_names(*lists, directed=directed, edges=edges)
        firsts, seconds = locate(ids, sources), locate(ids, targets)
        for names in (sources[firsts < 0], targets[seconds < 0]):
            if len(names):
                raise HopkitError(f"an edge names {some_of(names)}, which is no node")
        return cls(ids, firsts, seconds, directed, nodes, edges)

    def named_by(self, column: str) -> "Listing":
        """Labels serve as ids if every node has its own."""
        if column not in self.nodes:
            return self
        labels = self.nodes[column]
        is_plain = labels.dtype != object or not labels.map(type).isin([list, dict]).any()
        keys = pd.DataFrame({"label": labels, "side": np.arange(len(labels)) < (self.n_first or 0)})
        if not is_plain or labels.isna().any() or (labels == "").any() or keys.duplicated().any():
            return self
        return replace(self, ids=as_index(labels), nodes=self.nodes.drop(columns=column))


def numbered(n: int, n_mentions: int) -> Array:
    """The ids 1 to n, unless a header claims far more than the file could speak of."""
    if not 0 <= n <= n_mentions + MOST_IMPLIED:
        raise HopkitError(
            f"it claims {n:,} nodes and mentions at most {n_mentions:,}; up to {MOST_IMPLIED:,} "
            "may go unmentioned"
        )
    return np.arange(1, n + 1)


def positions(numbers: Any, n: int) -> Array:
    """Node numbers from 1, as positions."""
    numbers = np.asarray(numbers)
    if (is_bad := ~((numbers >= 1) & (numbers <= n) & (np.floor(numbers) == numbers))).any():
        raise HopkitError(f"{numbers[is_bad][0]:.12g} is not a node number from 1 to {n:,}")
    return np.asarray(numbers, np.int64) - 1


def assemble(
    listing: Listing,
    directed: bool | None,
    bipartite: bool | None,
    weight: Any,
    time: Any,
    duplicates: str,
) -> Graph:
    ends, edges = np.array([listing.sources, listing.targets], np.int64), listing.edges
    if not len(listing.ids):
        raise HopkitError("it has no nodes")
    if directed is None:
        directed = bool(np.any(listing.directed))
    if directed and (
        listing.is_symmetric or (np.ndim(listing.directed) and np.any(listing.directed))
    ):
        back = np.flatnonzero(~np.asarray(listing.directed) & (ends[0] != ends[1]))
        edges = pd.concat([edges, edges.reindex(back)], ignore_index=True)
        ends = np.hstack([ends, ends[::-1, back]])
    names, n_first = listing.ids, listing.n_first
    is_second = np.arange(len(names)) >= (n_first or 0)
    if _has_sides(names):
        is_second = np.array([name.startswith(SIDES[1]) for name in names])
        names, n_first = as_index([name.partition(":")[2] for name in names]), 0
    elif n_first is None and bipartite:
        return _split_in_two(listing, directed, weight, time, duplicates)
    if n_first is not None and bipartite is False:
        raise HopkitError("it holds two kinds of node, so it is bipartite")
    if n_first is None:
        ids, places = _sorted(names)
    else:
        if (is_second[ends[0]] == is_second[ends[1]]).any():
            raise HopkitError("it has two kinds of node, and an edge between two of one kind")
        ends = np.where(is_second[ends[0]] & (not directed), ends[::-1], ends)
        if is_second[ends[0]].any():
            raise HopkitError("its edges run both ways between two sides; pass --no-directed")
        (left, first), (right, second) = _sorted(names[~is_second]), _sorted(names[is_second])
        ids, places = two_sided(left, right), np.empty(len(names), np.uint32)
        places[~is_second], places[is_second] = first, second + len(left)

    edges, header = edges.reindex(range(ends.shape[1])), ["source", "target", *edges.columns]
    if time is None and (at := position_of(header, TIMES)):
        try:
            as_times(edges.iloc[:, at - 2], str)
        except HopkitError:  # an attribute that happens to be named so
            time = False
    roles = edge_roles(header, 0, 1, weight, time)

    def column_at(at: int) -> pd.Series:
        return edges.iloc[:, at - 2].fillna(1) if at == roles.weight else edges.iloc[:, at - 2]

    graph = from_positions(
        ids,
        places[ends[0]],
        places[ends[1]],
        column_at,
        header,
        roles,
        directed=directed,
        duplicates=duplicates,
    )
    if listing.is_mirrored and not directed:
        graph = replace(
            graph,
            n_merged=0,
            _edge_table=graph._edge_table if edges.shape[1] > graph.weighted else None,
        )
    nodes = listing.nodes.reindex(np.argsort(places)).reset_index(drop=True)
    return replace(graph, id_columns=(), _node_table=nodes if nodes.shape[1] else None)


def _has_sides(names: Any) -> bool:
    """As `write_graph` names the nodes of a bipartite graph."""
    return len(names) > 0 and all(
        isinstance(x, str) and x.startswith(("source:", "target:")) for x in names
    )


def _split_in_two(listing: Listing, directed: bool, *options: Any) -> Graph:
    """The caller says that sources and targets differ. A node that is no target is a source."""
    is_target = np.bincount(listing.targets, minlength=len(listing.ids)) > 0
    is_source = (np.bincount(listing.sources, minlength=len(listing.ids)) > 0) | ~is_target
    kept = np.append(np.flatnonzero(is_source), np.flatnonzero(is_target))
    n_first = int(is_source.sum())
    parted = Listing(
        listing.ids[kept],
        (is_source.cumsum() - 1)[listing.sources],
        (is_target.cumsum() - 1)[listing.targets] + n_first,
        nodes=listing.nodes.reindex(kept).reset_index(drop=True),
        edges=listing.edges,
        n_first=n_first,
    )
    return assemble(parted, directed, True, *options)


def _sorted(names: Any) -> tuple[pd.Index, Array]:
    """As for a table: integers if all the names are, in order, and each name's place."""
    index = as_index(names)
    if index.inferred_type in ("string", "mixed-integer") and {*map(type, index)} <= {str, int}:
        [column] = id_cells([pa.chunked_array([list(map(str, index))], pa.string())])
    else:
        column = index.to_numpy()
    ids, [places] = intern([column])
    if len(ids) < len(index):
        raise HopkitError(
            f"the node {some_of(index[pd.Index(places).duplicated()])} is declared twice"
        )
    return ids, places
