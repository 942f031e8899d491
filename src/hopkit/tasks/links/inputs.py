"""What the link ranker sees of a pair, and which pairs it is shown.

Everything here is computed on a graph that lacks the pairs in question.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hopkit.arrays import Array, distinct
from hopkit.graph.graph import Graph
from hopkit.graph.pairs import Pairs, edge_values
from hopkit.graph.rows import rows_of
from hopkit.links import communal, local, paths
from hopkit.links.best import Request
from hopkit.links.decay import ages, faded_by
from hopkit.links.diffusion import random_walk
from hopkit.links.overlap import Overlap
from hopkit.links.scorers import Product, Ranker
from hopkit.nodes.clustering import clustering
from hopkit.nodes.components import component_size
from hopkit.nodes.cores import core_number
from hopkit.nodes.degree import average_neighbor_degree, in_degree, out_degree, strength
from hopkit.tasks.links.history import History

# Telling any two pairs apart takes longer walks than ordering the few that are near a node.
STEPS_FOR_ANY_PAIR, STEPS_FOR_LISTS = 12, 5
HALF_LIVES = (0.01, 0.05, 0.25)  # as shares of the time spanned
UNREACHABLE = 1000


@dataclass(frozen=True)
class PairInputs:
    history: History
    thorough: bool  # add the features that matter for distant pairs
    span: float  # the time that the half-lives are shares of; one for all of a model's graphs

    @property
    def plain(self) -> Graph:
        return self.history.plain

    @property
    def is_symmetric(self) -> bool:
        return not (self.history.graph.directed or self.history.graph.bipartite)

    @cached_property
    def degrees(self) -> Array:
        return self.plain.csr.degrees()

    @cached_property
    def faded(self) -> list[Graph]:
        links = self.history.links
        return [faded_by(links, share * self.span) for share in HALF_LIVES if links.timed]

    def candidates(self, request: Request) -> Pairs:
        """Pairs that are near by walks of up to five steps, or have a popular or active target."""
        k, ones = max(request.k, 10), np.ones(self.plain.n_nodes)
        shares = np.array([0, 1, 1, 1, 1, 1.0])[: 4 + 2 * (len(self.plain.csr.indices) < 200_000)]
        near = replace(
            random_walk(self.plain, shares), of_target=np.maximum(self.degrees, 1) ** -0.25
        )
        finders: list[tuple[Ranker, int]] = [(near, 5 * k), (Product(ones, self.degrees), k)]
        if self.plain.bipartite:
            three = random_walk(self.plain, np.array([0, 0, 0, 1.0]), 0.6)
            finders[0] = replace(three, of_target=near.of_target), 5 * k
        else:
            finders.append((local.resource_allocation(self.plain), 2 * k))
        for graph in self.faded[:2]:
            finders.append((Product(ones, strength(graph).to_numpy()), 3 * k))
            finders.append((random_walk(graph.without_direction(), shares[:4]), 3 * k))
        found = [x.best(request._replace(k=size)).pairs.keys() for x, size in finders]
        return Pairs.from_keys(distinct(np.concatenate(found)))

    def rows(self, pairs: Pairs) -> Array:
        """A row for each pair: its own features, then those of one end, then the other's.

        Without direction or sides, the end of lower degree comes first.
        """
        columns, nodes = self._pair_columns(pairs), self._node_table
        if self.thorough:
            nodes = np.hstack([nodes, self._returns(distinct(pairs))])
        if self.is_symmetric:
            pairs = pairs.flipped(self._ranks[pairs.sources] > self._ranks[pairs.targets])
        rows = np.empty((pairs.size, len(columns) + 2 * nodes.shape[1]), np.float32)
        # Rounding keeps a tree from splitting equal values whose sums ran in another order.
        bits = np.array(columns, np.float32).view(np.uint32)
        rows[:, : len(columns)] = ((bits + 0x1000) & 0xFFFFE000).view(np.float32).T
        rows[:, len(columns) : -nodes.shape[1]] = nodes[pairs.sources]
        rows[:, -nodes.shape[1] :] = nodes[pairs.targets]
        return rows

    def _pair_columns(self, pairs: Pairs) -> list[Array]:
        plain, links = self.plain, self.history.links
        ends = [np.maximum(self.degrees[end], 1) for end in pairs]
        n_steps = STEPS_FOR_ANY_PAIR if self.thorough else STEPS_FOR_LISTS
        lengths = np.arange(n_steps + 1) >= 2
        if plain.bipartite:
            lengths[::2] = False
        columns = list(random_walk(plain, lengths).by_step(pairs).T[lengths] / ends[1])
        for alpha in (0.6, 0.0):
            walks = random_walk(plain, np.array([0, 0, 0, 1.0]), alpha).at(pairs)
            columns.append(walks * (ends[0] / ends[1]) ** (alpha / 2))  # the same from either end
        if not plain.bipartite:
            measures = local.common_neighbors, local.adamic_adar, local.resource_allocation
            middles = np.stack([measure(plain).middles for measure in measures], axis=1)
            shared, *others = Overlap(plain.csr, plain.csr, middles).at(pairs).T
            columns += [
                shared,
                *others,
                shared / (ends[0] + ends[1] - shared),
                shared / np.minimum(*ends),
            ]
        if self.thorough:
            columns += [
                x(plain).at(pairs) for x in (communal.same_community, communal.community_affinity)
            ]
            columns.append(np.minimum(paths.shortest_path(plain).at(pairs), UNREACHABLE))
            columns.append(ends[0] * ends[1])
        for graph in self.faded[1:] + [links] * links.weighted:
            graph = graph.without_direction()
            steps = random_walk(graph, np.array([0, 0, 1, 1.0])).by_step(pairs)
            columns += list(steps.T[2:] * graph.csr.row_sums()[pairs.sources])
        if links.directed and not links.bipartite:
            outgoing, incoming = local.simple_rows(links, None)
            columns.append(edge_values(incoming, pairs))
            for first in (outgoing, incoming):
                for second in (outgoing, incoming):
                    columns.append(
                        Overlap(first, second, 1 / np.maximum(self.degrees, 1)).at(pairs)
                    )
        return columns

    @cached_property
    def _node_table(self) -> Array:
        history, links = self.history, self.history.links
        measures = clustering, average_neighbor_degree, core_number, component_size
        columns = [self.degrees, *(measure(self.plain) for measure in measures)]
        measures_of_links = [in_degree, out_degree] * links.directed + [strength] * links.weighted
        columns += [measure(links) for measure in measures_of_links]
        columns += [strength(graph) for graph in self.faded]
        n = links.n_nodes
        if links.timed:
            rows, age = ages(links)
            for pick, start in ((np.minimum, age.max(initial=0)), (np.maximum, 0.0)):
                columns.append(since := np.full(n, start))
                for side in ("source", "target"):
                    pick.at(since, rows[side].to_numpy(), age)
        if history.rules.rating is not None:
            rows = rows_of(history.graph)
            columns.append(np.bincount(rows["target"][~history.rules.liked(rows)], minlength=n))
        return np.array(columns, np.float32).T.copy()

    @cached_property
    def _ranks(self) -> Array:
        return np.argsort(np.lexsort(self._node_table.T[::-1]))

    def _returns(self, nodes: Array) -> Array:
        """The chance that a walk from each of some nodes is back after 2, 3, 4 and 6 steps."""
        lengths = [2, 3, 4, 6]
        chances = np.zeros((self.plain.n_nodes, len(lengths)), np.float32)
        walks = random_walk(self.plain, np.ones(7))
        chances[nodes] = walks.by_step(Pairs.of(nodes, nodes))[:, lengths]
        return chances
