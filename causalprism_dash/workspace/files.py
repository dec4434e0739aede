"""The store's files: JSON that is replaced atomically, and Parquet that gives back the same DataFrame."""

from __future__ import annotations

import errno
import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from causalprism_dash.errors import CausalPrismError

DISK_FULL = "The disk is full, so this was not saved. Free some space and try again."
RESERVE_BYTES = 2**20
CELLS_AT_ONCE = 5_000_000


@contextmanager
def room_on_disk() -> Iterator[None]:
    """Turn a full disk into a plain error."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise CausalPrismError(DISK_FULL) from error


@contextmanager
def making_room(workspace: Path) -> Iterator[None]:
    """Lend a reserve of disk space to what must work on a full disk: starting, signing in and deleting."""
    reserve = workspace / "reserve"
    if shutil.disk_usage(workspace).free < RESERVE_BYTES:
        reserve.unlink(missing_ok=True)
    try:
        yield
    finally:
        with suppress(OSError), reserve.open("ab") as file:
            file.write(os.urandom(max(RESERVE_BYTES - file.tell(), 0)))


def flush(path: Path) -> None:
    """Wait until the file is on the disk, so that a rename never publishes half of it."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def is_held(lock: Path) -> bool:
    """Whether a living process holds the lock. The system frees a lock when its process dies."""
    if not lock.exists():
        return False
    try:
        with FileLock(lock, timeout=0):
            return False
    except Timeout:
        return True


def folder_bytes(folder: Path) -> int:
    total = 0
    for path in folder.glob("[!.]*"):
        with suppress(FileNotFoundError):
            total += path.stat().st_size
    return total


def hashed(text: str) -> str:
    """A file name for any text."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def read_json(path: Path, default: Any = None) -> Any:
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return default


def write_json(path: Path, value: object) -> None:
    draft = path.with_name(f".{secrets.token_hex(8)}.draft")
    with room_on_disk():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(json.dumps(value, default=_plain), encoding="utf-8")
            flush(draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def write_frame(path: Path, frame: pd.DataFrame) -> dict[str, Any]:
    """Write ``frame``, and return what Parquet would forget: names that repeat or are no text, and categories."""
    storable = frame.set_axis([f"c{position}" for position in range(frame.shape[1])], axis=1)
    storable.attrs = {}
    for name in storable:
        storable[name] = _storable(storable[name])
    if storable.index.dtype == object and storable.index.nlevels == 1:
        storable.index = pd.Index(_storable(storable.index.to_series()))
    try:
        table, step = pa.Table.from_pandas(storable), max(CELLS_AT_ONCE // max(frame.shape[1], 1), 10_000)
        # Nothing can interrupt Arrow, so it gets a little at a time.
        with pq.ParquetWriter(path, table.schema) as writer:
            for start in range(0, max(len(table), 1), step):
                writer.write_table(table.slice(start, step))
    except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError, UnicodeError) as error:
        at_fault = (name for name, held in zip(frame, storable, strict=True) if not _fits_parquet(storable[held]))
        subject = next((f'The column "{name}"' for name in at_fault), "The table's index")
        raise CausalPrismError(f"{subject} holds values that cannot be saved. Drop it, or make it text.") from error
    flush(path)
    categories = {name: dtype for name, dtype in storable.dtypes.items() if isinstance(dtype, pd.CategoricalDtype)}
    levels = {
        name: {"categories": dtype.categories.tolist(), "ordered": dtype.ordered}
        for name, dtype in categories.items()
        if pd.api.types.is_numeric_dtype(dtype.categories)
    }
    return {"columns": list(frame.columns), "categories": list(categories), "levels": levels, "attrs": frame.attrs}


def read_frame(path: Path, layout: dict[str, Any]) -> pd.DataFrame:
    frame = pd.read_parquet(path).astype(dict.fromkeys(layout["categories"], "category"))
    for name, levels in layout.get("levels", {}).items():
        frame[name] = frame[name].cat.set_categories(levels["categories"], ordered=levels["ordered"])
    frame = frame.set_axis(layout["columns"], axis=1)
    frame.attrs = layout["attrs"]
    return frame


def _storable(column: pd.Series) -> pd.Series:
    """The column itself, or its values as text where Parquet has no type for them."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        labels = column.cat.categories
        unusual = labels.dtype == object or isinstance(labels, pd.IntervalIndex)
        if unusual and labels.map(str).has_duplicates:
            return _storable(column.astype(object))
        return column.cat.rename_categories(str) if unusual else column
    if isinstance(column.dtype, pd.SparseDtype):
        return column.sparse.to_dense()
    if column.dtype == object:
        try:
            pa.array(column, from_pandas=True)
        except (pa.ArrowException, OverflowError):
            return column.map(str, na_action="ignore")
        except UnicodeError:
            return column
    return column


def _fits_parquet(column: pd.Series) -> bool:
    try:
        column.to_frame().to_parquet(index=False)
    except (pa.ArrowException, UnicodeError):
        return False
    return True


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)
