"""XES, the XML format of event logs, streamed into one row per event."""

from __future__ import annotations

import gzip
import zlib
from typing import IO, Any
from xml.parsers import expat

import numpy as np
import pandas as pd

from causalprism_dash.data.options import TableLimits
from causalprism_dash.errors import CausalPrismError
from causalprism_dash.work import Work

SUFFIXES = (".xes", ".xes.gz")
GZIP = b"\x1f\x8b"
CHUNK = 1 << 20
#: Real logs unpack to 20 to 100 times their size. The ratio is judged once this many bytes are out.
MOST_RATIO, RATIO_FROM = 400, 8 << 20
LONGEST_TAG = 16 << 20
MOST_DEPTH = 50
MOST_ATTRIBUTES = 2_000
CASE_PREFIX = "case:"

# What an open element is, where it is not an attribute. An open attribute is its key, which its children extend.
_LOG, _TRACE, _EVENT, _IGNORED = object(), object(), object(), object()


def has_xes_name(path: object) -> bool:
    return str(path).lower().endswith(SUFFIXES)


def is_xes(stream: IO[bytes]) -> bool:
    """Whether a file is named like XES or, gzipped or not, begins like XML."""
    if has_xes_name(getattr(stream, "name", "")):
        return True
    head = stream.read(4096)
    stream.seek(0)
    if head.startswith(GZIP):
        try:
            head = zlib.decompressobj(wbits=31).decompress(head, 4096)
        except zlib.error:
            return False
    return head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith(b"<")


def read_xes(stream: IO[bytes], limits: TableLimits, work: Work) -> tuple[pd.DataFrame, dict[str, str]]:
    """Each event's attributes and, as ``case:NAME``, its trace's, all as text; and the declared type of each column.

    A global declares that an attribute exists. Its value is a placeholder, so it never fills a gap.
    """
    collector = _Collector()
    try:
        _feed(stream, collector, limits, work)
    except expat.ExpatError as error:
        raise CausalPrismError(f"The file is not well-formed XES: {error}. Export the log again.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise CausalPrismError(f"The archive is damaged or cut short: {error}. Copy the file again.") from None
    except CausalPrismError:
        raise
    except (LookupError, ValueError) as error:
        raise CausalPrismError(f"The file's encoding cannot be read: {error}. Save it as UTF-8.") from None
    return collector.table()


def _feed(stream: IO[bytes], collector: _Collector, limits: TableLimits, work: Work) -> None:
    size = stream.seek(0, 2)
    stream.seek(0)
    packed = stream.read(2) == GZIP
    stream.seek(0)
    source = gzip.GzipFile(fileobj=stream, mode="rb") if packed else stream
    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = collector.start, collector.closed.append
    parser.EntityDeclHandler = parser.AttlistDeclHandler = _refuse_declaration
    fed = 0
    while chunk := source.read(CHUNK):
        fed += len(chunk)
        limits.check_size(max(fed, size))
        if fed > RATIO_FROM and fed > MOST_RATIO * stream.tell():
            raise CausalPrismError(
                f"The log unpacks to more than {MOST_RATIO} times its size, which no real log does. "
                "If you trust it, unpack it first."
            )
        parser.Parse(chunk, False)
        if fed - parser.CurrentByteIndex > LONGEST_TAG:
            raise CausalPrismError(f"Line {parser.CurrentLineNumber} holds a tag longer than {LONGEST_TAG >> 20} MB.")
        limits.check_shape(collector.event + 1, len(collector.of_events) + len(collector.of_traces))
        collector.pack()
        work.step(stream.tell() / size, "Reading the log")
    parser.Parse(b"", True)


def _refuse_declaration(name: str, *_: Any) -> None:
    raise CausalPrismError(f'The file\'s DOCTYPE declares "{name}". XES needs no DOCTYPE: remove it.')


class _Column:
    """One attribute's values and their rows. Each chunk's are packed, since Python strings take far more memory."""

    def __init__(self, tag: str) -> None:
        self.type = tag.rpartition(":")[2]
        self.rows: list[int] = []
        self.values: list[str] = []
        self.parts: list[pd.Series] = []

    def pack(self) -> None:
        if self.rows:
            self.parts.append(pd.Series(self.values, index=np.array(self.rows), dtype="str"))
            self.rows, self.values = [], []

    def spread(self, rows: np.ndarray) -> Any:
        self.pack()
        values = pd.concat(self.parts)
        return values[~values.index.duplicated(keep="last")].reindex(rows).array


class _Collector:
    """The parser's handlers. End tags only pile up in ``closed``, which spares a Python call for each."""

    def __init__(self) -> None:
        self.open: list[Any] = []
        self.closed: list[str] = []
        self.of_events: dict[str, _Column] = {}
        self.of_traces: dict[str, _Column] = {}
        self.event_traces: list[int] = []
        self.trace = self.event = -1

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        opened, closed = self.open, self.closed
        while closed:
            del closed[-1], opened[-1]
        key = attributes.get("key")
        # Nearly every element is a known attribute of an event, so that case comes first and does least.
        if key in self.of_events and opened[-1] is _EVENT and "value" in attributes:
            column = self.of_events[key]
            column.rows.append(self.event)
            column.values.append(attributes["value"])
            opened.append(key)
        elif tag == "event" and opened and opened[-1] is _TRACE:
            opened.append(self._new_event(self.trace))
        else:
            opened.append(self._enter(tag, key, attributes.get("value")))

    def _new_event(self, trace: int) -> object:
        self.event += 1
        self.event_traces.append(trace)
        return _EVENT

    def _enter(self, tag: str, key: str | None, value: str | None) -> Any:
        name = tag.rpartition(":")[2]
        if not self.open:
            if name != "log":
                raise CausalPrismError(f'The file is XML but not XES: it begins with "{tag[:40]}", not with "log".')
            return _LOG
        if len(self.open) > MOST_DEPTH:
            raise CausalPrismError(f"The log nests attributes more than {MOST_DEPTH} deep. Flatten them.")
        parent = self.open[-1]
        if name == "event" and (parent is _TRACE or parent is _LOG):
            return self._new_event(self.trace if parent is _TRACE else -1)
        if name == "trace" and parent is _LOG:
            self.trace += 1
            return _TRACE
        if parent is _LOG or parent is _IGNORED:
            return _IGNORED
        if key is None:
            return parent if isinstance(parent, str) else _IGNORED
        key = f"{parent}.{key}" if isinstance(parent, str) else key
        if value is not None:
            self._record(tag, key, value)
        return key

    def _record(self, tag: str, key: str, value: str) -> None:
        columns, row = (self.of_events, self.event) if _EVENT in self.open else (self.of_traces, self.trace)
        if key not in columns:
            if len(columns) >= MOST_ATTRIBUTES:
                raise CausalPrismError(f"The log has more than {MOST_ATTRIBUTES:,} attributes. Export fewer.")
            columns[key] = _Column(tag)
        columns[key].rows.append(row)
        columns[key].values.append(value)

    def pack(self) -> None:
        for column in (*self.of_events.values(), *self.of_traces.values()):
            if len(column.rows) > 5_000:
                column.pack()

    def table(self) -> tuple[pd.DataFrame, dict[str, str]]:
        events, traces = np.arange(self.event + 1), np.array(self.event_traces, dtype=int)
        if not len(events):
            raise CausalPrismError("The log holds no events.")
        columns = {key: (column, events) for key, column in self.of_events.items()}
        columns |= {CASE_PREFIX + key: (column, traces) for key, column in self.of_traces.items()}
        table = pd.DataFrame({name: column.spread(rows) for name, (column, rows) in columns.items()}, index=events)
        if self.trace >= 0:
            table[CASE_PREFIX + "concept:name"] = self._case_names()[traces]
        return table, {name: column.type for name, (column, _) in columns.items()}

    def _case_names(self) -> Any:
        """One name per trace, then a gap for events outside any. Traces with no name, or the same, stay apart."""
        numbers = np.arange(self.trace + 1)
        named = self.of_traces.get("concept:name")
        names = pd.Series(named.spread(numbers) if named else None, index=numbers, dtype="str")
        numbered = (names + " ").fillna("") + "#" + pd.Series(numbers + 1).astype("str")
        return names.mask(names.isna() | names.duplicated(), numbered).reindex([*numbers, -1]).array
