"""Find, edit and check a causal graph."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from causalprism_dash.components.view import View, part_id, require_result
from causalprism_dash.errors import require_columns

if TYPE_CHECKING:
    import pandas as pd

    from causalprism_dash.graphs.graph import CausalGraph


class GraphEditor(View):
    """Search a table for a causal graph, edit it while its fit updates, then save and publish its model.

    Args:
        table: A DataFrame.
        aio_id: Names the stores ``ids.graph(aio_id)`` and ``ids.model(aio_id)``, which hold the handles of what was
            saved last. A ``WhatIfPanel`` with the same one shows that model.
        graph: The graph to start from.
        outcome: The column that questions will be about.
        treatment: A column to keep among the first variables, and whose adjustment set is listed first.
        saved: The handle of a model that was saved earlier.
        folds: Shrink to one line while nothing is unsaved, to leave the page to a linked panel.
    """

    class ids:
        graph = part_id("graph")
        model = part_id("model")

    def __init__(
        self,
        table: pd.DataFrame | str,
        aio_id: str | None = None,
        *,
        graph: CausalGraph | str | None = None,
        outcome: str | None = None,
        treatment: str | None = None,
        saved: str | None = None,
        folds: bool = False,
        className: str | None = None,
        style: Mapping[str, object] | None = None,
    ) -> None:
        require_result("GraphEditor", table, "DataFrame", "cp.read_table")
        if graph is not None:
            require_result("GraphEditor", graph, "CausalGraph", "cp.CausalGraph or cp.discover_graph")
        roles = {role: str(name) for role, name in (("outcome", outcome), ("treatment", treatment)) if name is not None}
        if not isinstance(table, str):
            require_columns(roles.values(), list(map(str, table.columns)))
        super().__init__(
            "graph-editor",
            aio_id,
            results={"table": table, "graph": graph, "saved": saved},
            settings={"outcome": None, "treatment": None, "folds": folds} | roles,
            stores={"graph": None, "model": None},
            className=className,
            style=style,
        )
