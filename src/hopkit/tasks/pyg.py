"""Handing a graph, its features and its splits to PyTorch Geometric."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from hopkit.errors import HopkitError, import_extra
from hopkit.graph.accepting import as_graph
from hopkit.graph.graph import Graph
from hopkit.graph.ids import as_words
from hopkit.graph.pairs import as_pairs
from hopkit.nodes.features import numeric_rows
from hopkit.tasks.labels import encode
from hopkit.tasks.links.split import Split


def to_pyg(
    graph: Graph | Split,
    x: Any = None,
    y: pd.Series | None = None,
    masks: Mapping[str, Any] | None = None,
) -> Any:
    """A `Data` whose nodes follow `graph.ids`, which it keeps as `ids`.

    A `Split` gives its training graph, and its held-out pairs as `edge_label_index` and
    `edge_label`, with `edge_test_mask` and `edge_val_mask` to tell the two kinds apart.

    Args:
        x: Features or an embedding indexed by id, or a list of such to put side by side.
        y: Labels indexed by id. Classes become numbers, named in `classes`, and an unknown is -1.
            Several labels to a node become a 0/1 matrix. Floats stay, with NaN for an unknown.
        masks: Ids or a mask for each name: ``{"train": ids}`` gives `train_mask`.
    """
    geometric, torch = import_extra("torch_geometric.data"), import_extra("torch")
    split, whole = (graph, graph.train) if isinstance(graph, Split) else (None, as_graph(graph))
    csr, n = whole.csr, whole.n_nodes
    arrays: dict[str, Any] = {"edge_index": np.array([csr.owners(), csr.indices], np.int64)}
    extras: dict[str, Any] = {"num_nodes": n, "ids": as_words(whole.ids).tolist()}
    if whole.weighted:
        arrays["edge_weight"] = csr.values.astype(np.float32)
    if x is not None:
        tables = x if isinstance(x, list | tuple) else [x]
        arrays["x"] = np.hstack(
            [numeric_rows(whole, pd.DataFrame(own)) for own in tables], dtype=np.float32
        )
    if y is not None and not isinstance(y, pd.Series):
        raise HopkitError("y must be a Series indexed by id")
    if y is not None and y.dtype.kind == "f":
        arrays["y"] = np.full(n, np.nan, np.float32)
        arrays["y"][whole.positions(y.index)] = y
    elif y is not None:
        known, labels = encode(whole.positions(y.dropna().index), y.dropna())
        values = (
            labels.matrix.astype(np.float32) if labels.multilabel else labels.matrix.argmax(axis=1)
        )
        arrays["y"] = np.full((n, *values.shape[1:]), -1, values.dtype)
        arrays["y"][known], extras["classes"] = values, labels.classes.tolist()
    for name, ids in (masks or {}).items():
        arrays[f"{name}_mask"] = np.isin(np.arange(n), whole.selected(ids))
    if split is not None:
        parts = [own for own in (split, split.validation) if own is not None]
        pairs = [
            np.array(as_pairs(whole, table), np.int64)
            for own in parts
            for table in (own.test, own.negatives)
        ]
        kinds = np.repeat(np.arange(len(pairs)), [own.shape[1] for own in pairs])
        arrays |= {
            "edge_label_index": np.hstack(pairs),
            "edge_label": (kinds % 2 == 0).astype(np.float32),
        }
        arrays |= {"edge_test_mask": kinds < 2, "edge_val_mask": kinds >= 2}
    return geometric.Data(
        **{name: torch.from_numpy(array) for name, array in arrays.items()}, **extras
    )
