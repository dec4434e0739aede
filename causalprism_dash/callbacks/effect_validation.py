"""What the validation view asks for."""

from __future__ import annotations

from typing import Any

from causalprism_dash.callbacks.wiring import action
from causalprism_dash.rules.rule import Rule
from causalprism_dash.workspace import subgroup_list
from causalprism_dash.workspace.desk import Desk


@action
def matched(desk: Desk, found: str, rule: str, revision: int = 0) -> dict[str, Any]:
    """The view changes ``revision`` to ask again after an edit, which may widen an exploratory rule's interval."""
    from causalprism_dash.figures.validation import validation

    result, parsed = desk.load(found, "subgroups"), Rule.of(rule)
    own = 1 if result.proposed(parsed) else int(subgroup_list.listed(desk, found)["exploratory"].sum())
    return desk.derived(found, ("validation", parsed, own), lambda: validation(result, parsed, own)) | {"rule": rule}
