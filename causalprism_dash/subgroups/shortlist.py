"""A short, diverse list of rules, best first."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from causalprism_dash.rules.conditions import Interval
from causalprism_dash.rules.rule import Rule
from causalprism_dash.subgroups.beam import Beam
from causalprism_dash.subgroups.space import Candidate, Children, Space
from causalprism_dash.work import Item, Work

PASSES = 3
#: Two listed rules share at most this much of the rows that either covers; more, if the later one is simpler.
MOST_OVERLAP, MOST_OVERLAP_IF_SIMPLER = 0.5, 0.85
#: What a row is still worth once a listed rule covers it.
COVERED_WORTH = 0.4
#: Past the first few, the list ends where merit falls below this share of the best.
ALWAYS_LISTED, LEAST_MERIT = 6, 0.35


class Taste(NamedTuple):
    """A rule's merit is its gain in effect, times ``per_limit`` for each limit, times its share of the rows to a power.

    The first power favours the wide rules that explain most, and the last one the sharp rules that gain most. The
    others lead the search from one to the other.
    """

    per_limit: float
    powers: np.ndarray

    @classmethod
    def of(cls, sharpness: float) -> Taste:
        """A box should be listed whole and not by its core, so short, wide rules count more where the model has one."""
        strength = 0.3 + 0.7 * sharpness
        return cls(0.99**strength, np.array([0.5, 0.35, 0.25, 0.04 * strength]))

    def preference(self, rules: Sequence[Rule], shares: np.ndarray) -> np.ndarray:
        """What each rule's gain is multiplied by in the ranking."""
        return self.per_limit ** _limits(rules) * np.asarray(shares) ** self.powers[-1]


def propose(
    space: Space, gains: np.ndarray, weights: np.ndarray, taste: Taste, max_length: int, work: Work
) -> list[Rule]:
    """Rules with a high mean of ``gains``. Later passes discount the rows already found, to find other subgroups."""
    total = weights.sum()

    def merits(parent: Candidate, children: Children) -> np.ndarray:
        inside, gain = children.sums[2:]
        limits = len(parent) + 1 + space.two_sided[list(parent)].sum() + space.two_sided[children.conditions]
        return gain / inside * taste.per_limit**limits * (inside / total) ** taste.powers[:, None]

    found: dict[Candidate, None] = {}
    gains = gains.copy()
    for number in range(PASSES):
        stage = work.part(number / PASSES, (number + 1) / PASSES)
        beam = Beam(space, space.statistics(weights, weights * gains), merits, max_length, stage)
        beam.grow(width=3).polish(count=1 if number else 2, keep=10)
        for power, scores in enumerate(beam.scores):
            found |= dict.fromkeys(beam.best(scores, 15) + beam.top(power, 10))
        for best in beam.top(len(taste.powers) - 1, 1) + beam.top(0, 1):
            rows = space.rows(best)
            gains[rows] = np.minimum(gains[rows], gains[rows] * COVERED_WORTH)
    return [space.rule(candidate) for candidate in found]


class Chooser:
    """Picks among ``offers``. ``members`` marks each one's rows, and ``gains`` says how far each row beats the mean."""

    def __init__(
        self,
        offers: Sequence[Rule],
        members: np.ndarray,
        gains: np.ndarray,
        weights: np.ndarray,
        taste: Taste,
        allowed: Callable[[Rule], bool],
    ) -> None:
        self.offers, self.members, self.allowed = offers, members.astype(np.float32), allowed
        self.weights, self.gains = (weights / weights.sum()).astype(np.float32), gains.astype(np.float32)
        self.limits, self.taste = _limits(offers), taste
        self.shares, self.sizes = (self.members @ self.weights).clip(1e-9), self.members.sum(axis=1)
        self.open = np.ones(len(offers), dtype=bool)
        self.chosen: list[Rule] = []

    def by_merit(self, most: int) -> None:
        """The sharpest rule, the one that explains most, and then the sharpest of what those leave."""
        widest = self._merits(0)
        best = self._take_best(self._merits(-1), -np.inf)
        if best is not None and len(self.chosen) < most:
            self._take_best(widest, max(0, 0.9 * widest.max()))
        while best is not None and len(self.chosen) < most:
            least = LEAST_MERIT * best if len(self.chosen) >= ALWAYS_LISTED else 0
            if self._take_best(self._merits(-1), max(least, 0)) is None:
                break

    def in_order(self, places: range, most: int) -> None:
        """These offers as they come, whatever their merit."""
        for place in places:
            if self.open[place] and len(self.chosen) < most:
                self._take(place)

    def _merits(self, power: int) -> np.ndarray:
        means = self.members @ (self.weights * self.gains) / self.shares
        return means * self.taste.per_limit**self.limits * self.shares ** self.taste.powers[power]

    def _take_best(self, merits: np.ndarray, least: float) -> float | None:
        for place in np.argsort(-merits, kind="stable").tolist():
            if merits[place] <= least:
                break
            if self.open[place] and self._take(place):
                return float(merits[place])
        return None

    def _take(self, place: int) -> bool:
        self.open[place] = False
        if not self.allowed(self.offers[place]):
            return False
        self.chosen.append(self.offers[place])
        shared = self.members @ self.members[place]
        most = np.where(self.limits < self.limits[place], MOST_OVERLAP_IF_SIMPLER, MOST_OVERLAP)
        self.open &= shared <= most * (self.sizes + self.sizes[place] - shared)
        self.gains[(self.members[place] > 0) & (self.gains > 0)] *= COVERED_WORTH
        return True


def interleaved(lists: Sequence[Sequence[Item]]) -> list[Item]:
    """The first of each list, then the second of each, and so on."""
    return [item for items in zip_longest(*lists) for item in items if item is not None]


def _limits(rules: Sequence[Rule]) -> np.ndarray:
    """The number of conditions in each rule, where a range with two ends counts twice."""
    ranges = ([part for part in rule.conditions if isinstance(part, Interval)] for rule in rules)
    two_sided = [sum(part.low is not None and part.high is not None for part in parts) for parts in ranges]
    return np.add([len(rule.conditions) for rule in rules], two_sided)
