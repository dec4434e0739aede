"""Least squares and logistic regression on standardised columns, each with the covariance of its weights."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

#: Keeps logistic weights finite where the causes decide the answer. Elsewhere it is too small to matter.
RIDGE = 1e-3
MOST_ROUNDS = 15
STEPS_OF_A_ROUND = 30
#: The search stops within the square root of this many standard errors, and takes one more exact step.
SETTLED = 1e-3
ROWS_AT_ONCE = 4096


class _Point(NamedTuple):
    """Weights level by level, with their loss, its gradient, and each level's probability in each row."""

    weights: np.ndarray
    loss: float
    gradient: np.ndarray
    risks: np.ndarray


def least_squares(design: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weights, one column for each target, and their covariance, which holds under unequal noise too (HC3)."""
    pull = design @ np.linalg.pinv(design.T @ design, hermitian=True)
    weights = pull.T @ targets
    leverage = np.minimum(np.einsum("ij,ij->i", pull, design), 0.99)
    left_out = (targets - design @ weights) / (1 - leverage[:, None])
    influences = (pull * residual[:, None] for residual in left_out.T)
    return weights, block_diag(*(influence.T @ influence for influence in influences))


def logistic(design: np.ndarray, answers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Multinomial weights and their covariance. ``answers`` marks each level after the first.

    With many levels the exact curvature is dear, so BFGS steps lead from each to the next.
    """
    sums, ridge = answers.T @ design, RIDGE * np.eye(design.shape[1] * answers.shape[1])

    def judged(weights: np.ndarray) -> _Point:
        scores = weights.reshape(sums.shape) @ design.T
        top = np.maximum(scores.max(axis=0), 0)
        odds = np.exp(scores - top)
        total = odds.sum(axis=0) + np.exp(-top)
        loss = (top + np.log(total)).sum() - weights @ sums.ravel() + RIDGE * weights @ weights / 2
        risks = odds / total
        return _Point(weights, loss, (risks @ design - sums).ravel() + RIDGE * weights, risks)

    start, usual = np.zeros(sums.shape), (answers.sum(axis=0) + 0.5) / (len(answers) + answers.shape[1])
    start[:, 0] = np.log(usual / (1 - usual.sum()))
    point = judged(start.ravel())
    covariance = np.linalg.inv(np.kron(np.diag(usual) - np.outer(usual, usual), design.T @ design) + ridge)
    for _ in range(MOST_ROUNDS):
        point = _descend(judged, point, covariance)
        covariance = np.linalg.inv(_curvature(design, point.risks) + ridge)
        if point.gradient @ covariance @ point.gradient < SETTLED:
            break
    return (point.weights - covariance @ point.gradient).reshape(sums.shape).T, covariance


def _descend(judged: Callable[[np.ndarray], _Point], point: _Point, inverse: np.ndarray) -> _Point:
    for _ in range(STEPS_OF_A_ROUND):
        step = -inverse @ point.gradient
        if -step @ point.gradient < SETTLED / 100:
            break
        while (tried := judged(point.weights + step)).loss > point.loss:
            step = step / 2
        turn, point = tried.gradient - point.gradient, tried
        if (bend := step @ turn) <= 0:
            break
        pulled = inverse @ turn
        cross = np.outer(step, (bend + turn @ pulled) / (2 * bend**2) * step - pulled / bend)
        inverse = inverse + cross + cross.T
    return point


def _curvature(design: np.ndarray, risks: np.ndarray) -> np.ndarray:
    total = np.zeros((len(risks) * design.shape[1],) * 2)
    for start in range(0, len(design), ROWS_AT_ONCE):
        rows = design[start : start + ROWS_AT_ONCE].T
        weighted = risks[:, None, start : start + ROWS_AT_ONCE] * rows
        stacked = weighted.reshape(len(total), -1)
        total += block_diag(*(weighted @ rows.T)) - stacked @ stacked.T
    return total
