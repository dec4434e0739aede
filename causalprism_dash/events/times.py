"""Event times: one instant in UTC to order by, and the offset that gives the local time of day."""

from __future__ import annotations

import re
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from pandas.api import types

from causalprism_dash.data.dates import iso_dates, to_dates
from causalprism_dash.errors import CausalPrismError

#: Numbers are read as times since 1970, in the unit that puts them between 1973 and 5138.
EPOCH_UNITS = {"s": 1e8, "ms": 1e11, "us": 1e14, "ns": 1e17}


def time_zone(name: str | None) -> ZoneInfo | None:
    try:
        return None if name is None else ZoneInfo(name)
    except (KeyError, ValueError, OSError, TypeError):
        raise CausalPrismError(f'timezone must be a name such as "Europe/Amsterdam" or "UTC", not "{name}".') from None


def read_times(
    column: pd.Series, zone: ZoneInfo | None, day_first: bool | None
) -> tuple[pd.Series, np.ndarray, np.ndarray]:
    """The instants, their offsets in seconds, and which had no zone. Those are in ``zone``, or else in UTC."""
    if not types.is_datetime64_any_dtype(column) and _is_numbers(column):
        column = _since_1970(pd.to_numeric(column, errors="coerce"))
    if types.is_datetime64_any_dtype(column):
        bare = np.full(len(column), column.dt.tz is None)
        instants = pd.to_datetime(column, utc=True)
        offsets = _offsets(column)
    else:
        instants, offsets, bare = iso_times(iso_dates(column.astype("str").str.strip(), day_first))
    instants = instants.dt.as_unit("us")
    if zone is not None:
        # The hour that repeats in autumn is taken as its first pass.
        local = instants.dt.tz_localize(None).dt.tz_localize(zone, np.ones(len(bare), bool), "shift_forward")
        instants = instants.mask(bare, local.dt.tz_convert("UTC"))
        offsets = _offsets(instants.dt.tz_convert(zone))
    return instants, offsets, bare & instants.notna().to_numpy()


def iso_times(text: pd.Series) -> tuple[pd.Series, np.ndarray, np.ndarray]:
    """Parse ISO 8601, and keep the offsets. They are read from the distinct endings, which are few."""
    codes, endings = pd.factorize(text.str.slice(-len("+01:00")).where(text.str.len() > len("2024-01-31")))
    codes_of_zones, zones = pd.factorize(endings.str.replace(r"^[^Z+-]*", "", regex=True))
    seconds = np.array([*map(_zone_seconds, zones), 0], dtype=np.int32)
    bare = np.append(zones == "", True)
    zone = np.append(codes_of_zones, -1)[codes]
    return pd.to_datetime(to_dates(text), utc=True), seconds[zone], bare[zone]


def _is_numbers(column: pd.Series) -> bool:
    first = column.dropna().iloc[:100].astype("str")
    return bool(len(first)) and bool(first.str.fullmatch(r"\s*-?\d+(\.\d*)?([eE][-+]?\d+)?\s*").all())


def _zone_seconds(zone: str) -> int:
    found = re.fullmatch(r"([+-])(\d\d):?(\d\d)?", zone)
    return int(f"{found[1]}1") * (int(found[2]) * 3600 + int(found[3] or 0) * 60) if found else 0


def _offsets(times: pd.Series) -> np.ndarray:
    gap = times.dt.tz_localize(None) - pd.to_datetime(times, utc=True).dt.tz_localize(None)
    return gap.dt.total_seconds().fillna(0).to_numpy(dtype=np.int32)


def _since_1970(column: pd.Series) -> pd.Series:
    numbers = column.astype(float)
    for unit, least in EPOCH_UNITS.items():
        if least <= numbers.median() < 1000 * least:
            return pd.to_datetime(numbers.where(numbers.abs() < 1000 * least), unit=unit, utc=True, errors="coerce")
    raise CausalPrismError(
        f'The time column "{column.name}" holds numbers such as {numbers.dropna().iloc[0]:g}, whose unit is unknown. '
        "Give dates and times, such as 2024-01-31 14:30 (in a spreadsheet, format them so), or seconds since 1970."
    )
