"""A policy: its effects, its costs and its budget."""

from __future__ import annotations

import causalprism_dash as cp
from causalprism_dash.workspace.kinds import State

CLASS = "Policy"


def state(policy: cp.Policy) -> State:
    parts = {"effects": policy.stakes.effects, "costs": policy.stakes.cost_effects}
    return State(*policy.state(), {name: part for name, part in parts.items() if part is not None})


def restore(state: State) -> cp.Policy:
    return cp.Policy.restore(state.parts["effects"], state.parts.get("costs"), state.data, state.frames)


def title(policy: cp.Policy) -> str:
    outcome = policy.stakes.require_effects("A saved policy").study.roles.outcome
    return f"Policy for {outcome}, counted in {policy.stakes.cost_name}"
