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
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import expit, logit, ndtri

from causalprism_dash.effects.estimate import LEVEL, Ratio
from causalprism_dash.effects.estimator import Estimator, Tally
from causalprism_dash.effects.learners import additive
from causalprism_dash.effects.learners.basis import Basis, basis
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
        if not self.scale:
            return float(self.value != 0)
        # This solves share / sqrt(1 - share) = |value| / scale.
        ratio = abs(self.value) / self.scale
        return 2 * ratio / (ratio + math.sqrt(ratio**2 + 4))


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

    No model is refitted. The fitted outcome in each arm, and the log odds of treatment, are regressed on the
    covariates' slopes and bends. A covariate's strength follows from what those regressions would lose without it.
    """
    rows = np.sort(np.random.default_rng(0).permutation(np.flatnonzero(scores.overlapping))[:ROWS_FOR_BENCHMARKS])
    features = basis(sample.encoder, sample.covariates.take(rows))
    weights, treated = sample.weights[rows] / sample.weights[rows].sum(), sample.treated[rows]
    leftover, odds = residuals(sample, scores)[rows], logit(scores.propensity[rows])
    fitted = sample.outcome[rows] - leftover - sample.outcome.mean()
    lost = _losses(features, fitted, weights, treated) + _losses(features, fitted, weights, ~treated)
    centre, spread = weights @ odds, weights @ (odds - weights @ odds) ** 2
    on_treatment = [_share_of_weights(centre, spread, part) for part in _losses(features, odds, weights, weights > 0)]
    # Had the covariate been hidden, its part of the outcome would have been left over too.
    on_outcome = lost / (lost + weights @ leftover**2 + 1e-300)
    table = pd.DataFrame(
        {"covariate": sample.covariates.columns, "outcome_share": on_outcome, "treatment_share": on_treatment}
    )
    harm = table["outcome_share"] * table["treatment_share"] / (1 - table["treatment_share"])
    return table.iloc[np.argsort(-harm.to_numpy(dtype=float), kind="stable")].reset_index(drop=True)


def _losses(features: Basis, target: np.ndarray, weights: np.ndarray, among: np.ndarray) -> np.ndarray:
    """For each covariate, how much a regression's weighted squared error would grow without it."""
    products = additive.cross_products(features.lines, target, weights, np.flatnonzero(among))
    inverse = np.linalg.inv(products[:-1, :-1] + 1e-5 * weights[among].sum() * np.eye(len(features.lines)))
    coefficients, sources = inverse @ products[-1, :-1], pd.factorize(np.array(features.sources[:-1], dtype=object))[0]
    groups = (np.flatnonzero(sources == covariate) for covariate in range(sources.max(initial=-1) + 1))
    return np.array(
        [coefficients[own] @ np.linalg.solve(inverse[np.ix_(own, own)], coefficients[own]) for own in groups]
    )


def _share_of_weights(centre: float, spread: float, part: float) -> float:
    """The share of the weights' variance that comes from ``part`` of the log odds' variance, taking both as normal."""
    nodes, mass = hermegauss(20)
    mass /= mass.sum()
    chance = expit(centre + math.sqrt(max(spread - part, 0)) * nodes[:, None] + math.sqrt(max(part, 0)) * nodes)
    chance = chance.clip(1e-9, 1 - 1e-9)
    unaware = chance @ mass
    return float(
        np.clip(
            1 - (mass @ (1 / (unaware * (1 - unaware)))) / (mass @ (1 / (chance * (1 - chance))) @ mass), 0, NEARLY_ALL
        )
    )


def e_values(ratio: Ratio) -> tuple[float, float]:
    """The risk ratio with both treatment and outcome that a confounder needs to erase the estimate or interval."""
    nearest = 1 if ratio.low <= 1 <= ratio.high else ratio.low if ratio.value > 1 else ratio.high
    estimate, interval = (max(value, 1 / value) for value in (ratio.value, nearest))
    return estimate + math.sqrt(estimate * (estimate - 1)), interval + math.sqrt(interval * (interval - 1))


def residuals(sample: Sample, scores: Scores) -> np.ndarray:
    return sample.outcome - np.where(sample.treated, scores.fitted_treated, scores.fitted_control)


def balancing_weights(sample: Sample, scores: Scores) -> np.ndarray:
    return 1 / np.where(sample.treated, scores.propensity, scores.propensity - 1)
