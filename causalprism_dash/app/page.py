"""What a page of the dashboard is, and how it shares its results with the others."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

from causalprism_dash.app import pages
from causalprism_dash.callbacks.wiring import action
from causalprism_dash.components.view import View
from causalprism_dash.errors import require_choice
from causalprism_dash.plugins import modules_in
from causalprism_dash.workspace import datasets
from causalprism_dash.workspace.datasets import Dataset
from causalprism_dash.workspace.desk import Desk
from causalprism_dash.workspace.kinds import title_of


@dataclass(frozen=True)
class Page:
    """``label`` names its tab and ``question`` heads it. ``layout(desk, dataset)`` gives its components.

    ``needs`` is "table", "data" (a table or a file) or "nothing". The dashboard asks for what is missing.
    """

    label: str
    question: str
    order: int
    layout: Callable[[Desk, Any], Any]
    needs: Literal["table", "data", "nothing"] = "table"
    #: Whether it answers a question about the data, so that the data page offers it.
    asks: bool = True
    #: For each kind of saved result that it can open, the name under which ``layout`` looks in ``dataset.results``.
    opens: dict[str, str] = field(default_factory=dict)
    #: For each kind of result that it publishes by ``links.create``, the component that a link shows for its handle.
    shares: dict[str, Callable[[str], Any]] = field(default_factory=dict)


@cache
def all_pages() -> dict[str, Page]:
    found = {name: module.PAGE for name, module in modules_in(pages.__name__).items()}
    return dict(sorted(found.items(), key=lambda named: named[1].order))


def page_for(kind: str) -> str | None:
    """The page that opens results of this kind."""
    return next((name for name, page in all_pages().items() if kind in page.opens), None)


def keep_result(
    dataset: Dataset, aio_id: str, part: str, *, name: str, refresh: bool = True, history: bool = True, clears: str = ""
) -> View:
    """Save each handle that appears in a component's store as ``dataset.results[name]``.

    With ``refresh`` the page is then drawn again. With ``history`` the result is listed among the saved analyses even
    after another replaces it; turn that off for a result that changes with every edit. ``clears`` names a result that
    was made from the one replaced, and so goes out of use.
    """
    saving = {"dataset": dataset.id, "name": name, "history": history, "clears": clears}
    settings = {"part": part, "action": "page.save_result", "saving": saving, "refresh": refresh}
    return _keeper(aio_id, settings | {"known": dataset.results.get(name)})


def keep_table(aio_id: str, part: str, *, name: str, page: str | None = None) -> View:
    """Make a data set of each table that appears in a component's store, put it in use, and open ``page``.

    The store's data is a handle, or ``{"table": handle, "roles": {...}}``.
    """
    saving = {"name": name, "question": page}
    return _keeper(aio_id, {"part": part, "action": "page.save_table", "saving": saving, "refresh": True, "open": page})


def _keeper(aio_id: str, settings: dict[str, Any]) -> View:
    return View("keeper", settings={**settings, "link": aio_id}, className="cp-keeper")


@action
def save_result(desk: Desk, value: str, page: str, dataset: str, name: str, history: bool, clears: str = "") -> None:
    require_choice("The page", page, all_pages())
    if clears:
        datasets.update(desk, dataset, results={str(clears): None})
    if history:
        datasets.add_result(desk, dataset, str(name), value, page, title_of(desk.load(value)))
    else:
        datasets.update(desk, dataset, results={str(name): value})


@action
def save_table(desk: Desk, value: Any, page: str, name: str, question: str | None) -> None:
    table, roles = (value["table"], value.get("roles")) if isinstance(value, dict) else (value, None)
    desk.load(table, "table")
    datasets.use(desk, Dataset(str(name), table, roles=dict(roles or {}), question=question))
