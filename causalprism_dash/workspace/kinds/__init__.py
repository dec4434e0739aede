"""The kinds of result that the store can keep, one to a module.

A module here names the result's class in ``CLASS``, and gives ``state(result) -> State`` and
``restore(state) -> result``, and perhaps ``title(result) -> str``. It imports its engine inside those functions.
The module's own name is what the store writes to disk, and it is only ever looked up among these modules, so no
stored file can choose what code runs.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache
from types import ModuleType
from typing import Any

import pandas as pd

from causalprism_dash.errors import CausalPrismError
from causalprism_dash.plugins import modules_in


@dataclass(frozen=True)
class State:
    """A result as JSON ``data``, named ``frames``, and ``parts``: other results, which are kept once and shared."""

    data: Any = None
    frames: dict[str, pd.DataFrame] = field(default_factory=dict)
    parts: dict[str, Any] = field(default_factory=dict)


@cache
def kinds() -> dict[str, ModuleType]:
    return modules_in(__name__)


def kind_of(result: object) -> str:
    """The name under which ``result`` is kept."""
    names = {module.CLASS: name for name, module in kinds().items()}
    for cls in type(result).__mro__:
        if cls.__name__ in names:
            return names[cls.__name__]
    raise CausalPrismError(f"A {type(result).__name__} cannot be kept. Give a table or a result of causalprism_dash.")


def title_of(result: object) -> str:
    """What a list of saved results calls this one, until its owner renames it."""
    kind = kind_of(result)
    module = kinds()[kind]
    return module.title(result) if hasattr(module, "title") else kind.replace("_", " ").capitalize()
