"""Factorisations, propagation and nearest nodes, against the same on SciPy and scikit-learn."""

from functools import partial

import numpy as np
from scipy import sparse, special
from scipy.sparse.linalg import eigsh
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize
from sklearn.random_projection import SparseRandomProjection
from sklearn.utils.extmath import randomized_svd

import hopkit as hk
from benchmarks import datasets, peers
from benchmarks.embedding import f1
from benchmarks.harness import Row

WIDTH = 128
LABELLED = ["BlogCatalog", "PPI"]


def prone(adjacency, mu=0.2, theta=0.5):
    steps, eye = normalize(adjacency, "l1"), sparse.eye_array(adjacency.shape[0], dtype=np.float32)
    noise, logs = steps.sum(axis=0) ** 0.75, steps.copy()
    logs.data = np.log(steps.data * noise.sum() / noise[steps.indices])
    left, sizes, _ = randomized_svd(logs, WIDTH, n_iter=5, random_state=0)
    first, looped = normalize(left * np.sqrt(sizes)), adjacency + eye
    shifted = sparse.csr_array((1 - mu) * eye - normalize(looped, "l1"))
    before, now = first, 0.5 * (shifted @ (shifted @ first)) - first
    factors = (2 * special.iv(np.arange(10), -theta)).tolist()
    total = factors[0] / 2 * before + factors[1] * now
    for factor in factors[2:]:
        before, now = now, shifted @ (shifted @ now) - 2 * now - before
        total += factor * now
    filtered = looped @ (first - total)
    squares, axes = np.linalg.eigh(filtered.T @ filtered)  # much quicker than an SVD
    return normalize(filtered @ (axes * np.abs(squares) ** -0.25))


def normalised(adjacency):
    roots = sparse.diags_array(np.maximum(adjacency.sum(axis=1), 1) ** -0.5)
    return sparse.csr_array(roots @ adjacency @ roots), roots


def spectral(adjacency):
    matrix, roots = normalised(adjacency)
    vectors = eigsh(matrix, WIDTH + 1, which="LA", tol=1e-4)[1][:, -2::-1]
    return roots @ vectors * adjacency.sum() ** 0.5


def netmf(adjacency):
    matrix, roots = normalised(adjacency)
    values, vectors = eigsh(matrix, 256, which="LA", tol=2e-2)
    gains = np.maximum(sum(values**power for power in range(1, 11)) / 10, 0)
    rows = roots @ vectors * np.sqrt(gains * adjacency.sum())
    logs = np.log(np.maximum(rows @ rows.T, 1))
    left, sizes, _ = randomized_svd(logs, WIDTH, n_iter=1, random_state=0)
    return left * np.sqrt(sizes)


def fastrp(adjacency):
    steps, degrees, total = normalize(adjacency, "l1"), np.maximum(adjacency.sum(axis=1), 1), 0
    signs = SparseRandomProjection(WIDTH, density=1 / 3, random_state=0).fit(steps).components_
    rows = steps @ (signs.T.toarray() * degrees[:, None] ** -0.5)
    for _ in range(3):
        rows = steps @ rows
        total += normalize(rows)
    return total


def on_scipy(method, name):
    matrix = peers.prepared(name).to_scipy().astype(np.float32)
    return lambda: method(matrix)


def ours(model, name):
    g = peers.prepared(name)
    model.fit(g.subgraph(g.ids[:800]))
    return lambda: model.fit_transform(g).to_numpy()


def quality(vectors, name):
    return f1(vectors, name) if name in LABELLED else ""


def words(name):
    g = datasets.graph(name)
    return g, np.random.default_rng(0).random((g.n_nodes, WIDTH), np.float32)


def our_sgc(name):
    g, rows = words(name)
    hk.SGC().fit_transform(g.subgraph(g.ids[:9]), attributes=rows[:9])
    return lambda: hk.SGC().fit_transform(g, attributes=rows)


def scipy_sgc(name):
    adjacency, rows = peers.prepared(name).to_scipy().astype(np.float32), words(name)[1]

    def job():
        matrix = normalised(adjacency + sparse.eye_array(len(rows), dtype=np.float32))[0]
        return matrix @ (matrix @ rows)

    return job


def nearest(tool, name):
    vectors = hk.ProNE().fit_transform(datasets.graph(name))
    if tool == "hopkit":
        return lambda: hk.nearest_nodes(vectors)["similarity"]
    # On rows of length 1 the Euclidean search, which is its quickest, gives the same order.
    return lambda: (
        1 - NearestNeighbors(n_neighbors=10).fit(vectors.to_numpy()).kneighbors()[0] ** 2 / 2
    )


def mean(values, _):
    return f"mean {np.asarray(values).mean(dtype=np.float64):.5f}"


def rows():
    methods = [
        (hk.ProNE(), prone, [*LABELLED, "Florida roads"]),
        (hk.NetMF(), netmf, LABELLED),
        (
            hk.SpectralEmbedding(regularization=0),
            spectral,
            ["BlogCatalog", "LastFM Asia", "Road part"],
        ),
        (hk.FastRP(), fastrp, ["BlogCatalog", "Florida roads"]),
    ]
    searches = {tool: partial(nearest, tool) for tool in ("hopkit", "scikit-learn")}
    return [
        *(
            Row(
                f"{type(model).__name__}: {name}",
                {"hopkit": partial(ours, model), "SciPy": partial(on_scipy, twin)},
                (name,),
                quality,
            )
            for model, twin, names in methods
            for name in names
        ),
        *(
            Row(f"SGC: {x}", {"hopkit": our_sgc, "SciPy": scipy_sgc}, (x,), mean)
            for x in ("BlogCatalog", "Florida roads")
        ),
        *(
            Row(f"10 nearest to all: {x}", searches, (x,), mean)
            for x in ("BlogCatalog", "Slashdot")
        ),
    ]
