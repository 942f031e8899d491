"""Reading tables about nodes, such as labels and attributes, and matching them to a graph."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from hopkit.errors import HopkitError
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.columns import (
    ACTORS,
    LABELS,
    NODES,
    THINGS,
    Column,
    find_column,
    folded,
    id_column,
    is_row_number,
    position_of,
    stem,
)
from hopkit.graph.graph import Graph
from hopkit.graph.ids import SIDES, as_index, check_most_match, locate, some_of
from hopkit.graph.keys import from_keys
from hopkit.io.cells import MISSING, exact_integers
from hopkit.io.files import read_utf8
from hopkit.io.layout import NUMBER
from hopkit.io.table import (
    Table,
    is_parquet,
    occurs_below,
    read_parquet,
    starts_with_header,
    text_table,
    undecided_header,
)
from hopkit.io.text import TextRows
from hopkit.store.atomic import PathLike


@takes_graphs
def read_labels(
    path: PathLike,
    graph: Graph,
    *,
    node: Column | None = None,
    label: Column | None = None,
    header: bool | None = None,
    encoding: str | None = None,
) -> pd.Series:
    """Read a table of nodes and their labels, as a Series indexed by id and sorted as the graph is.

    A node with several labels takes several rows, and then every value is a list. Rows with an
    empty label are skipped. Most ids must be nodes of the graph.

    Args:
        node, label: The two columns, by name or position; by default those with usual names.
        header, encoding: As in `read_graph`.
    """
    table = _read(path, graph, header, encoding, (node, label))
    picked = None if label is None else _find(table, label, "label")
    ids_at = _id_column(table.names, picked) if node is None else _find(table, node, "node")
    labels_at = _label_column(table, ids_at) if picked is None else picked
    values = label_values(table, labels_at)
    ids = _ids(table, ids_at, graph)
    rows = pd.DataFrame({"node": ids.to_flat_index(), "label": values}).explode("label")
    rows = rows.dropna().drop_duplicates()
    if rows.empty:
        raise HopkitError(f"{path} has no labels")
    ids = as_index(rows["node"].tolist())
    check_most_match(graph.ids, ids.unique(), f"{path}: ")
    whole = graph.with_nodes(ids)
    labels = (
        rows["label"]
        .infer_objects()
        .set_axis(whole.positions(ids))
        .sort_values()
        .sort_index(kind="stable")
    )
    if not labels.index.is_unique:
        labels = labels.groupby(level=0).agg(list)
    labels.attrs["column"] = table.names[labels_at]
    return labels.set_axis(whole.ids[labels.index])


@takes_graphs
def read_targets(
    path: PathLike,
    graph: Graph,
    *,
    node: Column | None = None,
    columns: Sequence[Column] | None = None,
    header: bool | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """As `read_labels`, for one or more columns of numbers. Rows with a gap are skipped.

    Args:
        columns: By default the one with a usual name, such as label, or else all the numeric.
    """
    table = _read(path, graph, header, encoding, (node, *(columns or [])))
    places = [_find(table, column, "target") for column in columns or []]
    ids_at = _id_column(table.names, *places[:1]) if node is None else _find(table, node, "node")
    free = [at for at, name in enumerate(table.names) if at != ids_at and not is_row_number(name)]
    free = [at for at in free if folded(table.names[at]) != "side"]
    places = places or [at for at in free if folded(table.names[at]) in LABELS - {"y"}][:1]
    places = places or [at for at in free if table.is_numeric(at)] or free
    targets = pd.DataFrame({table.names[at]: table.numbers(at) for at in places})
    targets = targets.set_axis(_ids(table, ids_at, graph)).dropna()
    if targets.empty:
        raise HopkitError(f"{path} has no numbers")
    check_most_match(graph.ids, targets.index.unique(), f"{path}: ")
    return targets


def read_nodes(path: PathLike, graph: Graph, *, encoding: str | None = None) -> pd.DataFrame:
    """Read a table of node attributes, or a bare list of nodes, indexed by id."""
    table = _read(path, graph, None, encoding, ())
    ids_at = _id_column(table.names)
    ids = _ids(table, ids_at, graph)
    if graph.n_nodes and len(ids) and (locate(graph.ids, ids) < 0).all() and len(table.names) > 1:
        check_most_match(graph.ids, ids, f"{path}: ")
    skipped = ids_at, position_of(table.names, {"side"}) if graph.bipartite else None
    attributes = {
        name: table.values(at)
        for at, name in enumerate(table.names)
        if at not in skipped and not is_row_number(name)
    }
    return pd.DataFrame(attributes, index=range(len(ids))).set_axis(ids)


def read_ids(path: PathLike, known: pd.Index, *, encoding: str | None = None) -> pd.Index:
    """Read a list of some of the known ids, or the id column of a table."""
    edgeless = Graph(known, from_keys(np.zeros(0, np.int64), len(known), directed=False))
    return read_nodes(path, edgeless, encoding=encoding).index


def read_names(path: PathLike, graph: Graph, *, encoding: str | None = None) -> pd.Series:
    """Read a name for some nodes: a column named title, name or label, or else the first other."""
    table = _read(path, graph, None, encoding, (None,))
    ids_at = _id_column(table.names)
    others = [at for at, name in enumerate(table.names) if at != ids_at and not is_row_number(name)]
    if not others:
        raise HopkitError(f"{path} needs a column of ids and a column of names")
    usual = [at for at in others if folded(table.names[at]).endswith(("title", "name", "label"))]
    names = table.columns[(usual or others)[0]].cast(pa.string()).to_pandas()
    return names.set_axis(plain_ids(table, ids_at)).loc[lambda names: names != ""]


def plain_ids(table: Table, at: int) -> pd.Index:
    [column] = table.ids(at)
    return as_index(column if isinstance(column, np.ndarray) else column.to_pylist())


def node_test(graph: Graph) -> Callable[[str], bool]:
    """A test of whether a cell of a file names one of the graph's nodes."""
    names = as_index(graph.ids.get_level_values(-1).unique())
    return lambda cell: bool(locate(names, as_index([cell]))[0] >= 0)


def _read(
    path: PathLike,
    graph: Graph,
    header: bool | None,
    encoding: str | None,
    picks: tuple[Column | None, ...],
) -> Table:
    if is_parquet(path):
        return read_parquet(path)
    picked = {folded(pick) for pick in picks if isinstance(pick, str) and not pick.isdecimal()}
    is_node = node_test(graph)

    def names_columns(row: list[str]) -> bool:
        if not picked.isdisjoint(map(folded, row)):
            return True
        cell = row[_id_column(row)]
        is_usual = bool(folded(cell)) and stem(cell) in NODES
        return is_usual and (position_of(row, LABELS) is not None or not is_node(cell))

    rows = TextRows(read_utf8(path, encoding), str(path), names_columns, may_be_list=not picks)
    first = rows.layout.first_row
    if header is None:
        header = names_columns(first) or starts_with_header(rows, [0], is_node)
    if header is None and len(first) > 1 and occurs_below(rows, [1], first[1]):
        header = False  # a labelled node without edges
    if header is None:
        remedy = "pass --labels-header or --no-labels-header (header=), as --header and --no-header"
        raise undecided_header(
            rows, f"{remedy} do for edges" if picks else "name its id column node"
        )
    return text_table(rows, header).without_total(0, is_node)


def _find(table: Table, pick: Column, role: str) -> int:
    try:
        return find_column(table.names, pick, role)
    except HopkitError as error:
        raise HopkitError(f"{table.name}: {error}") from None


def _id_column(names: Sequence[Hashable], taken: int | None = None) -> int:
    if (usual := id_column(names, taken)) is not None:
        return usual
    free = [at for at in range(len(names)) if at != taken] or [0]
    free = [at for at in free if folded(names[at]) not in LABELS | {"side"}] or free
    return free[1] if len(free) > 1 and len(names) > 2 and is_row_number(names[0]) else free[0]


def _label_column(table: Table, ids_at: int) -> int:
    names = table.names
    free = [at for at, name in enumerate(names) if at != ids_at and not is_row_number(name)]
    for wanted in ({"label", "labels"}, LABELS):
        if len(usual := [at for at in free if folded(names[at]) in wanted]) == 1:
            return usual[0]
    free = [at for at in free if folded(names[at]) != "side"] or free
    if len(free) == 1:
        return free[0]
    if not free:
        raise HopkitError(f"{table.name} needs a column of ids and a column of labels")
    raise HopkitError(
        f"{table.name}: cannot tell which of {', '.join(names[at] for at in free)} holds the "
        "labels; pick one with --label (label=)"
    )


def label_or_number(table: Table, at: int) -> pd.Series:
    """Measurements if any value has a fraction, and otherwise labels."""
    numbers = table.values(at)
    is_measured = numbers.dtype.kind == "f" and (numbers.dropna() % 1 != 0).any()
    return numbers if is_measured else label_values(table, at)


def label_values(table: Table, at: int) -> pd.Series:
    """Labels are names too, so they are integers only if all of them are written as such."""
    if table.separator is None:
        return table.columns[at].to_pandas(integer_object_nulls=True).astype(object)
    cells = table.columns[at].to_pandas().astype(object)
    present = cells[~cells.isin(MISSING.to_pylist())]
    if not all(map(NUMBER.fullmatch, present.unique())):
        # Among words "None" can be a class, and among two-letter codes NA is a place.
        is_code = present.str.fullmatch("[A-Z]{2,4}").all()
        return cells.where(cells.isin([*present.unique(), "None", *["NA"] * bool(is_code)]))
    integers = exact_integers(pa.chunked_array([present.tolist()], pa.string()))
    values = present if integers is None else pd.Series(integers, present.index, dtype=object)
    return values.reindex(cells.index)


def _ids(table: Table, ids_at: int, graph: Graph) -> pd.Index:
    ids = plain_ids(table, ids_at)
    if not graph.bipartite:
        return ids
    if (at := position_of(table.names, {"side"})) is not None:
        return as_index(list(zip(table.values(at), ids, strict=True)))
    on_side = {side: as_index([(side, name) for name in ids]) for side in SIDES}
    for side, words in zip(SIDES, (ACTORS, THINGS), strict=True):
        if stem(table.names[ids_at]) in words:
            return on_side[side]
    found = [locate(graph.ids, on_side[side]) >= 0 for side in SIDES]
    if (both := found[0] & found[1]).any():
        raise HopkitError(
            f"{table.name}: {some_of(ids[both])} could be on either side of the bipartite graph; "
            "add a column named side that says source or target"
        )
    usual = int(found[1].sum() > found[0].sum())
    sides = np.where(found[1 - usual], SIDES[1 - usual], SIDES[usual])
    return as_index(list(zip(sides.tolist(), ids, strict=True)))
