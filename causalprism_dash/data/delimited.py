"""CSV and its relatives, to columns of text."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise

import pyarrow as pa
import pyarrow.csv as arrow_csv

from causalprism_dash.data.encoding import FORMATS, as_utf8
from causalprism_dash.data.grid import HEAD_ROWS, VALUE, Grid, find_header, make_grid, raw_text, trimmed
from causalprism_dash.data.names import header_names
from causalprism_dash.data.options import Reading
from causalprism_dash.errors import CausalPrismError

#: A tie goes to the earlier one, since commas also occur in numbers and names.
SEPARATORS = "\t;|,"
#: Stands for the separator of a file with one column.
NO_SEPARATOR = "\x1f"
HEAD_BYTES = 1 << 20
STRETCH_BYTES = 1 << 26
BATCH_ROWS = 20_000
QUOTES = "'‘’"
PLAIN_NUMBER = re.compile(r"(-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?)?")
CERTAIN_DECIMAL = re.compile(r"-?(0\.\d+|\d+\.(\d\d?|\d{4,}))")


def read_delimited(data: bytes, reading: Reading) -> Grid:
    """Find the separator and the header, and split the rest into cells."""
    data = as_utf8(data, reading)
    if fenced := re.fullmatch(rb"\s*```\w*[\r\n](.*)```\s*", data, re.DOTALL):  # As copied from Markdown.
        data = fenced[1]
    if re.match(rb'\s*(<[?!]|<(html|log|table)\b|%PDF|\[\s*[\[{]|\{\s*")', data):
        raise CausalPrismError(f"The file holds JSON, XML or a document, and not a table. {FORMATS}")
    separator = reading.separator
    if stated := re.match(rb'"?sep=([\t -~])"?(?=[\r\n])', data):
        separator, data = stated[1].decode(), data[stated.end() :]
    separator = separator or _find_separator(data)
    if separator != " ":
        data = _without_padded_quotes(data, separator)
    head = _head(data, separator)
    rows = [row for row, _ in head]
    top = find_header(rows, reading.header)
    names = None if reading.header is False else _unquoted(rows[top])
    first = top + (names is not None)
    width = _usual_width(rows[first:])[0]
    labelled = names is not None and width == len(names) + 1 and _has_row_names(rows[first:], separator)
    width = width if labelled else len(rows[top])
    reading.limits.check_shape(0, width)
    lines = head[first - 1][1] if first else 0
    text = [pa.string()] * width
    guess = _guess_types(header_names(names), rows[first:], reading) if names and not labelled else text
    columns = (
        (guess != text and _split_quickly(data, separator, lines, guess, reading))
        or _split_quickly(data, separator, lines, text, reading)
        or _split(data, separator, lines, width, reading)
    )
    for place, column in enumerate(columns):
        columns[place] = trimmed(column) if column.type == pa.string() else column
    if labelled:
        grid = make_grid(["row", *(names or [])], columns, reading)
        return Grid(grid.names[1:], grid.columns[1:], separator, grid.columns[0])
    return replace(make_grid(names, columns, reading), separator=separator)


def _reader(data: bytes, separator: str, strict: bool = False) -> csv._reader:  # type: ignore[name-defined]
    lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", "ignore", newline="")
    if separator == " ":
        return csv.reader((f"{line.strip()}\n" for line in lines), delimiter=" ", skipinitialspace=True, strict=strict)
    return csv.reader(lines, delimiter=separator, strict=strict)


def _head(data: bytes, separator: str) -> list[tuple[list[str], int]]:
    """The first rows, each with the number of its last line."""
    reader, rows = _reader(data[:HEAD_BYTES], separator), []
    with suppress(csv.Error):
        for row in islice(reader, HEAD_ROWS):
            rows.append(([cell.strip() for cell in row], reader.line_num))
    if not rows and data.strip():
        raise CausalPrismError("The first line is too long to be a header. Look for a quote that is never closed.")
    return rows[:-1] if len(data) > HEAD_BYTES and len(rows) > 2 else rows


def _usual_width(rows: list[list[str]]) -> tuple[int, float]:
    """The commonest number of cells in a row, and the share of rows that have it."""
    widths = Counter(len(row) for row in rows if any(row))
    width, count = max(widths.items(), key=lambda item: item[::-1], default=(0, 0))
    return width, count / max(widths.total(), 1)


def _find_separator(data: bytes) -> str:
    lines = [line for line in data[:HEAD_BYTES].splitlines()[:HEAD_ROWS] if line.strip()]
    if len(lines) > 1 and b"," not in lines[0] and all(re.fullmatch(rb"-?\d+(,\d+)?", line) for line in lines[1:]):
        return NO_SEPARATOR
    scores = {}
    for separator in SEPARATORS:
        rows = [row for row, _ in _head(data, separator) if len(row) > 1]
        scores[separator] = len(rows) + len(rows) * _usual_width(rows)[1]
    best = max(scores, key=scores.__getitem__)
    rows = [row for row, _ in _head(data, " ") if any(row)]
    width, share = _usual_width(rows[1:])
    has_numbers = len(rows) > 1 and any(map(VALUE.fullmatch, rows[-1]))
    is_named = any(width - len(row) in (0, 1) and len(row) > 1 and not VALUE.fullmatch(row[-1]) for row in rows[:5])
    if width > 1 and has_numbers and is_named and share > 0.8 and 2 * share * len(rows) > scores[best] + 1:
        return " "
    return best if scores[best] > len(rows) / 2 else NO_SEPARATOR


def _without_padded_quotes(data: bytes, separator: str) -> bytes:
    """Spaces around a quoted cell would make its quotes count as text."""
    mark = re.escape(separator).encode()
    if not re.search(rb'%b +"|" +%b' % (mark, mark), data[:HEAD_BYTES]):
        return data
    return re.sub(rb'(?<![^%b\r\n]) *+("(?:[^"]++|"")*+") *+(?![^%b\r\n])' % (mark, mark), rb"\1", data)


def _unquoted(names: list[str]) -> list[str]:
    is_quoted = all(len(name) > 2 and name[0] in QUOTES and name[-1] in QUOTES for name in names)
    return [name[1:-1] for name in names] if is_quoted else names


def _has_row_names(rows: list[list[str]], separator: str) -> bool:
    """R writes each row's name first, and gives that column no header."""
    rows = [row for row in rows if any(row)]
    return separator in " \t" and len({row[0] for row in rows}) == len(rows) and any(row[-1] for row in rows)


def _guess_types(names: list[str], rows: list[list[str]], reading: Reading) -> list[pa.DataType]:
    """In a long file, columns that start with plain decimals are converted as they are split."""

    def is_decimal(cells: tuple[str, ...]) -> bool:
        return any(map(CERTAIN_DECIMAL.fullmatch, cells)) and all(map(PLAIN_NUMBER.fullmatch, cells))

    if len(rows) < HEAD_ROWS / 2 or any(len(row) != len(names) for row in rows):
        return [pa.string()] * len(names)
    columns = zip(names, zip(*rows, strict=True), strict=True)
    return [
        pa.float64() if name not in reading.verbatim and is_decimal(cells) else pa.string() for name, cells in columns
    ]


def _split_quickly(
    data: bytes, separator: str, skip: int, types: list[pa.DataType], reading: Reading
) -> list[pa.ChunkedArray]:
    """The columns of a regular file, or none if it needs a closer look."""
    width = len(types)
    if separator == " " and b"  " in data:
        return []
    has_quotes = data.find(b'"', data.find(b"\n") + 1 if skip and b"\r" not in data[:HEAD_BYTES] else 0) >= 0
    if (lines := data.count(b"\n")) > 2 * reading.limits.rows + HEAD_ROWS:
        reading.limits.check_shape(lines, width)
    names = [str(place) for place in range(width)]

    def parse(start: int, end: int) -> pa.Table:
        return arrow_csv.read_csv(
            pa.BufferReader(memoryview(data)[start:end]),
            arrow_csv.ReadOptions(
                column_names=names, skip_rows=0 if start else skip, block_size=max(1 << 22, width << 14)
            ),
            arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=has_quotes),
            arrow_csv.ConvertOptions(
                column_types=dict(zip(names, types, strict=True)), null_values=[""], strings_can_be_null=True
            ),
        )

    # Nothing can interrupt Arrow, so a large file goes to it in stretches of whole lines.
    cuts = [data.find(b"\n", place) + 1 for place in range(STRETCH_BYTES, len(data), STRETCH_BYTES)]
    try:
        table = pa.concat_tables(parse(*span) for span in pairwise([0, *sorted({*cuts, len(data)} - {0})]))
    except pa.ArrowInvalid:
        return []
    texts = (column for column in table.columns if column.type == pa.string())
    # A quote that is never closed swallows the rows below it, and Arrow does not object.
    if has_quotes and any(b"\n" in raw or b"\r" in raw for column in texts for raw in raw_text(column)):
        return []
    return table.columns


def _split(data: bytes, separator: str, skip: int, width: int, reading: Reading) -> list[pa.ChunkedArray]:
    rows, count = _even_rows(data, separator, skip, width, reading), 0
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    while batch := list(islice(rows, BATCH_ROWS)):
        count += len(batch)
        reading.limits.check_shape(count, width)
        for chunk, cells in zip(chunks, zip(*batch, strict=True), strict=True):
            chunk.append(pa.array(cells, pa.string()))
    return [pa.chunked_array(chunk, pa.string()) for chunk in chunks]


def _even_rows(data: bytes, separator: str, skip: int, width: int, reading: Reading) -> Iterator[list[str]]:
    """Rows of the header's width. Short ones are filled up only if the file never writes a blank last cell."""
    reader, end = _reader(data, separator, strict=True), 0
    short: list[tuple[int, int]] = []
    writes_blanks = separator == " "
    try:
        for row in reader:
            line, end = end + 1, reader.line_num
            if end <= skip or not "".join(row).strip():
                continue
            if len(row) == width:
                writes_blanks = writes_blanks or not row[-1]
            elif row[0].startswith("#"):
                continue
            elif "".join(row[width:]).strip():
                raise _uneven(line, len(row), width, f'Put quotes around cells that hold "{separator}".')
            elif len(row) < width and not (len(row) == 1 and " " in row[0]):
                short.append((line, len(row)))
            yield row[:width] + [""] * (width - len(row))
    except csv.Error as error:
        raise CausalPrismError(
            f"The row that starts on line {end + 1:,} cannot be split into cells ({error}). "
            "Look for a quote that is never closed, and write a quote inside a cell twice."
        ) from None
    if short and (writes_blanks or [line for line, _ in short] == [end]):
        raise _uneven(*short[0], width, "Add the cells that it lacks, or check that the file is not cut off.")
    if short:
        reading.notes.append(
            f"Rows that end early ({len(short):,}, from line {short[0][0]:,}) were filled with blanks."
        )


def _uneven(line: int, cells: int, width: int, remedy: str) -> CausalPrismError:
    return CausalPrismError(f"Line {line:,} has {cells} cell{'s' * (cells > 1)}, but the header has {width}. {remedy}")
