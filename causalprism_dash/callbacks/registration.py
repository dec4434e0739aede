"""``register``: everything that a host app needs for the components to work."""

from __future__ import annotations

import flask
from dash import Dash

import causalprism_dash.components.view  # noqa: F401  Dash must know the library before a callback returns a component.
from causalprism_dash import callbacks
from causalprism_dash.errors import CausalPrismError
from causalprism_dash.plugins import modules_in
from causalprism_dash.workspace.visitor import workspaces
from causalprism_dash.workspace.workspace import OpenWorkspace, Workspace


def register(app: Dash, workspace: Workspace | None = None) -> None:
    """Make the components work in ``app``. Call it before or after setting the layout; a second call does no harm.

    Args:
        app: A Dash app on its default server, Flask.
        workspace: Where results are kept, and whose they are. The default is a folder in the user's cache directory.
    """
    if not isinstance(app.server, flask.Flask):
        raise CausalPrismError("cp.register needs a Dash app with a Flask server. Call it after app.init_app(server).")
    registered, prefix = workspaces(app.server), app.config.routes_pathname_prefix
    is_new = prefix not in registered
    registered[prefix] = workspace or registered.get(prefix) or OpenWorkspace()
    if is_new:
        for module in modules_in(callbacks.__name__).values():
            if module.__name__ != __name__ and hasattr(module, "register"):
                module.register(app)
