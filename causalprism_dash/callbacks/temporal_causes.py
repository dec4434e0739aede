"""What TemporalCauses asks of the server."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

import causalprism_dash as cp
from causalprism_dash.callbacks.wiring import Download, action, job, table_download
from causalprism_dash.work import Work
from causalprism_dash.workspace.desk import Desk

OPTIONS = ("max_lag", "series", "time", "event", "step", "causes", "effects", "exclude", "noise", "fdr", "adjust")


@action
def kind(desk: Desk, source: str) -> str:
    return desk.kind(source)


@action
def form(desk: Desk, source: str, options: dict[str, Any], result: str | None) -> dict[str, Any]:
    """What the settings form offers, and its first values: an earlier result's, the host's, or a guess."""
    from causalprism_dash.temporal.guess import guess_roles

    table = desk.load(source, "table") if desk.kind(source) == "table" else None
    if result:
        options = asdict(desk.load(result, "causes").recording.settings)
    elif table is not None:
        options = guess_roles(table) | options
    columns = None if table is None else list(map(str, table.columns))
    return {"columns": columns, "options": {name: options[name] for name in OPTIONS if name in options}}


@job
def find(desk: Desk, work: Work, source: str, options: dict[str, Any]) -> str:
    given = {name: value for name, value in options.items() if name in OPTIONS and value not in (None, "", [])}
    if desk.kind(source) == "file":
        data = cp.read_log(desk.load(source).path, limits=desk.quotas.table_limits, **work.part(0, 0.2).options)
    else:
        data = desk.load(source)
    return desk.keep(cp.find_temporal_causes(data, **given, **work.part(0.2, 0.95).options))


@action
def overview(desk: Desk, causes: str) -> dict[str, Any]:
    from causalprism_dash.figures import temporal_view

    return temporal_view.overview(desk.load(causes, "causes"))


@action
def relations(desk: Desk, causes: str, effect: str) -> list[dict[str, Any]]:
    from causalprism_dash.figures import temporal_view

    return temporal_view.relations(desk.load(causes, "causes"), effect)


@action
def profile(desk: Desk, causes: str, row: int) -> dict[str, Any]:
    from causalprism_dash.figures import temporal_view

    return temporal_view.profile(desk.load(causes, "causes"), row)


@action
def timeline(desk: Desk, causes: str, effect: str, step: int | None) -> dict[str, Any]:
    from causalprism_dash.figures import temporal_view
    from causalprism_dash.temporal.moments import moments

    found = desk.load(causes, "causes")
    events = desk.derived(causes, ("moments", str(effect)), lambda: moments(found.recording, str(effect)))
    return temporal_view.timeline(found, effect, events, step)


@job
def test(desk: Desk, work: Work, causes: str, cause: str, effect: str, start: int, end: int) -> dict[str, Any]:
    from causalprism_dash.figures import temporal_view

    row = desk.load(causes, "causes").test(cause, effect, start, end, progress=work.step, cancel=work.cancel)
    return temporal_view.hypothesis(row)


@action
def export(desk: Desk, causes: str, everything: bool) -> Download:
    found = desk.load(causes, "causes")
    table = found.hypotheses if everything else found.table
    return table_download("hypotheses.csv" if everything else "causes.csv", table)
