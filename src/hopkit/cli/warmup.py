"""The command that compiles everything ahead of use."""

import sys
import tempfile
import time
from pathlib import Path

from hopkit.engine.config import config_context


def warmup() -> None:
    """Compile every routine now, so that no later run waits for it."""
    import hopkit as hk
    from hopkit.nodes.features import node_measures

    started = time.monotonic()
    with tempfile.TemporaryDirectory() as folder, config_context(progress=True):
        # Padding, a repeat and a self-loop, so that the reader takes each of its paths.
        edges = Path(folder, "edges.txt")
        edges.write_text("source target weight\n1  2 1\n2 3 1\n3 1 2\n3 4 1\n3 4 2\n4 4 1\n")
        for directed in (False, True):
            for weight in (None, False):
                graph = hk.read_graph(edges, directed=directed, weight=weight)
                hk.random_walks(graph, 1, 3, q=2)
                hk.DeepWalk(4, n_walks=1).fit(graph)
                hk.node_features(graph, node_measures())
    print(f"Ready, after {time.monotonic() - started:.1f} s.", file=sys.stderr)
