"""Community detection, groups and motifs."""

import random
from functools import partial

import networkx as nx
import numpy as np

import hopkit as hk
from benchmarks import datasets, peers
from benchmarks.harness import Row
from benchmarks.peers import compared


def networkit(name, g, **options):
    from networkit import community

    return getattr(community, name)(g, **options).run().getPartition()


def igraph_leiden(g):
    return g.community_leiden("modularity").membership


def modularity(found, name):
    g, labels = peers.prepared(name), found.getVector() if hasattr(found, "getVector") else found
    return f"modularity {hk.modularity(g, dict(zip(g.ids, labels, strict=True))):.4f}"


def known_groups(name):
    if name == "Football":
        g = hk.from_networkx(nx.read_gml(datasets.DATA / "formats/gml/football.gml"))
        return g, g.nodes["value"]
    if name == "email-Eu-core":
        folder = datasets.DATA / "node/email-eu-core"
        g = hk.read_graph(folder / "email-Eu-core.txt").plain()
        return g, hk.read_labels(folder / "email-Eu-core-department-labels.txt", g)
    pulls = np.random.default_rng(0).pareto(2.5, 10_000) + 1
    g = hk.stochastic_block_model([200] * 50, (0.04, 0.001), pulls=pulls)
    return g, g.nodes["block"]


def ten_seeds(tool, name):
    theirs = peers.as_igraph(g := known_groups(name)[0])

    def found(seed):
        random.seed(seed)  # igraph's source
        return hk.leiden(g, random_state=seed) if tool == "hopkit" else igraph_leiden(theirs)

    return lambda: [found(seed) for seed in range(10)]


def agreement(results, name):
    g, truth = known_groups(name)
    scores = [hk.community_agreement(dict(zip(g.ids, x, strict=True)), truth) for x in results]
    return f"NMI {np.mean([score['nmi'] for score in scores]):.3f}"


def local(n_blocks):
    g = hk.stochastic_block_model([100] * n_blocks, (0.15, 0.02 / n_blocks))
    hk.local_community(g, 0)
    return lambda: len(hk.local_community(g, 150))


def total(counts, _):
    counts = np.nan_to_num(np.asarray(list(counts), float))
    return f"{np.sort(counts)[-1]:,.0f} of the commonest"


def rows():
    leiden = {"hopkit": hk.leiden, "igraph": igraph_leiden}
    leiden |= {f"NetworKit {x}": partial(networkit, x) for x in ("PLM", "ParallelLeiden")}
    louvain = {"hopkit": hk.louvain, "NetworKit PLM": leiden["NetworKit PLM"]}
    spreading = {"hopkit": hk.label_propagation, "NetworKit PLP": partial(networkit, "PLP")}
    spreading["igraph"] = igraph_propagation
    seeded = {tool: partial(ten_seeds, tool) for tool in ("hopkit", "igraph")}
    graphs = ["Slashdot", "Enron", "Florida roads"]
    return [
        *compared("Leiden", leiden, [*graphs, "BlogCatalog", "ca-CondMat"], modularity),
        *compared("Louvain", louvain, graphs, modularity),
        *compared("Label propagation", spreading, graphs, modularity),
        *(
            Row(f"10 seeds: {x}", seeded, (x,), agreement)
            for x in ("Planted blocks", "Football", "email-Eu-core")
        ),
        *(
            Row(f"Local community among {100 * x:,} nodes", {"hopkit": local}, (x,), members)
            for x in (1000, 10_000, 50_000)
        ),
        *compared(
            "Triad census",
            {"hopkit": hk.triad_census, "igraph": igraph_triads},
            ["Slashdot, directed"],
            total,
        ),
        *compared(
            "Rewiring", {"hopkit": hk.rewire, "igraph": igraph_rewire}, ["Enron", "Slashdot"], None
        ),
        *compared(
            "Truss",
            {"hopkit": partial(hk.k_truss, k=10), "NetworkX": partial(nx.k_truss, k=10)},
            ["Enron"],
            None,
        ),
        *compared("Densest", {"hopkit": hk.densest_subgraph}, graphs, density),
    ]


def igraph_propagation(g):
    return g.community_label_propagation().membership


def igraph_triads(g):
    return g.triad_census()


def igraph_rewire(g):
    return g.copy().rewire(10 * g.ecount())


def members(count, _):
    return f"{count} members; the block has 100"


def density(found, _):
    return f"density {found.density:.4f}; bound {found.bound:.4f}"
