"""How unusual a score is. Normal tails are far too thin for rare events and skewed measurements."""

from __future__ import annotations

import numpy as np
from scipy import special

BINS = 96


def event_score(weights: np.ndarray, chances: np.ndarray, total: float) -> float:
    """The normal score of ``total``, the sum of weight x (event - chance), if each event came by its own chance."""
    groups = _bins(weights, BINS) * 17 + _bins(np.sqrt(chances), 16)
    counts, weight, chance = _group_means(groups, weights, chances)
    total *= np.sqrt(counts @ (weight**2 * chance * (1 - chance)) / (weights**2 @ (chances * (1 - chances))))
    outcomes = weight[:, None] * np.column_stack([-chance, 1 - chance])
    return _saddlepoint(counts, outcomes, np.column_stack([1 - chance, chance]), total)


def placement_score(weights: np.ndarray, residuals: np.ndarray, total: float) -> float:
    """The normal score of ``total``, the sum of weight x residual, if the weights fell on steps drawn at random."""
    residuals = residuals - residuals.mean()
    counts, weight = _group_means(_bins(weights, BINS), weights)
    shares, residual = _group_means(_bins(residuals, BINS), residuals)
    total *= np.sqrt((counts @ weight**2) * (shares @ residual**2) / ((weights @ weights) * (residuals @ residuals)))
    return _saddlepoint(counts, np.outer(weight, residual), shares / shares.sum(), total)


def best_hit_window(hits: np.ndarray, chances: np.ndarray, start: np.ndarray, end: np.ndarray) -> tuple[int, float]:
    """Of some windows, the one in which the effect follows most unusually often, and its normal score.

    ``hits`` and ``chances`` are occurrences by lags, from lag 0. A binomial at the mean chance has the heavier tail.
    """
    seen, spared = np.cumsum(hits, axis=1), np.cumsum(np.log1p(-chances), axis=1)
    followed = sum((one[end] > one[start - 1]).astype(int) for one in seen)
    chance = sum(-np.expm1(one[end] - one[start - 1]) for one in spared) / len(hits)
    tails = special.bdtrc(followed - 1, len(hits), chance)
    best = int(np.argmin(tails))
    return best, float(-special.ndtri(max(tails[best], 1e-300) / 2))


def _bins(values: np.ndarray, count: int) -> np.ndarray:
    low, high = values.min(), values.max()
    return ((values - low) * (count / (high - low or 1))).astype(np.intp)


def _group_means(groups: np.ndarray, *columns: np.ndarray) -> tuple[np.ndarray, ...]:
    counts = np.bincount(groups)
    used = counts > 0
    return counts[used], *(np.bincount(groups, column)[used] / counts[used] for column in columns)


def _saddlepoint(counts: np.ndarray, outcomes: np.ndarray, chances: np.ndarray, total: float) -> float:
    """Barndorff-Nielsen's score for a sum of independent draws: ``counts`` of them from each row of ``outcomes``."""
    spread = np.sqrt(counts @ (chances * outcomes**2).sum(1))
    if not spread > 0 or not abs(total) > 0.5 * spread:
        return float(total / spread) if spread > 0 else 0.0
    outcomes, target = outcomes * (np.sign(total) / spread), abs(total) / spread
    tops = outcomes.max(1)
    low, high, tilt = 0.0, np.inf, min(target, 3 / tops.max())
    for _ in range(40):
        tilted = chances * np.exp(tilt * (outcomes - tops[:, None]))
        masses = tilted.sum(1)
        means = (tilted * outcomes).sum(1) / masses
        excess = counts @ means - target
        variance = max(counts @ ((tilted * outcomes**2).sum(1) / masses - means**2), 1e-12)
        # Past the largest sum that can occur there is no root, and the bound at that sum is the honest answer.
        root = np.sqrt(2 * max(tilt * min(target, counts @ tops) - counts @ (np.log(masses) + tilt * tops), 1e-12))
        if abs(excess) < 1e-4 * target:
            correction = np.log(tilt * np.sqrt(variance) / root) / root
            return float(np.sign(total) * (root + np.clip(correction, -0.5, 0.5)))
        low, high = (low, tilt) if excess > 0 else (tilt, high)
        newton = min(tilt - excess / variance, 2 * tilt)
        tilt = newton if low < newton < high else (low + high) / 2
        if tilt * tops.max() > 1e4:
            break
    return float(np.sign(total) * root)
