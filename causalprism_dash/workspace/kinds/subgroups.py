"""Mined subgroups."""

from __future__ import annotations

import causalprism_dash as cp
from causalprism_dash.workspace.kinds import State

CLASS = "Subgroups"


def state(found: cp.Subgroups) -> State:
    data, rows = found.state()
    return State(data, {"rows": rows}, {"study": found.study})


def restore(state: State) -> cp.Subgroups:
    return cp.Subgroups.restore(state.parts["study"], state.data, state.frames["rows"])


def title(found: cp.Subgroups) -> str:
    return f"Subgroups for {found.study.roles.treatment} on {found.study.roles.outcome}"
