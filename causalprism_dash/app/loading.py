"""From a file or an example to the data set in use."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import causalprism_dash as cp
from causalprism_dash.app.page import all_pages, page_for
from causalprism_dash.callbacks.wiring import action, job
from causalprism_dash.data.examples import EXAMPLES
from causalprism_dash.data.options import READING_OPTIONS, AmbiguousFile
from causalprism_dash.errors import CausalPrismError, require_choice
from causalprism_dash.events.names import looks_like_log
from causalprism_dash.events.xes import has_xes_name
from causalprism_dash.work import Work
from causalprism_dash.workspace import datasets, transfer
from causalprism_dash.workspace.archive import SUFFIX, is_archive, refusing_damage
from causalprism_dash.workspace.datasets import Dataset
from causalprism_dash.workspace.desk import Desk
from causalprism_dash.workspace.kinds import title_of
from causalprism_dash.workspace.store import StoredFile

#: The setting that holds an upload which waits for the user's answer on how to read it.
DOUBT = "doubt about an upload"


@action
def examples(desk: Desk) -> list[dict[str, str]]:
    fields = ("title", "description", "question")
    return [{"name": name} | {field: getattr(one, field) for field in fields} for name, one in EXAMPLES.items()]


@action
def open_example(desk: Desk, name: str) -> str:
    """Put an example in use, and return the page that it suits."""
    table, example = desk.keep(cp.example(name)), EXAMPLES[name]
    datasets.use(desk, Dataset(example.title, table, roles=example.options, question=example.question))
    return example.question


@job
def open_file(desk: Desk, work: Work, file: str, reading: dict[str, Any] | None = None) -> str:
    """Put an uploaded file in use, and return the page to show next."""
    stored, reading, earlier = desk.load(file, "file"), reading or {}, desk.recall(DOUBT)
    if earlier is not None:
        desk.remember(DOUBT, None)
        datasets.drop_unlisted(desk, {earlier["file"]} - {file})
    try:
        page = _open(desk, work, file, stored, reading)
    except AmbiguousFile as doubt:
        choices = doubt.choices_with(reading)
        desk.remember(DOUBT, {"file": file, "name": stored.name, "text": str(doubt), "choices": choices})
        return "data"
    except CausalPrismError:
        datasets.drop_unlisted(desk, {file})
        raise
    datasets.drop_unlisted(desk, {file})
    return page


def open_path(desk: Desk, path: Path) -> str:
    """Put a file of this machine in use, and return the page to show."""
    try:
        desk.quotas.require_upload(path.stat().st_size)
        with path.open("rb") as stream:
            file = desk.keep_file(path.name, stream)
    except OSError as error:
        raise CausalPrismError(f'"{path}" cannot be opened: {error.strerror}.') from error
    return open_file(desk, Work(), file)


def read(desk: Desk, work: Work, file: str, reading: dict[str, Any]) -> str:
    """Read an uploaded file as a table, and return the table's handle."""
    for option in reading:
        require_choice("An option for reading", option, READING_OPTIONS)
    work.step(0.1, "Reading the file")
    table = cp.read_table(desk.load(file, "file").path, **reading, limits=desk.quotas.table_limits)
    work.step(0.7, "Saving the table")
    return desk.keep(table)


def table_under(desk: Desk, handle: str) -> str | None:
    """The handle of the largest table that a result rests on."""
    tables = [part for part in desk.store.with_parts([handle]) if desk.store.kind(part) == "table"]
    return max(sorted(tables), key=lambda table: desk.store.size([table]), default=None)


def _open(desk: Desk, work: Work, file: str, stored: StoredFile, reading: dict[str, Any]) -> str:
    if stored.name.endswith(SUFFIX) or is_archive(stored.path):
        work.step(0.2, "Importing")
        listed, results = transfer.bring_in(desk, stored.path)
        pages = [] if listed else [_adopt(desk, handle, stored.name) for handle in results]
        return pages[0] if pages else "workspace"
    dataset = next((dataset for dataset in datasets.listed(desk) if dataset.file == file), None)
    if dataset is None and has_xes_name(stored.name):
        dataset = Dataset(stored.name, file=file, question="policy")
    if dataset is None:
        table = read(desk, work, file, reading)
        question = "policy" if looks_like_log(desk.load(table, "table")) else None
        dataset = Dataset(stored.name, table, file, reading=reading, question=question)
    datasets.use(desk, dataset)
    return "data"


def _adopt(desk: Desk, handle: str, name: str) -> str:
    """Give a lone result, as from a notebook, a data set and a page. One with no table joins the data set in use."""
    handle = _shown_as(desk, handle)
    kind = desk.kind(handle)
    table = desk.keep(desk.load(handle).events) if kind == "log" else table_under(desk, handle)
    page = page_for(kind)
    dataset = datasets.current(desk)
    if table is not None:
        desk.admit(lambda _: [table])
        held = next((one for one in datasets.listed(desk) if one.table == table), None)
        dataset = datasets.use(desk, held or Dataset(name.removesuffix(SUFFIX), table, question=page))
    elif dataset is None or page is None:
        datasets.drop_unlisted(desk, {handle})
        raise CausalPrismError(f'"{name}" holds no table. Load the data that it is about, and then open it again.')
    if page is None:
        datasets.drop_unlisted(desk, {handle})
        return "data"
    datasets.add_result(desk, dataset.id, all_pages()[page].opens[kind], handle, page, title_of(desk.load(handle)))
    return page


def _shown_as(desk: Desk, handle: str) -> str:
    """The handle of the nearest result that a page opens."""
    kind, result = desk.kind(handle), desk.load(handle)
    if kind not in ("individual_effects", "publication"):
        return handle
    with refusing_damage():
        shown = desk.keep(result.model if kind == "publication" else cp.allocate(result))
    datasets.drop_unlisted(desk, {handle})
    return shown
