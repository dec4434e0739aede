"""Whom do we treat on this budget?"""

from __future__ import annotations

from pathlib import PurePath
from typing import Any

from dash import html

import causalprism_dash as cp
from causalprism_dash.app.page import Page, keep_result, keep_table
from causalprism_dash.data.names import OUTCOME_PREFIX
from causalprism_dash.events.names import looks_like_log
from causalprism_dash.workspace.datasets import Dataset
from causalprism_dash.workspace.desk import Desk
from causalprism_dash.workspace.studies import chosen_roles

LINK = "policy"


def layout(desk: Desk, dataset: Dataset) -> list[Any]:
    """A log leads to its case table, which becomes a data set of its own. Any other table leads to a policy."""
    if dataset.table is None:
        return _from_log(dataset)
    of_cases = _from_table(desk, dataset)
    is_case_table = str(dataset.roles.get("outcome")).startswith(OUTCOME_PREFIX)
    if is_case_table or {"study", "policy"} & set(dataset.results):
        return of_cases
    if looks_like_log(desk.load(dataset.table, "table")):
        return [*_from_log(dataset), _otherwise("Is each row a case already?", of_cases)]
    return [*of_cases, _otherwise("Is each row an event? Build a case table", _from_log(dataset))]


def _from_log(dataset: Dataset) -> list[Any]:
    # The file comes first, since a table has already made one number of the ids "007" and "7".
    source = str(dataset.results.get("saved log") or dataset.file or dataset.table)
    name = PurePath(dataset.name.removesuffix(".gz")).stem if dataset.file else dataset.name
    return [
        cp.CaseTableBuilder(source, LINK, form=dataset.roles.get("case_table"), reading=dataset.reading),
        keep_result(dataset, LINK, "log", name="log", refresh=False, history=False),
        keep_table(LINK, "case table", name=f"Cases of {name}", page="policy"),
    ]


def _from_table(desk: Desk, dataset: Dataset) -> list[Any]:
    results, study = dataset.results, _study(desk, dataset)
    roles = None if study else chosen_roles(desk, dataset)
    picker = cp.RolePicker(str(dataset.table), LINK, roles=roles, graph=results.get("graph"), run="study", result=study)
    parts = [picker, keep_result(dataset, LINK, "result", name="study", history=False, clears="policy")]
    if study is None:
        return parts
    return [
        *parts,
        cp.PolicyExplorer(results.get("policy") or study, LINK),
        keep_result(dataset, LINK, "fitted policy", name="policy"),
        keep_result(dataset, LINK, "policy", name="policy", refresh=False, history=False),
    ]


def _study(desk: Desk, dataset: Dataset) -> cp.Study | str | None:
    """The policy's study, or else the one chosen here, or else the one behind the subgroups."""
    results = dataset.results
    if "policy" in results:
        return desk.load(results["policy"], "policy").stakes.effects.study
    if "study" not in results and "subgroups" in results:
        return desk.load(results["subgroups"], "subgroups").study
    return results.get("study")


def _otherwise(question: str, parts: list[Any]) -> html.Details:
    return html.Details([html.Summary(question), html.Div(parts, className="cp-stack")], className="cp-otherwise")


PAGE = Page(
    label="Policy",
    question="Whom do we treat on this budget?",
    order=30,
    layout=layout,
    needs="data",
    opens={"policy": "policy", "study": "study", "log": "saved log"},
)
