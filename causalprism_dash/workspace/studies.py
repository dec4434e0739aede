"""Handles that may name either a study or the subgroups mined from one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from causalprism_dash.workspace.desk import Desk

if TYPE_CHECKING:
    from causalprism_dash.study import Study
    from causalprism_dash.subgroups.result import Subgroups


def study_or_subgroups(desk: Desk, handle: str) -> Study | Subgroups:
    return desk.load(handle, "study" if desk.kind(handle) == "study" else "subgroups")


def study_behind(desk: Desk, handle: str) -> Study:
    return desk.load(handle) if desk.kind(handle) == "study" else desk.load(handle, "subgroups").study
