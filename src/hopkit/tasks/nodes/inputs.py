"""The tables that a node predictor may learn from.

None of them sees a label. They are kept with the graph, so that all folds and clones share them.
"""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone

from hopkit.arrays import Array
from hopkit.communities.detection import community_hierarchy
from hopkit.embedding.attributes import Coding
from hopkit.embedding.base import Embedding
from hopkit.embedding.blocks import as_block, normalised, polynomial, to_unit_rows
from hopkit.embedding.encoders import SGC, smoother
from hopkit.embedding.netmf import NetMF
from hopkit.embedding.node2vec import DeepWalk
from hopkit.embedding.prone import ProNE
from hopkit.errors import HopkitError, check_choice
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph
from hopkit.graph.ids import locate
from hopkit.graph.ordering import component_roots
from hopkit.nodes.features import node_features, numeric_rows
from hopkit.nodes.roles import role_features
from hopkit.primitives.random import seed_from
from hopkit.registry import all_measures
from hopkit.tasks.nodes.ridge import Table

LABELS, COMMUNITIES, OWN_ATTRIBUTES = "labels", "communities", "attributes"
_NAMES = ["auto", "embedding", "structural", "both", OWN_ATTRIBUTES, LABELS, COMMUNITIES]
_STRUCTURAL = [
    "degree",
    "pagerank",
    "clustering",
    "triangles",
    "core_number",
    "average_neighbor_degree",
]
_BUMPS = np.linspace(0, 1, 6, dtype=np.float32)
MOST_FOR_WALKS, MOST_FOR_NETMF = 50_000, 20_000  # nodes; past these, ProNE is much the cheapest
ATTRIBUTE_COMPONENTS, MOST_FOR_TREES, MOST_FOR_BUMPS = 256, 100, 30  # columns
FAR_HOPS = 12


@dataclass(frozen=True)
class Inputs:
    graph: Graph  # with the nodes that joined
    tables: dict[str, Table]
    by_place: set[str]  # the tables that tell nothing of a component without labels
    for_trees: Array | None
    communities: Array | None  # by level, from the coarsest, and node
    uses_labels: bool
    is_auto: bool

    @cached_property
    def links(self) -> CSR:
        return self.graph.undirected_rows().without_loops()

    @cached_property
    def normalised(self) -> CSR:
        return normalised(self.links)

    def is_connected_to(self, known: Array) -> Array:
        roots = self.graph.memo("undirected roots", lambda: component_roots(self.links, True))
        return np.isin(roots, roots[known])


def _parts(features: Any) -> list[Any]:
    return list(features) if isinstance(features, list | tuple) else [features]


def feature_names(features: Any) -> list[str]:
    return [part if isinstance(part, str) else type(part).__name__ for part in _parts(features)]


def gather(
    graph: Graph, joined: Graph, features: Any, attributes: Any, random_state: int | None
) -> Inputs:
    """`joined` is `graph` with any more nodes, which have no edges."""
    parts, names = _parts(features), feature_names(features)
    if not parts:
        raise HopkitError("features must name at least one measure or embedding")
    if OWN_ATTRIBUTES in names and attributes is None:
        raise HopkitError("there are no attributes; give them with --attributes (attributes=)")
    if is_auto := "auto" in names:
        methods = _embeddings(graph, random_state)
        groups = {"embedding": methods, "structural": ["structural"]}
        groups |= {type(x).__name__: [x] for x in methods if len(methods) > 1}
    else:
        groups = {}
    own = [
        (x, name)
        for x, name in zip(parts, names, strict=True)
        if name not in ("auto", OWN_ATTRIBUTES, LABELS, COMMUNITIES)
    ]
    if own:
        groups["+".join(name for _, name in own)] = [part for part, _ in own]
    places, tables, by_place = locate(graph.ids, joined.ids), {}, set()
    for name, group in groups.items():
        group = [x for part in group for x in _expanded(graph, part, random_state)]
        table = tables[name] = _table(graph, group)
        if joined is not graph:
            has_row = table.has_row[places] & (places >= 0)
            tables[name] = Table(table.rows[places] * has_row[:, None], table.sizes, has_row)
        by_place |= {name} if all(isinstance(x, Embedding) for x in group) else set()
    for_trees = None
    if attributes is not None:
        more, for_trees = _from_attributes(graph, joined, attributes, random_state)
        tables = more | tables
    levels = None
    if is_auto or COMMUNITIES in names:
        levels = graph.memo(
            ("node inputs", COMMUNITIES, random_state), lambda: _levels(graph, random_state)
        )
        levels = np.where(places >= 0, levels[:, places], graph.n_nodes + np.arange(len(places)))
    return Inputs(joined, tables, by_place, for_trees, levels, is_auto or LABELS in names, is_auto)


def _levels(graph: Graph, random_state: int | None) -> Array:
    return np.asarray(community_hierarchy(graph, random_state=random_state)).T[::-1]


def _embeddings(graph: Graph, random_state: int | None) -> list[Any]:
    n, seeded = graph.n_nodes, {"random_state": random_state}
    walks = [DeepWalk(random_state=random_state)] * (n <= MOST_FOR_WALKS)
    return [*walks, ProNE(**seeded), *[NetMF(**seeded)] * (n <= MOST_FOR_NETMF)]  # type: ignore[arg-type]


def _expanded(graph: Graph, part: Any, random_state: int | None) -> list[Any]:
    if isinstance(part, pd.DataFrame | Embedding | SGC):
        return [part]
    if not isinstance(part, str):
        raise HopkitError(
            f"features may hold names, a DataFrame or an embedding, not a {type(part).__name__}"
        )
    if f"{part}_centrality" not in all_measures("node"):
        check_choice("feature", part, [*_NAMES, *all_measures("node")])
    if part in ("embedding", "both"):
        return _embeddings(graph, random_state) + ["structural"] * (part == "both")
    return [part]


def _key(part: Any) -> Any:
    return part if isinstance(part, str) else (type(part).__name__, repr(part.get_params()))


def _table(graph: Graph, parts: list[Any]) -> Table:
    def single(part: Any) -> Table:
        if isinstance(part, pd.DataFrame):
            return _standardised(numeric_rows(graph, part))
        return graph.memo(("node inputs", _key(part)), lambda: _computed(graph, part))

    def side_by_side() -> Table:
        tables = list(map(single, parts))
        has_row = np.array([table.has_row for table in tables]).any(axis=0)
        return Table.of(np.hstack([table.rows for table in tables]), np.asarray(has_row))

    if len(parts) == 1:
        return single(parts[0])
    if any(isinstance(part, pd.DataFrame) for part in parts):
        return side_by_side()
    return graph.memo(("node inputs", *map(_key, parts)), side_by_side)


def _computed(graph: Graph, part: Any) -> Table:
    if isinstance(part, SGC):
        return _standardised(clone(part).fit_transform(graph).to_numpy(np.float64))
    if isinstance(part, Embedding):
        # Labels are shared along edges either way, and directed walks soon meet dead ends.
        is_walked = isinstance(part, DeepWalk) and part.weight == "weight"
        vectors = clone(part).fit_transform(graph.without_direction() if is_walked else graph)
        directions = to_unit_rows(as_block(vectors.to_numpy()))  # lengths mostly tell the degree
        return Table.of(directions, np.asarray(directions.any(axis=1)))
    return Table.of(_bumps(_measures(graph, part)), np.ones(graph.n_nodes, np.bool_))


def _measures(graph: Graph, name: str) -> Array:
    measures = node_features(graph, _STRUCTURAL if name == "structural" else [name])
    if name == "structural":
        measures = role_features(graph, 1, base=measures, prune=False)
    # Rounding keeps the last bits of a solver from telling equal nodes apart.
    return np.asarray(measures, np.float32)


def _bumps(values: Array) -> Array:
    """Each column's rank as overlapping bumps, so that a linear model can fit a curve to it."""
    ranks = pd.DataFrame(values).rank(pct=True).to_numpy(np.float32)
    bumps = np.maximum(0, 1 - np.abs(ranks[:, :, None] - _BUMPS) * (len(_BUMPS) - 1))
    return np.asarray(bumps.reshape(len(ranks), -1))


def _standardised(values: Array) -> Table:
    spreads = values.std(axis=0)
    rows = (values - values.mean(axis=0)) / np.where(spreads > 0, spreads, 1)
    rows = np.hstack([rows, _bumps(values)]) if values.shape[1] <= MOST_FOR_BUMPS else rows
    return Table.of(rows, np.ones(len(rows), np.bool_))


def _from_attributes(
    graph: Graph, joined: Graph, attributes: Any, random_state: int | None
) -> tuple[dict[str, Table], Array | None]:
    coding = Coding.of(joined, attributes)
    matrix, has_any = coding.matrix(joined, attributes)

    def compute() -> tuple[dict[str, Table], Array | None]:
        seed = seed_from(random_state, "attributes")
        block = coding.reduced(matrix, ATTRIBUTE_COMPONENTS, seed).block(matrix)
        own, csr = Table.of(block, has_any), smoother(joined)
        block, width = as_block(np.column_stack([own.rows, has_any])), own.rows.shape[1]
        near, far = (polynomial(csr, x, block) for x in ([0, 1, 1], [1] * (FAR_HOPS + 1)))
        directions = to_unit_rows(as_block(far[:, :width]))
        tables = {
            "propagated attributes": Table.of(
                directions if width > 16 else far[:, :width], far[:, width] > 0
            ),
            "neighbor attributes": Table.of(near[:, :width], near[:, width] > 0),
            OWN_ATTRIBUTES: own,
        }
        if matrix.shape[1] > MOST_FOR_TREES:
            return tables, None
        plain = coding.reduced(matrix, MOST_FOR_TREES, seed).block(matrix)
        columns = plain, polynomial(csr, [0, 1], plain)
        return tables, np.hstack([x[:, : matrix.shape[1]] for x in columns])

    content = hashlib.blake2b(has_any.tobytes())
    for array in (
        (matrix.data, matrix.indices, matrix.indptr) if sparse.issparse(matrix) else [matrix]
    ):
        content.update(np.ascontiguousarray(array).data)
    return graph.memo(("node inputs", content.digest(), random_state), compute)
