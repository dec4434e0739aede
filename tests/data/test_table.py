import bz2
import csv
import gzip
import io
import zipfile
from contextlib import suppress

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import causalprism_dash as cp
from causalprism_dash.data.table import read_header, with_kinds

ROWS = [
    ["name", "città", "spend", "visits", "joined"],
    ["Ann, Jr.", "Zürich", "1234.5", "3", "2024-01-31"],
    ["Bo", "Genève", "-0.25", "1200", "2024-02-01"],
    ['Cy "C"', "", "", "0", "2023-12-05"],
]
TABLE = pd.DataFrame(
    {
        "name": ["Ann, Jr.", "Bo", 'Cy "C"'],
        "città": ["Zürich", "Genève", None],
        "spend": [1234.5, -0.25, np.nan],
        "visits": [3, 1200, 0],
        "joined": pd.to_datetime(["2024-01-31", "2024-02-01", "2023-12-05"]).as_unit("us"),
    }
)


def written(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def read(contents, **options):
    return cp.read_table(io.BytesIO(contents.encode() if isinstance(contents, str) else contents), **options)


def column(*cells, separator="\t", **options):
    return read(written([["x", "n"], *([cell, "a"] for cell in cells)], delimiter=separator), **options)["x"]


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def zipped(**files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return file.getvalue()


CLEAN = written()
SAVED = {
    "clean": CLEAN,
    **{f"separator {mark!r}": written(delimiter=mark) for mark in ";\t|"},
    **{f"line end {end!r}": written(lineterminator=end) for end in "\r\n"},
    **{encoding: CLEAN.encode(encoding) for encoding in ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"]},
    "all quoted": written(quoting=csv.QUOTE_ALL),
    "code fence": f"```csv\n{CLEAN}```\n",
    "stated separator": "sep=;\n" + written(delimiter=";"),
    "title": "Customers, spring\n\n" + CLEAN,
    "padded titles": "Customers,,,,\nExported,2024-05-01,,,\n,,,,\n" + CLEAN,
    "blank rows": CLEAN.replace("\r\n", "\r\n,,,,\r\n\r\n  \r\n"),
    "blank columns": written([["", *row, "", ""] for row in ROWS]),
    "padded cells": written([[f" {cell}\u00a0" for cell in row] for row in ROWS]),
    "padded quotes": written(quoting=csv.QUOTE_ALL).replace('","', '" , "'),
    "total and footnote": CLEAN + "Total,,1234.25,1203,\n\nSource: our shop\n",
    "units": written([ROWS[0], ["", "", "", "a year", "day"], *ROWS[1:]]),
    "accents apart": CLEAN.replace("ü", "u\u0308").replace("à", "a\u0300"),
    "repeated header": written([*ROWS[:2], ROWS[0], *ROWS[2:]]),
    "German": written(delimiter=";").replace("1234.5", "1.234,5").replace("0.25", "0,25").replace("1200", "1.200"),
    "American": CLEAN.replace("1234.5", '"$1,234.50"').replace("-0.25", "($0.25)").replace("1200", '"1,200"'),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "zip": zipped(table=CLEAN),
    "parquet": TABLE.to_parquet(),
    "workbook of text": workbook(data=ROWS),
    "workbook": workbook(
        cover=[["Read me"], ["first"]], data=[["Title"], [], ROWS[0], *TABLE.astype(object).fillna("").values.tolist()]
    ),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_table(way):
    pd.testing.assert_frame_equal(read(SAVED[way]), TABLE)


def test_paths_text_files_and_stata(tmp_path):
    (tmp_path / "t.csv").write_bytes(CLEAN.encode())
    pd.testing.assert_frame_equal(cp.read_table(str(tmp_path / "t.csv")), TABLE)
    pd.testing.assert_frame_equal(cp.read_table(io.StringIO(CLEAN)), TABLE)
    for version in (114, 118):
        TABLE[["name", "spend", "visits"]].to_stata(tmp_path / "t.dta", write_index=False, version=version)
        pd.testing.assert_frame_equal(cp.read_table(tmp_path / "t.dta"), TABLE[["name", "spend", "visits"]])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a  b\n 1   2.5\n10 3.5\n", {"a": [1, 10], "b": [2.5, 3.5]}),
        ("price\n1,5\n2\n3,25\n", {"price": [1.5, 2, 3.25]}),
        ("home town\nNew York\nLos Angeles\n", {"home town": ["New York", "Los Angeles"]}),
        ('a,b\n1,"two\nlines"\n2,x\n', {"a": [1, 2], "b": ["two\nlines", "x"]}),
        ("a,a,,a.1\n1,2,3,4\n", {"a": [1], "a.2": [2], "column 3": [3], "a.1": [4]}),
        ("land,2023,2024\nx,1,2\n", {"land": ["x"], "2023": [1], "2024": [2]}),
        (",a,b\nx,y,z\nu,v,1\nw,v,z\n", {"column 1": ["x", "u", "w"], "a": ["y", "v", "v"], "b": ["z", "1", "z"]}),
        ("a,b\n1,2,\n3,4,\n", {"a": [1, 3], "b": [2, 4]}),
    ],
)
def test_layouts(text, expected):
    assert read(text).to_dict("list") == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1 234,5", "−2"], [1234.5, -2]),
        (["1'234.5", "2-"], [1234.5, -2]),
        (["12,34,567", "1e3"], [1234567, 1000]),
        (["950", "1,200"], [950, 1200]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["12.5%", "7 %"], [0.125, 0.07]),
        (["3,50 €", "4 €"], [3.5, 4]),
        (["$3", "€4"], ["$3", "€4"]),
        (["007", "7", "NA"], ["007", "7", None]),
        (["12345678901234567891", "1"], ["12345678901234567891", "1"]),
        (["1", "n/a", "-", "#DIV/0!", "2"], [1, None, None, None, 2]),
        (["NA", "EU", "APAC"], ["NA", "EU", "APAC"]),
        (["None", "mild", "NA"], ["None", "mild", None]),
        (["TRUE", "false", ""], [True, False, None]),
        (["Yes", "Yes", "YES", "no"], ["Yes", "Yes", "Yes", "no"]),
        (["north", "North", "north"], ["north"] * 3),
        (["web", "web.", "ｗｅｂ", "web", "app"], ["web"] * 4 + ["app"]),
        (["1 - 5 a", "1 – 5 a", "1 - 5 a", "6+"], ["1 - 5 a"] * 3 + ["6+"]),
        (["Aa", "AA", "aa"], ["Aa", "AA", "aa"]),
        (["1", "2", "3+"], ["1", "2", "3+"]),
    ],
)
def test_values(cells, expected):
    assert [None if pd.isna(value) else value for value in column(*cells)] == expected


@pytest.mark.parametrize(
    "spelling",
    ["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y/%m/%d", "%d-%b-%y", "%B %d, %Y", "%a, %d %b %Y", "%Y-%m-%d"],
)
@pytest.mark.parametrize("clock", [" %H:%M", " %I:%M:%S %p"])
def test_dates(spelling, clock):
    times = pd.to_datetime(["2024-01-31 00:05", "1999-02-03 12:30", "2024-12-01 23:59"])
    assert column(*times.strftime(spelling + clock)).tolist() == times.tolist()


def test_offsets_give_instants():
    times = column("2024-03-01T10:00:00+02:00", "01.03.2024 08:00 UTC")
    assert times.tolist() == [pd.Timestamp("2024-03-01 08:00", tz="UTC")] * 2


@pytest.mark.parametrize(("last", "expected"), [("2.25", 2.25), ("NA", None), ("$1,000.50", 1000.5)])
def test_a_long_column_is_read_like_a_short_one(last, expected):
    cells = ["0.50"] * 300 + [last]
    assert column(*cells).replace(np.nan, None).tolist() == [0.5] * 300 + [expected]
    assert column(*cells, kinds={"x": "text"}).tolist() == cells


def test_other_columns_settle_a_doubt():
    table = read("a;b;c;d\n1.234;0,5;01/02/2024;13/02/2024\n")
    assert table.loc[0, ["a", "c"]].tolist() == [1234, pd.Timestamp("2024-02-01")]


@pytest.mark.parametrize(
    ("cells", "words", "readings"),
    [
        (["1,234", "2,345"], 'decimal="."', [1234, 1.234]),
        (["01/02/2024"], "day_first", [pd.Timestamp("2024-02-01"), pd.Timestamp("2024-01-02")]),
        ([*map(str, range(20)), "1O"], 'Row 21 of the column "x" holds "1O"', ["0", 0]),
        (["1.5", "2.5", "3,5"], '"3,5"', ["1.5", 1.5]),
        (["13/01/2024", "01/13/2024"], "all alike", ["13/01/2024"]),
    ],
)
def test_a_doubt_is_refused_and_each_choice_settles_it(cells, words, readings):
    with pytest.raises(cp.AmbiguousFile, match=words) as refusal:
        column(*cells)
    assert [column(*cells, **options)[0] for options in refusal.value.choices.values()] == readings


@pytest.mark.parametrize("save", [lambda table: table.to_csv(index=False), pd.DataFrame.to_parquet])
def test_kinds_and_missing_codes(save):
    source = pd.DataFrame({"id": ["NA", "007", "7"], "days": [-1.0, 5, 6], "grade": [1, 2, 1], "job": ["?", "a", "b"]})
    table = read(save(source), kinds={"id": "text", "grade": "category"}, missing={"days": -1, "job": ["?"]})
    assert table["id"].tolist() == ["NA", "007", "7"]
    assert table["grade"].cat.categories.tolist() == ["1", "2"]
    assert table.isna().sum().tolist() == [0, 1, 0, 1]
    assert read(save(source), missing=-1)["days"].isna().tolist() == [True, False, False]


def test_kinds_can_be_changed_after_reading():
    table = pd.DataFrame({"zip": ["01", "02"], "day": [20240131, 20240201], "flag": [True, False]})
    changed = with_kinds(table, kinds={"zip": "number", "day": "date", "flag": "category"})
    assert changed.iloc[0].tolist() == [1, pd.Timestamp("2024-01-31"), "True"]
    assert table["zip"][0] == "01"


def test_sheets():
    book = workbook(first=[["a", "b"], [1, 2]], second=[["c", "d"], [3, 4]])
    assert '"second"' in read(book).attrs["notes"][0]
    assert read_header(io.BytesIO(book), sheet="second") == ["c", "d"]
    assert read(book, sheet="second").attrs["alternatives"] == {"sheet": ["second", "Sheet", "first"]}


@pytest.mark.parametrize(("town", "encoding"), [("Łódź", "cp1250"), ("Москва", "cp1251"), ("東京、大阪", "cp932")])
def test_another_alphabet_is_offered(town, encoding):
    contents = f"town,n\n{town},1\n".encode(encoding)
    try:
        offered = read(contents).attrs["alternatives"]["encoding"]
    except cp.AmbiguousFile as doubt:
        offered = [options["encoding"] for options in doubt.choices.values()]
    assert encoding in offered
    assert read(contents, encoding=encoding)["town"][0] == town


def test_numbers_that_could_be_a_spreadsheets_days_are_noted():
    contents = written([["joined", "income"], *([45_292 + day, 45_292 + 1_000 * day] for day in range(12))])
    (note,) = read(contents).attrs["notes"]
    assert note.startswith('"joined" was read as numbers')
    assert read(contents, kinds={"joined": "date"})["joined"][0] == pd.Timestamp("2024-01-01")


@pytest.mark.parametrize(
    ("contents", "options", "words"),
    [
        ("", {}, "empty"),
        ("a,b\n", {}, "no rows"),
        ("a,b\n1,2\n3,4,5\n6,7\n", {}, "Line 3 has 3 cells"),
        ("a,b,c\n1,2,3\n4,5,6\n7,8", {}, "cut off"),
        ('a,b\n1,"x\n2,y\n3,z\n', {}, "line 2.*never closed"),
        ("a,b\n1,x\n2,y\0z\n", {}, "Line 3 holds a NUL"),
        (workbook(data=[["a", "b"]]), {}, "no rows"),
        ('{"a": [1, 2]}', {}, "JSON"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81\x8d", {}, "not text"),
        (SAVED["gzip"][:-9], {}, "cut off"),
        (SAVED["parquet"][:-9], {}, "damaged"),
        (SAVED["workbook"][:-99], {}, "damaged"),
        (zipped(a=CLEAN, b=CLEAN), {}, "Unpack it"),
        (CLEAN, {"kinds": {"Spend": "text"}}, 'Did you mean "spend"'),
        (CLEAN, {"kinds": {"spend": "money"}}, "must be one of"),
        (CLEAN, {"kinds": {"name": "number"}}, "Ann, Jr."),
        (CLEAN, {"limits": cp.TableLimits(rows=2)}, "2 rows"),
        (SAVED["parquet"], {"limits": cp.TableLimits(columns=4)}, "4 columns"),
        (gzip.compress(b"a,b\n" * 500_000), {"limits": cp.TableLimits(megabytes=1)}, "1 MB unpacked"),
        (workbook(data=[*ROWS, *[[]] * 9_000, {16_000: "stray"}]), {}, "stray cells"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_refusals_name_the_cause(contents, options, words):
    with pytest.raises(cp.CausalPrismError, match=words):
        read(contents, **options)


def test_a_file_that_is_not_there(tmp_path):
    with pytest.raises(cp.CausalPrismError, match="No such file"):
        cp.read_table(tmp_path / "gone.csv")


@given(st.lists(st.floats(-1e12, 1e12), min_size=1, max_size=8), st.sampled_from([",.", ".,", " ,"]))
def test_grouped_numbers_come_back(values, marks):
    cells = [f"{value:,.2f}".translate(str.maketrans(",.", marks)) for value in values]
    assert column(*cells, separator=";").tolist() == [float(f"{value:.2f}") for value in values]


@given(st.lists(st.sampled_from([*',;\t "\n\r#-.%/', "1", "007", "a", "NA", "é", "1/2/2024", "\0"]), max_size=30))
def test_any_text_is_read_or_refused(pieces):
    with suppress(cp.CausalPrismError):
        assert read("".join(pieces)).columns.is_unique
