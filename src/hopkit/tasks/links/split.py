"""Hiding some of a graph's links, to see whether they can be predicted."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from hopkit.arrays import Array, is_among, offsets
from hopkit.display import as_html
from hopkit.engine.limits import require_memory
from hopkit.errors import HopkitError, check_choice, check_count
from hopkit.graph.accepting import takes_graphs
from hopkit.graph.build import build_graph
from hopkit.graph.graph import Graph
from hopkit.graph.ids import locate, some_of
from hopkit.graph.keys import edge_keys
from hopkit.graph.pairs import Pairs, as_pairs, edge_values
from hopkit.graph.rows import ends_of, from_rows, rows_of
from hopkit.links.features import allowed_ends
from hopkit.primitives.random import seed_from
from hopkit.tasks.links import holdout
from hopkit.tasks.links.negatives import KINDS, draw_non_edges, too_few


@dataclass(frozen=True, eq=False, repr=False)
class Split:
    """A graph to train on, and pairs to test on. The tables have the columns source and target.

    Attributes:
        train: The graph without the held-out rows. After a split by time it lacks the newcomers.
        test: The distinct new pairs between its nodes.
        test_rows: All held-out rows of those pairs, with their attributes.
        negatives: Pairs that are linked neither in training nor later.
        repeats: Held-out pairs that were linked before, which are not scored.
        newcomers: Held-out pairs with a node that training never saw, which are not scored.
        validation: A further split with the same `train`, if one was asked for.
    """

    train: Graph
    test: pd.DataFrame
    test_rows: pd.DataFrame
    negatives: pd.DataFrame
    repeats: pd.DataFrame
    newcomers: pd.DataFrame
    protocol: str
    validation: "Split | None" = None

    def __repr__(self) -> str:
        return (
            f"<Split {self.protocol}: {self.train.n_edges:,} training edges, {len(self.test):,} "
            f"test pairs, {len(self.negatives):,} negatives>"
        )

    def _repr_html_(self) -> str:
        facts = {"train": repr(self.train), "validation": self.validation or "none"}
        facts["not scored"] = f"{len(self.repeats):,} repeats, {len(self.newcomers):,} newcomers"
        return as_html(repr(self)[1:-1], facts, self.test)


@takes_graphs
def split_edges(
    graph: Graph,
    test_size: float = 0.1,
    *,
    by: str = "auto",
    connected: bool = False,
    cutoff: Any = None,
    test_pairs: Any = None,
    validation_size: float | None = None,
    negatives: Any = "uniform",
    n_negatives: int | None = None,
    random_state: int | None = 0,
) -> Split:
    """Hold out links for testing, and draw unlinked pairs to compare them with.

    Args:
        test_size: A share or a count: of the linked pairs, of the rows, or of each source's rows.
        by: "random" hides whole pairs, both directions together. "time" hides the last rows, and
            "user" each source's last rows. Rows of one time are never parted. "auto" is "time" if
            the graph has times.
        connected: At random, hide no edge that would cut a component in two.
        cutoff: Train on times up to and including this one.
        test_pairs: Hide exactly these edges.
        validation_size: Also hold out this much of what is left, in the same way.
        negatives: "uniform"; "degree" to draw ends in proportion to their degrees; "source" to
            keep each test pair's source; or your own pairs.
        n_negatives: For the test, and again for validation. By default as many as positives, or
            all that can be found.

    >>> import hopkit as hk, networkx as nx
    >>> split_edges(hk.from_networkx(nx.karate_club_graph()))
    <Split at random: 70 training edges, 8 test pairs, 8 negatives>
    """
    check_choice("way to split", by, ("auto", "random", "time", "user"))
    if by == "auto":
        at_random = connected or test_pairs is not None or not (graph.timed or cutoff is not None)
        by = "random" if at_random else "time"
    if (by != "random" and (connected or test_pairs is not None)) or (
        by != "time" and cutoff is not None
    ):
        raise HopkitError("connected and test_pairs go with by='random', and cutoff with by='time'")
    rng, rows = np.random.default_rng(seed_from(random_state, "split")), rows_of(graph)

    def choose(rows: pd.DataFrame, size: Any) -> Array:
        if by == "user":
            return holdout.latest_by_source(graph, rows, size, rng)
        if by == "time":
            return holdout.latest(graph, rows, size)
        return holdout.at_random(graph, rows, size, connected, rng)

    if test_pairs is not None:
        is_test = _given(graph, rows, as_pairs(graph, test_pairs))
    else:
        is_test = choose(rows, test_size) if cutoff is None else holdout.after(graph, rows, cutoff)
    is_later = is_test.copy()
    if validation_size:
        is_later[~is_test] = choose(rows[~is_test], validation_size)
    held = [is_test, is_later & ~is_test] if validation_size else [is_test]
    splits = splits_from(graph, rows[~is_later], [rows[mask] for mask in held], by)
    for split in splits:
        if split.train.n_edges == 0 or split.test.empty:
            raise HopkitError(
                f"this split leaves {split.train.n_edges:,} edges to train on and "
                f"{len(split.test):,} new pairs to test ({len(split.repeats):,} repeats and "
                f"{len(split.newcomers):,} with a new node cannot be scored); change test_size, "
                "or split with by='random'"
            )
    test, *others = with_negatives(graph, splits, negatives, n_negatives, rng)
    return replace(test, validation=others[0]) if others else test


def splits_from(graph: Graph, past: pd.DataFrame, held: list[pd.DataFrame], by: str) -> list[Split]:
    """A split, as yet without negatives, for each set of held-out rows."""
    whole = train = from_rows(graph, past)
    is_new = np.zeros(graph.n_nodes, np.bool_)
    if by == "time":
        is_new[graph.csr.indices] = is_new[graph.csr.degrees() > 0] = True
        is_new[past["source"]] = is_new[past["target"]] = False
        train = whole.subgraph(~is_new) if is_new.any() else whole
    protocol = {"random": "at random", "time": "by time", "user": "by user"}[by]
    if by == "user":
        protocol += " and time" if graph.timed else ", at random"

    def table(rows: pd.DataFrame, distinct: bool = True) -> pd.DataFrame:
        if distinct:
            rows = rows[~pd.Index(edge_keys(*ends_of(rows), graph.directed)).duplicated()].iloc[
                :, :2
            ]
        return pd.concat(
            [graph.pair_table(*ends_of(rows)), rows.iloc[:, 2:].reset_index(drop=True)], axis=1
        )

    splits = []
    for rows in held:
        rows = rows[rows["source"] != rows["target"]]
        has_newcomer = is_new[rows["source"]] | is_new[rows["target"]]
        is_repeat = edge_values(whole.adjacency(None), ends_of(rows)) > 0
        fresh = rows[~has_newcomer & ~is_repeat]
        apart = table(rows[is_repeat]), table(rows[has_newcomer])
        splits.append(
            Split(train, table(fresh), table(fresh, False), table(rows[:0]), *apart, protocol)
        )
    return splits


def split_between(train: Graph, later: Graph, random_state: int | None) -> Split:
    """A split whose test pairs are those of another graph, between nodes of the first."""
    rows, places = rows_of(later), locate(train.ids, later.ids)
    rows = rows.assign(source=places[rows["source"]], target=places[rows["target"]])
    rows = rows[(rows["source"] >= 0) & (rows["target"] >= 0)]
    ends = Pairs.joined(Pairs.of(*train.endpoints()), ends_of(rows))
    whole = build_graph(train.ids, *ends, directed=train.directed)
    splits = splits_from(train, rows_of(train), [rows], "random")
    rng = np.random.default_rng(seed_from(random_state, "split"))
    return with_negatives(whole, splits, "uniform", None, rng)[0]


def with_negatives(
    graph: Graph, splits: list[Split], kind: Any, n_each: int | None, rng: np.random.Generator
) -> list[Split]:
    """Negatives are drawn against the whole graph, or they could be test positives."""
    train = splits[0].train
    known = graph if train.n_nodes == graph.n_nodes else graph.subgraph(train.ids)
    if not isinstance(kind, str):
        own = as_pairs(known, kind)
        if (is_edge := edge_values(known.adjacency(None), own) > 0).any():
            edges = pd.MultiIndex.from_frame(known.pair_table(*own.take(is_edge)))
            raise HopkitError(f"the negative {some_of(edges)} is an edge of the graph")
        return [replace(splits[0], negatives=known.pair_table(*own)), *splits[1:]]
    check_choice("kind of negatives", kind, KINDS)
    positives = [as_pairs(known, split.test) for split in splits]
    counts = [
        x.size if n_each is None else check_count("n_negatives", n_each, 0) for x in positives
    ]
    require_memory(100 * sum(counts), f"drawing {sum(counts):,} negatives", "ask for fewer")
    sharing = Pairs.joined(
        *(x.take(np.arange(n) % max(x.size, 1)) for x, n in zip(positives, counts, strict=True))
    )
    drawn = draw_non_edges(known, allowed_ends(known), sum(counts), rng, kind, sharing)
    if n_each is not None and drawn.size < sum(counts):
        raise too_few(sum(counts), drawn.size, kind)
    bounds = offsets(np.array(counts)) * drawn.size // max(sum(counts), 1)
    return [
        replace(split, negatives=known.pair_table(*drawn.take(slice(*bounds[at : at + 2]))))
        for at, split in enumerate(splits)
    ]


def _given(graph: Graph, rows: pd.DataFrame, pairs: Pairs) -> Array:
    if (is_absent := edge_values(graph.adjacency(None), pairs) == 0).any():
        absent = pd.MultiIndex.from_frame(graph.pair_table(*pairs.take(is_absent)))
        raise HopkitError(f"the test pair {some_of(absent)} is not an edge")
    return is_among(edge_keys(*ends_of(rows), False), edge_keys(*pairs, False))
