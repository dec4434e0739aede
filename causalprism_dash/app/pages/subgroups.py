"""For whom does the treatment work?"""

from __future__ import annotations

from typing import Any

from dash import html

import causalprism_dash as cp
from causalprism_dash.app.page import Page, keep_result
from causalprism_dash.workspace.datasets import Dataset
from causalprism_dash.workspace.desk import Desk
from causalprism_dash.workspace.studies import chosen_roles

LINK = "subgroups"


def layout(desk: Desk, dataset: Dataset) -> list[Any]:
    found, graph = dataset.results.get("subgroups"), dataset.results.get("graph")
    roles = None if found else chosen_roles(desk, dataset)
    picker = cp.RolePicker(str(dataset.table), LINK, roles=roles, graph=graph, result=found)
    parts = [picker, keep_result(dataset, LINK, "result", name="subgroups")]
    if found is None:
        return parts
    views = [
        cp.SubgroupRanking(found, aio_id=LINK, className="cp-subgroup-ranking"),
        cp.EffectValidation(found, aio_id=LINK),
        cp.CovariateProjection(found, aio_id=LINK),
        cp.EvidencePanel(found, aio_id=LINK, className="cp-wide"),
    ]
    return [*parts, html.Div(views, className="cp-subgroup-views")]


PAGE = Page(
    label="Subgroups",
    question="For whom does the treatment work?",
    order=10,
    layout=layout,
    opens={"subgroups": "subgroups"},
)
