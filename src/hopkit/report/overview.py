"""The sections about a graph itself."""

import numpy as np
import pandas as pd

from hopkit.arrays import Array
from hopkit.communities.detection import leiden
from hopkit.communities.quality import community_summary, modularity
from hopkit.graph.graph import Graph
from hopkit.graph.ids import as_index, as_words
from hopkit.layout.degrees import DegreeChart
from hopkit.nodes.clustering import clustering
from hopkit.nodes.components import connected_components
from hopkit.nodes.cores import core_number
from hopkit.nodes.degree import degree
from hopkit.nodes.pagerank import pagerank
from hopkit.report import charts
from hopkit.report.node_map import map_section
from hopkit.report.parts import Section, Table

ROWS = 10


def graph_sections(
    graph: Graph,
    random_state: int | None,
    colors: pd.Series | None = None,
    names: Array | None = None,
) -> list[Section]:
    """`colors` and `names` are by node, to show in place of its community and beside its id."""
    if names is not None:
        graph = Graph(_with_names(graph, names), graph.csr, graph.directed)
    degrees = degree(graph).to_numpy()
    if not graph.n_edges:
        return [_shape(graph, degrees)]
    nodes = pd.DataFrame(
        {
            "node": list(map(str, as_words(graph.ids))),
            "PageRank": pagerank(graph).to_numpy(),
            "degree": degrees,
        }
    )
    nodes["core"] = core_number(graph).to_numpy()
    nodes["community"] = (communities := leiden(graph, random_state=random_state)).to_numpy()
    sides = [nodes]
    if graph.bipartite:
        sides = [nodes[graph.ids.codes[0] == side] for side in (0, 1)]
    top = pd.concat([own.nlargest(ROWS // len(sides), "PageRank") for own in sides])
    about = (
        "By PageRank: the share of its time that a random walk spends at a node. A node in core k "
        "belongs to a group in which all have k links or more."
    )
    return [
        _shape(graph, degrees),
        Section("Top nodes", [about], tables=[Table.of(top, nodes=top["node"])]),
        _communities(graph, communities),
        map_section(
            graph,
            nodes,
            nodes["community"].rename("Community") if colors is None else colors,
            random_state,
        ),
    ]


def _with_names(graph: Graph, names: Array) -> pd.Index:
    ids = map(str, graph.ids.get_level_values(-1))
    texts = as_index(
        [x if x == name else f"{name} [{x}]" for x, name in zip(ids, names, strict=True)]
    )
    return (
        pd.MultiIndex.from_arrays([graph.ids.get_level_values(0), texts])
        if graph.bipartite
        else texts
    )


def _shape(graph: Graph, degrees: Array) -> Section:
    tiles = {"nodes": f"{graph.n_nodes:,}", "edges": f"{graph.n_edges:,}"}
    if not graph.n_nodes:
        return Section("Shape", tiles=tiles)
    sizes = np.bincount(connected_components(graph))
    tiles |= {"mean degree": f"{degrees.mean():,.1f}", "largest degree": f"{degrees.max():,}"}
    tiles |= {"component" + "s" * (len(sizes) > 1): f"{len(sizes):,}"}
    tiles |= {"in the largest component": f"{np.floor(1000 * sizes[0] / graph.n_nodes) / 10:g}%"}
    tiles |= {"isolated nodes": f"{np.count_nonzero(degrees == 0):,}"}
    if len(graph.looped):
        tiles["self-loops"] = f"{len(graph.looped):,}"
    if graph.bipartite:
        tiles["on the first side"] = f"{np.count_nonzero(graph.ids.codes[0] == 0):,}"
    else:
        tiles["mean clustering"] = f"{clustering(graph.plain()).mean():.3f}"
    chart = DegreeChart.of(degrees)
    return Section("Shape", tiles=tiles, charts=[charts.counts(chart, "Degree", chart.meaning)])


def _communities(graph: Graph, communities: pd.Series) -> Section:
    table = community_summary(graph, communities).rename_axis("community").reset_index()
    table = table.rename(columns={"n_edges": "edges", "central": "central members"}).astype(
        {"community": str}
    )
    about = (
        f"Leiden finds {len(table):,}, with a modularity of {modularity(graph, communities):.3f}. "
        "Conductance is the share of a community's links that leave it."
    )
    caption = f"The {ROWS} largest" if len(table) > ROWS else ""
    return Section(
        "Communities", [about], tables=[Table.of(table.drop(columns="density").head(ROWS), caption)]
    )
