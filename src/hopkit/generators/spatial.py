"""Graphs that link points that lie close together. scikit-learn and SciPy do the search."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.engine.process import serial_blas, serial_openmp
from hopkit.engine.runner import run
from hopkit.errors import HopkitError, check_choice, check_count, check_positive
from hopkit.generators.assembly import from_sorted, require_size
from hopkit.graph.graph import Graph
from hopkit.graph.ids import as_index, some_of
from hopkit.graph.keys import edge_keys

EARTH_RADIUS = 6371.0088  # km, the mean
MOST_FOR_TREE = 12  # dimensions
_SAMPLE = 500
_LATITUDES, _LONGITUDES = {"lat", "latitude"}, {"lon", "lng", "long", "longitude"}


def knn_graph(
    points: Any,
    k: int = 10,
    *,
    metric: str | None = None,
    mutual: bool = False,
    directed: bool = False,
) -> Graph:
    """Link each point to its k nearest others. Edges have the attribute distance.

    Args:
        points: A row for each node: an array, or a DataFrame indexed by id, whose columns also
            become the nodes' attributes.
        metric: "euclidean", "manhattan", "cosine", or "haversine" for kilometres between degrees of
            latitude and longitude, in that order unless the columns are so named, or are x and y.
            By default haversine for columns with such names as lat and lon, or else euclidean.
        mutual: Link two only if each is among the other's nearest.
        directed: Edges lead from a point to its nearest.

    >>> knn_graph([[0], [1], [5]], 1).edges.to_numpy().tolist()
    [[0.0, 1.0, 1.0], [1.0, 2.0, 4.0]]
    """
    space = _Space(points, metric)
    n, k = len(space.rows), min(check_count("k", k), len(space.rows) - 1)
    require_size(n, 2 * n * k)
    nearest = space.nearest(k + 1)
    is_self = nearest == np.arange(n)[:, None]
    is_self[~is_self.any(axis=1), -1] = True  # among equal points, its own may not be listed
    ends = np.repeat(np.arange(n), k), nearest[~is_self]
    keys = np.sort(edge_keys(*ends, bool(directed)))
    if mutual:
        back = np.sort(edge_keys(ends[1], ends[0], True))
        keys = np.intersect1d(keys, back, True) if directed else keys[1:][keys[1:] == keys[:-1]]
    return space.graph(keys, directed)


def radius_graph(points: Any, radius: float, *, metric: str | None = None) -> Graph:
    """Link each two points at most `radius` apart. The rest is as in `knn_graph`."""
    space, radius = _Space(points, metric), check_positive("radius", radius)
    sources, targets = space.pairs_within(radius).T
    return space.graph(np.sort(edge_keys(sources, targets, False)), False)


def default_metric(points: Any) -> str:
    names = {str(name).lower() for name in getattr(points, "columns", ())}
    is_place = len(names) == 2 and names & _LATITUDES and names & _LONGITUDES
    return "haversine" if is_place else "euclidean"


class _Space:
    """Points placed so that the metric rises with their Euclidean, or Manhattan, distance."""

    def __init__(self, points: Any, metric: str | None) -> None:
        metric = default_metric(points) if metric is None else metric
        check_choice("metric", metric, ("euclidean", "manhattan", "cosine", "haversine"))
        self.table = points if isinstance(points, pd.DataFrame) else None
        try:
            table = pd.DataFrame(points)
            rows = table.to_numpy(np.float64, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise HopkitError(f"points must be rows of numbers: {error}") from error
        self.ids = as_index(table.index)
        self.metric = metric
        self.power = 1 if metric == "manhattan" else 2
        if not rows.size or not self.ids.is_unique:
            raise HopkitError("points must have at least one row and one column, and distinct ids")
        self._refuse(~np.isfinite(rows).all(axis=1), "has a missing or infinite coordinate")
        if metric == "cosine":
            self._refuse(~rows.any(axis=1), "is all zeros, and so has no direction")
            rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)
        if metric == "haversine":
            if rows.shape[1] != 2:
                raise HopkitError("haversine needs two columns: latitude and longitude")
            first, second = (str(name).lower() for name in table.columns)
            north, east = np.radians(
                rows.T[:: -1 if first in _LONGITUDES | {"x"} or second in _LATITUDES else 1]
            )
            self._refuse(np.abs(north) > np.pi / 2, "has a latitude past 90 degrees")
            rows = np.column_stack(
                [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
            )
        self.rows = np.ascontiguousarray(rows)

    def _refuse(self, is_bad: Any, reason: str) -> None:
        if is_bad.any():
            raise HopkitError(f"point {some_of(self.ids[is_bad])} {reason}")

    def _searched(self, ask: Any) -> list[Any]:
        """Call ``ask(index, rows)`` on chunks of the points."""
        n, width = self.rows.shape
        from sklearn.neighbors import NearestNeighbors

        centred = self.rows - self.rows.mean(axis=0)  # its products lose less in rounding
        index = NearestNeighbors(algorithm="brute", p=self.power).fit(centred)

        def search(start: int, stop: int) -> Any:
            with serial_openmp():
                return ask(index, centred[start:stop])

        with serial_blas():
            return run(search, n, cost=n * (1 + width / 30), cheapest=3e7, label="Searching")

    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        return (
            KDTree(self.rows, balanced_tree=False) if self.rows.shape[1] <= MOST_FOR_TREE else None
        )

    def nearest(self, k: int) -> Array:
        if (tree := self._tree()) is None:
            return np.vstack(self._searched(lambda index, rows: index.kneighbors(rows, k, False)))
        found = np.empty((len(self.rows), k), np.int64)

        def search(start: int, stop: int) -> None:
            asked = tree.indices[start:stop]  # in the tree's order, which keeps it in the cache
            found[asked] = tree.query(self.rows[asked], k, p=self.power)[1].reshape(-1, k)

        run(search, len(found), cost=200 * k, cheapest=1e6, label="Searching")
        return found

    def pairs_within(self, radius: float) -> Array:
        from scipy.spatial.distance import cdist

        if self.metric == "cosine":
            radius = (2 * radius) ** 0.5
        if self.metric == "haversine":
            radius = 2 * np.sin(min(radius / EARTH_RADIUS, np.pi) / 2)
        n, tree, rng = len(self.rows), self._tree(), np.random.default_rng(0)
        some = self.rows[rng.integers(n, size=_SAMPLE)]
        others = self.rows[rng.integers(n, size=20 * _SAMPLE)]
        if n > 20 * _SAMPLE:
            n_close: Any = np.count_nonzero(
                cdist(some, others, "minkowski", p=self.power) <= radius
            )
            require_size(n, n * n * max(n_close - 10, 0) / (len(some) * len(others)))
        if tree is not None:
            return np.asarray(tree.query_pairs(radius, self.power, output_type="ndarray"))
        lists = np.concatenate(
            self._searched(lambda index, rows: index.radius_neighbors(rows, radius, False))
        )
        pairs = np.column_stack(
            [np.repeat(np.arange(n), list(map(len, lists))), np.concatenate(lists)]
        )
        return pairs[pairs[:, 0] < pairs[:, 1]]

    def graph(self, keys: Array, directed: bool) -> Graph:
        made = from_sorted(self.ids, keys, directed)
        (sources, targets), gaps = made.endpoints(), np.empty(made.n_edges)

        def measure(start: int, stop: int) -> None:
            steps = self.rows.take(sources[start:stop], 0) - self.rows.take(targets[start:stop], 0)
            gaps[start:stop] = (
                np.abs(steps).sum(axis=1)
                if self.power == 1
                else np.einsum("ij,ij->i", steps, steps) ** 0.5
            )

        run(measure, len(gaps), cost=20 + 5 * self.rows.shape[1])
        if self.metric == "cosine":
            gaps **= 2
            gaps /= 2
        if self.metric == "haversine":
            gaps[:] = 2 * EARTH_RADIUS * np.arcsin(np.minimum(gaps / 2, 1))
        nodes = None if self.table is None else self.table.reset_index(drop=True)
        return replace(made, _node_table=nodes, _edge_table=pd.DataFrame({"distance": gaps}))
