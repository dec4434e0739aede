"""The one table reader."""

from __future__ import annotations

import csv
import gzip
import io
import os
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import pandas as pd

from ..errors import CausalPrismError, require_columns


def read_table(
    source: str | os.PathLike[str] | IO[Any], *, kinds: Mapping[str, str] | None = None, missing: Any = None
) -> pd.DataFrame:
    """Read CSV and its relatives, xlsx, Parquet or Stata from a path or a file object."""
    try:
        data = source.read() if hasattr(source, "read") else Path(source).read_bytes()
        table = _parse(data.encode() if isinstance(data, str) else data, list(kinds or {}))
    except (OSError, ValueError, csv.Error) as error:
        raise CausalPrismError(f"The file could not be read: {error}") from error
    require_columns(kinds or {}, table.columns)
    if missing is not None:
        table = table.replace(missing, float("nan"))
    return table


def _parse(data: bytes, text_columns: list[str]) -> pd.DataFrame:
    if data.startswith(b"\x1f\x8b"):
        data = gzip.decompress(data)
    if data.startswith(b"PK"):
        return pd.read_excel(io.BytesIO(data), engine="calamine")
    if data.startswith(b"PAR1"):
        return pd.read_parquet(io.BytesIO(data))
    if data.startswith(b"<stata") or data[1:3] in (b"\1\1", b"\2\1"):
        return pd.read_stata(io.BytesIO(data))
    first = data[:10_000].decode(errors="replace").splitlines()[0]
    separator = max(",;\t", key=first.count) if any(mark in first for mark in ",;\t") else " "
    converters = dict.fromkeys([*text_columns, "case_id"], str)
    return pd.read_csv(io.BytesIO(data), sep=separator, converters=converters)
