"""Exact betweenness and closeness."""

import hopkit as hk
from benchmarks.peers import compared, digest

HOPS = ["BlogCatalog", "Facebook", "LastFM Asia", "Road part", "Power grid", "Grid"]
LENGTHS = [f"{name}, lengths" for name in ("Facebook", "LastFM Asia", "Road part")]


def distance(g):
    return "weight" if g.weighted else None


def weights(g):
    return "weight" if g.is_weighted() else None


def our_betweenness(g):
    return hk.betweenness_centrality(g, distance=distance(g))


def igraph_betweenness(g):
    return g.betweenness(weights=weights(g))


def networkit_betweenness(g):
    from networkit.centrality import Betweenness

    return Betweenness(g).run().scores()


def rustworkx_betweenness(g):
    from rustworkx import betweenness_centrality

    return betweenness_centrality(g)


def our_closeness(g):
    return hk.closeness_centrality(g, distance=distance(g))


def igraph_closeness(g):
    return g.closeness(weights=weights(g))


def networkit_closeness(g):
    from networkit.centrality import Closeness, ClosenessVariant

    return Closeness(g, True, ClosenessVariant.GENERALIZED).run().scores()


def rustworkx_closeness(g):
    import rustworkx

    if max(g.edges()) > 1:
        return rustworkx.newman_weighted_closeness_centrality(g, lambda length: 1 / length)
    return rustworkx.closeness_centrality(g)


def igraph_harmonic(g):
    return g.harmonic_centrality()


def networkit_harmonic(g):
    from networkit.centrality import HarmonicCloseness

    return HarmonicCloseness(g).run().scores()


def rows():
    betweenness = {
        "hopkit": our_betweenness,
        "igraph": igraph_betweenness,
        "NetworKit": networkit_betweenness,
    }
    closeness = {
        "hopkit": our_closeness,
        "igraph": igraph_closeness,
        "NetworKit": networkit_closeness,
        "rustworkx": rustworkx_closeness,
    }
    harmonic = {
        "hopkit": hk.harmonic_centrality,
        "igraph": igraph_harmonic,
        "NetworKit": networkit_harmonic,
    }
    return [
        *compared("Betweenness", betweenness | {"rustworkx": rustworkx_betweenness}, HOPS, digest),
        *compared("Betweenness", betweenness, LENGTHS, digest),  # rustworkx takes no lengths
        *compared("Closeness", closeness, HOPS + LENGTHS, digest),
        *compared("Harmonic", harmonic, ["BlogCatalog", "LastFM Asia", "Road part"], digest),
    ]
