"""Whether to believe an effect."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from causalprism_dash.components.subgroup_view import SubgroupView
from causalprism_dash.components.view import View, require_result
from causalprism_dash.rules.rule import Rule, as_rules

if TYPE_CHECKING:
    from causalprism_dash.study import Study
    from causalprism_dash.subgroups.result import Subgroups


class EvidencePanel(View):
    """A verdict on the selected subgroup's effect, with every check beneath it.

    Args:
        result: What ``Study.mine`` returned, or a ``Study``, or the handle of either in the workspace.
        aio_id: Components with the same one are linked. A host reads and sets the selected subgroup through the
            ``data`` of ``ids.selection(aio_id)``, which is ``{"rule": text}``.
        rules: For a study, the rules that were chosen in advance. Everyone is always on offer.
        className: Classes for the outer element.
        style: Styles for the outer element.
    """

    ids = SubgroupView.ids

    def __init__(
        self,
        result: Subgroups | Study | str,
        aio_id: str | None = None,
        *,
        rules: Iterable[Rule | str] = (),
        className: str | None = None,
        style: Mapping[str, object] | None = None,
    ) -> None:
        require_result("EvidencePanel", result, ("Subgroups", "Study"), "Study.mine, or a Study")
        chosen = list(map(str, as_rules(rules)))
        opening = str(next(iter(getattr(result, "rules", chosen)), "everyone"))
        super().__init__(
            "evidence-panel",
            aio_id,
            results={"result": result},
            settings={"opening": opening, "rules": chosen},
            needs={"selection": {"rule": opening}, "compared": None},
            className=className,
            style=style,
        )
