"""Covariates as small whole numbers: ranges between round thresholds, or levels. Code 0 is always "missing"."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from causalprism_dash.data.kinds import as_yes_no, column_kind, yes_or_no
from causalprism_dash.rules.conditions import EPOCH, Among, Bound, Condition, Interval, Value, as_number, as_numbers
from causalprism_dash.work import side_by_side

RANGES = 32
#: The outermost ranges are cut again at these shares, since outcomes change most in the tails.
TAILS = np.array([0.15, 0.45])
MOST_LEVELS = 254
ROWS_FOR_QUANTILES = 50_000
#: How far a threshold may move from its quantile to become round, as a share of one range.
LEEWAY = 0.35


@dataclass(frozen=True)
class Ranges:
    """Code k holds the values above ``cuts[k - 2]`` and up to ``cuts[k - 1]``."""

    column: str
    cuts: tuple[Bound, ...]
    whole: bool = False

    @property
    def size(self) -> int:
        return len(self.cuts) + 2

    def codes(self, column: pd.Series) -> np.ndarray:
        values = as_numbers(column)
        codes = np.ones(len(values), dtype=np.uint8)
        # A few dozen vector comparisons beat one binary search for each value.
        for cut in self.cuts:
            codes += values >= as_number(cut) if isinstance(cut, pd.Timestamp) else values > cut
        codes[np.isnan(values)] = 0
        return codes

    def condition(self, chosen: np.ndarray) -> Condition:
        """The condition that covers the ``chosen`` codes, which are one run and perhaps the missing."""
        run, missing = np.flatnonzero(chosen[1:]), bool(chosen[0])
        if len(run) in (0, self.size - 1):
            return Among(self.column, negated=len(run) > 0, missing=missing)
        low = self.cuts[run[0] - 1] if run[0] else None
        high = self.cuts[run[-1]] if run[-1] < len(self.cuts) else None
        if self.whole and isinstance(low, float) and high == low + 1:
            return Among(self.column, (int(low) + 1,), missing=missing)
        # "From 1 March" and "before 1 April" make whole months, where "after" and "up to" would not.
        dated = isinstance(self.cuts[0], pd.Timestamp)
        return Interval(self.column, low, high, low_closed=dated, high_closed=not dated, missing=missing)


@dataclass(frozen=True)
class Levels:
    """Code k holds ``values[k - 1]``, most frequent first, and the last code every other value."""

    column: str
    values: tuple[Value, ...]
    yes_no: bool = False
    pooled: bool = False

    @classmethod
    def of(cls, column: pd.Series, most: int = MOST_LEVELS) -> Levels:
        codes, levels = pd.factorize(column)
        counts = np.bincount(codes + 1, minlength=len(levels) + 1)[1:]
        yes_no = as_yes_no(pd.Series(levels)) is not None
        values = [
            level if isinstance(level, str | int | float | pd.Timestamp) else str(level) for level in levels.tolist()
        ]
        spellings: dict[object, Value] = {}
        for place in sorted(range(len(values)), key=lambda place: (-counts[place], str(values[place]))):
            spellings.setdefault(yes_or_no(values[place]) if yes_no else values[place], values[place])
        return cls(str(column.name), tuple(spellings.values())[:most], yes_no, len(spellings) > most)

    @property
    def size(self) -> int:
        return len(self.values) + 2

    def codes(self, column: pd.Series) -> np.ndarray:
        codes, levels = pd.factorize(column)
        key = yes_or_no if self.yes_no else lambda value: str(value).removesuffix(".0")
        places = {key(value): code for code, value in enumerate(self.values, 1)}
        known = [places.get(key(level), self.size - 1) for level in levels.tolist()]
        return np.array([*known, 0], dtype=np.uint8)[codes]

    def condition(self, chosen: np.ndarray) -> Condition:
        """The condition that covers the ``chosen`` codes, in its shorter spelling."""
        named = chosen[1 : self.size - 1]
        negated = bool(chosen[self.size - 1] if self.pooled else named.all() or named.sum() > (~named).sum() + 2)
        values = tuple(value for value, taken in zip(self.values, named, strict=True) if taken != negated)
        return Among(self.column, values, negated, bool(chosen[0]))


Bins = Ranges | Levels


@dataclass(frozen=True, eq=False)
class Binned:
    """A table's bins, and its codes with one line for each column."""

    bins: tuple[Bins, ...]
    codes: np.ndarray

    @classmethod
    def of(cls, table: pd.DataFrame) -> Binned:
        columns = [column for _, column in table.items()]
        bins = tuple(side_by_side(bins_of, columns, rows=len(table)))
        codes = side_by_side(
            lambda scheme, column: scheme.codes(column).astype(np.uint8), bins, columns, rows=len(table)
        )
        return cls(bins, np.array(list(codes), dtype=np.uint8).reshape(len(bins), len(table)))

    def explained(self, target: np.ndarray) -> np.ndarray:
        """For each column, the share of the target's variance that lies between its bins."""
        centred = target - target.mean()

        def between(codes: np.ndarray) -> float:
            return np.sum(np.bincount(codes, centred) ** 2 / np.bincount(codes).clip(1))

        return np.fromiter(side_by_side(between, self.codes, rows=len(target)), float) / (centred @ centred)


def bins_of(column: pd.Series) -> Bins:
    """Ranges for numbers and dates with more than two values, and levels for anything else."""
    kind = column_kind(column)
    if kind not in ("number", "date"):
        return Levels.of(column)
    values = as_numbers(column)
    values = values[np.isfinite(values)]
    whole = kind == "number" and bool((values == np.round(values)).all())
    if len(values) > ROWS_FOR_QUANTILES:
        values = np.random.default_rng(0).choice(values, ROWS_FOR_QUANTILES)
    values = np.sort(values)
    distinct = np.unique(values)
    if len(distinct) <= 2 and pd.api.types.is_numeric_dtype(column) and column.nunique() <= 2:
        return Levels.of(column)
    if len(distinct) <= RANGES:
        lows = highs = distinct
    else:
        marks = np.r_[TAILS, 1:RANGES, RANGES - TAILS]
        leeway = LEEWAY * np.minimum(1, np.minimum(marks, RANGES - marks))
        lows, highs = (values[((marks + shift) / RANGES * len(values)).astype(int)] for shift in (-leeway, leeway))
    # Any threshold from `lows` up to just short of `limits` will do.
    above = np.searchsorted(distinct, highs, side="right")
    lows, limits = lows[lows < distinct[-1:]], distinct[above.clip(max=len(distinct) - 1)][lows < distinct[-1:]]
    cuts = _round_dates(lows, limits) if kind == "date" else _round_numbers(lows, limits, distinct)
    return Ranges(str(column.name), tuple(sorted(set(cuts))), whole)


def _round_numbers(lows: np.ndarray, limits: np.ndarray, distinct: np.ndarray) -> list[Bound]:
    """The roundest number in each span. A span that holds one short value is cut at that value."""
    powers = 10.0 ** np.ceil(np.log10(np.maximum(np.abs(lows), np.abs(limits))))
    steps = powers[:, None] * np.outer(10.0 ** -np.arange(14), [1, 0.5]).ravel()
    multiples = np.ceil(lows[:, None] / steps - 1e-9) * steps
    roundest = multiples[np.arange(len(lows)), (multiples < limits[:, None] - steps * 1e-9).argmax(axis=1)]
    alone = np.searchsorted(distinct, limits) - np.searchsorted(distinct, lows) == 1
    cuts: list[Bound] = []
    for low, limit, number, single in zip(lows.tolist(), limits.tolist(), roundest.tolist(), alone, strict=True):
        cut = low if single and float(f"{low:.4g}") == low else float(f"{number:.14g}") + 0.0
        cuts.append(cut if low <= cut < limit else low)
    return cuts


def _round_dates(lows: np.ndarray, limits: np.ndarray) -> list[Bound]:
    """The start of a year, month, day, hour or minute after each low, and not after its limit."""
    cuts: list[Bound] = []
    for low, limit in zip(lows, limits, strict=True):
        first, last = (np.datetime64(EPOCH + pd.Timedelta(seconds=end).round("us"), "us") for end in (low, limit))
        starts = (last.astype(f"datetime64[{unit}]") for unit in ("Y", "M", "D", "h", "m", "s"))
        cuts.append(pd.Timestamp(next((start for start in starts if start > first), last)))
    return cuts
