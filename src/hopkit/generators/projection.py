"""One side of a bipartite graph, linked through the other."""

from collections.abc import Hashable

import numpy as np

from hopkit.arrays import Array, frozen, offsets
from hopkit.engine.limits import require_memory, require_time
from hopkit.engine.runner import run
from hopkit.errors import HopkitError, check_choice
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph
from hopkit.graph.ids import SIDES, as_index
from hopkit.graph.pairs import side_range

WEIGHTINGS = ("count", "newman", "jaccard", "cosine")


@takes_graphs
def projected_graph(
    graph: Graph,
    side: str = "source",
    *,
    weighting: str = "count",
    min_weight: float = 0.0,
    weight: Hashable | None = None,
) -> Graph:
    """Link the nodes of one side that share a neighbour. Directions are ignored.

    Args:
        weighting: "count" of the shared neighbours; "newman", with each counted as one over its
            number of other neighbours; or their "jaccard" or "cosine" similarity.
        min_weight: Leave out weaker edges.
        weight: A shared neighbour counts as the product of this attribute on its two edges, and a
            neighbourhood's size is the sum of the squares.

    >>> import hopkit as hk
    >>> projected_graph(hk.complete_bipartite_graph(2, 3)).edges["weight"].tolist()
    [3.0]
    """

    check_choice("side", side, SIDES)
    check_choice("weighting", weighting, WEIGHTINGS)
    if not graph.bipartite:
        raise HopkitError("the graph has no sides; read it with --bipartite (bipartite=True)")
    own = side_range(graph, side)
    rows = graph.undirected_rows(weight).to_scipy()[own.start : own.stop]
    columns, sizes = rows.T.tocsr(), (rows * rows).sum(axis=1)
    degrees = np.diff(columns.indptr)
    if weighting == "newman":
        columns.data /= np.repeat(np.maximum(degrees - 1, 1), degrees)
    paths = np.diff(offsets(degrees[rows.indices])[rows.indptr])
    require_time(10 * paths.sum(), "this projection", "drop the other side's hubs")
    n_kept = 0

    def project(start: int, stop: int) -> tuple[Array, Array, Array]:
        nonlocal n_kept
        shared = rows[start:stop] @ columns
        shared.sort_indices()
        sources, targets = np.repeat(np.arange(start, stop), np.diff(shared.indptr)), shared.indices
        values = shared.data
        if weighting == "jaccard":
            values = values / (sizes[sources] + sizes[targets] - values)
        if weighting == "cosine":
            values = values / np.sqrt(sizes[sources] * sizes[targets])
        is_kept = (sources != targets) & (values >= min_weight)
        n_kept += int(is_kept.sum())
        require_memory(12 * n_kept, "this projection", "give a min_weight")
        return (
            np.bincount(sources[is_kept] - start, minlength=stop - start),
            targets[is_kept],
            values[is_kept],
        )

    if min_weight <= 0:
        require_memory(
            12 * np.minimum(paths, len(own)).sum() / 2, "this projection", "give a min_weight"
        )
    parts = run(
        project,
        len(own),
        cost=offsets(30 * paths + 100),
        cheapest=20 * len(own),
        label="Projecting",
    )
    counts, indices, values = map(np.concatenate, zip(*parts, strict=True))
    csr = CSR(frozen(offsets(counts)), frozen(indices, np.uint32), frozen(values))
    nodes = graph.nodes.iloc[own.start : own.stop].dropna(axis=1, how="all").reset_index(drop=True)
    ids = as_index(graph.ids.get_level_values(-1)[own.start : own.stop])
    return Graph(ids, csr, _node_table=nodes if nodes.shape[1] else None)
