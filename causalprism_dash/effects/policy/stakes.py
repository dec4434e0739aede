"""What treating each case brings and what it costs, from whatever the user has."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from causalprism_dash.data.names import OUTCOME_PREFIX
from causalprism_dash.effects.individual.result import IndividualEffects, require_no_covariate
from causalprism_dash.errors import CausalPrismError, require_columns


@dataclass(frozen=True, eq=False, repr=False)
class Stakes:
    """``effects`` and ``cost_effects`` are the estimates behind the benefit and the cost, where there are any."""

    benefit: np.ndarray
    cost: np.ndarray
    index: pd.Index
    effects: IndividualEffects | None = None
    cost_effects: IndividualEffects | None = None
    cost_column: str | None = None

    @classmethod
    def of(cls, benefit: Any, cost: Any) -> Stakes:
        effects = benefit if isinstance(benefit, IndividualEffects) else None
        if effects is not None:
            benefit = pd.Series(effects.benefit, index=effects.study.table.index)
        if np.ndim(benefit) != 1:
            raise CausalPrismError("benefit is one number for each case, or the result of study.individual_effects().")
        labelled, column = isinstance(benefit, pd.Series), None
        benefit = pd.Series(benefit)
        if isinstance(cost, str):
            column, cost = cost, _column(effects, cost)
        cost_effects = cost if isinstance(cost, IndividualEffects) else None
        if cost_effects is not None:
            _require_alike(effects, cost_effects)
            column, cost = None, pd.Series(cost_effects.values, index=cost_effects.study.table.index)
        costs = _numbers(_beside(cost, benefit.index, labelled), f'cost in "{column}"' if column else "cost")
        return cls(_numbers(benefit, "benefit"), costs, benefit.index, effects, cost_effects, column)

    @property
    def cost_varies(self) -> bool:
        return bool((self.cost != self.cost[:1]).any())

    @property
    def cost_name(self) -> str:
        """What the budget is counted in."""
        if self.cost_effects is not None:
            return f"extra {self.cost_effects.study.roles.outcome.removeprefix(OUTCOME_PREFIX)}"
        return self.cost_column or ("treatments" if (self.cost == 1).all() else "cost")

    def require_effects(self, purpose: str) -> IndividualEffects:
        if self.effects is None:
            raise CausalPrismError(
                f"{purpose} needs the study behind the benefits. Give allocate the effects themselves, as in "
                "cp.allocate(effects, cost, budget), not effects.benefit."
            )
        return self.effects


def _column(effects: IndividualEffects | None, name: str) -> pd.Series | IndividualEffects:
    if effects is None:
        raise CausalPrismError(f'cost="{name}" names a column, but bare benefits have no table. Give table["{name}"].')
    require_columns([name], effects.study.table.columns)
    # What a case was seen to use is not what treating it adds.
    return effects.on(name) if name.startswith(OUTCOME_PREFIX) else effects.study.table[name]


def _require_alike(effects: IndividualEffects | None, costs: IndividualEffects) -> None:
    if effects is None:
        return
    ours, theirs = effects.study, costs.study
    arms = [(study.roles.treatment, study.sample.treated_label) for study in (ours, theirs)]
    if arms[0] != arms[1] or not ours.table.index.equals(theirs.table.index):
        raise CausalPrismError(
            "The benefit and the cost must be effects of one treatment on the rows of one table. "
            f'Get the cost from effects.on("{theirs.roles.outcome}").'
        )
    require_no_covariate(theirs.roles.outcome, ours)
    require_no_covariate(ours.roles.outcome, theirs)


def _beside(cost: Any, index: pd.Index, labelled: bool) -> pd.Series:
    """The costs in the benefits' order: by label where both have labels, and else by place."""
    if np.ndim(cost) > 1 or (np.ndim(cost) == 1 and len(cost) != len(index)):
        raise CausalPrismError(f"There are {np.size(cost):,} costs for {len(index):,} cases. Give one, or one each.")
    if not isinstance(cost, pd.Series):
        return pd.Series(cost, index=index)
    if not labelled or cost.index.equals(index):
        return cost
    if not (cost.index.is_unique and index.is_unique and index.isin(cost.index).all()):
        raise CausalPrismError(
            "The benefits and the costs have different row labels. Give arrays to pair them by place."
        )
    return cost.reindex(index)


def _numbers(values: pd.Series, name: str) -> np.ndarray:
    numbers = pd.to_numeric(values, errors="coerce").to_numpy(dtype=float, na_value=np.nan, copy=True)
    wrong = ~np.isfinite(numbers) | (values.dtype.kind in "mM")
    if wrong.any():
        raise CausalPrismError(
            f'The {name} of row {values.index[wrong.argmax()]} is "{values.iloc[wrong.argmax()]}", and every case '
            f"needs a finite number. Correct or drop such rows ({wrong.sum():,} in all)."
        )
    numbers.setflags(write=False)
    return numbers
