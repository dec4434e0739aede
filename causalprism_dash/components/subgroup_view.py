"""What the views of mined subgroups share: their arguments, and the stores that link them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar

from causalprism_dash.components.view import View, part_id, require_result

if TYPE_CHECKING:
    from causalprism_dash.subgroups.result import Subgroups


class SubgroupView(View):
    """A view of what ``Study.mine`` found. Those that share an ``aio_id`` show the same subgroup."""

    _view_name: ClassVar[str]
    _creates_stores: ClassVar[bool] = False

    class ids:
        """Both stores hold ``{"rule": text}``. ``compared`` is None while there is no second subgroup."""

        selection = part_id("selection")
        compared = part_id("compared")

    def __init__(
        self,
        found: Subgroups | str,
        aio_id: str | None = None,
        *,
        className: str | None = None,
        style: Mapping[str, object] | None = None,
    ) -> None:
        require_result(type(self).__name__, found, "Subgroups", "Study.mine")
        # Only the browser learns the rules behind a handle, and it then selects the first.
        opening = "everyone" if isinstance(found, str) or not found.rules else str(found.rules[0])
        stores = {"selection": {"rule": opening}, "compared": None}
        super().__init__(
            self._view_name,
            aio_id,
            results={"found": found},
            settings={"opening": opening},
            stores=stores if self._creates_stores else None,
            needs=None if self._creates_stores else stores,
            className=className,
            style=style,
        )
