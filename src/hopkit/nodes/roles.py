"""Role features (ReFeX; Henderson et al., KDD 2011), and how unusual a node's role is."""

from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.engine.process import serial_blas
from hopkit.engine.runner import run
from hopkit.errors import HopkitError, check_count
from hopkit.graph.graph import Graph
from hopkit.nodes.clustering import triangles
from hopkit.nodes.degree import in_degree, out_degree, strength
from hopkit.nodes.products import times
from hopkit.nodes.results import by_node, node_table
from hopkit.primitives.random import seed_from
from hopkit.registry import measure

MOST_DEPTH = 6


@measure(cost="triangles")
def role_features(
    graph: Graph, depth: int = 2, *, base: Any = None, prune: bool = True
) -> pd.DataFrame:
    """Local counts, then their sums and means over neighbours, then those of those.

    The counts are a node's neighbours, and the edges inside and leaving its ego network, with
    direction and self-loops ignored. In- and out-degree and strength join them where they apply.

    Args:
        depth: How many times to aggregate, up to 6. Each time can double the new columns.
        base: Start from these instead: the names of measures, or a table from `node_features`.
        prune: Drop a column that puts every node in the same bin as an earlier one does. The
            bins hold the lowest half of the nodes, the next quarter, and so on.

    >>> import hopkit as hk
    >>> star = hk.from_scipy([[0, 1, 1], [1, 0, 0], [1, 0, 0]])
    >>> role_features(star, 1, prune=False)["mean(neighbors)"].tolist()
    [1.0, 2.0, 2.0]
    """
    if check_count("depth", depth, least=0) > MOST_DEPTH:
        raise HopkitError(f"depth must be at most {MOST_DEPTH}, not {depth}")
    simple = graph.plain()
    degrees = simple.csr.degrees()
    newest = _local_counts(graph, simple) if base is None else _given(graph, base)
    kept, seen = dict(newest), set(map(_bins, newest.values())) if prune else set()
    for _ in range(depth):
        sums = {name: times(simple.csr, values) for name, values in newest.items()}
        newest = {}
        for name, total in sums.items():
            for kind, values in (("sum", total), ("mean", total / np.maximum(degrees, 1))):
                if not prune or (bins := _bins(values)) not in seen:
                    newest[f"{kind}({name})"] = values
                    seen |= {bins} if prune else set()
        kept |= newest
    return node_table(graph, kept)


def _local_counts(graph: Graph, simple: Graph) -> dict[str, Array]:
    degrees = simple.csr.degrees().astype(np.float64)
    inside = degrees + triangles(simple).to_numpy()
    leaving = degrees + times(simple.csr, degrees) - 2 * inside
    counts = {"neighbors": degrees, "ego_edges": inside, "ego_exits": leaving}
    for function in [in_degree, out_degree] * graph.directed + [strength] * graph.weighted:
        counts[function.__name__] = function(graph).to_numpy(np.float64)
    return counts


def _given(graph: Graph, base: Any) -> dict[str, Array]:
    from hopkit.nodes.features import node_features, numeric_rows

    table = base if isinstance(base, pd.DataFrame) else node_features(graph, base)
    return dict(zip(map(str, table.columns), numeric_rows(graph, table).T, strict=True))


def _bins(values: Array) -> bytes:
    values = values.astype(np.float32)  # so that the order of a sum does not split a tie
    places = len(values) - (len(values) >> np.arange(1, len(values).bit_length()))
    edges = np.unique(np.sort(values)[places - 1])
    return edges.searchsorted(values).astype(np.uint8).tobytes()


@measure(cost="triangles")
def anomaly_score(
    graph: Graph, *, features: Any = None, detector: Any = None, random_state: int | None = 0
) -> pd.Series:
    """How unusual a node's role features are; higher is stranger.

    Args:
        features: Use these instead: the names of measures, or a table indexed by id. All are put
            on a log scale and standardised.
        detector: An unfitted scikit-learn outlier detector. By default an isolation forest (Liu
            et al., 2008), whose scores lie between 0 and 1.
    """
    from sklearn.base import clone
    from sklearn.ensemble import IsolationForest

    seed = seed_from(random_state, "anomalies") % 2**32
    if graph.n_nodes < 2:
        return by_node(graph, "anomaly_score", np.zeros(graph.n_nodes))
    given = _given(graph, role_features(graph) if features is None else features)
    rows = np.arcsinh(np.stack(list(given.values()), axis=1)).astype(np.float32)
    order = np.lexsort(rows.T)  # the detector's sample then does not depend on the nodes' names
    rows = rows[order].astype(np.float64)
    spreads = rows.std(axis=0)
    rows = (rows - rows.mean(axis=0)) / np.where(spreads > 1e-9, spreads, 1)
    model = IsolationForest(random_state=seed) if detector is None else clone(detector)
    scores = np.empty(graph.n_nodes)
    with serial_blas():
        model.fit(rows)
        if hasattr(model, "negative_outlier_factor_"):  # it scores its own rows while fitting
            scores[order] = -model.negative_outlier_factor_
        else:
            parts = run(
                lambda start, stop: model.score_samples(rows[start:stop]),
                len(rows),
                cost=5000,
                cheapest=5e7,
            )
            scores[order] = -np.concatenate(parts)
    return by_node(graph, "anomaly_score", scores)
