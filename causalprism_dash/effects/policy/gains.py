"""What a way of choosing cases would really gain, judged on rows that did not train it.

Each fold's cases are chosen by the models that never saw them, with that fold's share of the budget. The gain is the
sum of the chosen cases' doubly robust scores, scaled up to the whole table.
"""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from causalprism_dash.effects.estimate import Z
from causalprism_dash.effects.individual.check import Witnesses
from causalprism_dash.effects.individual.result import IndividualEffects
from causalprism_dash.effects.policy.knapsack import by_benefit, follow, ranking
from causalprism_dash.effects.policy.stakes import Stakes

POLICY, BENEFIT_ONLY, RANDOM, CURRENT = "benefit per cost", "benefit only", "random", "current practice"
BUDGETS = 41


class Total(NamedTuple):
    """Each row's term of a sum, and the part of it that comes from how the rows were ranked."""

    terms: np.ndarray
    ranked: np.ndarray | float = 0.0


class Judge:
    def __init__(self, stakes: Stakes) -> None:
        self.stakes, self.effects = stakes, stakes.require_effects("A held-out gain")
        self.rows = Witnesses.of(self.effects.study)
        self.sign, self.scale = self.effects.study.roles.sign, len(stakes.cost) / len(self.rows.positions)
        self.scores = self.sign * self.rows.scores
        self.cost = (stakes.cost if stakes.cost_effects is None else stakes.cost_effects.held_out)[self.rows.positions]
        benefit = self.sign * self.effects.held_out[self.rows.positions]
        # Shuffled, so that ties are not broken by the order of the table.
        shuffled = np.random.default_rng([self.effects.study.roles.seed, 6]).permutation(len(benefit))
        self.folds = [shuffled[self.rows.folds[shuffled] == fold] for fold in np.unique(self.rows.folds)]
        self.orders = {
            POLICY: [ranking(benefit[fold], self.cost[fold]) for fold in self.folds],
            BENEFIT_ONLY: [by_benefit(benefit[fold]) for fold in self.folds],
        }

    def gains(self, budget: float) -> pd.DataFrame:
        """See ``Policy.gains``."""
        chosen = {name: self._chosen(name, budget) for name in (POLICY, BENEFIT_ONLY, RANDOM)}
        totals = {name: self._gain(share) for name, share in chosen.items()}
        spends = {name: self._spend(share) for name, share in chosen.items()}
        chosen[CURRENT], totals[CURRENT], spends[CURRENT] = self._practice
        ours = totals[POLICY]
        records = [
            (
                name,
                self.scale * chosen[name].sum(),
                *spends[name],
                *self._interval(total),
                *self._interval(Total(ours.terms - total.terms, ours.ranked - total.ranked)),
            )
            for name, total in totals.items()
        ]
        columns = ["spend", "spend_low", "spend_high", "gain", "low", "high", "lead", "lead_low", "lead_high"]
        return pd.DataFrame(records, columns=["policy", "treated", *columns])

    def curves(self, most: float) -> pd.DataFrame:
        """See ``Policy.curves``."""
        records = [
            (name, budget, *self._interval(self._gain(self._chosen(name, budget))))
            for name in (POLICY, BENEFIT_ONLY, RANDOM)
            for budget in np.linspace(0, most, BUDGETS)
        ]
        return pd.DataFrame(records, columns=["policy", "budget", "gain", "low", "high"])

    def _chosen(self, name: str, budget: float) -> np.ndarray:
        """Each row's chance of being treated."""
        if name == RANDOM:
            everyone = self.scale * self.cost.sum()
            return np.full(len(self.cost), 1.0 if everyone <= budget else budget / everyone)
        chosen = np.zeros(len(self.cost))
        for fold, order in zip(self.folds, self.orders[name], strict=True):
            chosen[fold] = follow(order, self.cost[fold], budget * len(fold) / len(self.cost) / self.scale)
        return chosen

    def _gain(self, chosen: np.ndarray) -> Total:
        return Total(chosen * self.scores, (chosen - chosen.mean()) * (self.scores - self.scores.mean()))

    def _spend(self, chosen: np.ndarray) -> tuple[float, float, float]:
        if self._cost_scores is None:
            return (self.scale * (chosen @ self.cost),) * 3
        return self._interval(Total(chosen * self._cost_scores))

    @cached_property
    def _cost_scores(self) -> np.ndarray | None:
        """Where the cost is an estimate too, what is really spent is judged like the gain."""
        if self.stakes.cost_effects is None:
            return None
        theirs, known = Witnesses.of(self.stakes.cost_effects.study), self.stakes.cost_effects.held_out.copy()
        known[theirs.positions] = theirs.scores
        return known[self.rows.positions]

    @cached_property
    def _practice(self) -> tuple[np.ndarray, Total, tuple[float, float, float]]:
        """Who was treated, and what that gained and cost."""
        study, costs = self.effects.study, self.stakes.cost_effects
        treated = study.sample.treated[study.scores.overlapping].astype(float)
        gain = Total(self.sign * _on_the_treated(self.effects)[self.rows.positions])
        if costs is None:
            return treated, gain, self._spend(treated)
        spend = _on_the_treated(costs)[self.rows.positions]
        return treated, gain, self._interval(Total(np.where(np.isnan(spend), treated * self.cost, spend)))

    def _interval(self, total: Total) -> tuple[float, float, float]:
        """The ranked part's noise counts twice, as in the check of the effects."""
        ranked = self.rows.error_of_sum(total.ranked + np.zeros(len(self.cost)))
        value, margin = total.terms.sum(), Z * np.hypot(self.rows.error_of_sum(total.terms), ranked)
        return self.scale * value, self.scale * (value - margin), self.scale * (value + margin)


def _on_the_treated(effects: IndividualEffects) -> np.ndarray:
    """Per row of the table, a doubly robust term of the total effect on those who were treated."""
    sample, scores = effects.study.sample, effects.study.scores
    terms = np.full(len(effects.values), np.nan)
    pull = np.where(sample.treated, 1, -scores.propensity / (1 - scores.propensity))
    terms[sample.positions] = np.where(scores.overlapping, pull * (sample.outcome - scores.fitted_control), np.nan)
    return terms
