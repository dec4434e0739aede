"""A published causal model."""

from __future__ import annotations

from typing import TYPE_CHECKING

from causalprism_dash.workspace.kinds import State

if TYPE_CHECKING:
    from causalprism_dash.graphs.publication import Publication

CLASS = "Publication"


def state(published: Publication) -> State:
    return State(published.options, parts={"model": published.model})


def restore(state: State) -> Publication:
    return state.parts["model"].publish(**state.data)


def title(published: Publication) -> str:
    return published.title
