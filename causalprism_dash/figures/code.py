"""The Python that makes a study or its subgroups again."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from causalprism_dash.subgroups.objectives import Objective
from causalprism_dash.subgroups.settings import Settings

if TYPE_CHECKING:
    from causalprism_dash.study import Study
    from causalprism_dash.subgroups.result import Subgroups

LONGEST_LINE = 100


def study_code(study: Study) -> str:
    given = changed_fields(study.roles)
    # Arrays and learners cannot be written out, so they stand as names for the reader to fill in.
    return call("study = cp.Study", "table", given | {name: f"your_{name}" for name in study.own_objects})


def mine_code(found: Subgroups) -> str:
    settings, usual = found.settings, Settings(direction=found.study.roles.better)
    given = {name: repr(value) for name, value in vars(settings).items() if value != getattr(usual, name)}
    if "objectives" in given:
        given["objectives"] = f"[{', '.join(map(_objective_code, settings.objectives))}]"
    return call("found = study.mine", "", given)


def changed_fields(options: Any) -> dict[str, str]:
    """A dataclass's fields that differ from their defaults, as Python."""
    values = ((field, getattr(options, field.name)) for field in fields(options))
    return {field.name: repr(value) for field, value in values if value != field.default}


def call(start: str, first: str, arguments: Mapping[str, Any]) -> str:
    """A call on one line, or with a line for each argument if that is too long."""
    parts = [*filter(None, [first]), *(f"{name}={value}" for name, value in arguments.items())]
    line = f"{start}({', '.join(parts)})"
    return line if len(line) <= LONGEST_LINE else "\n".join([f"{start}(", *(f"    {part}," for part in parts), ")"])


def _objective_code(objective: str | Objective) -> str:
    if isinstance(objective, str):
        return repr(objective)
    source = f"{objective.source!r}, {objective.how!r}" if isinstance(objective.source, str) else "your_function"
    return f"cp.{'maximize' if objective.sign > 0 else 'minimize'}({source})"
