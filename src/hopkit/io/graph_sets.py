"""Reading a set of graphs: a TU folder, an edge table with a graph column, or SMILES."""

import re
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
    is_row_number,
    usual_ends,
)
from hopkit.graph.graph_set import LABEL, GraphSet
from hopkit.graph.ids import intern, some_of
from hopkit.io.files import read_utf8
from hopkit.io.molecules import from_smiles
from hopkit.io.nodes import label_or_number, plain_ids
from hopkit.io.table import Table, is_parquet, read_parquet, text_table
from hopkit.io.text import TextRows
from hopkit.io.tu import read_tu
from hopkit.store.atomic import PathLike

GRAPHS = {"graph", "graphid", "graphname", "molecule", "moleculeid", "molid", "gid"}
SMILES = {"smiles", "canonicalsmiles", "isomericsmiles", "smile"}
FEWEST_TO_TELL = 10  # graphs, to tell that a column is about whole graphs
_OWN_LABELS = "nodelabel", "edgelabel"
_NAMING = re.compile(r"(?i:name|(^|[\W_])(c|mol)?id)$|I[Dd]$")


def read_graphs(
    path: PathLike,
    *,
    label: Column | None = None,
    graph: Column | None = None,
    smiles: Column | None = None,
    nodes: PathLike | None = None,
    directed: bool = False,
    encoding: str | None = None,
) -> tuple[GraphSet, Array | None]:
    """Read many graphs, and each one's label or number if the input has them.

    `path` is one of:

    - a folder in the TU layout, whose files may be gzipped;
    - a table with a column named smiles, or a .smi file, which need RDKit;
    - a table of edges with a column that names their graph. A column named edge_label or type
      labels the edges. Other columns are attributes, unless they never vary within a graph.

    Args:
        label: A table's column of graph labels; by default one with a usual name, such as label,
            class or y. An empty cell gives None. For a TU folder, a column of its graph attributes,
            by position from 0.
        graph: The column that names the graph; by default one such as graph or graph_id.
        smiles: The column of SMILES; by default one named so, or mol.
        nodes: For an edge table, a table of nodes with the same graph column, a column of ids, and
            labels (named label or type) or numeric attributes.
    """
    graphs, y = read_set(path, label, graph, smiles, nodes, directed, encoding)
    if y is None or not y.isna().any():
        return graphs, None if y is None else np.asarray(y.infer_objects())
    return graphs, np.asarray(y.astype(object).where(y.notna(), None))


def read_set(
    path: PathLike,
    label: Column | None,
    graph: Column | None,
    smiles: Column | None,
    nodes: PathLike | None,
    directed: bool,
    encoding: str | None,
) -> tuple[GraphSet, pd.Series | None]:
    """As `read_graphs`, with the labels named after their column."""
    if Path(path).expanduser().is_dir():
        if (graph, smiles, nodes) != (None, None, None):
            raise HopkitError(f"{path} is a folder, and graph, smiles and nodes are for tables")
        return read_tu(Path(path).expanduser(), directed, label)
    picked = {folded(pick) for pick in (label, graph, smiles) if isinstance(pick, str)}
    table = _table(path, encoding, picked)
    graphs_at = _column(table, graph, GRAPHS, "graph")
    smiles_at = _column(table, smiles, SMILES, "SMILES")
    if smiles_at is None and not usual_ends(table.names):
        alike = {name for name in map(folded, table.names) if "smiles" in name}
        smiles_at = _column(table, None, alike or {"mol"}, "SMILES")
    if smiles_at is not None:
        return _from_smiles(table, smiles_at, graphs_at, label)
    if graphs_at is None:
        raise HopkitError(
            f"{path} has no column named smiles or graph; name the column of molecules with "
            "--smiles (smiles=), or the one that tells each edge's graph with --graph (graph=)"
        )
    labels_at = _column(table, label, LABELS - {"type", "target"} | {"graphlabel"}, "label")
    node_table = None if nodes is None else _table(nodes, encoding, picked)
    return _from_edges(table, graphs_at, labels_at, node_table, directed)


def _table(path: PathLike, encoding: str | None, picked: set[str]) -> Table:
    suffixes = Path(str(path).lower()).suffixes
    if ".zip" in suffixes:
        raise HopkitError(f"cannot read {path}: unzip it, and give the folder or table inside")
    if is_parquet(path):
        return read_parquet(path)

    def names_columns(row: list[str]) -> bool:
        return bool(usual_ends(row)) or not (GRAPHS | SMILES | picked).isdisjoint(map(folded, row))

    text = read_utf8(path, encoding)
    if ".smi" in suffixes and not names_columns(text.partition(b"\n")[0].decode().split()):
        return _bare_smiles(text.decode(), str(path))
    table = text_table(TextRows(text, str(path), names_columns, may_be_list=True), header=True)
    if not len(table):
        raise HopkitError(f"{path} has a header and no rows")
    return table


def _bare_smiles(text: str, name: str) -> Table:
    """A line is a molecule, and after a blank its name."""
    lines = [(at, line.strip()) for at, line in enumerate(text.splitlines(), 1) if line.strip()]
    rows = [[*line.split(None, 1), ""] for _, line in lines]
    columns = [pa.chunked_array([[row[at] for row in rows]], pa.string()) for at in (0, 1)]
    return Table(
        name, ["smiles", "name"], columns, lambda at: f"{name}, line {lines[at][0]}: ", " "
    )


def _from_smiles(
    table: Table, smiles_at: int, names_at: int | None, label: Column | None
) -> tuple[GraphSet, pd.Series | None]:
    labels_at = _column(table, label, {"label", "labels", "class", "y"}, "label")
    free = [at for at, name in enumerate(table.names) if not is_row_number(name)]
    free = [at for at in free if at not in (smiles_at, labels_at, names_at)]
    naming = [at for at in free if _NAMING.search(table.names[at])]
    if labels_at is None and len(rest := [at for at in free if at not in naming]) == 1:
        labels_at = rest[0]
    names_at = next(iter(naming), None) if names_at is None else names_at
    has_ids = names_at is not None and table.values(names_at).notna().all()
    ids = plain_ids(table, names_at) if names_at is not None and has_ids else None
    found = from_smiles(table.columns[smiles_at].to_pylist(), ids=ids, where=table.where)
    return found, None if labels_at is None else label_or_number(table, labels_at).rename(
        table.names[labels_at]
    )


def _column(table: Table, pick: Column | None, usual: set[str], role: str) -> int | None:
    if pick is None:
        return next((at for at, name in enumerate(table.names) if folded(name) in usual), None)
    try:
        return find_column(table.names, pick, role)
    except HopkitError as error:
        raise HopkitError(f"{table.name}: {error}") from None


def _from_edges(
    table: Table, graphs_at: int, labels_at: int | None, nodes: Table | None, directed: bool
) -> tuple[GraphSet, pd.Series | None]:
    others = [at for at in range(len(table.names)) if at not in (graphs_at, labels_at)]
    roles = edge_roles([table.names[at] for at in others], time=False)
    graph_columns = table.ids(graphs_at)
    node_columns, attributes = table.ids(others[roles.source], others[roles.target]), None
    if nodes is not None:
        own = _column(nodes, None, GRAPHS | {folded(table.names[graphs_at])}, "graph")
        if own is None or (ids_at := id_column(nodes.names, own)) is None:
            raise HopkitError(f"{nodes.name} needs the columns {table.names[graphs_at]} and node")
        graph_columns = graph_columns + nodes.ids(own)
        node_columns = node_columns + nodes.ids(ids_at)
        attributes = _attributes(
            nodes, [at for at in range(len(nodes.names)) if at not in (own, ids_at)], own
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
    edges = _attributes(
        table, [at for place, at in enumerate(others) if place not in roles[:2]], graphs_at
    )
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
    return found, by_graph.first().reindex(range(len(ids))).rename(table.names[labels_at])


def _attributes(table: Table, positions: list[int], graphs_at: int) -> pd.DataFrame:
    """Columns that say something about whole graphs are left out: one may be the answer."""
    owners = table.columns[graphs_at].to_pandas()
    can_tell = (owners.value_counts() > 1).sum() >= FEWEST_TO_TELL
    columns: dict[Any, Any] = {}
    for at in sorted(positions, key=lambda at: folded(table.names[at]) not in _OWN_LABELS):
        name = folded(table.names[at])
        if not name or is_row_number(table.names[at]):
            continue
        may_be_answer = can_tell and name not in _OWN_LABELS
        if may_be_answer and table.columns[at].to_pandas().groupby(owners).nunique().max() <= 1:
            continue
        if name in (*_OWN_LABELS, "label", "type") and LABEL not in columns:
            columns[LABEL] = table.columns[at].cast(pa.string()).to_pandas()
        elif name != LABEL:
            columns["weight" if name == "weight" else table.names[at]] = table.values(at)
    return pd.DataFrame(columns, index=range(len(table)))


def _alike(columns: list[Any]) -> list[Any]:
    """Columns of ids from two files, all as text unless all are numbers."""
    if all(isinstance(column, np.ndarray) for column in columns):
        return columns
    return [pa.table({"id": column})["id"].cast(pa.string()) for column in columns]
