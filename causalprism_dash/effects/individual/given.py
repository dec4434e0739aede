"""A user's scikit-learn regressor, put to work in two ways."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from causalprism_dash.effects.individual.rows import Rows, as_effect


class PerArm:
    """One copy of the regressor for each arm's outcome."""

    def __init__(self, regressor: Any, rows: Rows, seed: int) -> None:
        arms = (rows.take(~rows.treated), rows.take(rows.treated))
        self.models = [_fitted(regressor, arm.x, arm.outcome, arm.weights) for arm in arms]

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return np.column_stack([model.predict(x) for model in self.models])


class OnScores:
    """The regressor on doubly robust scores."""

    def __init__(self, regressor: Any, rows: Rows, seed: int) -> None:
        scores = as_effect(rows.fitted) + rows.error * rows.surprise / (rows.propensity * (1 - rows.propensity))
        self.model = _fitted(regressor, rows.x, scores, rows.weights)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return np.ravel(self.model.predict(x))


def _fitted(regressor: Any, x: np.ndarray, target: np.ndarray, weights: np.ndarray) -> Any:
    weighted = np.ptp(weights) > 0 and has_fit_parameter(regressor, "sample_weight")
    return clone(regressor).fit(x, target, **({"sample_weight": weights} if weighted else {}))
