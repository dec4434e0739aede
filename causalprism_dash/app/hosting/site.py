"""The dashboard with everything around it, as a WSGI application."""

from __future__ import annotations

from concurrent.futures import Executor
from functools import cache, partial
from threading import Thread

import flask

import causalprism_dash as cp
from causalprism_dash.app.dashboard import dashboard
from causalprism_dash.app.hosting.guards import guard
from causalprism_dash.app.hosting.health import health
from causalprism_dash.app.hosting.logs import log_requests, start_logging
from causalprism_dash.app.hosting.settings import Settings
from causalprism_dash.app.hosting.sign_in import way_to_sign_in
from causalprism_dash.workspace.cluster import Cluster
from causalprism_dash.workspace.executors import JobProcesses
from causalprism_dash.workspace.files import making_room
from causalprism_dash.workspace.quotas import Quotas
from causalprism_dash.workspace.workspace import Workspace

WARM_UP_ROWS = 1500


def site(settings: Settings, executor: Executor | None = None) -> flask.Flask:
    """The guarded dashboard. Its jobs go to the settings' scheduler, or else to ``executor``, or else to threads."""
    quotas = Quotas.from_environment()
    sign_in = way_to_sign_in(settings, quotas)
    workspace = Workspace(
        settings.folder,
        identity=None if sign_in is None else lambda: flask.g.get("user") and flask.g.user.owner,
        executor=Cluster(settings.scheduler) if settings.scheduler else executor,
        quotas=quotas,
    )
    server = flask.Flask(__name__, static_folder=None)
    log_requests(server)
    app = dashboard(workspace, settings.url_prefix, server)
    guard(server, settings, sign_in, app.csp_hashes())
    server.add_url_rule(f"{settings.url_prefix}health", "health", lambda: health(workspace))
    if sign_in is not None:
        sign_in.add_routes(server)
    return server


def running_site(settings: Settings, *, is_worker: bool) -> flask.Flask:
    """The site as the one thing that this process does. One web worker among several keeps jobs out of its process."""
    level = settings.log_level or ("info" if is_worker else "warning")
    start_logging(level)
    processes = JobProcesses(partial(_prepare, level)) if is_worker and not settings.scheduler else None
    server = site(settings, processes)
    with making_room(settings.folder):
        Workspace(settings.folder).desk_of().store.sweep()

    @cache
    def get_ready() -> None:
        if processes is not None:
            processes.submit(int)
        Thread(target=warm_up, daemon=True).start()

    if is_worker:
        # A server may fork its workers after loading this, as with gunicorn --preload, and no thread survives a fork.
        server.before_request_funcs[None].insert(0, get_ready)
    else:
        get_ready()
    return server


def warm_up() -> None:
    """Load the engines and their kernels, so that the first user does not wait for them."""
    study = cp.Study(cp.example("campaign").head(WARM_UP_ROWS), treatment="voucher", outcome="spend")
    study.mine().match(None)


def _prepare(level: str) -> None:
    start_logging(level)
    warm_up()
