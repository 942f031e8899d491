"""The map of a graph's embedding, with a place for each node that can be searched for."""

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.embedding.blocks import as_block, to_unit_rows
from hopkit.embedding.prone import ProNE
from hopkit.engine.process import serial_blas
from hopkit.engine.runner import run
from hopkit.graph.graph import Graph
from hopkit.layout.maps import map_of
from hopkit.layout.networks import places
from hopkit.primitives.random import seed_from
from hopkit.report import charts
from hopkit.report.parts import Section

N_COMPONENTS = 32
MOST_DRAWN, N_CENTRAL, MOST_EDGES = 4000, 500, 1500
MOST_BY_HOPS = 100  # nodes; an embedding of so few tells less than the graph's own picture
SEARCH_BYTES = 3_500_000


def map_section(
    graph: Graph, nodes: pd.DataFrame, kinds: pd.Series, random_state: int | None
) -> Section:
    """`nodes` has a row for each, with its name, PageRank, degree and community."""
    order = np.argsort(-nodes["PageRank"].to_numpy(), kind="stable")
    if graph.n_nodes <= MOST_BY_HOPS:
        drawn, points = np.arange(graph.n_nodes), places(graph, random_state)
        found, nearest, about = order, order, ["Nodes that are few links apart lie close together."]
    else:
        vectors = ProNE(N_COMPONENTS, random_state=random_state).fit_transform(graph).to_numpy()
        vectors, has_vector = to_unit_rows(as_block(vectors)), np.asarray(vectors.any(axis=1))
        central, rest = np.split(order[has_vector[order]], [N_CENTRAL])
        rest = np.random.default_rng(seed_from(random_state, "sample")).permutation(rest)
        drawn = np.sort(np.append(central, rest[: MOST_DRAWN - N_CENTRAL]))
        order = order[np.argsort(~np.isin(order, drawn), kind="stable")]
        lengths = nodes["node"].map(lambda name: len(name.encode())).to_numpy()[order]
        found = order[np.cumsum(lengths + 14) < SEARCH_BYTES]
        points = map_of(vectors[drawn], random_state)
        nearest = np.where(has_vector[found], _nearest(vectors[found], vectors[drawn]), -1)
        nearest[: len(drawn)] = drawn.searchsorted(found[: len(drawn)])
        about = _about(graph.n_nodes, len(drawn), int(has_vector.sum()), len(found))
    shown, points = nodes.iloc[drawn], points.round(2)
    texts = [
        f"<b>{charts.plain(name)}</b><br>Degree {degree:,}<br>{charts.plain(kinds.name)} "
        f"{charts.plain(kind)}"
        for name, degree, kind in zip(
            shown["node"], shown["degree"], kinds.iloc[drawn], strict=True
        )
    ]
    usual = np.clip(150 / max(len(drawn), 1) ** 0.5, 3.5, 9)
    areas = usual + 11 * np.sqrt(shown["PageRank"] / shown["PageRank"].max()).to_numpy()
    is_whole = len(drawn) == graph.n_nodes and graph.n_edges <= MOST_EDGES
    edges = np.array(graph.endpoints()) if is_whole else np.zeros((2, 0), np.int64)
    search = {
        "ids": nodes["node"].iloc[found].tolist(),
        "places": nearest.tolist(),
        "degrees": nodes["degree"].iloc[found].tolist(),
        "communities": nodes["community"].iloc[found].tolist(),
        "points": points.tolist(),
        "n_drawn": len(drawn),
        "is_cut": len(found) < graph.n_nodes,
    }
    return Section(
        "Map",
        about,
        charts=[charts.node_map(points, texts, kinds.iloc[drawn], areas, edges)],
        search=search,
    )


def _nearest(rows: Array, among: Array) -> Array:
    def best(start: int, stop: int) -> Array:
        return np.asarray((rows[start:stop] @ among.T).argmax(axis=1))

    if not len(among):
        return np.full(len(rows), -1)
    with serial_blas():
        return np.concatenate(run(best, len(rows), cost=20.0 * len(among)))


def _about(n_nodes: int, n_drawn: int, n_placed: int, n_found: int) -> list[str]:
    about = (
        "Nodes with like ProNE vectors lie close together; distances between clumps mean little."
    )
    if n_drawn < n_placed:
        about += (
            f" It shows {n_drawn:,} of {n_nodes:,} nodes: the {N_CENTRAL} most central, and a "
            "random sample of the others."
        )
    elif n_drawn < n_nodes:
        about += f" Nodes without neighbours are left out: {n_nodes - n_placed:,}."
    if n_found < n_nodes:
        about += f" The search knows these and the most central others, {n_found:,} in all."
    return [about]
