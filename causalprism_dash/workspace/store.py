"""The store: a directory of results, each in a folder named by the hash of its content.

The layout is in docs/file-format.md. The store checks no owner. Requests reach it through a ``Desk``, which does.
"""

from __future__ import annotations

import hashlib
import re
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, NamedTuple

import pandas as pd
from filelock import FileLock

from causalprism_dash.errors import CausalPrismError
from causalprism_dash.workspace import files
from causalprism_dash.workspace.cache import Cache, size_of
from causalprism_dash.workspace.kinds import State, kind_of, kinds

FORMAT = 1
FILE = "file"
MANIFEST = "manifest.json"
ALIVE = "alive.lock"
#: No write of a setting takes this long, so an older draft of one is from a process that died.
ABANDONED_SECONDS = 600
HANDLE = re.compile("[0-9a-f]{32}")


@dataclass(frozen=True)
class StoredFile:
    """An uploaded file: its name as the user gave it, and its bytes at a ``path`` with the same suffixes."""

    name: str
    path: Path


class Facts(NamedTuple):
    kind: str
    parts: tuple[str, ...]
    size: int


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.derived = Cache(most_values=5000, most_bytes=256 * 2**20)
        self._results = Cache(most_values=1000, most_bytes=2 * 2**30)
        self._facts = lru_cache(maxsize=20_000)(self._read_facts)
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        found = files.read_json(path / "format.json")
        if found is None:
            files.write_json(path / "format.json", {"format": FORMAT})
        else:
            require_format(found, f'The workspace "{path}"')
        for name in ("objects", "drafts", "owners"):
            (path / name).mkdir(mode=0o700, exist_ok=True)

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A folder to write in. What is put through it is safe from sweeps until it closes, so grant it before then."""
        with files.room_on_disk():
            with self._lock():
                draft = Path(tempfile.mkdtemp(dir=self.path / "drafts"))
                alive = FileLock(draft / ALIVE)
                alive.acquire()
            try:
                yield draft
            finally:
                alive.release()
                shutil.rmtree(draft, ignore_errors=True)

    def put(self, result: object, draft: Path) -> str:
        """Keep a result, and return its handle."""
        known = self._results.key_where(lambda held: held is result or _same_table(held, result))
        if known is not None and self._pin(known, draft):
            return known
        kind = kind_of(result)
        state = kinds()[kind].state(result)
        parts = {name: self.put(part, draft) for name, part in state.parts.items()}
        folder = Path(tempfile.mkdtemp(dir=draft))
        frames = {name: files.write_frame(folder / f"{name}.parquet", frame) for name, frame in state.frames.items()}
        manifest = {"format": FORMAT, "kind": kind, "data": state.data, "frames": frames, "parts": parts}
        files.write_json(folder / MANIFEST, manifest)
        handle = self.publish(folder, draft)
        # A table's owner may go on changing it, so remember it as it is now.
        kept = result.copy(deep=False) if isinstance(result, pd.DataFrame) else result
        self._results.discard(handle.__eq__)
        self._results.get(handle, lambda: (kept, size_of(state.frames)))
        return handle

    def put_file(self, name: str, stream: IO[bytes], draft: Path) -> str:
        """Keep a file as it is, without holding it in memory."""
        suffixes = re.search(r"(\.[A-Za-z0-9]{1,11}){1,2}\Z", name)
        saved_as = "upload" + (suffixes.group().lower() if suffixes else "")
        folder = Path(tempfile.mkdtemp(dir=draft))
        with (folder / saved_as).open("wb") as file:
            shutil.copyfileobj(stream, file, 2**20)
        files.flush(folder / saved_as)
        data = {"name": name, "saved_as": saved_as}
        files.write_json(folder / MANIFEST, {"format": FORMAT, "kind": FILE, "data": data, "frames": {}, "parts": {}})
        return self.publish(folder, draft)

    def publish(self, folder: Path, draft: Path) -> str:
        """Name a finished folder after its content, and move it into place in one step."""
        handle = handle_of(folder)
        with self._lock():
            (draft / f"{handle}.pin").touch()
            if not self.holds(handle):
                folder.rename(self.folder(handle))
        return handle

    def get(self, handle: str) -> Any:
        return self._results.get(handle, lambda: self._restore(handle))

    def holds(self, handle: str) -> bool:
        return (self.folder(handle) / MANIFEST).exists()

    def kind(self, handle: str) -> str:
        return self._facts(handle).kind

    def folder(self, handle: str) -> Path:
        return self.path / "objects" / handle

    def with_parts(self, handles: Iterable[str]) -> set[str]:
        """These results, and all that they are made of."""
        waiting, reached = list(handles), set()
        while waiting:
            handle = waiting.pop()
            if handle not in reached and self.holds(handle):
                reached.add(handle)
                waiting.extend(self._facts(handle).parts)
        return reached

    def size(self, handles: Iterable[str]) -> int:
        """The bytes that these results take on disk, with their parts."""
        return sum(self._facts(handle).size for handle in self.with_parts(handles))

    def sweep(self) -> None:
        """Remove from the disk whatever no owner can reach, and the drafts of processes that died."""
        with self.draft() as bin_, self._lock():
            for draft in list((self.path / "drafts").iterdir()):
                if not files.is_held(draft / ALIVE):
                    shutil.rmtree(draft, ignore_errors=True)
            # Pins come first, since a result is granted before its pin goes.
            pinned = [pin.stem for pin in self.path.glob("drafts/*/*.pin")]
            reachable = self.with_parts([*pinned, *(grant.name for grant in self.path.glob("owners/*/handles/*"))])
            for folder in list((self.path / "objects").iterdir()):
                if folder.name not in reachable:
                    folder.rename(bin_ / folder.name)
        for draft in self.path.glob("owners/*/settings/**/.*.draft"):
            with suppress(FileNotFoundError):
                if draft.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                    draft.unlink()
        self._results.discard(lambda handle: handle not in reachable)
        self.derived.discard(lambda key: key[0] not in reachable)

    def free_memory(self) -> None:
        """Hold only the last few results, in a process that makes new ones and shows none."""
        self._results.keep_last(8)

    def _lock(self) -> FileLock:
        return FileLock(self.path / "store.lock", poll_interval=0.005)

    def _pin(self, handle: str, draft: Path) -> bool:
        with self._lock():
            (draft / f"{handle}.pin").touch()
            return self.holds(handle)

    def _read_facts(self, handle: str) -> Facts:
        manifest = files.read_json(self.folder(handle) / MANIFEST)
        return Facts(manifest["kind"], tuple(manifest["parts"].values()), files.folder_bytes(self.folder(handle)))

    def _restore(self, handle: str) -> tuple[Any, int]:
        folder = self.folder(handle)
        manifest = files.read_json(folder / MANIFEST)
        if manifest["kind"] == FILE:
            return StoredFile(manifest["data"]["name"], folder / manifest["data"]["saved_as"]), 0
        if manifest["kind"] not in kinds():
            raise CausalPrismError(f'This version cannot open a "{manifest["kind"]}". Upgrade causalprism-dash.')
        frames = {name: files.read_frame(folder / f"{name}.parquet", how) for name, how in manifest["frames"].items()}
        state = State(manifest["data"], frames, {name: self.get(part) for name, part in manifest["parts"].items()})
        return kinds()[manifest["kind"]].restore(state), size_of(frames)


@lru_cache(maxsize=8)
def store_at(path: Path) -> Store:
    """The process's one ``Store`` for a folder, so that requests and jobs share what is in memory."""
    return Store(path)


def _same_table(one: object, other: object) -> bool:
    """Results hold copies of their table, and comparing one is far quicker than writing it."""
    if not isinstance(one, pd.DataFrame) or not isinstance(other, pd.DataFrame):
        return False
    return (
        one.shape == other.shape and one.attrs == other.attrs and one.index.identical(other.index) and one.equals(other)
    )


def handle_of(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]


def require_format(document: dict[str, Any], subject: str) -> None:
    if document.get("format") != FORMAT:
        raise CausalPrismError(
            f"{subject} has format {document.get('format')}, and this version reads format {FORMAT}. "
            "Upgrade causalprism-dash."
        )
