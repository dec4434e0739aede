"""The figures and tables of one effect's evidence."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from causalprism_dash import numbers
from causalprism_dash.effects.evidence.agreement import DOUBLY_ROBUST, NAIVE
from causalprism_dash.effects.evidence.support import IMBALANCE
from causalprism_dash.figures import theme
from causalprism_dash.figures.short_names import short_features, without_middle
from causalprism_dash.rules.rule import Rule

if TYPE_CHECKING:
    from causalprism_dash.subgroups.evidence.evidence import Evidence

BENCHMARKS, COVARIATES, NAME_CHARACTERS = 3, 7, 22


def interval_figure(
    labels: Sequence[str], table: pd.DataFrame, colours: Sequence[str], yes_no: bool, reference: float | None = None
) -> theme.Figure:
    """A dot and a line for each row of ``effect``, ``low`` and ``high``, from top to bottom."""
    scale = 100 if yes_no else 1
    traces = [
        {
            "x": [scale * effect],
            "y": [place],
            "mode": "markers",
            "marker": {"color": colour, "size": 9},
            "error_x": {"array": [scale * (high - effect)], "color": colour, "width": 0, "thickness": 2},
            "hovertemplate": f"{numbers.estimate(effect, low, high, yes_no)}<extra></extra>",
        }
        for place, ((effect, low, high), colour) in enumerate(
            zip(table[["effect", "low", "high"]].to_numpy(), colours, strict=True)
        )
    ]
    return theme.figure(
        traces,
        showlegend=False,
        xaxis=_effect_axis(yes_no) | {"rangemode": "tozero"},
        yaxis=_label_axis(labels),
        shapes=[] if reference is None else [_upright(scale * reference, theme.MUTED, "dot")],
    )


def agreement_figure(evidence: Evidence) -> theme.Figure:
    table = evidence.agreement.table
    colours = [
        {NAIVE: theme.NEUTRAL, DOUBLY_ROBUST: theme.ACCENT}.get(method, theme.MUTED) for method in table["method"]
    ]
    return interval_figure(table["method"].str.capitalize().tolist(), table, colours, evidence.study.sample.yes_no)


def contour_figure(evidence: Evidence) -> theme.Figure:
    """The effect that is left, at worst, under a hidden confounder of each strength."""
    sensitivity, scale = evidence.sensitivity, 100 if evidence.study.sample.yes_no else 1
    benchmarks, robust = evidence.benchmarks.head(BENCHMARKS), sensitivity.robustness_value
    right, top = (
        min(0.99, 1.3 * max([0.01, 1.2 * robust, *benchmarks[name]])) for name in ("treatment_share", "outcome_share")
    )
    # The bound bends most near the axes, so the grid is finest there.
    across, up = (end * np.linspace(0, 1, 30) ** 2 for end in (right, top))
    left = scale * (
        sensitivity.value
        - np.sign(sensitivity.value) * sensitivity.scale * np.sqrt(np.outer(up, across / (1 - across)))
    )
    hover = "Treatment %{x:.1%}, outcome %{y:.1%}"
    contour = {"type": "contour", "x": across, "y": up, "z": left, "showscale": False, "ncontours": 7}
    contour["contours"] = {"coloring": "none", "showlabels": True, "labelfont": {"size": 10, "color": theme.MUTED}}
    contour |= {"line": {"color": theme.NEUTRAL}, "hovertemplate": hover + ": at worst %{z:.3g}<extra></extra>"}
    needed = (sensitivity.value / (sensitivity.scale or np.inf)) ** 2
    edge = np.linspace(needed / (top + needed) if needed else 0, right, 60).clip(1e-9)
    erased = {
        "x": [*edge, right],
        "y": [*(needed * (1 - edge) / edge), top],
        "mode": "lines",
        "hoverinfo": "skip",
        "fill": "toself",
        "fillcolor": "rgba(200,80,30,0.13)",
        "line": {"color": theme.BAD, "width": 1.5},
    }
    names = [theme.plain(without_middle(name, NAME_CHARACTERS)) for name in benchmarks["covariate"]]
    measured = {
        "x": benchmarks["treatment_share"].tolist(),
        "y": benchmarks["outcome_share"].tolist(),
        "hovertext": names,
    }
    measured |= {"mode": "markers+text", "text": names[:1], "textposition": "top right", "cliponaxis": False}
    measured |= {"marker": {"color": theme.ACCENT, "size": 8, "symbol": "diamond"}, "textfont": {"color": theme.TEXT}}
    measured["hovertemplate"] = "As strong as %{hovertext}<br>" + hover + "<extra></extra>"
    corner = {"xref": "paper", "yref": "paper", "x": 1, "y": 1, "showarrow": False, "bgcolor": theme.SURFACE}
    axis = {"tickformat": ".0%" if min(right, top) > 0.05 else ".1%", "showgrid": False, "fixedrange": True}
    return theme.figure(
        [contour, erased, measured],
        showlegend=False,
        annotations=[corner | {"text": "Effect erased", "font": {"color": theme.BAD_TEXT}}],
        xaxis=axis | {"range": [0, right], "title": {"text": "Strength on the treatment"}},
        yaxis=axis | {"range": [0, top], "title": {"text": "Strength on the outcome"}},
    )


def placebo_figure(evidence: Evidence) -> theme.Figure:
    yes_no = evidence.study.sample.yes_no
    scale = 100 if yes_no else 1
    counts, edges = np.histogram(scale * evidence.placebo.effects, 15)
    bars = {"type": "bar", "x": (edges[1:] + edges[:-1]) / 2, "y": counts, "marker": {"color": theme.NEUTRAL}}
    real = scale * evidence.estimate.value
    line = {
        "x": [real, real],
        "y": [0, counts.max()],
        "mode": "lines+text",
        "line": {"color": theme.ACCENT, "width": 3},
    }
    line |= {"text": ["", "Real"], "textposition": "top center", "textfont": {"color": theme.TEXT}, "hoverinfo": "x"}
    return theme.figure(
        [bars | {"hovertemplate": "%{y} fake treatments<extra></extra>"}, line | {"cliponaxis": False}],
        showlegend=False,
        bargap=0.05,
        xaxis=_effect_axis(yes_no),
        yaxis={"visible": False, "fixedrange": True, "range": [0, 1.2 * counts.max()]},
    )


def balance_figure(evidence: Evidence) -> theme.Figure | None:
    """The covariates that differ most between the arms, before or after weighting."""
    balance = evidence.support.balance
    if balance.empty:
        return None
    shown = balance.loc[balance[["before", "after"]].abs().max(axis=1).nlargest(COVARIATES).index]
    markers = {"before": {"color": theme.MUTED, "symbol": "circle-open"}, "after": {"color": theme.ACCENT}}
    dots = {"y": list(range(len(shown))), "mode": "markers", "hovertemplate": "%{x:.2f}"}
    band = _upright(-IMBALANCE, theme.LINE) | {"type": "rect", "x1": IMBALANCE, "fillcolor": theme.LINE, "opacity": 0.5}
    labels = shown["covariate"].map(short_features(evidence.study))
    return theme.figure(
        [
            dots | {"x": shown[when].tolist(), "name": f"{when.capitalize()} weighting", "marker": marker | {"size": 8}}
            for when, marker in markers.items()
        ],
        xaxis={"title": {"text": "Gap: ○ before, ● after weighting"}, "fixedrange": True},
        yaxis=_label_axis([theme.plain(without_middle(label, NAME_CHARACTERS)) for label in labels]),
        showlegend=False,
        shapes=[band],
    )


def conditions_table(evidence: Evidence) -> pd.DataFrame:
    """What each condition adds, in words and formatted numbers."""
    table, yes_no = evidence.conditions, evidence.study.sample.yes_no
    gaps = [
        "too few rows" if np.isnan(gap) else numbers.estimate(gap, low, high, yes_no)
        for gap, low, high in table[["gap", "low", "high"]].to_numpy(dtype=float)
    ]
    return pd.DataFrame(
        {
            "Condition": [Rule.parse(text).words() for text in table["condition"]],
            "Effect without it": [numbers.effect(value, yes_no) for value in table["effect_without"]],
            "Against the rows it keeps out": gaps,
        }
    )


def outcomes_table(effects: pd.DataFrame) -> pd.DataFrame:
    """Rows of ``found.on_outcomes`` as text."""
    rows = effects[["outcome", "effect", "low", "high", "yes_no"]].to_numpy()
    cells = [
        (name, numbers.effect(effect, yes_no), numbers.interval(low, high, yes_no))
        for name, effect, low, high, yes_no in rows
    ]
    return pd.DataFrame(cells, columns=["Outcome", "Effect", "95% interval"])


def new_data_table(rows: Sequence[dict[str, Any]], yes_no: bool) -> pd.DataFrame:
    """Rows of ``found.evaluate`` as text."""

    def cell(row: dict[str, Any], suffix: str) -> str:
        effect, low, high = (row[name + suffix] for name in ("effect", "low", "high"))
        return "too few rows" if effect is None else numbers.estimate(effect, low, high, yes_no)

    cells = [
        (Rule.parse(row["rule"]).words(), cell(row, "_before"), cell(row, ""), numbers.answer(row["differs"]))
        for row in rows
    ]
    return pd.DataFrame(cells, columns=["Subgroup", "Before", "On the new data", "Differs"])


def _effect_axis(yes_no: bool) -> dict[str, Any]:
    return {"title": {"text": "Effect, in percentage points" if yes_no else "Effect"}, "fixedrange": True}


def _label_axis(labels: Sequence[str]) -> dict[str, Any]:
    ticks = {"tickvals": list(range(len(labels))), "ticktext": list(labels), "ticklabelstandoff": 6}
    return ticks | {"range": [len(labels) - 0.4, -0.6], "showgrid": False, "zeroline": False, "fixedrange": True}


def _upright(x: float, colour: str, dash: str = "solid") -> dict[str, Any]:
    line = {"color": colour, "width": 1, "dash": dash}
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line, "layer": "below"}
