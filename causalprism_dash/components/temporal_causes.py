"""What leads to what, after how long, and why one event happened."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from causalprism_dash.components.view import View, part_id, require_result

if TYPE_CHECKING:
    import pandas as pd

    import causalprism_dash as cp


class TemporalCauses(View):
    """An effect's causes over the lag axis, a lag profile, a timeline that explains events, the graph of relations,
    the scores with their null, and a form for hypotheses of one's own.

    The host reads and sets the store ``ids.selection(aio_id)``, whose data is ``{"effect": name, "cause": name}``.
    ``ids.result(aio_id)`` holds the handle of each result that the user computes.

    Args:
        source: The result of ``cp.find_temporal_causes``, or its handle. Given a table or an event log, the user
            first chooses the settings.
        aio_id: Names the stores.
        options: First settings for a table or a log, as arguments for ``cp.find_temporal_causes``.
        result: An earlier result for that table or log.
        className: As for any Dash component.
        style: As for any Dash component.
    """

    class ids:
        selection = part_id("relation")
        result = part_id("causes")

    def __init__(
        self,
        source: cp.Causes | pd.DataFrame | cp.EventLog | str,
        aio_id: str | None = None,
        *,
        options: Mapping[str, Any] | None = None,
        result: cp.Causes | str | None = None,
        className: str | None = None,
        style: Mapping[str, Any] | None = None,
    ) -> None:
        require_result("TemporalCauses", source, ("Causes", "DataFrame", "EventLog"), "cp.find_temporal_causes")
        super().__init__(
            "temporal-causes",
            aio_id,
            results={"source": source, "earlier": result},
            settings={"options": dict(options or {})},
            stores={"relation": None, "causes": None},
            className=className,
            style=style,
        )
