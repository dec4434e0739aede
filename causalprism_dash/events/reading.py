"""Files and DataFrames to event logs."""

from __future__ import annotations

import io
import os
from collections.abc import Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from causalprism_dash.data.files import read_within
from causalprism_dash.data.names import column_names
from causalprism_dash.data.options import LAYOUT_OPTIONS, READING_OPTIONS, TableLimits
from causalprism_dash.data.table import read_header, read_table, with_kinds
from causalprism_dash.errors import CausalPrismError, listing, require_choice, require_columns
from causalprism_dash.events.log import EventLog
from causalprism_dash.events.names import PEOPLE, plain, usual_column
from causalprism_dash.events.times import iso_times, read_times, time_zone
from causalprism_dash.events.xes import is_xes, read_xes
from causalprism_dash.work import Cancel, Progress, Work

ROLES = ("case", "activity", "time")
SHORTEST_WORD = 3


def read_log(
    source: str | os.PathLike[str] | IO[bytes] | pd.DataFrame,
    *,
    case: str | None = None,
    activity: str | None = None,
    time: str | None = None,
    timezone: str | None = None,
    progress: Progress | None = None,
    cancel: Cancel | None = None,
    executor: Executor | None = None,
    **reading: Any,
) -> EventLog:
    """Read XES (also gzipped), any file that ``read_table`` reads, or a DataFrame with one row per event.

    ``case``, ``activity`` and ``time`` name the columns where they do not have usual names. ``timezone`` is the zone
    of times that state none, and of the time of day. Other options, such as ``day_first``, are ``read_table``'s.
    """
    for option in reading:
        require_choice("An option of read_log", option, (*ROLES, "timezone", *READING_OPTIONS, "limits"))
    given = {"case": case, "activity": activity, "time": time}
    zone, work = time_zone(timezone), Work(progress, cancel, executor)
    table = _flat(source if isinstance(source, pd.DataFrame) else read_events(source, given, reading, work))
    roles = find_roles(list(table.columns), given)
    times, offsets, bare = read_times(table[roles["time"]], zone, reading.get("day_first"))
    core = pd.DataFrame(
        {"case": _labels(table[roles["case"]]), "activity": _labels(table[roles["activity"]]), "time": times}
    ).astype({"activity": "str"})
    core["activity"], respelt = _one_spelling(core["activity"])
    notes = [*table.attrs.pop("notes", ()), *respelt, *_unusable(core, table, roles)]
    usable = core.notna().all(axis=1).to_numpy()
    if zone is None and 0 < bare.sum() < times.count():
        notes.append(f"Times with no zone ({bare.sum():,}) are taken as UTC. Give timezone if they are local.")
    attributes = table.drop(columns=list(roles.values())).rename(columns={role: f"event:{role}" for role in ROLES})
    order = np.flatnonzero(usable)[_order(core[usable])]
    events = pd.concat([core, attributes], axis=1).take(order).reset_index(drop=True)
    return EventLog(events.set_axis(column_names(events), axis=1), offsets[order], tuple(notes))


def read_events(source: Any, given: Mapping[str, str | None], reading: dict[str, Any], work: Work) -> pd.DataFrame:
    """A file's rows as they stand, with ids and activities kept as text."""
    limits = reading.get("limits") or TableLimits()
    try:
        with _opened(source, limits) as stream:
            if is_xes(stream):
                text, declared = read_xes(stream, limits, work)
                table = _typed(text, declared, keep={*given.values(), "concept:name", "case:concept:name"})
                return with_kinds(table, kinds=reading.get("kinds"), missing=reading.get("missing"))
            return _read_rows(stream, given, reading)
    except OSError as error:
        raise CausalPrismError(f'The file "{source}" cannot be read: {error.strerror or error}.') from None


def find_roles(columns: list[str], given: Mapping[str, str | None]) -> dict[str, str]:
    """The case, activity and time columns."""
    named = {role: str(name) for role, name in given.items() if name is not None}
    require_columns(named.values(), columns)
    if len(set(named.values())) < len(named):
        raise CausalPrismError(
            f"The case, the activity and the time need a column each, not {listing(named.values())}."
        )
    free = [column for column in columns if column not in named.values()]
    roles = {role: named.get(role) or usual_column(role, free) for role in ROLES}
    absent = [role for role, column in roles.items() if column is None]
    if absent:
        raise CausalPrismError(
            f"It is not clear which column holds the {' or the '.join(absent)} of each event. "
            f"Name it, as in {absent[0]}= (--{absent[0]} on the command line). "
            f"The columns are {listing(columns, 20)}."
        )
    return {role: str(column) for role, column in roles.items()}


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    """The table with a named index as columns, and with lists and mixed values as text."""
    levels = [name for name in table.index.names if name is not None and name not in table.columns]
    table = (table.reset_index(levels) if levels else table).reset_index(drop=True)
    table = table.set_axis(column_names(table), axis=1)
    mixed = (name for name, column in table.items() if pd.api.types.infer_dtype(column) in ("mixed", "mixed-integer"))
    return table.astype(dict.fromkeys(mixed, "str"))


def _opened(source: Any, limits: TableLimits) -> IO[bytes]:
    if isinstance(source, str | os.PathLike):
        return Path(source).expanduser().open("rb")
    if not hasattr(source, "read"):
        raise CausalPrismError(f"A log is read from a path, a file or a DataFrame, not a {type(source).__name__}.")
    return io.BytesIO(read_within(source, limits))


def _read_rows(stream: IO[bytes], given: Mapping[str, str | None], reading: dict[str, Any]) -> pd.DataFrame:
    names = read_header(
        stream, **{option: reading[option] for option in (*LAYOUT_OPTIONS, "limits") if option in reading}
    )
    stream.seek(0)
    kinds = dict(reading.get("kinds") or {}) | dict.fromkeys(find_roles(names, given).values(), "text")
    others = {option: value for option, value in reading.items() if option != "kinds"}
    return read_table(stream, kinds=kinds, **others)


def _typed(table: pd.DataFrame, declared: dict[str, str], keep: set[str | None]) -> pd.DataFrame:
    """Give XES attributes their types. Text that is all numbers is numbers: exporters often declare it wrongly."""
    for name, kind in declared.items():
        if name in keep or name == "time:timestamp" or PEOPLE.fullmatch(plain(name)) or kind == "id":
            continue
        codes, levels = pd.factorize(table[name])
        table[name] = _typed_levels(pd.Series(levels, dtype="str"), kind).array.take(codes, allow_fill=True)
    return table


def _typed_levels(text: pd.Series, kind: str) -> pd.Series:
    values = text
    if kind == "date":
        values = iso_times(text)[0]
    elif kind == "boolean":
        values = text.str.strip().str.lower().map({"true": True, "1": True, "false": False, "0": False})
        values = values.astype("boolean")
    elif kind in ("int", "float") or not text.str.match(r"0\d").any():
        values = pd.to_numeric(text, errors="coerce")
    blank = text.str.strip().str.lower().isin(["", "nan"])
    return values if (values.notna() | blank).all() else text


def _labels(column: pd.Series) -> pd.Series:
    """Ids and names as text without stray spaces. A DataFrame's whole numbers stay numbers."""
    if pd.api.types.is_numeric_dtype(column):
        return column.convert_dtypes() if pd.api.types.is_float_dtype(column) else column
    text = column.astype("str").str.strip()
    if text.str.endswith(".0").any() and text.dropna().str.fullmatch(r"\d*(\.0)?").all():
        text = text.str.removesuffix(".0")
    return text.mask(text == "")


def _one_spelling(activities: pd.Series) -> tuple[pd.Series, list[str]]:
    """Names that differ only in letter case, spacing or a closing full stop are one. "a" and "A" stay two."""
    names = activities.value_counts().sort_index().sort_values(ascending=False, kind="stable").index.to_series()
    keys = names.str.normalize("NFKC").str.casefold().str.replace(r"\s+", " ", regex=True).str.removesuffix(".")
    usual = names.groupby(keys.where(names.str.len() >= SHORTEST_WORD, names)).transform("first")
    odd = usual[usual != names]
    notes = [f"Taken as other spellings of {listing(odd.unique())}: {listing(odd.index)}."] if len(odd) else []
    # macOS stores an accent apart from its letter, and nobody types it so.
    usual = usual.str.normalize("NFC")
    return activities if (usual == names).all() else activities.map(usual), notes


def _unusable(core: pd.DataFrame, table: pd.DataFrame, roles: dict[str, str]) -> list[str]:
    """Count the events that lack a case, an activity or a time, and refuse a log that is mostly such."""
    if core.empty:
        raise CausalPrismError("The log holds no events.")
    notes, usable = [], np.ones(len(core), bool)
    for role, column in roles.items():
        lacking = usable & core[role].isna().to_numpy()
        usable &= ~lacking
        if not lacking.any():
            continue
        written = table[column][lacking].dropna().astype("str")
        written = written[written.str.strip() != ""]
        example = f', such as "{written.iloc[0][:40]}"' if len(written) else ""
        fault = f'{lacking.sum():,} event{"s" * bool(lacking.sum() > 1)} with no usable {role} in "{column}"{example}'
        if not usable.any() or len(written) > len(core) / 2:
            remedy = "Write times as 2024-01-31 14:30, or name" if role == "time" else "Name"
            raise CausalPrismError(f"The log has {fault}. {remedy} another column with {role}=.")
        notes.append(f"Left out: {fault}.")
    return notes


def _order(core: pd.DataFrame) -> np.ndarray:
    """Cases by their first time and then their id; events by time and then by their place in the file."""
    case = pd.factorize(core["case"], sort=True)[0]
    time = core["time"].astype("int64")
    return np.lexsort((time.to_numpy(), case, time.groupby(case).transform("min").to_numpy()))
