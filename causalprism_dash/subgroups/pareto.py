"""The Pareto front, by histogram search: a beam for each trade-off, then local search from every rule on the front."""

from __future__ import annotations

from itertools import product

import numpy as np
from numba import njit

from causalprism_dash.subgroups.beam import Beam
from causalprism_dash.subgroups.objectives import Scorer
from causalprism_dash.subgroups.space import Candidate, Children, Space, joined
from causalprism_dash.work import Work

MOST_RULES = 1_000
#: Local search stops after this many parents, or this many histogram cells, whichever comes first.
MOST_PARENTS, MOST_CELLS = 600, 40_000_000
FEWEST_PARENTS = 30


class Archive:
    """The candidates that no other beats on every objective. Of equals, the first one stays."""

    def __init__(self, objectives: int, tolerance: np.ndarray) -> None:
        self.values = np.empty((0, objectives))
        self.tolerance = tolerance
        self._keys = np.empty(0, dtype=np.int64)
        self._parents: list[Candidate] = []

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

    def candidates(self, places: np.ndarray | slice = slice(None)) -> list[Candidate]:
        return [joined(self._parents[key >> 32], key & 0xFFFFFFFF) for key in self._keys[places].tolist()]


def search_front(space: Space, scorer: Scorer, max_length: int, seed: int, work: Work) -> list[Candidate]:
    """The rules that trade the scorer's objectives off best."""
    statistics = space.statistics(*scorer.values)
    first = space.children((), statistics)
    if not len(first.conditions):
        return []
    usual = scorer.from_sums(statistics.sum(axis=0)[:, None])
    spreads = scorer.from_sums(first.sums).std(axis=1) + 1e-9 * np.abs(usual[:, 0]) + 1e-300
    # Each objective alone, each pair, and all together.
    mixes = np.array([mix for mix in product((0, 1), repeat=len(usual)) if sum(mix) in (1, 2, len(usual))])
    archive = Archive(len(usual), 1e-9 * spreads)
    offered: set[Candidate] = set()

    def record(parent: Candidate, children: Children) -> np.ndarray:
        values = scorer.from_sums(children.sums)
        if parent not in offered:
            offered.add(parent)
            archive.offer(parent, children.conditions, values)
        return values

    def merits(parent: Candidate, children: Children) -> np.ndarray:
        # Wide rules leave room for more conditions, so they count for more while rules still grow.
        return mixes / spreads @ (record(parent, children) - usual) * np.sqrt(children.sums[0])

    beam = Beam(space, statistics, merits, max_length, work.part(0, 0.3)).grow(width=3)
    cells = len(space.bins) * (len(space.treated) + 3 * len(space) / len(space.bins)) / 6 * statistics.shape[1]
    budget = int(np.clip(MOST_CELLS / cells, FEWEST_PARENTS, MOST_PARENTS))
    rng = np.random.default_rng([seed, 3])
    while (done := len(offered) - len(beam.expanded)) < budget:
        work.step(0.3 + 0.7 * done / budget, "Tracing the Pareto front")
        parents = _next_parents(archive, beam, offered, spreads, rng)
        if not parents:
            break
        for parent in parents:
            record(parent, space.children(parent, statistics))
    archive.thin()
    return archive.candidates()


def _next_parents(
    archive: Archive, beam: Beam, offered: set[Candidate], spreads: np.ndarray, rng: np.random.Generator
) -> list[Candidate]:
    """Unexplored neighbours of the rules that are best for a random trade-off. Failing those, shorter rules."""
    scaled = (archive.values - archive.values.min(axis=0)) / (np.ptp(archive.values, axis=0) + 1e-9 * spreads)
    order = np.argsort(
        -(scaled + 0.1).prod(axis=1) * (scaled @ rng.dirichlet(np.full(len(spreads), 0.5))) ** 2, kind="stable"
    )
    for start in range(0, len(order), 8):
        for candidate in archive.candidates(order[start : start + 8]):
            if parents := [parent for parent in beam.parents_near(candidate) if parent not in offered]:
                return parents
    seen = (parent for scores in beam.scores for parent in scores if len(parent) < beam.max_length)
    return list(dict.fromkeys(parent for parent in seen if parent not in offered))[:16]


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
