"""Reading node attributes."""

import io
from pathlib import Path

import numpy as np
import pandas as pd

from hopkit.engine.limits import require_memory
from hopkit.errors import HopkitError, check_graph
from hopkit.graph.attributes import SparseAttributes, attribute_rows
from hopkit.graph.columns import folded
from hopkit.graph.graph import Graph
from hopkit.graph.ids import as_index, some_of
from hopkit.io.nodes import read_nodes
from hopkit.io.text import read_utf8
from hopkit.store.atomic import PathLike


def read_attributes(
    path: PathLike, graph: Graph, *, encoding: str | None = None
) -> pd.DataFrame | SparseAttributes:
    """Read node attributes, for `NodeClassifier`, `NodeRegressor`, `SGC` and `SIGN`.

    The file is one of:

    - a table with a column of ids, and numbers or categories;
    - a table with several rows to a node, each naming a feature and perhaps its value;
    - a Matrix Market file whose rows are the nodes 0, 1, ... or 1, 2, ..., as the graph's ids show.
    """
    check_graph(graph)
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
    if len(table) < 1.5 * len(ids) and folded(table.columns[0]) not in ("feature", "featureid"):
        return table
    columns, names = pd.factorize(table.iloc[:, 0], sort=True, use_na_sentinel=False)
    values = table.iloc[:, 1].to_numpy(np.float32) if has_values else np.ones(len(table))
    return SparseAttributes(
        ids, sparse.coo_array((values, (rows, columns))).tocsr(), as_index(names)
    )


def _matrix(path: PathLike, graph: Graph) -> SparseAttributes:
    from scipy import sparse
    from scipy.io import mminfo, mmread

    text = read_utf8(path, None)
    try:
        n_rows, n_columns, n_entries = mminfo(io.BytesIO(text))[:3]
        if n_entries > len(text):
            raise ValueError(f"it promises {n_entries:,} entries, and is too short for them")
        require_memory(200 * (n_rows + n_columns), f"the matrix in {path}", "check its sizes")
        matrix = sparse.csr_array(mmread(io.BytesIO(text)), dtype=np.float32)
    except HopkitError:
        raise
    except (ValueError, OverflowError, RuntimeError) as error:
        raise HopkitError(f"cannot read {path} as Matrix Market: {error}") from error
    ids = graph.ids
    if ids.dtype.kind != "i" or not len(ids) or (ids.min() == 0) == (ids.max() == n_rows):
        raise HopkitError(
            f"the {n_rows:,} rows of {path} have no names, so the graph's ids must be numbers that "
            f"start at 0 or end at {n_rows:,}, not {some_of(ids)}; or give a table with ids"
        )
    return SparseAttributes(
        as_index(np.arange(n_rows) + int(ids.min() != 0)), matrix, pd.RangeIndex(n_columns)
    )
