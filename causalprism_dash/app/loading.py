"""From a file or an example to the data set in use."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import causalprism_dash as cp
from causalprism_dash.callbacks.wiring import action, job
from causalprism_dash.data.examples import EXAMPLES
from causalprism_dash.errors import CausalPrismError
from causalprism_dash.work import Work
from causalprism_dash.workspace import datasets
from causalprism_dash.workspace.datasets import Dataset
from causalprism_dash.workspace.desk import Desk

LOG_SUFFIXES = (".xes", ".xes.gz")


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
def open_file(desk: Desk, work: Work, file: str) -> str:
    """Put an uploaded file in use, and return its data set's id."""
    stored = desk.load(file, "file")
    known = next((dataset for dataset in datasets.listed(desk) if dataset.file == file), None)
    if known or stored.name.lower().endswith(LOG_SUFFIXES):
        return datasets.use(desk, known or Dataset(stored.name, file=file, question="policy")).id
    try:
        return datasets.use(desk, Dataset(stored.name, read(desk, work, file, {}), file)).id
    except CausalPrismError:
        desk.drop(file)
        raise


def open_path(desk: Desk, path: Path) -> Dataset:
    """Put a file of this machine in use."""
    try:
        with path.open("rb") as stream:
            file = desk.keep_file(path.name, stream)
    except OSError as error:
        raise CausalPrismError(f'"{path}" cannot be opened: {error.strerror}.') from error
    return datasets.find(desk, open_file(desk, Work(), file))


def read(desk: Desk, work: Work, file: str, reading: dict[str, Any]) -> str:
    """Read an uploaded file as a table, and return the table's handle."""
    work.step(0.1, "Reading the file")
    table = cp.read_table(desk.load(file, "file").path, **reading, limits=desk.quotas.table_limits)
    work.step(0.7, "Saving the table")
    return desk.keep(table)
