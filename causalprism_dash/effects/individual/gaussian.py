"""One Gaussian process for both arms, so that the smaller arm borrows from the larger.

The kernel has a smooth, a linear and a constant term. Each has a part that the arms share and a part for each arm,
and every covariate has a relevance. scikit-learn's process needs rows x rows x covariates numbers for one gradient;
this one needs two matrix products.
"""

from __future__ import annotations

import numpy as np
from scipy import linalg, optimize

from causalprism_dash.effects.individual.rows import Rows

MOST_ROWS = 2_500
#: The kernel is tuned on a few blocks of rows, taken as independent, since the cost grows with a block's cube.
BLOCK_ROWS, MOST_BLOCKS = 320, 3
STEPS = 30
PRIOR_SD = 2.0
LEAST_NOISE = 1e-5
PREDICTED_AT_ONCE = 2_000


class GaussianProcess:
    def __init__(self, rows: Rows, seed: int) -> None:
        order = np.random.default_rng(seed).permutation(len(rows))
        blocks = [rows.take(block) for block in np.array_split(order, -(-len(rows) // BLOCK_ROWS))[:MOST_BLOCKS]]
        width = rows.x.shape[1]
        prior = np.log([0.3, 0.1, 0.1, 0.3, 0.1, 0.1, 0.2, *np.full(width, 0.6 / np.sqrt(max(width, 1)))])
        bounds = optimize.Bounds(prior - 12, prior + 8)
        tuned = optimize.minimize(
            _objective, prior, (prior, blocks), "L-BFGS-B", jac=True, bounds=bounds, options={"maxfun": STEPS}
        )
        self.smooth, self.linear, noise, self.relevance = _unpack(tuned.x)
        self.z, self.arm = rows.x * self.relevance, rows.treated.astype(int)
        near, inner = _similarities(self.z, self.z)
        kernel = _covariance(near, inner, self.smooth, self.linear, self.arm)[0]
        kernel[np.diag_indices(len(rows))] += (noise + LEAST_NOISE) / rows.weights
        self.pull = linalg.cho_solve(linalg.cho_factor(kernel, overwrite_a=True), rows.outcome)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        pull = self.pull[:, None]
        slopes, levels = self.z.T @ (pull * self.linear[self.arm]), self.pull @ _LEVELS[self.arm]
        parts = np.array_split(x * self.relevance, len(x) // PREDICTED_AT_ONCE + 1)
        bends = pull * self.smooth[self.arm]
        return np.vstack([_similarities(z, self.z)[0] @ bends + z @ slopes + levels for z in parts])


_LEVELS = 1 + 4 * np.eye(2)


def _unpack(logs: np.ndarray) -> tuple[np.ndarray, np.ndarray, float, np.ndarray]:
    """The arms' 2 x 2 covariances for the smooth and the linear term, the noise, and the relevances."""
    values = np.exp(logs)
    return values[0] + np.diag(values[1:3]), values[3] + np.diag(values[4:6]), values[6], values[7:]


def _similarities(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    inner = a @ b.T
    near = inner - 0.5 * (a**2).sum(axis=1)[:, None]
    near -= 0.5 * (b**2).sum(axis=1)
    # The floor keeps denormal numbers, which are very slow, out of the factorisation.
    return np.exp(near.clip(-50, 0, out=near), out=near), inner


def _covariance(
    near: np.ndarray, inner: np.ndarray, smooth: np.ndarray, linear: np.ndarray, arm: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The kernel without noise, its smooth term, and the factor of its linear term."""
    bent, straight = near * smooth[:, arm][arm], linear[:, arm][arm]
    return bent + inner * straight + _LEVELS[:, arm][arm], bent, straight


def _objective(logs: np.ndarray, prior: np.ndarray, blocks: list[Rows]) -> tuple[float, np.ndarray]:
    """The negative log posterior of the kernel's parameters, and its gradient."""
    value, gradient = 0.5 * np.sum((logs - prior) ** 2) / PRIOR_SD**2, (logs - prior) / PRIOR_SD**2
    for block in blocks:
        block_value, block_gradient = _evidence(logs, block)
        value, gradient = value + block_value, gradient + block_gradient
    return value, gradient


def _evidence(logs: np.ndarray, rows: Rows) -> tuple[float, np.ndarray]:
    smooth, linear, noise, relevance = _unpack(logs)
    z, arm = rows.x * relevance, rows.treated.astype(int)
    near, inner = _similarities(z, z)
    kernel, bent, straight = _covariance(near, inner, smooth, linear, arm)
    kernel[np.diag_indices(len(z))] += (noise + LEAST_NOISE) / rows.weights
    factor, failed = linalg.lapack.dpotrf(kernel.T, lower=True, overwrite_a=True)
    if failed:
        return 1e12, np.zeros_like(logs)
    pull = linalg.cho_solve((factor, True), rows.outcome, check_finite=False)
    value = 0.5 * pull @ rows.outcome + np.log(factor.diagonal()).sum()
    lower = linalg.lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
    slope = lower + lower.T
    slope[np.diag_indices(len(z))] /= 2
    slope -= np.outer(pull, pull)

    arms = np.eye(2)[arm]
    by_arm = [arms.T @ (slope * term) @ arms for term in (near, inner)]
    sizes = [part for sums in by_arm for part in (sums.sum(), *sums.diagonal())]
    sizes.append(slope.diagonal() @ (1 / rows.weights))
    bent *= slope
    reach = (z * ((bent + slope * straight) @ z)).sum(axis=0) - bent.sum(axis=1) @ z**2
    return value, np.concatenate([0.5 * np.exp(logs[:7]) * sizes, reach])
