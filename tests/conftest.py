import gzip
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import hopkit as hk
from hopkit.engine import runner

settings.register_profile(
    "quick",
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture
def data():
    if not DATA.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return DATA


@pytest.fixture
def write(tmp_path):
    """Write a file from text in which ' / ' is a line break, or from bytes."""

    def write(content, name="edges.txt"):
        if isinstance(content, str):
            content = (content.replace(" / ", "\n") + "\n").encode()
        path = tmp_path / name
        path.write_bytes(gzip.compress(content) if name.lower().endswith(".gz") else content)
        return path

    return write


@pytest.fixture
def read(write):
    return lambda content, **options: hk.read_graph(write(content), **options)


@pytest.fixture
def small_chunks(monkeypatch):
    """Make the runner cut even tiny jobs, so that they cross threads."""
    monkeypatch.setattr(runner, "CHEAPEST_CHUNK", 1)
    monkeypatch.setattr(runner, "DEAREST_CHUNK", 20_000)
