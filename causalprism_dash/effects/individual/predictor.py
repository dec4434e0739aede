"""From a study to a stack of learners that speaks in the outcome's own units."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from causalprism_dash.effects.encoding import Encoder
from causalprism_dash.effects.individual import gaussian, index, residual
from causalprism_dash.effects.individual.boxes import Boxes
from causalprism_dash.effects.individual.given import OnScores, PerArm
from causalprism_dash.effects.individual.rows import Learner, Rows
from causalprism_dash.effects.individual.settings import NetworkSettings
from causalprism_dash.effects.individual.stack import Stack, fit_stack
from causalprism_dash.effects.learners.given import require_learner, seeded
from causalprism_dash.errors import CausalPrismError, listing, require_choice
from causalprism_dash.work import Work

if TYPE_CHECKING:
    from causalprism_dash.study import Study

CONSTANT = "same for everyone"
FEWEST_BOOSTED_ROWS = 100
#: A level needs this many rows, or in a short table this share of them. With fewer, a learner only fits their noise.
FEWEST_ROWS, LEAST_SHARE = 10, 0.02


@dataclass(frozen=True, eq=False)
class Predictor:
    """``used`` marks the encoder's features that the stack reads. No effect exceeds ``limit``, the outcome's range."""

    encoder: Encoder
    used: np.ndarray
    stack: Stack
    scale: float
    limit: float

    def by_fold(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each fold's effect for each encoded row, and the standard error of their mean."""
        effects, variance = self.stack.predict(x[:, self.used])
        return (self.scale * effects).clip(-self.limit, self.limit), self.scale * np.sqrt(variance)

    def learners(self) -> pd.DataFrame:
        weights, losses = self.stack.weights.mean(axis=0), self.scale**2 * self.stack.losses
        table = pd.DataFrame({"learner": self.stack.names, "weight": weights, "held_out_loss": losses})
        return table.sort_values("weight", ascending=False, kind="stable", ignore_index=True)


def fit_predictor(study: Study, learner: Any, options: dict[str, Any], work: Work) -> Predictor:
    sample = study.sample
    if not len(study.covariates):
        raise CausalPrismError("The study has no covariates, so no row's effect can differ. Use study.effect().")
    x = sample.encoded(np.arange(len(sample)))
    used = _common(x)
    learners = _learners(learner, options, len(sample), int(used.sum()), study.roles.seed, work)
    scores, mean, scale = study.scores, sample.outcome.mean(), float(sample.outcome.std())
    rows = Rows(
        x if used.all() else x[:, used],
        sample.treated,
        (sample.outcome - mean) / scale,
        sample.weights / sample.weights.mean(),
        scores.propensity,
        (np.column_stack([scores.fitted_control, scores.fitted_treated]) - mean) / scale,
    )
    stack = fit_stack(*learners, rows, scores.folds, study.roles.seed, work)
    return Predictor(sample.encoder, used, stack, scale, float(np.ptp(sample.outcome)))


def _common(x: np.ndarray) -> np.ndarray:
    """The features that set more than a few rows apart or, if none does, all of them."""
    apart = np.minimum((x > x.min(axis=0)).sum(axis=0), (x < x.max(axis=0)).sum(axis=0))
    common = apart >= min(FEWEST_ROWS, LEAST_SHARE * len(x))
    return common if common.any() else ~common


def _learners(
    learner: Any, options: dict[str, Any], rows: int, width: int, seed: int, work: Work
) -> tuple[dict[str, Learner], dict[str, Learner]]:
    """The learners of the outcome, and those of the effect."""
    if isinstance(learner, str):
        require_choice("learner", learner, ("auto", "cfrnet"))
    if learner == "cfrnet":
        return {"cfrnet": _network(options, work)}, {}
    if options:
        raise CausalPrismError(f'Only learner="cfrnet" takes options, and {listing(options)} was given.')
    if learner != "auto":
        require_learner("learner", learner)
        if hasattr(learner, "predict_proba"):
            raise CausalPrismError(
                f"{type(learner).__name__} is a classifier, but effects are numbers. Use a regressor."
            )
        name, regressor = type(learner).__name__, seeded(learner, seed)
        per_arm, on_scores = partial(PerArm, regressor), partial(OnScores, regressor)
        return {f"{name} per arm": per_arm}, {CONSTANT: residual.Constant, f"{name} on scores": on_scores}
    of_outcomes: dict[str, Learner] = {}
    of_effects: dict[str, Learner] = {CONSTANT: residual.Constant, "sparse additive": residual.Additive}
    if rows <= gaussian.MOST_ROWS:
        of_outcomes["Gaussian process"] = gaussian.GaussianProcess
    if width <= index.MOST_COLUMNS:
        of_outcomes["single index"] = index.SingleIndex
    if rows >= FEWEST_BOOSTED_ROWS:
        of_effects |= {"boosted trees": residual.Boosted, "boosted rules": Boxes}
    return of_outcomes, of_effects


def _network(options: dict[str, Any], work: Work) -> Learner:
    settings = NetworkSettings.of(options)
    try:
        from causalprism_dash.effects.individual.cfrnet import CFRNet
    except ImportError:
        raise CausalPrismError(
            'learner="cfrnet" needs jax and optax. Install them with: pip install "causalprism-dash[neural]". '
            'Or use learner="auto", which needs nothing more.'
        ) from None
    return partial(CFRNet, settings, work.within_map())
