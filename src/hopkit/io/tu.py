"""The folder layout of the TUDataset collection (Morris et al., 2020)."""

from pathlib import Path

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.errors import HopkitError
from hopkit.graph.build_set import build_set
from hopkit.graph.columns import Column, find_column
from hopkit.graph.graph_set import LABEL, GraphSet
from hopkit.io.files import read_utf8
from hopkit.io.table import Table, text_table
from hopkit.io.text import TextRows


def read_tu(
    folder: Path, directed: bool, label: Column | None
) -> tuple[GraphSet, pd.Series | None]:
    """The set may lie a folder or two further down, as PyTorch Geometric keeps it."""
    found: list[Path] = []
    for depth in range(3):
        found = found or sorted(filter(_is_edges, folder.glob("*/" * depth + "*")))
    if len({(x.parent, x.name.lower().removesuffix(".gz")) for x in found}) != 1:
        raise HopkitError(
            f"{folder} must hold one TU data set, with one file named like NAME_A.txt"
        )
    prefix = found[0].name.lower().removesuffix(".gz").removesuffix("a.txt")
    files = {x.name.lower().removesuffix(".gz"): x for x in sorted(found[0].parent.iterdir())}

    def read(part: str, n_rows: int | None = None, of: str = "") -> Table | None:
        path = files.get(f"{prefix}{part}.txt")
        if path is None:
            return None
        rows = TextRows(read_utf8(path, None), str(path), lambda row: False)
        table = text_table(rows, header=False)
        if n_rows is not None and len(table) != n_rows:
            raise HopkitError(f"{path} has {len(table):,} rows, and there are {n_rows:,} {of}")
        return table

    if (indicator := read("graph_indicator")) is None:
        raise HopkitError(f"{folder} has no {found[0].name.split('_A.')[0]}_graph_indicator.txt")
    [owners] = _positions(indicator, 1, len(indicator), "graph")
    ends = np.zeros((2, 0), np.int64)
    if (pairs := read("a")) is not None:
        ends = _positions(pairs, 2, len(owners), "node")
        if (crosses := owners[ends[0]] != owners[ends[1]]).any():
            raise HopkitError(f"{pairs.where(int(crosses.argmax()))}this edge joins two graphs")

    def attributes(kind: str, n_rows: int) -> pd.DataFrame:
        columns = {}
        if labels := read(f"{kind}_labels", n_rows, f"{kind}s"):
            parts = [labels.values(at) for at in range(len(labels.columns))]
            columns[LABEL] = _joined(parts)
        if numbers := read(f"{kind}_attributes", n_rows, f"{kind}s"):
            columns |= {
                f"attribute_{at}": numbers.numbers(at) for at in range(len(numbers.columns))
            }
        return pd.DataFrame(columns, index=range(n_rows))

    n_graphs = int(owners.max()) + 1
    parts = ["graph_labels", "graph_attributes"][:: 1 if label is None else -1]
    answers = read(parts[0], n_graphs, "graphs") or read(parts[1], n_graphs, "graphs")
    order = np.argsort(owners, kind="stable")  # nodes need not be listed graph by graph
    sources, targets = np.argsort(order)[ends]
    graphs = build_set(
        np.bincount(owners),
        sources,
        targets,
        directed=directed,
        nodes=attributes("node", len(owners)).iloc[order],
        edges=attributes("edge", ends.shape[1]),
        ids=np.arange(n_graphs) + 1,
        node_ids=order + 1,
    )
    if answers is None:
        return graphs, None
    try:
        at = 0 if label is None else find_column(answers.names, label, "label")
    except HopkitError as error:
        raise HopkitError(f"{answers.name}: {error}") from None
    return graphs, answers.values(at).rename(Path(answers.name).name)


def _is_edges(path: Path) -> bool:
    return not path.name.startswith(".") and path.name.lower().endswith(("_a.txt", "_a.txt.gz"))


def _joined(parts: list[pd.Series]) -> pd.Series:
    return (
        parts[0]
        if len(parts) == 1
        else parts[0].astype(str).str.cat([x.astype(str) for x in parts[1:]], sep=",")
    )


def _positions(table: Table, n_columns: int, most: int, of: str) -> Array:
    """Columns of numbers from 1, as positions from 0."""
    if len(table.columns) != n_columns:
        raise HopkitError(
            f"{table.name} has {len(table.columns)} columns, and should have {n_columns}"
        )
    numbers = np.array([table.numbers(at) for at in range(n_columns)])
    if (is_bad := ~((numbers >= 1) & (numbers <= most) & (numbers % 1 == 0))).any():
        row = int(is_bad.any(axis=0).argmax())
        value = numbers[is_bad[:, row].argmax(), row]
        raise HopkitError(f"{table.where(row)}{value} is not a {of} number from 1 to {most:,}")
    return numbers.astype(np.int64) - 1
