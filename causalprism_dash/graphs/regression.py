"""Least squares and logistic regression on standardised columns, each with the covariance of its weights."""

from __future__ import annotations

import numpy as np
from scipy.linalg import block_diag

from causalprism_dash.graphs.equations import probabilities
from causalprism_dash.graphs.variables import shares

#: Keeps logistic weights finite where the causes decide the answer. Elsewhere it is too small to matter.
RIDGE = 1e-3
MOST_STEPS = 60


def least_squares(design: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weights, one column for each target, and their covariance, which holds under unequal noise too (HC3)."""
    pull = design @ np.linalg.pinv(design.T @ design, hermitian=True)
    weights = pull.T @ targets
    leverage = np.minimum(np.einsum("ij,ij->i", pull, design), 0.99)
    left_out = (targets - design @ weights) / (1 - leverage[:, None])
    influences = (pull * residual[:, None] for residual in left_out.T)
    return weights, block_diag(*(influence.T @ influence for influence in influences))


def logistic(design: np.ndarray, answers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Multinomial weights by Newton's method, and their covariance. ``answers`` marks each level after the first."""
    observed = shares(answers)
    weights = np.zeros((design.shape[1], answers.shape[1]))
    totals = observed.sum(axis=0) + 0.5
    weights[0] = np.log(totals[1:] / totals[0])

    def judged(weights: np.ndarray) -> tuple[float, np.ndarray]:
        risks = probabilities(design @ weights)
        loss = RIDGE * (weights**2).sum() / 2 - np.log(np.einsum("ij,ij->i", risks, observed) + 1e-300).sum()
        return loss, risks[:, 1:]

    loss, risks = judged(weights)
    for _ in range(MOST_STEPS):
        covariance = np.linalg.inv(_curvature(design, risks) + RIDGE * np.eye(weights.size))
        gradient = (design.T @ (answers - risks) - RIDGE * weights).ravel("F")
        step = covariance @ gradient
        if gradient @ step < 1e-8:
            break
        move = step.reshape(weights.shape, order="F")
        while (tried := judged(weights + move))[0] > loss:
            move = move / 2
        weights, (loss, risks) = weights + move, tried
    return weights, covariance


def _curvature(design: np.ndarray, risks: np.ndarray) -> np.ndarray:
    weighted = [design * risk[:, None] for risk in risks.T]
    side_by_side = np.hstack(weighted)
    return block_diag(*(design.T @ part for part in weighted)) - side_by_side.T @ side_by_side
