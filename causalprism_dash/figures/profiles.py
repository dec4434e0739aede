"""A covariate's distribution, and a rule's condition as a mark on it or as the editor's controls."""

from __future__ import annotations

import calendar
import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from causalprism_dash import numbers
from causalprism_dash.data.kinds import column_kind
from causalprism_dash.rules.conditions import EPOCH, Among, Bound, Condition, Interval, as_number, as_numbers
from causalprism_dash.rules.spelling import as_text

BINS, SLIDER_STEPS = 24, 500
#: Numbers with no more levels than this are drawn as a set.
FEW_LEVELS = 5
MOST_CIRCLES, MOST_CHOICES, LONGEST_LABEL = 12, 200, 80
MOST_ROWS = 100_000
DAY = 86_400
CALENDAR = [[name.lower() for name in names if name] for names in (calendar.month_name, calendar.day_name)]


@dataclass(frozen=True, eq=False)
class Profile:
    """Shares of the rows: at each of ``levels``, or else in even bins from ``low`` to ``high``."""

    name: str
    shares: np.ndarray
    missing: float
    levels: pd.Series | None = None
    has_others: bool = False
    low: float = 0
    high: float = 1
    step: float = 1
    is_date: bool = False

    @classmethod
    def of(cls, column: pd.Series) -> Profile:
        if len(column) > MOST_ROWS:
            column = column.take(np.sort(np.random.default_rng(0).choice(len(column), MOST_ROWS, replace=False)))
        name, kind, missing = str(column.name), column_kind(column), float(column.isna().mean())
        values = as_numbers(column) if kind in ("number", "date") else np.empty(0)
        values = values[np.isfinite(values)]
        if len(np.unique(values)) > (1 if kind == "date" else FEW_LEVELS):
            low, high, step = _round_range(values, DAY if kind == "date" else 1)
            # Each bin spans the same number of steps, or whole numbers would give a comb.
            steps = np.round((values.clip(low, high) - low) / step).astype(int)
            count = round((high - low) / step) + 1
            width = math.ceil(count / BINS)
            shares = np.bincount(steps // width, minlength=math.ceil(count / width)) / len(column)
            return cls(name, shares, missing, low=low, high=high, step=step, is_date=kind == "date")
        counts = column.value_counts().loc[lambda counts: counts > 0]
        shown = counts.iloc[:MOST_CHOICES]
        if len(shown) <= MOST_CIRCLES:
            shown = shown.sort_index(key=None if kind == "number" else _natural_order)
        return cls(name, shown.to_numpy() / len(column), missing, pd.Series(shown.index), len(counts) > len(shown))

    def drawing(self, most_levels: int = MOST_CIRCLES) -> dict[str, Any]:
        """What the browser needs to draw the distribution."""
        common = {"name": self.name, "missing": self.missing}
        if self.levels is None:
            scale = {"low": self.low, "high": self.high, "step": self.step, "date": self.is_date}
            return common | scale | {"shares": self.shares.round(4)}
        labels = [_label(level) for level in self.levels.iloc[:most_levels]]
        more = self.has_others or len(self.levels) > most_levels
        return common | {"levels": labels, "more": more, "shares": self.shares[:most_levels].round(4)}

    def mark(self, condition: Condition) -> list[float] | list[int]:
        """Whether each of the first levels is covered, or else where the condition starts and ends, from 0 to 1."""
        if self.levels is not None:
            return condition.covers(self.levels)[:MOST_CIRCLES].astype(int).tolist()
        ends = np.array(_ends(condition))
        return ((ends - self.low) / (self.high - self.low)).clip(0, 1).round(3).tolist()

    def control(self, condition: Condition) -> dict[str, Any]:
        """The state of the editor's slider or picker. ``text`` stands for it until the user moves something."""
        common = {"column": self.name, "missing": condition.missing, "text": as_text(condition)}
        if self.levels is not None:
            others = self.has_others and isinstance(condition, Among) and condition.negated
            return common | {"chosen": np.flatnonzero(condition.covers(self.levels)), "others": others}
        if isinstance(condition, Among):
            return common | {"textOnly": True}
        low, high = (end if math.isfinite(end) else None for end in _ends(condition))
        closed = {"lowClosed": condition.low_closed or low is None, "highClosed": condition.high_closed}
        return common | closed | {"low": low, "high": high}

    def condition(self, control: dict[str, Any]) -> Condition | None:
        """What a slider or picker says, or None if it lets every row through."""
        missing = bool(control.get("missing"))
        if self.levels is None:
            low, high = (self._bound(control.get(end)) for end in ("low", "high"))
            if low is None and high is None and (missing or not self.missing):
                return None
            closed = bool(control.get("lowClosed", True)), bool(control.get("highClosed", True))
            return Interval(self.name, low, high, *closed, missing)
        chosen = np.isin(np.arange(len(self.levels)), control.get("chosen", []))
        if chosen.all() and (control.get("others") or not self.has_others) and (missing or not self.missing):
            return None
        negated = self.has_others and bool(control.get("others"))
        return Among(self.name, tuple(self.levels[chosen != negated]), negated, missing)

    def _bound(self, value: object) -> Bound | None:
        if not isinstance(value, int | float):
            return None
        return EPOCH + pd.Timedelta(seconds=round(min(max(value, -9e9), 9e9))) if self.is_date else float(value)


def _natural_order(levels: pd.Index) -> pd.Index:
    """Keys that put months and weekdays as in the calendar, and "9" before "10"."""
    labels = levels.astype(str).str.lower()
    for names in CALENDAR:
        places = {spelt: place for place, name in enumerate(names) for spelt in (name, name[:3])}
        if labels.isin(places).all():
            return labels.map(places)
    return labels.map(lambda label: re.sub(r"\d+", lambda digits: digits[0].zfill(20), label))


def _round_range(values: np.ndarray, unit: float) -> tuple[float, float, float]:
    """Round ends and a round step. Far outliers fall in the outer bins, and do not squeeze the rest."""
    low, high = np.percentile(values, [0.5, 99.5])
    spare = (high - low) / 4 or math.inf
    low = values.min() if values.min() > low - spare else low
    high = values.max() if values.max() < high + spare else high
    step = 10.0 ** math.ceil(math.log10((high - low) / unit / SLIDER_STEPS))
    step = unit * (max(step, 1) if np.all(values % unit == 0) else step)
    return float(f"{math.floor(low / step) * step:.15g}"), float(f"{math.ceil(high / step) * step:.15g}"), step


def _ends(condition: Condition) -> tuple[float, float]:
    if isinstance(condition, Interval):
        low, high = condition.low, condition.high
        return -math.inf if low is None else as_number(low), math.inf if high is None else as_number(high)
    named = [as_number(value) for value in condition.values if not isinstance(value, str)]
    if condition.negated:
        return -math.inf, math.inf
    return (min(named), max(named)) if named else (math.inf, -math.inf)


def _label(level: object) -> str:
    if isinstance(level, bool | np.bool_):
        return numbers.answer(level)
    return f"{level:.12g}" if isinstance(level, float) else str(level)[:LONGEST_LABEL]
