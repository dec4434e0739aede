"""What a user has asked of a result's evidence. The panel, the ranking and the report all read it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from causalprism_dash.rules.rule import Rule
from causalprism_dash.workspace import subgroup_list
from causalprism_dash.workspace.desk import Desk
from causalprism_dash.workspace.studies import study_or_subgroups

if TYPE_CHECKING:
    from causalprism_dash.subgroups.evidence.evidence import Evidence

KEYS = {
    "negative_control": "negative control {}",
    "searches": "resampled searches {}",
    "new_data": "subgroups on new data {}",
}


@dataclass(frozen=True)
class Saved:
    """``searches`` are the shortlists found on resampled rows. ``new_data`` has a ``name`` and evaluated ``rows``."""

    outcomes: list[str]
    negative_control: str | None
    searches: list[list[Rule]]
    new_data: dict[str, Any] | None


def saved(desk: Desk, handle: str) -> Saved:
    desk.require(handle)
    searches, new_data = (desk.recall(KEYS[name].format(handle)) for name in ("searches", "new_data"))
    shortlists = [list(map(Rule.parse, rules)) for rules in searches or ()]
    return Saved(subgroup_list.outcomes(desk, handle), control(desk, handle), shortlists, new_data)


def save(desk: Desk, handle: str, name: str, value: object) -> None:
    desk.require(handle)
    desk.remember(KEYS[name].format(handle), value)


def control(desk: Desk, handle: str) -> str | None:
    return desk.recall(KEYS["negative_control"].format(handle))


def evidence(desk: Desk, handle: str, rule: Rule) -> Evidence:
    """A rule's evidence with the saved negative control, unless the rule itself is made from that column."""
    name = control(desk, handle)
    return study_or_subgroups(desk, handle).evidence(rule, negative_control=None if name in rule.columns else name)
