"""Results and whole workspaces as one file: a zip of the store's own folders, described in docs/file-format.md."""

from __future__ import annotations

import json
import os
import re
import shutil
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import pyarrow.parquet as pq

from causalprism_dash.data.options import TableLimits
from causalprism_dash.errors import CausalPrismError, writing
from causalprism_dash.workspace.files import flush, room_on_disk
from causalprism_dash.workspace.kinds import title_of
from causalprism_dash.workspace.store import FILE, FORMAT, MANIFEST, Store, handle_of, require_format

SUFFIX = ".cprism"
INDEX = "causalprism.json"
MEMBER = re.compile(r"objects/([0-9a-f]{32})/([\w][\w .-]{0,100})")
MOST_JSON_BYTES = 200_000_000
MOST_MEMBERS = 50_000


def save(result: object, path: str | os.PathLike[str]) -> None:
    """Write a table or a result, with the data that it rests on, to a file that ``load`` and the dashboard open."""
    path = Path(path)
    with writing(path), room_on_disk(), tempfile.TemporaryDirectory(dir=path.parent, prefix=".causalprism-") as folder:
        store, draft_file = Store(Path(folder)), Path(folder) / "archive"
        with store.draft() as draft, draft_file.open("wb") as file:
            write_archive(file, store, [store.put(result, draft)])
        flush(draft_file)
        draft_file.replace(path)


def load(path: str | os.PathLike[str], *, limits: TableLimits | None = None) -> Any:
    """Read what ``save`` wrote, or an analysis that the dashboard exported. No code in the file is ever run."""
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder))
        with store.draft() as draft:
            index = read_archive(Path(path), store, draft, limits or TableLimits())
        if len(index["results"]) != 1 or store.kind(index["results"][0]) == FILE:
            raise CausalPrismError(f'"{path}" holds a workspace. Import it in the dashboard, and export one analysis.')
        return store.get(index["results"][0])


def write_archive(file: IO[bytes], store: Store, handles: Iterable[str], **contents: Any) -> None:
    """Write these results with all their parts. ``contents`` go into the index beside them."""
    results = sorted(handles)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(INDEX, json.dumps({"format": FORMAT, "results": results, **contents}))
        for handle in sorted(store.with_parts(results)):
            for path in sorted(store.folder(handle).iterdir()):
                packing = zipfile.ZIP_STORED if path.suffix == ".parquet" else None
                archive.write(path, f"objects/{handle}/{path.name}", packing)


def is_archive(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return INDEX in archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
        return False


def read_archive(path: Path, store: Store, draft: Path, limits: TableLimits) -> dict[str, Any]:
    """Check an archive, put its results in the store, and return its index.

    An archive must hold all that it names. Otherwise naming another owner's handle would be a way to get it.
    """
    with refusing_damage(), zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        limits.check_size(sum(member.file_size for member in members))
        described = sum(member.file_size for member in members if member.filename.endswith((INDEX, MANIFEST)))
        _require(len(members) <= MOST_MEMBERS and described <= MOST_JSON_BYTES)
        index = json.loads(archive.read(INDEX))
        require_format(index, "This file")
        folders = _unpack(archive, [member for member in members if member.filename != INDEX], draft)
        _require(isinstance(index["results"], list) and set(index["results"]) <= set(folders))
        for handle, folder in folders.items():
            _check(folder, set(folders), limits)
            _require(handle_of(folder) == handle)
        for folder in folders.values():
            store.publish(folder, draft)
        for handle in index["results"]:
            # Naming a result looks inside it, which shows damage that restoring alone does not.
            if store.kind(handle) != FILE:
                title_of(store.get(handle))
        return index


@contextmanager
def refusing_damage() -> Iterator[None]:
    try:
        with room_on_disk():
            yield
    except CausalPrismError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise CausalPrismError(f'"{error.filename}" cannot be opened: {error.strerror}.') from error
    except MemoryError as error:
        raise CausalPrismError("This file needs more memory than there is, or is damaged.") from error
    # The zip reader, Parquet, pandas and each kind of result have errors of their own for what they do not expect.
    except Exception as error:
        raise CausalPrismError("This file is damaged, or was not saved by causalprism-dash. Save it again.") from error


def _unpack(archive: zipfile.ZipFile, members: list[zipfile.ZipInfo], draft: Path) -> dict[str, Path]:
    folders: dict[str, Path] = defaultdict(lambda: Path(tempfile.mkdtemp(dir=draft)))
    for member in members:
        if (named := MEMBER.fullmatch(member.filename)) is None:
            raise ValueError("The archive has a member that the format does not allow.")
        with archive.open(member) as packed, (folders[named[1]] / named[2]).open("wb") as file:
            shutil.copyfileobj(packed, file, 2**20)
        flush(folders[named[1]] / named[2])
    return dict(folders)


def _check(folder: Path, handles: set[str], limits: TableLimits) -> None:
    manifest = json.loads((folder / MANIFEST).read_bytes())
    require_format(manifest, "This file")
    frames = {f"{name}.parquet" for name in manifest["frames"]}
    upload = {manifest["data"]["saved_as"]} if manifest["kind"] == FILE else set()
    _require({path.name for path in folder.iterdir()} == {MANIFEST, *frames, *upload})
    _require(set(manifest["parts"].values()) <= handles)
    _require(manifest["kind"] != FILE or isinstance(manifest["data"]["name"], str))
    for name in frames:
        limits.check_parquet(pq.read_metadata(folder / name))


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError("The archive breaks a rule of the format.")
