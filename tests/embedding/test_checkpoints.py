import subprocess
import sys
import time

import pytest

import hopkit as hk
from hopkit.cli.main import run_command
from hopkit.embedding import checkpoints, skipgram

G = hk.barabasi_albert_graph(200, 3)


@pytest.mark.parametrize("options", [{}, {"n_tables": 1}, {"objective": "hierarchical_softmax"}])
def test_training_that_is_stopped_again_and_again_ends_the_same(tmp_path, monkeypatch, options):
    monkeypatch.setattr(skipgram, "DEAREST_CHUNK", 1e6)
    model, n_stops = hk.Node2Vec(8, q=0.5, n_walks=2, epochs=3, **options), 0
    right, losses, write = model.fit_transform(G), model.loss_, checkpoints.write_container

    def write_and_stop(*arguments):
        write(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(checkpoints, "write_container", write_and_stop)
    while True:
        try:
            with hk.config_context(n_jobs=1 + n_stops % 2):
                model.fit(G, checkpoint=tmp_path / "state", checkpoint_every=1e-9)
            break
        except KeyboardInterrupt:
            n_stops += 1
    assert n_stops > 5
    assert model.embedding_.equals(right)
    assert model.loss_ == losses
    for other, graph in (model, hk.rewire(G)), (hk.Node2Vec(8, n_walks=2, epochs=3, **options), G):
        with pytest.raises(hk.HopkitError, match="another graph or other options"):
            other.fit(graph, checkpoint=tmp_path / "state")


def test_a_killed_command_resumes_to_the_same_bytes(tmp_path, capfd):
    G.save(tmp_path / "g.hopkit")
    line = [
        "embed",
        str(tmp_path / "g.hopkit"),
        "--epochs",
        "20",
        "--checkpoint-every",
        "0.05",
        "-o",
    ]
    assert run_command([*line, str(tmp_path / "whole.csv")]) == 0
    line.append(str(tmp_path / "z.csv"))
    with subprocess.Popen([sys.executable, "-m", "hopkit", *line]) as process:
        while not (tmp_path / "z.csv.checkpoint").exists() and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert run_command(line) == 0
    assert "Resumed" in capfd.readouterr().err
    assert (tmp_path / "z.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()
    assert not list(tmp_path.glob("*.checkpoint"))
