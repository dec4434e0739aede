"""What causes what, and after how long?"""

from __future__ import annotations

from typing import Any

import causalprism_dash as cp
from causalprism_dash.app.page import Page, keep_result
from causalprism_dash.workspace.datasets import Dataset
from causalprism_dash.workspace.desk import Desk

LINK = "temporal"


def layout(desk: Desk, dataset: Dataset) -> list[Any]:
    source, earlier = str(dataset.table or dataset.file), dataset.results.get("causes")
    return [
        cp.TemporalCauses(source, LINK, options=dataset.roles, result=earlier),
        keep_result(dataset, LINK, "causes", name="causes", refresh=False),
    ]


PAGE = Page(
    label="Over time",
    question="What causes what, and after how long?",
    order=40,
    layout=layout,
    needs="data",
    opens={"causes": "causes"},
)
