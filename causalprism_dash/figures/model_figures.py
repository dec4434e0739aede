"""A causal model's fit, accuracy and total effects, as they are shown."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from causalprism_dash.figures import theme

if TYPE_CHECKING:
    from causalprism_dash.graphs.model import CausalModel

#: The customary values from which each index counts as good, and as fair.
STANDARDS = {
    "cfi": (0.95, 0.90),
    "tli": (0.95, 0.90),
    "gfi": (0.95, 0.90),
    "agfi": (0.90, 0.85),
    "rmsea": (0.06, 0.08),
    "srmr": (0.08, 0.10),
}
MOST_EFFECTS = 15


def judged_indices(indices: Mapping[str, float]) -> list[dict[str, Any]]:
    """Each index with what counts as good, and a verdict. A graph with no missing edge fits any data, so gets none."""
    judged = []
    for name, (good, fair) in STANDARDS.items():
        value, way = indices[name], 1 if good > fair else -1
        verdict = "good" if way * value >= way * good else "fair" if way * value >= way * fair else "poor"
        row = {"index": name.upper(), "value": value, "good": f"{'≥' if way > 0 else '≤'} {good:.2f}"}
        judged.append(row | {"verdict": verdict if indices["df"] else "untested"})
    return judged


def accuracy_figure(model: CausalModel) -> theme.Figure:
    """Observed against predicted outcomes of held-out rows. True predictions lie on the diagonal."""
    groups = model.calibration
    ends = [groups[["predicted", "observed"]].to_numpy().min(), groups[["predicted", "observed"]].to_numpy().max()]
    diagonal = {"x": ends, "y": ends, "mode": "lines", "line": {"color": theme.NEUTRAL, "width": 1, "dash": "dot"}}
    looks = [{"color": theme.ACCENT, "symbol": "circle"}, {"color": theme.SERIES[1], "symbol": "diamond"}]
    lines = [
        {
            "name": str(name).capitalize(),
            "x": rows["predicted"].tolist(),
            "y": rows["observed"].tolist(),
            "mode": "lines+markers",
            "marker": look | {"size": 6},
            "line": {"color": look["color"], "width": 1.5},
            "hovertemplate": "predicted %{x:,.3~r}, observed %{y:,.3~r}<extra></extra>",
        }
        for (name, rows), look in zip(groups.groupby("predictor", sort=False), looks, strict=True)
    ]
    axis = {"fixedrange": True, "zeroline": False} | ({} if model.holdout.is_number else {"tickformat": ".0%"})
    return theme.figure(
        [diagonal | {"showlegend": False, "hoverinfo": "skip"}, *lines],
        xaxis=axis | {"title": {"text": f"Predicted {theme.plain(model.outcome, 28)}"}},
        yaxis=axis | {"title": {"text": "Observed"}},
    )


def total_effects_figure(model: CausalModel) -> theme.Figure:
    """The strongest total effects with their intervals, in standard deviations so that they can be compared."""
    effects = model.total_effects.head(MOST_EFFECTS)[::-1]
    per_unit = (effects["standardized"] / effects["total"]).fillna(0)
    names = (effects["cause"] + " " + effects["cause_level"]).str.strip()
    above, below = (effects["high"] - effects["total"]) * per_unit, (effects["total"] - effects["low"]) * per_unit
    points = {
        "x": effects["standardized"].tolist(),
        "y": list(range(len(effects))),
        "mode": "markers",
        "marker": {"color": theme.ACCENT, "size": 8},
        "error_x": {"array": above.tolist(), "arrayminus": below.tolist(), "color": theme.ACCENT, "width": 0},
        "hoverinfo": "x",
    }
    return theme.figure(
        [points],
        height=90 + 26 * len(effects),
        xaxis={"title": {"text": f"Standard deviations of {theme.plain(model.outcome, 40)}"}, "rangemode": "tozero"},
        yaxis={"tickvals": points["y"], "ticktext": [theme.plain(name, 40) for name in names], "zeroline": False},
    )
