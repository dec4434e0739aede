"""The PC search: causal-learn finds the skeleton, with a faster test plugged in."""

from __future__ import annotations

import math
import warnings
from collections import Counter
from collections.abc import Sequence

import networkx as nx
import numpy as np

from causalprism_dash.graphs.independence import Independence
from causalprism_dash.graphs.orientation import Findings, unshielded_triples
from causalprism_dash.work import Work

# In a notebook, causal-learn's progress bar asks for widgets, though it is never shown.
with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "IProgress not found")
    from causallearn.utils.PCUtils.SkeletonDiscovery import skeleton_discovery

#: The tests that one size of conditioning set may take. A variable with 30 neighbours would need billions.
MOST_TESTS_PER_DEPTH = 1_000_000
TESTS_PER_REPORT = 5_000


class _TooDeep(Exception):
    """The next size of conditioning set needs too many tests."""


class _Test:
    """The test that causal-learn calls. It also keeps each pair's best separating set, and reports progress."""

    method = "causalprism"

    def __init__(self, independence: Independence, alpha: float, work: Work) -> None:
        self.p_value, self.alpha, self.work = independence.p_value, alpha, work
        self.variables = len(independence.blocks)
        self.separators: dict[tuple[int, int], tuple[float, tuple[int, ...]]] = {}
        self.depth, self.done, self.planned = -1, 0, 1

    def __call__(self, one: int, other: int, given: tuple[int, ...]) -> float:
        if len(given) != self.depth:
            self._begin(len(given))
        if not self.done % TESTS_PER_REPORT:
            share = 1 - 0.8 ** (self.depth + self.done / self.planned)
            self.work.step(share, f"Testing each edge given {self.depth} other variables")
        self.done += 1
        p_value = self.p_value(one, other, given)
        if p_value > self.alpha:
            pair = (one, other) if one < other else (other, one)
            self.separators[pair] = max(self.separators.get(pair, (0.0, ())), (p_value, given))
        return p_value

    def _begin(self, depth: int) -> None:
        lost = Counter(end for pair in self.separators for end in pair)
        degrees = [self.variables - 1 - lost[variable] for variable in range(self.variables)]
        self.planned = sum(degree * math.comb(degree - 1, depth) for degree in degrees if degree)
        if self.planned > MOST_TESTS_PER_DEPTH:
            raise _TooDeep
        self.depth, self.done = depth, 0


def search(standard: np.ndarray, blocks: dict[str, list[int]], alpha: float, work: Work) -> Findings:
    names, rows = list(blocks), len(standard)
    independence = Independence(standard.T @ standard / rows, rows, list(blocks.values()))
    test, notes = _Test(independence, alpha, work), []
    try:
        # The library reads only the table's width: the numbers reach it through the test.
        skeleton_discovery(np.empty((0, len(names))), alpha, test, stable=True, show_progress=False)
    except _TooDeep:
        notes.append(
            f"Some variables have so many neighbours that edges were tested given at most {test.depth} others, so "
            "a few edges may be indirect. Use fewer columns, a smaller alpha, or GES."
        )
    # The edges that remain are those that no test separated, whether or not the search ran to its end.
    skeleton = nx.complete_graph(len(names))
    skeleton.remove_edges_from(test.separators)

    colliders, unclear = [], set()
    for one, middle, other in unshielded_triples(skeleton):
        separator = test.separators[one, other][1]
        if middle in separator:
            continue
        # A collider's ends become dependent once it is given. Otherwise the data allow both readings.
        opened = (*separator, middle)
        if independence.p_value(one, other, opened) > alpha:
            unclear.add(_named(names, (one, middle, other)))
        else:
            colliders.append((-abs(independence.strength(one, other, opened)), _named(names, (one, middle, other))))
    # A collider that a stronger one overrules is no evidence for the opposite either.
    unclear |= {triple for _, triple in colliders}
    proposals = [[(one, middle), (other, middle)] for _, (one, middle, other) in sorted(colliders)]
    return Findings(nx.relabel_nodes(skeleton, dict(enumerate(names))), proposals, unclear, tuple(notes))


def _named(names: Sequence[str], triple: tuple[int, int, int]) -> tuple[str, str, str]:
    return names[triple[0]], names[triple[1]], names[triple[2]]
