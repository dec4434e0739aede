"""A model as JSON, from which a browser answers what-if questions by itself. It holds no row of the data."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from causalprism_dash.graphs.counterfactual import MOST_WORLDS
from causalprism_dash.graphs.realism import RARE
from causalprism_dash.graphs.variables import shares

if TYPE_CHECKING:
    from causalprism_dash.graphs.model import CausalModel


def export(model: CausalModel) -> dict[str, Any]:
    """The variables come with every cause before its effects."""
    return {
        "outcome": model.outcome,
        "variables": [_variable(model, name) | equation.export() for name, equation in model.equations.items()],
        "edges": edge_strengths(model),
        "realism": model.density.export() | {"rare": RARE},
        "most_worlds": MOST_WORLDS,
    }


def edge_strengths(model: CausalModel) -> list[dict[str, Any]]:
    """Each edge's largest standardised slope. It has no sign where a category has several levels to compare."""
    slopes: dict[tuple[str, str], list[float]] = {}
    for cause, effect, slope in model.coefficients[["cause", "effect", "standardized"]].to_numpy():
        slopes.setdefault((cause, effect), []).append(slope)
    assumed = set(model.assumed)
    return [
        {
            "from": cause,
            "to": effect,
            "strength": max(map(abs, found)),
            "sign": int(np.sign(found[0])) if len(found) == 1 else 0,
            "assumed": (cause, effect) in assumed,
        }
        for (cause, effect), found in slopes.items()
    ]


def _variable(model: CausalModel, name: str) -> dict[str, Any]:
    data, variable = model.data, model.data.variables[name]
    columns, numbers = data.columns[name], data.values()[name]
    is_number = variable.kind == "number"
    return {
        "name": name,
        "kind": variable.kind,
        "levels": variable.levels,
        "columns": columns,
        "mean": data.mean[columns].tolist(),
        "scale": data.scale[columns].tolist(),
        "low": float(numbers.min()),
        "high": float(numbers.max()),
        "whole": bool((numbers % 1 == 0).all()),
        "typical": float(np.quantile(numbers, 0.5, method="lower"))
        if is_number
        else variable.levels[shares(data.mean[columns]).argmax()],
    }
