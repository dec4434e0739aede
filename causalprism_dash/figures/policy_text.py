"""A policy in words and in tables of text, for the terminal and the report."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from causalprism_dash import numbers
from causalprism_dash.figures.policy import benefit_name

if TYPE_CHECKING:
    import causalprism_dash as cp
    from causalprism_dash.effects.policy.rule_list import RuleList

MOST_DRIVERS = 6


def headline(policy: cp.Policy) -> str:
    """The policy and what it gains."""
    stakes = policy.stakes
    chosen = (
        f"With a budget of {numbers.number(policy.budget)} ({stakes.cost_name}), "
        f"treat {policy.treat.sum():,} of {len(policy.treat):,} cases."
    )
    if stakes.effects is None:
        return f"{chosen} Their benefits add up to {numbers.number(policy.gain)}."
    gain, low, high = map(numbers.number, policy.gains.iloc[0][["gain", "low", "high"]])
    judged = f"Held-out rows put the total {benefit_name(stakes.effects.study)} at {gain} ({low} to {high})."
    return f"{chosen} {judged} {caution(policy)}".strip()


def caution(policy: cp.Policy) -> str:
    """A warning, if the policy treats cases and its held-out gain could be nothing."""
    is_unproven = policy.treat.any() and policy.gains["low"].iloc[0] <= 0
    return "The data do not show that this policy does better than treating nobody." if is_unproven else ""


def gains_table(policy: cp.Policy) -> pd.DataFrame:
    """The held-out gains as text."""
    gains = compared(policy)

    def ranges(*columns: str) -> list[str]:
        return ["{} ({} to {})".format(*map(numbers.number, row)) for row in gains[list(columns)].to_numpy()]

    return pd.DataFrame(
        {
            "Chosen by": gains["policy"],
            "Treated": gains["treated"].map("{:,.0f}".format),
            "Spend": gains["spend"].map(numbers.number),
            "Gain": ranges("gain", "low", "high"),
            "This policy's lead": ["", *ranges("lead", "lead_low", "lead_high")[1:]],
        }
    )


def compared(policy: cp.Policy) -> pd.DataFrame:
    """The held-out gains. Where all cases cost the same, benefit-only ranking is the policy itself."""
    return policy.gains[(policy.gains["policy"] != "benefit only") | policy.stakes.cost_varies]


def main_drivers(effects: cp.IndividualEffects) -> pd.DataFrame:
    return effects.drivers.query("importance >= 0.01").head(MOST_DRIVERS)


def rules_table(found: RuleList) -> pd.DataFrame:
    """The rule list as text."""
    rules = found.table
    figures = {"Spend": rules["spend"].map(numbers.number), "Predicted gain": rules["gain"].map(numbers.number)}
    return pd.DataFrame({"Rule": rules["rule"], "Cases added": rules["cases"].map("{:,}".format), **figures})
