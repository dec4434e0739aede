"""The palette and the Plotly template.

Figures are plain dictionaries, which are far quicker to build than ``go.Figure``. Their colours are CSS tokens, which
the browser resolves, so that one figure suits any host's theme. ``standalone`` fixes the colours for use elsewhere.
"""

from __future__ import annotations

import html
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from causalprism_dash.figures.short_names import cut_to

if TYPE_CHECKING:
    import plotly.graph_objects as go

Figure = dict[str, Any]

TEXT, MUTED, LINE, SURFACE = "var(--cp-text)", "var(--cp-muted)", "var(--cp-line)", "var(--cp-surface)"
ACCENT, NEUTRAL = "var(--cp-mark)", "var(--cp-neutral)"
TREATED, CONTROL = "var(--cp-treated)", "var(--cp-control)"
BAD, BAD_TEXT = "var(--cp-bad)", "var(--cp-bad-text)"
SERIES = [f"var(--cp-series-{number})" for number in range(1, 7)]

TOKENS = Path(__file__).parents[1] / "assets" / "kit" / "tokens.css"
# The tokens that the browser mixes from the host's colours.
ON_WHITE = {
    "text": "#1c2333",
    "muted": "#575c68",
    "neutral": "#b0b2b8",
    "line": "#e1e2e4",
    "surface": "#ffffff",
    "accent": "#3b4fc4",
    "bad-text": "#8c4025",
}

_AXIS = {
    "gridcolor": LINE,
    "linecolor": LINE,
    "zerolinecolor": NEUTRAL,
    "automargin": True,
    "title": {"standoff": 6, "font": {"size": 11}},
}
TEMPLATE = {
    "layout": {
        "font": {"family": "Inter, system-ui, sans-serif", "size": 11, "color": MUTED},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "colorway": SERIES,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": SURFACE, "bordercolor": NEUTRAL, "font": {"color": TEXT, "size": 12}},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    }
}


def figure(traces: list[dict[str, Any]], **layout: Any) -> Figure:
    return {"data": traces, "layout": {"template": TEMPLATE, **layout}}


def plain(text: object, most: int | None = None) -> str:
    """A user's text as Plotly must get it to show it as text, cut to ``most`` characters."""
    text = str(text) if most is None else cut_to(str(text), most)
    return html.escape(text, quote=False).replace("%{", "%&#123;")


def standalone(figure: Figure) -> go.Figure:
    """The figure in the light theme's colours, for a notebook or a report."""
    import plotly.io

    light_theme = TOKENS.read_text(encoding="utf-8").partition("}")[0]
    colours = dict(re.findall(r"--cp-([\w-]+): (#\w{6});", light_theme)) | ON_WHITE
    as_json = plotly.io.json.to_json_plotly(figure)
    return plotly.io.from_json(re.sub(r"var\(--cp-([\w-]+)\)", lambda token: colours.get(token[1], token[0]), as_json))
