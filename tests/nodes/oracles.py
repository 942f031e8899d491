"""A naive twin of each registered measure, with its default options.

Each takes the dense matrix of a graph with nodes 0..n-1, and whether it is directed. For the typed
measures, node v has type v % 2 and edge (u, v) has type (u + v) % 3.
"""

from functools import cache
from itertools import combinations, permutations, product

import numpy as np

import hopkit as hk


def simple(matrix):
    return (matrix > 0) & ~np.eye(len(matrix), dtype=bool)


def edge_list(matrix, directed):
    return [(u, v) for u, v in np.argwhere(matrix).tolist() if directed or u <= v]


def strength(matrix, directed):
    return matrix.sum(axis=1) + (matrix.sum(axis=0) if directed else matrix.diagonal())


def degree(matrix, directed):
    return strength((matrix > 0) * 1, directed)


def in_degree(matrix, directed):
    return (matrix > 0).sum(axis=0)


def out_degree(matrix, directed):
    return (matrix > 0).sum(axis=1)


def degree_centrality(matrix, directed):
    return degree(matrix, directed) / (len(matrix) - 1) if len(matrix) > 1 else [1]


def average_neighbor_degree(matrix, directed):
    degrees = (out_degree if directed else degree)(matrix, directed)
    return [degrees[row > 0].sum() / max(own, 1) for row, own in zip(matrix, degrees, strict=True)]


def core_number(matrix, directed):
    cores = np.zeros(len(matrix))
    for k in range(2 * len(matrix)):
        inside = np.ones(len(matrix), bool)
        for _ in matrix:
            inside &= degree(simple(matrix) * np.outer(inside, inside), directed) >= k
        cores[inside] = k
    return cores


def hops(matrix):
    distances = np.where(simple(matrix), 1, np.where(np.eye(len(matrix)), 0, np.inf))
    for middle in range(len(matrix)):
        distances = np.minimum(distances, distances[:, [middle]] + distances[middle])
    return distances


def component_size(matrix, directed):
    return np.isfinite(hops(matrix + matrix.T)).sum(axis=1)


def connected_components(matrix, directed):
    firsts = np.isfinite(hops(matrix + matrix.T)).argmax(axis=1)
    keys = list(zip(-component_size(matrix, directed), firsts, strict=True))
    return [sorted(set(keys)).index(key) for key in keys]


def triangles(matrix, directed):
    return np.linalg.matrix_power(simple(matrix) * 1, 3).diagonal() / 2


def clustering(matrix, directed):
    edges, shares = simple(matrix), []
    for node in range(len(matrix)):
        ends = [*np.flatnonzero(edges[node]), *np.flatnonzero(edges[:, node])]
        closed = [edges[a, b] for a, b in product(ends, ends) if a != b]
        shares.append(np.mean(closed) if closed else 0)
    return shares


def pagerank(matrix, directed):
    n, sums = len(matrix), matrix.sum(axis=1, keepdims=True)
    steps = np.where(sums > 0, matrix / np.where(sums > 0, sums, 1), 1 / n)
    return np.linalg.solve(np.eye(n) - 0.85 * steps.T, np.full(n, 0.15 / n))


def top_eigenvalue(matrix):
    """Taken component by component, where it is a simple one and so well conditioned."""
    reach = np.isfinite(hops(matrix))
    return max(np.linalg.eigvals(matrix[part][:, part]).real.max() for part in reach & reach.T)


def limit_from_ones(matrix):
    """The resolvent just above the top eigenvalue has the same leading term as a high power."""
    shifted = (top_eigenvalue(matrix) + 1e-9) * (1 + 1e-9) * np.eye(len(matrix)) - matrix
    vector = np.abs(np.linalg.solve(shifted, np.ones(len(matrix))))
    return vector / np.linalg.norm(vector)


def eigenvector_centrality(matrix, directed):
    edges = (matrix > 0) * 1.0
    return None if directed and top_eigenvalue(edges) == 0 else limit_from_ones(edges.T)


def hits(matrix, directed):
    hubs = limit_from_ones(matrix @ matrix.T) * matrix.any()
    return np.transpose([x / (x.sum() or 1) for x in (hubs, matrix.T @ hubs)])


def katz_centrality(matrix, directed):
    edges = (matrix > 0) * 1.0
    alpha = 0.85 / top_eigenvalue(edges) if top_eigenvalue(edges) else 0.1
    scores = sum(np.linalg.matrix_power(alpha * edges.T, k).sum(axis=1) for k in range(300))
    return scores / np.linalg.norm(scores)


def distances_to_each(matrix):
    return [column[(column > 0) & (column < np.inf)] for column in hops(matrix).T]


def closeness_centrality(matrix, directed):
    others = len(matrix) - 1
    return [len(x) / others / x.mean() if len(x) else 0 for x in distances_to_each(matrix)]


def harmonic_centrality(matrix, directed):
    return [(1 / x).sum() for x in distances_to_each(matrix)]


def estimate_closeness(matrix, directed):
    """With fewer nodes than its default sample, an estimate is exact."""
    exact, none = (closeness_centrality, harmonic_centrality), np.zeros(len(matrix))
    return np.transpose([x for function in exact for x in (function(matrix, directed), none)])


def hyperball(matrix, directed):
    columns = [
        function(matrix, directed) for function in (closeness_centrality, harmonic_centrality)
    ]
    return np.transpose([*columns, list(map(len, distances_to_each(matrix)))])


def shortest_paths(matrix):
    """Every shortest path, with its share of those between its ends."""
    distances, edges = hops(matrix), simple(matrix)
    for source, target in np.argwhere((distances > 0) & np.isfinite(distances)):
        paths = [[source]]
        for left in reversed(range(int(distances[source, target]))):
            onward = distances[:, target] == left
            paths = [[*x, node] for x in paths for node in np.flatnonzero(edges[x[-1]] & onward)]
        yield from ((path, 1 / len(paths)) for path in paths)


def betweenness_centrality(matrix, directed):
    n, scores = len(matrix), np.zeros(len(matrix))
    for path, share in shortest_paths(matrix):
        scores[path[1:-1]] += share / max(1, (n - 1) * (n - 2))
    return scores


def estimate_betweenness(matrix, directed):
    return np.transpose([betweenness_centrality(matrix, directed), np.zeros(len(matrix))])


def edge_betweenness_centrality(matrix, directed):
    n, scores = len(matrix), np.zeros(matrix.shape)
    for path, share in shortest_paths(matrix):
        scores[path[:-1], path[1:]] += share / (n * (n - 1))
    return [scores[edge] * (1 if directed else 2) for edge in edge_list(matrix, directed)]


@cache
def orbits_by_shape():
    """Every numbering of every graphlet, from the public catalogue."""
    shapes = {}
    for orbit, row in hk.orbit_catalogue().iterrows():
        for new in permutations(range(row["size"])):
            pairs = (sorted(new[int(end)] for end in x.split("-")) for x in row["edges"].split())
            found = shapes.setdefault((row["size"], frozenset(map(tuple, pairs))), {})
            found.update({new[int(node)]: orbit for node in row["nodes"].split()})
    return shapes


def induced_graphlets(matrix, most):
    for size in range(2, most + 1):
        for nodes in combinations(range(len(matrix)), size):
            pairs = combinations(range(size), 2)
            shape = frozenset((i, j) for i, j in pairs if matrix[nodes[i], nodes[j]])
            yield {nodes[at]: x for at, x in orbits_by_shape().get((size, shape), {}).items()}


def graphlet_degree_vectors(matrix, directed, size=4):
    counts = np.zeros((len(matrix), {3: 4, 4: 15, 5: 73}[size]), int)
    for orbits in induced_graphlets(matrix, size):
        counts[list(orbits), list(orbits.values())] += 1
    return counts


def edge_orbits(matrix, directed):
    ends = [{1, 2}, {3}, {4, 5}, {5}, {6, 7}, {8}, {9, 11}, {10}, {10, 11}, {12, 13}, {13}, {14}]
    edges, graphlets = edge_list(matrix, directed), list(induced_graphlets(matrix, 4))
    seen = [[{x[u], x[v]} for x in graphlets if u in x and v in x and u != v] for u, v in edges]
    return np.reshape([[found.count(pair) for pair in ends] for found in seen], (-1, 12))


def role_features(matrix, directed):
    """Without pruning, by name."""
    edges, columns = simple(matrix + matrix.T), {}
    egos = edges | np.eye(len(matrix), dtype=bool)
    columns["neighbors"] = edges.sum(axis=1)
    columns["ego_edges"] = np.array([edges[ego][:, ego].sum() / 2 for ego in egos])
    columns["ego_exits"] = np.array([edges[ego][:, ~ego].sum() for ego in egos])
    for function in (in_degree, out_degree, strength):
        columns[function.__name__] = function(matrix, directed)
    for _ in range(2):
        for name, values in list(columns.items()):
            columns[f"sum({name})"] = np.array([values[row].sum() for row in edges])
            columns[f"mean({name})"] = columns[f"sum({name})"] / np.maximum(edges.sum(axis=1), 1)
    return columns


def degree_by_type(matrix, directed):
    types = np.add.outer(*[np.arange(len(matrix))] * 2) % 3
    return {f"degree_{kind}": degree(matrix * (types == kind), directed) for kind in range(3)}


def neighbors_by_type(matrix, directed):
    edges = simple(matrix + matrix.T)
    return {f"neighbors_{kind}": edges[:, kind::2].sum(axis=1) for kind in range(2)}


def truss_number(matrix, directed):
    links = simple(matrix + matrix.T) * 1
    numbers, k = 2 * links, 2
    while links.any():
        k += 1
        while (is_weak := (links > 0) & (links @ links < k - 2)).any():
            links[is_weak] = 0
        numbers[links > 0] = k
    return [numbers[edge] for edge in edge_list(matrix, directed)]
