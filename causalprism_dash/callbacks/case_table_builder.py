"""What the CaseTableBuilder asks of the server."""

from __future__ import annotations

import json
from typing import Any

import pandas as pd

import causalprism_dash as cp
from causalprism_dash import numbers
from causalprism_dash.callbacks.wiring import Download, action, job, table_download
from causalprism_dash.data.options import LAYOUT_OPTIONS, READING_OPTIONS
from causalprism_dash.errors import require_choice
from causalprism_dash.work import Work
from causalprism_dash.workspace.desk import Desk

PREVIEW_ROWS, PREVIEW_COLUMNS = 8, 40
MOST_ACTIVITIES = 2_000
OPTIONS = ("case", "activity", "time", "timezone", *READING_OPTIONS)


@action
def columns(desk: Desk, source: str, reading: dict[str, Any]) -> dict[str, Any]:
    """Whether the source is a log already and, if it is a table, its columns and which of them look like what."""
    from causalprism_dash.data.table import read_header
    from causalprism_dash.events.names import usual_column
    from causalprism_dash.events.reading import ROLES
    from causalprism_dash.events.xes import is_xes

    kind, names = desk.kind(source), []
    if kind == "file":
        path = desk.load(source).path
        with path.open("rb") as stream:
            layout = {option: reading[option] for option in LAYOUT_OPTIONS if option in reading}
            names = [] if is_xes(stream) else read_header(path, **layout, limits=desk.quotas.table_limits)
    elif kind != "log":
        names = list(map(str, desk.load(source, "table").columns))
    usual = {role: usual_column(role, names) for role in ROLES} if names else {}
    return {"is_log": kind == "log", "names": names, "usual": usual}


@job
def read(desk: Desk, work: Work, source: str, reading: dict[str, Any]) -> str:
    options = {name: value for name, value in reading.items() if name in OPTIONS and value not in (None, "")}
    held = desk.load(source).path if desk.kind(source) == "file" else desk.load(source, "table")
    log = cp.read_log(held, **options, limits=desk.quotas.table_limits, **work.part(0, 0.9).options)
    work.step(0.9, "Saving the log")
    return desk.keep(log)


@action
def process(desk: Desk, log: str) -> dict[str, Any]:
    """The picture of the process, and what the form offers."""
    held = desk.load(log, "log")
    drawn, steps = desk.derived(log, "process", held.process)
    times = held.events["time"]
    return {
        "drawn": drawn,
        "steps": steps,
        "activities": held.timeline.activities[:MOST_ACTIVITIES].tolist(),
        "attributes": held.events.columns[3:].tolist(),
        "cases": len(held.cases),
        "events": len(times),
        "period": [moment.strftime("%Y-%m-%d") for moment in (times.min(), times.max())],
        "notes": held.notes,
    }


@action
def preview(desk: Desk, log: str, form: dict[str, Any]) -> dict[str, Any]:
    table = _table(desk, log, form)
    first = table.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS].reset_index(allow_duplicates=True)
    cells = [[_cell(value) for value in row] for row in first.astype(object).to_numpy()]
    outcomes = len(table.attrs["counts"]["cut_short"])
    return table.attrs | {"columns": list(first.columns), "rows": cells, "features": table.shape[1] - 1 - outcomes}


@action
def take(desk: Desk, log: str, form: dict[str, Any]) -> dict[str, Any]:
    """Keep the case table, with the roles of a study of it."""
    from causalprism_dash.events.form import study_roles

    return {"table": desk.keep(_table(desk, log, form)), "roles": study_roles(form)}


@action
def export(desk: Desk, log: str, form: dict[str, Any], suffix: str) -> Download:
    require_choice("The format", suffix, ("csv", "xlsx"))
    return table_download(f"cases.{suffix}", _table(desk, log, form), index=True)


def _table(desk: Desk, log: str, form: dict[str, Any]) -> pd.DataFrame:
    from causalprism_dash.events.form import table_arguments

    key = json.dumps(form, sort_keys=True)
    return desk.derived(log, key, lambda: desk.load(log, "log").case_table(**table_arguments(form)))


def _cell(value: Any) -> Any:
    if pd.isna(value):
        return None
    if isinstance(value, bool):
        return numbers.answer(value)
    return value if isinstance(value, int | float) else str(value)
