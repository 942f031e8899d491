"""Skip-gram under any of its objectives, trained on walks that are made as they are needed.

Training goes in rounds of a few walks. First every walk's gradients are taken against the frozen
tables, then every row's gradients are applied. Both phases spread over threads, and neither
depends on how, so the result is the same on any number of them.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hopkit.arrays import Array, aligned_zeros
from hopkit.embedding.checkpoints import Checkpoint, Saving
from hopkit.embedding.gradients import PREPARE, Desk, Tables, plan_walk, walk_gradients
from hopkit.embedding.plan import OBJECTIVES, SAMPLING, SOFTMAX, TREE, Objective
from hopkit.embedding.softmax import MOST_NODES
from hopkit.embedding.updates import Sorting, apply_rows, empty_sorting, group_rows
from hopkit.embedding.walks import Corpus
from hopkit.engine.compiler import loop
from hopkit.engine.config import config_context, n_threads
from hopkit.engine.limits import require_memory
from hopkit.engine.phases import finish_task, run_phases, take_task, wait_for
from hopkit.engine.progress import progress_bar
from hopkit.engine.runner import DEAREST_CHUNK, run
from hopkit.errors import HopkitError, check_choice, check_count, check_positive
from hopkit.primitives.access import span
from hopkit.primitives.random import STEP, mix, seed_from, stream, unit
from hopkit.primitives.tiles import BLOCK, TILE

STEPS_PER_ROUND = 5120  # its gradients fit the processor's cache
FEWEST_ROUNDS = 400  # a row moves a bounded way in a round, so a small corpus gets small rounds
STEPS_COUNTED = 1 << 23  # the walks whose visits are counted; at least one from each node
LAST_RATE = 0.004  # as a share of the first


class Trained(NamedTuple):
    vectors: Array  # float32; zero for a node that was never trained
    is_trained: Array
    losses: list[float]  # by epoch: the mean loss of a pair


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
    learning_rate: float | None,
    random_state: int | None,
    n_tables: int,
    vectors: str,
    objective: str,
    start: Array | None = None,
    saving: Saving | None = None,
) -> Trained:
    """Learn a vector for each node. The arguments are those of `Node2Vec`, and first vectors."""
    n_components, epochs = check_count("n_components", n_components), check_count("epochs", epochs)
    if learning_rate is None:
        learning_rate = 0.025 if objective == OBJECTIVES[TREE] else 0.06
    learning_rate = check_positive("learning_rate", learning_rate)
    if learning_rate > 1:
        raise HopkitError(f"learning_rate must be at most 1, not {learning_rate:g}")
    check_count("length", corpus.length, least=2)
    check_choice("vectors", vectors, ("mean", "centre", "context"))
    if n_tables not in (1, 2):
        raise HopkitError(f"n_tables must be 1 or 2, not {n_tables!r}")
    check_choice("objective", objective, OBJECTIVES)
    kind = OBJECTIVES.index(objective)
    n = corpus.n_nodes
    width = n_components + -n_components % TILE
    if n == 0:
        raise HopkitError("a graph with no nodes has nothing to embed")
    if kind == SOFTMAX and n > MOST_NODES:
        raise HopkitError(
            f"the exact softmax scores every node at every step, so it is for up to "
            f"{MOST_NODES:,} nodes, not {n:,}; use hierarchical_softmax or negative_sampling"
        )
    if kind == TREE:
        if vectors == "context":
            raise HopkitError("hierarchical softmax has a tree in place of context vectors")
        n_tables, vectors = 2, "centre"
    goal = Objective(
        kind, check_count("window", window), check_count("negatives", negatives), int(n_tables)
    )
    require_memory(16 * epochs, f"{epochs:,} epochs", "take fewer")
    job = f"embedding {n:,} nodes in {n_components:,} dimensions"
    require_memory(4 * width * n_tables * n, job, "take fewer dimensions")
    aid, n_blocks, n_tiles = PREPARE[kind](goal, _visits(corpus), corpus.length)
    steps = STEPS_PER_ROUND if kind == SAMPLING else STEPS_PER_ROUND // 4  # which have more rows
    per_round = max(1, min(steps // corpus.length, len(corpus) // FEWEST_ROUNDS))
    n_rows = per_round * n_blocks * BLOCK
    n_bytes = 4 * width * (n_tables * n + n_rows) + 10 * TILE * n_tiles * n_threads()
    require_memory(n_bytes, job, "take fewer dimensions, or shorter walks")

    seed = seed_from(random_state, "skip-gram")
    centres = aligned_zeros(n * width, np.float32)
    contexts = centres if n_tables == 1 else aligned_zeros(n * width, np.float32)
    run(_initialise, n, seed, n_components, width, centres, cost=n_components)
    is_trained = np.zeros(n, np.bool_)
    if start is not None:
        is_trained[:] = start.any(axis=1)
        for table in (centres,) if kind == TREE else (centres, contexts):
            np.copyto(table.reshape(n, width)[:, :n_components], start, where=is_trained[:, None])
    gradients, cursors = aligned_zeros(n_rows * width, np.float32), aligned_zeros(2 * n, np.uint32)
    shared = _Round(per_round, np.empty(n_rows, np.int64), gradients, cursors)
    spaces = [
        (Desk.empty(n_blocks, n_tiles), empty_sorting(n_rows, width))
        for _ in range(min(n_threads(), per_round))
    ]
    inputs = goal, Tables(centres, contexts, width), aid
    sums = np.zeros((epochs, 2))  # of the loss, and of the pairs' weights
    state = {"centres": centres, "is_trained": is_trained, "sums": sums}
    state |= {"contexts": contexts} if n_tables == 2 else {}
    deciding = [*corpus.inputs, goal, n_components, epochs, learning_rate, seed, start]
    checkpoint = Checkpoint(saving, deciding, state)
    with config_context(executor=False):  # a batch of walks is too small to repay sending
        _descend(corpus, inputs, shared, spaces, learning_rate, seed, is_trained, sums, checkpoint)
    del inputs, state, checkpoint
    losses = [float(loss / weight) if weight else 0.0 for loss, weight in sums]
    if vectors == "mean" and n_tables == 2:
        centres += contexts
        centres *= 0.5
    table = (contexts if vectors == "context" else centres).reshape(n, width)
    del centres, contexts  # so that dropping the padding does not need room for a third table
    table[~is_trained] = 0
    return Trained(np.ascontiguousarray(table[:, :n_components]), is_trained, losses)


def _descend(
    corpus: Corpus,
    inputs: tuple[Objective, Tables, Array],
    shared: _Round,
    spaces: list[tuple[Desk, Sorting]],
    learning_rate: float,
    seed: int,
    is_trained: Array,
    sums: Array,
    checkpoint: Checkpoint,
) -> None:
    round_cost = shared.n_walks * len(spaces[0][0].errors) * (1 + inputs[1].width / 50)
    batch = shared.n_walks * max(1, int(DEAREST_CHUNK / round_cost))
    shuffler = np.random.default_rng(seed)
    done, n_walks, n_skipped = 0, len(sums) * len(corpus), checkpoint.resume()
    with progress_bar("Training") as report:
        for own_sums in sums:
            for numbers in _shuffled(corpus, batch, shuffler):
                if done < n_skipped:
                    done += len(numbers)
                    continue
                walks = corpus.walks(numbers)
                shares = (done + np.arange(0, len(walks), shared.n_walks)) / n_walks
                rates = learning_rate * np.maximum(1 - shares, LAST_RATE)
                scores = np.zeros((len(walks), 2))
                rest = seed + done, walks, rates, shared, len(spaces), is_trained, scores
                run_phases(_train_rounds, *inputs, *rest, scratch=spaces)
                own_sums += scores.sum(axis=0)
                done += len(walks)
                report(done / n_walks)
                checkpoint.note(done)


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


def _visits(corpus: Corpus) -> Array:
    n = corpus.n_nodes
    n_counted = n * min(corpus.n_walks, max(1, STEPS_COUNTED // (n * corpus.length)))
    visits = np.zeros(n)
    for walks in corpus.batches(n_counted):
        _count_visits(walks, visits)
    return visits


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
    aid: Array,
    seed: int,
    walks: Array,
    rates: Array,
    shared: _Round,
    n_parts: int,
    is_trained: Array,
    scores: Array,
    space: tuple[Desk, Sorting],
) -> None:
    """A round's tasks are one for each walk, then one for each part of the tables."""
    desk, sorting = space
    n_rows, width = len(desk.offsets), tables.width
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
            length = plan_walk(objective, aid, stream(seed + at, 0), walks[at], keys, desk)
            if length:
                out = span(shared.gradients, task * n_rows * width, n_rows * width)
                loss = walk_gradients(objective, tables, keys, out, desk)
                scores[at, 0], scores[at, 1] = loss, desk.plan.positive_weight[0]
                for node in walks[at, :length]:
                    if not is_trained[node]:
                        is_trained[node] = True
        finish_task(board)
