"""Temporal causes."""

from __future__ import annotations

import causalprism_dash as cp
from causalprism_dash.workspace.kinds import State

CLASS = "Causes"


def state(causes: cp.Causes) -> State:
    data, hypotheses = causes.state()
    return State(data, {"hypotheses": hypotheses}, {"table": causes.recording.table})


def restore(state: State) -> cp.Causes:
    return cp.Causes.restore(state.parts["table"], state.data, state.frames["hypotheses"])


def title(causes: cp.Causes) -> str:
    return f"Temporal causes: {len(causes.accepted):,} accepted"
