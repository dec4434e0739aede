"""What the graph editor asks of the server. A ``graph`` is the JSON of ``CausalGraph.state``."""

from __future__ import annotations

from typing import Any

import causalprism_dash as cp
from causalprism_dash.callbacks.wiring import Download, action, job, table_download
from causalprism_dash.errors import require_choice, require_columns
from causalprism_dash.figures.model_figures import accuracy_figure
from causalprism_dash.work import Work
from causalprism_dash.workspace import links
from causalprism_dash.workspace.desk import Desk

Graph = dict[str, Any]

RESAMPLES = 20


@action
def open_table(
    desk: Desk, table: str, outcome: str | None, graph: str | None, saved: str | None, treatment: str | None = None
) -> dict[str, Any]:
    """The columns on offer, and where the editor starts."""
    from causalprism_dash.figures import graph_view
    from causalprism_dash.graphs.publication import DISCLAIMER

    start = desk.load(saved, "model").state() if saved else {"graph": graph and desk.load(graph, "graph").state()}
    key = ("graph columns", str(outcome), str(treatment))
    offer = desk.derived(table, key, lambda: graph_view.offer(desk.load(table, "table"), outcome, treatment))
    return offer | start | {"disclaimer": DISCLAIMER}


@job
def discover(
    desk: Desk, work: Work, table: str, algorithm: str, columns: list[str], knowledge: dict[str, Any], stability: bool
) -> Graph:
    known = {name: knowledge.get(name) for name in ("required", "forbidden", "tiers")}
    options = {"columns": columns, "bootstrap": RESAMPLES if stability else 0, **known, **work.options}
    return cp.discover_graph(desk.load(table, "table"), algorithm, **options).state()


@action
def fit(desk: Desk, table: str, graph: Graph, outcome: str) -> dict[str, Any]:
    from causalprism_dash.figures import graph_view

    return graph_view.fit(_model(desk, table, graph, outcome))


@action
def accuracy(desk: Desk, table: str, graph: Graph, outcome: str) -> dict[str, Any]:
    model = _model(desk, table, graph, outcome)
    return {"scores": model.accuracy, "figure": accuracy_figure(model)}


@action
def total_effects(desk: Desk, table: str, graph: Graph, outcome: str) -> Any:
    return _model(desk, table, graph, outcome).total_effects


@action
def adjustments(desk: Desk, graph: Graph, outcome: str, treatment: str | None = None) -> list[dict[str, Any]]:
    from causalprism_dash.figures import graph_view

    return graph_view.adjustments(cp.CausalGraph.restore(graph), str(outcome), treatment)


@action
def direct_rest(desk: Desk, graph: Graph, outcome: str) -> Any:
    return cp.CausalGraph.restore(graph).direct_rest(str(outcome)).edges


@action
def read_dagitty(desk: Desk, table: str, text: str) -> Graph:
    graph = cp.CausalGraph.from_dagitty(text)
    require_columns(graph.nodes, list(map(str, desk.load(table, "table").columns)))
    return graph.state()


@action
def export(desk: Desk, table: str, graph: Graph, outcome: str, what: str) -> Download:
    require_choice("The export", what, ["dagitty", "coefficients"])
    if what == "dagitty":
        return Download("graph.txt", cp.CausalGraph.restore(graph).to_dagitty())
    return table_download("coefficients.csv", _model(desk, table, graph, outcome).coefficients)


@action
def save(desk: Desk, table: str, graph: Graph, outcome: str) -> dict[str, str]:
    model = _model(desk, table, graph, outcome)
    return {"model": desk.keep(model), "graph": desk.keep(model.given_graph)}


@action
def publish(desk: Desk, model: str, title: str, disclaimer: str, show_rows: bool, locked: list[str]) -> dict[str, Any]:
    publication = desk.load(model, "model").publish(title, disclaimer, show_rows=show_rows, locked=locked)
    return links.create(desk, desk.keep(publication), publication.title, shows_rows=show_rows)


@action
def published(desk: Desk, table: str) -> list[dict[str, Any]]:
    """The links to models of this table."""
    models = (link for link in links.listed(desk) if desk.kind(link["handle"]) == "publication")
    return [link for link in models if table in desk.store.with_parts([link["handle"]])]


@action
def revoke(desk: Desk, token: str) -> None:
    links.revoke(desk, token)


def _model(desk: Desk, table: str, graph: Graph, outcome: str) -> cp.CausalModel:
    """Every graph over the same variables shares its encoded rows and its boosted trees."""
    given, outcome = cp.CausalGraph.restore(graph), str(outcome)
    bare = cp.CausalGraph(nodes=given.nodes)
    base = desk.derived(table, ("bare", bare, outcome), lambda: cp.fit_model(bare, desk.load(table, "table"), outcome))
    return desk.derived(table, ("model", str(given.state()), outcome), lambda: base.refit(given))
