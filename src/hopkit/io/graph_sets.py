"""Reading a set of graphs: a TU folder, an edge table with a graph column, or SMILES."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from hopkit.arrays import Array
from hopkit.errors import HopkitError
from hopkit.graph.build_set import build_set
from hopkit.graph.columns import (
    LABELS,
    Column,
    edge_roles,
    find_column,
    folded,
    id_column,
    usual_ends,
)
from hopkit.graph.graph_set import LABEL, GraphSet
from hopkit.graph.ids import intern, some_of
from hopkit.io.molecules import from_smiles
from hopkit.io.nodes import label_or_number, plain_ids
from hopkit.io.table import Table, file_format, read_parquet, text_table
from hopkit.io.text import TextRows, read_utf8
from hopkit.io.tu import read_tu
from hopkit.store.atomic import PathLike

GRAPHS = {"graph", "graphid", "graphname", "molecule", "moleculeid", "molid", "gid"}
SMILES = {"smiles", "canonicalsmiles", "isomericsmiles", "smile"}


def read_graphs(
    path: PathLike,
    *,
    label: Column | None = None,
    graph: Column | None = None,
    nodes: PathLike | None = None,
    directed: bool = False,
    encoding: str | None = None,
) -> tuple[GraphSet, Array | None]:
    """Read many graphs, and each one's label or number if the input has them.

    `path` is one of:

    - a folder in the TU layout, whose files may be gzipped;
    - a table with a column named smiles, or a .smi file, which need RDKit;
    - a table of edges with a column that names their graph. A column named edge_label or type
      labels the edges.

    Args:
        label: A table's column of graph labels; by default one with a usual name, such as label,
            class or y. An empty cell gives None.
        graph: The column that names the graph; by default one such as graph or graph_id.
        nodes: For an edge table, a table of nodes with the same graph column, a column of ids, and
            labels (named label or type) or numeric attributes.
    """
    if Path(path).expanduser().is_dir():
        return read_tu(Path(path).expanduser(), directed)
    picked = {folded(pick) for pick in (label, graph) if isinstance(pick, str)}
    table = _table(path, encoding, picked)
    smiles = _column(table, None, SMILES, "SMILES")
    graphs_at = _column(table, graph, GRAPHS, "graph")
    if smiles is not None:
        labels_at = _column(table, label, LABELS - {"type"}, "label")
        names_at = id_column(table.names, labels_at) if graphs_at is None else graphs_at
        if labels_at is None and len(free := {*range(len(table.names))} - {smiles, names_at}) == 1:
            labels_at = free.pop()
        ids = None if names_at is None else plain_ids(table, names_at)
        found = from_smiles(table.columns[smiles].to_pylist(), ids=ids, where=table.where)
        return found, None if labels_at is None else _y(label_or_number(table, labels_at))
    if graphs_at is None:
        raise HopkitError(
            f"{path} has no column named smiles or graph; name the column that tells each edge's "
            "graph with --graph (graph=)"
        )
    labels_at = _column(table, label, LABELS - {"type", "target"} | {"graphlabel"}, "label")
    node_table = None if nodes is None else _table(nodes, encoding, picked)
    return _from_edges(table, graphs_at, labels_at, node_table, directed)


def _table(path: PathLike, encoding: str | None, picked: set[str]) -> Table:
    if file_format(path) == "parquet":
        return read_parquet(path)

    def names_columns(row: list[str]) -> bool:
        return bool(usual_ends(row)) or not (GRAPHS | SMILES | picked).isdisjoint(map(folded, row))

    rows = TextRows(read_utf8(path, encoding), str(path), names_columns, may_be_list=True)
    is_bare = ".smi" in Path(str(path).lower()).suffixes and not names_columns(
        rows.layout.first_row
    )
    table = text_table(rows, header=not is_bare)
    if is_bare:
        table.names[:2] = ["smiles", "name"][: len(table.names)]
    if not len(table):
        raise HopkitError(f"{path} has a header and no rows")
    return table


def _column(table: Table, pick: Column | None, usual: set[str], role: str) -> int | None:
    if pick is None:
        return next((at for at, name in enumerate(table.names) if folded(name) in usual), None)
    try:
        return find_column(table.names, pick, role)
    except HopkitError as error:
        raise HopkitError(f"{table.name}: {error}") from None


def _y(values: pd.Series) -> Array:
    if values.isna().any():
        return np.asarray(values.astype(object).where(values.notna(), None))
    return np.asarray(values.infer_objects())


def _from_edges(
    table: Table, graphs_at: int, labels_at: int | None, nodes: Table | None, directed: bool
) -> tuple[GraphSet, Array | None]:
    others = [at for at in range(len(table.names)) if at not in (graphs_at, labels_at)]
    roles = edge_roles([table.names[at] for at in others], time=False)
    graph_columns = table.ids(graphs_at)
    node_columns, attributes = table.ids(others[roles.source], others[roles.target]), None
    if nodes is not None:
        own = _column(nodes, None, GRAPHS | {folded(table.names[graphs_at])}, "graph")
        if own is None or (ids_at := id_column(nodes.names, own)) is None:
            raise HopkitError(f"{nodes.name} needs the columns {table.names[graphs_at]} and node")
        graph_columns, node_columns = (
            graph_columns + nodes.ids(own),
            node_columns + nodes.ids(ids_at),
        )
        attributes = _attributes(
            nodes, [at for at in range(len(nodes.names)) if at not in (own, ids_at)]
        )
    ids, owners = intern(_alike(graph_columns))
    names, codes = intern(_alike(node_columns))
    keys = [
        owner.astype(np.int64) << 32 | code
        for owner, code in zip([owners[0], *owners], codes, strict=True)
    ]
    distinct, (sources, targets, *listed) = intern(keys)
    if attributes is not None and nodes is not None:
        if (repeats := pd.Index(listed[0]).duplicated()).any():
            raise HopkitError(f"{nodes.where(int(repeats.argmax()))}this node was listed before")
        linked = np.unique([sources, targets])
        if 2 * np.isin(linked, listed[0]).sum() < min(len(linked), len(nodes)):
            raise HopkitError(f"most rows of {nodes.name} match no graph and node of {table.name}")
        attributes = attributes.set_axis(listed[0]).reindex(range(len(distinct)))
    edges = _attributes(table, [at for place, at in enumerate(others) if place not in roles[:2]])
    found = build_set(
        np.bincount(distinct.to_numpy() >> 32, minlength=len(ids)),
        sources,
        targets,
        directed=directed,
        nodes=attributes,
        edges=edges,
        ids=ids,
        node_ids=names[distinct.to_numpy() & 0xFFFFFFFF],
    )
    if labels_at is None:
        return found, None
    by_graph = label_or_number(table, labels_at).groupby(owners[0])
    if (is_mixed := by_graph.nunique() > 1).any():
        raise HopkitError(
            f"{table.name}: graph {some_of(ids[is_mixed.index[is_mixed]])} has several values of "
            f"{table.names[labels_at]!r}; if it labels edges, name it edge_label"
        )
    return found, _y(by_graph.first().reindex(range(len(ids))))


def _attributes(table: Table, positions: list[int]) -> pd.DataFrame:
    columns: dict[Any, Any] = {}
    for at in positions:
        name = folded(table.names[at])
        if name in ("label", "nodelabel", "edgelabel", "type") and LABEL not in columns:
            columns[LABEL] = table.columns[at].cast(pa.string()).to_pandas()
        elif name:
            columns["weight" if name == "weight" else table.names[at]] = table.values(at)
    return pd.DataFrame(columns, index=range(len(table)))


def _alike(columns: list[Any]) -> list[Any]:
    """Columns of ids from two files, all as text unless all are numbers."""
    if all(isinstance(column, np.ndarray) for column in columns):
        return columns
    return [pa.table({"id": column})["id"].cast(pa.string()) for column in columns]
