"""What the policy explorer shows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from causalprism_dash.figures import policy as figures
from causalprism_dash.figures.policy_text import caution, compared, main_drivers

if TYPE_CHECKING:
    import causalprism_dash as cp

MOST_POINTS = 1_500


def overview(policy: cp.Policy) -> dict[str, Any]:
    """All that is the same at every budget. ``enters`` is the budget at which the ranking reaches a case."""
    stakes, effects = policy.stakes, policy.stakes.require_effects("PolicyExplorer")
    cases = policy.table.iloc[_shown(policy)]
    spend = np.append(policy.curve["spend"].to_numpy(), np.nan)
    points = {name: cases[name].to_numpy() for name in ("benefit", "low", "high", "cost")}
    points |= {"case": list(map(str, cases.index)), "enters": spend[cases["rank"].fillna(-1).to_numpy(int)]}
    return {
        "budget": policy.usable_budget,
        "most": policy.full_budget,
        "cases": len(stakes.cost),
        "points": points,
        "benefit_name": figures.benefit_name(effects.study),
        "cost_name": stakes.cost_name,
        "cost_varies": stakes.cost_varies,
        "yes_no": effects.study.sample.yes_no,
        "gain_figure": figures.gain_figure(policy),
        "calibration_figure": figures.calibration_figure(effects),
        "qini_figure": figures.qini_figure(effects),
        "check": {
            name: getattr(effects.check, name) for name in ("varies", "is_flat", "verdict", "slope", "qini_area")
        },
        "drivers": main_drivers(effects),
        "learners": effects.learners.query("weight >= 0.01"),
        "notes": policy.notes,
    }


def at_budget(policy: cp.Policy) -> dict[str, Any]:
    """Whom the policy treats on its budget, and what that gains."""
    return {
        "budget": policy.budget,
        "treated": policy.treat.sum(),
        "spend": policy.spend,
        "treat": policy.treat[_shown(policy)],
        "gains": compared(policy),
        "caution": caution(policy),
    }


def _shown(policy: cp.Policy) -> np.ndarray:
    cases = len(policy.stakes.cost)
    return np.random.default_rng(0).choice(cases, min(cases, MOST_POINTS), replace=False)
