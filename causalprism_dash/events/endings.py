"""When each case ended, and which were still running when the log stops."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from causalprism_dash.events.timeline import NEVER, Timeline

#: An activity closes cases if nothing but outcomes follows it this often, and nothing at all at least that often.
CLOSES_SHARE, LAST_SHARE = 0.9, 0.1


@dataclass(frozen=True, eq=False)
class Endings:
    """Per activity: whether it is ``closing``, or ``aftermath``, like a return after a discharge.

    Per case: when it ``left`` the process, its ``end`` for a duration, and whether it is ``unfinished``.
    """

    closing: np.ndarray
    aftermath: np.ndarray
    left: np.ndarray
    end: np.ndarray
    unfinished: np.ndarray


def closing_activities(line: Timeline, watched: np.ndarray, barred: np.ndarray) -> np.ndarray:
    """The activities that close a case, judged from the log. ``watched`` ones are outcomes, which may follow an end."""
    count = len(line.activities)
    cases = np.bincount(pd.unique(line.case.astype(np.int64) * count + line.activity) % count, minlength=count)
    last = np.bincount(line.activity[line.stops], minlength=count)
    before_outcomes = line.last(~watched[line.activity])
    last_but_outcomes = np.bincount(line.activity[before_outcomes[before_outcomes >= 0]], minlength=count)
    closes = np.where(watched, last, last_but_outcomes) >= CLOSES_SHARE * cases
    return closes & (last >= LAST_SHARE * cases) & ~barred


def find_endings(
    line: Timeline, decided: np.ndarray, closing: np.ndarray, named: bool, watched: np.ndarray, log_end: int
) -> Endings:
    """A case leaves at its first closing activity after the decision, or else at its last event.

    Aftermath never keeps a case in the process: otherwise, of those that left early, only the ones that came back
    would stay in the table.
    """
    closed = line.first(closing[line.activity] & line.done & line.after(decided))
    follows_end = line.after(np.where(closed < 0, NEVER, closed))
    count = len(line.activities)
    events = np.bincount(line.activity, decided[line.case] >= 0, count)
    aftermath = watched & (np.bincount(line.activity, follows_end, count) > events / 2)
    closed = line.first((closing & ~aftermath)[line.activity] & line.done & line.after(decided))
    last = line.time[line.stops]
    left = np.where(closed < 0, line.time_at(line.last(~aftermath[line.activity])), line.time[closed])
    ever_closed = line.first(closing[line.activity] & line.done & line.after(decided)) >= 0
    unfinished = ~ever_closed & (log_end - last <= _longest_usual_silence(line, aftermath))
    return Endings(closing, aftermath, left, np.where(named & (closed >= 0), left, last), unfinished)


def _longest_usual_silence(line: Timeline, aftermath: np.ndarray) -> float:
    """How long a case can go without an event and yet go on: 99% of cases never wait longer."""
    gaps = np.diff(line.time, prepend=0)
    gaps[line.starts] = 0
    gaps[aftermath[line.activity]] = 0
    return float(np.quantile(np.maximum.reduceat(gaps, line.starts), 0.99))
