"""Factors that move most variables at once, such as the market behind all share prices."""

from __future__ import annotations

import numpy as np

from causalprism_dash.temporal.products import Products, Window
from causalprism_dash.work import Work

MOST_FACTORS = 5
MOST_STEPS = 100_000
LEAST_LOADING = 0.15


def factor_weights(values: np.ndarray, chosen: list[int], rows: np.ndarray, max_lag: int) -> np.ndarray:
    """The weights of the ``chosen`` variables in each shared factor, one factor to a row.

    They come from a factor analysis of the surprises, which is what the recent past of all variables cannot predict.
    """
    weights = np.zeros((0, len(chosen)))
    rows = rows[:MOST_STEPS]
    if len(chosen) < 3 or rows.sum() < max(50, 2 * len(chosen)):
        return weights
    covariance = _surprises(values[:, :MOST_STEPS], chosen, rows, max_lag)
    sizes = np.sqrt(np.maximum(np.diag(covariance), 1e-9))
    correlation = covariance / np.outer(sizes, sizes)
    chance = (1 + np.sqrt(len(chosen) / rows.sum())) ** 2
    if np.linalg.eigvalsh(correlation)[-1] < 1.05 * chance:
        return weights
    for count in range(1, min(MOST_FACTORS, max(1, len(chosen) // 4)) + 1):
        loadings, unique = _factor_analysis(correlation, count)
        newest = abs(loadings[:, -1]) / np.sqrt(unique)
        touched = np.sum(newest > max(LEAST_LOADING, 4 / np.sqrt(rows.sum())))
        if touched < max(3, len(chosen) / (2 if count == 1 else 4)) or (count > 1 and newest @ newest < chance):
            break
        weights = (loadings / (unique * sizes)[:, None]).T
    return weights


def _surprises(values: np.ndarray, chosen: list[int], rows: np.ndarray, max_lag: int) -> np.ndarray:
    order = min(max_lag, max(1, 300 // len(chosen)), int(rows.sum()) // (5 * len(chosen)))
    products = Products.of(values, chosen, rows, max(order, 1), Work())
    lags = np.repeat(np.arange(order + 1), len(chosen))
    low, high = products.bounds(Window(np.tile(chosen, order + 1), lags, lags))
    gram = products.between((low[:, None], high[:, None]), (low, high)) / products.count
    now, past = slice(len(chosen)), slice(len(chosen), None)
    ridge = 1e-8 * np.eye(order * len(chosen))
    return gram[now, now] - gram[now, past] @ np.linalg.solve(gram[past, past] + ridge, gram[past, now])


def _factor_analysis(correlation: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Maximum-likelihood loadings and unique variances, by the usual fixed point."""
    unique = np.full(len(correlation), 0.5)
    for _ in range(60):
        scale = np.sqrt(unique)
        strengths, directions = np.linalg.eigh(correlation / np.outer(scale, scale))
        loadings = (
            scale[:, None] * directions[:, : -count - 1 : -1] * np.sqrt(np.maximum(strengths[: -count - 1 : -1] - 1, 0))
        )
        previous, unique = unique, np.maximum(1 - (loadings**2).sum(1), 0.02)
        if abs(unique - previous).max() < 1e-4:
            break
    return loadings, unique
