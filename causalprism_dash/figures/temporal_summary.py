"""Temporal causes, for a report or a notebook."""

from __future__ import annotations

from typing import TYPE_CHECKING

from causalprism_dash.figures import theme
from causalprism_dash.figures.code import call, changed_fields
from causalprism_dash.figures.graph_figure import graph_figure
from causalprism_dash.figures.summary import Summary
from causalprism_dash.figures.temporal import graph_edges, null_figure, profile_figure, windows_figure
from causalprism_dash.figures.temporal_text import relations_table

if TYPE_CHECKING:
    import causalprism_dash as cp

MOST_RELATIONS = 30
CAVEAT = "A cause that was not recorded, and that moves only a few of the variables, can still make two look related."


def summary(causes: cp.Causes) -> Summary:
    shown, figures, tables = causes.accepted.head(MOST_RELATIONS), {}, {}
    if len(shown):
        clearest, names = shown.iloc[0], list(dict.fromkeys([*shown["cause"], *shown["effect"]]))
        caption = "Accepted relations" if len(shown) == len(causes.accepted) else f"The {len(shown)} clearest relations"
        tables[caption] = relations_table(causes, shown)
        figures["When each cause acts: blue raises, and red lowers"] = windows_figure(causes, shown)
        figures["The graph of relations"] = graph_figure(names, graph_edges(causes, shown))
        figures[f"{clearest['effect']} after {clearest['cause']}"] = profile_figure(causes, clearest)
    figures["All scores, against chance"] = null_figure(causes)
    return Summary(
        "Temporal causes",
        causes.headline,
        tables,
        {caption: theme.standalone(figure) for caption, figure in figures.items()},
        (*causes.notes, CAVEAT),
        call("causes = cp.find_temporal_causes", "table", changed_fields(causes.recording.settings)),
    )
