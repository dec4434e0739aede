"""The views on one page of a Dash Pages app. Run it with ``python examples/pages_app/app.py``."""

import dash
from dash import Dash, dcc, html

import causalprism_dash as cp

app = Dash(__name__, use_pages=True)
links = [dcc.Link(page["name"], href=page["relative_path"]) for page in dash.page_registry.values()]
app.layout = [html.Nav(links, style={"display": "flex", "gap": 16, "padding": 8}), dash.page_container]
cp.register(app)

if __name__ == "__main__":
    app.run()
