"""Where the table lies among a file's rows: below the titles, above the footnotes, between the blank rows."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from causalprism_dash.data.cells import BLANKS, GAPS
from causalprism_dash.data.names import header_names
from causalprism_dash.data.options import AmbiguousFile, Reading
from causalprism_dash.errors import CausalPrismError, listing

HEAD_ROWS = 200
MOST_FOOTNOTES = 10
VALUE = re.compile(r"[-+−$€£(]*\.?\d[\d.,:/ T+-]*(?:[eE][-+]?\d+)?[ %€)Z]*")
TOTAL = re.compile(r"(grand |sub)?totals?:?|sum(me)?:?|gesamt(summe|ergebnis)?:?", re.IGNORECASE)


@dataclass(frozen=True)
class Grid:
    """Named columns of cells, mostly text with null for a blank. ``labels`` are row names that have no header."""

    names: list[str]
    columns: list[pa.ChunkedArray]
    separator: str = ""
    labels: pa.ChunkedArray | None = None


def find_header(rows: Sequence[Sequence[str]], header: bool | None) -> int:
    """The position of the header among a file's first rows, or of the first row of values if it has no header."""
    filled = [sum(map(bool, row)) for row in rows]
    if not any(filled):
        raise CausalPrismError("The file is empty.")
    usual = np.median([count for count in filled if count])
    least = min(max(usual / 2 + 0.5, 2), usual)
    full = [position for position, count in enumerate(filled) if count >= least]
    while len(full) > 2 and _is_title(rows, filled, *full[:3]):
        full.pop(0)
    if header is None and _holds_values(rows[full[0]], [rows[position] for position in full[1:]]):
        raise AmbiguousFile(
            f"The first row holds values ({listing(filter(None, rows[full[0]]), 3)}) and not column names. "
            "Add a row of names, or give header=False to have the columns numbered.",
            {"Number the columns": {"header": False}, "The first row holds the names": {"header": True}},
        )
    return full[0]


def _is_title(rows: Sequence[Sequence[str]], filled: list[int], first: int, second: int, third: int) -> bool:
    """Whether a row with several cells, such as "Exported, 3 May", has the real header below it."""
    if rows[first][0].startswith("#") and rows[first][0] != "#" and not _has_value(rows[second]):
        return _has_value(rows[third])
    for below, after in zip(range(second, second + 5), range(second + 1, len(rows)), strict=False):
        if filled[below] < filled[first] or _has_value(rows[below]) or set(rows[below]).intersection(BLANKS):
            continue
        set_apart = not filled[below - 1] and filled[after] > 0
        # A header may leave the column of row names blank.
        is_fuller = filled[first] + (not rows[first][0]) < filled[below] == max(filled)
        if (is_fuller or set_apart) and _has_value(rows[after]) and (below == second or _has_value(rows[first])):
            return True
    return False


def _has_value(row: Sequence[str]) -> bool:
    return any(map(VALUE.fullmatch, row))


def _holds_values(first: Sequence[str], rest: list[Sequence[str]]) -> bool:
    """Whether the would-be header is like the rows below. Years, or 0, 1, 2 and so on, are usual as names."""
    numbers = [cell for cell in first if VALUE.fullmatch(cell)]
    if not numbers or not rest:
        return False
    is_series = len(numbers) > 1 and all(map(str.isdecimal, numbers)) and max(map(len, numbers)) < 5
    if is_series and set(np.diff([int(number) for number in numbers])) == {1}:
        return False
    return all(VALUE.fullmatch(name) for name, cell in zip(first, rest[0], strict=False) if VALUE.fullmatch(cell))


def make_grid(header: Sequence[str] | None, columns: list[pa.ChunkedArray], reading: Reading) -> Grid:
    """Name the columns, and drop blank rows and columns, repeats of the header, totals and footnotes."""
    given = [*(header or []), *[""] * len(columns)][: len(columns)]
    used = [place for place, column in enumerate(columns) if given[place] or column.null_count < len(column)]
    given, columns = [given[place] for place in used], [columns[place] for place in used]
    keep = np.zeros(len(columns[0]) if columns else 0, bool)
    for column in columns:
        keep |= column.is_valid().to_numpy() if column.null_count else True
    keep &= ~_repeats_header(given, columns)
    for position in _footer(columns, np.flatnonzero(keep), reading):
        keep[position] = False
    if header and (units := _units(columns)):
        reading.notes.append(f"The row of units below the header ({listing(units, 3)}) was left out.")
        keep[0] = False
    if not keep.any():
        raise CausalPrismError(f"The file has the column names {listing(given)}, but no rows below them.")
    reading.limits.check_shape(int(keep.sum()), len(columns))
    return Grid(header_names(given), columns if keep.all() else [column.filter(keep) for column in columns])


def _repeats_header(names: list[str], columns: list[pa.ChunkedArray]) -> np.ndarray:
    same = np.full(len(columns[0]) if columns else 0, len(columns) > 1)
    for name, column in zip(names, columns, strict=True):
        if column.type != pa.string() or not same.any():
            return np.zeros_like(same)
        same &= pc.equal(column.fill_null(""), name).to_numpy()
    return same


def _units(columns: list[pa.ChunkedArray]) -> list[str]:
    """The first row, if it has words above two or more columns of numbers and no number of its own."""
    tops = [column.slice(0, 4).cast(pa.string()).fill_null("").to_pylist() for column in columns]
    if not tops or len(tops[0]) < 3 or _has_value([top[0] for top in tops]):
        return []
    units = [top[0] for top in tops if top[0] and all(map(VALUE.fullmatch, top[1:]))]
    is_dashes = {top[0] for top in tops} <= {"", "-"}
    return units if is_dashes or sum(not re.fullmatch(GAPS, unit) for unit in units) > 1 else []


def _footer(columns: list[pa.ChunkedArray], rows: np.ndarray, reading: Reading) -> list[int]:
    footer: list[int] = []
    for row in rows[:0:-1][:MOST_FOOTNOTES].tolist() if len(columns) > 1 else []:
        cells = [column[row].as_py() for column in columns]
        place, first = next((place, cell) for place, cell in enumerate(cells) if cell is not None)
        if not isinstance(first, str):
            break
        is_note = cells.count(None) == len(cells) - 1 and place == 0 and (" " in first or first.startswith("#"))
        if not (is_note or TOTAL.fullmatch(first)) or pc.sum(pc.equal(columns[place], first)).as_py() > 1:
            break
        reading.notes.append(f'The closing row "{first[:60]}" is no part of the table, and was left out.')
        footer.append(row)
    return footer


def trimmed(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Cells without their padding, and null where nothing is left."""
    if not all(raw.isascii() and b" " not in raw and b"\t" not in raw for raw in raw_text(text)):
        text = pc.utf8_trim_whitespace(text)
    return pc.if_else(pc.equal(text, ""), None, text) if pc.min(pc.binary_length(text)).as_py() == 0 else text


def raw_text(text: pa.ChunkedArray) -> Iterator[bytes]:
    """The cells' bytes, end to end. Searching these is many times quicker than searching cell by cell."""
    return (bytes(chunk.buffers()[2] or b"") for chunk in text.chunks)
