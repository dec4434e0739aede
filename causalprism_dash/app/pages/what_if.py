"""What would change this outcome?"""

from __future__ import annotations

from typing import Any

import causalprism_dash as cp
from causalprism_dash.app.page import Page, keep_result
from causalprism_dash.workspace.datasets import Dataset
from causalprism_dash.workspace.desk import Desk
from causalprism_dash.workspace.studies import chosen_roles

LINK = "what if"


def layout(desk: Desk, dataset: Dataset) -> list[Any]:
    saved, graph = dataset.results.get("model"), dataset.results.get("graph")
    roles = chosen_roles(desk, dataset)
    return [
        cp.GraphEditor(
            str(dataset.table),
            LINK,
            graph=None if saved else graph,
            outcome=roles.get("outcome"),
            treatment=roles.get("treatment"),
            saved=saved,
            folds=True,
        ),
        keep_result(dataset, LINK, "graph", name="graph", refresh=False, history=False),
        keep_result(dataset, LINK, "model", name="model", refresh=False),
        cp.WhatIfPanel(saved, LINK),
    ]


PAGE = Page(
    label="What if",
    question="What would change this outcome?",
    order=20,
    layout=layout,
    opens={"model": "model", "graph": "graph"},
    shares={"publication": cp.WhatIfPanel},
)
