"""Exporting a user's work to one file, and importing such a file."""

from __future__ import annotations

import secrets
import tempfile
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import IO, Any

from causalprism_dash.workspace import datasets, subgroup_list
from causalprism_dash.workspace.archive import read_archive, refusing_damage, write_archive
from causalprism_dash.workspace.datasets import Dataset
from causalprism_dash.workspace.desk import Desk
from causalprism_dash.workspace.files import room_on_disk
from causalprism_dash.workspace.links import LINK_KEY
from causalprism_dash.workspace.store import FILE, Store


def export(desk: Desk, handles: set[str], listed: list[Dataset]) -> IO[bytes]:
    """A temporary file that holds these results and data sets, with the edits saved on them. Links stay behind."""
    for handle in handles:
        desk.require(handle)
    edits = _edits(desk.settings(), handles, listed)
    with room_on_disk():
        file = tempfile.TemporaryFile(dir=desk.path)  # noqa: SIM115  The response closes it.
        write_archive(file, desk.store, handles, datasets=list(map(asdict, listed)), settings=edits)
    file.seek(0)
    return file


def bring_in(desk: Desk, path: Path) -> tuple[list[Dataset], list[str]]:
    """Add an archive to the workspace, and change nothing that is there. Returns its data sets and its results."""
    index: dict[str, Any] = {}

    def put(draft: Path) -> list[str]:
        index.update(read_archive(path, desk.store, draft, desk.quotas.table_limits))
        with refusing_damage():
            brought = [Dataset(**one) for one in index.get("datasets", [])]
            index["datasets"] = [_checked(dataset, index["results"], desk.store) for dataset in brought]
            index["settings"] = _edits(index.get("settings", {}), index["results"], index["datasets"])
            subgroup_list.check_saved(index["settings"])
        return index["results"]

    results = desk.admit(put)
    for key, value in index["settings"].items():
        if desk.recall(key) is None:
            desk.remember(key, value)
    return [_merge(desk, dataset) for dataset in reversed(index["datasets"])][::-1], results


def _edits(settings: dict[str, Any], handles: Iterable[str], listed: list[Dataset]) -> dict[str, Any]:
    mentions = [*handles, *(dataset.id for dataset in listed)]
    about_them = (key for key in settings if any(mention in key for mention in mentions))
    return {key: settings[key] for key in about_them if not key.startswith((LINK_KEY, datasets.FORMER))}


def _checked(dataset: Dataset, results: list[str], store: Store) -> Dataset:
    analyses = {
        handle: {name: str(entry[name]) for name in ("name", "page", "title")} | {"time": float(entry["time"])}
        for handle, entry in dataset.analyses.items()
    }
    sources = {kind: handle for kind, handle in (("table", dataset.table), (FILE, dataset.file)) if handle is not None}
    if not sources or not {*sources.values(), *dataset.results.values(), *analyses} <= set(results):
        raise ValueError("A data set names a result that the archive lacks.")
    if any(store.kind(handle) != kind for kind, handle in sources.items()):
        raise ValueError("A data set's table or file is another kind of result.")
    dataset_id = dataset.id if dataset.id.isalnum() and len(dataset.id) == 16 else secrets.token_hex(8)
    plain = {"name": str(dataset.name), "roles": dict(dataset.roles), "reading": dict(dataset.reading)}
    question = dataset.question if isinstance(dataset.question, str) else None
    return replace(dataset, id=dataset_id, analyses=analyses, question=question, **plain)  # type: ignore[arg-type]


def _merge(desk: Desk, brought: Dataset) -> Dataset:
    held = datasets.use(desk, brought)
    if held.table != brought.table:
        return datasets.update(desk, held.id, analyses=brought.analyses | held.analyses)
    return datasets.update(
        desk, held.id, results=brought.results | held.results, analyses=brought.analyses | held.analyses
    )
