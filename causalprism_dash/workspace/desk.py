"""One owner's view of the store. Every handle that a browser sends is checked here, and nowhere else."""

from __future__ import annotations

import json
import shutil
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, TypeVar

import pandas as pd
from filelock import FileLock

from causalprism_dash.errors import CausalPrismError
from causalprism_dash.workspace.cache import size_of
from causalprism_dash.workspace.files import folder_bytes, hashed, read_json, room_on_disk, write_json
from causalprism_dash.workspace.quotas import Quotas
from causalprism_dash.workspace.store import HANDLE, Store, store_at

Value = TypeVar("Value")


class NotYours(CausalPrismError):
    """The handle is unknown or is someone else's. The message does not say which."""

    def __init__(self, message: str = "This is no longer in your workspace. Reload the page.") -> None:
        super().__init__(message)


@dataclass(frozen=True)
class Desk:
    """What ``owner`` may read and write in the store at ``path``. It is plain data, so it can travel with a job.

    ``browser`` keeps apart the settings of visitors who share an owner because nobody signs in.
    """

    path: Path
    owner: str
    browser: str = ""
    quotas: Quotas = field(default_factory=Quotas)

    @property
    def folder(self) -> Path:
        return self.path / "owners" / hashed(self.owner)

    @property
    def store(self) -> Store:
        return store_at(self.path)

    def keep(self, result: object) -> str:
        """Keep a table or a result for this owner, and return its handle, which is the same in every process."""
        if isinstance(result, pd.DataFrame):
            self.quotas.table_limits.check_shape(*result.shape)
        return self.admit(lambda draft: [self.store.put(result, draft)])[0]

    def keep_file(self, name: str, stream: IO[bytes]) -> str:
        return self.admit(lambda draft: [self.store.put_file(name, stream, draft)])[0]

    def admit(self, put: Callable[[Path], list[str]]) -> list[str]:
        """Own the handles that ``put(draft)`` adds to the store, if there is room for them."""
        try:
            with self.store.draft() as draft:
                handles = put(draft)
                if not all(map(self.owns, handles)):
                    self.quotas.require_storage(self.used_bytes(handles))
                self._grants.mkdir(parents=True, exist_ok=True)
                for handle in handles:
                    (self._grants / handle).touch()
                return handles
        except CausalPrismError:
            self.store.sweep()
            raise

    def load(self, handle: str, kind: str | None = None) -> Any:
        """The result behind a handle. ``kind`` is a module of ``workspace.kinds``, or "file" for a ``StoredFile``."""
        held = self.kind(handle)
        if kind is not None and held != kind:
            raise CausalPrismError(f'This needs a result of the kind "{kind}", and was given the kind "{held}".')
        return self.store.get(handle)

    def kind(self, handle: str) -> str:
        self.require(handle)
        return self.store.kind(handle)

    def owns(self, handle: object) -> bool:
        return isinstance(handle, str) and bool(HANDLE.fullmatch(handle)) and (self._grants / handle).exists()

    def require(self, handle: object) -> None:
        if not self.owns(handle):
            raise NotYours

    def handles(self) -> set[str]:
        return {grant.name for grant in self._grants.glob("*")}

    def used_bytes(self, besides: Iterable[str] = ()) -> int:
        return self.store.size([*self.handles(), *besides]) + folder_bytes(self._settings)

    def derived(self, handle: str, key: Hashable, compute: Callable[[], Value]) -> Value:
        """A value that follows from a result and ``key``, computed once and kept in memory for a while."""
        self.require(handle)
        return self.store.derived.get((handle, key), lambda: (value := compute(), size_of(value)))

    def drop(self, *handles: str) -> None:
        """Give up handles. What nobody else holds is removed from the disk."""
        for handle in filter(self.owns, handles):
            (self._grants / handle).unlink(missing_ok=True)
        self.store.sweep()

    def clear(self) -> None:
        """Delete all that this owner has."""
        if self.folder.exists():
            shutil.rmtree(self.folder)
        self.store.sweep()

    def recall(self, key: str, default: Any = None) -> Any:
        """A JSON value saved by ``remember``."""
        saved = read_json(self._setting_file(key))
        return default if saved is None else saved["value"]

    def remember(self, key: str, value: object) -> None:
        """Save a JSON value, or forget it if it is None."""
        if value is None:
            self._setting_file(key).unlink(missing_ok=True)
            return
        growth = len(json.dumps(value, default=str)) - len(json.dumps(self.recall(key, "")))
        if growth > 0:
            self.quotas.require_storage(self.used_bytes() + growth)
        write_json(self._setting_file(key), {"key": key, "value": value})

    def settings(self) -> dict[str, Any]:
        saved = filter(None, map(read_json, self._settings.glob("*.json")))
        return {setting["key"]: setting["value"] for setting in saved}

    def forget(self, *mentions: str) -> None:
        """Forget every setting whose key holds one of these texts, such as a handle."""
        for key in self.settings():
            if any(mention in key for mention in mentions):
                self.remember(key, None)

    def change(self, key: str, edit: Callable[[Any], Value], default: Any = None) -> Value:
        """Replace a setting by ``edit(setting)``, without losing a change that another worker makes meanwhile."""
        with self.lock("settings"):
            value = edit(self.recall(key, default))
            self.remember(key, value)
            return value

    def lock(self, name: str) -> FileLock:
        with room_on_disk():
            self.folder.mkdir(exist_ok=True)
        return FileLock(self.folder / f"{name}.lock", poll_interval=0.005)

    @property
    def _grants(self) -> Path:
        return self.folder / "handles"

    @property
    def _settings(self) -> Path:
        return self.folder / "settings" / (hashed(self.browser) if self.browser else "")

    def _setting_file(self, key: str) -> Path:
        return self._settings / f"{hashed(key)}.json"
