"""Greedy equivalence search, with causal-learn's score, operators and completion of the graph.

The loop over moves is ours. The library's own lists every path and every subset of neighbours to check a move, which
does not end on a dense graph and cannot be cancelled.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache

import networkx as nx
import numpy as np
from causallearn.graph.GeneralGraph import GeneralGraph
from causallearn.graph.GraphNode import GraphNode
from causallearn.score.LocalScoreFunction import local_score_BIC_from_cov
from causallearn.utils.DAG2CPDAG import dag2cpdag
from causallearn.utils.GESUtils import delete, insert, precompute_graph_info
from causallearn.utils.PDAG2DAG import pdag2dag

from causalprism_dash.graphs.orientation import Findings, findings_of_columns
from causalprism_dash.work import Work

#: The gain in score, the cause, the effect, and the neighbours whose edges the move directs.
Move = tuple[float, int, int, list[int]]
Score = Callable[[int, frozenset[int]], float]

#: Gains that differ by less than this are ties, which go to the first move.
TIE_DIGITS = 6


def search(standard: np.ndarray, blocks: dict[str, list[int]], work: Work) -> Findings:
    rows, columns = standard.shape
    correlation = standard.T @ standard / rows

    @cache
    def score(effect: int, causes: frozenset[int]) -> float:
        return local_score_BIC_from_cov((correlation, rows), effect, sorted(causes))

    graph, steps = GeneralGraph([GraphNode(f"v{column}") for column in range(columns)]), 0
    for moves, apply, message in ((_Moves.insertions, insert, "Adding"), (_Moves.deletions, delete, "Removing")):
        while True:
            state, best = _Moves(graph, score), (0.0, 0, 0, list[int]())
            for effect in range(columns):
                work.step(steps / (steps + 2 * columns), f"{message} edges")
                best = max([best, *moves(state, effect)], key=lambda move: round(move[0], TIE_DIGITS))
            if not best[0]:
                break
            graph, steps = dag2cpdag(pdag2dag(apply(graph, *best[1:]))), steps + 1
    # A mark of -1 at [i, j] is a tail at i, so an undirected edge comes out as two arrows.
    return findings_of_columns(nx.from_numpy_array(graph.graph == -1, create_using=nx.DiGraph), blocks)


class _Moves:
    """Chickering's valid moves from one graph."""

    def __init__(self, graph: GeneralGraph, score: Score) -> None:
        self.score = score
        self.neighbours, self.adjacent, self.parents, self.onward = (
            {node: frozenset(map(int, others)) for node, others in part.items()}
            for part in precompute_graph_info(graph, graph.num_vars)
        )
        self.reached = cache(self._reached)

    def insertions(self, effect: int) -> Iterator[Move]:
        for cause in sorted(self.adjacent.keys() - self.adjacent[effect] - {effect}):
            shared = self.neighbours[effect] & self.adjacent[cause]
            if any(shared - self.adjacent[node] - {node} for node in shared):
                continue
            for clique in self._cliques(shared, sorted(self.neighbours[effect] - shared)):
                if cause not in self.reached(effect, clique):
                    yield self._gain(cause, effect, clique), cause, effect, sorted(clique - shared)

    def deletions(self, effect: int) -> Iterator[Move]:
        for cause in sorted(self.neighbours[effect] | self.parents[effect]):
            shared = self.neighbours[effect] & self.adjacent[cause]
            for clique in self._cliques(frozenset(), sorted(shared)):
                yield -self._gain(cause, effect, clique), cause, effect, sorted(shared - clique)

    def _gain(self, cause: int, effect: int, clique: frozenset[int]) -> float:
        others = (clique | self.parents[effect]) - {cause}
        return self.score(effect, others | {cause}) - self.score(effect, others)

    def _cliques(self, clique: frozenset[int], candidates: list[int]) -> Iterator[frozenset[int]]:
        yield clique
        for index, node in enumerate(candidates):
            if clique <= self.adjacent[node]:
                yield from self._cliques(clique | {node}, candidates[index + 1 :])

    def _reached(self, start: int, blocked: frozenset[int]) -> set[int]:
        """What follows from ``start`` along directed and undirected edges, around ``blocked``."""
        reached, edge = set(), {start}
        while edge:
            reached |= edge
            edge = set().union(*(self.onward[node] for node in edge)) - reached - blocked
        return reached
