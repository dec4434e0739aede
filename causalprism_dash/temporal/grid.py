"""All series on one line of even steps, with empty steps between them so that no window reaches from one to another."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from causalprism_dash.errors import CausalPrismError, listing, require_columns
from causalprism_dash.temporal.clock import Clock, as_times, choose_step, clock_of
from causalprism_dash.temporal.settings import Settings

MOST_LAGS = 2_000
MOST_STEPS = 50_000_000
FEWEST_ROWS = 20
PERIODS = 4
LONG_LOG = 300_000


@dataclass(frozen=True, eq=False)
class Grid:
    """Where each row of a table falls.

    ``rows`` are the table's usable rows in order, and ``places`` their steps on the line. For each step, ``series``
    is its series (-1 between two) and ``age`` the steps since that series began. For each series, ``starts`` and
    ``stops`` bound its steps and ``origins`` is its first time. ``reach`` empty steps lie before each series.
    """

    clock: Clock
    max_lag: int
    reach: int
    log: bool
    rows: np.ndarray
    places: np.ndarray
    series: np.ndarray
    age: np.ndarray
    starts: np.ndarray
    stops: np.ndarray
    origins: np.ndarray
    labels: pd.Index
    index: pd.Index
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.series)

    @cached_property
    def calendar(self) -> np.ndarray:
        """The steps since the first series began."""
        offsets = np.rint((self.origins - self.origins.min()) / self.clock.step).astype(np.int64)
        return self.age + offsets[self.series]

    @cached_property
    def periods(self) -> np.ndarray:
        """The period of the calendar that each step falls in. Each period holds as many rows."""
        return np.searchsorted(np.quantile(self.calendar[self.places], np.arange(1, PERIODS) / PERIODS), self.calendar)

    @cached_property
    def usable(self) -> np.ndarray:
        """The steps that can show an effect: those with a past. Long series can spare a whole ``reach``."""
        spare = np.clip((self.stops - self.starts) // 20, 1, 1 if self.log else self.reach)
        usable = (self.series >= 0) & (self.age >= spare[self.series])
        # The step after a log's cut is there only because something happened in it, and would bias every rate.
        return usable & (np.diff(self.age, prepend=0) == 1) if self.log else usable

    @cached_property
    def _shares_steps(self) -> bool:
        return bool((np.diff(self.places) == 0).any())

    def spread(self, values: np.ndarray, happens: bool) -> np.ndarray:
        """A table's column on the line. Rows of one step give their mean, or say whether the thing ``happens``."""
        line = np.full(len(self), 0 if self.log and happens else np.nan, dtype=float)
        values = values[self.rows]
        if not self._shares_steps and not self.log:
            line[self.places] = values
        elif happens:
            np.fmax.at(line, self.places, values)
        else:
            seen = ~np.isnan(values)
            counts = np.bincount(self.places[seen], minlength=len(self))
            np.divide(np.bincount(self.places[seen], values[seen], len(self)), counts, out=line, where=counts > 0)
        return line

    def times(self, places: np.ndarray) -> pd.Index:
        """The times of some steps or, for a table without times, the labels of their rows."""
        if self.clock.kind == "rows":
            return self.index[self.rows[np.searchsorted(self.places, places)]]
        return self.clock.times(self.origins[self.series[places]] + self.age[places] * self.clock.step)

    def series_number(self, label: Any) -> int:
        if label is None and len(self.labels) == 1:
            return 0
        matches = np.flatnonzero((self.labels == label) | (self.labels.astype(str) == str(label)))
        if not len(matches):
            problem = "There are several series" if label is None else f'There is no series "{label}"'
            raise CausalPrismError(f"{problem}. Give series= one of {listing(self.labels)}.")
        return int(matches[0])

    def place(self, at: Any, series: Any = None) -> int:
        """The step of a time. Without times, ``at`` is a row's label, or its number within ``series``."""
        if self.clock.kind == "rows" and series is None:
            found = np.flatnonzero(self.index[self.rows].astype(str) == str(at))
            if len(found) != 1:
                raise CausalPrismError(
                    f'The table has {len(found)} rows labelled "{at}". Give at= the label of one row, '
                    "or give series= and the row's number within it."
                )
            return int(self.places[found[0]])
        number = self.series_number(series)
        start, stop = self.starts[number], self.stops[number]
        age = _whole_steps((self.clock.number(at) - self.origins[number]) / self.clock.step, self.log)
        place = start + np.searchsorted(self.age[start:stop], age)
        if place == stop or self.age[place] != age:
            first, last = self.times(np.array([start, stop - 1]))
            raise CausalPrismError(f'Nothing was recorded at "{at}". The series runs from {first} to {last}.')
        return int(place)


def time_column(table: pd.DataFrame, settings: Settings) -> pd.Series | None:
    """The named times, or else an index of dates, or else the first column of dates."""
    if settings.time is not None:
        if settings.time not in table.columns and settings.time in table.index.names:
            return as_times(pd.Series(table.index.get_level_values(settings.time)))
        require_columns([settings.time], table.columns)
        return as_times(table[settings.time])
    if isinstance(table.index, pd.DatetimeIndex | pd.TimedeltaIndex | pd.PeriodIndex):
        return as_times(pd.Series(table.index))
    dated = [name for name, kind in table.dtypes.items() if kind.kind == "M" and name not in settings.exclude]
    return table[dated[0]] if dated else None


def lay_out(table: pd.DataFrame, settings: Settings) -> Grid:
    """Put a table's rows in order, and give each its step."""
    log, times = settings.event is not None, time_column(table, settings)
    if times is None and (log or settings.step is not None):
        raise CausalPrismError(f"{'An event log' if log else 'step'} needs times. Name their column with time=.")
    codes, labels = _series_codes(table, settings.series)
    clock = Clock("rows") if times is None else clock_of(times)
    numbers = pd.Series(codes).groupby(codes).cumcount().to_numpy(float) if times is None else clock.numbers(times)
    rows = np.flatnonzero((codes >= 0) & ~np.isnan(numbers))
    if len(rows) < FEWEST_ROWS:
        raise CausalPrismError(f"Only {len(rows)} rows can be placed in time, and at least {FEWEST_ROWS} are needed.")
    rows = rows[np.lexsort((numbers[rows], codes[rows]))]
    codes, numbers = codes[rows], numbers[rows]
    opens = np.append(True, np.diff(codes) > 0)
    owner, gaps = np.cumsum(opens) - 1, np.diff(numbers)[~opens[1:]]
    if not log and len(gaps) and np.mean(gaps == 0) > 0.45:
        raise CausalPrismError(
            f'Many rows share their time in "{getattr(times, "name", "")}". If the table holds several series, such '
            "as patients, name their column with series=. If each row is an event, name its kind with event=."
        )
    clock = replace(clock, step=choose_step(clock, gaps[gaps > 0], settings.max_lag, settings.step, log))
    max_lag = _lag_steps(clock, settings.max_lag)
    reach = max(max_lag + 2, 5)
    origins = numbers[opens]
    ages = _whole_steps((numbers - origins[owner]) / clock.step, log)
    # Nothing is known inside a table's gap, so one longer than any window need not be kept at full length.
    whole = np.where(opens, reach + 1, np.diff(ages, prepend=0))
    moves = np.minimum(whole, 2 * reach)
    # A log's quiet stretches do tell something, so they are only cut where they make up most of a long line.
    moves = whole if log and whole.sum() < max(LONG_LOG, 3 * moves.sum()) else moves
    if moves.sum() > MOST_STEPS:
        raise CausalPrismError(
            f"The series take {moves.sum():,.0f} steps, and the limit is {MOST_STEPS:,}. "
            "Give a longer step=, or look for a mistyped time."
        )
    places = np.cumsum(moves).astype(np.int64) - 1
    starts, stops = places[opens], places[np.append(opens[1:], True)] + 1
    steps = np.arange(stops[-1] + reach)
    latest = np.maximum(np.cumsum(np.bincount(places, minlength=len(steps))) - 1, 0)
    series = np.where((steps >= starts[0]) & (steps < stops[owner[latest]]), owner[latest], -1).astype(np.int32)
    age = (ages[latest] + steps - places[latest]).astype(np.int64)
    notes = _notes(len(table) - len(rows), 0 if log else int((moves == 0).sum()))
    if log and (moves < whole).any():
        notes.append("Long stretches with no event were cut short, so baselines are those of times near an event.")
    if settings.time is None and times is not None and times.name is not None:
        notes.insert(0, f'The column "{times.name}" gives the times.')
    layout = rows, places, series, age, starts, stops, origins, labels[codes[opens]], table.index
    return Grid(clock, max_lag, reach, log, *layout, tuple(notes))


def _series_codes(table: pd.DataFrame, series: str | None) -> tuple[np.ndarray, pd.Index]:
    if series is None:
        return np.zeros(len(table), dtype=np.int64), pd.Index(["all"])
    if series not in table.columns and series in table.index.names:
        return pd.factorize(table.index.get_level_values(series), sort=True)
    require_columns([series], table.columns)
    codes, labels = pd.factorize(table[series], sort=True)
    return codes, pd.Index(np.asarray(labels))


def _whole_steps(steps: Any, log: bool) -> Any:
    """An event falls in the step that holds it. A measurement goes to the nearest, as sensors drift a little."""
    return np.floor(steps + (1e-6 if log else 0.5))


def _lag_steps(clock: Clock, max_lag: float | str) -> int:
    steps = int(clock.steps(max_lag, "max_lag") + 1e-6)
    if not 1 <= steps <= MOST_LAGS:
        length = f" of {clock.step_length}" if clock.step_length is not None else ""
        raise CausalPrismError(
            f"max_lag={max_lag} is {steps:,} steps{length}, and must be from 1 to {MOST_LAGS:,}. "
            "Change max_lag, or the length of a step with step=."
        )
    return steps


def _notes(unplaced: int, merged: int) -> list[str]:
    notes = [f"Rows with no time or no series were left out: {unplaced:,}."] if unplaced else []
    if merged:
        notes.append(f"Rows that fall in the same step as another were merged with it: {merged:,}.")
    return notes
