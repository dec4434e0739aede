"""Tests of conditional independence that read only the correlation matrix."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc

#: The numbers that cached matrices may hold in all: 40 MB.
CACHED_NUMBERS = 5_000_000


class Independence:
    """Fisher's z test between two variables, or Wilks' test where one is a category with several columns.

    Variables go by position in ``blocks``. The covariance that remains given a set is one elimination step from that
    of the set without its last member, and serves every pair, so most tests only look up three numbers.
    """

    def __init__(self, correlation: np.ndarray, rows: int, blocks: Sequence[Sequence[int]]) -> None:
        self.correlation, self.rows, self.blocks = correlation, rows, [list(block) for block in blocks]
        self._cache: dict[tuple[int, ...], tuple[np.ndarray, int]] = {}

    def p_value(self, one: int, other: int, given: tuple[int, ...] = ()) -> float:
        remaining, spare_rows = self._remaining(given)
        left, right = self.blocks[one], self.blocks[other]
        if len(left) == len(right) == 1:
            size = min(abs(self._correlation(remaining, left[0], right[0])), 1 - 1e-15)
            return math.erfc(math.atanh(size) * math.sqrt(max(spare_rows - 3, 0) / 2))
        statistic = -(spare_rows - (len(left) + len(right) + 3) / 2) * self._log_unshared(remaining, left, right)
        return float(chdtrc(len(left) * len(right), max(statistic, 0)))

    def strength(self, one: int, other: int, given: tuple[int, ...] = ()) -> float:
        """The partial correlation. With a category it has no sign."""
        remaining, left, right = self._remaining(given)[0], self.blocks[one], self.blocks[other]
        if len(left) == len(right) == 1:
            return self._correlation(remaining, left[0], right[0])
        return math.sqrt(max(-math.expm1(self._log_unshared(remaining, left, right)), 0))

    def _remaining(self, given: tuple[int, ...]) -> tuple[np.ndarray, int]:
        if not given:
            return self.correlation, self.rows
        if (found := self._cache.get(given)) is None:
            matrix, spare_rows = self._remaining(given[:-1])
            for column in self.blocks[given[-1]]:
                line = matrix[column]
                # A resample can lose a rare level, whose column then explains nothing.
                if line[column] > 1e-12:
                    matrix, spare_rows = matrix - (line / line[column])[:, None] * line, spare_rows - 1
            if len(self._cache) * matrix.size > CACHED_NUMBERS:
                self._cache.clear()
            found = self._cache[given] = matrix, spare_rows
        return found

    @staticmethod
    def _correlation(matrix: np.ndarray, one: int, other: int) -> float:
        spread = matrix.item(one, one) * matrix.item(other, other)
        return matrix.item(one, other) / math.sqrt(spread) if spread > 1e-24 else 0.0

    @staticmethod
    def _log_unshared(matrix: np.ndarray, left: list[int], right: list[int]) -> float:
        both = matrix[np.ix_(left + right, left + right)] + 1e-10 * np.eye(len(left) + len(right))
        parts = both, both[: len(left), : len(left)], both[len(left) :, len(left) :]
        joint, *apart = (np.linalg.slogdet(part)[1] for part in parts)
        return float(joint - sum(apart))
