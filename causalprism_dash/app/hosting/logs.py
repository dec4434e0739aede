"""Logs as one JSON object a line. They hold no names, values, rules or links, since those are the users' own."""

from __future__ import annotations

import json
import logging
import time
import traceback
from datetime import UTC, datetime

import flask

from causalprism_dash.callbacks.wiring import ACTIONS

log = logging.getLogger(__name__)


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "process": record.process,
            "logger": record.name,
        }
        # Other libraries' messages, and any exception's, may quote a user's data. Their place in the code cannot.
        if record.name.startswith("causalprism_dash.") and record.filename != "app.py":
            line |= {"event": record.getMessage(), **getattr(record, "facts", {})}
        else:
            line["source"] = f"{record.filename}:{record.lineno}"
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)
            line |= {"error": type(error).__name__, "trace": [f"{at.filename}:{at.lineno} {at.name}" for at in frames]}  # type: ignore[dict-item]
        return json.dumps(line)


def start_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger("causalprism_dash").setLevel(level.upper())
    # Waitress warns whenever a request has to wait its turn.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)


def log_requests(server: flask.Flask) -> None:
    @server.before_request
    def begin() -> None:
        flask.g.started = time.perf_counter()

    @server.after_request
    def end(response: flask.Response) -> flask.Response:
        request = flask.request
        name = (request.view_args or {}).get("name")
        facts = {
            "method": request.method if request.url_rule else None,
            "route": request.url_rule and request.url_rule.rule,
            "action": name if name in ACTIONS else None,
            "status": response.status_code,
            "milliseconds": round(1000 * (time.perf_counter() - flask.g.started), 1),
        }
        log.info("request", extra={"facts": facts})
        return response
