"""What the RolePicker asks of the server."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

import numpy as np

import causalprism_dash as cp
from causalprism_dash.callbacks.wiring import action, job
from causalprism_dash.components.role_form import first_form, search_arguments, study_arguments
from causalprism_dash.errors import CausalPrismError, require_columns
from causalprism_dash.figures.column_facts import column_facts, commonest_levels
from causalprism_dash.work import Work
from causalprism_dash.workspace.desk import Desk
from causalprism_dash.workspace.studies import roles_of, study_behind


@action
def start(desk: Desk, table: str, roles: dict[str, Any], result: str | None = None) -> dict[str, Any]:
    """The columns to choose from, and the form for the suggested roles or for those of an earlier result."""
    if result is not None:
        search = desk.load(result).settings.to_dict() if desk.kind(result) == "subgroups" else {}
        roles = search | roles_of(study_behind(desk, result))
    return {"columns": described_columns(desk, table), "form": first_form(desk.load(table, "table"), roles)}


@action
def levels(desk: Desk, table: str, column: str) -> list[dict[str, Any]]:
    """A column's commonest values, with their counts."""
    frame = desk.load(table, "table").rename(columns=str)
    require_columns([column], frame.columns)
    return commonest_levels(frame[column])


@action
def check(desk: Desk, table: str, form: dict[str, Any], graph: str | None = None) -> dict[str, Any]:
    """What the roles amount to, before anything is fitted."""
    from causalprism_dash.effects.covariates import NOT_DRAWN

    study = _study(desk, table, form, graph)
    sample = study.sample
    arms = [
        {"label": label, "rows": rows.sum(), "mean": np.average(sample.outcome[rows], weights=sample.weights[rows])}
        for label, rows in ((sample.treated_label, sample.treated), (sample.control_label, ~sample.treated))
    ]
    facts = {"arms": arms, "yes_no": sample.yes_no, "covariates": study.covariates, "notes": sample.notes}
    not_drawn = next((note for note in sample.notes if NOT_DRAWN in note), None)
    return facts | {"roles": asdict(study.roles), "not_drawn": not_drawn}


@job
def run(desk: Desk, work: Work, table: str, form: dict[str, Any], graph: str | None, make: str) -> str:
    from causalprism_dash.effects.leaks import REMEDY

    study = _study(desk, table, form, graph, **work.part(0, 0.95).options)
    try:
        if make == "study":
            return desk.keep(study)
        found = study.mine(**search_arguments(form))
    except CausalPrismError as error:
        # Whoever fills in the form has no options to give.
        error.args = (str(error).replace(REMEDY, "Untick it under Covariates"),)
        raise
    work.step(0.95, "Saving the result")
    return desk.keep(found)


@action
def describe(desk: Desk, result: str) -> dict[str, Any]:
    """A result in one line: its roles and its overall effect."""
    study, held = study_behind(desk, result), desk.load(result)
    sample = study.sample
    return {
        "roles": asdict(study.roles),
        "overall": desk.derived(result, "overall effect", study.effect if held is study else lambda: held.overall),
        "arms": [sample.treated_label, sample.control_label],
        "rows": len(sample),
        "covariates": len(study.covariates),
        "yes_no": sample.yes_no,
        "meanings": study.table.attrs.get("meanings", {}),
        "notes": list(dict.fromkeys([*study.notes, *held.notes])),
    }


def described_columns(desk: Desk, table: str) -> list[dict[str, Any]]:
    return desk.derived(table, "column facts", lambda: column_facts(desk.load(table, "table")))


def _study(desk: Desk, table: str, form: dict[str, Any], graph: str | None, **options: Any) -> cp.Study:
    frame = desk.load(table, "table")
    by_graph = desk.load(graph, "graph") if graph and form.get("by_graph") else None
    return cp.Study(frame, **study_arguments(form), graph=by_graph, **options)
