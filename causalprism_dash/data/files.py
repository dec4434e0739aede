"""From a path or a file object to the file's columns, whatever its format and packing."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from causalprism_dash.data.delimited import read_delimited
from causalprism_dash.data.grid import Grid
from causalprism_dash.data.options import Reading, TableLimits
from causalprism_dash.data.workbook import read_workbook
from causalprism_dash.errors import CausalPrismError, listing

Source = str | os.PathLike[str] | IO[Any]

PACKINGS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh9": bz2.open, b"\xfd7zXZ": lzma.open}
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
CHUNK = 1 << 24


def read_file(source: Source, reading: Reading) -> Grid | pd.DataFrame:
    """Cells that are yet to be given kinds, or a DataFrame where the format states them."""
    try:
        data = _unpacked(_contents(source, reading.limits), reading.limits)
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError) as error:
        name = f' "{source}"' if isinstance(source, str | os.PathLike) else ""
        cause = getattr(error, "strerror", None) or f"it is damaged, cut off or locked by a password ({error})"
        raise CausalPrismError(f"The file{name} cannot be read: {cause}.") from None
    if data.startswith((b"PK\3\4", OLD_WORKBOOK)):
        return read_workbook(data, reading)
    if data.startswith(b"PAR1") and b"\0" in data[:4096]:
        return _typed(_parquet, "Parquet", data, reading.limits)
    if data.startswith(b"<stata_dta>") or data[1:3] in (b"\1\1", b"\2\1"):
        return _typed(_stata, "Stata", data, reading.limits)
    return read_delimited(data, reading)


def _contents(source: Source, limits: TableLimits) -> bytes:
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        limits.check_size(path.stat().st_size)
        with path.open("rb") as stream:
            return read_within(stream, limits)
    if not hasattr(source, "read"):
        raise CausalPrismError(f"A table is read from a path or a file object, not from a {type(source).__name__}.")
    return read_within(source, limits)


def read_within(stream: IO[Any], limits: TableLimits) -> bytes:
    """All of a stream, unless it turns out to be past the limit."""
    contents = io.BytesIO()
    try:
        while chunk := stream.read(CHUNK):
            contents.write(chunk.encode() if isinstance(chunk, str) else chunk)
            limits.check_size(contents.tell())
    except UnicodeError:
        raise CausalPrismError('The file was opened as text in the wrong encoding. Open it with "rb".') from None
    return contents.getvalue()


def _unpacked(data: bytes, limits: TableLimits) -> bytes:
    for signature, unpack in PACKINGS.items():
        if data.startswith(signature):
            data = read_within(unpack(io.BytesIO(data)), limits)
    if not data.startswith(b"PK\3\4"):
        return data
    archive = zipfile.ZipFile(io.BytesIO(data))
    limits.check_size(sum(member.file_size for member in archive.infolist()))
    names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
    if WORKBOOK_PARTS.intersection(names):
        return data
    if len(names) != 1:
        raise CausalPrismError(f"The zip file holds {listing(names) or 'nothing'}. Unpack it and open one table.")
    return read_within(archive.open(names[0]), limits)


def _typed(
    read: Callable[[bytes, TableLimits], pd.DataFrame], name: str, data: bytes, limits: TableLimits
) -> pd.DataFrame:
    try:
        return read(data, limits)
    except CausalPrismError:
        raise
    except Exception as error:  # Both libraries raise errors of many types on a damaged file.
        raise CausalPrismError(f"The {name} file is damaged or cut off ({error}). Save it again.") from None


def _parquet(data: bytes, limits: TableLimits) -> pd.DataFrame:
    file = pq.ParquetFile(pa.BufferReader(data))
    limits.check_parquet(file.metadata)
    table = file.read()
    for position, column in enumerate(table.schema):
        if pa.types.is_nested(column.type):
            raise CausalPrismError(f'The column "{column.name}" holds lists or records. Flatten it, or leave it out.')
        if pa.types.is_decimal(column.type):
            table = table.set_column(position, column.name, table.column(position).cast(pa.float64()))
    frame = table.to_pandas(date_as_object=False)
    return frame.reset_index(drop=not any(name and name not in frame for name in frame.index.names))


def _stata(data: bytes, limits: TableLimits) -> pd.DataFrame:
    with pd.read_stata(io.BytesIO(data), iterator=True, order_categoricals=False) as reader:
        limits.check_shape(0, len(reader.variable_labels()))
        table = reader.read(limits.rows + 1)
    # Stata has no missing text, and its small integers overflow in arithmetic.
    wide = dict.fromkeys(table.select_dtypes("integer"), "int64")
    return table.astype(wide).replace("", None)
