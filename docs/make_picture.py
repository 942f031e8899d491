"""Draw the pictures of the README and the manual."""

from pathlib import Path

import matplotlib.pyplot as plt
import networkx as nx

import hopkit as hk

g = hk.from_networkx(nx.les_miserables_graph())
figure = hk.plot.graph(g, color=hk.leiden(g), size=hk.pagerank(g)).figure
figure.savefig(Path(__file__).with_name("picture.png"), dpi=110)

figure, axes = plt.subplots(2, 2, figsize=(10, 7.5), layout="constrained")
hk.plot.embedding(hk.DeepWalk().fit(g), hk.leiden(g), labels=["Valjean", "Myriel"], ax=axes[0, 0])
hk.plot.centralities(g, "degree", "betweenness", ax=axes[0, 1])
hk.plot.degree_distribution(g, ax=axes[1, 0])
hk.plot.orbit_signature(g, ["Valjean", "Myriel"], ax=axes[1, 1])
figure.savefig(Path(__file__).with_name("gallery.png"), dpi=80)
