"""The two routes that views use: one for actions, and one that streams an upload to the store."""

from __future__ import annotations

import logging
from collections.abc import Callable
from io import BytesIO
from pathlib import PureWindowsPath
from typing import Any
from urllib.parse import quote

import flask
import numpy as np
import orjson
import pandas as pd
from dash import Dash
from werkzeug.exceptions import HTTPException
from werkzeug.wsgi import LimitedStream

from causalprism_dash.callbacks.kit import check_upload
from causalprism_dash.callbacks.wiring import ACTIONS, SHARED, Download, look_up
from causalprism_dash.errors import CausalPrismError
from causalprism_dash.workspace.desk import Desk
from causalprism_dash.workspace.jobs import UNEXPECTED
from causalprism_dash.workspace.links import GuestDesk
from causalprism_dash.workspace.quotas import MEGABYTE
from causalprism_dash.workspace.visitor import BROWSER_HEADER, current_desk

MOST_REQUEST_MB = 4

log = logging.getLogger(__name__)


def register(app: Dash) -> None:
    root = f"{app.config.routes_pathname_prefix}_causalprism"
    app.server.add_url_rule(f"{root}/call/<name>", f"{root}/call", call, methods=["POST"])
    app.server.add_url_rule(f"{root}/upload", f"{root}/upload", upload, methods=["POST"])


def call(name: str) -> flask.Response:
    def run(desk: Desk) -> Any:
        flask.request.max_content_length = MOST_REQUEST_MB * MEGABYTE
        if (flask.request.content_length or 0) > MOST_REQUEST_MB * MEGABYTE:
            raise CausalPrismError(f"This request is larger than the limit of {MOST_REQUEST_MB} MB.")
        arguments = flask.request.get_json()
        return look_up(SHARED if isinstance(desk, GuestDesk) else ACTIONS, name, 1, arguments)(desk, **arguments)

    return _respond(run)


def upload() -> flask.Response:
    def run(desk: Desk) -> str:
        flask.request.max_content_length = desk.quotas.upload_mb * MEGABYTE
        check_upload(desk, flask.request.content_length or 0)
        name = PureWindowsPath(flask.request.args.get("name", "")).name[-200:] or "upload"
        # Under gunicorn a broken connection looks like the file's end, so count the bytes.
        size, stream = flask.request.content_length, flask.request.stream
        return desk.keep_file(name, stream if size is None else LimitedStream(stream, size))  # type: ignore[arg-type]

    return _respond(run)


def _respond(run: Callable[[Desk], Any]) -> flask.Response:
    # Another site cannot set a header of our own, so it cannot act for a signed-in user.
    if not flask.request.headers.get(BROWSER_HEADER):
        flask.abort(403)
    try:
        value = run(current_desk())
        return send(value) if isinstance(value, Download) else _json({"value": value})
    except CausalPrismError as error:
        # A user's mistake is an answer to show in place, not a failed request for the browser's console.
        return _json({"error": str(error)})
    except HTTPException:
        raise
    except Exception:
        log.exception("A request failed.")
        return _json({"error": UNEXPECTED}, 500)


def send(download: Download) -> flask.Response:
    content = download.content.encode() if isinstance(download.content, str) else download.content
    name = "".join(filter(str.isprintable, download.name))
    stream = BytesIO(content) if isinstance(content, bytes) else content
    response = flask.send_file(stream, "application/octet-stream", as_attachment=True, download_name=name)
    response.headers["X-File-Name"] = quote(name)
    return response


def _json(body: dict[str, Any], status: int = 200) -> flask.Response:
    text = orjson.dumps(body, _plain, orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)
    return flask.Response(text, status, {"Cache-Control": "no-store"}, "application/json")


def _plain(value: Any) -> Any:
    """What orjson does not know, in terms that it does."""
    if isinstance(value, pd.DataFrame):
        return value.to_dict("records")
    if isinstance(value, np.ndarray | np.generic | pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        return value.tolist()
    if isinstance(value, tuple | set | frozenset):
        return list(value)
    if hasattr(value, "to_plotly_json"):
        return value.to_plotly_json()
    return None if value is pd.NA or value is pd.NaT else str(value)
