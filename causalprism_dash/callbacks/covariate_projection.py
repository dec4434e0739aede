"""What the projection asks for: the dots, which of them a rule covers, and merged or split rules."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from causalprism_dash.callbacks.wiring import action
from causalprism_dash.errors import CausalPrismError
from causalprism_dash.rules.rule import Rule
from causalprism_dash.workspace import subgroup_list
from causalprism_dash.workspace.desk import Desk

if TYPE_CHECKING:
    from causalprism_dash.figures.projection import Dots


@action
def dots(desk: Desk, found: str, all_covariates: bool = False) -> dict[str, Any]:
    result, shown = desk.load(found, "subgroups"), _shown(desk, found)
    return desk.derived(found, ("map", bool(all_covariates)), lambda: shown.drawing(result, bool(all_covariates)))


@action
def members(desk: Desk, found: str, rule: str, other: str | None = None) -> dict[str, Any]:
    result = desk.load(found, "subgroups")
    return _shown(desk, found).members(result, Rule.of(rule), Rule.of(other) if other else None) | {"rule": rule}


@action
def merge(desk: Desk, found: str, rule: str, other: str) -> list[str]:
    merged = Rule.of(rule).merge(other)
    if not merged.conditions:
        raise CausalPrismError("The narrowest rule that covers both is everyone. Merge subgroups that share a column.")
    return subgroup_list.edit(desk, found, {str(merged): None})


@action
def split(desk: Desk, found: str, rule: str) -> list[str]:
    parts = desk.load(found, "subgroups").split(Rule.of(rule))
    return subgroup_list.edit(desk, found, dict.fromkeys(map(str, parts)))


def _shown(desk: Desk, found: str) -> Dots:
    from causalprism_dash.figures.projection import Dots

    return desk.derived(found, "dots", lambda: Dots.of(desk.load(found, "subgroups")))
