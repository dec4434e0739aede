"""A log as arrays, and the questions that case tables ask of it. Times are microseconds since 1970."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np
import pandas as pd

from causalprism_dash.errors import CausalPrismError, did_you_mean, listing
from causalprism_dash.events.names import usual_column

Activities = str | Sequence[str]
Span = str | dt.timedelta

HOUR = 3_600_000_000
NEVER = np.iinfo(np.int64).max
#: Steps of the XES lifecycle at which an activity is neither begun nor done.
IDLE_STEPS = ["schedule", "assign", "reassign", "withdraw", "suspend", "resume", "autoskip", "manualskip"]
ABORTS = ["ate_abort", "pi_abort"]


def microseconds(span: Span, option: str) -> int:
    """A length of time such as "90min" or "60D". A bare number has no unit, so it is refused."""
    length = pd.NaT
    try:
        if isinstance(span, dt.timedelta | np.timedelta64):
            length = pd.Timedelta(span)
        elif isinstance(span, str) and re.search(r"[^\d\s.,+-]", span) and not re.search(r",|\d\s*M\b", span):
            words = re.sub(r"(?<=[\d\s])(weeks?|w)\b", "W", span.strip().lower())
            length = pd.Timedelta(span if span.startswith("P") else re.sub(r"(?<=[\d\s])d\b", "D", words))
    except (ValueError, OverflowError):
        pass
    if pd.isna(length) or not pd.Timedelta(1, "us") <= length <= pd.Timedelta(days=100_000):
        raise CausalPrismError(
            f'{option} must be a positive length of time such as "90min", "1h" or "60D", not "{span}".'
        )
    return length // pd.Timedelta(1, "us")


@dataclass(frozen=True, eq=False)
class Timeline:
    """Per event: its case and activity as codes, its time, and whether an activity ``begins`` or is ``done`` there."""

    events: pd.DataFrame
    cases: pd.Index
    activities: pd.Index
    case: np.ndarray
    activity: np.ndarray
    time: np.ndarray
    offsets: np.ndarray
    begins: np.ndarray
    done: np.ndarray
    starts: np.ndarray
    stops: np.ndarray

    @classmethod
    def of(cls, events: pd.DataFrame, offsets: np.ndarray) -> Timeline:
        case, cases = pd.factorize(events["case"])
        activity, activities = pd.factorize(events["activity"], sort=True)
        time = events["time"].dt.as_unit("us").astype("int64").to_numpy()
        starts = np.flatnonzero(np.diff(case, prepend=-1))
        begins, done = _lifecycle(events, case, activity)
        stops = np.append(starts[1:], len(case)) - 1
        return cls(events, cases.rename("case"), activities, case, activity, time, offsets, begins, done, starts, stops)

    def named(self, names: Activities, option: str) -> np.ndarray:
        """Which activities, by code, are among ``names``."""
        wanted = [normalize("NFC", str(name)) for name in (names if pd.api.types.is_list_like(names) else [names])]
        for name in wanted:
            if name not in self.activities:
                remedy = did_you_mean(name, self.activities) or f"It has {listing(self.activities, 20)}."
                raise CausalPrismError(f'The log has no activity "{name}" for {option}. {remedy}')
        return self.activities.isin(wanted)

    def first(self, chosen: np.ndarray) -> np.ndarray:
        """Per case, the position of its first chosen event, or -1."""
        positions = np.minimum.reduceat(np.where(chosen, np.arange(len(chosen)), NEVER), self.starts)
        return np.where(positions == NEVER, -1, positions)

    def last(self, chosen: np.ndarray) -> np.ndarray:
        """Per case, the position of its last chosen event, or -1."""
        return np.maximum.reduceat(np.where(chosen, np.arange(len(chosen)), -1), self.starts)

    def after(self, positions: np.ndarray) -> np.ndarray:
        """Which events come after their case's position."""
        return np.arange(len(self.case)) > positions[self.case]

    def time_at(self, positions: np.ndarray) -> np.ndarray:
        return np.where(positions < 0, NEVER, self.time[positions])

    def total(self, values: np.ndarray) -> np.ndarray:
        """Per case, the sum of a value per event."""
        return np.bincount(self.case, values, len(self.cases))


def _lifecycle(events: pd.DataFrame, case: np.ndarray, activity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An activity begins at its start or, where none was recorded, at its completion: so each run counts once."""
    column = usual_column("lifecycle", events.columns[3:])
    if column is None:
        return np.ones(len(case), bool), np.ones(len(case), bool)
    steps = events[column].astype("str").str.strip().str.lower()
    start, idle, abort = (steps.isin(names).to_numpy() for names in (["start"], IDLE_STEPS, ABORTS))
    done = ~(start | idle | abort)
    if not start.any():
        return done, done
    pair = case.astype(np.int64) * (activity.max() + 1) + activity
    running = pd.Series(start.astype(int) - done - abort).groupby(pair).cumsum()
    unmatched = running.groupby(pair).cummin().clip(upper=0)
    alone = (unmatched < unmatched.groupby(pair).shift(fill_value=0)).to_numpy()
    never_completed = np.bincount(activity, done) == 0
    return start | (done & alone), done | (start & never_completed[activity])
