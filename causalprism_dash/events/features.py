"""What was known about each case at its decision. Nothing here may look at a later event."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from causalprism_dash.data.names import OUTCOME_PREFIX
from causalprism_dash.events.names import BOOKKEEPING, plain, usual_column
from causalprism_dash.events.timeline import HOUR, NEVER, Timeline
from causalprism_dash.events.xes import CASE_PREFIX

DAY = 24 * HOUR
WEEKDAYS = np.array(["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"])
THURSDAY = 3  # 1 January 1970
MOST_COUNTED_ACTIVITIES = 200


def features(
    line: Timeline, decided: np.ndarray, uncounted: np.ndarray, ends: np.ndarray | None, exclude: Collection[str]
) -> pd.DataFrame:
    """One row per case of the log. ``decided`` holds the position of each decision, or -1 for a row of no use."""
    known = ~line.after(decided)
    now = line.time[decided]
    clock = now + line.offsets[decided].astype(np.int64) * 1_000_000
    derived = {
        **_activity_counts(line, known, uncounted),
        "hours since start": (now - line.time[line.starts]) / HOUR,
        "hour of day": clock % DAY / HOUR,
        "weekday": WEEKDAYS[(clock // DAY + THURSDAY) % 7],
        "open cases": _open_cases(line, now, ends),
    }
    columns: dict[str, Any] = {}
    for name, values in _latest_values(line, known, now, exclude).items():
        while name in derived or name in columns or name == "treated" or name.startswith(OUTCOME_PREFIX):
            name = f"attribute:{name}"
        columns[name] = values
    return pd.DataFrame(columns | derived, index=line.cases)


def _latest_values(line: Timeline, known: np.ndarray, now: np.ndarray, exclude: Collection[str]) -> dict[str, Any]:
    attributes = line.events.columns[3:]
    lifecycle = usual_column("lifecycle", attributes)
    latest = {}
    for name in attributes:
        if name in exclude or name == lifecycle or BOOKKEEPING.fullmatch(plain(name)):
            continue
        column = line.events[name]
        values = pd.Series(column.array.take(line.last(known & column.notna().to_numpy()), allow_fill=True))
        short = name.removeprefix(CASE_PREFIX)
        label = name if short in attributes else short
        if pd.api.types.is_datetime64_any_dtype(values):
            # A date beyond the decision, such as a case's closing date, cannot have been known then.
            hours = (pd.to_datetime(now, unit="us", utc=True) - pd.to_datetime(values, utc=True)) / pd.Timedelta("1h")
            label, values = f"hours since {label}", hours.where(hours >= 0)
        if values.notna().any():
            latest[label] = values.array
    return latest


def _activity_counts(line: Timeline, known: np.ndarray, uncounted: np.ndarray) -> dict[str, np.ndarray]:
    counted = known & line.begins & ~uncounted[line.activity]
    case, activity = line.case[counted], line.activity[counted]
    totals = np.bincount(activity)
    common = np.sort(np.argsort(-totals, kind="stable")[:MOST_COUNTED_ACTIVITIES])
    return {
        f"count:{line.activities[code]}": np.bincount(case[activity == code], minlength=len(line.cases))
        for code in common[totals[common] > 0]
    }


def _open_cases(line: Timeline, now: np.ndarray, ends: np.ndarray | None) -> np.ndarray:
    """How many other cases had begun and not been closed just before each moment.

    That an event is a case's last shows only later. So unless ``ends`` are named, a case counts as open for a day
    after each of its events.
    """
    if ends is None:
        following = np.append(line.time[1:], NEVER)
        following[line.stops] = NEVER
        case, opens, closes = line.case, line.time, np.minimum(following, line.time + DAY)
    else:
        case, opens = np.arange(len(line.cases)), line.time[line.starts]
        closes = line.time_at(line.first(ends[line.activity] & line.done))
    itself = np.bincount(case, (opens < now[case]) & (now[case] <= closes), len(now)).astype(int)
    return np.searchsorted(np.sort(opens), now) - np.searchsorted(np.sort(closes), now) - itself
