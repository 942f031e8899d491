"""Choosing which of a graph's rows to hold out. Each function returns a mask of rows."""

from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.errors import HopkitError
from hopkit.graph.graph import Graph
from hopkit.graph.keys import edge_keys
from hopkit.graph.pairs import Pairs
from hopkit.graph.rows import ends_of, times_of, unix_ticks
from hopkit.graph.times import reads_two_ways


def how_many(size: Any, total: int, name: str = "test_size") -> int:
    """A count as it is, or a share of a total, rounded and at least 1."""
    if isinstance(size, Integral) and int(size) >= 1:
        return int(size)
    if not isinstance(size, Real) or not 0 < float(size) < 1:
        raise HopkitError(f"{name} must be a share between 0 and 1 or a count, not {size!r}")
    return max(1, round(float(size) * total))


def pair_numbers(rows: pd.DataFrame) -> tuple[Array, Pairs]:
    """For each row the number of its unordered pair, or -1 for a self-loop; and those pairs."""
    ends = ends_of(rows)
    keys, numbers = edge_keys(*ends, directed=False), np.full(len(rows), -1)
    is_proper = ends.sources != ends.targets
    distinct, numbers[is_proper] = np.unique(keys[is_proper], return_inverse=True)
    return numbers, Pairs.from_keys(distinct)


def at_random(
    graph: Graph, rows: pd.DataFrame, size: Any, connected: bool, rng: np.random.Generator
) -> Array:
    """Whole pairs, so that neither a repeat nor the reverse of a test edge is trained on."""
    numbers, pairs = pair_numbers(rows)
    wanted, free = how_many(size, pairs.size), rng.permutation(pairs.size)
    if connected:
        free = _off_a_spanning_forest(pairs, free, graph.n_nodes)
    if wanted > (most := len(free) - (not connected)):
        reason = "without cutting the graph apart" if connected else "and leave one to train on"
        raise HopkitError(
            f"{wanted:,} of {pairs.size:,} edges cannot be held out; at most {max(most, 0):,} can "
            f"go {reason}"
        )
    return np.isin(numbers, rng.permutation(free)[:wanted])


def _off_a_spanning_forest(pairs: Pairs, order: Array, n: int) -> Array:
    from scipy.sparse import coo_array, csgraph

    ends = (pairs.sources[order].astype(np.int32), pairs.targets[order].astype(np.int32))
    forest = csgraph.minimum_spanning_tree(coo_array((np.arange(len(order)) + 1.0, ends), (n, n)))
    return np.delete(order, forest.data.astype(np.int64) - 1)


def latest(graph: Graph, rows: pd.DataFrame, size: Any) -> Array:
    """The last rows. Rows of one time stay together, so there may be fewer or more than asked."""
    times = times_of(graph, rows, "a split by time")
    ordered = np.sort(times)
    if len(times) == 0 or ordered[0] == ordered[-1]:
        raise HopkitError("all rows have the same time; split with by='random'")
    if (wanted := how_many(size, len(times))) >= len(times):
        raise HopkitError(f"{wanted:,} of {len(times):,} rows cannot be held out")
    last_kept = ordered[-wanted - 1]
    return np.asarray(times > last_kept if last_kept < ordered[-1] else times == last_kept)


def after(graph: Graph, rows: pd.DataFrame, cutoff: Any) -> Array:
    times_of(graph, rows, "a cutoff")
    column = rows["time"]
    if isinstance(cutoff, str) and not cutoff.isdecimal() and reads_two_ways(cutoff):
        raise HopkitError(
            f"the cutoff {cutoff!r} reads as day first or month first; write it as 2024-01-31"
        )
    if column.dtype.kind == "M" and isinstance(cutoff, Real):
        raise HopkitError(f"the times are dates, so write the cutoff {cutoff} as '2024-01-31'")
    try:
        if column.dtype.kind == "M" or (isinstance(cutoff, str) and not cutoff.isdecimal()):
            moment = pd.Timestamp(cutoff)
            if column.dtype.kind != "M":
                cutoff = moment.timestamp() * unix_ticks(column)
            else:
                cutoff = moment if moment.tz else moment.tz_localize(column.dt.tz)
        return np.asarray(column > (int(cutoff) if isinstance(cutoff, str) else cutoff))
    except (TypeError, ValueError) as error:
        raise HopkitError(
            f"the cutoff {cutoff!r} cannot be compared with the graph's times"
        ) from error


def latest_by_source(
    graph: Graph, rows: pd.DataFrame, size: Any, rng: np.random.Generator
) -> Array:
    """Each source's last rows, or without times random ones."""
    how_many(size, 1)
    times = times_of(graph, rows, "") if graph.timed else rng.permutation(len(rows))
    by_source = pd.Series(times).groupby(rows["source"].to_numpy())
    totals = by_source.transform("size")
    wanted = size if isinstance(size, Integral) else np.ceil(size * totals - 1e-9)
    is_held = np.asarray(by_source.rank(method="min") > np.maximum(totals - wanted, 1))
    if graph.timed:
        return is_held
    numbers, _ = pair_numbers(rows)  # with no order among rows, a pair's other rows go too
    return np.isin(numbers, numbers[is_held & (numbers >= 0)])
