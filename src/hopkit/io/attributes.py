"""Reading node attributes."""

from pathlib import Path

import numpy as np
import pandas as pd

from hopkit.errors import HopkitError
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.attributes import SparseAttributes, attribute_rows
from hopkit.graph.columns import folded
from hopkit.graph.graph import Graph
from hopkit.graph.ids import as_index, some_of
from hopkit.io.files import read_utf8
from hopkit.io.formats.counted import read_matrix_market
from hopkit.io.nodes import read_nodes
from hopkit.store.atomic import PathLike


@takes_graphs
def read_attributes(
    path: PathLike, graph: Graph, *, encoding: str | None = None
) -> pd.DataFrame | SparseAttributes:
    """Read node attributes, for `NodeClassifier`, `NodeRegressor`, `SGC` and `SIGN`.

    The file is one of:

    - a table with a column of ids, and numbers or categories;
    - a table with several rows to a node, each naming a feature and perhaps its value;
    - a Matrix Market file whose rows are the nodes 0, 1, ... or 1, 2, ..., as the graph's ids show.
    """
    is_matrix = ".mtx" in Path(str(path).lower()).suffixes
    attributes = (
        _matrix(path, graph) if is_matrix else _table(read_nodes(path, graph, encoding=encoding))
    )
    try:
        attribute_rows(graph, attributes)
    except HopkitError as error:
        raise HopkitError(f"{path}: {error}") from None
    return attributes


def _table(table: pd.DataFrame) -> pd.DataFrame | SparseAttributes:
    from scipy import sparse

    if not table.index.is_unique:
        table = table[~table.reset_index(allow_duplicates=True).duplicated().to_numpy()]
    rows, ids = table.index.factorize()
    has_values = table.shape[1] == 2 and table.dtypes.iloc[1].kind in "biuf"
    if not (table.shape[1] == 1 or has_values) or not len(table):
        return table
    features, is_named = table.iloc[:, 0], folded(table.columns[0]) in ("feature", "featureid")
    is_measured = features.dtype.kind == "f" and (features.dropna() % 1 != 0).any()
    if is_measured or (len(table) < 1.5 * len(ids) and not is_named):
        return table
    columns, names = pd.factorize(features, sort=True, use_na_sentinel=False)
    values = table.iloc[:, 1].to_numpy(np.float32) if has_values else np.ones(len(table))
    firsts = np.unique(rows, return_index=True)[1]
    is_constant = np.array_equal(values, values[firsts][rows], equal_nan=True)
    if is_constant and len(np.unique(values)) > 1 and not is_named:
        # The numbers are the node's own, repeated on each of its rows.
        rows, columns = np.append(rows, rows[firsts]), np.append(columns, [len(names)] * len(ids))
        values, names = np.append(np.ones(len(table)), values[firsts]), [*names, table.columns[1]]
    return SparseAttributes(
        ids, sparse.coo_array((values, (rows, columns))).tocsr(), as_index(names)
    )


def _matrix(path: PathLike, graph: Graph) -> SparseAttributes:
    text = read_utf8(path, None)
    try:
        matrix = read_matrix_market(text)[0].tocsr().astype(np.float32)
    except HopkitError as error:
        raise HopkitError(f"{path}: {error}") from error
    n_rows, n_columns = matrix.shape
    ids = graph.ids
    if ids.dtype.kind != "i" or not len(ids) or (ids.min() == 0) == (ids.max() == n_rows):
        raise HopkitError(
            f"the {n_rows:,} rows of {path} have no names, so the graph's ids must be numbers that "
            f"start at 0 or end at {n_rows:,}, not {some_of(ids)}; or give a table with ids"
        )
    return SparseAttributes(
        as_index(np.arange(n_rows) + int(ids.min() != 0)), matrix, pd.RangeIndex(n_columns)
    )
