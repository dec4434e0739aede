"""A model as its readers get it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from causalprism_dash.errors import CausalPrismError

if TYPE_CHECKING:
    from causalprism_dash.graphs.model import CausalModel

DISCLAIMER = (
    "These answers are estimates from past data. They hold only if the arrows below are right and no common cause is "
    "missing, and only for cases like those in the data. They are not advice."
)
MOST_TITLE_CHARACTERS = 200
MOST_DISCLAIMER_CHARACTERS = 5000


@dataclass(frozen=True)
class Publication:
    """What ``CausalModel.publish`` gives. Show it with ``cp.WhatIfPanel``."""

    model: CausalModel
    title: str
    disclaimer: str
    show_rows: bool
    locked: tuple[str, ...]

    @property
    def options(self) -> dict[str, Any]:
        """The arguments of ``CausalModel.publish`` that made this."""
        return {name: getattr(self, name) for name in ("title", "disclaimer", "show_rows", "locked")}

    def __post_init__(self) -> None:
        if self.model.assumed:
            one, other = self.model.assumed[0]
            raise CausalPrismError(f'The edge between "{one}" and "{other}" has no direction. Direct it, then publish.')
        for field, most in (("title", MOST_TITLE_CHARACTERS), ("disclaimer", MOST_DISCLAIMER_CHARACTERS)):
            if not isinstance(text := getattr(self, field), str) or len(text) > most:
                raise CausalPrismError(f"The {field} must be text of at most {most:,} characters.")
        if not isinstance(self.show_rows, bool):
            raise CausalPrismError(f'show_rows must be True or False, not "{self.show_rows}".')
