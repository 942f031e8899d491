"""A true fact, in the user's own names, that supports each suggested link.

It is the closest tie that the two nodes have among the links, with directions ignored. It is not
the model's reasoning, which weighs many such facts.
"""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hopkit.arrays import Array
from hopkit.engine.compiler import inline, loop
from hopkit.engine.runner import run
from hopkit.graph.csr import CSR
from hopkit.graph.graph import Graph
from hopkit.graph.pairs import Pairs, edge_values
from hopkit.primitives.access import row, span

NAMED = 3  # shared neighbours
MOST_SCANNED = 20_000  # slots, in the search for a neighbour that leads to the target


def reasons(plain: Graph, pairs: Pairs, names: Array) -> Any:
    """Text for each pair, given the undirected links and a name for each node."""
    csr, facts = plain.csr, np.zeros((pairs.size, 2 + NAMED), np.int64)
    cost = 500 + 10 * float((csr.degrees() ** 2).sum()) / max(len(csr.indices), 1)
    run(
        _find_ties,
        pairs.size,
        csr,
        *pairs,
        facts,
        cost=cost,
        scratch=lambda: (np.zeros(csr.n_nodes, np.uint8),),
    )
    words = pa.array(names, pa.large_string())

    def sentence(*parts: Any) -> Any:
        texts = [pa.scalar(x, words.type) if isinstance(x, str) else x for x in (*parts, "")]
        return pc.binary_join_element_wise(*texts, null_handling="replace")

    def counted(counts: Array, noun: str) -> Any:
        return sentence(
            pa.array(counts).cast(words.type),
            " ",
            noun,
            pc.if_else(counts == 1, "", "s").cast(words.type),
        )

    def shared(which: Array) -> Any:
        counts, listed = facts[which, 0], words.take(facts[which, 2])
        for at in range(1, NAMED):
            listed = pc.if_else(
                counts > at, sentence(listed, ", ", words.take(facts[which, 2 + at])), listed
            )
        more = pc.if_else(counts > NAMED, ", ...", "").cast(words.type)
        return sentence(counted(counts, "shared neighbour"), ": ", listed, more)

    def through(which: Array) -> Any:
        middle, counts = words.take(facts[which, 2]), facts[which, 1]
        if plain.bipartite:
            return sentence("chosen by ", counted(counts, "other"), " who also chose ", middle)
        target = words.take(pairs.targets[which])
        return sentence(
            "linked to ", middle, ", which shares ", counted(counts, "neighbour"), " with ", target
        )

    def popular(which: Array) -> Any:
        targets = pairs.targets[which]
        return sentence(words.take(targets), " has ", counted(csr.degrees()[targets], "link"))

    def returned(which: Array) -> Any:
        return sentence(
            words.take(pairs.targets[which]), " already links to ", words.take(pairs.sources[which])
        )

    kinds = np.select([edge_values(csr, pairs) > 0, facts[:, 0] > 0, facts[:, 1] > 0], [0, 1, 2], 3)
    groups = [np.flatnonzero(kinds == kind) for kind in range(4)]
    texts = [
        say(which) for say, which in zip((returned, shared, through, popular), groups, strict=True)
    ]
    return pd.Series(pa.concat_arrays(texts).take(np.argsort(np.concatenate(groups))).to_pandas())


@loop
def _find_ties(
    start: int, stop: int, csr: CSR, sources: Array, targets: Array, facts: Array, marks: Array
) -> None:
    """A row of facts: shared neighbours; else those of the best go-between; then nodes to name."""
    for at in range(start, stop):
        own = row(csr.indptr, csr.indices, sources[at])
        theirs = row(csr.indptr, csr.indices, targets[at])
        for node in theirs:
            marks[node] = 1
        for node in own:
            if marks[node]:
                _name_if_rare(csr, node, span(facts[at], 2, NAMED), facts[at, 0])
                facts[at, 0] += 1
        best, scanned = 0.0, 0
        for node in span(own, 0, len(own) * (facts[at, 0] == 0)):
            onward, count = row(csr.indptr, csr.indices, node), 0
            for other in onward:
                count += marks[other]
            if count * count > best * len(onward):
                best, facts[at, 1], facts[at, 2] = count * count / len(onward), count, node
            scanned += len(onward)
            if scanned > MOST_SCANNED and best:
                break
        for node in theirs:
            marks[node] = 0


@inline
def _name_if_rare(csr: CSR, node: int, named: Array, n_before: int) -> None:
    """Keep the shared neighbours of lowest degree, since they tell the most."""
    place, degree = min(n_before, NAMED), len(row(csr.indptr, csr.indices, node))
    while place > 0 and degree < len(row(csr.indptr, csr.indices, named[place - 1])):
        if place < NAMED:
            named[place] = named[place - 1]
        place -= 1
    if place < NAMED:
        named[place] = node
