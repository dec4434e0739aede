"""The conditions that a search may combine, and the sums of any statistics under each of them."""

from __future__ import annotations

import math
from functools import cached_property, lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numba import njit

from causalprism_dash.effects.binning import Binned, Bins, Ranges
from causalprism_dash.rules.conditions import Condition
from causalprism_dash.rules.rule import Rule

#: A rule during a search: the sorted numbers of its conditions, each on another column.
Candidate = tuple[int, ...]

MOST_LEVELS_FOR_ALL_SETS = 8
#: Two-sided ranges start and end on at most this many of a column's thresholds.
TWO_SIDED_CUTS = 10
#: How much less likely than a plain condition a two-sided range is taken to be.
TWO_SIDED_ODDS = 0.2


class Menu(NamedTuple):
    """A column's conditions: the codes that each covers, minus the log of its prior chance, and if it is two-sided."""

    chosen: np.ndarray
    costs: np.ndarray
    two_sided: np.ndarray


class Children(NamedTuple):
    """The conditions that can be added to a rule, and one line of sums for each statistic."""

    conditions: np.ndarray
    sums: np.ndarray


class Space:
    """The search rows, and every condition on the columns that rules may use.

    ``guide`` has a value for each row. Levels too many to try in every combination are grouped in its order.
    """

    def __init__(
        self, binned: Binned, treated: np.ndarray, guide: np.ndarray, least_rows: int, least_per_arm: int
    ) -> None:
        self.bins, self.codes, self.treated = binned.bins, binned.codes, treated
        self.least_rows, self.least_per_arm = least_rows, least_per_arm
        self.menus = [_menu(bins, codes, guide) for bins, codes in zip(self.bins, self.codes, strict=True)]
        counts = [len(menu.costs) for menu in self.menus]
        self.firsts = np.cumsum([0, *counts])
        self.column_of = np.repeat(np.arange(len(counts)), counts)
        self.costs = np.concatenate([menu.costs for menu in self.menus]) + math.log(len(counts))
        self.two_sided = np.concatenate([menu.two_sided for menu in self.menus])
        self._conditions: dict[int, Condition] = {}

    def __len__(self) -> int:
        return len(self.column_of)

    def chosen(self, condition: int) -> np.ndarray:
        column = self.column_of[condition]
        return self.menus[column].chosen[condition - self.firsts[column]]

    def rows(self, candidate: Candidate) -> np.ndarray:
        """The places of the search rows that a candidate covers."""
        if not candidate:
            return np.arange(len(self.treated))
        rows = self.chosen(candidate[0]).take(self.codes[self.column_of[candidate[0]]]).nonzero()[0]
        for condition in candidate[1:]:
            rows = rows[self.chosen(condition).take(self.codes[self.column_of[condition]].take(rows))]
        return rows

    def rule(self, candidate: Candidate) -> Rule:
        for condition in candidate:
            if condition not in self._conditions:
                self._conditions[condition] = self.bins[self.column_of[condition]].condition(self.chosen(condition))
        return Rule(self._conditions[condition] for condition in candidate)

    def statistics(self, *values: np.ndarray) -> np.ndarray:
        """Values for each row, laid out for ``children``. The first two lines of sums count rows and treated rows."""
        return np.column_stack([np.ones(len(self.treated)), self.treated, *values])

    def children(self, parent: Candidate, statistics: np.ndarray) -> Children:
        """Every condition on a new column that leaves the parent fewer rows, but enough in all and in each arm."""
        free = np.ones(len(self.bins), dtype=bool)
        free[self.column_of[list(parent)]] = False
        conditions, sums = np.empty(len(self), dtype=np.int64), np.empty((statistics.shape[1], len(self)))
        tallies = np.empty((258, statistics.shape[1]))
        rows = self.rows(parent)
        limits = self.least_rows, self.least_per_arm
        count = _sum_children(
            self.codes,
            rows,
            statistics.take(rows, axis=0),
            free,
            self.firsts,
            *self._runs,
            *limits,
            tallies,
            conditions,
            sums,
        )
        return Children(conditions[:count], sums[:, :count])

    @cached_property
    def _runs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each column's number of codes, and each condition as the starts and ends of its runs of codes."""
        edges, counts = [], []
        for menu in self.menus:
            padded = np.zeros((len(menu.chosen), menu.chosen.shape[1] + 2), dtype=bool)
            padded[:, 1:-1] = menu.chosen
            changes = padded[:, 1:] != padded[:, :-1]
            edges.append(changes.nonzero()[1])
            counts.append(changes.sum(axis=1))
        sizes = np.array([bins.size for bins in self.bins])
        return sizes, np.append(0, np.concatenate(counts).cumsum()), np.concatenate(edges)


def joined(parent: Candidate, condition: int) -> Candidate:
    return tuple(sorted((*parent, condition)))


def parents_near(candidate: Candidate, max_length: int) -> list[Candidate]:
    """The parents whose children swap one of the candidate's conditions, or add one."""
    return [*combinations(candidate, len(candidate) - 1), *[candidate] * (len(candidate) < max_length)]


def _menu(bins: Bins, codes: np.ndarray, guide: np.ndarray) -> Menu:
    counts = np.bincount(codes, minlength=bins.size)
    if isinstance(bins, Ranges):
        return _range_menu(bins.size, bool(counts[0]))
    present = np.flatnonzero(counts)
    if len(present) <= MOST_LEVELS_FOR_ALL_SETS:
        sets = (np.arange(1, 2 ** len(present) - 1)[:, None] >> np.arange(len(present))) % 2 == 1
    else:
        # Ten imagined average rows keep a rare level from leading the order by chance.
        means = np.bincount(codes, guide - guide.mean(), bins.size)[present] / (counts[present] + 10)
        ranks, steps = means.argsort().argsort(), np.arange(len(present))[:, None]
        sets = np.vstack([ranks == steps, ranks < steps[2:-1]])
        sets = np.vstack([sets, ~sets])
    chosen = np.zeros((len(sets), bins.size), dtype=bool)
    chosen[:, present] = sets
    costs = np.full(len(sets), math.log(max(len(sets), 1)))
    if len(present) > MOST_LEVELS_FOR_ALL_SETS:
        # Those sets were put together with an eye on the data, so they pay as one of all sets of their size.
        costs = np.array([math.log(len(present) * math.comb(len(present), size)) for size in sets.sum(axis=1).tolist()])
    return Menu(chosen, costs, np.zeros(len(sets), dtype=bool))


@lru_cache
def _range_menu(size: int, has_missing: bool) -> Menu:
    codes, cuts = np.arange(size), np.arange(1, size - 1)
    known = codes > 0
    plain = [side for cut in cuts for side in (known & (codes <= cut), codes > cut)]
    if has_missing:
        plain += [side | ~known for side in plain] + [known, ~known]
    step = math.ceil(len(cuts) / TWO_SIDED_CUTS) or 1
    ranges = [(codes > low) & (codes <= high) for low, high in combinations(cuts[step // 2 :: step], 2)]
    chosen = np.array(plain + ranges, dtype=bool).reshape(-1, size)
    # A real subgroup seldom turns on a condition that nearly every row meets, or nearly none.
    shares = chosen.mean(axis=1)
    chances = (4 * shares * (1 - shares)) ** 2
    chances[len(plain) :] *= TWO_SIDED_ODDS * len(plain) / max(len(ranges), 1)
    if has_missing:
        chances[len(plain) - 2 : len(plain)] = max(len(cuts), 1) / 4
    return Menu(chosen, -np.log(chances / (chances.sum() or 1)), np.arange(len(chosen)) >= len(plain))


@njit(cache=True, nogil=True)
def _sum_children(
    codes: np.ndarray,
    rows: np.ndarray,
    statistics: np.ndarray,
    free: np.ndarray,
    firsts: np.ndarray,
    sizes: np.ndarray,
    starts: np.ndarray,
    edges: np.ndarray,
    least_rows: int,
    least_per_arm: int,
    tallies: np.ndarray,
    conditions: np.ndarray,
    sums: np.ndarray,
) -> int:
    """One pass over the rows fills a column's histogram. Its running totals then give each condition's sums."""
    width, count = statistics.shape[1], 0
    for column in range(len(free)):
        if not free[column]:
            continue
        for code in range(sizes[column] + 1):
            for line in range(width):
                tallies[code, line] = 0.0
        for place in range(len(rows)):
            slot = np.uint64(codes[column, np.uint64(rows[place])]) + np.uint64(1)
            for line in range(width):
                tallies[slot, line] += statistics[place, line]
        for code in range(sizes[column]):
            for line in range(width):
                tallies[code + 1, line] += tallies[code, line]
        for condition in range(firsts[column], firsts[column + 1]):
            covered = treated = 0.0
            for edge in range(starts[condition], starts[condition + 1], 2):
                covered += tallies[edges[edge + 1], 0] - tallies[edges[edge], 0]
                treated += tallies[edges[edge + 1], 1] - tallies[edges[edge], 1]
            if not least_rows <= covered < len(rows) or min(treated, covered - treated) < least_per_arm:
                continue
            for line in range(width):
                sums[line, count] = 0.0
            for edge in range(starts[condition], starts[condition + 1], 2):
                low, high = np.uint64(edges[edge]), np.uint64(edges[edge + 1])
                for line in range(width):
                    sums[line, count] += tallies[high, line] - tallies[low, line]
            conditions[count] = condition
            count += 1
    return count
