"""Tables of pair measures, and the best unlinked pairs by one."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array, frozen
from hopkit.errors import HopkitError, check_count
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.graph import Graph
from hopkit.graph.ids import SIDES, some_of
from hopkit.graph.pairs import Pairs, as_pairs, side_positions, side_range
from hopkit.links.best import Ranking, Request
from hopkit.links.overlap import Overlap
from hopkit.links.scorers import Ranker
from hopkit.nodes.results import pair_index
from hopkit.nodes.typed import node_types
from hopkit.registry import Names, called

USUAL = ["common_neighbors", "jaccard", "adamic_adar", "resource_allocation"]
USUAL += ["preferential_attachment", "paths3", "shortest_path"]


@takes_graphs
def link_features(
    graph: Graph, pairs: Any, measures: Names | None = None, **options: Any
) -> pd.DataFrame:
    """A table of measures with a row for each pair, in order, indexed by (source, target).

    The graph is taken as it is, so a pair that is an edge sees itself. For training data, take the
    features of held-out edges on ``split_edges(graph).train``.

    Args:
        pairs: Two columns of ids, or a list of pairs.
        measures, options: As in `node_features`; `list_measures` has the names.

    >>> import hopkit as hk
    >>> star = hk.from_scipy([[0, 1, 1], [1, 0, 0], [1, 0, 0]])
    >>> link_features(star, [(1, 2)], ["jaccard", "shortest_path"]).to_dict("list")
    {'jaccard': [1.0], 'shortest_path': [2.0]}
    """
    found = as_pairs(graph, pairs)
    return _table(
        graph, found, called(graph, USUAL if measures is None else measures, options, "pair")
    )


def link_feature_parts(
    graph: Graph, parts: Iterable[Any], measures: Names | None, **options: Any
) -> Iterator[pd.DataFrame]:
    """As `link_features` for each of many sets of pairs, with each measure prepared once."""
    scorers = list(called(graph, USUAL if measures is None else measures, options, "pair"))
    return (_table(graph, as_pairs(graph, pairs), scorers) for pairs in parts)


def _table(graph: Graph, pairs: Pairs, scorers: Iterable[tuple[str, Any]]) -> pd.DataFrame:
    names = []
    columns: dict[str, Array] = {}
    for name, scorer in scorers:
        values = scorer.at(pairs)
        names.append(name)
        if not np.isfinite(values).all() and name != "shortest_path":
            raise HopkitError(f"{name} is too large for a float on this graph; take shorter walks")
        parts = {f"{name}_{at}": x for at, x in enumerate(values.T)} if values.ndim > 1 else {}
        columns |= parts or {name: values}
    table = pd.DataFrame(columns, pair_index(graph, *pairs), copy=False)
    table.attrs["measures"] = names
    return table


@takes_graphs
def top_links(
    graph: Graph,
    measure: str = "adamic_adar",
    k: int = 10,
    *,
    per_node: bool = True,
    sources: Any = None,
    source_type: Any = None,
    target_type: Any = None,
    node_type: Hashable | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The k unlinked pairs with the highest score, for each node or overall, found exactly.

    Ties go to the earlier node. A pair that scores 0 is not listed, so a list may be short.

    Args:
        per_node: If False, one list for the whole graph, with an undirected pair once.
        sources: The ids to list pairs for; by default all, or a bipartite graph's first side.
        source_type, target_type: Keep only nodes with this value of the attribute `node_type`.
        options: The measure's own.

    Returns:
        The columns source, target and score, each list running from its best.

    >>> import hopkit as hk
    >>> star = hk.from_scipy([[0, 1, 1], [1, 0, 0], [1, 0, 0]])
    >>> top_links(star, "jaccard").to_numpy().tolist()
    [[1.0, 2.0, 1.0], [2.0, 1.0, 1.0]]
    """
    [(name, scorer)] = called(graph, [measure], options, "pair")
    if not isinstance(scorer, Ranker):
        raise HopkitError(f"{name} does not rank pairs; use one such as adamic_adar or katz")
    if graph.bipartite and isinstance(scorer, Overlap):
        raise HopkitError(
            f"{name} is 0 for every pair across a bipartite graph; use paths3, or Recommender"
        )
    ends = allowed_ends(graph, source_type, target_type, node_type)
    return ranking_table(graph, scorer.best(request_for(graph, ends, k, per_node, sources)))


def allowed_ends(
    graph: Graph,
    source_type: Any = None,
    target_type: Any = None,
    node_type: Hashable | None = None,
) -> tuple[Array, Array]:
    """By node, whether it may be the source of a new link, and whether the target."""
    masks = []
    for side, wanted in zip(SIDES, (source_type, target_type), strict=True):
        mask, own = np.zeros(graph.n_nodes, np.bool_), side_range(graph, side)
        mask[own.start : own.stop] = True
        if wanted is not None:
            codes, types = node_types(graph, node_type)
            if str(wanted) not in types:
                raise HopkitError(f"no node has the type {wanted!r}; there are {some_of(types, 8)}")
            mask &= codes == types.get_loc(str(wanted))
        masks.append(frozen(mask))
    return masks[0], masks[1]


def request_for(
    graph: Graph, ends: tuple[Array, Array], k: int, per_node: bool = True, sources: Any = None
) -> Request:
    is_source, is_target = ends
    if sources is not None:
        is_source = is_source & np.isin(
            np.arange(graph.n_nodes), side_positions(graph, "source", sources)
        )
    once = not per_node and not graph.directed
    positions = frozen(np.flatnonzero(is_source), np.uint32)
    mirrored = frozen(is_source & is_target & once)
    return Request(
        positions, graph.adjacency(None), is_target, mirrored, check_count("k", k), bool(per_node)
    )


def ranking_table(graph: Graph, ranking: Ranking) -> pd.DataFrame:
    return graph.pair_table(*ranking.pairs).assign(score=ranking.scores)
