"""A host that draws its own chart from the selection, and sets it. Run ``python examples/linked_chart.py``."""

from typing import Any

from dash import Dash, Input, Output, dcc, html

import causalprism_dash as cp

customers = cp.example("campaign")
found = cp.Study(customers, treatment="voucher", outcome="spend").mine()
selection = cp.SubgroupRanking.ids.selection("sales")

app = Dash(__name__)
app.layout = [
    cp.SubgroupRanking(found, aio_id="sales"),
    html.P(html.Button("Show members", id="members")),
    dcc.Graph(id="regions", style={"height": 320}),
]
cp.register(app)


@app.callback(Output("regions", "figure"), Input(selection, "data"))
def draw_regions(selected: dict[str, str]) -> dict[str, Any]:
    rows = customers[cp.Rule.parse(selected["rule"]).covers(customers)]
    counts = rows["region"].value_counts()
    bars = {"type": "bar", "x": counts.index.tolist(), "y": counts.tolist()}
    return {"data": [bars], "layout": {"title": {"text": f"Where the {len(rows):,} selected customers live"}}}


@app.callback(Output(selection, "data"), Input("members", "n_clicks"), prevent_initial_call=True)
def select_members(_clicks: int) -> dict[str, str]:
    return {"rule": 'member == "yes"'}


if __name__ == "__main__":
    app.run()
