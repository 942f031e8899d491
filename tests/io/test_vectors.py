import numpy as np
import pandas as pd
import pytest

import hopkit as hk
from hopkit.io.vectors import holds_vectors
from hopkit.io.writers import EMBEDDING_SUFFIXES
from tests.support import graph

SIDED = hk.from_pandas(pd.DataFrame({"user": [1, 2], "movie": [1, 1]}))


@pytest.mark.parametrize("suffix", [*EMBEDDING_SUFFIXES, ".txt.gz"])
@pytest.mark.parametrize(
    "g",
    [graph('007 7 / NA # / "q é'), hk.from_scipy(np.eye(3)[::-1]), SIDED],
    ids=["text", "numbers", "sides"],
)
def test_what_is_written_is_read_back(g, suffix, tmp_path):
    vectors = hk.DeepWalk(3).fit_transform(g)
    hk.write_embedding(vectors, path := tmp_path / f"z{suffix}")
    assert holds_vectors(path)
    assert hk.read_embedding(path).shape == vectors.shape
    assert hk.extend_embedding(hk.read_embedding(path), g).equals(vectors)


@pytest.mark.parametrize(
    "text",
    [
        "2 2 / a 1 2 / b 3 4e-1",
        "2 2\r / a 1 2 \r / b 3 0.4 \r",
        "a 1 2 / b 3 0.4",
        "id;x;y / a;1;2 / b;3;0,4",
    ],
)
def test_as_other_tools_write_it(write, text):
    vectors = hk.read_embedding(write(text))
    assert vectors.equals(
        pd.DataFrame([[1, 2], [3, 0.4]], pd.Index([*"ab"], object), dtype=np.float32)
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3 2 / a 1 2 / b 3 4", "promises 3 vectors and has 2"),
        ("2 2 / a 1 2 / b 3", "not word2vec text"),
        ("2 2 / a 1 2 / a 3 4", "several vectors for 'a'"),
        ("a 1 2 / b x 4", "the vector of 'b'"),
    ],
)
def test_bad_files(write, text, message):
    with pytest.raises(hk.HopkitError, match=message):
        hk.read_embedding(write(text))


def test_an_edge_list_is_not_taken_for_vectors(write):
    assert not any(
        holds_vectors(write(text)) for text in ("2 1 / 1 3", "3 2 / 1 2", "node,0 / a,b")
    )


def test_gensim_opens_ours_and_we_open_its(tmp_path):
    models = pytest.importorskip("gensim.models")
    vectors = hk.ProNE(3).fit_transform(graph("a b / b c / c é"))
    hk.write_embedding(vectors, path := tmp_path / "z.txt")
    theirs = models.KeyedVectors.load_word2vec_format(path)
    assert np.array_equal(theirs[list(vectors.index)], vectors)
    theirs.save_word2vec_format(path)
    assert hk.read_embedding(path).equals(vectors)
