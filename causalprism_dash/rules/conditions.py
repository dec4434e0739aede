"""The two conditions that rules are made of: a range and a set of values."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pandas as pd
from pandas.api import types

from causalprism_dash.data.kinds import as_yes_no, column_kind, yes_or_no
from causalprism_dash.errors import CausalPrismError

Bound: TypeAlias = float | pd.Timestamp
Value: TypeAlias = str | bool | int | float | pd.Timestamp
EPOCH = pd.Timestamp(0, unit="s")


def as_numbers(column: pd.Series) -> np.ndarray:
    """A column of numbers, dates or durations as floats; the last two count seconds, dates by the local clock."""
    if types.is_object_dtype(column) and column_kind(column) == "date":
        column = pd.to_datetime(column)
    if types.is_datetime64_any_dtype(column):
        column = column.dt.tz_localize(None) - EPOCH
    if types.is_timedelta64_dtype(column):
        column = column.dt.total_seconds()
    return column.to_numpy(dtype=float, na_value=np.nan)


def as_number(bound: Bound) -> float:
    """One bound on the scale of ``as_numbers``."""
    return (bound - EPOCH) / pd.Timedelta(seconds=1) if isinstance(bound, pd.Timestamp) else bound


@dataclass(frozen=True)
class Interval:
    """Numbers or dates between two bounds; None leaves that side open. ``missing`` covers empty cells too."""

    column: str
    low: Bound | None = None
    high: Bound | None = None
    low_closed: bool = False
    high_closed: bool = True
    missing: bool = False

    def __post_init__(self) -> None:
        # An absent bound has one spelling, so that equal ranges compare equal.
        if self.low is None:
            object.__setattr__(self, "low_closed", False)
        if self.high is None:
            object.__setattr__(self, "high_closed", True)

    def covers(self, column: pd.Series) -> np.ndarray:
        values = self._comparable(column)
        low, high = self._lower()[0], self._upper()[0]
        above = values >= low if self.low_closed or self.low is None else values > low
        below = values <= high if self.high_closed else values < high
        return above & below | np.isnan(values) if self.missing else above & below

    def intersect(self, other: Interval) -> Interval:
        lower, upper = max(self, other, key=Interval._lower), min(self, other, key=Interval._upper)
        return self._between(lower, upper, self.missing and other.missing)

    def enclose(self, other: Interval) -> Interval:
        lower, upper = min(self, other, key=Interval._lower), max(self, other, key=Interval._upper)
        return self._between(lower, upper, self.missing or other.missing)

    def _between(self, lower: Interval, upper: Interval, missing: bool) -> Interval:
        return Interval(self.column, lower.low, upper.high, lower.low_closed, upper.high_closed, missing)

    def _lower(self) -> tuple[float, bool]:
        return -np.inf if self.low is None else as_number(self.low), not self.low_closed

    def _upper(self) -> tuple[float, bool]:
        return np.inf if self.high is None else as_number(self.high), self.high_closed

    def _comparable(self, column: pd.Series) -> np.ndarray:
        holds_dates = not types.is_numeric_dtype(column) and column_kind(column) == "date"
        for bound in (self.low, self.high):
            if bound is not None and isinstance(bound, pd.Timestamp) != holds_dates and column.notna().any():
                remedy = "holds dates: write the limit as 2024-01-31" if holds_dates else "holds no dates"
                raise CausalPrismError(f'The column "{self.column}" {remedy}. It cannot be compared with {bound}.')
        try:
            return as_numbers(column)
        except (TypeError, ValueError):
            raise CausalPrismError(
                f'The column "{self.column}" holds labels such as "{column.dropna().iloc[0]}", which have no order. '
                'Choose among them with == "a" or in {"a", "b"}.'
            ) from None


@dataclass(frozen=True)
class Among:
    """One of some values or, if ``negated``, any other value. ``missing`` covers empty cells too."""

    column: str
    values: tuple[Value, ...] = ()
    negated: bool = False
    missing: bool = False

    def __post_init__(self) -> None:
        plain = dict.fromkeys(value.item() if isinstance(value, np.generic) else value for value in self.values)
        object.__setattr__(self, "values", tuple(sorted(plain, key=_value_order)))

    def covers(self, column: pd.Series) -> np.ndarray:
        codes, levels = pd.factorize(column)
        return np.append(self._chosen(pd.Series(levels)) != self.negated, self.missing)[codes]

    def intersect(self, other: Among) -> Among:
        return self.complement().enclose(other.complement()).complement()

    def enclose(self, other: Among) -> Among:
        negated = self.negated or other.negated
        named = (*self.values, *other.values)
        values = tuple(value for value in named if (self._allows(value) or other._allows(value)) != negated)
        return Among(self.column, values, negated, self.missing or other.missing)

    def complement(self) -> Among:
        return replace(self, negated=not self.negated, missing=not self.missing)

    def _allows(self, value: Value) -> bool:
        return (value in self.values) != self.negated

    def _chosen(self, levels: pd.Series) -> np.ndarray:
        """Which levels are named, however the rule spells them: "yes" finds True, and 7 finds "7"."""
        meanings = as_yes_no(levels)
        if meanings is not None:
            return np.isin(meanings, [meaning for meaning in map(yes_or_no, self.values) if meaning is not None])
        named = pd.Series(self.values, dtype=object)
        if column_kind(levels) == "date":
            return np.isin(as_numbers(levels), as_numbers(pd.to_datetime(named, format="ISO8601", errors="coerce")))
        if types.is_numeric_dtype(levels):
            return levels.isin(pd.to_numeric(named, errors="coerce")).to_numpy(dtype=bool)
        return np.asarray(levels.astype(object).isin(named) | levels.astype(str).isin(named.astype(str)))


Condition = Interval | Among


def _value_order(value: Value) -> tuple[bool, float, str]:
    return (True, 0, value) if isinstance(value, str) else (False, as_number(value), "")
