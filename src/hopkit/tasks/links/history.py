"""What a link model knows: which rows are links, and which new pairs may be suggested."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array, distinct
from hopkit.errors import HopkitError
from hopkit.graph.columns import find_column, position_of
from hopkit.graph.graph import Graph
from hopkit.graph.keys import edge_keys
from hopkit.graph.pairs import Pairs, as_pairs
from hopkit.graph.rows import from_rows, rows_of
from hopkit.links.best import Request
from hopkit.links.features import allowed_ends, request_for
from hopkit.tasks.links.split import Split

Types = tuple[Any, Any, Hashable | None]  # as `allowed_ends` takes them
LIKED_FROM = 0.7  # of the way up a scale: 4 of 5 stars, 8 of 10


@dataclass(frozen=True)
class Rules:
    rating: Hashable | None = None
    min_rating: float = 0.0
    types: Types = (None, None, None)

    def liked(self, rows: pd.DataFrame) -> Array:
        if self.rating is None:
            return np.ones(len(rows), np.bool_)
        if self.rating not in rows:
            raise HopkitError(f"the rows have no rating column {self.rating!r}")
        return np.asarray(rows[self.rating] >= self.min_rating)


def rules_for(
    graph: Graph, rating: Any, min_rating: float | None, types: Types = (None, None, None)
) -> Rules:
    """Find the rating column and the least rating that is a link, from this graph alone."""
    table = rows_of(graph).iloc[:, 2:]
    names = list(table.columns)
    at = position_of(names, {"rating", "ratings", "stars"}) if rating is None else None
    if rating is not None and rating is not False:
        at = find_column(names, str(rating), "rating")
    if at is None:
        if min_rating is not None:
            raise HopkitError(
                "min_rating needs a column of ratings; name it with --rating (rating=)"
            )
        return Rules(types=types)
    values = table.iloc[:, at].dropna()
    if values.dtype.kind not in "biuf" or values.empty:
        raise HopkitError(
            f"the ratings in {names[at]!r} are not all numbers; mend them, or pass --rating none "
            "(rating=False)"
        )
    values = values.astype(np.float64)
    if min_rating is None:
        low, high = values.min(), values.max()
        above = (
            values[values > 0]
            if low < 0
            else values[values >= low + LIKED_FROM * (high - low) - 1e-9]
        )
        min_rating = above.min() if len(above) else np.inf
    if not (values >= min_rating).any():
        raise HopkitError(f"no rating in {names[at]!r} is high enough to count as a link")
    return Rules(names[at], float(min_rating), types)


@dataclass(frozen=True)
class History:
    graph: Graph  # with the dislikes, which are never suggested again
    rules: Rules

    @cached_property
    def links(self) -> Graph:
        if self.rules.rating is None:
            return self.graph
        rows = rows_of(self.graph)
        return from_rows(self.graph, rows[self.rules.liked(rows)])

    @cached_property
    def plain(self) -> Graph:
        """The links without direction, weights or self-loops."""
        return self.links.plain()

    @cached_property
    def ends(self) -> tuple[Array, Array]:
        return allowed_ends(self.graph, *self.rules.types)

    def request(self, k: int, per_node: bool = True, sources: Any = None) -> Request:
        return request_for(self.graph, self.ends, k, per_node, sources)

    def positives(self, split: Split) -> Pairs:
        """The test pairs that count as links, each in every direction in which it may be listed."""
        return self.allowed(
            as_pairs(self.graph, split.test_rows[self.rules.liked(split.test_rows)].iloc[:, :2])
        )

    def allowed(self, pairs: Pairs) -> Pairs:
        pairs = pairs if self.graph.directed else Pairs.joined(pairs, pairs.flipped())
        fits = self.ends[0][pairs.sources] & self.ends[1][pairs.targets]
        return Pairs.from_keys(distinct(pairs.keys()[fits]))

    def once(self, pairs: Pairs) -> Pairs:
        """An undirected pair in one of its directions."""
        return pairs.take(~pd.Index(edge_keys(*pairs, self.graph.directed)).duplicated())
