"""Ask a causal model "what if?" and "what would it take?"."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from causalprism_dash.components.view import View, part_id, require_result

if TYPE_CHECKING:
    from causalprism_dash.graphs.model import CausalModel
    from causalprism_dash.graphs.publication import Publication


class WhatIfPanel(View):
    """Two profiles on a causal graph, with knobs, a target finder, a map of like rows and a tracker.

    Args:
        model: From ``cp.fit_model``, or from ``model.publish`` to add a disclaimer and keep the rows private. Without
            one, the panel shows what a ``GraphEditor`` with the same ``aio_id`` saves.
        aio_id: Names the store ``ids.profiles(aio_id)``, which a host may read and set. Its data is
            ``{"A": profile, "B": profile or None}``, and a profile is ``{"values": {...}, "changes": {...}}``.
    """

    class ids:
        profiles = part_id("profiles")

    def __init__(
        self,
        model: CausalModel | Publication | str | None = None,
        aio_id: str | None = None,
        *,
        className: str | None = None,
        style: Mapping[str, object] | None = None,
    ) -> None:
        if model is not None or aio_id is None:
            require_result("WhatIfPanel", model, ("CausalModel", "Publication"), "cp.fit_model")
        stores = {"profiles": None}
        super().__init__("what-if", aio_id, results={"model": model}, stores=stores, className=className, style=style)
