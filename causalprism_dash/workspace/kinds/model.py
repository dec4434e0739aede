"""A causal model. It is quick to fit, so only its graph and its table are kept."""

from __future__ import annotations

import causalprism_dash as cp
from causalprism_dash.workspace.kinds import State

CLASS = "CausalModel"


def state(model: cp.CausalModel) -> State:
    return State(model.state(), parts={"table": model.table})


def restore(state: State) -> cp.CausalModel:
    return cp.CausalModel.restore(state.parts["table"], state.data)


def title(model: cp.CausalModel) -> str:
    return f"Model of {model.outcome}, with {len(model.graph.edges)} edges"
