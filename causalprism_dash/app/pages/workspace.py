"""Everything that the user has saved: to open, rename, publish, export and delete."""

from __future__ import annotations

from typing import Any

from causalprism_dash.app import loading
from causalprism_dash.app.page import Page, page_for
from causalprism_dash.callbacks.wiring import Download, action, job
from causalprism_dash.components.view import View
from causalprism_dash.errors import CausalPrismError
from causalprism_dash.work import Work
from causalprism_dash.workspace import datasets, links, subgroup_list, transfer
from causalprism_dash.workspace.archive import SUFFIX
from causalprism_dash.workspace.datasets import Dataset
from causalprism_dash.workspace.desk import Desk, NotYours
from causalprism_dash.workspace.files import making_room
from causalprism_dash.workspace.jobs import UNFINISHED, Job
from causalprism_dash.workspace.kinds.shared_report import SharedReport
from causalprism_dash.workspace.quotas import MEGABYTE

LONGEST_NAME = 200


@action
def contents(desk: Desk) -> dict[str, Any]:
    listed = datasets.listed(desk)
    statuses = (running.status() for running in Job.all(desk))
    return {
        "datasets": [_describe(desk, dataset) for dataset in listed],
        "links": links.listed(desk),
        "jobs": [status for status in statuses if status["state"] in UNFINISHED],
        "loose_bytes": desk.store.size(desk.handles()) - desk.store.size(desk.handles() - datasets.loose(desk)),
        "used_bytes": desk.used_bytes(),
        "most_bytes": desk.quotas.storage_mb * MEGABYTE,
    }


@action
def open_result(desk: Desk, dataset: str, result: str) -> str:
    """Put a saved analysis in use, and return its page."""
    entry = _entry(desk, dataset, result)
    datasets.use(desk, datasets.update(desk, dataset, results={entry["name"]: result}))
    return entry["page"]


@action
def rename(desk: Desk, dataset: str, name: str, result: str | None = None) -> None:
    name = " ".join(str(name).split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise CausalPrismError(f"A name needs from 1 to {LONGEST_NAME} characters.")
    if result is None:
        datasets.update(desk, dataset, name=name)
    else:
        datasets.update(desk, dataset, analyses={result: _entry(desk, dataset, result) | {"title": name}})


@action
def delete(desk: Desk, dataset: str, result: str | None = None) -> None:
    with making_room(desk.path):
        if result is None:
            datasets.remove(desk, dataset)
        else:
            datasets.remove_result(desk, dataset, result)


@action
def tidy(desk: Desk) -> None:
    with making_room(desk.path):
        datasets.release(desk, datasets.loose(desk))


@action
def export(desk: Desk, dataset: str | None = None, result: str | None = None) -> Download:
    """The workspace, one data set with its analyses, or one analysis, which ``cp.load`` opens too."""
    if result is not None:
        return Download(_entry(desk, dataset, result)["title"] + SUFFIX, transfer.export(desk, {result}, []))
    chosen = datasets.listed(desk) if dataset is None else [datasets.find(desk, dataset)]
    handles = set().union(*(one.handles for one in chosen))
    return Download(
        ("workspace" if dataset is None else chosen[0].name) + SUFFIX, transfer.export(desk, handles, chosen)
    )


@job
def publish(desk: Desk, work: Work, dataset: str, result: str, with_rows: bool) -> dict[str, Any]:
    """Make a link to a report on one analysis, as it is now."""
    from causalprism_dash.app.report.writing import workspace_report

    title, table = _entry(desk, dataset, result)["title"], loading.table_under(desk, result)
    rows = desk.store.get(table) if with_rows is True and table else None
    work.step(0.2, "Writing the report")
    report = SharedReport(desk.load(result), workspace_report(desk, [result], title, None), rows)
    return links.create(desk, desk.keep(report), title, shows_rows=rows is not None)


@action
def revoke(desk: Desk, token: str) -> None:
    links.revoke(desk, token)


def _describe(desk: Desk, dataset: Dataset) -> dict[str, Any]:
    analyses = [
        entry
        | {"handle": handle, "in_use": handle in dataset.results.values(), "own_rules": _own_rules(desk, handle)}
        | {"publishable": desk.owns(handle) and desk.kind(handle) != "log"}
        for handle, entry in reversed(_entries(desk, dataset).items())
    ]
    return {"id": dataset.id, "name": dataset.name, "bytes": desk.store.size(dataset.handles), "analyses": analyses}


def _entries(desk: Desk, dataset: Dataset) -> dict[str, dict[str, Any]]:
    """The saved analyses, with the results in use that keep no history, such as the graph."""
    unlisted = {
        handle: {
            "name": name,
            "page": page_for(desk.kind(handle)) or "data",
            "title": name.replace("_", " ").capitalize(),
            "time": 0,
        }
        for name, handle in dataset.results.items()
    }
    return unlisted | dataset.analyses


def _entry(desk: Desk, dataset: str | None, result: str) -> dict[str, Any]:
    entries = _entries(desk, datasets.find(desk, dataset))
    if result not in entries:
        raise NotYours
    return entries[result]


def _own_rules(desk: Desk, handle: str) -> int:
    return len(subgroup_list.history(desk, handle)["now"]["added"])


PAGE = Page("Workspace", "What have you saved?", 90, lambda *_: View("library"), needs="nothing", asks=False)
