"""A naive twin of each measure of pairs: the score of every pair, from the dense matrix."""

import numpy as np


def simple(matrix):
    return matrix * ~np.eye(len(matrix), dtype=bool)


def _ratio(top, bottom):
    return top / np.where(top > 0, bottom, 1)


def _sizes(matrix):
    squares = simple(matrix) ** 2
    return squares.sum(axis=1)[:, None], squares.sum(axis=0)


def _ends(matrix, directed):
    return simple(matrix).sum(axis=1) + directed * simple(matrix).sum(axis=0)


def common_neighbors(matrix, directed):
    return simple(matrix) @ simple(matrix)


def jaccard(matrix, directed):
    shared = common_neighbors(matrix, directed)
    return _ratio(shared, np.add(*_sizes(matrix)) - shared)


def cosine(matrix, directed):
    return _ratio(common_neighbors(matrix, directed), np.sqrt(np.multiply(*_sizes(matrix))))


def hub_promoted(matrix, directed):
    return _ratio(common_neighbors(matrix, directed), np.minimum(*_sizes(matrix)))


def hub_depressed(matrix, directed):
    return _ratio(common_neighbors(matrix, directed), np.maximum(*_sizes(matrix)))


def adamic_adar(matrix, directed):
    return simple(matrix) / np.log(np.maximum(_ends(matrix > 0, directed), 2)) @ simple(matrix)


def resource_allocation(matrix, directed):
    return _ratio(simple(matrix), _ends(matrix, directed)) @ simple(matrix)


def preferential_attachment(matrix, directed):
    return np.outer(simple(matrix).sum(axis=1), simple(matrix).sum(axis=0))


recent_overlap, recent_activity = resource_allocation, preferential_attachment  # of faded weights


def shortest_path(matrix, directed):
    distances = np.where(matrix > 0, matrix, np.inf)
    for middle in range(len(matrix)):
        distances = np.minimum(distances, distances[:, [middle]] + distances[middle])
    return distances


def walk_count(matrix, directed):
    return np.linalg.matrix_power(simple(matrix), 3)


def paths3(matrix, directed):
    edges, differ = simple(matrix), 1 - np.eye(len(matrix))
    return np.einsum("ua,ab,bv,ub,av->uv", edges, edges, edges, differ, differ)


def katz_index(matrix, directed):
    radius = np.abs(np.linalg.eigvals(simple(matrix))).max()
    is_acyclic = not np.linalg.matrix_power(simple(matrix), len(matrix)).any()
    beta, identity = 0.5 if is_acyclic else 0.5 / radius, np.eye(len(matrix))
    return np.linalg.inv(identity - beta * simple(matrix)) - identity


def personalized_pagerank(matrix, directed):
    sums, identity, rows = matrix.sum(axis=1, keepdims=True), np.eye(len(matrix)), []
    for home in identity:
        steps = np.where(sums > 0, _ratio(matrix, sums), home)
        rows.append(np.linalg.solve(identity - 0.85 * steps.T, 0.15 * home))
    return np.array(rows)


def vectors(n):
    return np.random.default_rng(0).normal(size=(n, 3))


def _combined(combine):
    return lambda matrix, _: combine(vectors(len(matrix))[:, None], vectors(len(matrix))[None])


embedding_dot = _combined(lambda u, v: (u * v).sum(axis=2))
embedding_hadamard = _combined(lambda u, v: u * v)
embedding_mean = _combined(lambda u, v: (u + v) / 2)
embedding_l1 = _combined(lambda u, v: abs(u - v))
embedding_l2 = _combined(lambda u, v: (u - v) ** 2)


def communities(n):
    return np.arange(n) % 3


def same_community(matrix, directed):
    return np.equal.outer(*[communities(len(matrix))] * 2) * 1.0


def community_affinity(matrix, directed):
    links, same = (matrix > 0) * (1 - np.eye(len(matrix))), same_community(matrix, directed)
    expected = same @ np.outer(links.sum(axis=1), links.sum(axis=0)) @ same / max(links.sum(), 1)
    return same @ links @ same / np.maximum(expected, 1e-9)
