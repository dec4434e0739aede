"""Boosted trees on binned covariates.

Most trees see only the few columns that have been useful lately, and every few trees one looks at them all. That makes
wide tables several times cheaper than scikit-learn's boosting, and keeps useless columns out of the fit.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numba import njit
from scipy.special import expit

DEPTH = 4
RATE = 0.2
TREES_PER_ROUND = 8
COLUMNS_PER_TREE = 8
ROWS_PER_TREE = 80_000
#: Both count rows of average weight: the least that a leaf holds, and how strongly its value is drawn to zero.
LEAF_ROWS, RIDGE_ROWS = 10, 20


def boost(
    codes: np.ndarray, ordered: np.ndarray, target: np.ndarray, weights: np.ndarray, start: np.ndarray, logistic: bool
) -> Iterator[np.ndarray]:
    """Improve on ``start`` without end, and yield the predictions after each round.

    ``codes`` has a line for each column. Its first rows, in random order, train the trees, and the rest are only
    predicted. With ``logistic``, predictions are log odds.
    """
    sizes = codes.max(axis=1).astype(np.int64) + 1
    blocks = -(-len(target) // ROWS_PER_TREE)
    edges = np.linspace(0, len(target), blocks + 1).astype(int)
    predictions = start.astype(float)
    promise = np.zeros(len(codes))
    leaves = np.empty(codes.shape[1], dtype=np.uint8)
    sums, splits = np.empty((2**DEPTH, 256, 2)), np.empty((2**DEPTH, 3), dtype=np.int64)
    grown = 0
    while True:
        promise *= 0.5
        for tree in range(TREES_PER_ROUND):
            first, block = edges[grown % blocks], slice(*edges[grown % blocks :][:2])
            fitted = expit(predictions[block]) if logistic else predictions[block]
            pull = weights[block] * (target[block] - fitted)
            mass = weights[block] * fitted * (1 - fitted) if logistic else weights[block]
            columns = np.argsort(-promise, kind="stable")[: COLUMNS_PER_TREE if tree else None]
            _grow(
                codes,
                columns,
                sizes,
                ordered,
                first,
                pull,
                mass,
                mass.mean(),
                sums,
                splits,
                promise,
                leaves,
                predictions,
            )
            grown += 1
        yield predictions


@njit(cache=True, nogil=True, error_model="numpy")
def _grow(
    codes: np.ndarray,
    columns: np.ndarray,
    sizes: np.ndarray,
    ordered: np.ndarray,
    first: int,
    pull: np.ndarray,
    mass: np.ndarray,
    unit: float,
    sums: np.ndarray,
    splits: np.ndarray,
    promise: np.ndarray,
    leaves: np.ndarray,
    predictions: np.ndarray,
) -> None:
    """Grow one tree level by level, and add it to ``predictions``. A split sends one run of codes to the right."""
    ridge, least = RIDGE_ROWS * unit + 1e-12, LEAF_ROWS * unit
    gains = np.empty(len(splits))
    for row in range(len(leaves)):
        leaves[row] = 0
    trained = leaves[first:]
    for level in range(DEPTH):
        for node in range(1 << level):
            gains[node], splits[node, 0], splits[node, 1], splits[node, 2] = 0.0, 0, 1, 0
        for column in columns:
            _tally(codes[column][first:], trained, pull, mass, 1 << level, sizes[column], sums)
            for node in range(1 << level):
                gain, low, high = _best_run(sums[node], sizes[column], ordered[column], ridge, least)
                promise[column] = max(promise[column], gain)
                if gain > gains[node]:
                    gains[node], splits[node, 0], splits[node, 1], splits[node, 2] = gain, column, low, high
        for row in range(len(leaves)):
            node = leaves[row]
            code = codes[splits[node, 0], row]
            leaves[row] = 2 * node + ((splits[node, 1] <= code) & (code <= splits[node, 2]))
    _tally(trained, trained, pull, mass, 1 << DEPTH, 1 << DEPTH, sums)
    for leaf in range(1 << DEPTH):
        gains[leaf] = RATE * sums[leaf, leaf, 0] / (sums[leaf, leaf, 1] + ridge)
    for row in range(len(leaves)):
        predictions[row] += gains[leaves[row]]


@njit("void(u1[::1], u1[::1], f8[::1], f8[::1], i8, i8, f8[:, :, ::1])", cache=True, nogil=True)
def _tally(
    codes: np.ndarray, nodes: np.ndarray, pull: np.ndarray, mass: np.ndarray, width: int, size: int, sums: np.ndarray
) -> None:
    for node in range(width):
        for code in range(size):
            sums[node, code, 0] = sums[node, code, 1] = 0.0
    for row in range(len(pull)):
        sums[nodes[row], codes[row], 0] += pull[row]
        sums[nodes[row], codes[row], 1] += mass[row]


@njit(cache=True, nogil=True, error_model="numpy")
def _best_run(sums: np.ndarray, size: int, ordered: bool, ridge: float, least: float) -> tuple[float, int, int]:
    """The best run of codes to split off: one level, or all up to a threshold with or without the missing."""
    all_pull = all_mass = 0.0
    for code in range(size):
        all_pull += sums[code, 0]
        all_mass += sums[code, 1]
    unsplit = all_pull**2 / (all_mass + ridge)
    best, low, high = unsplit, 1, 0
    for start in range(2 if ordered and sums[0, 1] > 0 else 1):
        pull = mass = 0.0
        for code in range(start, size):
            pull, mass = pull * ordered + sums[code, 0], mass * ordered + sums[code, 1]
            if least <= mass <= all_mass - least:
                fit = pull**2 / (mass + ridge) + (all_pull - pull) ** 2 / (all_mass - mass + ridge)
                if fit > best:
                    best, low, high = fit, start if ordered else code, code
    return best - unsplit, low, high
