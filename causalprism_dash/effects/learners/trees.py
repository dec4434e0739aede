"""Boosted trees on binned covariates.

Most trees see only the few columns that have been useful lately, and every few trees one looks at them all. That makes
wide tables several times cheaper than scikit-learn's boosting. Each split counts only as far as its gain exceeds what
noise would give, so the trees can take long steps and still add little noise.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numba import njit
from scipy.special import expit

DEPTH = 4
RATE = 0.4
TREES_PER_ROUND = 8
COLUMNS_PER_TREE = 6
ROWS_PER_TREE = 80_000
#: The chi-square that a useless split usually reaches, being the best of many.
CHANCE_GAIN = 5.0
#: Both count rows of average weight: the least that a leaf holds, and how strongly its value is drawn to zero.
LEAF_ROWS, RIDGE_ROWS = 10, 15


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
    scratch = (
        np.empty((2**DEPTH, 256, 2)),
        np.empty((2**DEPTH, 3), dtype=np.int64),
        np.empty(len(start), dtype=np.uint8),
    )
    grown = 0
    while True:
        promise *= 0.7
        for tree in range(TREES_PER_ROUND):
            block = slice(*edges[grown % blocks :][:2])
            fitted = expit(predictions[block]) if logistic else predictions[block]
            pull = weights[block] * (target[block] - fitted)
            mass = weights[block] * fitted * (1 - fitted) if logistic else weights[block]
            columns = np.argsort(-promise, kind="stable")[: COLUMNS_PER_TREE if tree else None]
            # Two columns may matter only together, so every other tree must start from a column picked in turn.
            root = columns[grown // 2 % len(columns) :][:1] if tree % 2 else columns
            scales = float(mass.mean()), CHANCE_GAIN * float(pull @ pull / mass.sum())
            _grow(
                codes, root, columns, sizes, ordered, block.start, pull, mass, *scales, *scratch, promise, predictions
            )
            grown += 1
        yield predictions


@njit(cache=True, nogil=True, error_model="numpy")
def _grow(
    codes: np.ndarray,
    root: np.ndarray,
    columns: np.ndarray,
    sizes: np.ndarray,
    ordered: np.ndarray,
    first: int,
    pull: np.ndarray,
    mass: np.ndarray,
    unit: float,
    chance_gain: float,
    sums: np.ndarray,
    splits: np.ndarray,
    leaves: np.ndarray,
    promise: np.ndarray,
    predictions: np.ndarray,
) -> None:
    """Grow one tree level by level, and add it to ``predictions``. A split sends one run of codes to the right."""
    ridge, least = RIDGE_ROWS * unit + 1e-12, LEAF_ROWS * unit
    # Nodes are numbered as in a heap: the children of n are 2n and 2n + 1.
    values = np.empty(2 << DEPTH)
    values[1] = 0.0
    for row in range(len(leaves)):
        leaves[row] = 0
    for level in range(DEPTH):
        width = 1 << level
        gains = np.empty(width)
        for node in range(width):
            gains[node], splits[node, 0], splits[node, 1], splits[node, 2] = 0.0, 0, 1, 0
            values[2 * (width + node)] = values[2 * (width + node) + 1] = values[width + node]
        for column in columns if level else root:
            _tally(codes[column][first:], leaves[first:], pull, mass, width, sizes[column], sums)
            for node in range(width):
                gain, low, high, left, right = _best_run(sums[node], sizes[column], ordered[column], ridge, least)
                promise[column] = max(promise[column], gain)
                if gain > gains[node]:
                    gains[node], splits[node, 0], splits[node, 1], splits[node, 2] = gain, column, low, high
                    step = RATE * max(0.0, 1 - chance_gain / gain)
                    values[2 * (width + node)] = values[width + node] + step * left
                    values[2 * (width + node) + 1] = values[width + node] + step * right
        for row in range(len(leaves)):
            node = leaves[row]
            code = codes[splits[node, 0], row]
            leaves[row] = 2 * node + ((splits[node, 1] <= code) & (code <= splits[node, 2]))
    for row in range(len(leaves)):
        predictions[row] += values[(1 << DEPTH) + leaves[row]]


@njit(cache=True, nogil=True)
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
def _best_run(
    sums: np.ndarray, size: int, ordered: bool, ridge: float, least: float
) -> tuple[float, int, int, float, float]:
    """The best run of codes to split off: one level, or all up to a threshold with or without the missing.

    Returns its gain, its ends, and how far the means outside and inside it lie from the node's.
    """
    all_pull = all_mass = 0.0
    for code in range(size):
        all_pull += sums[code, 0]
        all_mass += sums[code, 1]
    best, low, high, left, right = 0.0, 1, 0, 0.0, 0.0
    mean = all_pull / (all_mass + 1e-12)
    for start in range(2 if ordered and sums[0, 1] > 0 else 1):
        pull = mass = 0.0
        for code in range(start, size):
            pull, mass = pull * ordered + sums[code, 0] - mean * sums[code, 1], mass * ordered + sums[code, 1]
            inside, outside = mass + ridge, all_mass - mass + ridge
            if least <= mass <= all_mass - least and pull**2 * (inside + outside) > best * inside * outside:
                best, low, high = pull**2 / inside + pull**2 / outside, start if ordered else code, code
                left, right = -pull / outside, pull / inside
    return best, low, high, left, right
