"""Graphs to and from SciPy and NetworkX."""

from collections.abc import Hashable
from dataclasses import replace
from itertools import chain, compress
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array, frozen, offsets
from hopkit.errors import HopkitError, import_extra
from hopkit.graph.build import build_graph
from hopkit.graph.csr import CSR
from hopkit.graph.frames import as_weights
from hopkit.graph.graph import Graph
from hopkit.graph.ids import SIDES, as_index, positions_in, some_of, two_sided

if TYPE_CHECKING:
    import networkx as nx


def from_scipy(
    matrix: Any, *, directed: bool | None = False, ids: Any = None, bipartite: bool = False
) -> Graph:
    """A graph from a sparse or dense adjacency matrix. Entries other than 0 and 1 make weights.

    Args:
        directed: If False, the matrix must be symmetric or have entries on one side only of each
            pair. If None, the graph is directed unless the matrix is symmetric.
        ids: Names for the rows; by default a DataFrame's index, or their numbers.
        bipartite: The rows are one side and the columns the other.
    """
    from scipy import sparse

    if isinstance(matrix, pd.DataFrame) and ids is None and not bipartite:
        ids, columns = as_index(matrix.index), as_index(matrix.columns)
        matrix = matrix.iloc[:, positions_in(columns, ids)] if len(ids) == len(columns) else matrix
    try:
        entries = sparse.csr_array(matrix, dtype=np.float64, copy=True)
        n_rows, n_columns = entries.shape
    except (TypeError, ValueError) as error:
        raise HopkitError(f"expected a matrix of numbers: {error}") from error
    entries.sum_duplicates()
    entries.eliminate_zeros()
    if not bipartite and n_rows != n_columns:
        raise HopkitError(
            f"the matrix is {n_rows} x {n_columns}; if rows and columns are different kinds of "
            "node, pass bipartite=True"
        )
    names = as_index(np.arange(n_rows) if ids is None else ids)
    if len(names) != n_rows or not names.is_unique:
        raise HopkitError(f"ids must be {n_rows:,} distinct names, one for each row")
    if directed is None:
        directed = not bipartite and (abs(entries - entries.T) > 1e-5 * abs(entries)).nnz > 0
    if bipartite:
        names = two_sided(names, as_index(np.arange(n_columns)))
    elif not directed and np.isfinite(entries.data).all():
        mirror = entries.T.tocsr()
        clashes = (entries - mirror).multiply(entries.astype(bool)).multiply(mirror.astype(bool))
        rows, columns = (abs(clashes) > 1e-5 * abs(entries)).nonzero()
        if len(rows):
            raise HopkitError(
                f"the matrix has two weights between {some_of(names[[rows[0], columns[0]]])}; "
                "make it symmetric, or pass directed=True"
            )
    pairs = entries.tocoo()
    graph = build_graph(
        names,
        pairs.row,
        pairs.col + n_rows * bipartite,
        directed=directed,
        weights=pairs.data if (pairs.data != 1).any() else None,
        duplicates="first",
    )
    return replace(graph, n_merged=0, _edge_table=None)  # a mirror entry is no repeat


def from_networkx(
    graph: "nx.Graph", *, weight: Hashable | None = "weight", duplicates: str = "sum"
) -> Graph:
    """A graph from any NetworkX graph, with its nodes in the same order and all attributes.

    Args:
        weight: The edge attribute that holds the weights. An edge without it weighs 1.
        duplicates: How the weights of a multigraph's parallel edges merge; see `read_graph`.
    """
    if not hasattr(graph, "is_multigraph"):
        raise HopkitError(f"expected a NetworkX graph, not a {type(graph).__name__}")
    ids = as_index(list(graph))
    sides = [x[0] if isinstance(x, tuple) and len(x) == 2 else None for x in ids]
    if {*sides} == {*SIDES} and sides == sorted(sides, key=SIDES.index):  # from `to_networkx`
        ids = two_sided(*(as_index([name for at, name in ids if at == side]) for side in SIDES))
    sources, targets, edges = _edges_of(graph)
    attributes = attribute_table(edges)
    weights = None
    if weight is not None and weight in attributes:
        del attributes[weight]
        given = pd.Series([data.get(weight, 1) for data in edges])
        weights = as_weights(given, lambda at: f"edge {ids[sources[at]]}-{ids[targets[at]]}")
    elif edges and weight not in (None, "weight"):
        raise HopkitError(f"no edge has an attribute {weight!r}")
    reserved = {name: f"{name}_attribute" for name in ("source", "target", "weight")}
    result = build_graph(
        ids,
        sources,
        targets,
        directed=graph.is_directed(),
        weights=weights,
        attributes=attributes.rename(columns=reserved),
        duplicates=duplicates,
    )
    nodes = attribute_table([data for _, data in graph.nodes(data=True)])
    return result if nodes.empty else replace(result, _node_table=nodes)


def rows_of_networkx(graph: Any, places: dict[Any, int]) -> tuple[list[Any], CSR]:
    """Each node's dictionary of neighbours, and their positions in that order."""
    rows = list(map(graph._adj.__getitem__, places))  # the public views are many times slower
    indptr = offsets(np.fromiter(map(len, rows), np.int64, len(rows)))
    indices = np.fromiter(map(places.__getitem__, chain.from_iterable(rows)), np.uint32, indptr[-1])
    return rows, CSR(frozen(indptr), frozen(indices))


def _edges_of(graph: Any) -> tuple[Array, Array, list[dict[Hashable, Any]]]:
    rows, csr = rows_of_networkx(graph, {node: at for at, node in enumerate(graph)})
    owners = csr.owners()
    is_first = (owners <= csr.indices) | graph.is_directed()
    edges = list(compress(chain.from_iterable(row.values() for row in rows), is_first.tolist()))
    ends = np.array([owners[is_first], csr.indices[is_first]])
    if graph.is_multigraph():
        ends = ends.repeat(np.fromiter(map(len, edges), np.int64, len(edges)), axis=1)
        edges = [data for parallel in edges for data in parallel.values()]
    return ends[0], ends[1], edges


def attribute_table(records: list[dict[Hashable, Any]]) -> pd.DataFrame:
    names = dict.fromkeys(chain.from_iterable(records))
    table = pd.DataFrame({name: [record.get(name, np.nan) for record in records] for name in names})
    for name, column in table.select_dtypes(np.float64).items():
        if column.abs().max() >= 2**53:  # integers beside a gap would be rounded
            given = pd.Series([record.get(name) for record in records], dtype=object)
            table[name] = given if pd.api.types.infer_dtype(given) == "integer" else column
    return table


def to_networkx(graph: Graph) -> Any:
    nx = import_extra("networkx")
    result = nx.DiGraph() if graph.directed else nx.Graph()
    nodes = graph.nodes
    if graph.bipartite:
        nodes["bipartite"] = graph.ids.codes[0]
    result.add_nodes_from(zip(graph.ids.tolist(), row_dictionaries(nodes), strict=True))
    sources, targets = (graph.ids[end].tolist() for end in graph.endpoints())
    result.add_edges_from(
        zip(sources, targets, row_dictionaries(graph.edges.iloc[:, 2:]), strict=True)
    )
    return result


def row_dictionaries(table: pd.DataFrame) -> list[dict[Hashable, Any]]:
    """Each row as a dictionary without its missing values."""
    records: list[dict[Hashable, Any]] = [{} for _ in range(len(table))]
    for name, column in table.items():
        for record, value, present in zip(records, column.tolist(), column.notna(), strict=True):
            if present:
                record[name] = value
    return records
