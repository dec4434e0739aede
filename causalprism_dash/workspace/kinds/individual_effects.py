"""Each row's effect, without the models."""

from __future__ import annotations

import causalprism_dash as cp
from causalprism_dash.workspace.kinds import State

CLASS = "IndividualEffects"


def state(effects: cp.IndividualEffects) -> State:
    return State(*effects.state(), {"study": effects.study})


def restore(state: State) -> cp.IndividualEffects:
    return cp.IndividualEffects.restore(state.parts["study"], state.data, state.frames)


def title(effects: cp.IndividualEffects) -> str:
    return f"Individual effects of {effects.study.roles.treatment} on {effects.study.roles.outcome}"
