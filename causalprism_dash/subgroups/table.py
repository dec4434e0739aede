"""Rules as rows of a table: their size, and their estimates on the held-out rows."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from causalprism_dash.effects.estimator import TooFewRows
from causalprism_dash.rules.rule import Rule
from causalprism_dash.subgroups.mining import Miner, Proposal
from causalprism_dash.work import Work, side_by_side

COLUMNS = {
    "rule": str,
    "effect": float,
    "low": float,
    "high": float,
    "differs": bool,
    "coverage": float,
    "rows": int,
    "length": int,
    "rows_estimated": int,
    "variance_treated": float,
    "variance_control": float,
}
#: A held-out effect within this many errors of the model's does not move a rule in the ranking.
USUAL_SURPRISE = 2.0
UNCONFIRMED_WORTH = 0.95


def tabulate(miner: Miner, rules: Sequence[Rule], families: Sequence[int], work: Work) -> pd.DataFrame:
    """One row for each rule. ``families`` says, for each, how many intervals must hold together."""
    rows: list[dict[str, Any]] = []
    for row in side_by_side(partial(_row, miner), rules, families, rows=len(miner.study.sample)):
        work.step(len(rows) / len(rules), "Estimating on held-out rows")
        rows.append(row)
    kinds = COLUMNS | {objective.name: float for objective in miner.settings.measured}
    return pd.DataFrame(rows, columns=list(kinds)).astype(kinds)


def in_order(table: pd.DataFrame, miner: Miner, rules: Sequence[Rule], proposal: Proposal) -> pd.DataFrame:
    """Best first. Sorting by the held-out effect would put the luckiest estimate on top, and so overstate it.

    While no rule differs, the search's order stays. Otherwise rules are sorted by the effect in the search's model,
    moved towards the held-out one as far as the model has proved wrong.
    """
    settings, study, differs = miner.settings, miner.study, table["differs"].to_numpy()
    if table.empty or (settings.holdout and not differs.any()):
        return table
    gains = table["effect"].to_numpy() - miner.estimator.estimate().value
    if settings.holdout:
        members, modelled = [study.covered(rule) for rule in rules], proposal.effects
        expected = np.array([modelled[rows].mean() for rows in members]) - modelled[miner.rows].mean()
        noise = np.array([miner.estimator.estimate(rows).se for rows in members]) ** 2 + 1e-300
        surprises = np.abs(gains - expected) / np.sqrt(noise)
        gains = expected + (gains - expected) * (1 - (USUAL_SURPRISE / surprises.clip(USUAL_SURPRISE)) ** 2)
        gains *= proposal.taste.preference(rules, table["coverage"]) * np.where(differs, 1, UNCONFIRMED_WORTH)
    return table.iloc[np.argsort(-np.max([sign * gains for sign in settings.signs], axis=0), kind="stable")]


def _row(miner: Miner, rule: Rule, family: int) -> dict[str, Any]:
    study, estimator = miner.study, miner.estimator
    in_table = study.coverage.rows(rule)
    covered, count = study.among_sample(in_table), int(np.count_nonzero(in_table))
    row = {"rule": str(rule), "coverage": count / len(in_table), "rows": count, "length": rule.length}
    for objective in miner.settings.measured:
        row[objective.name] = objective.measure(
            study.table, study.sample.positions[covered], study.sample.weights[covered]
        )
    try:
        tally = estimator.tally(covered)
    except TooFewRows:
        return row | {"differs": False, "rows_estimated": int(np.count_nonzero(covered & estimator.usable))}
    estimate = estimator.estimate_of(tally, family)
    gap, margin = estimator.contrast(tally, family)
    row |= {"effect": estimate.value, "low": estimate.low, "high": estimate.high, "rows_estimated": estimate.rows}
    row["variance_treated"], row["variance_control"] = estimator.variances(tally.rows)
    return row | {"differs": abs(gap) > margin}
