"""Starting a production server: waitress for one process, or gunicorn for several."""

from __future__ import annotations

import os
import socket
import sys
from pathlib import Path

import typer

from causalprism_dash.app import loading
from causalprism_dash.app.hosting.guards import require_sign_in
from causalprism_dash.app.hosting.settings import Settings
from causalprism_dash.app.hosting.sign_in import way_to_sign_in
from causalprism_dash.app.hosting.site import running_site
from causalprism_dash.errors import CausalPrismError
from causalprism_dash.workspace.cluster import Cluster
from causalprism_dash.workspace.quotas import MEGABYTE
from causalprism_dash.workspace.workspace import Workspace

THREADS = 8


def serve(file: Path | None, host: str, port: int, workers: int | None, open_browser: bool) -> None:
    """Serve the dashboard until the process is stopped. All other settings come from the environment."""
    settings = Settings.from_environment()
    workspace = Workspace(settings.folder)
    sign_in = way_to_sign_in(settings, workspace.quotas)
    require_sign_in(settings, sign_in, host)
    if sign_in is not None and file is not None:
        raise CausalPrismError("Users sign in to this workspace, so a file has no owner. Upload it after signing in.")
    if settings.scheduler:
        with Cluster(settings.scheduler) as cluster:
            cluster.workers()
    listener = _listen(host, port)
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}{settings.url_prefix}"
    if file is not None:
        address += loading.open_path(workspace.desk(), file).removeprefix("data")
    typer.echo(f"CausalPrism is at {address}\nWork is saved in {workspace.path}. Press Ctrl-C to stop.")
    if open_browser:
        typer.launch(address)
    if workers is None:
        _waitress(settings, listener, workspace.quotas.upload_mb * MEGABYTE)
    else:
        _gunicorn(listener, workers)


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise CausalPrismError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port."
        ) from error


def _waitress(settings: Settings, listener: socket.socket, most_bytes: int) -> None:
    import waitress

    waitress.serve(
        running_site(settings, is_worker=False),
        sockets=[listener],
        threads=THREADS,
        connection_limit=500,
        max_request_body_size=most_bytes + MEGABYTE,
        recv_bytes=2**20,
        clear_untrusted_proxy_headers=False,
    )
    # Python would wait for the running jobs. The store is safe at any moment, and they will show as interrupted.
    os._exit(0)


def _gunicorn(listener: socket.socket, workers: int) -> None:
    listener.set_inheritable(True)
    options = [f"--bind=fd://{listener.fileno()}", f"--workers={workers}", f"--threads={THREADS}", "--timeout=120"]
    quiet = ["--log-level=warning", "--no-control-socket"]
    os.execv(sys.executable, [sys.executable, "-P", "-m", "gunicorn", *options, *quiet, "causalprism_dash.app.wsgi"])
