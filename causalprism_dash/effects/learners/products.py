"""Which products of two features a target plainly calls for. Trees easily miss such pure interactions."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

MOST_PRODUCTS, PICKS_PER_PASS = 32, 12
#: The chi-square that a step or product must reach, far beyond what the best of all reaches by chance.
PLAIN_GAIN = 20
ROWS_FOR_SHAPES = 20_000


class Factor(NamedTuple):
    """One side of a product: a feature of a column, or a step in that feature."""

    column: str
    line: int
    cut: float | None = None

    def values(self, lines: np.ndarray) -> np.ndarray:
        values = lines[self.line]
        return standard(values).clip(-3, 3) if self.cut is None else standard((values > self.cut).astype(np.float32))


def standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() or 1)


def plain_products(
    lines: np.ndarray, known: list[int], factors: list[Factor], target: np.ndarray
) -> list[tuple[Factor, Factor]]:
    """The pairs of factors, from different columns, that explain what the ``known`` lines leave of the target."""
    every = len(target) // ROWS_FOR_SHAPES + 1
    some = lines[:, ::every]
    left = _leftover(target[::every], some[known])
    sides = np.array([factor.values(some) for factor in factors])
    squares, columns = sides**2, np.array([factor.column for factor in factors])
    possible = columns[:, None] < columns
    pairs: list[tuple[Factor, Factor]] = []
    while True:
        gains = possible * ((sides * left) @ sides.T) ** 2 / ((squares * left**2) @ squares.T + 1e-9)
        before = len(pairs)
        # Each pick changes the others' gains, so the best few are checked again before they are taken.
        for best in np.argsort(-gains, axis=None)[: min(PICKS_PER_PASS, MOST_PRODUCTS - before)]:
            first, second = np.unravel_index(best, gains.shape)
            product = standard(sides[first] * sides[second])
            pull = product * left
            if gains[first, second] > PLAIN_GAIN and pull.sum() ** 2 > PLAIN_GAIN * (pull @ pull):
                pairs.append((factors[first], factors[second]))
                possible[first, second] = False
                left = left - product * pull.mean()
        if len(pairs) in (before, MOST_PRODUCTS):
            return pairs


def _leftover(target: np.ndarray, lines: np.ndarray) -> np.ndarray:
    lines = np.vstack([np.ones(len(target), dtype=np.float32), lines])
    # A column's markers add up to a constant, so a little ridge is needed.
    gram = (lines @ lines.T).astype(float) + 1e-4 * len(target) * np.eye(len(lines))
    slopes = np.linalg.solve(gram, lines @ target.astype(np.float32))
    return (target - slopes.astype(np.float32) @ lines).astype(np.float32)
