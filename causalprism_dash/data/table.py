"""The one table reader."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, get_args

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from causalprism_dash.data.cells import Habits, could_be_days, find_habits, read_column
from causalprism_dash.data.files import Source, read_file
from causalprism_dash.data.grid import Grid, trimmed
from causalprism_dash.data.kinds import Kind, column_kind
from causalprism_dash.data.names import header_names
from causalprism_dash.data.options import Reading, TableLimits, as_list
from causalprism_dash.errors import CausalPrismError, require_choice, require_columns
from causalprism_dash.work import Work


def read_table(
    source: Source,
    *,
    kinds: Mapping[str, str] | None = None,
    missing: Any = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    limits: TableLimits | None = None,
) -> pd.DataFrame:
    """Read CSV and its relatives (also packed), a workbook, Parquet or Stata, from a path or a file object.

    ``kinds`` gives columns one of "number", "yes/no", "category", "date" and "text"; the last keeps cells as written.
    ``missing`` is a code or a list of codes that mean "no value", or a mapping from column names to such codes.

    The other options are needed only where the file leaves a doubt, which raises ``AmbiguousFile``: ``decimal`` is
    "." or ",", ``day_first`` says how to read 01/02/2024, and ``header=False`` numbers the columns.
    The result's ``attrs["notes"]`` says what was left out or recoded, if anything was, and
    ``attrs["alternatives"]`` lists the sheets or encodings to choose among, if there are several.
    """
    require_choice("decimal", decimal, [".", ",", None])
    if not isinstance(kinds or {}, Mapping):
        raise CausalPrismError('kinds must map column names to kinds, as in kinds={"id": "text"}.')
    if separator is not None and not (len(separator) == 1 and separator.isascii() and separator not in '"\r\n\0'):
        raise CausalPrismError(f'separator must be one character, such as ";", not "{separator}".')
    reading = Reading(sheet, header, separator, encoding, limits or TableLimits(), kinds or ())
    contents = read_file(source, reading)
    if isinstance(contents, Grid):
        table = _from_cells(contents, kinds or {}, missing, decimal, day_first, reading.notes)
    else:
        reading.limits.check_shape(*contents.shape)
        named = contents.set_axis(header_names(contents.columns), axis=1)
        table = with_kinds(named, kinds=kinds, missing=missing, decimal=decimal, day_first=day_first)
    if reading.notes:
        table.attrs["notes"] = reading.notes
    if reading.alternatives:
        table.attrs["alternatives"] = reading.alternatives
    return table


def read_header(source: Source, *, limits: TableLimits | None = None, **layout: Any) -> list[str]:
    """A file's column names, with no look at the kinds of its values."""
    contents = read_file(source, Reading(limits=limits or TableLimits(), **layout))
    return contents.names if isinstance(contents, Grid) else header_names(contents.columns)


def with_kinds(
    table: pd.DataFrame,
    *,
    kinds: Mapping[str, str] | None = None,
    missing: Any = None,
    decimal: str | None = None,
    day_first: bool | None = None,
) -> pd.DataFrame:
    """Apply ``read_table``'s ``kinds`` and ``missing`` to a table that is already read."""
    kinds, table = kinds or {}, table.copy(deep=False)
    for name, codes in _missing_codes(list(table.columns), kinds, missing).items():
        column = table[name]
        if codes:
            spelt = column.isin([str(code) for code in codes]) if column.dtype.kind == "O" else False
            column = column.mask(column.isin(_as_numbers(codes)) | spelt)
        kind = kinds.get(name)
        if kind is not None and (kind in ("text", "category") or kind != column_kind(column)):
            is_flag = pd.api.types.is_bool_dtype(column) and kind == "number"
            text = column.astype("Int8" if is_flag else column.dtype).convert_dtypes().astype("str")
            cells = trimmed(pa.chunked_array([text.to_numpy(object, na_value=None)], pa.string()))
            habits = Habits(decimal if column.dtype.kind == "O" else ".", day_first)
            column = read_column(name, cells, kind, habits, []).set_axis(table.index)
        table[name] = column
    return table


def _from_cells(
    grid: Grid, kinds: Mapping[str, str], missing: Any, decimal: str | None, day_first: bool | None, notes: list[str]
) -> pd.DataFrame:
    codes = _missing_codes(grid.names, kinds, missing)
    habits = find_habits(grid.columns, decimal, day_first, grid.separator)

    def read(place: int) -> tuple[pd.Series, list[str]]:
        name, cells = grid.names[place], grid.columns[place]
        grid.columns[place] = None  # Frees the text as the table grows.
        if codes[name] and pa.types.is_string(cells.type):
            cells = pc.if_else(pc.is_in(cells, pa.array([str(code) for code in codes[name]])), None, cells)
        elif codes[name]:
            cells = pc.if_else(pc.is_in(cells, pa.array(_as_numbers(codes[name]), pa.float64())), None, cells)
        own_notes: list[str] = []
        column = read_column(name, cells, kinds.get(name), habits, own_notes)
        if name not in kinds and could_be_days(name, column):
            own_notes.append(
                f'"{name}" was read as numbers. If they are days as a spreadsheet counts them, make its kind "date".'
            )
        is_coded = codes[name] and column.dtype.kind in "if"
        return column.mask(column.isin(_as_numbers(codes[name]))) if is_coded else column, own_notes

    columns = Work().map(read, range(len(grid.names)), "Reading columns")
    notes.extend(note for _, own_notes in columns for note in own_notes)
    table = pd.DataFrame({name: column for name, (column, _) in zip(grid.names, columns, strict=True)}, copy=False)
    if grid.labels is not None and grid.labels[0].as_py() != "1":
        table.index = pd.Index(grid.labels, dtype="str")
    return table


def _missing_codes(names: list[str], kinds: Mapping[str, str], missing: Any) -> dict[str, list[Any]]:
    """Each column's codes, once the names and kinds that the caller gave are found to exist."""
    by_column = missing if isinstance(missing, Mapping) else dict.fromkeys(names, missing)
    require_columns([*kinds, *by_column], dict.fromkeys(names))
    for name, kind in kinds.items():
        require_choice(f'The kind of "{name}"', kind, get_args(Kind))
    return {name: as_list(by_column.get(name)) for name in names}


def _as_numbers(codes: list[Any]) -> list[float]:
    numbers = []
    for code in codes:
        with suppress(ValueError, TypeError):
            numbers.append(float(code))
    return numbers
