"""Serves ``assets/`` under an address that changes with its content, so that browsers may keep it for good."""

from __future__ import annotations

import hashlib
from functools import cache
from importlib.resources import files
from pathlib import Path

import flask
from dash import Dash

ASSETS = Path(__file__).parents[1] / "assets"
PLOTLY = Path(str(files("plotly"))) / "package_data" / "plotly.min.js"
TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
YEAR_SECONDS = 365 * 24 * 3600


def register(app: Dash) -> None:
    route = f"{app.config.routes_pathname_prefix}_causalprism/assets"
    app.server.add_url_rule(f"{route}/<version>/<path:name>", route, asset)
    prefix = app.config.requests_pathname_prefix
    # The other scripts load when a view needs them.
    app.scripts.append_script({"external_url": asset_url(prefix, "entry.js"), "external_only": True})
    app.css.append_css({"external_url": asset_url(prefix, "all.css"), "external_only": True})


def asset_url(prefix: str, name: str) -> str:
    return f"{prefix}_causalprism/assets/{_version()}/{name}"


def asset(version: str, name: str) -> flask.Response:
    if name == "plotly.js":
        return flask.send_file(PLOTLY, TYPES[".js"], max_age=YEAR_SECONDS)
    if name not in _contents():
        flask.abort(404)
    headers = {"Cache-Control": f"public, max-age={YEAR_SECONDS}, immutable"}
    return flask.Response(_contents()[name], headers=headers, mimetype=TYPES[Path(name).suffix])


@cache
def _contents() -> dict[str, bytes]:
    paths = sorted(path for path in ASSETS.rglob("*") if path.suffix in TYPES)
    contents = {path.relative_to(ASSETS).as_posix(): path.read_bytes() for path in paths}
    # The kit's styles come first, so that a view's own can override them.
    sheets = sorted((name for name in contents if name.endswith(".css")), key=lambda name: not name.startswith("kit/"))
    return contents | {"all.css": b"\n".join(contents[name] for name in sheets)}


@cache
def _version() -> str:
    return hashlib.sha256(b"".join([*_contents().values(), str(PLOTLY.stat().st_size).encode()])).hexdigest()[:12]
