"""Cross-fitted predictions of treatment and outcome by the default learners."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.special import expit, logit

from causalprism_dash.effects.binning import Ranges
from causalprism_dash.effects.learners import additive, trees
from causalprism_dash.effects.learners.basis import CURVE, FREE, Basis, basis
from causalprism_dash.effects.sample import Sample
from causalprism_dash.work import Work, side_by_side

MOST_CURVED = 12
#: A chi-square over a column's few dozen bins that chance does not reach.
PLAINLY = 75
MOST_ROUNDS = 25
PATIENCE = 2
#: A round must cut the held-out loss by this share to count as progress.
PROGRESS = 1e-3


@dataclass(frozen=True, eq=False)
class Task:
    """One fold's boosting. ``starts`` has a line for each arm to predict, or one line if the arm is no feature."""

    codes: np.ndarray
    ordered: np.ndarray
    target: np.ndarray
    weights: np.ndarray
    logistic: bool
    treated: np.ndarray
    training: np.ndarray
    held: np.ndarray
    starts: np.ndarray


@dataclass(frozen=True, eq=False)
class DefaultLearners:
    """An additive model and then trees, fitted once for each fold on the other folds."""

    sample: Sample
    folds: np.ndarray
    seed: int

    def outcomes(self, work: Work) -> tuple[np.ndarray, np.ndarray]:
        """Each row's expected outcome if treated, and if not."""
        sample, share = self.sample, self.sample.treated.mean()
        families = self._basis.families
        # How a feature changes the effect is a family of its own: usually far sparser than how it changes the outcome.
        families = np.append(families, np.where(families == FREE, FREE, families + CURVE))
        starts = []
        for fold, (control, treated) in enumerate(self._training_products):
            products = _with_arm(control, -share) + _with_arm(treated, 1 - share)
            level, effect = additive.fit(products, families, (self.folds != fold).sum()).coefficients.reshape(2, -1)
            starts.append(np.array([level - share * effect, level + (1 - share) * effect]))
        target = sample.outcome if sample.yes_no else self._standard_outcome
        control, treated = self._boosted(starts, target, sample.yes_no, work, "Modelling the outcome")
        if sample.yes_no:
            return expit(treated), expit(control)
        mean, spread = sample.outcome.mean(), sample.outcome.std()
        return mean + spread * treated, mean + spread * control

    def propensity(self, prognosis: np.ndarray, work: Work) -> np.ndarray:
        """Each row's chance of treatment.

        What predicts the outcome is where a missed confounder does harm, so ``prognosis`` gets a last say.
        """
        starts = []
        for fold, (control, treated) in enumerate(self._training_products):
            products = control + treated
            # The last feature is the constant, so its products over the treated rows are those of the treatment.
            products[-1, :-1] = products[:-1, -1] = treated[-2, :-1]
            products[-1, -1] = treated[-2, -2]
            starts.append(additive.fit(products, self._basis.families, (self.folds != fold).sum()).coefficients[None])
        target = self.sample.treated.astype(float)
        (odds,) = self._boosted(starts, target, True, work, "Modelling who is treated")
        features = np.array([odds - odds.mean(), (prognosis - prognosis.mean()) / (prognosis.std() or 1)])
        return expit(odds + _logistic_shift(odds, features, target, self._weights, ridge=10))

    @cached_property
    def _basis(self) -> Basis:
        """Columns that plainly go with the outcome or the treatment get curves; the others are not worth the time."""
        sample = self.sample
        shares = np.maximum(*(sample.binned.explained(target) for target in (sample.outcome, sample.treated)))
        strongest = [place for place in np.argsort(-shares)[:MOST_CURVED] if shares[place] * len(sample) > PLAINLY]
        names = [sample.binned.bins[place].column for place in strongest]
        return basis(sample.encoder, sample.covariates, names, self._standard_outcome)

    @cached_property
    def _weights(self) -> np.ndarray:
        return self.sample.weights / self.sample.weights.mean()

    @cached_property
    def _standard_outcome(self) -> np.ndarray:
        return (self.sample.outcome - self.sample.outcome.mean()) / self.sample.outcome.std()

    @cached_property
    def _training_products(self) -> np.ndarray:
        """For each fold and arm, the cross products over that arm's rows in the other folds."""
        parts = 2 * self.folds + self.sample.treated
        rows = (np.flatnonzero(parts == part) for part in range(2 * self.folds.max() + 2))
        products = partial(additive.cross_products, self._basis.lines, self._standard_outcome, self._weights)
        own = np.array(list(side_by_side(products, rows, rows=len(parts))))
        own = own.reshape(-1, 2, *own.shape[1:])
        return np.subtract(own.sum(axis=0), own, out=own)

    def _boosted(
        self, coefficients: list[np.ndarray], target: np.ndarray, logistic: bool, work: Work, message: str
    ) -> np.ndarray:
        """Boost from each fold's additive fit, and keep the round that is best over all folds together."""
        binned, rng = self.sample.binned, np.random.default_rng([self.seed, 1])
        ordered = np.array([isinstance(bins, Ranges) for bins in binned.bins], dtype=bool)
        task = partial(Task, binned.codes, ordered, target, self._weights, logistic, self.sample.treated)
        starts = np.concatenate(coefficients).astype(np.float32) @ self._basis.lines
        tasks = [
            task(rng.permutation(np.flatnonzero(self.folds != fold)), np.flatnonzero(self.folds == fold), start)
            for fold, start in enumerate(np.split(starts, len(coefficients)))
        ]
        results = work.map(partial(_boost_fold, work=work.within_map()), tasks, message)
        rounds = range(max(len(losses) for losses, _ in results))
        best = min(rounds, key=lambda at: sum(losses[min(at, len(losses) - 1)] for losses, _ in results))
        predictions = np.empty((len(coefficients[0]), len(target)))
        for done, (_, stages) in zip(tasks, results, strict=True):
            predictions[:, done.held] = stages[min(best, len(stages) - 1)]
        return predictions


def _with_arm(products: np.ndarray, arm: float) -> np.ndarray:
    """One arm's cross products, once each feature is joined by itself times ``arm``."""
    gram, signal, total = products[:-1, :-1], products[:-1, -1:], products[-1:, -1:]
    return np.block(
        [[gram, arm * gram, signal], [arm * gram, arm**2 * gram, arm * signal], [signal.T, arm * signal.T, total]]
    )


def _boost_fold(task: Task, work: Work) -> tuple[list[float], list[np.ndarray]]:
    """The held-out loss and predictions after each round, until the loss stops falling."""
    training, held, arms = task.training, task.held, len(task.starts)
    own_arm = task.treated * (arms - 1)
    start = np.concatenate([task.starts[own_arm[training], training], task.starts[:, held].ravel()]).astype(float)
    target, weights = task.target[training], task.weights[training]
    if task.logistic:
        start = _as_log_odds(start, target, weights)
    codes, ordered = task.codes.take(np.concatenate([training, *[held] * arms]), axis=1), task.ordered
    if arms == 2:
        arm = np.concatenate([task.treated[training], np.repeat([False, True], len(held))])
        codes, ordered = np.vstack([codes, arm.astype(np.uint8)]), np.append(ordered, False)

    losses: list[float] = []
    stages = []
    rounds = trees.boost(codes, ordered, target, weights, start, task.logistic)
    factual, held_target, held_weights = (own_arm[held], np.arange(len(held))), task.target[held], task.weights[held]
    while True:
        stages.append(start[len(training) :].reshape(arms, -1).astype(np.float32))
        guess = stages[-1][factual]
        errors = np.logaddexp(0, guess) - held_target * guess if task.logistic else (held_target - guess) ** 2
        losses.append(float(np.sum(held_weights * errors)))
        stalled = len(losses) > PATIENCE and min(losses[-PATIENCE:]) > min(losses[:-PATIENCE]) * (1 - PROGRESS)
        if stalled or len(losses) > MOST_ROUNDS or not len(task.codes):
            return losses, stages
        work.step(0, "")
        start = next(rounds)


def _as_log_odds(index: np.ndarray, target: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Turn a linear fit of a yes/no target into log odds. It points the same way, so only its scale is refitted."""
    rows = slice(min(len(target), trees.ROWS_PER_TREE))
    base = np.full(len(index), logit((np.sum(weights * target) + 0.5) / (weights.sum() + 1)))
    scaled = (index - index[rows].mean()) / (index[rows].std() + 0.01)
    return base + _logistic_shift(base, scaled[None], target[rows], weights[rows], ridge=0.5)


def _logistic_shift(
    offset: np.ndarray, features: np.ndarray, target: np.ndarray, weights: np.ndarray, ridge: float
) -> np.ndarray:
    """What a logistic regression on a few features adds to ``offset``. It learns from the rows that have a target."""
    features = np.vstack([np.ones(len(offset)), features])
    known, penalty = features[:, : len(target)], np.diag([0.01] + [ridge] * (len(features) - 1))
    coefficients = np.zeros(len(features))
    for _ in range(25):
        chance = expit(offset[: len(target)] + coefficients @ known)
        curvature = (known * (weights * chance * (1 - chance))) @ known.T + penalty
        step = np.linalg.solve(curvature, known @ (weights * (target - chance)) - penalty @ coefficients)
        coefficients += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-3:
            break
    return coefficients @ features
