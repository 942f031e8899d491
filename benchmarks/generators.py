"""Random graphs of about 10M edges, each as the library's own graph."""

import numpy as np

import hopkit as hk
from benchmarks.harness import Row, threads

N, M, BLOCKS = 1_000_000, 10_000_000, 100
P = 2 * M / N**2
CHANCES = np.where(np.eye(BLOCKS), 0.8 * BLOCKS * P, 0.2 * P)
PULLS = np.minimum(np.random.default_rng(0).pareto(2, N) + 1, 100)
DEGREES = (10 * PULLS[: N // 10]).astype(int) // 2 * 2


def ours(kind):
    def make(n):
        return {
            "G(n, p)": lambda: hk.erdos_renyi_graph(n, P),
            "G(n, m)": lambda: hk.gnm_random_graph(n, 10 * n),
            "Barabasi-Albert": lambda: hk.barabasi_albert_graph(n, 10),
            "Watts-Strogatz": lambda: hk.watts_strogatz_graph(n, 20, 0.1),
            "Blocks": lambda: hk.stochastic_block_model([n // BLOCKS] * BLOCKS, CHANCES),
            "Degree-corrected": lambda: hk.stochastic_block_model([n], (P, 0), pulls=PULLS[:n]),
            "R-MAT": lambda: hk.rmat_graph(20, 10 * n),
            "Bipartite": lambda: hk.random_bipartite_graph(n // 2, n // 2, 2 * P),
            "Exact degrees, 1M edges": lambda: hk.configuration_model(DEGREES[:n]),
            "Matched ends": lambda: hk.configuration_model(
                np.tile(DEGREES[: n // 10], 10), exact=False
            ),
        }[kind]

    make(10_000)()
    return make(N)


def igraph(kind):
    from igraph import Graph

    sizes, expected = [N // BLOCKS] * BLOCKS, (PULLS * 2 * M / PULLS.sum()).tolist()
    return {
        "G(n, p)": lambda: Graph.Erdos_Renyi(N, P),
        "G(n, m)": lambda: Graph.Erdos_Renyi(N, m=M),
        "Barabasi-Albert": lambda: Graph.Barabasi(N, 10),
        "Watts-Strogatz": lambda: Graph.Watts_Strogatz(1, N, 10, 0.1),
        "Blocks": lambda: Graph.SBM(CHANCES.tolist(), sizes),
        "Degree-corrected": lambda: Graph.Chung_Lu(expected, loops=False),
        "Bipartite": lambda: Graph.Random_Bipartite(N // 2, N // 2, 2 * P),
        "Exact degrees, 1M edges": lambda: Graph.Degree_Sequence(
            DEGREES.tolist(), method="edge_switching_simple"
        ),
        "Matched ends": lambda: Graph.Degree_Sequence(np.tile(DEGREES, 10).tolist()).simplify(),
    }[kind]


def networkit(kind):
    import networkit

    networkit.setNumberOfThreads(threads())
    made, expected = networkit.generators, np.rint(PULLS * 2 * M / PULLS.sum()).astype(int).tolist()
    return {
        "G(n, p)": lambda: made.ErdosRenyiGenerator(N, P).generate(),
        "Barabasi-Albert": lambda: made.BarabasiAlbertGenerator(10, N).generate(),
        "Watts-Strogatz": lambda: made.WattsStrogatzGenerator(N, 10, 0.1).generate(),
        "Degree-corrected": lambda: made.ChungLuGenerator(expected).generate(),
        "R-MAT": lambda: made.RmatGenerator(20, 10, 0.57, 0.19, 0.19, 0.05).generate(),
        "Exact degrees, 1M edges": lambda: made.EdgeSwitchingMarkovChainGenerator(
            DEGREES.tolist()
        ).generate(),
    }[kind]


def n_edges(g, _):
    count = (
        g.n_edges
        if hasattr(g, "n_edges")
        else g.ecount()
        if hasattr(g, "ecount")
        else g.numberOfEdges()
    )
    return f"{count:,} edges"


def rows():
    everyone = {"hopkit": ours, "igraph": igraph, "NetworKit": networkit}
    absent = {"R-MAT": "igraph"} | dict.fromkeys(
        ["G(n, m)", "Blocks", "Bipartite", "Matched ends"], "NetworKit"
    )
    kinds = [
        "G(n, p)",
        "Barabasi-Albert",
        "Watts-Strogatz",
        "Degree-corrected",
        *absent,
        "Exact degrees, 1M edges",
    ]
    return [
        Row(
            kind,
            {tool: x for tool, x in everyone.items() if tool != absent.get(kind)},
            (kind,),
            n_edges,
        )
        for kind in kinds
    ]
