"""A spreadsheet's cells, to columns."""

from __future__ import annotations

import datetime as dt
import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from functools import partial
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from causalprism_dash.data.grid import HEAD_ROWS, Grid, find_header, make_grid, trimmed
from causalprism_dash.data.options import Reading, TableLimits
from causalprism_dash.errors import CausalPrismError, listing, require_choice

#: A sheet is read as one rectangle of Python objects, each about ten times the size of a table's cell.
CELL_COST = 10


def read_workbook(data: bytes, reading: Reading) -> Grid:
    """The named sheet, or else the first visible one that holds a table."""
    try:
        if data.startswith(b"PK"):
            _check_extent(zipfile.ZipFile(io.BytesIO(data)), reading.limits)
        rows = _sheet_rows(CalamineWorkbook.from_filelike(io.BytesIO(data)), reading)
    except (CalamineError, zipfile.BadZipFile, zlib.error, OSError, RuntimeError) as error:
        raise CausalPrismError(f"The workbook is damaged or locked by a password ({error}). Save it again.") from None
    reading.limits.check_shape(0, len(rows[0]) if rows else 0)
    head = [[_text(cell).strip() for cell in row] for row in rows[:HEAD_ROWS]]
    top = find_header(head, reading.header)
    names = None if reading.header is False else head[top]
    body = rows[top + (names is not None) :] or [[""] * len(head[top])]
    return make_grid(names, [_column(cells) for cells in zip(*body, strict=True)], reading)


def _check_extent(archive: zipfile.ZipFile, limits: TableLimits) -> None:
    """Refuse a stray cell far from the table before memory is set aside for all the cells between."""
    for name in archive.namelist():
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            continue
        sheet = archive.read(name)
        last = re.compile(rb' r="[A-Z]+(\d{1,9})"').search(sheet, max(sheet.rfind(b"<c ", 0, sheet.rfind(b"</c>")), 0))
        letters = {*re.findall(rb' r="([A-Z]{2,3})\d+"[^>/]*>', sheet), b"Z"}
        width = max(sum((letter - 64) * 26**power for power, letter in enumerate(word[::-1])) for word in letters)
        if last and width > 26 and int(last[1]) * width * CELL_COST > limits.cells:
            raise CausalPrismError(
                f"A sheet has cells as far out as row {int(last[1]):,} and column {width:,}, which is past the limit "
                f"of {limits.cells // CELL_COST:,} cells for a workbook. Delete stray cells, or save the table as CSV."
            )


def _sheet_rows(book: CalamineWorkbook, reading: Reading) -> list[list[Any]]:
    load = partial(book.get_sheet_by_name, load_merged_cells=False)
    visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    if reading.sheet is not None:
        require_choice("sheet", reading.sheet, book.sheet_names)
        reading.offer("sheet", [reading.sheet, *visible])
        return load(reading.sheet).to_python()
    filled = [sheet for sheet in map(load, visible) if sheet.height]
    sheets = [sheet for sheet in filled if sheet.height > 1] or filled
    sheets = [sheet for sheet in sheets if sheet.width > 1] or sheets
    if len(sheets) > 1:
        others = listing(sheet.name for sheet in sheets[1:])
        reading.notes.append(f'The sheet "{sheets[0].name}" was read. Give sheet= to read {others} instead.')
    reading.offer("sheet", [sheet.name for sheet in (*sheets, *filled)])
    return sheets[0].to_python() if sheets else []


def _column(cells: Sequence[Any]) -> pa.ChunkedArray:
    """Numbers as they are. Anything else is spelt out, and then read like the text of a CSV file."""
    if {type(cell) for cell in cells if cell != ""} in ({float}, {int}, {int, float}):
        return pa.chunked_array([[None if cell == "" else cell for cell in cells]], pa.float64())
    return trimmed(pa.chunked_array([list(map(_text, cells))], pa.string()))


def _text(cell: object) -> str:
    if isinstance(cell, float):
        spelt = str(int(cell)) if cell.is_integer() else repr(cell)
        # A fourth decimal keeps 1.234 from being taken for thousands.
        return f"{spelt}0" if spelt[-4:-3] == "." else spelt
    return cell.isoformat() if isinstance(cell, dt.date | dt.time) else str(cell)
