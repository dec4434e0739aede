"""Times as numbers, and the length of one step."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api import types

from causalprism_dash.errors import CausalPrismError
from causalprism_dash.events.timeline import microseconds
from causalprism_dash.events.times import read_times

SECOND, MINUTE, HOUR, DAY = 1e6, 6e7, 3.6e9, 8.64e10
MONTH = 30.4375 * DAY
ROUND_LENGTHS = np.concatenate(
    [
        np.outer([1, 10, 100, 1e3, 1e4, 1e5], [1, 2, 5]).ravel(),
        np.outer([SECOND, MINUTE], [1, 2, 5, 10, 15, 30]).ravel(),
        HOUR * np.array([1, 2, 3, 6, 12]),
        DAY * np.array([1, 2, 7, 14, 28, 91, 364]),
    ]
)
#: A longer max_lag gets longer steps, unless the user sets ``step``.
MOST_AUTOMATIC_LAGS = 200
LAGS_IN_A_LOG = 24


@dataclass(frozen=True)
class Clock:
    """How times map to numbers: dates and durations count microseconds, and monthly dates count months."""

    kind: Literal["rows", "number", "date", "duration", "month"]
    step: float = 1.0
    zone: Any = None

    def numbers(self, times: pd.Series) -> np.ndarray:
        if self.kind == "month":
            return (12 * times.dt.year + times.dt.month - 1).to_numpy(dtype=float, na_value=np.nan)
        if self.kind == "date":
            times = pd.to_datetime(times, utc=True) - pd.Timestamp(0, tz="UTC").as_unit("s")
        if self.kind in ("date", "duration"):
            times = times / pd.Timedelta(microseconds=1)
        numbers = times.to_numpy(dtype=float, na_value=np.nan)
        return np.where(np.isfinite(numbers), numbers, np.nan)

    def number(self, time: Any) -> float:
        """One time, as the user wrote it."""
        try:
            if self.kind in ("date", "month"):
                time = pd.Timestamp(time if not isinstance(time, int | float | np.number) else "no date")
                time = time if time.tz or self.zone is None else time.tz_localize(self.zone, True, "shift_forward")
            else:
                time = pd.Timedelta(time) if self.kind == "duration" else float(time)
            return float(self.numbers(pd.Series([time]))[0])
        except (TypeError, ValueError, AttributeError):
            wanted = {"number": "a number", "rows": "a row number", "duration": 'a length of time such as "90min"'}
            remedy = wanted.get(self.kind, "a date such as 2024-01-31 14:30")
            raise CausalPrismError(f'"{time}" is not a time in these data. Give {remedy}.') from None

    def times(self, numbers: np.ndarray) -> pd.Index:
        whole = np.rint(numbers).astype(np.int64)
        if self.kind == "month":
            return pd.DatetimeIndex((whole - 12 * 1970).astype("datetime64[M]"))
        if self.kind == "date":
            return pd.DatetimeIndex(whole.astype("datetime64[us]"), tz="UTC").tz_convert(self.zone)
        if self.kind == "duration":
            return pd.TimedeltaIndex(whole.astype("timedelta64[us]"))
        return pd.Index(whole if np.array_equal(whole, numbers) else numbers)

    @property
    def step_length(self) -> pd.Timedelta | None:
        """One step as a length of time, where it is one."""
        if self.kind in ("rows", "number"):
            return None
        return pd.Timedelta(round(self.step * (MONTH if self.kind == "month" else 1)), "us")

    def steps(self, span: float | str, option: str) -> float:
        """A number is already steps; a length of time is divided by the step."""
        if not isinstance(span, str):
            return span
        if self.step_length is None:
            raise CausalPrismError(
                f'{option} is "{span}", a length of time, but the data have no dates. '
                "Name a column of dates with time=, or give a number of steps."
            )
        steps = microseconds(span, option) / (self.step_length / pd.Timedelta(microseconds=1))
        return round(steps) if self.kind == "month" else steps


def as_times(column: pd.Series) -> pd.Series:
    """A column of numbers, dates or durations. Text is read as ISO dates, and what cannot be read is missing."""
    column = column.infer_objects()
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if column.dtype.kind in "mM" or (types.is_numeric_dtype(column) and not types.is_bool_dtype(column)):
        return column
    instants, _, bare = read_times(column.astype("str"), None, None)
    if instants.count() < 0.9 * column.count() or not instants.count():
        unread = next(iter(column[instants.isna()].dropna()), "")
        raise CausalPrismError(
            f'The time column "{column.name}" holds values such as "{unread}". '
            "Give numbers, or dates and times such as 2024-01-31 14:30."
        )
    return instants.dt.tz_localize(None) if bare.sum() == instants.count() else instants


def clock_of(times: pd.Series) -> Clock:
    """The clock that suits a column of times, before its step is known."""
    if times.dtype.kind != "M":
        return Clock("duration" if times.dtype.kind == "m" else "number")
    some = times.iloc[:5000].dropna().drop_duplicates()
    monthly = len(some) > 2 and not (12 * some.dt.year + some.dt.month).duplicated().any()
    on_one_day = some.dt.day.nunique() == 1 or (some.dt.day > 25).all()
    return Clock("month" if monthly and on_one_day else "date", zone=times.dt.tz)


def choose_step(clock: Clock, gaps: np.ndarray, max_lag: float | str, step: float | str | None, log: bool) -> float:
    """The user's step, or else the usual time between rows. ``gaps`` are the positive times between neighbours."""
    timed = clock.kind in ("date", "duration")
    if step is not None:
        if timed and not isinstance(step, str):
            raise CausalPrismError(f'step needs a unit, as in "{step}min", since the times are dates or durations.')
        return clock.steps(step, "step") or 1.0
    if not len(gaps):
        raise CausalPrismError("No series has two different times. Check which columns series= and time= name.")
    step = _lattice(gaps, 0 if log else 0.25)
    if not timed:
        return step or float(f"{np.median(gaps) / (4 if log else 1):.1g}")
    reach = microseconds(max_lag, "max_lag") if isinstance(max_lag, str) else None
    if step and (reach is None or reach / step <= MOST_AUTOMATIC_LAGS):
        return step
    if log:
        return _round_length(reach / LAGS_IN_A_LOG if reach else np.median(gaps) / 4)
    return _round_length(max(np.median(gaps), 2 * (reach or 0) / MOST_AUTOMATIC_LAGS))


def _lattice(gaps: np.ndarray, quantile: float) -> float | None:
    """The step of which nearly all gaps are whole multiples, if there is one that is not minute beside them."""
    for step in (np.quantile(gaps, quantile, method="lower"), gaps.min()):
        multiples = gaps / step
        if np.mean(abs(multiples - multiples.round()) < 1e-4) > 0.98 and np.median(multiples) < 100:
            return float(step if float(step).is_integer() else f"{step:.9g}")
    return None


def _round_length(length: float) -> float:
    return float(ROUND_LENGTHS[np.argmin(abs(np.log(ROUND_LENGTHS / length)))])
