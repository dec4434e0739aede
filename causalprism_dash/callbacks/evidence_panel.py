"""What the evidence panel asks for."""

from __future__ import annotations

import json
from typing import Any

import pandas as pd

import causalprism_dash as cp
from causalprism_dash.callbacks.wiring import action, job
from causalprism_dash.errors import CausalPrismError
from causalprism_dash.rules.rule import Rule
from causalprism_dash.work import Work
from causalprism_dash.workspace import datasets, evidence_choices, subgroup_list
from causalprism_dash.workspace.desk import Desk
from causalprism_dash.workspace.studies import study_behind, study_or_subgroups


@action
def about(desk: Desk, result: str) -> dict[str, Any]:
    """What kind of result this is, and which columns and data sets can serve its further checks."""
    from causalprism_dash.figures.ranking import other_outcomes

    study = study_behind(desk, result)
    others = [one for one in datasets.listed(desk) if one.table and result not in one.handles]
    return {
        "mined": desk.kind(result) != "study",
        "controls": study.measurable_columns,
        "outcomes": other_outcomes(study),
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
        study_behind(desk, result).sibling(str(column)).fit(**work.options)
    evidence_choices.save(desk, result, "negative_control", column)


@job
def fit_outcomes(desk: Desk, work: Work, result: str, columns: list[str]) -> list[str]:
    """Fit other outcomes ahead of the choice, which the list of subgroups then saves."""
    desk.load(result, "subgroups").on_outcomes(list(map(str, columns)), [], **work.options)
    return columns


@job
def search_again(desk: Desk, work: Work, result: str) -> None:
    shortlists = study_or_subgroups(desk, result).search_again(**work.options)
    evidence_choices.save(desk, result, "searches", [list(map(str, rules)) for rules in shortlists])


@job
def try_new_data(desk: Desk, work: Work, result: str, file: str | None = None, dataset: str | None = None) -> None:
    """Estimate the listed rules on an uploaded file, which is then deleted, or on another of the user's data sets."""
    if file is None:
        other = datasets.find(desk, dataset)
        _evaluate(desk, work, result, other.name, desk.load(str(other.table), "table"))
        return
    stored = desk.load(file, "file")
    reading = next((one.reading for one in datasets.listed(desk) if result in one.handles), {})
    try:
        table = cp.read_table(stored.path, **reading, limits=desk.quotas.table_limits)
        _evaluate(desk, work, result, stored.name, table)
    except CausalPrismError:
        # After any other failure the file stays, for a retry.
        datasets.drop_unlisted(desk, {file})
        raise
    datasets.drop_unlisted(desk, {file})


def _evaluate(desk: Desk, work: Work, result: str, name: str, table: pd.DataFrame) -> None:
    rules = subgroup_list.listed(desk, result)["rule"]
    evaluated = desk.load(result, "subgroups").evaluate(table, rules, **work.options)
    rows = json.loads(evaluated.to_json(orient="records"))
    evidence_choices.save(desk, result, "new_data", {"name": name, "rows": rows})
