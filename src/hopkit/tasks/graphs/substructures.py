"""Which neighbourhoods go with a class or a number, beyond chance."""

import numpy as np
import pandas as pd
from scipy import sparse, stats

from hopkit.arrays import Array
from hopkit.errors import HopkitError, check_count
from hopkit.graph.graph_set import GraphSet
from hopkit.kernels.weisfeiler_lehman import WeisfeilerLehmanKernel


def substructures(
    graphs: GraphSet,
    y: Array,
    classes: Array | None,
    n_iter: int,
    min_support: int | None,
    fdr: float,
) -> pd.DataFrame:
    """`y` has a boolean column for each of `classes`, or without those one column of numbers."""
    if not 0 < fdr <= 1:
        raise HopkitError(f"fdr must be above 0 and at most 1, not {fdr!r}")
    n = len(graphs)
    fewest = max(5, n // 50) if min_support is None else check_count("min_support", min_support)
    counts = WeisfeilerLehmanKernel(n_iter).count(graphs)
    support = np.bincount(counts.matrix.indices, minlength=len(counts.keys))
    columns = np.flatnonzero((support >= fewest) & (support <= n - fewest))
    holders = sparse.csr_array((counts.matrix[:, columns] > 0).T.astype(np.int64))
    # Patterns that the same graphs hold are one test, under the name of the smallest.
    is_first = ~pd.Index(holders @ np.random.default_rng(0).integers(2**62, size=n)).duplicated()
    columns, holders, support = columns[is_first], holders[is_first], support[columns[is_first]]
    tables = []
    for at in range(y.shape[1] == 2, y.shape[1]):
        values = y[:, at].astype(np.float64)
        sums = holders @ values
        with_it, without = sums / support, (values.sum() - sums) / (n - support)
        if classes is None:
            p_values = _rank_sum(holders, support, values)
            direction = np.where(with_it > without, "higher", "lower")
        else:  # Fisher's exact test
            chance = stats.hypergeom(n, values.sum(), support)
            p_values = np.minimum(1, 2 * np.minimum(chance.cdf(sums), chance.sf(sums - 1)))
            direction = np.where(with_it > without, "more", "less")
        named = {} if classes is None else {"class": classes[at]}
        facts = {"direction": direction, "support": support, "with": with_it, "without": without}
        tables.append(pd.DataFrame({"pattern": columns, **named, **facts, "p_value": p_values}))
    table = pd.concat(tables)
    table["q_value"] = stats.false_discovery_control(table["p_value"]) if len(table) else []
    table = table[table["q_value"] <= fdr].sort_values("p_value", kind="stable")
    return table.assign(pattern=table["pattern"].map(counts.describe)).reset_index(drop=True)


def _rank_sum(holders: sparse.csr_array, support: Array, values: Array) -> Array:
    """Mann and Whitney's test, by the normal approximation with ties."""
    n, ranks = len(values), stats.rankdata(values)
    spread = np.sqrt(support * (n - support) / (n - 1) * ranks.var())
    gaps = np.abs(holders @ ranks - support * ranks.mean())
    return np.asarray(2 * stats.norm.sf(gaps / np.maximum(spread, 1e-300)))
