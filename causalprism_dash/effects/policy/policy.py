"""Whom to treat on a budget."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from causalprism_dash.effects.individual.result import IndividualEffects
from causalprism_dash.effects.policy.gains import Judge
from causalprism_dash.effects.policy.knapsack import best_within, ranking
from causalprism_dash.effects.policy.stakes import Stakes
from causalprism_dash.errors import CausalPrismError
from causalprism_dash.notebook import Displayed

if TYPE_CHECKING:
    from causalprism_dash.effects.policy.rule_list import RuleList


def allocate(benefit: Any, cost: Any = 1.0, budget: float | None = None) -> Policy:
    """Choose the cases with the most total benefit that ``budget`` can pay for.

    Nobody with a negative benefit is treated. A case that costs nothing is treated if it benefits, and what a negative
    cost saves is spent on others.

    Args:
        benefit: One number for each case, or the result of ``study.individual_effects()``. Only the latter gives
            held-out gains and a rule list.
        cost: One number for all, one for each case, the name of a column, or the effects on a second outcome, as
            from ``effects.on("hours")``. For a column named "outcome:...", those effects are estimated.
        budget: The most to spend. By default, what current practice spends.
    """
    stakes = Stakes.of(benefit, cost)
    if budget is None:
        sample = stakes.require_effects("A default budget").study.sample
        budget = max(stakes.cost[sample.positions] @ sample.treated * len(stakes.cost) / len(sample), 0)
        budget = round(budget) if budget >= 100 else budget
    return Policy(stakes, budget)


@dataclass(frozen=True, eq=False, repr=False)
class Policy(Displayed):
    """What ``cp.allocate`` returns. ``gain`` and ``curve`` are predicted; ``gains`` and ``curves`` are held out."""

    stakes: Stakes
    budget: float

    def __post_init__(self) -> None:
        if not isinstance(self.budget, Real) or not self.budget >= 0:
            raise CausalPrismError(f'The budget must be a number of 0 or more, not "{self.budget}".')
        object.__setattr__(self, "budget", float(self.budget))

    @cached_property
    def treat(self) -> np.ndarray:
        """Whether to treat each case."""
        treat = best_within(self.stakes.benefit, self.stakes.cost, self.budget)
        treat.setflags(write=False)
        return treat

    @property
    def spend(self) -> float:
        """The total cost of the treated cases."""
        return min(float(self.stakes.cost[self.treat].sum()), self.budget)

    @property
    def gain(self) -> float:
        """The total benefit of the treated cases. Cases chosen for their predictions flatter it: see ``gains``."""
        return float(self.stakes.benefit[self.treat].sum())

    @cached_property
    def curve(self) -> pd.DataFrame:
        """The number ``treated``, their ``spend`` and their ``gain`` down the ranking, to the last who benefits."""
        order = self._order
        spend, gain = (np.append(0.0, values[order].cumsum()) for values in (self.stakes.cost, self.stakes.benefit))
        return pd.DataFrame({"treated": np.arange(len(spend)), "spend": spend, "gain": gain})

    @property
    def table(self) -> pd.DataFrame:
        """Each case's treat, rank, benefit and cost, and the benefit's interval where it is an estimate."""
        rank = np.full(len(self.treat), np.nan)
        rank[self._order] = np.arange(1, len(self._order) + 1)
        columns = {"treat": self.treat, "rank": pd.array(rank, dtype="Int64"), "benefit": self.stakes.benefit}
        if (effects := self.stakes.effects) is not None:
            margin = effects.high - effects.values
            columns |= {"low": effects.benefit - margin, "high": effects.benefit + margin}
        return pd.DataFrame(columns | {"cost": self.stakes.cost}, index=self.stakes.index)

    @cached_property
    def gains(self) -> pd.DataFrame:
        """This policy beside benefit-only ranking, random choice and current practice, judged on held-out rows.

        For each: the number ``treated``, the ``spend``, the ``gain`` over treating nobody, and this policy's ``lead``
        over it, the last three with 95% intervals. All are totals for a table of this size.
        """
        return self._judge.gains(self.budget)

    @cached_property
    def curves(self) -> pd.DataFrame:
        """The held-out ``gain``, ``low`` and ``high`` of each ``policy`` at each ``budget``."""
        return self._judge.curves(self.full_budget)

    @property
    def full_budget(self) -> float:
        """A budget that would pay for everyone."""
        return float(self.stakes.cost.clip(min=0).sum())

    @property
    def usable_budget(self) -> float:
        """The budget, or the full budget if that is less."""
        return min(self.budget, self.full_budget)

    @property
    def notes(self) -> list[str]:
        """What to bear in mind, in plain words."""
        effects, costs = self.stakes.effects, self.stakes.cost_effects
        if effects is None:
            return []
        notes = [*effects.notes]
        if notes:
            notes.append("Gains are scaled up from the rows that can judge them, as if the others were alike.")
        if effects.study.roles.weights is not None:
            notes.append("Spend and gain count each row as one case, whatever its weight.")
        if costs is not None:
            notes.append("The budget holds for the estimated costs. The held-out spend shows what they may come to.")
            if not costs.check.varies:
                notes.append("Held-out rows do not confirm that the cost differs between cases.")
        return notes

    def at(self, budget: float) -> Policy:
        """The same cases on another budget."""
        return Policy(self.stakes, budget)

    def rule_list(self, max_rules: int = 4, max_length: int = 3) -> RuleList:
        """A few rules that approximate the policy within its budget, and what they lose."""
        from causalprism_dash.effects.policy.rule_list import rule_list

        if not all(isinstance(most, Integral) and most > 0 for most in (max_rules, max_length)):
            raise CausalPrismError(f"max_rules and max_length must be 1 or more, not {max_rules} and {max_length}.")
        return rule_list(self.stakes, self.treat, self.budget, max_rules, max_length)

    def listing(self, everyone: bool = False) -> pd.DataFrame:
        """Whom to treat, best first, with each case's own columns where there is a table."""
        cases = self.table.reset_index(drop=True)
        if self.stakes.effects is not None:
            own = self.stakes.effects.study.table.rename(columns={name: f"{name} in the table" for name in cases})
            cases = pd.concat([cases, own.reset_index(drop=True)], axis=1)
        index = self.stakes.index
        cases.index = index.rename("row") if index.names == [None] else index
        return cases.iloc[np.ones(len(cases), bool) if everyone else self.treat].sort_values("rank", kind="stable")

    def state(self) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
        """What the store keeps beside the effects. Costs are kept only where nothing else gives them."""
        stakes = self.stakes
        stakes.require_effects("A saved policy")
        is_own = stakes.cost_varies and stakes.cost_effects is None and stakes.cost_column is None
        saved = {"budget": repr(self.budget), "cost": stakes.cost_column or float(stakes.cost[0])}
        return saved, {"costs": pd.DataFrame({"cost": stakes.cost})} if is_own else {}

    @classmethod
    def restore(
        cls,
        effects: IndividualEffects,
        costs: IndividualEffects | None,
        saved: dict[str, Any],
        frames: dict[str, pd.DataFrame],
    ) -> Policy:
        cost = frames["costs"]["cost"].to_numpy() if frames else costs or saved["cost"]
        return cls(Stakes.of(effects, cost), float(saved["budget"]))

    @cached_property
    def _order(self) -> np.ndarray:
        return ranking(self.stakes.benefit, self.stakes.cost)

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self.stakes)

    def __repr__(self) -> str:
        return (
            f"<Policy: treat {self.treat.sum():,} of {len(self.treat):,} cases, spend {self.spend:,.6g} of "
            f"{self.budget:,.6g}, predicted gain {self.gain:,.4g}>"
        )
