"""Which small subgraphs are commoner than chance."""

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.communities.census import motif_counts
from hopkit.engine.limits import require_time
from hopkit.engine.runner import each
from hopkit.errors import check_count
from hopkit.generators.rewiring import SWAP_COST, SWAPS_PER_EDGE, rewire
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.graph import Graph
from hopkit.primitives.random import seed_from


@takes_graphs
def motifs(
    graph: Graph, size: int | None = None, *, n_random: int = 100, random_state: int | None = 0
) -> pd.DataFrame:
    """Each connected pattern's count, beside those in graphs from `rewire` (Milo et al., 2002).

    Args:
        size: The most nodes in a pattern: 3, 4 (the default) or 5, and 3 on a directed graph.
        n_random: How many rewired graphs. With 0 there are only the counts.

    Returns:
        count; the mean and std of the rewired counts; z, which is 0 where all counts are equal and
        infinite where only the rewired ones are; and p_value, the share of all the graphs, this one
        included, that lie at least as far from their mean.
    """
    table = motif_counts(graph, size).to_frame()
    if check_count("n_random", n_random, least=0) == 0:
        return table
    cost = n_random * SWAPS_PER_EDGE * SWAP_COST * graph.n_edges
    require_time(cost, f"rewiring {n_random:,} graphs", "take fewer with --n-random (n_random=)")
    seed = seed_from(random_state, "motifs")

    def counted(number: int) -> Array:
        return np.asarray(motif_counts(rewire(graph, random_state=seed + number), size), np.float64)

    own = table["count"].to_numpy(np.float64)
    others = np.array(each(counted, range(n_random), "Rewiring", spreads=True))
    mean, std = others.mean(axis=0), others.std(axis=0, ddof=int(n_random > 1))
    with np.errstate(divide="ignore", invalid="ignore"):
        z = np.where(own == mean, 0, (own - mean) / std)
    gaps = np.abs((both := np.vstack([own, others])) - both.mean(axis=0))
    return table.assign(mean=mean, std=std, z=z, p_value=(gaps >= gaps[0]).mean(axis=0))
