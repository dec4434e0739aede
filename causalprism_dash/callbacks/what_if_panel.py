"""What the what-if panel asks of the server. ``model`` is the handle of a model or of a publication."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from causalprism_dash.callbacks.wiring import shared_action
from causalprism_dash.errors import CausalPrismError, require_choice
from causalprism_dash.workspace.desk import Desk

if TYPE_CHECKING:
    from causalprism_dash.graphs.model import CausalModel

PAGE_ROWS = 25


@shared_action
def open_model(desk: Desk, model: str) -> dict[str, Any]:
    from causalprism_dash.graphs.export import export

    fitted, about = _load(desk, model)
    return desk.derived(model, "export", lambda: export(fitted)) | about | {"rows": fitted.rows, "notes": fitted.notes}


@shared_action
def rows(desk: Desk, model: str, order: str, start: int) -> dict[str, Any]:
    """A page of the fitted rows, from the ``start``-th in that order."""
    fitted = _with_rows(desk, model)
    require_choice("The order", order, ["table", "lowest", "highest"])
    outcomes = fitted.data.values()[fitted.outcome][:, 0]
    ranked = np.argsort({"table": 0, "lowest": 1, "highest": -1}[order] * outcomes, kind="stable")
    start = int(_number("The first row", start, 0, fitted.rows - 1))
    return {"rows": _records(fitted, ranked[start : start + PAGE_ROWS]), "start": start, "page": PAGE_ROWS}


@shared_action
def neighbours(desk: Desk, model: str, profile: dict[str, Any], radius: float) -> dict[str, Any]:
    from causalprism_dash.graphs.neighbours import neighbours
    from causalprism_dash.graphs.questions import expected_values

    fitted = _with_rows(desk, model)
    centre = expected_values(fitted, *_parts(profile))
    found = neighbours(fitted.data, fitted.outcome, centre, _number("The radius", radius, 0, 1), fitted.seed)
    return asdict(found) | {"rows": _records(fitted, found.rows)}


@shared_action
def intervals(desk: Desk, model: str, profile: dict[str, Any], against: dict[str, Any]) -> dict[str, Any]:
    """What a profile's changes do against other changes: to that profile, and to everyone."""
    fitted = _load(desk, model)[0]
    values, changes = _parts(profile)
    against = _parts({"changes": against})[1]
    own = fitted.effect(changes, values, against=against)
    new = {name: value for name, value in changes.items() if against.get(name) != value}
    return {"own": asdict(own), "everyone": asdict(fitted.effect(new)) if new else None, "changed": list(new)}


@shared_action
def suggest(desk: Desk, model: str, profile: dict[str, Any], target: float, locked: list[str]) -> dict[str, Any]:
    values, changes = _parts(profile)
    return _load(desk, model)[0].reach(values, target, locked=locked, changes=changes)


def _load(desk: Desk, handle: str) -> tuple[CausalModel, dict[str, Any]]:
    if desk.kind(handle) != "publication":
        return desk.load(handle, "model"), {"title": None, "disclaimer": None, "show_rows": True, "locked": []}
    published = desk.load(handle)
    return published.model, published.options


def _with_rows(desk: Desk, handle: str) -> CausalModel:
    fitted, about = _load(desk, handle)
    if not about["show_rows"]:
        raise CausalPrismError("The author of this model keeps the rows of its data private.")
    return fitted


def _records(model: CausalModel, chosen: np.ndarray) -> list[dict[str, Any]]:
    """Rows with their numbers in the table, counted from 1. They hold the model's variables and no other column."""
    columns = {name: model.data.variables[name].labels(numbers) for name, numbers in model.data.values(chosen).items()}
    return [
        {"row": position + 1, "values": dict(zip(columns, cells, strict=True))}
        for position, *cells in zip(model.data.positions[chosen].tolist(), *columns.values(), strict=True)
    ]


def _parts(profile: object) -> tuple[dict[str, Any], dict[str, Any]]:
    values, changes = (profile.get(part, {}) if isinstance(profile, dict) else None for part in ("values", "changes"))
    if not (isinstance(values, dict) and isinstance(changes, dict)):
        raise CausalPrismError('A profile is {"values": {...}, "changes": {...}}.')
    return values, changes


def _number(name: str, value: object, low: float, high: float) -> float:
    if not isinstance(value, int | float):
        raise CausalPrismError(f'{name} must be a number, not "{value}".')
    return min(max(value, low), high)
