"""Draw picture.png, which opens the README and the manual."""

from pathlib import Path

import networkx as nx

import hopkit as hk

g = hk.from_networkx(nx.les_miserables_graph())
figure = hk.plot.graph(g, color=hk.leiden(g), size=hk.pagerank(g)).figure
figure.savefig(Path(__file__).with_name("picture.png"), dpi=110)
