"""Do the predicted effects beat "the same for everyone" on rows that did not train them?"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from causalprism_dash.effects.estimate import Estimate, Z

if TYPE_CHECKING:
    from causalprism_dash.study import Study

#: Each row checks its own fold and trains the others, so the noise of every pair of rows counts twice. Whatever
#: measures the ranking has its standard error widened by this.
REUSE = np.sqrt(2)
GROUPS = 5
SHARES = np.linspace(0, 1, 21)


@dataclass(frozen=True, eq=False)
class Witnesses:
    """The rows whose doubly robust scores can judge a prediction: usable, and with counterparts in the other arm."""

    positions: np.ndarray
    scores: np.ndarray
    weights: np.ndarray
    propensity: np.ndarray
    folds: np.ndarray
    clusters: np.ndarray | None

    @classmethod
    def of(cls, study: Study) -> Witnesses:
        sample, scores = study.sample, study.scores
        used = scores.overlapping
        return cls(
            sample.positions[used],
            scores.values[used],
            sample.weights[used] / sample.weights[used].mean(),
            scores.propensity[used],
            scores.folds[used],
            None if sample.clusters is None else sample.clusters[used],
        )

    def error_of_sum(self, terms: np.ndarray) -> float:
        """The standard error of a sum over the rows."""
        terms = terms - terms.mean()
        if self.clusters is not None:
            terms = np.bincount(self.clusters, terms)[np.bincount(self.clusters) > 0]
        return float(np.sqrt(terms @ terms * len(terms) / max(len(terms) - 1, 1)))

    def estimate(self, value: float, se: float) -> Estimate:
        return Estimate(float(value), float(value - Z * se), float(value + Z * se), se, len(self.scores), "held out")


@dataclass(frozen=True, eq=False, repr=False)
class Check:
    """The held-out check of individual effects. Every interval is at 95%.

    Attributes:
        slope: How much the observed effect rises per unit of predicted effect: 1 if the predictions are calibrated,
            and 0 if they tell nothing.
        calibration: The predicted and the observed effect in each fifth of the rows, by predicted effect.
        qini: The benefit per row, beyond treating as many at random, of treating the best-ranked ``share``.
        qini_area: The area under that curve.
    """

    slope: Estimate
    calibration: pd.DataFrame
    qini: pd.DataFrame
    qini_area: Estimate

    @property
    def varies(self) -> bool:
        """Whether the held-out rows confirm that the effect differs as predicted."""
        return self.slope.low > 0

    @property
    def is_flat(self) -> bool:
        """Whether every case has the same predicted effect, which leaves no ranking to check."""
        return self.slope.value == 0 and self.slope.se == 0

    @property
    def verdict(self) -> str:
        if self.is_flat:
            return "The models find no sign that the effect differs between cases, so they give all the same one."
        if not self.varies:
            return "Held-out rows do not confirm that the effect differs between cases: the ranking may be noise."
        size = ", though by less than predicted" if self.slope.high < 1 else ""
        return f"Held-out rows confirm that the effect differs between cases{size}."

    def __repr__(self) -> str:
        return f"{self.verdict}\nCalibration slope {self.slope}\nQini area {self.qini_area}"


def check_effects(study: Study, held_out: np.ndarray) -> Check:
    """Rows are compared within their fold only, since each fold has a model of its own."""
    rows = Witnesses.of(study)
    predicted = held_out[rows.positions]
    ranks = pd.Series(study.roles.sign * predicted).groupby(rows.folds)
    sizes = ranks.transform("size").to_numpy()
    before = (ranks.rank(method="min", ascending=False).to_numpy() - 1) / sizes
    through = ranks.rank(method="max", ascending=False).to_numpy() / sizes
    excess = study.roles.sign * (rows.scores - np.average(rows.scores, weights=rows.weights))

    def beyond_random(chosen: np.ndarray) -> Estimate:
        terms = rows.weights * (chosen - np.average(chosen, weights=rows.weights)) * excess / len(excess)
        return rows.estimate(terms.sum(), REUSE * rows.error_of_sum(terms))

    curve = [beyond_random(((share - before) / (through - before)).clip(0, 1)) for share in SHARES]
    qini = pd.DataFrame([(at.value, at.low, at.high) for at in curve], columns=["gain", "low", "high"])
    qini.insert(0, "share", SHARES)
    place = (before + through) / 2
    groups = (GROUPS * (1 - place if study.roles.sign > 0 else place)).astype(int)
    return Check(_slope(rows, predicted), _calibration(rows, predicted, groups), qini, beyond_random(1 - place))


def _slope(rows: Witnesses, predicted: np.ndarray) -> Estimate:
    """The best linear predictor of Chernozhukov, Demirer, Duflo and Fernández-Val (2018), with a level per fold."""
    weights = rows.weights * rows.propensity * (1 - rows.propensity)
    totals = np.bincount(rows.folds, weights).clip(min=1e-300)
    x, y = (
        values - (np.bincount(rows.folds, weights * values) / totals)[rows.folds] for values in (predicted, rows.scores)
    )
    spread = weights @ x**2
    if spread <= 1e-18 * (weights @ y**2):
        return rows.estimate(0, 0.0)
    slope = weights @ (x * y) / spread
    return rows.estimate(slope, REUSE * rows.error_of_sum(weights * x * (y - slope * x)) / spread)


def _calibration(rows: Witnesses, predicted: np.ndarray, groups: np.ndarray) -> pd.DataFrame:
    records = []
    for group in np.unique(groups):
        shares = rows.weights * (groups == group) / rows.weights[groups == group].sum()
        mean = shares @ rows.scores
        seen = rows.estimate(mean, REUSE * rows.error_of_sum(shares * (rows.scores - mean)))
        records.append((group + 1, shares @ predicted, seen.value, seen.low, seen.high, int((groups == group).sum())))
    return pd.DataFrame(records, columns=["group", "predicted", "observed", "low", "high", "rows"])
