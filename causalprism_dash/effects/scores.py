"""Cross-fitted predictions and doubly robust scores: computed once, and behind every estimate."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from causalprism_dash.effects import leaks, overlap
from causalprism_dash.effects.sample import Sample
from causalprism_dash.work import Work, one_blas_thread

FOLDS = 5


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """One entry for each row of the sample. No row's predictions come from a model that saw its fold.

    The mean of ``values`` over any rows estimates their average effect.
    """

    propensity: np.ndarray
    fitted_treated: np.ndarray
    fitted_control: np.ndarray
    values: np.ndarray
    folds: np.ndarray
    overlapping: np.ndarray

    @classmethod
    def of(
        cls, sample: Sample, propensity: np.ndarray, treated: np.ndarray, control: np.ndarray, folds: np.ndarray
    ) -> Scores:
        """The scores that follow from predictions of the treatment, and of the outcome in each arm."""
        surprise = sample.outcome - np.where(sample.treated, treated, control)
        values = treated - control + surprise / np.where(sample.treated, propensity, propensity - 1)
        return cls(propensity, treated, control, values, folds, overlap.overlapping(propensity))

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> Scores:
        return cls(*(frame[field.name].to_numpy() for field in fields(cls)))

    def precisions(self, sample: Sample, rows: np.ndarray) -> np.ndarray:
        """How much these rows' scores count when they are compared: less, the more foreseeable the treatment."""
        return sample.weights[rows] * self.propensity[rows] * (1 - self.propensity[rows])

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({field.name: getattr(self, field.name) for field in fields(self)})


def fit_scores(
    sample: Sample, seed: int, work: Work, propensity_learner: Any = None, outcome_learner: Any = None
) -> Scores:
    """Fit the outcome and the treatment, by the default learners where none is given."""
    from causalprism_dash.effects.learners.default import DefaultLearners
    from causalprism_dash.effects.learners.given import cross_predict

    work.step(0, "Checking the covariates")
    with one_blas_thread():
        leaks.refuse_copies(sample)
        shares = sample.shuffled_shares(np.random.default_rng([seed, 0]))
        folds = np.unique((shares * FOLDS).astype(int), return_inverse=True)[1]
        default = DefaultLearners(sample, folds, seed)
        if outcome_learner is None:
            treated, control = default.outcomes(work.part(0.1, 0.7))
        else:
            treated, control = (
                cross_predict(outcome_learner, sample, sample.outcome, arm, folds, seed, work.part(start, start + 0.3))
                for arm, start in ((sample.treated, 0.1), (~sample.treated, 0.4))
            )
        if sample.known_propensity is not None:
            return Scores.of(sample, sample.known_propensity, treated, control, folds)
        if propensity_learner is None:
            propensity = default.propensity(control, work.part(0.7, 1))
        else:
            arms, everyone = sample.treated.astype(int), np.ones(len(sample), dtype=bool)
            propensity = cross_predict(propensity_learner, sample, arms, everyone, folds, seed, work.part(0.7, 1))
    leaks.refuse_separation(sample, propensity)
    return Scores.of(sample, overlap.bounded(propensity), treated, control, folds)
