"""The dashboard: a header, and one page at a time. The pages are made of the public components."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import flask
from dash import Dash, Input, Output, dcc, html

from causalprism_dash.app.page import all_pages
from causalprism_dash.app.reader import add_reader
from causalprism_dash.callbacks.assets import asset_url
from causalprism_dash.callbacks.registration import register
from causalprism_dash.callbacks.wiring import Download, action
from causalprism_dash.components import pieces
from causalprism_dash.components.view import View
from causalprism_dash.errors import CausalPrismError
from causalprism_dash.events.names import looks_like_log
from causalprism_dash.workspace import datasets
from causalprism_dash.workspace.desk import Desk
from causalprism_dash.workspace.visitor import current_desk
from causalprism_dash.workspace.workspace import Workspace

INDEX = """<!DOCTYPE html>
<html lang="en" class="cp-document">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="ICON">{%css%}</head>
<body>{%app_entry%}<footer>{%config%}{%scripts%}{%renderer%}</footer></body>
</html>"""


def dashboard(workspace: Workspace, prefix: str = "/", server: flask.Flask | bool = True) -> Dash:
    """The whole dashboard as a Dash app, served under ``prefix``."""
    app = _dash_app(server, prefix)
    tabs = [{"name": name, "label": page.label} for name, page in all_pages().items()]
    parts = [View("header", settings={"tabs": tabs}), html.Main(pieces.loading(), id="cp-page"), dcc.Store("cp-route")]
    app.layout = html.Div(parts, className="cp cp-app")
    app.callback(Output("cp-page", "children"), Input("cp-route", "data"), prevent_initial_call=True)(show)
    register(app, workspace)
    add_reader(_dash_app(app.server, f"{prefix}shared/"), workspace)
    return app


def _dash_app(server: Any, prefix: str) -> Dash:
    index = INDEX.replace("ICON", asset_url(prefix, "app/icon.svg"))
    options: dict[str, Any] = {"title": "CausalPrism", "update_title": "", "include_assets_files": False}
    return Dash(__name__, server, url_base_pathname=prefix, index_string=index, **options)


def show(route: dict[str, Any]) -> Any:
    name = str(route["page"])
    if name not in all_pages():
        return pieces.empty("There is no such page", "Check the address, or start again.", "Choose data", "data")
    page, desk = all_pages()[name], current_desk()
    dataset = datasets.current(desk)
    content: Any
    try:
        if page.needs != "nothing" and (dataset is None or (page.needs == "table" and dataset.table is None)):
            content = View("ask-for-data", settings={"page": name, "loaded": dataset and dataset.name})
        else:
            content = page.layout(desk, dataset)
            if page.needs == "table" and dataset and looks_like_log(desk.load(str(dataset.table), "table")):
                text = "Each row here seems to be an event, and this question needs one row for each case."
                content = [pieces.advice(text, "Build a case table", "policy"), *content]
    except CausalPrismError as error:
        content = pieces.notice(error)
    children = [html.H1(page.question), *(content if isinstance(content, list) else [content])]
    # With a new id, Dash starts the page's components afresh.
    return html.Div(children, id=f"cp-{name}-{dataset and dataset.id}", className=f"cp-page cp-page-{name}")


@action
def header(desk: Desk, visit: object = None) -> dict[str, Any]:
    return {
        "user": flask.g.user.name if "user" in flask.g else desk.owner,
        "sign_out": "sign_out" in flask.current_app.view_functions and flask.url_for("sign_out"),
        "datasets": [{"id": one.id, "name": one.name} for one in datasets.listed(desk)],
    }


@action
def report(desk: Desk, rows: bool = False) -> Download:
    """A report on every result in use for the present data set."""
    from causalprism_dash.app.report.writing import workspace_report

    dataset = datasets.current(desk) or datasets.Dataset("Report")
    # A model shows its graph, and a policy its study.
    shown_within = {"graph": "model", "study": "policy"}
    names = [name for name in dataset.results if shown_within.get(name) not in dataset.results]
    handles = [dataset.results[name] for name in sorted(names, key=lambda name: name != "subgroups")]
    text = workspace_report(desk, handles, dataset.name, dataset, rows is True)
    return Download(f"{Path(dataset.name).stem} report.html", text)


@action
def use(desk: Desk, dataset: str) -> None:
    datasets.use(desk, datasets.find(desk, dataset))
