"""From rows of endpoints to a graph: sorting them, and merging the repeats."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array, frozen, offsets
from hopkit.engine.compiler import loop
from hopkit.engine.runner import run
from hopkit.errors import HopkitError, check_choice
from hopkit.graph.graph import WEIGHT_RULE, Graph, first_bad_weight
from hopkit.graph.ids import MAX_NODES
from hopkit.graph.keys import edge_keys, from_keys
from hopkit.primitives.access import choose

DUPLICATES = ("sum", "mean", "min", "max", "first", "last", "error")


def build_graph(
    ids: pd.Index,
    sources: Array,
    targets: Array,
    *,
    directed: bool,
    weights: Array | None = None,
    attributes: pd.DataFrame | None = None,
    timed: bool = False,
    duplicates: str = "sum",
    where: Callable[[int], str] = lambda row: "",
) -> Graph:
    """A graph from rows whose endpoints are positions in `ids`.

    Args:
        attributes: Other columns, row for row. If `timed`, one of them is called "time".
        where: Says where a row came from, as the opening of an error message.
    """
    check_choice("duplicates rule", duplicates, DUPLICATES)
    if len(ids) > MAX_NODES:
        raise HopkitError(f"a graph may have {MAX_NODES:,} nodes, and this one has {len(ids):,}")
    directed = bool(directed)
    if attributes is not None and attributes.shape[1] == 0:
        attributes = None

    def edge_at(row: int) -> str:
        names = ids.get_level_values(-1)
        return f"{where(row)}edge {names[sources[row]]}-{names[targets[row]]}"

    if weights is not None and (bad := first_bad_weight(weights)) is not None:
        raise HopkitError(f"{edge_at(bad)} has weight {weights[bad]:g}; {WEIGHT_RULE}")

    keys = edge_keys(sources, targets, directed)
    if weights is None and attributes is None and duplicates != "error":
        order = np.empty(0, np.int64)  # nothing travels with the rows
        keys.sort()
    else:
        order = np.argsort(keys)
        keys = keys[order]
    csr = from_keys(keys, len(ids), directed)
    # The keys are spent, so their memory holds the number of rows that each edge has.
    n_rows = keys[: _count_repeats(keys)]
    n_merged = len(keys) - len(n_rows)
    bounds = offsets(n_rows) if n_merged and len(order) else None  # each edge's sorted rows
    if bounds is not None and duplicates == "error":
        repeat = np.maximum.reduceat(order, bounds[:-1])[n_rows > 1].min()
        raise HopkitError(f"{edge_at(repeat)} is a repeat, and duplicates is 'error'")

    backward = None if weights is None else (sources > targets) & (not directed)
    columns, differ, merged = merge_rows(
        order, bounds, weights, backward, attributes, timed, duplicates
    )
    events = None
    if attributes is not None and (timed or differ):
        events = _event_table(sources, targets, weights, attributes, timed)
    if n_merged and weights is None:
        columns[count_name(columns)] = n_rows.astype(np.int32)
    edges = pd.DataFrame(columns, copy=False) if columns else None
    graph = Graph(ids, csr, directed, n_merged, None, edges, events)
    return graph if merged is None else graph.with_weights(merged)


def count_name(columns: dict[Hashable, Any]) -> str:
    return "n_rows" if "count" in columns else "count"


def merge_rows(
    order: Array,
    bounds: Array | None,
    weights: Array | None,
    backward: Array | None,
    attributes: pd.DataFrame | None,
    timed: bool,
    duplicates: str,
) -> tuple[dict[Hashable, Any], bool, Array | None]:
    """Each edge's attributes, whether any edge's rows differ in them, and each edge's weight.

    Args:
        order: The rows, edge by edge.
        bounds: Where each edge's rows start in `order`; None if each has one.
        backward: By row, whether it names an undirected edge from its later end.
    """
    columns, differ = (
        ({}, False) if attributes is None else _merge_attributes(attributes.iloc[order], bounds)
    )
    if weights is None or bounds is None:
        return columns, differ, None if weights is None else weights[order]
    if duplicates in ("first", "last"):
        pick = np.minimum if duplicates == "first" else np.maximum
        return columns, differ, weights[pick.reduceat(order, bounds[:-1])]
    if duplicates in ("min", "max"):
        pick = np.minimum if duplicates == "min" else np.maximum
        return columns, differ, pick.reduceat(weights[order], bounds[:-1])
    moments = np.zeros(len(order), np.int64)
    if timed and attributes is not None:
        moments = pd.factorize(attributes["time"])[0].astype(np.int64)
    sums, counts = np.empty(len(bounds) - 1), np.empty(len(bounds) - 1)
    inputs = (frozen(np.asarray(part)) for part in (bounds, weights, moments, backward))
    run(_add_weights, len(sums), *inputs, order, sums, counts, cost=bounds * 20)
    return columns, differ, sums / counts if duplicates == "mean" else sums


def _merge_attributes(
    table: pd.DataFrame, bounds: Array | None
) -> tuple[dict[Hashable, Any], bool]:
    """Each edge's smallest value in each column, and whether any edge's rows differ."""
    if bounds is None:
        return dict(table.reset_index(drop=True).items()), False
    merged, differ = {}, False
    for name, column in table.items():
        ranks = _ranks(column)
        smallest = np.minimum.reduceat(ranks, bounds[:-1])
        differ |= bool((smallest != np.maximum.reduceat(ranks, bounds[:-1])).any())
        holders = np.empty(len(ranks) + 1, np.int64)
        holders[ranks] = np.arange(len(ranks))
        merged[name] = column.iloc[holders[smallest]].reset_index(drop=True)
    return merged, differ


def _ranks(column: Any) -> Array:
    """Numbers that sort as a column's values do, with missing values last."""
    with suppress(TypeError):
        codes, values = pd.factorize(column, sort=True)
        return np.where(codes < 0, len(values), codes)
    return _ranks(column.map(repr))  # lists, or values that do not compare


def _event_table(
    sources: Array, targets: Array, weights: Array | None, attributes: pd.DataFrame, timed: bool
) -> pd.DataFrame:
    table = pd.DataFrame({"source": sources.astype(np.int64), "target": targets.astype(np.int64)})
    if weights is not None:
        table["weight"] = weights
    table = pd.concat([table, attributes.reset_index(drop=True)], axis=1)
    by = ["time"] * timed + list(table.columns)
    order = np.lexsort([_ranks(table[name]) for name in reversed(dict.fromkeys(by))])
    return table.iloc[order].reset_index(drop=True)


@loop
def _count_repeats(keys: Array) -> int:
    """Overwrite the front of sorted keys with the length of each run, and return how many."""
    previous, n_runs, length = -1, 0, 0
    for key in keys:
        n_runs += key != previous
        keys[n_runs - 1] = length = choose(key != previous, 1, length + 1)
        previous = key
    return n_runs


@loop
def _add_weights(
    start: int,
    stop: int,
    bounds: Array,
    weights: Array,
    moments: Array,
    backward: Array,
    order: Array,
    sums: Array,
    counts: Array,
) -> None:
    """Add each edge's weights from the smallest up, so that the order of rows changes no bit.

    Two rows with one weight and time but opposite directions are one row written twice.
    """
    for edge in range(start, stop):
        first, end = bounds[edge], bounds[edge + 1]
        gap = end - first
        while gap > 1:  # Shell's sort: most runs have two rows, and a few have millions
            gap = max(1, gap * 5 // 11)
            for at in range(first + gap, end):
                held = order[at]
                while at - gap >= first:
                    other = order[at - gap]
                    if (weights[other], moments[other]) <= (weights[held], moments[held]):
                        break
                    order[at] = other
                    at -= gap
                order[at] = held
        total, count, balance, before = 0.0, 0, 0, order[first]
        for at in range(first, end):
            current = order[at]
            if weights[current] != weights[before] or moments[current] != moments[before]:
                balance = 0
            sign = -1 if backward[current] else 1
            if balance * sign >= 0:  # no unmatched mirror image is waiting
                total += weights[current]
                count += 1
            balance += sign
            before = current
        sums[edge], counts[edge] = total, count
