"""What the RolePicker asks of the server."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

import causalprism_dash as cp
from causalprism_dash.callbacks.wiring import action, job, work_options
from causalprism_dash.components.role_form import first_form, search_arguments, study_arguments
from causalprism_dash.data.kinds import column_kind
from causalprism_dash.errors import CausalPrismError, require_columns
from causalprism_dash.work import Work
from causalprism_dash.workspace.desk import Desk

MOST_LEVELS = 60
MOST_LEVEL_CHARACTERS = 500


@action
def start(desk: Desk, table: str, roles: dict[str, Any], result: str | None = None) -> dict[str, Any]:
    """The columns to choose from, and the form for the suggested roles or for those of an earlier result."""
    if result is not None:
        search = desk.load(result).settings.to_dict() if desk.kind(result) == "subgroups" else {}
        study = _study_of(desk, result)
        # The graph that chose the covariates may have changed since, or may never have been saved here.
        roles = search | asdict(study.roles) | ({"covariates": study.covariates} if study.roles.graph else {})
    return {"columns": column_profiles(desk, table), "form": first_form(desk.load(table, "table"), roles)}


@action
def levels(desk: Desk, table: str, column: str) -> list[dict[str, Any]]:
    """A column's commonest values, with their counts."""
    frame = desk.load(table, "table").rename(columns=str)
    require_columns([column], frame.columns)
    counts = frame[column].value_counts().head(MOST_LEVELS)
    return [
        {"value": value, "rows": rows} for value, rows in counts.items() if len(str(value)) <= MOST_LEVEL_CHARACTERS
    ]


@action
def check(desk: Desk, table: str, form: dict[str, Any], graph: str | None = None) -> dict[str, Any]:
    """What the roles amount to, before anything is fitted."""
    study = _study(desk, table, form, graph)
    sample = study.sample
    arms = [
        {"label": label, "rows": rows.sum(), "mean": np.average(sample.outcome[rows], weights=sample.weights[rows])}
        for label, rows in ((sample.treated_label, sample.treated), (sample.control_label, ~sample.treated))
    ]
    facts = {"arms": arms, "yes_no": sample.yes_no, "covariates": study.covariates, "notes": sample.notes}
    return facts | {"roles": asdict(study.roles)}


@job
def run(desk: Desk, work: Work, table: str, form: dict[str, Any], graph: str | None, make: str) -> str:
    from causalprism_dash.effects.leaks import REMEDY

    study = _study(desk, table, form, graph, **work_options(work.part(0, 0.95)))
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
    study, held = _study_of(desk, result), desk.load(result)
    sample = study.sample
    return {
        "roles": asdict(study.roles),
        "overall": desk.derived(result, "overall effect", study.effect if held is study else lambda: held.overall),
        "arms": [sample.treated_label, sample.control_label],
        "rows": len(sample),
        "covariates": len(study.covariates),
        "yes_no": sample.yes_no,
        "notes": list(dict.fromkeys([*study.notes, *held.notes])),
    }


def column_profiles(desk: Desk, table: str) -> list[dict[str, Any]]:
    """Each column's name, kind, share of missing values and count of distinct ones, with its range if it has one."""
    frame = desk.load(table, "table")
    return desk.derived(table, "profiles", lambda: [_profile(str(name), column) for name, column in frame.items()])


def _profile(name: str, column: pd.Series) -> dict[str, Any]:
    kind, known = column_kind(column), column.count()
    profile = {"name": name, "kind": kind, "missing": 1 - known / max(len(column), 1)}
    if kind == "date" and known:
        days = pd.to_datetime(column, utc=True).quantile([0, 0.5, 1], interpolation="lower").dt.strftime("%Y-%m-%d")
        return profile | dict(zip(("low", "middle", "high"), days, strict=True))
    if kind == "number" and known and pd.api.types.is_numeric_dtype(column):
        values = column.dropna().to_numpy(float)
        few = np.unique(values[:: 1 + len(values) // 20_000])
        low, middle, high = values.min(), np.quantile(values, 0.5, method="lower"), values.max()
        profile |= {"low": low, "middle": middle, "high": high}
        if len(few) > MOST_LEVELS:
            return profile
    return profile | {"distinct": column.nunique()}


def _study(desk: Desk, table: str, form: dict[str, Any], graph: str | None, **options: Any) -> cp.Study:
    frame = desk.load(table, "table")
    by_graph = desk.load(graph, "graph") if graph and form.get("by_graph") else None
    return cp.Study(frame, **study_arguments(form), graph=by_graph, **options)


def _study_of(desk: Desk, result: str) -> cp.Study:
    return desk.load(result, "study") if desk.kind(result) == "study" else desk.load(result, "subgroups").study
