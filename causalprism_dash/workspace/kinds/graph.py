"""A causal graph."""

from __future__ import annotations

import causalprism_dash as cp
from causalprism_dash.workspace.kinds import State

CLASS = "CausalGraph"


def state(graph: cp.CausalGraph) -> State:
    return State(graph.state())


def restore(state: State) -> cp.CausalGraph:
    return cp.CausalGraph.restore(state.data)


def title(graph: cp.CausalGraph) -> str:
    return f"Graph of {len(graph.nodes)} variables"
