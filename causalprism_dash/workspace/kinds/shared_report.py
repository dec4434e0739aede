"""A report behind a link."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import pandas as pd

from causalprism_dash.workspace.kinds import State

CLASS = "SharedReport"


@dataclass(frozen=True)
class SharedReport:
    """A finished page about ``result``, and deleted with it. Readers may download ``rows``, if the author gave any."""

    result: Any
    html: str
    rows: pd.DataFrame | None = None


def state(report: SharedReport) -> State:
    rows = {} if report.rows is None else {"rows": report.rows}
    return State({"html": report.html}, parts={"result": report.result, **rows})


def restore(state: State) -> SharedReport:
    return SharedReport(state.parts["result"], state.data["html"], state.parts.get("rows"))
