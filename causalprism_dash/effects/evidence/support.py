"""How well some rows can carry an estimate: overlap, balance and the pull of single rows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from causalprism_dash.effects.balance import balance
from causalprism_dash.effects.estimator import Estimator, Tally, effect_of, influence

MOST_INFLUENTIAL = 10
#: A standardised difference that matters, if it is also more than chance would leave.
IMBALANCE = 0.1


@dataclass(frozen=True, eq=False)
class Support:
    """``effective_*`` is how many equally weighted rows would be as precise as an arm's weighted ones.

    ``trimmed`` counts the rule's rows that lack overlap, among all the study's rows. ``balance`` has each covariate's
    standardised difference before and after weighting, worst after weighting first. ``without_influential`` is the
    estimate once the ``influential`` rows that move it most are left out.
    """

    treated: int
    control: int
    effective_treated: float
    effective_control: float
    trimmed: int
    trimmed_share: float
    balance: pd.DataFrame
    imbalanced: list[str]
    influential: int
    without_influential: float


def support(estimator: Estimator, tally: Tally, covered: np.ndarray) -> Support:
    sample, rows = estimator.sample, tally.rows
    weights, treated = estimator.arm_weights[rows], sample.treated[rows]
    effective = np.bincount(treated, weights) ** 2 / np.bincount(treated, weights**2)
    table = balance(sample, rows, estimator.arm_weights)
    table = table.sort_values("after", key=np.abs, ascending=False, kind="stable", ignore_index=True)
    # Dependent rows say less about balance, as they do about the effect.
    chance = np.sqrt(np.sum(1 / effective) * len(rows) / len(tally.units)) * -ndtri(0.005 / max(len(table), 1))
    count = int(np.clip(len(rows) // 100, 1, MOST_INFLUENTIAL))
    terms = estimator.terms.take(rows, axis=0)
    strongest = np.argpartition(np.abs(terms @ influence(tally.totals)), -count)[-count:]
    trimmed = int(np.count_nonzero(covered & ~estimator.scores.overlapping)) if estimator.target == "trimmed" else 0
    return Support(
        treated=int(treated.sum()),
        control=int((~treated).sum()),
        effective_treated=float(effective[1]),
        effective_control=float(effective[0]),
        trimmed=trimmed,
        trimmed_share=trimmed / np.count_nonzero(covered),
        balance=table,
        imbalanced=table["covariate"][table["after"].abs() > max(IMBALANCE, chance)].tolist(),
        influential=count,
        without_influential=effect_of(tally.totals - terms[strongest].sum(axis=0)),
    )
