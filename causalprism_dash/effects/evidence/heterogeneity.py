"""One test of whether effects differ at all."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from causalprism_dash.effects.estimate import LEVEL
from causalprism_dash.effects.estimator import Estimator


@dataclass(frozen=True)
class Heterogeneity:
    """The slope of held-out effects on predicted ones: 1 if the predictions are right, 0 if they say nothing."""

    slope: float
    se: float
    p_value: float
    rows: int

    @property
    def effects_differ(self) -> bool:
        return self.p_value < 1 - LEVEL


def heterogeneity(estimator: Estimator, predicted: np.ndarray) -> Heterogeneity:
    """A one-sided test on the estimator's rows, of which the ``predicted`` effects must know nothing."""
    sample, scores, rows = estimator.sample, estimator.scores, np.flatnonzero(estimator.usable)
    weights = scores.precisions(sample, rows)
    guess, seen = (values[rows] - np.average(values[rows], weights=weights) for values in (predicted, scores.values))
    spread = weights @ guess**2
    if np.ptp(predicted[rows]) == 0 or not seen.any():
        return Heterogeneity(0.0, np.inf, 1.0, len(rows))
    # The error is worked out as if the slope were 0, which keeps the test's level when few rows carry the prediction.
    pulls = weights * guess * seen / spread
    if sample.clusters is not None:
        pulls = np.bincount(np.unique(sample.clusters[rows], return_inverse=True)[1], pulls)
    slope, se = float(pulls.sum()), float(np.sqrt(pulls @ pulls))
    return Heterogeneity(slope, se, float(stdtr(len(pulls) - 1, -slope / se)), len(rows))
