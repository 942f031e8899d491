"""A real scheduler and worker processes, on loopback."""

import os
import signal

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import hopkit as hk
from hopkit.cli.main import run_command
from hopkit.engine import cluster, worker
from hopkit.engine.runner import DEAREST_CHUNK, run
from hopkit.engine.sums import run_sum

RNG = np.random.default_rng(0)
G = hk.from_networkx(nx.powerlaw_cluster_graph(1500, 4, 0.5, seed=0)).with_nodes([-1])
WEIGHTED = G.with_weights(RNG.uniform(1, 2, G.n_edges))
PAIRS = RNG.integers(700, size=(9000, 2)) + np.array([-1, 700])
GRAPHS = hk.from_graphs([nx.gnm_random_graph(15, 20 + at % 20, at) for at in range(300)])
Y = np.arange(300) % 20 > 9
JOBS = {
    "betweenness": lambda: hk.betweenness_centrality(G),
    "edge betweenness": lambda: hk.edge_betweenness_centrality(WEIGHTED, distance="weight"),
    "sampled betweenness": lambda: hk.estimate_betweenness(G, 600),
    "closeness": lambda: hk.closeness_centrality(G),
    "harmonic": lambda: hk.harmonic_centrality(WEIGHTED, distance="weight"),
    "orbits": lambda: hk.graphlet_degree_vectors(G, 5),
    "walks": lambda: hk.random_walks(WEIGHTED, 2, 20, q=0.5),
    "pair features": lambda: hk.link_features(G, PAIRS, ["jaccard", "katz", "shortest_path"]),
    "distances": lambda: hk.link_features(WEIGHTED, PAIRS, "shortest_path", distance="weight"),
    "lists": lambda: hk.top_links(G, "adamic_adar"),
    "lists by walks": lambda: hk.top_links(G, "katz", 3),
    "one list": lambda: hk.top_links(G, "jaccard", 50, per_node=False),
    "nearest": lambda: hk.nearest_nodes(hk.FastRP(16).fit_transform(G)),
    "feature map": lambda: hk.ShortestPathKernel().fit(GRAPHS).feature_map(GRAPHS).toarray(),
    "patterns": lambda: pd.Series(hk.WeisfeilerLehmanKernel(1).fit(GRAPHS).get_feature_names_out()),
    "Gram": lambda: hk.WeisfeilerLehmanKernel(normalize=True).fit_transform(GRAPHS),
    "Gram slice": lambda: hk.WeisfeilerLehmanKernel().fit(GRAPHS[:200]).transform(GRAPHS),
    "node folds": lambda: hk.NodeClassifier(G, ["labels", hk.ProNE(8)]).evaluate(range(300), Y),
    "edge folds": lambda: hk.EdgeClassifier(G).evaluate(PAIRS[:300], Y, 2),
    "graph folds": lambda: hk.GraphClassifier().evaluate(GRAPHS[:40], Y[:40], 2),
}


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as own, Client(own) as client:
        yield client


def n_tasks(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.parametrize("name", JOBS)
def test_results_are_the_local_ones_byte_for_byte(client, name):
    local, before = JOBS[name](), n_tasks(client)
    with hk.config_context(executor=client):
        remote = JOBS[name]()
    assert n_tasks(client) > before
    assert (
        local.tobytes() == remote.tobytes()
        if isinstance(local, np.ndarray)
        else local.equals(remote)
    )


def test_a_graph_goes_to_each_worker_once(client, monkeypatch):
    g, sent, ask = hk.gnm_random_graph(900, 5000), [], client.run

    def counted(function, *arguments, **options):
        sent.extend(arguments[:1] * (function is worker.hold))
        return ask(function, *arguments, **options)

    monkeypatch.setattr(client, "run", counted)
    with hk.config_context(executor=client):
        hk.betweenness_centrality(g), hk.betweenness_centrality(g, normalized=False)
    assert len(sent) == 1


def test_a_long_sum_is_grouped_alike(client):
    def add(start, stop, sums):
        sums += np.random.default_rng(start).normal(size=50)

    with hk.config_context(executor=client):
        remote = run_sum(add, 203, shape=(50,), cost=DEAREST_CHUNK, spreads=True)
    assert remote.tobytes() == run_sum(add, 203, shape=(50,), cost=DEAREST_CHUNK).tobytes()
    assert remote == pytest.approx(
        sum(np.random.default_rng(x).normal(size=50) for x in range(203))
    )


def test_an_error_on_a_worker_reaches_the_caller(client):
    def fail(start, stop):
        raise hk.HopkitError("no such thing")

    with hk.config_context(executor=client), pytest.raises(hk.HopkitError, match="no such thing"):
        run(fail, 4, cost=DEAREST_CHUNK, outputs=())


def test_a_worker_of_another_version_is_refused(client):
    def claim(version):
        __import__("hopkit").__version__ = version

    client.run(claim, "0.0.1", workers=list(client.nthreads())[:1])
    try:
        with hk.config_context(executor=client), pytest.raises(hk.HopkitError, match=r"0\.0\.1"):
            hk.betweenness_centrality(G)
    finally:
        client.run(claim, hk.__version__)


def test_the_command_line(client, tmp_path, capfd):
    G.save(tmp_path / "g.hopkit")
    line, before = ["features", str(tmp_path / "g.hopkit"), "-m", "betweenness"], n_tasks(client)
    assert run_command(line) == 0
    local = capfd.readouterr().out
    assert run_command([*line, "--cluster", client.scheduler.address]) == 0
    assert capfd.readouterr().out == local
    assert n_tasks(client) > before


@pytest.mark.parametrize("n_killed", [1, 2])
def test_workers_that_are_killed_midway_change_nothing(client, monkeypatch, n_killed):
    client.wait_for_workers(2)
    right, unpack, answers = hk.betweenness_centrality(G), cluster.unpack, []
    victims = list(client.run(os.getpid).values())[:n_killed]

    def unpack_and_kill(*arguments):
        answers.append(None)
        for victim in victims * (len(answers) == 3):
            os.kill(victim, signal.SIGKILL)
        return unpack(*arguments)

    monkeypatch.setattr(cluster, "unpack", unpack_and_kill)
    with hk.config_context(executor=client):
        assert hk.betweenness_centrality(G).equals(right)
    assert len(answers) > 20
