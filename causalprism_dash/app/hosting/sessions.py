"""Who is signed in. The cookie holds only a token, so signing out ends a session for good."""

from __future__ import annotations

import secrets
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import flask
from filelock import FileLock

from causalprism_dash.workspace.files import hashed, read_json, write_json

SESSION_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class Sessions:
    path: Path

    def secret(self) -> str:
        """The key that signs cookies, which all workers share."""
        file = self.path / "access" / "secret.json"
        file.parent.mkdir(mode=0o700, exist_ok=True)
        with FileLock(file.with_suffix(".lock")):
            if not file.exists():
                write_json(file, secrets.token_hex(32))
        return read_json(file)

    def begin(self, **user: Any) -> None:
        self.end()
        for file in self._file("").parent.glob("*.json"):
            if read_json(file, {}).get("until", 0) < time.time():
                file.unlink(missing_ok=True)
        flask.session["token"] = secrets.token_urlsafe(32)
        write_json(self._file(flask.session["token"]), user | {"until": time.time() + SESSION_SECONDS})

    def current(self) -> dict[str, Any] | None:
        session = read_json(self._file(flask.session.get("token", "")))
        return session if session and session["until"] > time.time() else None

    def end(self) -> None:
        self._file(flask.session.get("token", "")).unlink(missing_ok=True)
        flask.session.clear()

    def _file(self, token: str) -> Path:
        return self.path / "access" / "sessions" / f"{hashed(token)}.json"
