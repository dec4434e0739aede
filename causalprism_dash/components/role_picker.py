"""The form that says which column is what, and runs the analysis."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

import causalprism_dash as cp
from causalprism_dash.components.view import View, part_id, require_result
from causalprism_dash.errors import require_choice
from causalprism_dash.rules.rule import Rule

if TYPE_CHECKING:
    import pandas as pd


class RolePicker(View):
    """Lets the user choose the treatment, the outcome and the covariates, and runs the search with progress and cancel.

    ``ids.result(aio_id)`` is a store whose data is the handle of the newest result. Any component takes that handle in
    place of the result. ``ids.roles(aio_id)`` holds the form as arguments for ``cp.Study``, or None while it is unfit.

    Args:
        table: A DataFrame, or the handle of one.
        aio_id: Names the stores.
        roles: First values, as arguments for ``cp.Study``.
        graph: A causal graph. The form then offers to adjust for the columns that it calls safe.
        run: What the button makes: mined "subgroups", or a fitted "study".
        result: An earlier result. The form starts folded, as a line that describes it.
    """

    class ids:
        result = part_id("result")
        roles = part_id("roles")

    def __init__(
        self,
        table: pd.DataFrame | str,
        aio_id: str | None = None,
        *,
        roles: Mapping[str, Any] | None = None,
        graph: cp.CausalGraph | str | None = None,
        run: Literal["subgroups", "study"] = "subgroups",
        result: cp.Subgroups | cp.Study | str | None = None,
    ) -> None:
        require_result("RolePicker", table, "DataFrame", "cp.read_table")
        require_choice("run", run, ["subgroups", "study"])
        roles = {name: str(value) if isinstance(value, Rule) else value for name, value in (roles or {}).items()}
        if roles.get("graph") is not None:
            given, roles["graph"] = roles["graph"], True
            graph = cp.CausalGraph.from_dagitty(given) if isinstance(given, str) else given
        super().__init__(
            "role-picker",
            aio_id,
            results={"table": table, "graph": graph, "earlier": result},
            settings={"roles": roles, "run": run},
            stores={"result": None, "roles": None},
        )
