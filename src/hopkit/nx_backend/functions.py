"""NetworkX's functions, with its parameters, containers and errors."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import networkx as nx
import numpy as np

import hopkit as hk
from hopkit.nodes.paths.betweenness import betweenness_from
from hopkit.nx_backend.converted import Converted

Scores = dict[Any, Any]


def _only_if(G: Converted, directed: bool) -> None:
    if G.is_directed() != directed:
        raise nx.NetworkXNotImplemented(f"not implemented for {'un' * directed}directed type")


def _without_loops(G: Converted) -> hk.Graph:
    if len(G.graph().looped):
        raise nx.NetworkXNotImplemented(
            "Input graph has self loops which is not permitted; "
            "Consider using G.remove_edges_from(nx.selfloop_edges(G))."
        )
    return G.graph()


def _along(G: Converted, name: Any) -> dict[str, Any]:
    graph = G.graph(name)
    return {"graph": graph, "distance": "weight" if graph.weighted else None}


def _some(G: Converted, values: Any, nodes: Any) -> Any:
    """For one node its value, and otherwise a dictionary."""
    if nodes is not None and nodes in G.original:
        return G.by_node(values, [nodes])[nodes]
    return G.by_node(values, None if nodes is None else G.original.nbunch_iter(nodes))


def _seed(seed: Any) -> int:
    return int(seed.random() * 2**32)  # NetworkX has made it a generator


def betweenness_centrality(
    G: Converted,
    k: int | None = None,
    normalized: bool = True,
    weight: Any = None,
    endpoints: bool = False,
    seed: Any = None,
) -> Scores:
    if k is not None and k != len(G.nodes):
        sources = np.array(seed.sample(range(len(G.nodes)), k))  # as NetworkX draws them
        return G.by_node(
            betweenness_from(sources=sources, normalized=normalized, **_along(G, weight))
        )
    return G.by_node(
        hk.betweenness_centrality(**_along(G, weight), normalized=normalized, endpoints=endpoints)
    )


def edge_betweenness_centrality(
    G: Converted, k: None = None, normalized: bool = True, weight: Any = None, seed: Any = None
) -> Scores:
    scores = hk.edge_betweenness_centrality(**_along(G, weight), normalized=normalized)
    ends = (map(G.nodes.__getitem__, end.tolist()) for end in G.graph().endpoints())
    by_edge = dict(zip(zip(*ends, strict=True), scores.tolist(), strict=True))
    return {edge: by_edge[edge] for edge in G.original.edges}


def closeness_centrality(
    G: Converted, u: Any = None, distance: Any = None, wf_improved: bool = True
) -> Any:
    if u is not None and u not in G.original:
        raise nx.NodeNotFound(f"Source {u} is not in G")
    return _some(G, hk.closeness_centrality(**_along(G, distance), wf_improved=wf_improved), u)


def harmonic_centrality(
    G: Converted, nbunch: Any = None, distance: Any = None, sources: None = None
) -> Scores:
    return G.by_node(hk.harmonic_centrality(**_along(G, distance)), G.original.nbunch_iter(nbunch))


def degree_centrality(G: Converted, direction: str = "both") -> Scores:
    if direction != "both":
        _only_if(G, directed=True)
    return G.by_node(hk.degree_centrality(G.graph(), direction))


in_degree_centrality = partial(degree_centrality, direction="in")
out_degree_centrality = partial(degree_centrality, direction="out")


def pagerank(
    G: Converted,
    alpha: float = 0.85,
    personalization: Any = None,
    max_iter: int = 100,
    tol: float = 1e-6,
    nstart: Any = None,
    weight: Any = "weight",
    dangling: Any = None,
) -> Scores:
    jumps = {"personalization": G.by_place(personalization), "dangling": G.by_place(dangling)}
    if (
        G.nodes
        and personalization is not None
        and not any((jumps["personalization"] or {}).values())
    ):
        raise ZeroDivisionError
    return G.by_node(hk.pagerank(G.graph(weight), alpha, **jumps, tol=min(tol, 1e-8)))  # type: ignore[arg-type]


def eigenvector_centrality(
    G: Converted, max_iter: int = 100, tol: float = 1e-6, nstart: None = None, weight: Any = None
) -> Scores:
    if not G.nodes:
        raise nx.NetworkXPointlessConcept("cannot compute centrality for the null graph")
    return G.by_node(hk.eigenvector_centrality(G.graph(weight), weight="weight"))


def eigenvector_centrality_numpy(
    G: Converted, weight: Any = None, max_iter: int = 50, tol: float = 0
) -> Scores:
    if hk.connected_components(G.graph(), strong=True).any():
        raise nx.AmbiguousSolution(
            "this method does not give consistent results for disconnected graphs"
        )
    return eigenvector_centrality(G, weight=weight)


def katz_centrality(
    G: Converted,
    alpha: float = 0.1,
    beta: Any = 1.0,
    max_iter: int = 1000,
    tol: float = 1e-6,
    nstart: None = None,
    normalized: bool = True,
    weight: Any = None,
) -> Scores:
    if (
        G.nodes
        and not isinstance(beta, int | float | np.number)
        and not (isinstance(beta, dict) and {*beta} == {*G.nodes})
    ):
        raise nx.NetworkXError("beta must be a number, or a dictionary with a value for every node")
    beta = G.by_place(beta) if isinstance(beta, dict) else beta
    return G.by_node(
        hk.katz_centrality(G.graph(weight), alpha, beta, normalized=normalized, weight="weight")
    )


def katz_centrality_numpy(
    G: Converted, alpha: float = 0.1, beta: Any = 1.0, normalized: bool = True, weight: Any = None
) -> Scores:
    return katz_centrality(G, alpha, beta, normalized=normalized, weight=weight)


def hits(
    G: Converted,
    max_iter: int = 100,
    tol: float = 1e-8,
    nstart: None = None,
    normalized: bool = True,
) -> tuple[Scores, Scores]:
    if not normalized:
        raise NotImplementedError("the scale and sign of NetworkX's raw scores are its solver's")
    hubs, authorities = hk.hits(G.graph("weight")).to_numpy().T
    return G.by_node(hubs), G.by_node(authorities)


def clustering(G: Converted, nodes: Any = None, weight: Any = None) -> Any:
    return _some(G, hk.clustering(G.graph(weight), "weight"), nodes)


def average_clustering(
    G: Converted, nodes: Any = None, weight: Any = None, count_zeros: bool = True
) -> float:
    values = [value for value in clustering(G, nodes, weight).values() if count_zeros or value]
    return float(sum(values) / len(values))


def triangles(G: Converted, nodes: Any = None) -> Any:
    _only_if(G, directed=False)
    return _some(G, hk.triangles(G.graph()), nodes)


def transitivity(G: Converted) -> float:
    degrees = hk.degree(G.graph().plain()).to_numpy()
    closed = 2 * int(hk.triangles(G.graph()).sum())
    return closed and closed / int(degrees @ (degrees - 1))


def triadic_census(G: Converted, nodelist: None = None) -> Scores:
    _only_if(G, directed=True)
    return {name: int(count) for name, count in hk.triad_census(G.graph()).items()}


def core_number(G: Converted) -> Scores:
    return G.by_node(hk.core_number(_without_loops(G)))


def k_core(G: Converted, k: int | None = None, core_number: None = None) -> Any:
    return G.original.subgraph(G.nodes[at] for at in hk.k_core(_without_loops(G), k).ids).copy()


def k_truss(G: Converted, k: int) -> Any:
    _only_if(G, directed=False)
    pairs = hk.k_truss(_without_loops(G), max(k, 0)).edges.to_numpy().tolist()
    return G.original.edge_subgraph((G.nodes[u], G.nodes[v]) for u, v in pairs).copy()


def average_neighbor_degree(
    G: Converted, source: str = "out", target: str = "out", nodes: Any = None, weight: Any = None
) -> Scores:
    if not {source, target} <= ({"in", "out", "in+out"} if G.is_directed() else {"out"}):
        raise nx.NetworkXError("source and target must be in, out or in+out, and only if directed")
    ends = (side.replace("in+out", "both") for side in (source, target))
    return G.by_node(
        hk.average_neighbor_degree(G.graph(weight), *ends, weight="weight"),
        G.original.nbunch_iter(nodes),
    )


def _components(G: Converted, directed: bool, strong: bool) -> Iterator[set[Any]]:
    _only_if(G, directed)
    return iter(G.groups(hk.connected_components(G.graph(), strong)))


connected_components = partial(_components, directed=False, strong=False)
weakly_connected_components = partial(_components, directed=True, strong=False)
strongly_connected_components = partial(_components, directed=True, strong=True)


def _predicted(measure: str, G: Converted, ebunch: Any = None) -> Iterator[tuple[Any, Any, Any]]:
    _only_if(G, directed=False)
    pairs = list(nx.non_edges(G.original) if ebunch is None else ebunch)
    for node in (node for pair in pairs for node in pair if node not in G.places):
        raise nx.NodeNotFound(f"Node {node} not in G.")
    if len(G.graph().looped):
        raise NotImplementedError("NetworkX counts self-loops in these scores, and hopkit does not")
    places = np.array([G.places[node] for pair in pairs for node in pair], np.int64).reshape(-1, 2)
    scores = hk.link_features(G.graph(), places, measure)[measure]
    scores = scores.astype(np.int64) if measure == "preferential_attachment" else scores
    return ((u, v, score) for (u, v), score in zip(pairs, scores.tolist(), strict=True))


jaccard_coefficient = partial(_predicted, "jaccard")
adamic_adar_index = partial(_predicted, "adamic_adar")
resource_allocation_index = partial(_predicted, "resource_allocation")
preferential_attachment = partial(_predicted, "preferential_attachment")


def louvain_communities(
    G: Converted,
    weight: Any = "weight",
    resolution: float = 1,
    threshold: float = 1e-7,
    max_level: None = None,
    seed: Any = None,
) -> list[set[Any]]:
    if threshold > 1e-5:
        raise NotImplementedError("hopkit goes on until no node gains")
    return G.groups(hk.louvain(G.graph(weight), resolution, random_state=_seed(seed)))


def leiden_communities(
    G: Converted,
    weight: Any = "weight",
    resolution: float = 1,
    max_level: None = None,
    seed: Any = None,
) -> list[set[Any]]:
    return G.groups(hk.leiden(G.graph(weight), resolution, random_state=_seed(seed)))


def modularity(
    G: Converted, communities: Any, weight: Any = "weight", resolution: float = 1
) -> float:
    communities = list(communities)
    labels = {G.places.get(node): at for at, members in enumerate(communities) for node in members}
    if None in labels or not len(labels) == len(G.nodes) == sum(map(len, communities)):
        raise nx.community.quality.NotAPartition(G.original, communities)
    return hk.modularity(G.graph(weight), labels, resolution)
