"""A study with its scores, so that nothing is fitted twice."""

from __future__ import annotations

import causalprism_dash as cp
from causalprism_dash.workspace.kinds import State

CLASS = "Study"


def state(study: cp.Study) -> State:
    data, scores = study.state()
    return State(data, {"scores": scores}, {"table": study.table})


def restore(state: State) -> cp.Study:
    return cp.Study.restore(state.parts["table"], state.data, state.frames["scores"])


def title(study: cp.Study) -> str:
    return f"Study of {study.roles.treatment} on {study.roles.outcome}"
