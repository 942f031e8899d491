"""A graph in the .hopkit container. The layout is in docs/formats.md."""

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.errors import HopkitError
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph, first_bad_weight
from hopkit.graph.ids import SIDES, as_index, two_sided
from hopkit.graph.keys import edge_keys, from_keys
from hopkit.store.atomic import PathLike
from hopkit.store.container import read_container, write_container
from hopkit.store.tables import pack_table, unpack_table

_LAYOUT = ["int64 1", "uint32 1", "float64 1"]
_TABLES = ("nodes", "edges", "events")


def save_graph(graph: Graph, path: PathLike) -> None:
    names = graph.ids.get_level_values(-1)
    arrays = graph.csr._asdict()
    arrays["ids"] = pack_table(pd.DataFrame({"id": pd.Series(names, dtype=names.dtype)}))
    tables = graph._node_table, graph._edge_table, graph._event_table
    for name, table in zip(_TABLES, tables, strict=True):
        if table is not None:
            arrays[name] = pack_table(table)
    facts = {"directed": graph.directed, "n_merged": graph.n_merged, "n_sources": None}
    if graph.bipartite:
        facts["n_sources"] = int((graph.ids.get_level_values(0) == SIDES[0]).sum())
    write_container(path, "graph", facts, arrays)


def load_graph(path: PathLike) -> Graph:
    facts, arrays = read_container(path, "graph")
    try:
        ids = as_index(pd.Index(column := unpack_table(arrays["ids"])["id"], dtype=column.dtype))
        if (n_sources := facts["n_sources"]) is not None:
            ids = two_sided(ids[:n_sources], ids[n_sources:])
        csr = CSR(*(arrays[name] for name in CSR._fields))
        nodes, edges, events = (unpack_table(arrays[x]) if x in arrays else None for x in _TABLES)
        graph = Graph(ids, csr, bool(facts["directed"]), facts["n_merged"], nodes, edges, events)
        if not _is_sound(graph):
            raise ValueError("the arrays do not form a graph")
    except (KeyError, TypeError, ValueError) as error:
        raise HopkitError(f"{path} is damaged: {error}") from error
    return graph


def _is_sound(graph: Graph) -> bool:
    """Compiled code trusts these arrays, and a checksum does not show that they are right."""
    indptr, indices, values = graph.csr
    if [f"{array.dtype} {array.ndim}" for array in graph.csr] != _LAYOUT:
        return False
    if len(indptr) != graph.n_nodes + 1 or indptr[0] != 0 or indptr[-1] != len(indices):
        return False
    if (np.diff(indptr) < 0).any() or (indices >= graph.n_nodes).any():
        return False
    if len(values) not in (0, len(indices)) or first_bad_weight(values) is not None:
        return False
    keys: Array = edge_keys(*graph.endpoints(), graph.directed)
    if (np.diff(keys) <= 0).any():
        return False
    rebuilt = from_keys(keys, graph.n_nodes, graph.directed)
    return np.array_equal(rebuilt.indptr, indptr) and np.array_equal(rebuilt.indices, indices)
