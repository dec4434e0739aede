"""The case table: a landmark design, in which every case must outlast the treatment window to be compared."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from causalprism_dash.data.names import OUTCOME_PREFIX
from causalprism_dash.errors import CausalPrismError, listing
from causalprism_dash.events.endings import closing_activities, find_endings
from causalprism_dash.events.features import features
from causalprism_dash.events.outcomes import (
    Attribute,
    Duration,
    FollowUp,
    Outcome,
    any_of,
    attribute_column,
    describes_case,
)
from causalprism_dash.events.timeline import NEVER, Activities, Span, Timeline, microseconds
from causalprism_dash.events.xes import CASE_PREFIX

#: Why a case is left out, in the order in which the reasons apply.
REASONS = {
    "no_decision": "never reached the decision",
    "treated_before": "had the treatment before the decision",
    "window_cut_short": "reached the decision too near the end of the log",
    "ended_in_window": "ended inside the treatment window",
}


def case_table(
    line: Timeline,
    decision: Activities,
    treatment: Activities,
    within: Span,
    outcomes: Mapping[str, Outcome],
    ends: Activities | None,
    until: Any,
    exclude: Collection[str],
) -> pd.DataFrame:
    """See ``EventLog.case_table``."""
    deciding, treating = line.named(decision, "the decision"), line.named(treatment, "the treatment")
    _check(line, deciding, treating, outcomes)
    log_end = _log_end(line, until)
    decided = line.first(deciding[line.activity] & line.done)
    window_end = line.time[decided] + microseconds(within, "within")
    given = line.first(treating[line.activity] & line.begins)

    watched = np.any([np.zeros_like(deciding), *(outcome.watched(line) for outcome in outcomes.values())], axis=0)
    named = None if ends is None else line.named(ends, "ends")
    closing = closing_activities(line, watched, deciding | treating) if named is None else named
    endings = find_endings(line, decided, closing, named is not None, watched, log_end)
    # In a log where only outcomes ever follow the window, a silent case has not ended: nothing happened to it.
    goes_on = (decided[line.case] >= 0) & (line.time > window_end[line.case]) & ~(watched | treating)[line.activity]
    can_end = closing.any() if named is not None else goes_on.any() or (closing & ~watched).any()
    reasons = {
        "no_decision": decided < 0,
        "treated_before": (given >= 0) & (given < decided),
        "window_cut_short": (window_end > log_end) & (endings.unfinished | (not can_end)),
        "ended_in_window": (endings.left <= window_end) & can_end,
    }
    kept = np.ones(len(decided), bool)
    counts: dict[str, Any] = {"cases": len(kept)}
    for reason, applies in reasons.items():
        counts[reason] = int((kept & applies).sum())
        kept &= ~applies
    notes = [f"{_cases(counts[reason])} {words}." for reason, words in REASONS.items() if counts[reason]]
    if not kept.any():
        remedy = "Choose another decision or a shorter window, or name the activities that close a case in ends."
        raise CausalPrismError(f"No case is left. {' '.join(notes)} {remedy}")
    notes = [f"Left out: {note}" for note in notes]

    treated = line.time_at(given) <= window_end
    late = kept & ~treated & (line.time_at(given) < NEVER)
    counts |= {"treated": int((kept & treated).sum()), "untreated": int((kept & ~treated).sum())}
    counts |= {"treated_late": int(late.sum()), "cut_short": {}}
    if late.any():
        notes.append(f"{_cases(late.sum())} had the treatment after the window, which counts as untreated.")
    if named is None and closing.any():
        notes.append(f"Taken to close a case: {listing(line.activities[closing & ~endings.aftermath])}.")

    follow = FollowUp(line, window_end, kept, endings, log_end)
    columns = {"treated": treated}
    for name, outcome in outcomes.items():
        values, cut_short = outcome.values(follow), outcome.cut_short(follow)
        counts["cut_short"][str(name)] = int((kept & cut_short).sum())
        notes += _outcome_notes(name, outcome, kept & cut_short, kept & ~cut_short & values.isna().to_numpy())
        columns[f"{OUTCOME_PREFIX}{name}"] = values.mask(cut_short).array
        if isinstance(outcome, Duration) and outcome.activity is None and named is None and endings.aftermath.any():
            notes.append(
                f'"{name}" runs to the last event, even if that is {listing(line.activities[endings.aftermath])}. '
                "To stop it earlier, name the activities that close a case in ends."
            )

    hidden = _hidden_attributes(line, outcomes, exclude)
    known = features(line, decided, deciding | treating, named, hidden)
    of_cases = (name for name in line.events.columns[3:] if describes_case(line, name))
    undated = [short for name in of_cases if (short := name.removeprefix(CASE_PREFIX)) in known.columns]
    if undated:
        notes.append(f"Taken as known from the start of a case: {listing(undated)}. Exclude any filled in later.")
    table = pd.concat([pd.DataFrame(columns, index=line.cases), known], axis=1)[kept]
    meanings = {"treated": f"whether {any_of(treatment)} begins within {within} of {any_of(decision)}"}
    meanings |= {f"{OUTCOME_PREFIX}{name}": outcome.words() for name, outcome in outcomes.items()}
    table.attrs = {"counts": counts, "notes": notes, "meanings": meanings}
    return table


def _check(line: Timeline, deciding: np.ndarray, treating: np.ndarray, outcomes: Mapping[str, Outcome]) -> None:
    if not deciding.any() or not treating.any():
        raise CausalPrismError("Name at least one activity for the decision, and one for the treatment.")
    if (deciding & treating).any():
        raise CausalPrismError(
            f"{listing(line.activities[deciding & treating])} is both the decision and the treatment. "
            "The decision is the step before, at which the treatment could be chosen."
        )
    if not isinstance(outcomes, Mapping) or not all(isinstance(outcome, Outcome) for outcome in outcomes.values()):
        raise CausalPrismError(
            'outcomes maps names to Occurs, Duration, Count, Attribute or Sum, as in {"hours": cp.Duration()}.'
        )


def _log_end(line: Timeline, until: Any) -> int:
    last = int(line.time.max())
    if until is None:
        return last
    moment = pd.to_datetime(until, utc=True, errors="coerce", format="ISO8601")
    if not isinstance(moment, pd.Timestamp) or moment < pd.Timestamp(last, unit="us", tz="UTC"):
        raise CausalPrismError(
            f'until must be a time no earlier than the last event, {pd.Timestamp(last, unit="us")} UTC, not "{until}".'
        )
    return int(moment.as_unit("us").asm8.astype("int64"))


def _hidden_attributes(line: Timeline, outcomes: Mapping[str, Outcome], exclude: Collection[str]) -> set[str]:
    """The excluded attributes, and those that are outcomes and are written on a case's early events too."""
    measured = [attribute_column(line, item.attribute) for item in outcomes.values() if isinstance(item, Attribute)]
    excluded = {attribute_column(line, name) for name in ([exclude] if isinstance(exclude, str) else exclude)}
    return excluded | {name for name in measured if describes_case(line, name)}


def _outcome_notes(name: str, outcome: Outcome, cut_short: np.ndarray, absent: np.ndarray) -> list[str]:
    notes = []
    if cut_short.any():
        remedy = "A shorter horizon keeps more." if outcome.horizon else "A horizon sets one follow-up for all."
        notes.append(
            f'"{name}" is unknown for {_cases(cut_short.sum())} that the log does not follow long enough. {remedy}'
        )
    if absent.any():
        remedy = " Give it a horizon to keep them." if isinstance(outcome, Duration) else ""
        notes.append(
            f'"{name}" has no value for {_cases(absent.sum())}. If the treatment changes which cases have one, '
            f"its effect on the rest is biased.{remedy}"
        )
    return notes


def _cases(count: Any) -> str:
    return f"{count:,} case" + "s" * bool(count != 1)
