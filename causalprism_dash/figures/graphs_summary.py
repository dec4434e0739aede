"""A causal model as static content."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from causalprism_dash import numbers
from causalprism_dash.figures import theme
from causalprism_dash.figures.graph_figure import graph_figure
from causalprism_dash.figures.model_figures import accuracy_figure, judged_indices, total_effects_figure
from causalprism_dash.figures.summary import Summary
from causalprism_dash.graphs.export import edge_strengths

if TYPE_CHECKING:
    from causalprism_dash.graphs.graph import CausalGraph
    from causalprism_dash.graphs.model import CausalModel

MOST_REJECTED = 10


def summary(model: CausalModel) -> Summary:
    edges = [edge | {"dashed": edge["assumed"]} for edge in edge_strengths(model)]
    figures = {
        "The graph: blue edges raise, red edges lower, and thick ones are strong": graph_figure(
            model.graph.order(), edges
        ),
        "Total effect of one standard deviation more, with 95% intervals": total_effects_figure(model),
        "Accuracy on held-out rows": accuracy_figure(model),
    }
    rejected = model.independencies.query("rejected").head(MOST_REJECTED)
    tables = {
        "Total effects of one unit more": _with_levels(model.total_effects).drop(columns="effect"),
        "Coefficients": _with_levels(model.coefficients),
        "Fit": pd.DataFrame(judged_indices(model.fit_indices)),
        "Held-out scores": model.accuracy,
        "Independencies that the data reject": rejected.drop(columns="rejected").assign(
            given=rejected["given"].map(", ".join)
        ),
    }
    hidden = [f'"{one}" and "{other}" share a hidden cause.' for one, other in model.graph.hidden]
    return Summary(
        title=f"What would change {model.outcome}?",
        lead=_lead(model),
        tables={caption: table for caption, table in tables.items() if len(table)},
        figures={caption: theme.standalone(figure) for caption, figure in figures.items()},
        notes=(*model.notes, *hidden, "Every effect takes the graph as true, with no common cause missing."),
        code=_code(model),
    )


def graph_summary(graph: CausalGraph) -> Summary:
    table = graph.table
    edges = [
        {"from": cause, "to": effect, "kind": kind, "dashed": kind == "hidden"}
        for cause, effect, kind in table[["cause", "effect", "kind"]].to_numpy()
    ]
    lead = f"{len(graph.nodes)} variables, {len(graph.edges)} directed edges and {len(graph.undirected)} undirected."
    figure = theme.standalone(graph_figure(graph.order(), edges))
    tables = {"What leads to each variable": _links(graph), "How often resampled rows gave each edge": table.dropna()}
    return Summary(
        "The causal graph",
        lead,
        tables={caption: shown for caption, shown in tables.items() if len(shown)},
        figures={"An edge with no head is undirected, and a dashed one is a hidden common cause": figure},
        notes=graph.notes,
        code=_graph_code(graph),
    )


def _links(graph: CausalGraph) -> pd.DataFrame:
    """The graph as text, with a row for each variable that has a cause or an edge with no direction."""
    kinds = {"Direct causes": graph.edges}
    for heading, pairs in {"Direction unknown": graph.undirected, "Shares a hidden cause with": graph.hidden}.items():
        kinds[heading] = (*pairs, *((other, one) for one, other in pairs))
    names = [name for name in graph.order() if any(name == end for pairs in kinds.values() for _, end in pairs)]
    columns = {
        heading: [", ".join(sorted(start for start, end in pairs if end == name)) for name in names]
        for heading, pairs in kinds.items()
        if pairs
    }
    return pd.DataFrame({"Variable": names} | columns)


def _lead(model: CausalModel) -> str:
    rejected, implied = model.independencies["rejected"].sum(), len(model.independencies)
    check = f"The data reject {rejected} of the {implied} independencies that the graph implies."
    if model.total_effects.empty:
        return f"In this graph nothing causes {model.outcome}. {check}"
    top = model.total_effects.iloc[0]
    change = f"{top['cause']} {top['cause_level']}"
    if not top["cause_level"]:
        is_number = model.data.variables[top["cause"]].kind == "number"
        change = f"one unit more of {top['cause']}" if is_number else f"{top['cause']} yes vs no"
    value, low, high = (numbers.effect(top[end], not model.holdout.is_number) for end in ("total", "low", "high"))
    strongest = f"{change} moves {model.outcome} by {value} (95% interval {low} to {high})"
    return f"If the graph is right, the strongest cause is {top['cause']}: {strongest}. {check}"


def _with_levels(table: pd.DataFrame) -> pd.DataFrame:
    ends = [end for end in ("cause", "effect") if f"{end}_level" in table]
    joined = {
        end: [f"{name} ({level})" if level else name for name, level in table[[end, f"{end}_level"]].to_numpy()]
        for end in ends
    }
    return table.assign(**joined).drop(columns=[f"{end}_level" for end in ends])


def _code(model: CausalModel) -> str:
    fit = f"model = cp.fit_model(graph, table, outcome={model.outcome!r}, seed={model.seed})"
    return f"{_graph_code(model.given_graph)}\n{fit}"


def _graph_code(graph: CausalGraph) -> str:
    state = graph.state()
    parts = [f"    {name}={state[name]!r}," for name in ("edges", "undirected", "hidden", "nodes") if state[name]]
    return "\n".join(["graph = cp.CausalGraph(", *parts, ")"])
