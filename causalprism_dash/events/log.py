"""An event log: what happened to each case, and when."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from causalprism_dash.events.cases import case_table
from causalprism_dash.events.outcomes import Outcome
from causalprism_dash.events.process import main_steps
from causalprism_dash.events.timeline import Activities, Span, Timeline

MOST_SHOWN_ACTIVITIES = 60
_OFFSET = "causalprism:utc offset"


@dataclass(frozen=True, eq=False, repr=False)
class EventLog:
    """``events`` holds case, activity, time (UTC) and then the attributes, in order within each case.

    ``offsets`` holds each event's distance from UTC in seconds, which gives the time of day on the local clock.
    """

    events: pd.DataFrame
    offsets: np.ndarray
    notes: tuple[str, ...] = ()

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline.of(self.events, self.offsets)

    @property
    def cases(self) -> pd.Index:
        """The case ids, by the time of their first event."""
        return self.timeline.cases

    @property
    def activities(self) -> pd.DataFrame:
        """Each activity with its number of events and of cases, the most common first."""
        counts = self.events.groupby("activity")["case"].agg(events="size", cases="nunique")
        return counts.sort_values(["cases", "events"], ascending=False, kind="stable").reset_index()

    def process(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The commonest activities in their usual order, and the main steps between them, each with its cases."""
        return main_steps(self.timeline)

    def case_table(
        self,
        *,
        decision: Activities,
        treatment: Activities,
        within: Span,
        outcomes: Mapping[str, Outcome],
        ends: Activities | None = None,
        until: Any = None,
        exclude: Collection[str] = (),
    ) -> pd.DataFrame:
        """One row per case: ``treated``, each ``outcome:NAME``, and what was known at the decision.

        A case is treated if ``treatment`` begins ``within`` that time of its first ``decision``. ``ends`` names the
        activities that close a case, ``until`` the moment when recording stopped, and ``exclude`` attributes that
        must not become features. The table's ``attrs`` hold ``"counts"``, ``"notes"``, the ``"meanings"`` of
        the treatment and the outcomes, and this call's ``"arguments"`` as Python text.
        """
        table = case_table(self.timeline, decision, treatment, within, outcomes, ends, until, exclude)
        given: dict[str, object] = {
            "decision": decision,
            "treatment": treatment,
            "within": within,
            "outcomes": outcomes,
        }
        given |= {"ends": ends, "until": until, "exclude": exclude or None}
        table.attrs["arguments"] = {name: _as_python(value) for name, value in given.items() if value is not None}
        return table

    def state(self) -> tuple[dict[str, Any], pd.DataFrame]:
        """What the store keeps."""
        return {"notes": list(self.notes)}, self.events.assign(**{_OFFSET: self.offsets})

    @classmethod
    def restore(cls, saved: dict[str, Any], frame: pd.DataFrame) -> EventLog:
        return cls(frame.drop(columns=_OFFSET), frame[_OFFSET].to_numpy(), tuple(saved["notes"]))

    def _repr_html_(self) -> str:
        """A notebook shows the activities, whose names a case table needs."""
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.notes)
        table = self.activities.to_html(index=False, max_rows=MOST_SHOWN_ACTIVITIES, border=0)
        return f"<p>{escape(repr(self).strip('<>'))}</p>{table}<ul>{notes}</ul>"

    def __repr__(self) -> str:
        return (
            f"<EventLog: {len(self.cases):,} cases, {len(self.events):,} events, "
            f"{len(self.timeline.activities):,} activities>"
        )


def _as_python(value: object) -> str:
    """An argument of ``case_table`` as source code. Times become text, which reads back the same."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{name!r}: {_as_python(part)}" for name, part in value.items()) + "}"
    if isinstance(value, Outcome):
        given = (f"{name}={_as_python(part)}" for name, part in vars(value).items() if part is not None)
        return f"cp.{type(value).__name__}({', '.join(given)})"
    if isinstance(value, Collection) and not isinstance(value, str):
        return repr([str(part) for part in value])
    return repr(str(value))
