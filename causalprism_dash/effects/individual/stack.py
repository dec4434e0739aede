"""Fit each learner once per fold, and blend the learners by their loss on rows that they did not see."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.optimize import nnls

from causalprism_dash.effects.individual.rows import Learner, Model, Rows, as_effect
from causalprism_dash.errors import CausalPrismError
from causalprism_dash.work import Work, one_blas_thread

ROWS_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class Stack:
    """Per fold: the models that did not see it, their weights, and a constant that removes their average bias.

    ``losses`` holds each learner's held-out loss, and ``level_variance`` the squared standard error of the constant.
    """

    names: list[str]
    models: list[list[Model]]
    weights: np.ndarray
    shifts: np.ndarray
    losses: np.ndarray
    level_variance: float

    def predict(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each fold's effect for each row, and the variance of their mean.

        The variance adds a jackknife over the folds, which sees noise, to the learners' disagreement, which sees bias.
        """
        with one_blas_thread():
            parts = [self._predict(part) for part in np.array_split(x, len(x) // ROWS_AT_ONCE + 1)]
        effects, disagreement = (np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True))
        return effects, (len(effects) - 1) * effects.var(axis=0) + disagreement + self.level_variance

    def _predict(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shares = self.weights.mean(axis=0)
        each = np.zeros((*self.weights.shape, len(x)))
        for learner in np.flatnonzero(shares) if len(x) else ():
            each[:, learner] = [as_effect(models[learner](x)) for models in self.models]
        by_learner = each.mean(axis=0)
        effects = np.einsum("fl,flr->fr", self.weights, each) + self.shifts[:, None]
        return effects, shares @ (by_learner - shares @ by_learner) ** 2


def fit_stack(
    of_outcomes: Mapping[str, Learner],
    of_effects: Mapping[str, Learner],
    rows: Rows,
    folds: np.ndarray,
    seed: int,
    work: Work,
) -> Stack:
    """Models of the outcome go first, since the better it is predicted, the less noise hides the effect."""
    middle = 0.8 * len(of_outcomes) / (len(of_outcomes) + 0.8 * len(of_effects))
    with one_blas_thread():
        models, outcomes = _cross_fit(of_outcomes, rows, folds, seed, work.part(0, middle))
        rows = replace(rows, fitted=_blend_outcomes([rows.fitted, *outcomes], rows))
        more, direct = _cross_fit(of_effects, rows, folds, seed, work.part(middle, 1))
    effects = np.array([*map(as_effect, outcomes), *direct])
    weights, shifts = [], []
    for fold in range(folds.max() + 1):
        others, theirs = rows.take(folds != fold), effects[:, folds != fold]
        centred = theirs + np.array([[others.level(effect)] for effect in theirs])
        weights.append(_convex(centred * others.surprise, others.residual, others.weights))
        shifts.append(others.level(weights[-1] @ theirs))
    errors = rows.residual - rows.surprise * effects
    pull = rows.weights * rows.surprise
    left = rows.residual - rows.surprise * (np.mean(weights, axis=0) @ effects + np.mean(shifts))
    return Stack(
        [*of_outcomes, *of_effects],
        [list(of_fold) for of_fold in zip(*models, *more, strict=True)],
        np.array(weights),
        np.array(shifts),
        np.average(errors**2, axis=1, weights=rows.weights),
        float(np.sum((pull * left) ** 2) / (pull @ rows.surprise) ** 2),
    )


def _cross_fit(
    learners: Mapping[str, Learner], rows: Rows, folds: np.ndarray, seed: int, work: Work
) -> tuple[list[list[Model]], list[np.ndarray]]:
    """Per learner, its model for each fold and its held-out predictions."""
    models, predictions = [], []
    back = np.argsort(np.argsort(folds, kind="stable"))
    for place, (name, learner) in enumerate(learners.items()):
        stage = work.part(place / len(learners), (place + 1) / len(learners))
        fitted = stage.map(partial(_fit_fold, learner, rows, folds, seed), range(folds.max() + 1), f"Fitting: {name}")
        models.append([model for model, _ in fitted])
        predictions.append(np.concatenate([held for _, held in fitted])[back])
        if not np.isfinite(predictions[-1]).all():
            raise CausalPrismError(f'The learner "{name}" predicted missing or infinite values. Use another learner.')
    return models, predictions


def _fit_fold(learner: Learner, rows: Rows, folds: np.ndarray, seed: int, fold: int) -> tuple[Model, np.ndarray]:
    with one_blas_thread():
        model = learner(rows.take(folds != fold), (seed * 16 + fold) % 2**31)
        return model, model(rows.x[folds == fold])


def _blend_outcomes(candidates: list[np.ndarray], rows: Rows) -> np.ndarray:
    arms = np.array(candidates).transpose(2, 0, 1)
    own = (~rows.treated, rows.treated)
    blends = (_convex(arm[:, at], rows.outcome[at], rows.weights[at]) @ arm for arm, at in zip(arms, own, strict=True))
    return np.column_stack(list(blends))


def _convex(predictions: np.ndarray, target: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weights, none negative and adding up to 1, whose blend is nearest the target."""
    errors = (predictions - target) * np.sqrt(weights)
    errors /= np.linalg.norm(errors, axis=1).min() or 1
    # The best blend's direction minimises |errors x|^2 + (sum(x) - 1)^2; only its length has to be put right.
    shares = nnls(np.vstack([errors.T, np.ones(len(errors))]), np.append(np.zeros(len(target)), 1))[0]
    return shares / shares.sum()
