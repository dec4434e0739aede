"""Which workspace and which owner the present request belongs to."""

from __future__ import annotations

import flask

from causalprism_dash.errors import CausalPrismError
from causalprism_dash.workspace.desk import Desk
from causalprism_dash.workspace.workspace import OpenWorkspace, Workspace

BROWSER_HEADER = "X-CausalPrism-Browser"


def workspaces(server: flask.Flask) -> dict[str, Workspace]:
    """The workspace of each Dash app on a server, by the app's URL prefix."""
    return server.extensions.setdefault("causalprism", {})


def current_workspace() -> Workspace:
    if not flask.has_request_context():
        return OpenWorkspace()
    registered = workspaces(flask.current_app)
    # Dash Pages serialises layouts for any URL, even one outside the app's prefix.
    prefixes = [prefix for prefix in registered if flask.request.path.startswith(prefix)] or list(registered)
    if not prefixes:
        raise CausalPrismError("This app shows causalprism_dash components. Call cp.register(app) before it runs.")
    return registered[max(prefixes, key=len)]


def current_desk() -> Desk:
    """The present user's view of the store. A callback loads a result with ``current_desk().load(handle)``."""
    browser = flask.request.headers.get(BROWSER_HEADER, "") if flask.has_request_context() else ""
    return current_workspace().desk(browser)
