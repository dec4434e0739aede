"""What a published link opens: a finished report, or one component on one result, with no sign-in."""

from __future__ import annotations

from typing import Any

import flask
from dash import Dash, Input, Output, dcc, html
from flask.typing import ResponseReturnValue

from causalprism_dash.app.hosting.doorway import doorway
from causalprism_dash.app.page import all_pages
from causalprism_dash.callbacks.registration import register
from causalprism_dash.callbacks.routes import send
from causalprism_dash.callbacks.wiring import table_download
from causalprism_dash.components import pieces
from causalprism_dash.errors import CausalPrismError
from causalprism_dash.workspace import links
from causalprism_dash.workspace.workspace import Workspace

PAGE_HEADER = "X-CausalPrism-Page"
# In a sandbox a page has no origin, so it cannot act for a reader who happens to be signed in.
REPORT_POLICY = (
    "sandbox allow-scripts allow-downloads allow-modals; default-src 'none'; img-src data: blob:; "
    "script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'"
)
UNLISTED = {"X-Robots-Tag": "noindex", "Referrer-Policy": "no-referrer"}


class Guests(Workspace):
    """A workspace as the holders of links see it. Each request names the page, and so the link, that it comes from."""

    def desk(self, browser: str = "") -> links.GuestDesk:
        return self.desk_at(flask.request.headers.get(PAGE_HEADER, ""))

    def desk_at(self, page: str) -> links.GuestDesk:
        return links.follow(self.path, page.rstrip("/").rpartition("/")[2])


def add_reader(app: Dash, workspace: Workspace) -> None:
    """Make ``app``, which has a URL prefix of its own, the reader for a workspace's links."""
    guests, prefix = Guests(workspace.path), app.config.routes_pathname_prefix
    app.layout = html.Div(
        [dcc.Location("cp-link"), html.Main(id="cp-shared", className="cp-page")], className="cp cp-app"
    )
    register(app, guests)

    @app.callback(Output("cp-shared", "children"), Input("cp-link", "pathname"))
    def show(page: str) -> Any:
        try:
            desk = guests.desk_at(str(page))
        except CausalPrismError as error:
            return pieces.notice(error)
        shown = {kind: component for about in all_pages().values() for kind, component in about.shares.items()}
        kind = desk.kind(desk.handle)
        return shown[kind](desk.handle) if kind in shown else pieces.notice(links.REVOKED)

    def open_link(token: str, wants_rows: bool) -> ResponseReturnValue:
        try:
            desk = links.follow(workspace.path, token)
            if desk.kind(desk.handle) != "shared_report" and not wants_rows:
                return app.index(), UNLISTED
            report = desk.load(desk.handle, "shared_report")
        except CausalPrismError:
            return doorway(prefix, "This link leads nowhere", links.REVOKED), 404
        if not wants_rows:
            return report.html, UNLISTED | {"Content-Security-Policy": REPORT_POLICY}
        return flask.abort(404) if report.rows is None else send(table_download("rows.csv", report.rows))

    for rule, wants_rows in ((f"{prefix}<token>/", False), (f"{prefix}<token>/rows.csv", True)):
        app.server.add_url_rule(rule, rule, open_link, defaults={"wants_rows": wants_rows})
