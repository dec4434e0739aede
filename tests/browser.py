"""Fixtures for tests in a real browser. One Chromium serves the whole run."""

import os
import shutil
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

import pytest

import causalprism_dash as cp

PATIENCE_MS = int(os.environ.get("BROWSER_PATIENCE_MS", 60_000))
# The browser's own graphics driver writes these where there is no graphics card.
DRIVER_NOISE = ("GL Driver Message", "software WebGL")


@contextmanager
def served(app):
    """Serve a Dash or WSGI app on a free port, and give its address with no closing slash."""
    from werkzeug.serving import make_server

    server = make_server("127.0.0.1", 0, getattr(app, "server", app), threaded=True)
    Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()


@contextmanager
def watched_page(browser, **options):
    """A page in a new profile. ``page.problems`` gathers console messages and requests to other hosts."""
    context = browser.new_context(**{"viewport": {"width": 1440, "height": 900}, **options})
    context.set_default_timeout(PATIENCE_MS)
    page = context.new_page()
    page.problems = []

    def on_console(message):
        if message.type in ("error", "warning") and not any(noise in message.text for noise in DRIVER_NOISE):
            page.problems.append(f"{message.text} ({message.location['url']})")

    def on_request(request):
        if urlsplit(request.url).hostname not in ("127.0.0.1", "localhost", None):
            page.problems.append(f"A request to another host: {request.url}")

    page.on("console", on_console)
    page.on("pageerror", lambda error: page.problems.append(error.stack or error.message))
    page.on("request", on_request)
    try:
        yield page
    finally:
        context.close()


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def serve():
    """``serve(app)`` gives the address of a running app."""
    with ExitStack() as servers:
        yield lambda app: servers.enter_context(served(app))


@pytest.fixture
def page(browser, serve):
    """A 1440 x 900 page that must end with no problems. It closes before the servers do."""
    with watched_page(browser) as page:
        yield page
        if page.problems:
            pytest.fail("\n".join(page.problems))


@pytest.fixture
def host(page, serve):
    """``host(layout)`` opens a plain Dash app. ``wire(app)`` may add the host's own callbacks."""

    def open_host(layout, wire=None, workspace=None, **options):
        from dash import Dash

        app = Dash(__name__, **options)
        app.layout = layout
        cp.register(app, workspace)
        if wire:
            wire(app)
        page.goto(serve(app) + app.config.requests_pathname_prefix)
        return page

    return open_host


@pytest.fixture
def workspace(tmp_path):
    return cp.Workspace(tmp_path / "workspace")


@pytest.fixture
def dashboard(page, serve, workspace):
    """``dashboard(data, at="subgroups", roles={...})`` opens the dashboard on a table, a file or an example."""

    def open_dashboard(data=None, at="", **fields):
        from causalprism_dash.app import dashboard, loading
        from causalprism_dash.workspace import datasets

        desk = workspace.desk()
        if isinstance(data, Path):
            loading.open_path(desk, data)
        elif isinstance(data, str):
            loading.open_example(desk, data)
        elif data is not None:
            datasets.use(desk, datasets.Dataset("Test data", desk.keep(data), **fields))
        page.goto(f"{serve(dashboard.dashboard(workspace))}/{at}")
        return page

    return open_dashboard


@pytest.fixture
def accessible():
    """``accessible(page)`` fails on any serious axe-core violation in the components."""

    def check(page):
        from axe_playwright_python.sync_playwright import Axe

        page.wait_for_function("!document.querySelector('.cp [aria-busy=true]')")
        found = Axe().run(page, context=".cp").response["violations"]
        serious = [one for one in found if one["impact"] in ("serious", "critical")]
        if serious:
            pytest.fail("\n".join(f"{n['html'][:200]}: {n['failureSummary']}" for one in serious for n in one["nodes"]))

    return check
