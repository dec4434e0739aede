"""A text file's bytes, to UTF-8."""

from __future__ import annotations

from contextlib import suppress

import charset_normalizer

from causalprism_dash.data.options import AmbiguousFile, Reading
from causalprism_dash.errors import CausalPrismError

FORMATS = "Save the table as CSV, xlsx, Parquet or Stata."
DETECTED = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
#: What spreadsheets write in each part of the world. Only a reader can tell which is meant.
CODE_PAGES = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
}
PROBE_BYTES = 1 << 16


def as_utf8(data: bytes, reading: Reading) -> bytes:
    """The text without its byte-order and end-of-file marks."""
    encoding, start = reading.encoding, data[:1000]
    is_wide = 4 * start.count(b"\0") > len(start)
    if encoding is None and (is_wide or not _decodes(data, "utf-8")):
        encoding = _detected(data)
    if encoding in CODE_PAGES:
        reading.offer("encoding", [encoding, *_possible(data)])
    try:
        text = data if encoding is None else data.decode(encoding).encode()
    except (LookupError, UnicodeError) as error:
        raise CausalPrismError(f'The file cannot be read with encoding="{encoding}": {error}.') from None
    text = text.removeprefix(b"\xef\xbb\xbf").rstrip(b"\0\x1a")
    if (place := text.find(b"\0")) >= 0:
        line = len(text[: place + 1].splitlines())
        raise CausalPrismError(f"Line {line:,} holds a NUL character, so the file is damaged or not text. {FORMATS}")
    return text


def _detected(data: bytes) -> str:
    match = charset_normalizer.from_bytes(data, cp_isolation=DETECTED).best()
    if match is not None:
        return match.encoding
    if b"\0" in data:
        return "latin-1"  # Any bytes decode so, and the NUL is then reported with its line.
    cause = "The file is not text in UTF-8, UTF-16 or Windows-1252."
    if choices := {CODE_PAGES[name]: {"encoding": name} for name in _possible(data)}:
        raise AmbiguousFile(f"{cause} Give encoding=, or save it as UTF-8.", choices)
    raise CausalPrismError(f"{cause} {FORMATS}")


def _possible(data: bytes) -> list[str]:
    """The code pages in which the first lines can be read."""
    start = data[: data.find(b"\n", PROBE_BYTES) + 1 or None]
    return [name for name in CODE_PAGES if _decodes(start, name)]


def _decodes(data: bytes, encoding: str) -> bool:
    with suppress(UnicodeError):
        return data.isascii() or bool(data.decode(encoding))
    return False
