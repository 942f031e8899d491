"""Skip-gram with negative sampling, trained on walks that are made as they are needed.

Training goes in rounds of a few walks. First every walk's gradients are taken against the frozen
tables, then every row's gradients are applied. Both phases spread over threads, and neither
depends on how, so the result is the same on any number of them.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hopkit.arrays import Array, aligned_zeros, frozen
from hopkit.embedding.gradients import Tables, list_rows, walk_gradients
from hopkit.embedding.plan import Objective, Plan, empty_plan, rows_per_walk
from hopkit.embedding.updates import Sorting, apply_rows, empty_sorting, group_rows
from hopkit.embedding.walks import Corpus
from hopkit.engine.compiler import loop
from hopkit.engine.config import n_threads
from hopkit.engine.limits import require_memory
from hopkit.engine.phases import finish_task, run_phases, take_task, wait_for
from hopkit.engine.progress import progress_bar
from hopkit.engine.runner import DEAREST_CHUNK, run
from hopkit.errors import HopkitError, check_choice, check_count, check_positive
from hopkit.primitives.access import span
from hopkit.primitives.alias import alias_tables
from hopkit.primitives.random import STEP, mix, seed_from, stream, unit
from hopkit.primitives.tiles import TILE

STEPS_PER_ROUND = 5120  # its gradients fit the processor's cache
FEWEST_ROUNDS = 400  # a row moves a bounded way in a round, so a small corpus gets small rounds
STEPS_FOR_NOISE = 1 << 23  # the walks whose visits are counted; at least one from each node
NOISE_POWER = 0.75
LAST_RATE = 0.004  # as a share of the first


class Trained(NamedTuple):
    vectors: Array  # float32; zero for a node that was never trained
    is_trained: Array
    losses: list[float]  # by epoch: the mean loss of a positive pair with its negatives


class _Round(NamedTuple):
    """What the two phases share."""

    n_walks: int
    keys: Array  # by walk and row
    gradients: Array  # by walk, row and column
    cursors: Array  # by key


def train(
    corpus: Corpus,
    *,
    n_components: int,
    window: int,
    negatives: int,
    epochs: int,
    learning_rate: float,
    random_state: int | None,
    n_tables: int,
    vectors: str,
) -> Trained:
    """Learn a vector for each node. The arguments are those of `Node2Vec`."""
    n_components, epochs = check_count("n_components", n_components), check_count("epochs", epochs)
    learning_rate = check_positive("learning_rate", learning_rate)
    if learning_rate > 1:
        raise HopkitError(f"learning_rate must be at most 1, not {learning_rate:g}")
    check_count("length", corpus.length, least=2)
    check_choice("vectors", vectors, ("mean", "centre", "context"))
    if n_tables not in (1, 2):
        raise HopkitError(f"n_tables must be 1 or 2, not {n_tables!r}")
    objective = Objective(
        check_count("window", window), check_count("negatives", negatives), int(n_tables)
    )
    n, width = corpus.n_nodes, n_components + -n_components % TILE
    if n == 0:
        raise HopkitError("a graph with no nodes has nothing to embed")
    n_rows = rows_per_walk(objective, corpus.length)
    per_round = max(1, min(STEPS_PER_ROUND // corpus.length, len(corpus) // FEWEST_ROUNDS))
    require_memory(
        4 * width * (n_tables * n + per_round * n_rows) + 48 * n_rows * min(window, corpus.length),
        f"embedding {n:,} nodes in {n_components:,} dimensions",
        "take fewer dimensions, or shorter walks",
    )

    seed = seed_from(random_state, "skip-gram")
    centres = aligned_zeros(n * width, np.float32)
    contexts = centres if n_tables == 1 else aligned_zeros(n * width, np.float32)
    run(_initialise, n, seed, n_components, width, centres, cost=n_components)
    is_trained = np.zeros(n, np.bool_)
    losses = _descend(
        corpus,
        objective,
        Tables(centres, contexts, width),
        _Round(
            per_round,
            np.empty(per_round * n_rows, np.int64),
            aligned_zeros(per_round * n_rows * width, np.float32),
            aligned_zeros(2 * n, np.uint32),
        ),
        epochs,
        learning_rate,
        seed,
        is_trained,
    )
    if vectors == "mean" and n_tables == 2:
        centres += contexts
        centres *= 0.5
    table = (contexts if vectors == "context" else centres).reshape(n, width)
    del centres, contexts  # so that dropping the padding does not need room for a third table
    table[~is_trained] = 0
    return Trained(np.ascontiguousarray(table[:, :n_components]), is_trained, losses)


def _descend(
    corpus: Corpus,
    objective: Objective,
    tables: Tables,
    shared: _Round,
    epochs: int,
    learning_rate: float,
    seed: int,
    is_trained: Array,
) -> list[float]:
    n_rows = len(shared.keys) // shared.n_walks
    spaces = []
    for _ in range(min(n_threads(), shared.n_walks)):
        plan = empty_plan(objective, corpus.length)
        errors = aligned_zeros(len(plan.weights), np.float32)
        sorting = empty_sorting(len(shared.keys), tables.width)
        spaces.append((plan, np.empty(n_rows, np.int64), errors, sorting))
    round_cost = shared.n_walks * len(errors) * (1 + tables.width / 50)
    batch = shared.n_walks * max(1, int(DEAREST_CHUNK / round_cost))
    shuffler = np.random.default_rng(seed)
    done, n_walks, losses = 0, epochs * len(corpus), []
    with progress_bar("Training") as report:
        noise = _noise_table(corpus)
        for _ in range(epochs):
            sums = np.zeros(2)
            for numbers in _shuffled(corpus, batch, shuffler):
                walks = corpus.walks(numbers)
                shares = (done + np.arange(0, len(walks), shared.n_walks)) / n_walks
                rates = learning_rate * np.maximum(1 - shares, LAST_RATE)
                scores = np.zeros((len(walks), 2))
                inputs = objective, tables, noise, seed + done, walks, rates
                outputs = shared, len(spaces), is_trained, scores
                run_phases(_train_rounds, *inputs, *outputs, scratch=spaces)
                sums += scores.sum(axis=0)
                done += len(walks)
                report(done / n_walks)
            losses.append(float(sums[0] / sums[1]) if sums[1] else 0.0)
    return losses


def _shuffled(corpus: Corpus, batch: int, shuffler: np.random.Generator) -> Iterator[Array]:
    """Batches of walk numbers: one pass over the nodes after another, each in a new order."""
    n = corpus.n_nodes
    passes_at_once = max(1, batch // n)
    for first in range(0, corpus.n_walks, passes_at_once):
        stop = min(first + passes_at_once, corpus.n_walks)
        passes = np.arange(first * n, stop * n).reshape(-1, n)
        numbers = shuffler.permuted(passes, axis=1, out=passes).reshape(-1)
        for start in range(0, len(numbers), batch):
            yield numbers[start : start + batch]


def _noise_table(corpus: Corpus) -> Array:
    """An alias table that draws a node by its number of visits to the power 3/4."""
    n = corpus.n_nodes
    n_counted = n * min(corpus.n_walks, max(1, STEPS_FOR_NOISE // (n * corpus.length)))
    visits = np.zeros(n)
    for walks in corpus.batches(n_counted):
        _count_visits(walks, visits)
    return alias_tables(np.array([0, n]), frozen(np.arange(n), np.uint32), visits**NOISE_POWER)


@loop
def _count_visits(walks: Array, visits: Array) -> None:
    for node in walks.flat:
        if node >= 0:
            visits[node] += 1


@loop
def _initialise(start: int, stop: int, seed: int, used: int, width: int, table: Array) -> None:
    scale = used**-0.5
    for node in range(start, stop):
        state, values = stream(~seed, node), span(table, node * width, used)
        for column in range(used):
            values[column] = (unit(mix(state + column * STEP)) - 0.5) * scale


@loop
def _train_rounds(
    board: Array,
    objective: Objective,
    tables: Tables,
    noise: Array,
    seed: int,
    walks: Array,
    rates: Array,
    shared: _Round,
    n_parts: int,
    is_trained: Array,
    scores: Array,
    space: tuple[Plan, Array, Array, Sorting],
) -> None:
    """A round's tasks are one for each walk, then one for each part of the tables."""
    plan, offsets, errors, sorting = space
    n_rows, width = len(offsets), tables.width
    while True:
        number, task = divmod(take_task(board), shared.n_walks + n_parts)
        is_update = task >= shared.n_walks
        n_earlier = number * (shared.n_walks + n_parts) + is_update * shared.n_walks
        if number >= len(rates) or not wait_for(board, n_earlier):
            return
        first = number * shared.n_walks
        n_walks = min(shared.n_walks, len(walks) - first)
        if is_update:
            keys = span(shared.keys, 0, n_walks * n_rows)
            n_owned = group_rows(task - shared.n_walks, n_parts, keys, shared.cursors, sorting)
            apply_rows(tables, rates[number], keys, shared.gradients, n_owned, sorting)
        elif task < n_walks:
            at, keys = first + task, span(shared.keys, task * n_rows, n_rows)
            length = list_rows(objective, noise, stream(seed + at, 0), walks[at], keys)
            if length:
                out = span(shared.gradients, task * n_rows * width, n_rows * width)
                loss = walk_gradients(objective, tables, length, keys, out, plan, offsets, errors)
                scores[at, 0], scores[at, 1] = loss, plan.positive_weight[0]
                for node in walks[at, :length]:
                    if not is_trained[node]:
                        is_trained[node] = True
        finish_task(board)
