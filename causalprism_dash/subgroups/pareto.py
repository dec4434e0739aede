"""The Pareto front, by histogram search: a beam for each trade-off, then local search from every rule on the front."""

from __future__ import annotations

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import product

import numpy as np
from numba import njit

from causalprism_dash.subgroups.beam import Beam
from causalprism_dash.subgroups.objectives import Scorer
from causalprism_dash.subgroups.space import Candidate, Children, Space, joined, parents_near
from causalprism_dash.work import Work

MOST_RULES = 1_000
#: Local search stops after this many parents, or this many histogram cells, whichever comes first.
MOST_PARENTS, MOST_CELLS = 600, 30_000_000
FEWEST_PARENTS = 30
MOST_LISTED_PARENTS = 6_000


class Archive:
    """The candidates that no other beats on every objective. Of equals, the first one stays."""

    def __init__(self, objectives: int, tolerance: np.ndarray) -> None:
        self.values = np.empty((0, objectives))
        self.tolerance = tolerance
        self._keys = np.empty(0, dtype=np.int64)
        self._parents: list[Candidate] = []
        self._explored: set[int] = set()

    def offer(self, parent: Candidate, conditions: np.ndarray, values: np.ndarray) -> None:
        """Consider a parent's children. ``values`` has one line for each objective."""
        kept = len(self._keys)
        table = np.empty((kept + len(conditions), len(values)))
        keys = np.empty(len(table), dtype=np.int64)
        table[:kept], keys[:kept] = self.values, self._keys
        kept = _admit(table, keys, kept, values, (len(self._parents) << 32) + conditions, self.tolerance)
        self._parents.append(parent)
        self.values, self._keys = table[:kept], keys[:kept]
        if kept > 2 * MOST_RULES:
            self.thin()

    def thin(self) -> None:
        """Drop the most crowded candidates, down to the limit."""
        room = np.zeros(len(self.values))
        for line in self.values.T:
            order = line.argsort(kind="stable")
            padded = np.r_[-np.inf, line[order], np.inf]
            room[order] += (padded[2:] - padded[:-2]) / (np.ptp(line) or 1)
        kept = np.sort(np.argsort(-room, kind="stable")[:MOST_RULES])
        self.values, self._keys = self.values[kept], self._keys[kept]

    def candidates(self) -> list[Candidate]:
        return list(map(self._candidate, self._keys.tolist()))

    def unexplored(self, order: np.ndarray) -> Iterator[Candidate]:
        """The candidates in this order, each only the first time that it comes up."""
        for key in self._keys[order].tolist():
            if key not in self._explored:
                self._explored.add(key)
                yield self._candidate(key)

    def _candidate(self, key: int) -> Candidate:
        return joined(self._parents[key >> 32], key & 0xFFFFFFFF)


class Tracer:
    """Fills an archive with the children of one parent after another, and keeps a queue of promising parents."""

    def __init__(self, space: Space, scorer: Scorer, max_length: int, first: Children, statistics: np.ndarray) -> None:
        self.space, self.scorer, self.max_length, self.statistics = space, scorer, max_length, statistics
        self.usual = scorer.from_sums(statistics.sum(axis=0)[:, None])
        self.spreads = scorer.from_sums(first.sums).std(axis=1) + 1e-9 * np.abs(self.usual[:, 0]) + 1e-300
        count = len(self.usual)
        # Each objective alone, each pair, and all together.
        mixes = np.array([mix for mix in product((0, 1), repeat=count) if sum(mix) in (1, 2, count)])
        self.mixes = mixes / np.sqrt(mixes.sum(axis=1, keepdims=True)) / self.spreads
        self.archive = Archive(count, 1e-9 * self.spreads)
        self.offered: set[Candidate] = set()
        self.queue: list[tuple[float, Candidate]] = []

    def merits(self, parent: Candidate, children: Children) -> np.ndarray:
        """Offer the children, and say how much each promises for each trade-off."""
        values = self.scorer.from_sums(children.sums)
        self.offered.add(parent)
        self.archive.offer(parent, children.conditions, values)
        # Wide rules leave room for more conditions, so they count for more while rules still grow.
        merits = self.mixes @ (values - self.usual) * np.sqrt(children.sums[0])
        if len(parent) + 1 < self.max_length and len(children.conditions):
            for line, place in enumerate(merits.argmax(axis=1).tolist()):
                heappush(self.queue, (-merits[line, place], joined(parent, int(children.conditions[place]))))
        return merits

    def expand(self, parent: Candidate) -> Children:
        children = self.space.children(parent, self.statistics)
        self.merits(parent, children)
        return children

    def enumerate(self, parent: Candidate, work: Work) -> None:
        """Expand this parent and every longer one that adds later columns."""
        work.step(0, "Listing every rule")
        conditions = self.expand(parent).conditions
        for condition in conditions[conditions > max(parent, default=-1)].tolist() * (
            len(parent) + 1 < self.max_length
        ):
            self.enumerate((*parent, condition), work)

    def next_parents(self, rng: np.random.Generator) -> list[Candidate]:
        """Unexplored neighbours of the front's best rules for a random trade-off. Failing those, the queue's best."""
        values = self.archive.values
        scaled = (values - values.min(axis=0)) / (np.ptp(values, axis=0) + self.archive.tolerance)
        worth = (scaled + 0.1).prod(axis=1) * (scaled @ rng.dirichlet(np.full(values.shape[1], 0.5))) ** 2
        for candidate in self.archive.unexplored(np.argsort(-worth, kind="stable")):
            if parents := [near for near in parents_near(candidate, self.max_length) if near not in self.offered]:
                return parents
        queued = [heappop(self.queue)[1] for _ in range(min(len(self.queue), 16))]
        return list(dict.fromkeys(queued))


def search_front(space: Space, scorer: Scorer, max_length: int, seed: int, work: Work) -> list[Candidate]:
    """The rules that trade the scorer's objectives off best. Where there are few enough rules, the front is exact."""
    statistics = space.statistics(*scorer.values)
    first = space.children((), statistics)
    if not len(first.conditions):
        return []
    tracer = Tracer(space, scorer, max_length, first, statistics)
    cells = (len(space.bins) * len(space.treated) / 6 + len(space) / 2) * statistics.shape[1]
    # The polynomial's coefficients count the rules of each length.
    parents = np.poly(-np.diff(space.firsts).astype(float))[:max_length].sum()
    if parents <= min(MOST_LISTED_PARENTS, 5 * MOST_CELLS / cells):
        tracer.enumerate((), work)
    else:
        Beam(space, statistics, tracer.merits, max_length, work.part(0, 0.3)).grow(width=2)
        budget = len(tracer.offered) + np.clip(MOST_CELLS / cells, FEWEST_PARENTS, MOST_PARENTS)
        rng = np.random.default_rng([seed, 3])
        while len(tracer.offered) < budget and (nearby := tracer.next_parents(rng)):
            work.step(len(tracer.offered) / budget, "Tracing the Pareto front")
            for parent in nearby:
                if parent not in tracer.offered:
                    tracer.expand(parent)
    tracer.archive.thin()
    return tracer.archive.candidates()


@njit(cache=True, nogil=True)
def _admit(
    table: np.ndarray, keys: np.ndarray, kept: int, values: np.ndarray, new_keys: np.ndarray, tolerance: np.ndarray
) -> int:
    """Add each offer that no kept row matches or beats, remove the rows that it beats, and return how many remain."""
    width, last = len(tolerance), 0
    for offer in range(len(new_keys)):
        beaten = False
        # Neighbouring offers are alike, so the row that beat the last one is tried first.
        for step in range(-1, kept):
            row = last if step < 0 else step
            beaten = row < kept
            for line in range(width):
                beaten &= table[row, line] + tolerance[line] >= values[line, offer]
            if beaten:
                last = row
                break
        if beaten:
            continue
        left = 0
        for row in range(kept):
            survives = False
            for line in range(width):
                survives |= table[row, line] > values[line, offer]
                table[left, line] = table[row, line]
            keys[left] = keys[row]
            left += survives
        for line in range(width):
            table[left, line] = values[line, offer]
        keys[left] = new_keys[offer]
        kept = left + 1
    return kept
