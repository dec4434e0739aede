"""Figures of temporal causes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from causalprism_dash import numbers
from causalprism_dash.figures import theme
from causalprism_dash.figures.temporal_text import happens, strength_text
from causalprism_dash.temporal.discoveries import HISTOGRAM_EDGES
from causalprism_dash.temporal.hypothesis import lag_profile
from causalprism_dash.temporal.wording import lag_unit, lag_words

if TYPE_CHECKING:
    import causalprism_dash as cp

RAISES, LOWERS = theme.CONTROL, theme.BAD
LOCKED = {"fixedrange": True}
LONGEST_NAME = 22


def profile_figure(causes: cp.Causes, relation: Any) -> theme.Figure:
    """The effect at each lag after the cause, against its baseline, with the relation's window shaded."""
    grid, cause, effect = causes.recording.grid, relation["cause"], relation["effect"]
    profile = lag_profile(causes.recording, cause, effect)
    unit, size = lag_unit(grid.clock, grid.max_lag)
    lags, points = profile["lag"].to_numpy() * size, happens(causes, effect)
    after = f"After {'' if happens(causes, cause) else 'high '}{theme.plain(cause, LONGEST_NAME)}"
    hover = f"%{{y:{'.1%' if points else '.4~r'}}} at %{{x:.4~r}} {unit}<extra></extra>"
    band = {"x": lags, "mode": "lines", "line": {"width": 0}, "hoverinfo": "skip", "showlegend": False}
    traces = [
        band | {"y": profile["low"].clip(0 if points else None).to_numpy()},
        band | {"y": profile["high"].to_numpy(), "fill": "tonexty", "fillcolor": "rgba(110,128,225,0.22)"},
        {"x": lags, "y": profile["after_cause"].to_numpy(), "name": after, "hovertemplate": hover}
        | {
            "mode": "lines+markers" if len(lags) <= 30 else "lines",
            "line": {"color": theme.ACCENT},
            "marker": {"size": 5},
        },
        {"x": lags, "y": profile["baseline"].to_numpy(), "name": "Baseline", "hovertemplate": hover}
        | {"mode": "lines", "line": {"color": theme.MUTED, "dash": "dash", "width": 1.5}},
    ]
    window = {"type": "rect", "x0": (relation["start"] - 0.5) * size, "x1": (relation["end"] + 0.5) * size}
    window |= {"yref": "paper", "y0": 0, "y1": 1, "fillcolor": theme.NEUTRAL, "opacity": 0.22, "layer": "below"}
    name = theme.plain(effect, LONGEST_NAME)
    return theme.figure(
        traces,
        shapes=[window | {"line": {"width": 0}}],
        xaxis=LOCKED | {"title": {"text": f"Delay ({unit})"}, "zeroline": False, "showgrid": False},
        yaxis=LOCKED
        | {"title": {"text": "Chance at each step" if points else name}, "tickformat": ".1~%" if points else ""},
        legend={"traceorder": "normal"},
    )


def null_figure(causes: cp.Causes) -> theme.Figure:
    """All single-lag scores, and the bell that they would follow if nothing were a cause."""
    null, middles = causes.null, (HISTOGRAM_EDGES[1:] + HISTOGRAM_EDGES[:-1]) / 2
    scores, width = np.linspace(-5, 5, 101) * null.spread, HISTOGRAM_EDGES[1] - HISTOGRAM_EDGES[0]
    bell = null.size * width * np.exp(-((scores / null.spread) ** 2) / 2) / (null.spread * np.sqrt(2 * np.pi))
    colours = np.where(abs(middles) > 4 * null.spread, theme.ACCENT, theme.NEUTRAL).tolist()
    bars = {"type": "bar", "x": middles, "y": null.counts, "showlegend": False, "marker": {"color": colours}}
    curve = {"x": scores, "y": bell, "mode": "lines", "line": {"color": theme.TEXT, "width": 1.5}, "hoverinfo": "skip"}
    ticks = {"tickvals": [-10, -5, 0, 5, 10], "ticktext": ["≤ −10", "−5", "0", "5", "≥ 10"], "range": [-10.6, 10.6]}
    return theme.figure(
        [
            bars | {"hovertemplate": "%{y:,} near %{x:.1f}<extra></extra>"},
            curve | {"name": "Fitted null" if null.empirical else "Theoretical null"},
        ],
        bargap=0.1,
        showlegend=True,
        xaxis=LOCKED | ticks | {"title": {"text": "Score of a cause at one lag"}, "zeroline": False},
        yaxis=LOCKED | {"title": {"text": "Count"}, "rangemode": "tozero"},
    )


def windows_figure(causes: cp.Causes, relations: pd.DataFrame) -> theme.Figure:
    """Each relation as a bar over the lags of its window."""
    grid, rows = causes.recording.grid, relations.to_dict("records")
    unit, size = lag_unit(grid.clock, grid.max_lag)
    names = [" → ".join(theme.plain(row[role], LONGEST_NAME) for role in ("cause", "effect")) for row in rows]
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": list(range(len(rows))),
        "base": [(row["start"] - 0.5) * size for row in rows],
        "x": [(row["end"] - row["start"] + 1) * size for row in rows],
        "marker": {"color": [RAISES if row["strength"] > 0 else LOWERS for row in rows]},
        "hovertext": [f"{strength_text(causes, row)}, fdr {theme.plain(numbers.rate(row['fdr']))}" for row in rows],
        "hoverinfo": "text",
    }
    return theme.figure(
        [bars],
        height=70 + 26 * len(rows),
        xaxis={"title": {"text": f"Delay ({unit})"}, "range": [0, (grid.max_lag + 0.5) * size]},
        yaxis={"tickvals": bars["y"], "ticktext": names, "autorange": "reversed"},
    )


def graph_edges(causes: cp.Causes, relations: pd.DataFrame) -> list[dict[str, Any]]:
    """Edges for the shared drawing. Strengths have different units, so the width shows how clear a relation is."""
    return [
        {
            "from": row["cause"],
            "to": row["effect"],
            "sign": 1 if row["strength"] > 0 else -1,
            "strength": min(1, abs(row["score"]) / 30),
            "dashed": row["changes"],
            "delay": lag_words(row["start"], row["end"], causes.recording.grid.clock),
            "title": causes.words(row),
        }
        for row in relations.drop_duplicates(["cause", "effect"]).to_dict("records")
    ]


def timeline_figure(causes: cp.Causes, names: list[str], steps: np.ndarray, chosen: int | None) -> theme.Figure:
    """An effect above its causes, over some steps. Each of the effect's points carries its step."""
    grid = causes.recording.grid
    times = grid.age[steps] if grid.clock.kind in ("rows", "duration") else grid.times(steps)
    times = np.asarray(times.tz_localize(None).astype(str) if isinstance(times, pd.DatetimeIndex) else times)
    heights = np.array([(1.4 if happens(causes, name) else 3.5) if name == names[0] else 1 for name in names])
    tops = 1 - np.append(0, np.cumsum(heights)) / heights.sum()
    traces, layout, labels = [], {}, []
    for row, name in enumerate(names):
        axis, colour = "y" if row == 0 else f"y{row + 1}", theme.ACCENT if row == 0 else theme.MUTED
        lanes = _lane(causes.recording.line(name)[steps], happens(causes, name), times, steps, colour)
        traces += [lane | {"yaxis": axis, "meta": "effect" if row == 0 else "cause"} for lane in lanes]
        layout[axis.replace("y", "yaxis")] = (
            LOCKED
            | {"domain": [max(0, tops[row + 1]) + 0.015, tops[row]], "zeroline": False}
            | (
                {"range": [-1, 1], "tickvals": [0], "ticktext": [""]}
                if happens(causes, name)
                else {"nticks": 4, "side": "right", "showticklabels": row == 0, "showgrid": row == 0}
            )
        )
        place = {"xref": "paper", "x": 0, "xanchor": "right", "xshift": -6, "yref": f"{axis} domain", "y": 0.5}
        font = {"color": theme.TEXT if row == 0 else theme.MUTED}
        labels.append(
            place | {"text": theme.plain(name, 16), "hovertext": theme.plain(name), "showarrow": False, "font": font}
        )
    marker = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"color": theme.TREATED, "width": 2}}
    return theme.figure(
        traces,
        **layout,
        annotations=labels,
        shapes=[marker | {"x0": time, "x1": time, "layer": "below"} for time in times[steps == chosen].tolist()],
        xaxis=LOCKED | {"anchor": "free", "position": 0, "range": times[[0, -1]].tolist(), "zeroline": False},
        margin={"l": 16 + 6.6 * min(16, max(map(len, names))), "r": 8, "t": 8, "b": 36},
        showlegend=False,
        hoverdistance=30,
    )


def _lane(values: np.ndarray, event: bool, times: np.ndarray, steps: np.ndarray, colour: str) -> list[dict[str, Any]]:
    """A measurement as a line. An event as dots, and its gaps as small crosses."""
    if not event:
        sparse = np.isnan(values).mean() > 0.3
        look = {
            "mode": "markers" if sparse else "lines",
            "line": {"color": colour, "width": 1.5},
            "marker": {"size": 4, "color": colour},
        }
        return [
            look
            | {
                "x": times.tolist(),
                "y": values,
                "customdata": steps.tolist(),
                "hovertemplate": "%{y:.4~r} at %{x}<extra></extra>",
            }
        ]
    seen, gaps = values > 0.1, np.isnan(values)
    dots = {"x": times[seen].tolist(), "y": np.zeros(seen.sum()), "mode": "markers", "customdata": steps[seen].tolist()}
    crosses = {"x": times[gaps].tolist(), "y": np.zeros(gaps.sum()), "mode": "markers"}
    return [
        crosses
        | {
            "marker": {"color": theme.NEUTRAL, "size": 4, "symbol": "x"},
            "hovertemplate": "Not recorded<extra></extra>",
        },
        dots
        | {
            "marker": {"color": colour, "size": 8, "opacity": values[seen].tolist()},
            "hovertemplate": "%{x}<extra></extra>",
            "cliponaxis": False,
        },
    ]
