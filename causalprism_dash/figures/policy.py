"""A policy's gain against its budget, and the held-out checks of the effects behind it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd

from causalprism_dash.data.names import OUTCOME_PREFIX
from causalprism_dash.figures import theme

if TYPE_CHECKING:
    import causalprism_dash as cp

COLOURS = {"benefit per cost": theme.SERIES[0], "benefit only": theme.SERIES[1], "random": theme.MUTED}
LONGEST_NAME = 32


def benefit_name(study: cp.Study) -> str:
    """What a benefit is, such as "fall in returned"."""
    return f"{'rise' if study.roles.sign > 0 else 'fall'} in {study.roles.outcome.removeprefix(OUTCOME_PREFIX)}"


def gain_figure(policy: cp.Policy) -> theme.Figure:
    """Each way of choosing cases at each budget, with bands, and current practice as a point."""
    study, curves = policy.stakes.require_effects("A figure of gains").study, policy.curves
    traces = []
    for name, colour in list(COLOURS.items())[::-1]:
        if name != "benefit only" or policy.stakes.cost_varies:
            traces += _banded(curves[curves["policy"] == name].rename(columns={"budget": "x"}), name, colour)
    now = policy.gains.iloc[-1]
    margin = {"type": "constant", "value": now["high"] - now["gain"], "color": theme.TEXT, "thickness": 1, "width": 3}
    marker = {"symbol": "diamond", "size": 9, "color": theme.TEXT}
    point = {"x": [now["spend"]], "y": [now["gain"]], "mode": "markers", "marker": marker, "error_y": margin}
    traces.append(point | {"name": "current practice", "hovertemplate": "%{y:,.3~r} for %{x:,.3~r}"})
    line = {"color": theme.TEXT, "width": 1, "dash": "dot"}
    budget = policy.usable_budget
    return theme.figure(
        traces,
        xaxis=_axis(f"Budget ({_short(policy.stakes.cost_name)})"),
        yaxis=_axis(f"Total {_short(benefit_name(study))}"),
        legend={"traceorder": "reversed"},
        shapes=[{"type": "line", "x0": budget, "x1": budget, "y0": 0, "y1": 1, "yref": "paper", "line": line}],
    )


def calibration_figure(effects: cp.IndividualEffects) -> theme.Figure:
    """Observed against predicted effect in each fifth of the held-out rows."""
    scale, unit = _unit(effects.study)
    groups = effects.check.calibration * scale
    span = [groups["predicted"].min(), groups["predicted"].max()]
    average = (groups["observed"] @ groups["rows"]) / groups["rows"].sum()
    margin = {
        "array": (groups["high"] - groups["observed"]).tolist(),
        "color": theme.ACCENT,
        "thickness": 1.5,
        "width": 3,
    }
    points = {"x": groups["predicted"].tolist(), "y": groups["observed"].tolist(), "mode": "markers", "error_y": margin}
    hover = "predicted %{x:,.3~r}, observed %{y:,.3~r}<extra></extra>"
    traces = [
        _guide(span, span, "as predicted", "solid"),
        _guide(span, [average] * 2, "same for everyone", "dot"),
        points | {"marker": {"color": theme.ACCENT, "size": 8}, "showlegend": False, "hovertemplate": hover},
    ]
    return theme.figure(traces, xaxis=_axis(f"Predicted effect{unit}"), yaxis=_axis(f"Observed effect{unit}"))


def qini_figure(effects: cp.IndividualEffects) -> theme.Figure:
    """What treating the best-ranked share gains beyond treating as many at random."""
    scale, unit = _unit(effects.study)
    curve = _banded(
        (effects.check.qini * scale).assign(x=effects.check.qini["share"]), "ranked by benefit", theme.ACCENT
    )
    return theme.figure(
        [*curve, _guide([0, 1], [0, 0], "same for everyone", "dot")],
        xaxis=_axis("Share treated") | {"tickformat": ".0%"},
        yaxis=_axis(f"Gain over random{unit}"),
    )


def _banded(curve: pd.DataFrame, name: str, colour: str) -> list[dict[str, Any]]:
    x, low, high = (curve[column].tolist() for column in ("x", "low", "high"))
    band = {"x": x + x[::-1], "y": high + low[::-1], "fill": "toself", "fillcolor": colour, "opacity": 0.14}
    hover = "%{y:,.3~r} (%{customdata[0]:,.3~r} to %{customdata[1]:,.3~r})"
    line = {"x": x, "y": curve["gain"].tolist(), "customdata": curve[["low", "high"]].to_numpy().tolist()}
    shared = {"mode": "lines", "legendgroup": name, "name": name}
    return [
        band | shared | {"line": {"width": 0}, "showlegend": False, "hoverinfo": "skip"},
        line | shared | {"line": {"color": colour, "width": 2}, "hovertemplate": hover},
    ]


def _guide(x: list[float], y: list[float], name: str, dash: str) -> dict[str, Any]:
    line = {"color": theme.MUTED, "width": 1, "dash": dash}
    return {"x": x, "y": y, "mode": "lines", "name": name, "line": line, "hoverinfo": "skip"}


def _axis(title: str) -> dict[str, Any]:
    return {"title": {"text": title}}


def _short(name: str) -> str:
    return theme.plain(name, LONGEST_NAME)


def _unit(study: cp.Study) -> tuple[int, str]:
    return (100, " (pts)") if study.sample.yes_no else (1, "")
