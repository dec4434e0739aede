"""The same effect by four methods, and Simpson's paradox."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from causalprism_dash.effects.binning import Ranges
from causalprism_dash.effects.estimate import Estimate
from causalprism_dash.effects.estimator import Estimator, TooFewRows
from causalprism_dash.effects.matching import match

NAIVE, WEIGHTING, MATCHING, DOUBLY_ROBUST = "naive", "weighting", "matching", "doubly robust"
ROWS_PER_STRATUM = 40
MOST_ROWS = 200_000


@dataclass(frozen=True, eq=False)
class Agreement:
    """Each method's estimate with its own 95% interval. Matching is absent where too few pairs can be made.

    ``dissenting`` names the adjusted methods that lie further from the doubly robust one than their errors allow.
    ``simpson`` names the covariate that most explains it, where the naive difference has the opposite sign.
    """

    estimates: dict[str, Estimate]
    dissenting: list[str]
    simpson: str | None

    @property
    def table(self) -> pd.DataFrame:
        rows = [(method, each.value, each.low, each.high, each.rows) for method, each in self.estimates.items()]
        return pd.DataFrame(rows, columns=["method", "effect", "low", "high", "rows"])


def agreement(estimator: Estimator, covered: np.ndarray, seed: int) -> Agreement:
    sample, scores, usable = estimator.sample, estimator.scores, estimator.usable & covered
    # With one chance of treatment for everyone, weighting gives the plain difference of means.
    unadjusted = replace(scores, propensity=np.full(len(sample), 0.5))
    estimates = {
        NAIVE: Estimator(sample, unadjusted, "all", "ipw", usable).estimate(),
        WEIGHTING: Estimator(sample, scores, "all", "ipw", usable).estimate(),
    }
    with suppress(TooFewRows):
        estimates[MATCHING] = match(
            sample, scores.propensity, usable, pd.RangeIndex(sample.positions[-1] + 1), None, seed
        ).estimate
    robust = estimates[DOUBLY_ROBUST] = Estimator(sample, scores, "all", "dr", usable).estimate()
    # Matching speaks for other rows, so a tenth of the effect is allowed on top of the errors.
    dissenting = [
        method
        for method, each in estimates.items()
        if method != NAIVE
        and abs(each.value - robust.value) > 2.5 * np.hypot(each.se, robust.se) + abs(robust.value) / 10
    ]
    naive = estimates[NAIVE]
    flipped = naive.value * robust.value < 0 and abs(naive.value - robust.value) > 2 * robust.se
    simpson = _strongest_confounder(estimator, np.flatnonzero(usable), np.sign(robust.value)) if flipped else None
    return Agreement(estimates, dissenting, simpson)


def _strongest_confounder(estimator: Estimator, rows: np.ndarray, sign: float) -> str | None:
    """The covariate that, held equal alone, takes the difference of means furthest towards the adjusted sign."""
    sample, rows = estimator.sample, rows[:: len(rows) // MOST_ROWS + 1]
    treated, weights = sample.treated[rows], sample.weights[rows]
    outcome = sample.outcome[rows] - estimator.centre
    differences = {}
    for bins, codes in zip(sample.binned.bins, sample.binned.codes, strict=True):
        strata = codes[rows].astype(np.intp)
        if isinstance(bins, Ranges):
            strata = -(-strata // max(1, len(np.unique(strata)) * ROWS_PER_STRATUM // len(rows)))
        surprise = (
            treated - (np.bincount(strata, weights * treated) / np.bincount(strata, weights).clip(1e-300))[strata]
        )
        if spread := np.sum(weights * surprise**2):
            differences[bins.column] = sign * np.sum(weights * surprise * outcome) / spread
    return max(differences, key=differences.__getitem__, default=None)
