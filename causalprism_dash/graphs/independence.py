"""Tests of conditional independence that read only the correlation matrix."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.linalg.lapack import dpotrf
from scipy.special import chdtrc

CACHED_SETS = 300_000
#: Added to the diagonal, since a resample can make two rare levels the same column.
JITTER = 1e-12


class Independence:
    """Fisher's z test between two variables, or Wilks' test where one is a category with several columns.

    Variables go by position in ``blocks``. Both tests follow from the determinants of four sets of variables, and a
    search meets the same sets again and again, so most tests only look up four numbers.
    """

    def __init__(self, correlation: np.ndarray, rows: int, blocks: Sequence[Sequence[int]]) -> None:
        self.correlation, self.rows = correlation + JITTER * np.eye(len(correlation)), rows
        self.blocks = [list(block) for block in blocks]
        # A set of variables is a number with a bit for each of their columns.
        self._bits = [sum(1 << column for column in block) for block in blocks]
        self._log_determinant = lru_cache(CACHED_SETS)(self._work_out)

    def p_value(self, one: int, other: int, given: tuple[int, ...] = ()) -> float:
        known = sum(map(self._bits.__getitem__, given))
        unshared, spare_rows = self._log_unshared(one, other, known), self.rows - known.bit_count()
        left, right = len(self.blocks[one]), len(self.blocks[other])
        if left == right == 1:
            size = min(math.sqrt(-math.expm1(unshared)), 1 - 1e-15)
            return math.erfc(math.atanh(size) * math.sqrt(max(spare_rows - 3, 0) / 2))
        return float(chdtrc(left * right, -max(spare_rows - (left + right + 3) / 2, 0) * unshared))

    def strength(self, one: int, other: int, given: tuple[int, ...] = ()) -> float:
        """The partial correlation. With a category it has no sign."""
        if len(self.blocks[one]) > 1 or len(self.blocks[other]) > 1:
            return math.sqrt(-math.expm1(self._log_unshared(one, other, sum(self._bits[name] for name in given))))
        columns = [column for name in (one, other, *given) for column in self.blocks[name]]
        precision = np.linalg.inv(self.correlation[np.ix_(columns, columns)])
        return float(-precision[0, 1] / math.sqrt(precision[0, 0] * precision[1, 1]))

    def _log_unshared(self, one: int, other: int, known: int) -> float:
        """The log of Wilks' lambda, which for two numbers is one minus their squared partial correlation."""
        of, left, right = self._log_determinant, self._bits[one], self._bits[other]
        return min(of(known | left | right) + of(known) - of(known | left) - of(known | right), 0.0)

    def _work_out(self, bits: int) -> float:
        columns = []
        while bits:
            columns.append(bits.bit_length() - 1)
            bits ^= 1 << columns[-1]
        if len(columns) < 2:
            return 0.0
        at = np.array(columns)
        factor = dpotrf(self.correlation.take(at, 0).take(at, 1), clean=False)[0]
        return 2 * sum(math.log(max(pivot, JITTER)) for pivot in factor.diagonal().tolist())
