"""What the validation view asks for."""

from __future__ import annotations

from typing import Any

from causalprism_dash.callbacks.wiring import action
from causalprism_dash.rules.rule import Rule
from causalprism_dash.workspace.desk import Desk


@action
def matched(desk: Desk, found: str, rule: str) -> dict[str, Any]:
    from causalprism_dash.figures.validation import validation

    result, parsed = desk.load(found, "subgroups"), Rule.of(rule)
    return desk.derived(found, ("validation", parsed), lambda: validation(result, parsed)) | {"rule": rule}
