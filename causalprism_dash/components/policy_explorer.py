"""Whom to treat on a budget."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from causalprism_dash.components.view import View, part_id, require_result

if TYPE_CHECKING:
    import causalprism_dash as cp


class PolicyExplorer(View):
    """Each case's benefit against its cost, a budget slider, held-out gains, a rule list, and the export of cases.

    The host reads and sets the budget through the store ``ids.budget(aio_id)``. ``ids.policy(aio_id)`` holds the handle
    of the policy at that budget, and ``ids.result(aio_id)`` that of each policy that the user fits.

    Args:
        source: The result of ``cp.allocate(effects, ...)``, or its handle. Given a study, its subgroups or its
            individual effects, the user first chooses the cost.
        aio_id: Names the stores.
        className: As for any Dash component.
        style: As for any Dash component.
    """

    class ids:
        budget = part_id("budget")
        policy = part_id("policy")
        result = part_id("fitted policy")

    def __init__(
        self,
        source: cp.Policy | cp.IndividualEffects | cp.Study | cp.Subgroups | str,
        aio_id: str | None = None,
        *,
        className: str | None = None,
        style: Mapping[str, Any] | None = None,
    ) -> None:
        kinds = ("Policy", "IndividualEffects", "Study", "Subgroups")
        require_result("PolicyExplorer", source, kinds, "cp.allocate or study.individual_effects")
        if hasattr(source, "stakes"):
            source.stakes.require_effects("PolicyExplorer")
        super().__init__(
            "policy-explorer",
            aio_id,
            results={"source": source},
            stores={"budget": None, "policy": None, "fitted policy": None},
            className=className,
            style=style,
        )
