"""Writing a whole graph, for other tools to open."""

from dataclasses import replace
from typing import Any

import pandas as pd

from hopkit.arrays import Array
from hopkit.errors import HopkitError
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.columns import position_of, usual_ends
from hopkit.graph.graph import Graph
from hopkit.graph.ids import SIDES, as_index
from hopkit.graph.keys import edge_keys
from hopkit.graph.pairs import pair_columns, side_positions
from hopkit.graph.rows import ends_of, rows_of
from hopkit.io.formats.writing import WRITERS
from hopkit.io.spreadsheets import write_workbook
from hopkit.io.writers import (
    TABLE_SUFFIXES,
    opened,
    output_suffix,
    unused_name,
    with_ids,
    write_rows,
)
from hopkit.store.atomic import PathLike

GRAPH_SUFFIXES = (*TABLE_SUFFIXES, ".graphml", ".gexf", ".gml", ".json", ".mtx", ".hopkit")
KEEPS_NODES = (".xlsx", ".graphml", ".gexf", ".gml", ".json", ".hopkit")


@takes_graphs
def write_graph(
    graph: Graph, path: PathLike | None, *, nodes: Any = None, edges: Any = None
) -> None:
    """Write a graph in the format of the suffix, with its attributes and any more columns.

    .graphml, .gexf, .gml, .json, .xlsx and .hopkit hold all of it. .csv, .tsv and .parquet hold the
    edges alone, and .mtx the matrix in the order of `graph.ids`. Text formats may add .gz.

    Args:
        nodes: A Series or DataFrame indexed by id, such as `pagerank` gives, or a list of such.
        edges: The same, indexed by (source, target).
    """
    suffix = output_suffix(path, GRAPH_SUFFIXES)
    if nodes is not None and suffix not in KEEPS_NODES:
        raise HopkitError(
            f"{suffix} cannot hold columns for the nodes; write one of {', '.join(KEEPS_NODES)}"
        )
    if edges is not None and suffix == ".mtx":
        raise HopkitError(".mtx cannot hold columns for the edges")
    graph = with_columns(graph, nodes, edges)
    rows = rows_of(graph)
    if suffix == ".hopkit" and path:
        graph.save(path)
    elif suffix in TABLE_SUFFIXES:
        table = pd.concat([graph.pair_table(*ends_of(rows)), rows.iloc[:, 2:]], axis=1)
        if graph.directed:  # as Gephi marks it
            table["type" if position_of(list(table), {"type"}) is None else "direction"] = (
                "directed"
            )
        if graph.bipartite:  # under a header that tells so
            is_told = any(ends.two_sided for ends in usual_ends(graph.id_columns))
            header = graph.id_columns if is_told else ("user", "item")
            table = table.rename(columns=dict(zip(SIDES, header, strict=True)))
        if suffix != ".xlsx":
            write_rows(table, path)
            return
        with opened(path) as file:
            write_workbook(
                {
                    "edges": with_ids(table.set_index(table.columns[0])),
                    "nodes": with_ids(graph.nodes),
                },
                file,
            )
    else:
        with opened(path) as file:
            file.writelines(WRITERS[suffix](graph, rows))


def with_columns(graph: Graph, nodes: Any, edges: Any) -> Graph:
    for table in _tables(nodes):
        graph.positions(table.index)
        graph = graph.with_nodes(table.set_axis(as_index(table.index)))
    for table in _tables(edges):
        pairs = pair_columns(table.index)
        sources, targets = (side_positions(graph, side, pairs[side]) for side in SIDES)
        keys = pd.Index(edge_keys(sources, targets, graph.directed))
        if not keys.is_unique or not keys.isin(edge_keys(*graph.endpoints(), graph.directed)).all():
            raise HopkitError(
                "each row of the edges' columns must be a different edge of the graph"
            )
        if {*table} & {"source", "target", "weight"}:
            raise HopkitError("a new column for the edges cannot be named source, target or weight")
        graph = _with_edge_columns(graph, table.set_axis(keys))
    return graph


def _with_edge_columns(graph: Graph, new: pd.DataFrame) -> Graph:
    def widened(own: pd.DataFrame, ends: tuple[Array, Array]) -> pd.DataFrame:
        added = new.reindex(edge_keys(*ends, graph.directed)).reset_index(drop=True)
        return pd.concat([own.drop(columns=new.columns, errors="ignore"), added], axis=1)

    events = graph.event_rows()
    events = None if events is None else widened(events, ends_of(events))
    return replace(
        graph, _edge_table=widened(graph.edge_attributes, graph.endpoints()), _event_table=events
    )


def _tables(given: Any) -> list[pd.DataFrame]:
    parts = [] if given is None else given if isinstance(given, list | tuple) else [given]
    if not all(isinstance(part, pd.Series | pd.DataFrame) for part in parts):
        raise HopkitError("columns to attach must be Series or DataFrames")
    tables = [x.to_frame(x.name or "value") if isinstance(x, pd.Series) else x for x in parts]
    taken: dict[str, None] = {}
    for at, table in enumerate(tables):
        for name in table.columns:
            taken[unused_name(str(name), taken)] = None
        tables[at] = table.set_axis(list(taken)[len(taken) - table.shape[1] :], axis=1)
    return tables
