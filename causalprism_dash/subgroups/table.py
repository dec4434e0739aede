"""Rules as rows of a table: their size, and their estimates on the held-out rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from causalprism_dash.effects.estimator import TooFewRows
from causalprism_dash.rules.rule import Rule
from causalprism_dash.subgroups.mining import Miner
from causalprism_dash.subgroups.settings import Settings
from causalprism_dash.work import Work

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


def tabulate(miner: Miner, rules: Sequence[Rule], families: Sequence[int], work: Work) -> pd.DataFrame:
    """One row for each rule. ``families`` says, for each, how many intervals must hold together."""
    rows = []
    for done, (rule, family) in enumerate(zip(rules, families, strict=True)):
        work.step(done / len(rules), "Estimating on held-out rows")
        rows.append(_row(miner, rule, family))
    kinds = COLUMNS | {objective.name: float for objective in miner.settings.measured}
    return pd.DataFrame(rows, columns=list(kinds)).astype(kinds)


def in_order(table: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """Rules that the held-out rows bear out come first, and otherwise the search's order stays.

    Sorting by the held-out effect would put the luckiest estimate on top, and so overstate it.
    """
    if not settings.holdout and len(settings.signs) == 1:
        return table.sort_values("effect", ascending=settings.signs[0] < 0, kind="stable")
    return table.sort_values("differs", ascending=False, kind="stable")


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
    estimate, (gap, margin) = estimator.estimate_of(tally, family), estimator.contrast(tally, family)
    row |= {"effect": estimate.value, "low": estimate.low, "high": estimate.high, "rows_estimated": estimate.rows}
    row["variance_treated"], row["variance_control"] = estimator.variances(tally.rows)
    return row | {"differs": abs(gap) > margin}
