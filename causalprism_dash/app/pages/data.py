"""Upload or choose data, and check how it was read."""

from __future__ import annotations

from typing import Any

import pandas as pd

from causalprism_dash.app import loading
from causalprism_dash.app.page import Page, all_pages
from causalprism_dash.callbacks.role_picker import described_columns
from causalprism_dash.callbacks.wiring import action, job
from causalprism_dash.components.view import View
from causalprism_dash.data.encoding import CODE_PAGES
from causalprism_dash.data.kinds import level_text
from causalprism_dash.data.options import VALUE_OPTIONS, AmbiguousFile
from causalprism_dash.data.table import with_kinds
from causalprism_dash.figures.short_names import cut_to
from causalprism_dash.work import Work
from causalprism_dash.workspace import datasets
from causalprism_dash.workspace.datasets import Dataset
from causalprism_dash.workspace.desk import Desk

PREVIEW_ROWS = 12
PREVIEW_COLUMNS = 40
MOST_CELL_CHARACTERS = 60


def layout(desk: Desk, dataset: Dataset | None) -> list[View]:
    settings = {"mostMegabytes": desk.quotas.upload_mb, "doubt": desk.recall(loading.DOUBT), "isFirst": dataset is None}
    views = [View("data-sources", settings=settings)]
    if dataset is not None:
        questions = [
            {"name": name, "question": page.question}
            for name, page in all_pages().items()
            if page.asks and (dataset.table or page.needs != "table")
        ]
        fields = {name: getattr(dataset, name) for name in ("id", "name", "table", "file", "reading", "question")}
        views.append(View("data-preview", settings={"dataset": fields, "questions": questions}))
    return views


@action
def preview(desk: Desk, table: str, start: int = 0) -> dict[str, Any]:
    """The first rows, for one screenful of columns."""
    frame, shown = desk.load(table, "table"), slice(start, start + PREVIEW_COLUMNS)
    head = frame.iloc[:PREVIEW_ROWS, shown]
    cells = [[_cell(value) for value in row] for row in head.itertuples(index=False, name=None)]
    shape = {"rows": len(frame), "width": frame.shape[1], "step": PREVIEW_COLUMNS}
    alternatives = {
        option: [{"value": value, "label": CODE_PAGES[value] if option == "encoding" else value} for value in values]
        for option, values in frame.attrs.get("alternatives", {}).items()
    }
    reading = {"notes": frame.attrs.get("notes"), "alternatives": alternatives}
    return shape | reading | {"columns": described_columns(desk, table)[shown], "cells": cells}


@job
def read_again(desk: Desk, work: Work, dataset: str, reading: dict[str, Any]) -> dict[str, Any] | None:
    """Read a data set with other options, or return the doubt that they leave. Saved analyses keep their own table."""
    before = datasets.find(desk, dataset)
    try:
        if before.file is None:
            options = {name: reading.get(name) for name in VALUE_OPTIONS}
            table = desk.keep(with_kinds(desk.load(str(before.table), "table"), **options))
        else:
            table = loading.read(desk, work, before.file, reading)
    except AmbiguousFile as doubt:
        return {"name": before.name, "text": str(doubt), "choices": doubt.choices_with(reading)}
    if table != before.table:
        results = {name: None for name, handle in before.results.items() if handle in before.analyses}
        datasets.update(desk, dataset, table=table, reading=reading, results=results)
        datasets.drop_unlisted(desk, {str(before.table)})
    else:
        datasets.update(desk, dataset, reading=reading)
    return None


def _cell(value: Any) -> str | None:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return None
    text = f"{value:.10g}" if isinstance(value, float) else level_text(value).removesuffix(" 00:00:00")
    return cut_to(text, MOST_CELL_CHARACTERS)


PAGE = Page(label="Data", question="Which data?", order=0, layout=layout, needs="nothing", asks=False)
