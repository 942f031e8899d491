"""The command that compiles everything ahead of use."""

import sys
import tempfile
import time
from pathlib import Path

from hopkit.engine.config import config_context
from hopkit.errors import HopkitError


def warmup() -> None:
    """Compile every routine now, so that no later run waits for it."""
    import hopkit as hk
    from hopkit.engine.cache import has_writable_cache
    from hopkit.registry import all_measures

    if not has_writable_cache():
        raise HopkitError(
            "there is nowhere to keep the code; set NUMBA_CACHE_DIR to a writable folder"
        )
    started = time.monotonic()
    # Padding, a repeat, a self-loop and enough nodes that no routine takes a short cut.
    rows = [f"{node}  {(node * step + 1) % 101} 1 a" for node in range(101) for step in (1, 2, 3)]
    with tempfile.TemporaryDirectory() as folder, config_context(progress=True):
        edges = Path(folder, "edges.txt")
        edges.write_text("\n".join(["source target weight type", *rows]))
        for directed in (True, False):
            graph = hk.read_graph(edges, directed=directed)
            graph = graph.with_nodes(graph.nodes.assign(type="a"))
            hk.random_walks(graph, 1, 3, q=2)
            hk.DeepWalk(4, n_walks=1).fit(graph)
            for measure in all_measures("node", "edge").values():
                if measure.accepts(directed):
                    measure.function(graph)
                    if "distance" in measure.options:
                        measure.function(graph, distance="weight")
        for name in ("graph.gml", "graph.hopkit"):
            hk.write_graph(graph, Path(folder, name))
            hk.degree(hk.read_graph(Path(folder, name)))
        hk.DeepWalk(4, n_walks=1, objective="hierarchical_softmax").fit(graph)
        hk.pagerank(hk.grid_graph(300, 300))
        hk.graphlet_degree_vectors(graph, size=5)
        hk.link_features(graph, [(0, 1)], ["jaccard", "katz", "shortest_path"], distance="weight")
        for name in ("katz", "embedding_dot"):
            hk.top_links(graph, name)
        pair = hk.from_graphs([graph, graph])
        kernels = hk.WeisfeilerLehmanKernel(1), hk.ShortestPathKernel()
        for kernel in (
            *kernels,
            hk.GraphletKernel(node_labels=True),
            hk.RandomWalkKernel(node_labels=True),
        ):
            kernel.fit_transform(pair)
        hk.nearest_nodes(hk.FastRP().fit_transform(graph))
        hk.NodeClassifier(graph).fit(graph.ids[:20], graph.ids[:20] % 2)
        hk.find_duplicates(pair)
        hk.write_report(graph, Path(folder, "report.html"))
        hk.color_refinement(graph)
        hk.label_propagation(graph), hk.local_community(graph, 0), hk.densest_subgraph(graph)
        hk.motif_instances(graph, "triangle")
        hk.watts_strogatz_graph(9, 2, 0.5)
        hk.graph_like(graph), hk.ego_networks(graph), hk.motif_instances(graph, "3-path")
        hk.motifs(hk.rmat_graph(4, 9, directed=True), n_random=1)
        hk.configuration_model(hk.degree(hk.barabasi_albert_graph(9, 2)))
        for metric in ("auc", "ndcg"):
            hk.LinkPredictor(metric).fit(graph).top_links()
        hk.graphlet_degree_vectors(graph.subgraph(graph.ids[:9]))
    print(f"Ready, after {time.monotonic() - started:.1f} s.", file=sys.stderr)
