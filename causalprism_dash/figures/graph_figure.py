"""A graph as a still figure, for reports and notebooks, where the components' own drawing cannot run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from causalprism_dash.figures import theme

COLOURS = {1: theme.CONTROL, -1: theme.BAD, 0: theme.MUTED}
ARROWS = {"directed": "→", "undirected": "—", "hidden": "↔"}
#: The pixels between two variables.
PITCH = 30
MOST_NAME_CHARACTERS = 36


def graph_figure(nodes: Sequence[str], edges: Sequence[Mapping[str, Any]]) -> theme.Figure:
    """Variables from top to bottom in the order given, joined by arcs, so that no name or edge hides another.

    An edge has ``from`` and ``to``, and perhaps ``strength`` (0 to 1), ``sign``, ``title``, ``dashed``
    and the ``kind`` "undirected" or "hidden".
    """
    place = {name: -index for index, name in enumerate(nodes)}
    dots = {"x": [0] * len(nodes), "y": list(place.values()), "marker": {"color": theme.TEXT, "size": 7}}
    names = [theme.plain(name, MOST_NAME_CHARACTERS) for name in nodes]
    return theme.figure(
        [*(_arc(edge, place) for edge in edges), dots | {"mode": "markers", "hoverinfo": "skip"}],
        height=40 + PITCH * len(nodes),
        showlegend=False,
        xaxis={"visible": False, "range": [-0.02, 1.1], "fixedrange": True},
        yaxis={"tickvals": dots["y"], "ticktext": names, "showgrid": False, "zeroline": False, "fixedrange": True},
    )


def _arc(edge: Mapping[str, Any], place: Mapping[str, int]) -> dict[str, Any]:
    start, end = place[edge["from"]], place[edge["to"]]
    turn = np.linspace(0, np.pi, 25)
    across = 0.012 + np.sin(turn) * (0.06 + abs(end - start) / len(place))
    # An arc leaves just past its cause and arrives just short of its effect, which also opens a self-loop.
    aside = 0.15 if end > start else -0.15
    down = start + aside + (end - start - 2 * aside) * (1 - np.cos(turn)) / 2
    colour, width = COLOURS[edge.get("sign") or 0], 1.2 + 3.8 * min(edge.get("strength") or 0, 1)
    kind = edge.get("kind", "directed")
    heads = [(8 + width) * (kind == "hidden"), *[0] * (len(turn) - 2), (8 + width) * (kind != "undirected")]
    words = edge.get("title") or f"{edge['from']} {ARROWS[kind]} {edge['to']}"
    return {
        "x": across.round(4).tolist(),
        "y": down.round(4).tolist(),
        "mode": "lines+markers",
        "line": {"color": colour, "width": width, "dash": "dash" if edge.get("dashed") else "solid"},
        "marker": {"symbol": "triangle-left", "color": colour, "opacity": 1, "size": heads},
        "hovertemplate": theme.plain(words) + "<extra></extra>",
    }
