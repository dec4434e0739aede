import gzip
import io
import random
import re
import threading
from contextlib import suppress

import pandas as pd
import pytest

import causalprism_dash as cp

LOG = """<?xml version="1.0" encoding="UTF-8"?>
<log xes.version="1.0" xmlns="http://www.xes-standard.org/">
<global scope="event"><string key="concept:name" value="__INVALID__"/><int key="dose" value="-1"/></global>
<classifier name="Activity" keys="concept:name"/>
<string key="concept:name" value="A log"><int key="nested" value="1"/></string>
<trace><string key="concept:name" value="007"/><string key="amount" value="1500"/>
<event><string key="concept:name" value="Ask &amp; wait"/>
<date key="time:timestamp" value="2024-01-01T10:00:00.250+01:00"/>
<boolean key="urgent" value="true"/><float key="heat" value="38.5"><string key="unit" value="C"/></float>
<container key="home"><string key="town" value="Zoë"/></container></event>
<event><string key="concept:name" value="Treat"/><date key="time:timestamp" value="2024-01-01T10:30:00+01:00"/>
<string key="lifecycle:transition" value="start"/><int key="dose" value="2"/></event>
<event><string key="concept:name" value="Leave"/><date key="time:timestamp" value="2024-01-02T10:30:00Z"/>
<list key="notes"><values><string key="note" value="fine"/></values></list></event>
</trace>
<trace><string key="concept:name" value="7"/>
<event><string key="concept:name" value="Ask &amp; wait"/><date key="time:timestamp" value="2024-01-03T10:00:00Z"/>
<date key="born" value="1970-01-01T00:00:00Z"/><id key="ticket" value="12"/></event>
</trace>
</log>"""


def read(data, **options):
    return cp.read_log(io.BytesIO(data if isinstance(data, bytes) else data.encode()), **options)


def test_typed_and_nested_attributes():
    events = read(LOG).events
    first = events.iloc[0]
    assert events["case"].tolist() == ["007", "007", "007", "7"]
    assert first["time"] == pd.Timestamp("2024-01-01T09:00:00.250Z")
    assert first[["activity", "urgent", "heat", "heat.unit", "home.town"]].tolist() == [
        "Ask & wait",
        True,
        38.5,
        "C",
        "Zoë",
    ]
    assert events["case:amount"].tolist()[:3] == [1500] * 3
    assert events["notes.note"][2] == "fine"
    assert events["born"][3] == pd.Timestamp("1970-01-01T00:00Z")


def test_a_globals_placeholder_fills_no_gap():
    assert read(LOG).events["dose"].dropna().tolist() == [2]


@pytest.mark.parametrize(
    "saved",
    [
        gzip.compress(LOG.encode()),
        LOG.replace("UTF-8", "UTF-16").encode("utf-16"),
        LOG.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        LOG.replace("\n", "\r\n").encode("utf-8-sig"),
        re.sub(r"<(/?)(?=\w)", r"<\1x:", LOG).replace("xmlns=", "xmlns:x="),
    ],
)
def test_other_ways_to_save_it_give_the_same_log(saved):
    pd.testing.assert_frame_equal(read(saved).events, read(LOG).events)


def test_traces_with_one_name_stay_apart():
    assert len(read(LOG.replace('value="007"', 'value="7"')).cases) == 2


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ('<!DOCTYPE log [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><log><string key="k" value="&b;"/></log>', "DOCTYPE"),
        ('<!DOCTYPE log [<!ENTITY a SYSTEM "other.xml">]><log>&a;</log>', "DOCTYPE"),
        (gzip.compress(b"<log>" + b" " * 20_000_000), "unpacks to more than"),
        (gzip.compress(LOG.encode())[:-30], "cut short"),
        (LOG[:600], "not well-formed"),
        ("<html></html>", "not XES"),
        ("<log/>", "no events"),
        ("<log><trace><event>" + '<container key="k">' * 100, "nests"),
        (LOG.replace("UTF-8", "no-such-code"), "encoding"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 22 else "file",
)
def test_bad_files_are_refused(data, message):
    with pytest.raises(cp.CausalPrismError, match=message):
        read(data)


def test_a_log_past_the_limits_is_refused_before_its_end_is_read():
    endless = "<log><trace>" + '<event><string key="concept:name" value="Ask"/></event>' * 50_000 + "<broken"
    with pytest.raises(cp.CausalPrismError, match="limit of 1,000 rows"):
        read(endless, limits=cp.TableLimits(rows=1_000))
    with pytest.raises(cp.CausalPrismError, match="limit of 1 MB"):
        read(gzip.compress(endless.encode()), limits=cp.TableLimits(megabytes=1))


def test_a_file_named_xes_is_never_unpacked_as_a_table(tmp_path):
    (tmp_path / "log.xes.gz").write_bytes(gzip.compress(bytes(2_000_000)))
    with pytest.raises(cp.CausalPrismError, match="not well-formed XES"):
        cp.read_log(tmp_path / "log.xes.gz")


def test_an_accent_stored_apart_from_its_letter_is_the_same_name():
    log = read(LOG.replace("Treat", "Ope\u0301rer"))
    assert "Op\u00e9rer" in log.activities["activity"].tolist()


def test_reading_can_be_cancelled():
    stop = threading.Event()
    stop.set()
    with pytest.raises(cp.Cancelled):
        read(LOG, cancel=stop)


ODD_VALUES = [
    *["", " ", "NaN", "inf", "-1", "1e999", "9" * 30, "true", "0", "&#10;", "case", "time", "activity", "treated"],
    *["concept:name", "case:concept:name", "time:timestamp", "lifecycle:transition", "case:amount", "complete"],
    *[
        "0001-01-01T00:00:00+14:00",
        "9999-12-31T23:59:59-12:00",
        "2024-02-30T25:00:00Z",
        "2024-01-01T10:00:00.123456789Z",
    ],
    *["2024-01-01", "01/02/2024", "1700000000", "2024-01-01T10:00:00+99:99", "1600-01-01T00:00:00Z"],
]
TAGS = ["log", "trace", "event", "string", "date", "int", "float", "boolean", "id", "list", "container", "global"]
ELEMENTS = re.findall(r"<[^<>]*/>", LOG) + re.findall(r"(?s)<event>.*?</event>", LOG) + ["<trace/>", "<event/>"]


def damaged(rng):
    """The log with a few values, tags, lines or bytes changed."""
    text = LOG
    changes = [
        *[(r'(?<==")[^"]*', ODD_VALUES)] * 4,
        (r"(?<=<)\w+(?=[^<>]*/>)", TAGS),
        (r"<[^<>]*/>|<event>(?s:.*?)</event>", [""]),
        (r' \w+="[^"]*"', [""]),
        (r"(?<=>)", ELEMENTS),
    ]
    for pattern, choices in rng.choices(changes, k=rng.randint(1, 6)):
        spot = rng.choice(list(re.finditer(pattern, text)))
        text = text[: spot.start()] + rng.choice(choices) + text[spot.end() :]
    data = bytearray(gzip.compress(text.encode(), mtime=0) if rng.random() < 0.1 else text.encode())
    if rng.random() < 0.15:
        data[rng.randrange(len(data))] = rng.randrange(256)
    return bytes(data[: rng.randrange(len(data))] if rng.random() < 0.05 else data)


def case_table_of(data):
    log = read(data)
    assert log.events[["case", "activity", "time"]].notna().all(axis=None)
    assert log.events.groupby("case")["time"].is_monotonic_increasing.all()
    log.process()
    outcomes = {"hours": cp.Duration(), "left": cp.Occurs("Leave", horizon="1D"), "steps": cp.Count()}
    outcomes |= {"heat": cp.Attribute("heat"), "dose": cp.Sum("dose")}
    return log.case_table(decision="Ask & wait", treatment="Treat", within="1h", outcomes=outcomes)


def test_damaged_files_raise_only_our_own_error():
    tables = 0
    for seed in range(150):
        with suppress(cp.CausalPrismError):
            tables += len(case_table_of(damaged(random.Random(seed)))) > 0
    assert tables > 20
