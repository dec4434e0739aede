"""A single-index model: one risk score for both arms, and a curve of that score for each arm.

Effects often follow a patient's baseline risk. Where they do, this learns the score from all rows and needs only a few
numbers from the smaller arm.
"""

from __future__ import annotations

import numpy as np
from numpy.polynomial import hermite_e

from causalprism_dash.effects.individual.rows import Rows

MOST_ROWS, MOST_COLUMNS = 6_000, 300
MOST_DEGREE, ROWS_PER_DEGREE = 6, 15
STEPS = 12
#: A curve is held level this many standard deviations past the scores that it has seen.
MARGIN = 1.0
#: Nor may it pass the outcomes that were seen by more than this share of their range.
OVERSHOOT = 0.25


class SingleIndex:
    def __init__(self, rows: Rows, seed: int) -> None:
        rows = rows.at_most(MOST_ROWS, seed)
        self.arms = [np.flatnonzero(~rows.treated), np.flatnonzero(rows.treated)]
        beyond = OVERSHOOT * np.ptp(rows.outcome)
        self.bounds = rows.outcome.min() - beyond, rows.outcome.max() + beyond
        self.direction = self._first_direction(rows)
        precision = np.ones(len(self.direction))
        for _ in range(STEPS):
            self._fit_curves(rows)
            precision = self._turn(rows, precision)
        self._fit_curves(rows)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        score = x @ self.direction - self.centre
        return np.column_stack(
            [hermite_e.hermeval(score.clip(*span), curve) for curve, span in zip(self.curves, self.spans, strict=True)]
        ).clip(*self.bounds)

    def _first_direction(self, rows: Rows) -> np.ndarray:
        """The ridge slopes of the arm in which they explain more."""
        found = []
        for arm in filter(len, self.arms):
            x, y = rows.x[arm] - rows.x[arm].mean(axis=0), rows.outcome[arm]
            slopes = np.linalg.solve(x.T @ x + (1 + x.shape[1]) * np.eye(x.shape[1]), x.T @ y)
            found.append((slopes @ (x.T @ y), slopes))
        return max(found, key=lambda pair: pair[0])[1]

    def _fit_curves(self, rows: Rows) -> None:
        """Standardise the score, and give each arm the polynomial of it that has the best BIC.

        The errors are leave-one-out, or else a polynomial would swing wildly to pass through a few outlying rows.
        """
        self.direction = self.direction / max((rows.x @ self.direction).std(), 1e-12)
        self.centre = (rows.x @ self.direction).mean()
        score = rows.x @ self.direction - self.centre
        self.curves, self.spans = [], []
        for arm in self.arms:
            root = np.sqrt(rows.weights[arm])
            basis = hermite_e.hermevander(score[arm], min(MOST_DEGREE, 1 + len(arm) // ROWS_PER_DEGREE))
            q, r = np.linalg.qr(basis * root[:, None])
            target = rows.outcome[arm] * root
            explained = q.T @ target
            errors = (target[:, None] - np.cumsum(q * explained, axis=1)) / (1 - np.cumsum(q**2, axis=1)).clip(1e-6)
            left = np.maximum(np.sum(errors**2, axis=0), 1e-9)
            terms = 1 + int(np.argmin(len(arm) * np.log(left) + np.log(len(arm)) * np.arange(len(left))))
            self.curves.append(np.linalg.lstsq(r[:terms, :terms], explained[:terms], rcond=1e-8)[0])
            seen = score if terms <= 2 else score[arm]
            self.spans.append((seen.min() - MARGIN, seen.max() + MARGIN))

    def _turn(self, rows: Rows, precision: np.ndarray) -> np.ndarray:
        """One Gauss-Newton step of the direction, under a prior that learns which covariates matter (MacKay 1992)."""
        score = rows.x @ self.direction - self.centre
        slopes, errors = [], []
        for arm, curve in zip(self.arms, self.curves, strict=True):
            root = np.sqrt(rows.weights[arm])[:, None]
            slope = hermite_e.hermeval(score[arm], hermite_e.hermeder(curve))[:, None] * rows.x[arm] * root
            q = np.linalg.qr(hermite_e.hermevander(score[arm], len(curve) - 1) * root)[0]
            slopes.append(slope - q @ (q.T @ slope))
            errors.append((rows.outcome[arm] - hermite_e.hermeval(score[arm], curve)) * root[:, 0])
        slope, error = np.vstack(slopes), np.concatenate(errors)
        noise = max(np.mean(error**2), 1e-6)
        covariance = np.linalg.inv(slope.T @ slope / noise + np.diag(precision))
        # The curves absorb the score's scale, so only the data can turn it: the step must not shrink it instead.
        step = covariance @ (slope.T @ error / noise - precision * self.direction)
        along = covariance @ (rows.x.T @ score)
        if along @ (rows.x.T @ score) > 0:
            step -= along * (step @ (rows.x.T @ score)) / (along @ (rows.x.T @ score))
            covariance -= np.outer(along, along) / (along @ (rows.x.T @ score))
        self.direction = self.direction + step
        known = (1 - precision * covariance.diagonal()).clip(1e-6, 1)
        return (known / (self.direction**2 + 1e-12)).clip(1e-2, 1e6)
