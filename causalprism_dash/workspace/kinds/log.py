"""An event log."""

from __future__ import annotations

import causalprism_dash as cp
from causalprism_dash.workspace.kinds import State

CLASS = "EventLog"


def state(log: cp.EventLog) -> State:
    data, events = log.state()
    return State(data, {"events": events})


def restore(state: State) -> cp.EventLog:
    return cp.EventLog.restore(state.data, state.frames["events"])


def title(log: cp.EventLog) -> str:
    return f"Event log of {len(log.cases):,} cases"
