"""The data sets that a user has loaded, which all pages share, and the analyses made from each."""

from __future__ import annotations

import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from causalprism_dash.workspace import links
from causalprism_dash.workspace.desk import Desk, NotYours
from causalprism_dash.workspace.jobs import Job
from causalprism_dash.workspace.store import HANDLE

SETTING = "datasets"
#: With a data set's id, the setting that lists the tables and results it once had, so that they are deleted with it.
FORMER = "former "


@dataclass(frozen=True)
class Dataset:
    """A table or a file, with what is known about it so far."""

    name: str
    #: The table's handle, or None for a file that is no table, such as an XES log.
    table: str | None = None
    #: The handle of the file as it was uploaded, if it was.
    file: str | None = None
    #: Suggested arguments for the engines, such as ``treatment``, ``outcome``, ``exclude`` and ``better``.
    roles: dict[str, Any] = field(default_factory=dict)
    #: Handles of the results in use, by name. The subgroups page offers to adjust by the one named "graph".
    results: dict[str, str] = field(default_factory=dict)
    #: Every saved result by handle, with its ``name`` in ``results``, its ``page``, its ``title`` and its ``time``.
    analyses: dict[str, dict[str, Any]] = field(default_factory=dict)
    #: The ``kinds`` and ``missing`` that the user gave for reading it.
    reading: dict[str, Any] = field(default_factory=dict)
    #: The name of the page that it best serves, if that is known.
    question: str | None = None
    id: str = field(default_factory=lambda: secrets.token_hex(8))

    @property
    def handles(self) -> set[str]:
        return {handle for handle in (self.table, self.file, *self.results.values(), *self.analyses) if handle}


def listed(desk: Desk) -> list[Dataset]:
    """The user's data sets, from the one in use to the one used longest ago."""
    return [Dataset(**saved) for saved in desk.recall(SETTING, [])]


def current(desk: Desk) -> Dataset | None:
    return next(iter(listed(desk)), None)


def find(desk: Desk, dataset_id: object) -> Dataset:
    for dataset in listed(desk):
        if dataset.id == dataset_id:
            return dataset
    raise NotYours


def use(desk: Desk, dataset: Dataset) -> Dataset:
    """Make a data set the one in use. If the same data is loaded already, that one is used, with its results."""

    def is_same(other: Dataset) -> bool:
        return other.file == dataset.file if dataset.file else (other.file, other.table) == (None, dataset.table)

    def put_first(all_: list[Dataset]) -> list[Dataset]:
        first = next((other for other in all_ if other.id == dataset.id), None) or next(filter(is_same, all_), dataset)
        return [first, *(other for other in all_ if other is not first)]

    for handle in dataset.handles:
        desk.require(handle)
    return change_all(desk, put_first)[0]


def update(desk: Desk, dataset_id: str, **changes: Any) -> Dataset:
    """Change fields of a data set. ``results``, ``roles`` and ``analyses`` are merged; None removes an entry."""

    def edited(dataset: Dataset) -> Dataset:
        merged: dict[str, Any] = {
            name: {key: value for key, value in (getattr(dataset, name) | changes[name]).items() if value is not None}
            for name in ("results", "roles", "analyses")
            if name in changes
        }
        return replace(dataset, **(changes | merged))

    for handle in filter(None, changes.get("results", {}).values()):
        desk.require(handle)
    before = find(desk, dataset_id)
    if former := before.handles - edited(before).handles:
        desk.change(FORMER + dataset_id, lambda held: sorted({*held, *former}), [])
    change_all(desk, lambda all_: [edited(one) if one.id == dataset_id else one for one in all_])
    return find(desk, dataset_id)


def add_result(desk: Desk, dataset_id: str, name: str, handle: str, page: str, title: str) -> Dataset:
    """Put a result in use under ``name``. The one that it replaces stays among the data set's analyses."""
    entry = {"name": name, "page": page, "title": title, "time": time.time()}
    entry = find(desk, dataset_id).analyses.get(handle, entry)
    return update(desk, dataset_id, results={name: handle}, analyses={handle: entry})


def remove_result(desk: Desk, dataset_id: str, handle: str) -> None:
    desk.require(handle)
    in_use = [name for name, held in find(desk, dataset_id).results.items() if held == handle]
    update(desk, dataset_id, results=dict.fromkeys(in_use), analyses={handle: None})
    release(desk, {handle})


def remove(desk: Desk, dataset_id: str) -> None:
    """Delete a data set with its results, apart from what another of the user's data sets shares."""
    handles = {*find(desk, dataset_id).handles, *desk.recall(FORMER + dataset_id, [])}
    change_all(desk, lambda all_: [other for other in all_ if other.id != dataset_id])
    _forget(desk, {dataset_id})
    release(desk, handles)


def release(desk: Desk, handles: set[str]) -> None:
    """Delete those results that no data set lists, with whatever else was made from them."""
    wanted = set().union(*(dataset.handles for dataset in listed(desk)))
    unwanted = handles - wanted
    unwanted |= {handle for handle in desk.handles() - wanted if desk.store.with_parts([handle]) & unwanted}
    for handle in unwanted:
        links.end(desk, handle)
    _forget(desk, unwanted)
    # Visitors who do not sign in share one owner, so another of them may hold the same handles.
    if not desk.browser:
        desk.drop(*unwanted)


def drop_unlisted(desk: Desk, handles: set[str]) -> None:
    """Give up those handles that no data set lists. What was made from them stays."""
    if unlisted := handles.difference(*(dataset.handles for dataset in listed(desk))):
        desk.drop(*unlisted)


def loose(desk: Desk) -> set[str]:
    """The results that no data set, link, saved form or job leads to."""
    settings = [value for key, value in desk.settings().items() if not key.startswith(FORMER)]
    mentioned = HANDLE.findall(str([*settings, *map(_about, Job.all(desk))]))
    return desk.handles() - desk.store.with_parts(mentioned)


def change_all(desk: Desk, edit: Callable[[list[Dataset]], list[Dataset]]) -> list[Dataset]:
    changed = desk.change(SETTING, lambda saved: list(map(asdict, edit([Dataset(**one) for one in saved]))), [])
    return [Dataset(**one) for one in changed]


def _forget(desk: Desk, mentions: set[str]) -> None:
    desk.forget(*mentions)
    for job in Job.all(desk):
        about = _about(job)
        if any(mention in about for mention in mentions):
            job.dismiss()


def _about(job: Job) -> str:
    """A job's arguments and result as text, or nothing if it was dismissed meanwhile."""
    with suppress(NotYours):
        return str([job.request(), job.status()])
    return ""
