"""From an event log to a policy in a host app. Each step hands the next a handle, so nothing is typed twice."""

from typing import Any

from dash import Dash, Input, Output, State, html

import causalprism_dash as cp

LINK = "ward"
COLUMN = {"display": "grid", "gridTemplateColumns": "minmax(0, 1fr)", "gap": 12}

app = Dash(__name__)
steps = [html.Div(id=step, style=COLUMN) for step in ("graph", "roles", "results")]
app.layout = html.Div([cp.CaseTableBuilder(cp.read_log(cp.example("emergency")), LINK), *steps], style=COLUMN)
cp.register(app)


@app.callback(Output("graph", "children"), Input(cp.CaseTableBuilder.ids.result(LINK), "data"))
def edit_graph(cases: dict[str, Any] | None) -> Any:
    return cases and cp.GraphEditor(cases["table"], LINK, outcome=cases["roles"].get("outcome"))


@app.callback(
    Output("roles", "children"),
    Input(cp.GraphEditor.ids.graph(LINK), "data"),
    State(cp.CaseTableBuilder.ids.result(LINK), "data"),
)
def pick_roles(graph: str | None, cases: dict[str, Any]) -> Any:
    return graph and cp.RolePicker(cases["table"], LINK, roles=cases["roles"], graph=graph)


@app.callback(Output("results", "children"), Input(cp.RolePicker.ids.result(LINK), "data"))
def show(found: str | None) -> Any:
    return found and [cp.SubgroupRanking(found, LINK), cp.EvidencePanel(found, LINK), cp.PolicyExplorer(found, LINK)]


if __name__ == "__main__":
    app.run()
