"""Read-only links. A link is a secret token for one result, and it dies with that result."""

from __future__ import annotations

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from causalprism_dash.errors import CausalPrismError
from causalprism_dash.workspace.desk import Desk
from causalprism_dash.workspace.files import hashed, read_json, write_json

LINK_KEY = "link "
READ_ONLY = "This link is read-only."
REVOKED = "This link was revoked, or was not copied whole. Ask its author."


@dataclass(frozen=True)
class GuestDesk(Desk):
    """What the holder of a link has: one result, none of its parts or its owner's settings, and no way to write."""

    handle: str = ""

    def owns(self, handle: object) -> bool:
        return handle == self.handle and super().owns(handle)

    def recall(self, key: str, default: Any = None) -> Any:
        return default

    def remember(self, key: str, value: object) -> None:
        raise CausalPrismError(READ_ONLY)

    def admit(self, put: Callable[[Path], list[str]]) -> list[str]:
        raise CausalPrismError(READ_ONLY)


def create(desk: Desk, handle: str, title: str, *, shows_rows: bool = False) -> dict[str, Any]:
    """Make a link to a result, or give the one that it has. Its ``path`` is relative to the dashboard's address."""
    desk.require(handle)
    token = secrets.token_urlsafe(24)
    new = {"handle": handle, "token": token, "path": f"shared/{token}/", "title": title, "shows_rows": shows_rows}
    link: dict[str, Any] = desk.change(LINK_KEY + handle, lambda held: held or new | {"time": time.time()})
    write_json(_pointer(desk.path, link["token"]), {"owner": desk.owner, "handle": handle})
    return link


def listed(desk: Desk) -> list[dict[str, Any]]:
    """The user's links, newest first."""
    links = [link for key, link in desk.settings().items() if key.startswith(LINK_KEY)]
    return sorted(links, key=lambda link: -link["time"])


def revoke(desk: Desk, token: str) -> None:
    for link in listed(desk):
        if link["token"] == token:
            end(desk, link["handle"])
            if desk.kind(link["handle"]) == "shared_report":
                desk.drop(link["handle"])


def end(desk: Desk, handle: str) -> None:
    """Remove the link to a result, if it has one."""
    if link := desk.recall(LINK_KEY + handle):
        desk.remember(LINK_KEY + handle, None)
        _pointer(desk.path, link["token"]).unlink(missing_ok=True)


def follow(workspace: Path, token: str) -> GuestDesk:
    pointer = read_json(_pointer(workspace, token))
    link = pointer and Desk(workspace, pointer["owner"]).recall(LINK_KEY + pointer["handle"])
    if not link or link["token"] != token:
        raise CausalPrismError(REVOKED)
    return GuestDesk(workspace, pointer["owner"], handle=pointer["handle"])


def _pointer(workspace: Path, token: str) -> Path:
    return workspace / "links" / f"{hashed(token)}.json"
