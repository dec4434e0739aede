"""Cross-fitted predictions by a user's own scikit-learn learners."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from causalprism_dash.effects.sample import Sample
from causalprism_dash.errors import CausalPrismError
from causalprism_dash.work import Work


def cross_predict(
    learner: Any, sample: Sample, target: np.ndarray, among: np.ndarray, folds: np.ndarray, seed: int, work: Work
) -> np.ndarray:
    """Predict each row's target from the rows ``among`` that are in other folds. Classifiers give probabilities."""
    from sklearn.base import is_classifier

    if is_classifier(learner) and not np.isin(target, (0, 1)).all():
        raise CausalPrismError(
            f"{type(learner).__name__} is a classifier, but the outcome is numeric. Use a regressor."
        )
    learner = seeded(learner, seed)
    matrix = sample.encoder.transform(sample.covariates)
    matrix = matrix if matrix.size else np.zeros((len(sample), 1))
    held = [folds == fold for fold in range(folds.max() + 1)]
    fit_fold = partial(_fit_fold, learner, matrix, target, sample.weights, among)
    predictions = np.empty(len(sample))
    for rows, values in zip(held, work.map(fit_fold, held, f"Fitting {type(learner).__name__}"), strict=True):
        predictions[rows] = values
    if not np.isfinite(predictions).all():
        raise CausalPrismError(f"{type(learner).__name__} predicted missing or infinite values. Use another learner.")
    return predictions


def seeded(learner: Any, seed: int) -> Any:
    """A copy of the learner that takes ``seed`` wherever the user set none."""
    from sklearn.base import clone

    unseeded = [name for name, value in learner.get_params().items() if name.endswith("random_state") and value is None]
    return clone(learner).set_params(**dict.fromkeys(unseeded, seed))


def require_learner(option: str, learner: Any) -> None:
    if not all(hasattr(learner, method) for method in ("fit", "predict", "get_params")):
        raise CausalPrismError(f"{option} must be a scikit-learn estimator, not a {type(learner).__name__}.")


def _fit_fold(
    learner: Any, matrix: np.ndarray, target: np.ndarray, weights: np.ndarray, among: np.ndarray, held: np.ndarray
) -> np.ndarray:
    from sklearn.base import clone, is_classifier
    from sklearn.utils.validation import has_fit_parameter

    training = among & ~held
    if np.ptp(target[training]) == 0:
        return np.full(held.sum(), target[training][0])
    weighted = np.ptp(weights) > 0 and has_fit_parameter(learner, "sample_weight")
    options = {"sample_weight": weights[training] / weights.mean()} if weighted else {}
    model = clone(learner).fit(matrix[training], target[training], **options)
    if is_classifier(model) and not hasattr(model, "predict_proba"):
        raise CausalPrismError(f"{type(model).__name__} gives no probabilities. Use a classifier with predict_proba.")
    return model.predict_proba(matrix[held])[:, 1] if is_classifier(model) else model.predict(matrix[held])
