"""Reading a table of pairs as it stands, row for row, with no graph made of it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from hopkit.errors import HopkitError
from hopkit.graph.accepting import as_graph
from hopkit.graph.columns import Column, edge_roles, find_column
from hopkit.graph.graph import Graph
from hopkit.io.blocks import edge_blocks
from hopkit.io.edges import edge_table
from hopkit.io.nodes import label_or_number
from hopkit.io.table import Table
from hopkit.store.atomic import PathLike

BLOCK_BYTES = 1 << 24


def read_pairs(
    path: PathLike,
    *,
    graph: Graph | None = None,
    label: Column | None = None,
    source: Column | None = None,
    target: Column | None = None,
    header: bool | None = None,
    format: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """The columns source and target, then "label" if one is picked, then the others.

    The options are those of `read_graph`. ``attrs["bipartite"]`` tells whether the header names
    two kinds of node. With `graph`, a first row that names one of its nodes is data.
    """
    # The label takes the weight's place among the picks, so that it is never taken for an id.
    graph = None if graph is None else as_graph(graph)
    table = edge_table(path, format, encoding, header, (source, target, label, None), graph)
    return _pairs(table, source, target, label)


def pair_blocks(path: PathLike, graph: Graph, encoding: str | None) -> Iterator[pd.DataFrame]:
    """As `read_pairs`, for a file that may be larger than memory."""
    tables = edge_blocks(path, None, encoding, None, (None,) * 4, BLOCK_BYTES, graph)
    return (_pairs(table, None, None, None) for table in tables)


def _pairs(
    table: Table, source: Column | None, target: Column | None, label: Column | None
) -> pd.DataFrame:
    try:
        at = None if label is None else find_column(table.names, label, "label")
        roles = edge_roles(table.names, source, target, False if at is None else label, False)
    except HopkitError as error:
        raise HopkitError(f"{table.name}: {error}") from None
    ends = table.ids(roles.source, roles.target)
    columns: dict[Any, Any] = {
        side: end if isinstance(end, np.ndarray) else end.to_pandas()
        for side, end in zip(("source", "target"), ends, strict=True)
    }
    if at is not None:
        columns["label"] = label_or_number(table, at)
    for other, name in roles.others(table.names).items():
        columns.setdefault(name, table.values(other))
    pairs = pd.DataFrame(columns)
    pairs.attrs["bipartite"] = roles.two_sided
    return pairs
