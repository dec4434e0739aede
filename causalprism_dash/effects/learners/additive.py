"""An additive model that learns how sparse it should be.

Each coefficient has a prior that mixes zero with normals of several widths. Features of one family share the mixture,
which is estimated from the data. So a few strong columns and a hundred weak ones are both fitted well, with no tuning.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from causalprism_dash.effects.learners.basis import FREE

WIDTHS = 7
SWEEPS = 40
#: Imagined features in each family, most of them useless. They keep small families from trusting noise.
PRIOR_COUNTS = np.array([4.0] + [0.5 / WIDTHS] * WIDTHS)
ROWS_PER_BLOCK = 20_000


class Fit(NamedTuple):
    """``evidence`` is the log of how much likelier the data are with the model than with its free features alone."""

    coefficients: np.ndarray
    evidence: float


def cross_products(lines: np.ndarray, target: np.ndarray, weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Weighted sums of products over ``rows``, with the target as the last feature."""
    products = np.zeros((len(lines) + 1, len(lines) + 1))
    for start in range(0, len(rows), ROWS_PER_BLOCK):
        block = rows[start : start + ROWS_PER_BLOCK]
        scaled = np.vstack([lines.take(block, axis=1), target[block]]) * np.sqrt(weights[block])
        products += scaled @ scaled.T
    return products


def fit(products: np.ndarray, families: np.ndarray, rows: int) -> Fit:
    """Fit by variational coordinate ascent, from ``cross_products`` with weights that average 1."""
    gram, signal, total = np.ascontiguousarray(products[:-1, :-1]), products[-1, :-1].copy(), products[-1, -1]
    free = families == FREE
    coefficients = np.zeros(len(families))
    coefficients[free] = np.linalg.lstsq(gram[np.ix_(free, free)], signal[free])[0]
    fitted = gram @ coefficients
    plain = total - coefficients @ signal
    if plain <= 1e-12 * total or free.all():
        return Fit(coefficients, 0.0)
    mixtures = np.tile(np.array([0.7] + [0.3 / WIDTHS] * WIDTHS), (families.max() + 1, 1))
    noise, evidence = plain / rows, -np.inf
    for _ in range(SWEEPS):
        variances = np.append(0.0, 4 * noise / rows * (plain / noise / 2) ** np.linspace(0, 1, WIDTHS))
        counts = np.tile(PRIOR_COUNTS, (len(mixtures), 1))
        doubt, surprise = _sweep(gram, signal, families, mixtures, variances, noise, coefficients, fitted, counts)
        mixtures = counts / counts.sum(axis=1, keepdims=True)
        noise = max(total - coefficients @ (2 * signal - fitted) + doubt, 1e-9 * plain) / rows
        before, evidence = evidence, rows / 2 * math.log(plain / rows / noise) - surprise
        if abs(evidence - before) < 0.05:
            break
    return Fit(coefficients, evidence)


@njit(cache=True, nogil=True, error_model="numpy")
def _sweep(
    gram: np.ndarray,
    signal: np.ndarray,
    families: np.ndarray,
    mixtures: np.ndarray,
    variances: np.ndarray,
    noise: float,
    coefficients: np.ndarray,
    fitted: np.ndarray,
    counts: np.ndarray,
) -> tuple[float, float]:
    """Update each coefficient in turn. Returns the squares that doubt adds, and the distance from the prior."""
    doubt = surprise = 0.0
    chances = np.empty(len(variances))
    for feature in range(len(signal)):
        size, family = gram[feature, feature], families[feature]
        if size < 1e-9:
            continue
        pull = signal[feature] - fitted[feature] + size * coefficients[feature]
        mean = pull / size
        if family != FREE:
            # The widest normal has the largest exponent; taking it out keeps the others finite.
            top = pull * pull / (2 * noise * (size + noise / variances[-1]))
            total = mean = square = 0.0
            for width in range(len(variances)):
                kept = variances[width] / (variances[width] * size + noise)
                odds = math.sqrt(1 - kept * size) * math.exp(pull * pull * kept / (2 * noise) - top)
                chances[width] = mixtures[family, width] * odds + 1e-300
                total += chances[width]
                mean += chances[width] * pull * kept
                square += chances[width] * ((pull * kept) ** 2 + noise * kept)
            mean, square = mean / total, square / total
            for width in range(len(variances)):
                counts[family, width] += chances[width] / total
            doubt += size * (square - mean * mean)
            surprise += (pull * mean - size * square / 2) / noise - top - math.log(total)
        change = mean - coefficients[feature]
        coefficients[feature] = mean
        for other in range(len(signal)):
            fitted[other] += change * gram[feature, other]
    return doubt, surprise
