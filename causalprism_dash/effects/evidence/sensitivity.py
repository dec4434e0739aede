"""How strong a hidden confounder must be to erase an effect.

The bounds are those of Chernozhukov, Cinelli, Newey, Sharma and Syrgkanis ("Long Story Short"). A confounder has two
strengths: the share of the outcome's leftover variance that it explains, and its share in the variance of the weights
that would remove all confounding. The E-value is VanderWeele and Ding's.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import ndtri

from causalprism_dash.effects.estimate import LEVEL, Ratio
from causalprism_dash.effects.estimator import Estimator, Tally
from causalprism_dash.effects.learners import additive
from causalprism_dash.effects.sample import Sample
from causalprism_dash.effects.scores import Scores
from causalprism_dash.errors import CausalPrismError

NEARLY_ALL = 0.9999
ROWS_FOR_BENCHMARKS = 30_000


class Bounds(NamedTuple):
    """The least and the greatest true effect, and a one-sided 95% limit for each that allows for chance too."""

    lower: float
    upper: float
    low: float
    high: float


@dataclass(frozen=True)
class Sensitivity:
    """A confounder of strengths ``y`` and ``d`` moves ``value`` by at most ``scale * sqrt(y * d / (1 - d))``.

    ``covariance`` is that of the estimates of ``value`` and ``scale``.
    """

    value: float
    scale: float
    covariance: tuple[tuple[float, float], tuple[float, float]]

    def bounds(self, outcome_share: float, treatment_share: float) -> Bounds:
        """The range of the effect under a hidden confounder of these strengths, at its most harmful."""
        if not (0 <= outcome_share <= 1 and 0 <= treatment_share < 1):
            raise CausalPrismError("A confounder's strengths are shares, from 0 to below 1 (0.05 for 5%).")
        strength = math.sqrt(outcome_share * treatment_share / (1 - treatment_share))
        lower, upper = self.value - strength * self.scale, self.value + strength * self.scale
        below, above = (
            math.sqrt(mix @ np.array(self.covariance) @ mix) for mix in np.array([[1, -strength], [1, strength]])
        )
        return Bounds(lower, upper, lower - float(ndtri(LEVEL)) * below, upper + float(ndtri(LEVEL)) * above)

    @property
    def robustness_value(self) -> float:
        """The strength, the same for outcome and treatment, that could bring the effect to zero."""
        return self._strength_to_reach("lower" if self.value > 0 else "upper")

    @property
    def robustness_of_interval(self) -> float:
        """The strength at which the effect could no longer be told from zero."""
        return self._strength_to_reach("low" if self.value > 0 else "high")

    def _strength_to_reach(self, end: str) -> float:
        def distance(share: float) -> float:
            return math.copysign(1, self.value) * getattr(self.bounds(share, share), end)

        if distance(0) <= 0:
            return 0.0
        return NEARLY_ALL if distance(NEARLY_ALL) > 0 else brentq(distance, 0, NEARLY_ALL)


def sensitivity(estimator: Estimator, tally: Tally) -> Sensitivity:
    sample, scores, rows = estimator.sample, estimator.scores, tally.rows
    shares, chance = sample.weights[rows] / sample.weights[rows].sum(), scores.propensity[rows]
    leftover, balancing = residuals(sample, scores)[rows] ** 2, balancing_weights(sample, scores)[rows] ** 2
    # This form is insensitive to small errors in the propensity, but in a few rows it can fall below zero.
    corrected = 2 / (chance * (1 - chance)) - balancing
    parts = np.array([scores.values[rows], leftover, corrected if shares @ corrected > 0 else balancing])
    value, noise, spread = means = parts @ shares
    scale = math.sqrt(noise * spread)
    errors = np.array([[1, 0, 0], [0, spread, noise]]) / [[1], [2 * scale or 1]] @ (parts - means[:, None]) * shares
    if sample.clusters is not None:
        errors = np.array([np.bincount(sample.clusters[rows], line) for line in errors])
    first, second = (errors @ errors.T).tolist()
    return Sensitivity(float(value), scale, (tuple(first), tuple(second)))


def covariate_strengths(sample: Sample, scores: Scores) -> pd.DataFrame:
    """How strong a confounder each covariate would be if it had not been measured, strongest first.

    No model is refitted. In each arm, the fitted outcome and the weights are regressed on the covariates' slopes and
    bends, and a covariate's strength is what that regression would lose without it.
    """
    rows = np.flatnonzero(scores.overlapping)
    rows = np.sort(np.random.default_rng(0).permutation(rows)[:ROWS_FOR_BENCHMARKS])
    lines, _, sources = additive.basis(sample.encoder, sample.covariates.take(rows))
    weights, treated = sample.weights[rows] / sample.weights[rows].sum(), sample.treated[rows]
    leftover, balancing = residuals(sample, scores)[rows], balancing_weights(sample, scores)[rows]
    fitted = sample.outcome[rows] - leftover - sample.outcome.mean()
    features = pd.Series(range(len(sources))).groupby(sources).groups
    losses = np.zeros((sample.covariates.shape[1], 2))
    for arm in (np.flatnonzero(treated), np.flatnonzero(~treated)):
        products = additive.cross_products(lines, fitted, weights, arm)
        signals = np.column_stack([products[-1, :-1], lines[:, arm] @ (weights * balancing)[arm]])
        inverse = np.linalg.inv(products[:-1, :-1] + 1e-5 * weights[arm].sum() * np.eye(len(lines)))
        coefficients = inverse @ signals
        for loss, name in zip(losses, sample.covariates.columns, strict=True):
            own = np.asarray(features[name])
            loss += np.sum(coefficients[own] * np.linalg.solve(inverse[np.ix_(own, own)], coefficients[own]), axis=0)
    # Had the covariate been hidden, its part of the outcome would have been left over too.
    outcome_share = losses[:, 0] / (losses[:, 0] + weights @ leftover**2 + 1e-300)
    treatment_share = (losses[:, 1] / (weights @ balancing**2)).clip(max=NEARLY_ALL)
    table = pd.DataFrame(
        {"covariate": sample.covariates.columns, "outcome_share": outcome_share, "treatment_share": treatment_share}
    )
    return table.iloc[np.argsort(-outcome_share * treatment_share / (1 - treatment_share))].reset_index(drop=True)


def e_values(ratio: Ratio) -> tuple[float, float]:
    """The risk ratio with both treatment and outcome that a confounder needs to erase the estimate, and its interval."""
    nearest = 1 if ratio.low <= 1 <= ratio.high else ratio.low if ratio.value > 1 else ratio.high
    estimate, interval = (max(value, 1 / value) for value in (ratio.value, nearest))
    return estimate + math.sqrt(estimate * (estimate - 1)), interval + math.sqrt(interval * (interval - 1))


def residuals(sample: Sample, scores: Scores) -> np.ndarray:
    return sample.outcome - np.where(sample.treated, scores.fitted_treated, scores.fitted_control)


def balancing_weights(sample: Sample, scores: Scores) -> np.ndarray:
    return 1 / np.where(sample.treated, scores.propensity, scores.propensity - 1)
