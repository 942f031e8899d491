import multiprocessing
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hopkit as hk
from hopkit.arrays import offsets
from hopkit.engine import progress
from hopkit.engine.config import n_threads
from hopkit.engine.runner import DEAREST_CHUNK, cut, run


@given(st.lists(st.integers(0, 10**8), max_size=200))
def test_chunks_cover_every_item_once(costs):
    bounds = cut(len(costs), offsets(np.array(costs, np.int64)))
    assert (bounds[0], bounds[-1]) == (0, len(costs))
    assert not costs or (np.diff(bounds) > 0).all()


def test_no_chunk_is_dear_enough_to_delay_ctrl_c():
    assert np.diff(cut(10**9, 100)).max() * 100 <= 1.01 * DEAREST_CHUNK


@pytest.mark.parametrize("n_jobs", [1, 2, 7])
def test_chunks_and_their_order_do_not_depend_on_threads(n_jobs):
    with hk.config_context(n_jobs=n_jobs):
        seen = run(lambda start, stop: (start, stop), 640, cost=1e6)
    assert seen == [(start, start + 10) for start in range(0, 640, 10)]


def test_threads_work_at_once_each_with_its_own_scratch():
    barrier = threading.Barrier(3, timeout=30)

    def task(start, stop, space):
        barrier.wait()
        return space

    with hk.config_context(n_jobs=3):
        spaces = run(task, 3, cost=1e9, scratch=lambda: (object(),))
    assert len(set(spaces)) == 3


def test_an_error_on_a_helper_thread_reaches_the_caller():
    barrier = threading.Barrier(2, timeout=30)

    def task(start, stop):
        barrier.wait()
        if threading.current_thread() is not threading.main_thread():
            raise KeyError("from a helper")

    with hk.config_context(n_jobs=2), pytest.raises(KeyError, match="from a helper"):
        run(task, 2, cost=1e9)


def test_ctrl_c_leaves_the_remaining_chunks_undone():
    done, interrupted = [], threading.Event()

    def task(start, stop):
        if threading.current_thread() is threading.main_thread():
            interrupted.set()
            signal.raise_signal(signal.SIGINT)
        interrupted.wait(30)
        done.append(np.sort(np.arange(10**5)[::-1])[0])

    with hk.config_context(n_jobs=2), pytest.raises(KeyboardInterrupt):
        run(task, 10_000, cost=1e9)
    assert len(done) < 5_000


def test_work_inside_work_stays_on_its_thread():
    with hk.config_context(n_jobs=4):
        assert run(lambda *_: n_threads(), 2, cost=1e9) == [1, 1]
        assert n_threads() == 4


def test_the_bar_is_drawn_only_when_asked(monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", -1)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    for wanted in (False, True):
        with hk.config_context(progress=wanted, n_jobs=1):
            run(lambda *_: None, 4, cost=1e9, label="Pondering")
        printed = capsys.readouterr()
        assert ("Pondering" in printed.err, printed.out) == (wanted, "")


def test_zero_threads_is_refused():
    with pytest.raises(hk.HopkitError, match="n_jobs"), hk.config_context(n_jobs=0):
        pass


def embed(_):
    with hk.config_context(n_jobs=3):
        return hk.DeepWalk(8).fit_transform(hk.from_networkx(nx.grid_2d_graph(15, 15))).to_numpy()


def test_several_callers_at_once():
    with ThreadPoolExecutor(3) as pool:
        assert all(np.array_equal(result, embed(0)) for result in pool.map(embed, range(3)))


@pytest.mark.skipif(sys.platform != "linux", reason="forking is usual only on Linux")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_can_use_threads():
    expected = embed(0)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(0 if np.array_equal(embed(0), expected) else 1)
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0
