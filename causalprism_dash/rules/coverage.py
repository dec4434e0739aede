"""Many rules on one table."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
import pandas as pd

from causalprism_dash.errors import require_columns
from causalprism_dash.rules.conditions import Condition
from causalprism_dash.rules.rule import Rule

KEPT_CONDITIONS = 512


class Coverage:
    """Rules share most of their conditions, so each condition is worked out once and kept as bits."""

    def __init__(self, table: pd.DataFrame) -> None:
        self._table = table
        self._bits = lru_cache(KEPT_CONDITIONS)(self._work_out)

    def __reduce__(self) -> tuple[type, tuple[pd.DataFrame]]:
        return Coverage, (self._table,)

    def rows(self, rule: Rule) -> np.ndarray:
        """The same as ``rule.covers(table)``."""
        if not rule.conditions:
            return np.ones(len(self._table), dtype=bool)
        bits = np.bitwise_and.reduce([self._bits(condition) for condition in rule.conditions])
        return np.unpackbits(bits, count=len(self._table)).view(bool)

    def _work_out(self, condition: Condition) -> np.ndarray:
        require_columns([condition.column], self._table.columns)
        return np.packbits(condition.covers(self._table[condition.column]))
