"""A graph from a table of edges."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from hopkit.arrays import Array
from hopkit.errors import HopkitError
from hopkit.graph.build import build_graph
from hopkit.graph.columns import Column, Roles, edge_roles, folded
from hopkit.graph.graph import Graph
from hopkit.graph.ids import as_index, intern, two_sided
from hopkit.graph.times import as_times


def from_pandas(
    edges: pd.DataFrame,
    *,
    directed: bool | None = None,
    source: Column | None = None,
    target: Column | None = None,
    weight: Column | bool | None = None,
    time: Column | bool | None = None,
    bipartite: bool | None = None,
    nodes: Any = None,
    duplicates: str = "sum",
) -> Graph:
    """A graph from a pandas, Polars or Arrow table with one edge to a row.

    The options are those of `read_graph`, but `nodes` cannot be a file.

    >>> import pandas as pd
    >>> from_pandas(pd.DataFrame({"source": ["a", "b"], "target": ["b", "c"]}))
    <Graph: 3 nodes, 2 edges, undirected>
    """
    if not isinstance(edges := as_frame(edges), pd.DataFrame):
        raise HopkitError(f"expected a pandas, Polars or Arrow table, not a {type(edges).__name__}")
    if len(edges.index.names) == 2 and None not in edges.index.names:
        edges = edges.reset_index(allow_duplicates=True)
    names = list(edges.columns)
    roles = edge_roles(names, source, target, weight, time)

    def where(row: int) -> str:
        return f"row {edges.index[row]}: "

    ends = id_columns([edges.iloc[:, roles.source], edges.iloc[:, roles.target]], where)
    graph = from_columns(
        ends,
        lambda at: edges.iloc[:, at].reset_index(drop=True),
        names,
        roles,
        directed=directed,
        bipartite=bipartite,
        duplicates=duplicates,
        where=where,
    )
    return graph if nodes is None else graph.with_nodes(as_frame(nodes))


def as_frame(table: Any) -> Any:
    """Any library's table as a pandas DataFrame. Other values stay as they are."""
    is_foreign = hasattr(type(table), "__arrow_c_stream__") and hasattr(type(table), "schema")
    return pa.table(table).to_pandas() if is_foreign else table


def id_columns(columns: Sequence[pd.Series], where: Callable[[int], str]) -> list[Any]:
    """Typed columns of ids in the form that `intern` takes."""
    for column in columns:
        if column.isna().any():
            raise HopkitError(f"{where(int(column.isna().argmax()))}an id is missing")
    plain = [
        column.astype(column.cat.categories.dtype) if column.dtype == "category" else column
        for column in columns
    ]
    kinds = {pd.api.types.infer_dtype(column) for column in plain}
    if "mixed-integer" in kinds:
        kinds = {{str: "string", int: "integer"}.get(type(x)) for column in plain for x in column}
    if "string" in kinds and kinds <= {"string", "integer"}:
        texts = [pa.array(column.astype("string"), pa.large_string()) for column in plain]
        return [pa.table({"id": text})["id"] for text in texts]
    return [as_index(column).to_numpy() for column in plain]


def from_columns(
    ends: list[Any],
    column_at: Callable[[int], pd.Series],
    names: Sequence[Hashable],
    roles: Roles,
    *,
    directed: bool | None,
    bipartite: bool | None,
    duplicates: str,
    where: Callable[[int], str],
) -> Graph:
    """A graph from its two id columns, which it uses up, and a way to fetch each of the others."""
    if roles.two_sided if bipartite is None else bipartite:
        (left, [sources]), (right, [targets]) = (intern([end]) for end in ends)
        ids, targets = two_sided(left, right), targets + np.uint32(len(left))
    else:
        ids, (sources, targets) = intern(ends)
    ends.clear()  # the next arrays can take their memory
    at, back = direction_column(column_at, names, roles), np.zeros(0, np.int64)
    if at is not None:
        is_mutual = column_at(at).str.lower().isin(["undirected", "mutual"]).to_numpy()
        names = [*names[:at], "", *names[at + 1 :]]  # so it is no attribute
        if not is_mutual.all() and (directed := directed is not False):
            back = np.flatnonzero(is_mutual & (sources != targets))
    if len(back):
        rows, own_column, own_where = np.append(np.arange(len(sources)), back), column_at, where
        sources, targets = np.append(sources, targets[back]), np.append(targets, sources[back])
        column_at, where = (
            lambda at: own_column(at).iloc[rows].reset_index(drop=True),
            lambda row: own_where(int(rows[row])),
        )
    return from_positions(
        ids,
        sources,
        targets,
        column_at,
        names,
        roles,
        directed=bool(directed),
        duplicates=duplicates,
        where=where,
    )


def direction_column(
    column_at: Callable[[int], pd.Series], names: Sequence[Hashable], roles: Roles
) -> int | None:
    """Gephi's column Type says whether each edge is directed."""
    for at in roles.others(names):
        if (
            folded(names[at]) in ("type", "direction")
            and pd.api.types.infer_dtype(column := column_at(at)) == "string"
        ):
            words = {word.lower() for word in column.dropna().unique()}
            if words and words <= {"directed", "undirected", "mutual"}:
                return at
    return None


def from_positions(
    ids: pd.Index,
    sources: Array,
    targets: Array,
    column_at: Callable[[int], pd.Series],
    names: Sequence[Hashable],
    roles: Roles,
    *,
    directed: bool,
    duplicates: str,
    where: Callable[[int], str] = lambda row: "",
) -> Graph:
    attributes = {name: column_at(at) for at, name in roles.others(names).items()}
    if roles.time is not None:
        attributes = {"time": as_times(column_at(roles.time), where), **attributes}
    weights = None
    if roles.weight is not None:

        def edge_at(row: int) -> str:
            source, target = ids.get_level_values(-1)[[sources[row], targets[row]]]
            return f"{where(row)}edge {source}-{target}"

        weights = as_weights(column_at(roles.weight), edge_at)
    graph = build_graph(
        ids,
        sources,
        targets,
        directed=directed,
        weights=weights,
        attributes=pd.DataFrame(attributes),
        timed=roles.time is not None,
        duplicates=duplicates,
        where=where,
    )
    return replace(graph, id_columns=(names[roles.source], names[roles.target]))


def as_weights(column: pd.Series, edge_at: Callable[[int], str]) -> Array:
    numbers = pd.to_numeric(column, errors="coerce")
    if (unread := numbers.isna() & column.notna()).any():
        row = int(unread.argmax())
        raise HopkitError(
            f"{edge_at(row)} has weight {column.iloc[row]!r}, which is not a plain number"
        )
    weights: Array = numbers.to_numpy(np.float64, na_value=np.nan)
    return weights
