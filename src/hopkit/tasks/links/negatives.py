"""Pairs that are not linked."""

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.engine.limits import require_memory
from hopkit.errors import HopkitError
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.graph import Graph
from hopkit.graph.keys import edge_keys
from hopkit.graph.pairs import Pairs, edge_values
from hopkit.links.features import allowed_ends

KINDS = ("uniform", "degree", "source")
MOST_ROUNDS = 100


@takes_graphs
def non_edges(graph: Graph) -> pd.DataFrame:
    """Every unlinked pair of different nodes, an undirected one once."""
    return graph.pair_table(*_all_non_edges(graph, allowed_ends(graph)))


def count_non_edges(graph: Graph, ends: tuple[Array, Array]) -> int:
    is_source, is_target = ends
    n_both = int((is_source & is_target).sum())
    n_pairs = int(is_source.sum()) * int(is_target.sum()) - n_both
    edges = Pairs.of(*graph.endpoints())
    fits = is_source[edges.sources] & is_target[edges.targets]
    if not graph.directed:
        n_pairs -= n_both * (n_both - 1) // 2
        fits |= is_source[edges.targets] & is_target[edges.sources]
    return n_pairs - int((fits & (edges.sources != edges.targets)).sum())


def draw_non_edges(
    graph: Graph,
    ends: tuple[Array, Array],
    n: int,
    rng: np.random.Generator,
    kind: str = "uniform",
    positives: Pairs | None = None,
) -> Pairs:
    """Up to n distinct non-edges, in random order.

    Args:
        kind: "uniform"; "degree", with each end drawn in proportion to its degree (Aiyappa et al.,
            2025); or "source", where the i-th keeps the source of the i-th positive, in turn.
    """
    if kind == "uniform" and count_non_edges(graph, ends) <= 4 * n + graph.n_edges:
        everything = _all_non_edges(graph, ends)  # too few to find by trial, and few enough to list
        return everything.take(rng.permutation(everything.size)[:n])
    pools = [np.flatnonzero(mask) for mask in ends]
    if kind == "degree":
        degrees = graph.csr.degrees(), graph.incoming(None).degrees()
        pools = [np.repeat(pool, own[pool]) for pool, own in zip(pools, degrees, strict=True)]
    sources, targets = np.zeros((2, n), np.uint32)
    missing, taken = np.arange(n), np.empty(0, np.int64)
    for _ in range(MOST_ROUNDS):
        if not len(missing) or not all(map(len, pools)):
            break
        drawn = Pairs.of(*(rng.choice(pool, len(missing)) for pool in pools))
        if kind == "source" and positives is not None:
            drawn = Pairs.of(positives.sources[missing % positives.size], drawn.targets)
        keys = edge_keys(*drawn, graph.directed)
        is_good = (
            _is_free(graph, drawn) & ~pd.Index(np.append(taken, keys)).duplicated()[len(taken) :]
        )
        sources[missing], targets[missing] = drawn
        missing, taken = missing[~is_good], np.append(taken, keys[is_good])
    return Pairs.of(np.delete(sources, missing), np.delete(targets, missing))


def too_few(n_wanted: int, n_found: int, kind: str) -> HopkitError:
    exist = f"exist{'s' * (n_found == 1)}" if kind == "uniform" else f"of kind {kind!r} were found"
    return HopkitError(
        f"{n_wanted:,} negatives were asked for, and only {n_found:,} {exist}; ask for fewer with "
        "n_negatives"
    )


def _all_non_edges(graph: Graph, ends: tuple[Array, Array]) -> Pairs:
    sources, targets = map(np.flatnonzero, ends)
    size = len(sources) * len(targets)
    require_memory(60 * size, f"a list of {size:,} pairs", "use top_links, or sample negatives")
    pairs = Pairs.of(np.repeat(sources, len(targets)), np.tile(targets, len(sources)))
    is_mirror = ends[0][pairs.targets] & ends[1][pairs.sources] & (pairs.targets < pairs.sources)
    return pairs.take(_is_free(graph, pairs) & ~(is_mirror & (not graph.directed)))


def _is_free(graph: Graph, pairs: Pairs) -> Array:
    return np.asarray((edge_values(graph.adjacency(None), pairs) == 0) & (pairs[0] != pairs[1]))
