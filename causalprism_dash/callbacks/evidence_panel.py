"""What the evidence panel asks for."""

from __future__ import annotations

import json
from typing import Any

from causalprism_dash.callbacks.wiring import action, job, work_options
from causalprism_dash.data.kinds import column_kind
from causalprism_dash.rules.rule import Rule
from causalprism_dash.work import Work
from causalprism_dash.workspace import datasets, evidence_choices, subgroup_list
from causalprism_dash.workspace.desk import Desk


@action
def about(desk: Desk, result: str) -> dict[str, Any]:
    """What kind of result this is, and which columns and data sets can serve its further checks."""
    mined = desk.kind(result) != "study"
    study = desk.load(result, "subgroups").study if mined else desk.load(result)

    def measurable() -> list[str]:
        taken = (*study.sample.responses, study.roles.weights, study.roles.cluster, study.roles.propensity)
        return [
            name for name in study.table if name not in taken and column_kind(study.table[name]) in ("number", "yes/no")
        ]

    columns = desk.derived(result, "measurable columns", measurable)
    others = [one for one in datasets.listed(desk) if one.table and result not in one.handles]
    return {
        "mined": mined,
        "controls": columns,
        "outcomes": [name for name in columns if name not in study.covariates],
        "datasets": [{"value": one.id, "label": one.name} for one in others],
    }


@action
def show(desk: Desk, result: str, rule: str, revision: object = None) -> dict[str, Any]:
    from causalprism_dash.effects.estimator import TooFewRows
    from causalprism_dash.figures.evidence_view import further_checks, view

    parsed, saved = Rule.of(rule), evidence_choices.saved(desk, result)
    try:
        evidence = evidence_choices.evidence(desk, result, parsed)
        shown = desk.derived(result, ("evidence", parsed, saved.negative_control), lambda: view(evidence))
    except TooFewRows as error:
        return {"rule": rule, "tooFew": str(error)}
    further = further_checks(evidence, saved.outcomes, saved.searches, saved.new_data)
    return shown | further | {"rule": rule, "control": saved.negative_control, "chosenOutcomes": saved.outcomes}


@job
def set_control(desk: Desk, work: Work, result: str, column: str | None) -> None:
    """Fit the negative control before it is saved, so that a column that cannot serve changes nothing."""
    if column is not None:
        _study(desk, result).sibling(str(column)).fit(**work_options(work))
    evidence_choices.save(desk, result, "negative_control", column)


@job
def fit_outcomes(desk: Desk, work: Work, result: str, columns: list[str]) -> list[str]:
    """Fit other outcomes ahead of the choice, which the list of subgroups then saves."""
    desk.load(result, "subgroups").on_outcomes(list(map(str, columns)), [], **work_options(work))
    return columns


@job
def search_again(desk: Desk, work: Work, result: str) -> None:
    shortlists = desk.load(result, "study" if desk.kind(result) == "study" else "subgroups").search_again(
        **work_options(work)
    )
    evidence_choices.save(desk, result, "searches", [list(map(str, rules)) for rules in shortlists])


@job
def try_new_data(desk: Desk, work: Work, result: str, file: str | None = None, dataset: str | None = None) -> None:
    """Estimate the listed rules on an uploaded file, which is then deleted, or on another of the user's data sets."""
    from causalprism_dash.data.table import read_table

    found, listed = desk.load(result, "subgroups"), datasets.listed(desk)
    if file is None:
        other = datasets.find(desk, dataset)
        name, table = other.name, desk.load(str(other.table), "table")
    else:
        stored, reading = desk.load(file, "file"), next((one.reading for one in listed if result in one.handles), {})
        name, table = stored.name, read_table(stored.path, **reading, limits=desk.quotas.table_limits)
    evaluated = found.evaluate(table, subgroup_list.listed(desk, result)["rule"], **work_options(work))
    evidence_choices.save(
        desk, result, "new_data", {"name": name, "rows": json.loads(evaluated.to_json(orient="records"))}
    )
    if file is not None:
        datasets.drop_unlisted(desk, {file})


def _study(desk: Desk, result: str) -> Any:
    return desk.load(result) if desk.kind(result) == "study" else desk.load(result, "subgroups").study
