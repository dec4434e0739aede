"""How a view calls Python: ``@action`` answers at once, and ``@job`` runs with progress and cancel.

In the browser, both go by the name "module.function". Their arguments are JSON from the browser, so trust none of
them, and reach results only through the ``Desk``.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any, TypeVar

import pandas as pd

from causalprism_dash.errors import CausalPrismError
from causalprism_dash.workspace.exports import table_file
from causalprism_dash.workspace.jobs import name_of

Function = TypeVar("Function", bound=Callable[..., Any])

ACTIONS: dict[str, Callable[..., Any]] = {}
#: Those actions that the holder of a link may call too.
SHARED: dict[str, Callable[..., Any]] = {}
JOBS: dict[str, Callable[..., Any]] = {}


@dataclass(frozen=True)
class Download:
    """What an action returns for the browser to save as a file."""

    name: str
    content: str | bytes | IO[bytes]


def action(function: Function) -> Function:
    """Let views call ``function(desk, **arguments)``. It returns JSON, arrays, tables, figures or a ``Download``."""
    ACTIONS[name_of(function)] = function
    return function


def shared_action(function: Function) -> Function:
    """An action that the holder of a link may call too. It must change nothing, and give no rows unless allowed."""
    SHARED[name_of(function)] = function
    return action(function)


def job(function: Function) -> Function:
    """Let views start ``function(desk, work, **arguments)`` as a job. It returns JSON, such as a new handle."""
    JOBS[name_of(function)] = function
    return function


def table_download(name: str, frame: pd.DataFrame, index: bool = False) -> Download:
    """A table as CSV or xlsx, by the name's suffix. No cell becomes a formula."""
    return Download(name, table_file(name, frame, index))


def look_up(functions: dict[str, Callable[..., Any]], name: object, leading: int, arguments: Any) -> Callable[..., Any]:
    """The function that a request names, if it takes these arguments after its ``leading`` ones."""
    try:
        inspect.signature(functions[str(name)]).bind(*[None] * leading, **arguments)
    except (KeyError, TypeError) as error:
        raise CausalPrismError(f"The server does not know this request ({name}: {error}). Reload the page.") from error
    return functions[str(name)]
