"""The study behind a handle, and the roles that a data set's pages pass on to each other."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from causalprism_dash.workspace.datasets import Dataset
from causalprism_dash.workspace.desk import Desk

if TYPE_CHECKING:
    from causalprism_dash.study import Study
    from causalprism_dash.subgroups.result import Subgroups


def study_or_subgroups(desk: Desk, handle: str) -> Study | Subgroups:
    return desk.load(handle, "study" if desk.kind(handle) == "study" else "subgroups")


def study_behind(desk: Desk, handle: str) -> Study:
    return desk.load(handle) if desk.kind(handle) == "study" else desk.load(handle, "subgroups").study


def roles_of(study: Study) -> dict[str, Any]:
    """A study's roles, to fill in a form."""
    # The graph that chose the covariates may have changed since, or may never have been saved here.
    return asdict(study.roles) | ({"covariates": study.covariates} if study.roles.graph else {})


def chosen_roles(desk: Desk, dataset: Dataset) -> dict[str, Any]:
    """The roles that the user gave on any page, or else those suggested for the data set."""
    results = dataset.results
    if handle := results.get("subgroups") or results.get("study"):
        return roles_of(study_behind(desk, handle))
    if "model" in results and (outcome := desk.load(results["model"], "model").outcome) != dataset.roles.get("outcome"):
        return {name: role for name, role in dataset.roles.items() if name != "better"} | {"outcome": outcome}
    return dataset.roles
