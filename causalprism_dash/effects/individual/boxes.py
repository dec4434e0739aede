"""Boosting with one rule at a step, for effects that belong to sharply bounded groups.

A rule, and each of its conditions, has to stand out from noise. So few are learnt, and none needs validation rows.
"""

from __future__ import annotations

import numpy as np
from numba import njit

from causalprism_dash.effects.individual.residual import Target
from causalprism_dash.effects.individual.rows import Rows

MOST_ROWS = 50_000
#: A column may matter only inside a rule, and so look useless alone. As many are searched as time allows.
MOST_COLUMNS, MOST_CELLS = 64, 1_200_000
MOST_RULES, MOST_CONDITIONS = 24, 6
#: The squared z-score that a rule needs, and what each of its conditions must add to it.
RULE_PRICE, CONDITION_PRICE = 14.0, 6.0
#: How much of that score each condition gains by luck, for having been chosen. The rule's step is shrunk to match.
LUCK = 3.0
STARTS = 6

#: A column's place among the chosen, a code, and whether the rule takes the codes above it or the rest.
Condition = tuple[int, int, bool]


class Boxes:
    def __init__(self, rows: Rows, seed: int) -> None:
        rows = rows.at_most(MOST_ROWS, seed)
        target = Target(rows, min(MOST_COLUMNS, MOST_CELLS // len(rows)))
        self.level, self.coder = target.level, target.coder
        self.rules: list[tuple[list[Condition], float]] = []
        left = target.values.copy()
        for _ in range(MOST_RULES):
            search = _Search(target.codes, target.mass, left)
            worth, rule = search.best()
            if worth < RULE_PRICE:
                break
            inside = _covers(rule, target.codes)
            share = target.mass[inside].sum() / target.mass.sum()
            trust = 1 - LUCK * len(rule) / (worth + CONDITION_PRICE * len(rule))
            step = trust * np.average(left[inside], weights=target.mass[inside]) / (1 - share)
            left -= step * (inside - share)
            self.level -= step * share
            self.rules.append((rule, step))

    def __call__(self, x: np.ndarray) -> np.ndarray:
        codes = self.coder(x)
        return sum((step * _covers(rule, codes) for rule, step in self.rules), np.full(len(x), self.level))


def _covers(rule: list[Condition], codes: np.ndarray) -> np.ndarray:
    inside = np.ones(codes.shape[1], dtype=bool)
    for column, code, above in rule:
        inside &= (codes[column] > code) == above
    return inside


class _Search:
    """The rule whose rows differ most from the rest."""

    def __init__(self, codes: np.ndarray, mass: np.ndarray, values: np.ndarray) -> None:
        self.codes, self.width = codes, int(codes.max()) + 1
        # The second sum is the pull, and the third its variance, which may differ from group to group.
        self.sums = np.array([mass, mass * values, (mass * values) ** 2])
        self.all_mass, _, self.all_variance = self.sums.sum(axis=1)

    def best(self) -> tuple[float, list[Condition]]:
        first = self._scores([])
        starts = np.argsort(first.max(axis=(1, 2)))[::-1][:STARTS]
        cuts = {int(column): int(first[column].max(axis=1).argmax()) for column in starts}
        return max(self._grown((*cut, above), first[cut][0]) for cut in cuts.items() for above in (False, True))

    def _grown(self, start: Condition, score: float) -> tuple[float, list[Condition]]:
        """Add the best condition while it pays, and then choose the first again in the light of the others."""
        rule = [start]
        while len(rule) < MOST_CONDITIONS:
            better, condition = self._narrowed(rule)
            if better < score + CONDITION_PRICE:
                break
            rule, score = [*rule, condition], better
        if len(rule) > 1:
            score, rule[0] = self._narrowed(rule[1:])
        return score - CONDITION_PRICE * len(rule), rule

    def _narrowed(self, rule: list[Condition]) -> tuple[float, Condition]:
        scores = self._scores(rule)
        column, code, above = np.unravel_index(scores.argmax(), scores.shape)
        return scores.max(), (int(column), int(code), bool(above))

    def _scores(self, rule: list[Condition]) -> np.ndarray:
        """The squared z-score of the rule with each further condition, by column, code and side."""
        inside = np.flatnonzero(_covers(rule, self.codes))
        below = _tally(self.codes, self.sums, inside, self.width).cumsum(axis=1)
        mass, pull, variance = np.moveaxis(np.stack([below, below[:, -1:] - below], axis=2), -1, 0)
        share = mass / self.all_mass
        own = (1 - share) ** 2 * variance + share**2 * (self.all_variance - variance)
        return pull**2 / (np.maximum(own, share * (1 - share) * self.all_variance) + 1e-3 * self.all_variance + 1e-12)


@njit(cache=True, nogil=True)
def _tally(codes: np.ndarray, sums: np.ndarray, rows: np.ndarray, width: int) -> np.ndarray:
    totals = np.zeros((len(codes), width, 3))
    for row in rows:
        first, second, third = sums[0, row], sums[1, row], sums[2, row]
        for column in range(len(codes)):
            code = codes[column, row]
            totals[column, code, 0] += first
            totals[column, code, 1] += second
            totals[column, code, 2] += third
    return totals
