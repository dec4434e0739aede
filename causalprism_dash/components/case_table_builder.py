"""From an event log to a table of cases."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from causalprism_dash.components.view import View, part_id, require_result

if TYPE_CHECKING:
    import causalprism_dash as cp


class CaseTableBuilder(View):
    """Lets the user choose the decision, the treatment and the outcomes on a picture of the process.

    ``ids.result(aio_id)`` is a store that holds ``{"table": handle, "roles": {...}}`` once the user takes the table:
    what ``cp.RolePicker`` needs. ``ids.log(aio_id)`` holds the log's handle once it is read.

    Args:
        log: The result of ``cp.read_log``, a DataFrame with one row per event, or the handle of either or of a file.
        aio_id: Names the stores.
        form: First values for ``decision``, ``treatment`` and ``ends`` (lists of activities), ``within``, and
            ``outcomes``: a list such as ``[{"name": "back", "kind": "occurs", "of": "Return", "horizon": "30D"}]``.
        reading: Options for ``cp.read_log``, where the log is not read yet.
        className: As for any Dash component.
        style: As for any Dash component.
    """

    class ids:
        result = part_id("case table")
        log = part_id("log")

    def __init__(
        self,
        log: cp.EventLog | pd.DataFrame | str,
        aio_id: str | None = None,
        *,
        form: Mapping[str, Any] | None = None,
        reading: Mapping[str, Any] | None = None,
        className: str | None = None,
        style: Mapping[str, Any] | None = None,
    ) -> None:
        require_result("CaseTableBuilder", log, ("EventLog", "DataFrame"), "cp.read_log")
        super().__init__(
            "case-table-builder",
            aio_id,
            results={"source": log},
            settings={"first": dict(form or {}), "reading": dict(reading or {})},
            stores={"case table": None, "log": None},
            className=className,
            style=style,
        )
