"""Whether a column of text holds numbers, dates, yes and no, or labels."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from causalprism_dash.data import dates, numbers
from causalprism_dash.data.kinds import yes_or_no
from causalprism_dash.data.options import AmbiguousFile
from causalprism_dash.errors import CausalPrismError, listing

#: Missing in any column, short of ids and codes.
BLANKS = ["NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "#N/A", "#NV", "\\N", "NaT"]
#: Missing among numbers, dates and yes/no, but a label among labels.
GAPS = r"(?i:n[./]?a\.?|nan|nat|null|none|nil|missing|unknown|<na>|\\N|#[A-Z/0]+[!?]?|[-–—.?]{1,3})"
ID_NAME = re.compile(r"(?i:(^|[\W_])(id|case|key|code)$|^(case|customer|user|patient)id$|concept:name$)|[a-z]I[dD]$")
PROBE = 500
EXACT_DIGITS = 15
SPREADSHEET_DAY_0 = pd.Timestamp("1899-12-30")
#: A column of numbers or dates with no more than this many other spellings has mistakes, and is not a set of labels.
MOST_STRAYS = 3
FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
TYPED = FULL_WIDTH | str.maketrans("‘’“”–—", "''\"\"--")
#: A spreadsheet's numbers for the days from 1990 to 2039, and how many different ones make a column look like dates.
DAY_NUMBERS, LEAST_DAYS = (32_874, 51_135), 10


@dataclass(frozen=True)
class Habits:
    """How a file writes its values: what the caller said, and what its columns show."""

    decimal: str | None = None
    day_first: bool | None = None
    separator: str = ""
    marks: set[str] = field(default_factory=set)
    orders: set[bool] = field(default_factory=set)
    writes_na: bool = False


def probe(cells: pa.ChunkedArray) -> pd.Series:
    """The first few different values."""
    return pd.Series(cells.slice(0, PROBE * 20).drop_null().slice(0, PROBE).unique(), dtype="str")


def find_habits(columns: list[pa.ChunkedArray], decimal: str | None, day_first: bool | None, separator: str) -> Habits:
    """Pool the evidence of the columns that are all numbers or all dates, for those that have none of their own."""
    samples = [probe(cells) for cells in columns if pa.types.is_string(cells.type)]
    if not samples:
        return Habits(decimal, day_first, separator)
    values = pd.concat(samples, keys=range(len(samples)))
    filled = values[~values.str.fullmatch(GAPS)]
    is_number = filled.str.fullmatch("|".join(numbers.SPELLINGS.values())).groupby(level=0).transform("all")
    marks = numbers.certain_marks(filled[is_number])
    if separator and len(samples) < len(columns):
        marks.add(".")  # Those that are no longer text had decimal points.
    orders = dates.evident_orders(filled[~is_number].reset_index(drop=True))
    with_na = values.index.get_level_values(0)[values == "NA"]
    writes_na = bool(is_number[is_number.index.get_level_values(0).isin(with_na)].any())
    return Habits(decimal, day_first, separator, marks, orders, writes_na)


def read_column(name: str, cells: pa.ChunkedArray, kind: str | None, habits: Habits, notes: list[str]) -> pd.Series:
    """A column of the stated ``kind``, or else of the kind that its values show."""
    if kind in ("text", "category"):
        return pd.Series(cells.cast(pa.string()), dtype="str").astype("str" if kind == "text" else "category")
    if kind in (None, "number") and (plain := _plain_numbers(cells, habits)) is not None:
        return plain
    encoded = cells.cast(pa.large_string()).combine_chunks().dictionary_encode()
    codes = encoded.indices.fill_null(-1).to_numpy()
    levels = pd.Series(encoded.dictionary, dtype="str", name=name)
    if not levels.str.isascii().all():
        levels = levels.str.normalize("NFC").str.replace("\u00a0", " ")
    filled = levels[~levels.str.fullmatch(GAPS)]
    values = None
    has_digits = re.search(r"\d", "".join(filled.iloc[:PROBE].tolist()))
    possible = [kind] if kind else ["number", "date"] if has_digits else ["yes/no"]
    for each, read in {"number": _numbers, "yes/no": _yes_no, "date": _dates}.items():
        if values is None and each in possible and len(filled):
            values = _checked(read(filled, kind is not None, habits), filled, codes, each, kind is not None)
    if values is None:
        values = _labels(levels, codes, habits, notes)
    column = pd.Series(values.reindex(levels.index).array.take(codes, allow_fill=True))
    if column.isna().all():
        return pd.Series(np.nan, column.index)
    if column.dtype == "boolean" and not column.hasnans:
        return column.astype(bool)
    return _whole(column) if column.dtype.kind == "f" else column


def could_be_days(name: str, column: pd.Series) -> bool:
    """Whether numbers might be dates whose format a spreadsheet has lost."""
    if column.dtype.kind not in "if" or ID_NAME.search(name):
        return False
    parts = (column.iloc[:PROBE], column)
    return all(part.dropna().between(*DAY_NUMBERS).all() for part in parts) and parts[0].nunique() >= LEAST_DAYS


def _whole(column: pd.Series) -> pd.Series:
    values = column.to_numpy(float)
    is_whole = all((part == np.round(part)).all() for part in (values[:PROBE], values))
    return pd.Series(values.astype(np.int64)) if is_whole and np.abs(values).max() < 10.0**EXACT_DIGITS else column


def _plain_numbers(cells: pa.ChunkedArray, habits: Habits) -> pd.Series | None:
    """The quick way, for numbers written as a program writes them."""
    if not pa.types.is_string(cells.type):
        return _whole(cells.to_pandas())
    first = cells.slice(0, PROBE)
    with suppress(pa.ArrowInvalid):
        first.cast(pa.float64())
        if not pc.any(pc.match_substring(first, ".")).as_py():
            if _has_codes(cells, EXACT_DIGITS if cells.null_count else 18):
                return None
            return pd.Series(cells.cast(pa.int64()).to_numpy())
        is_usual = habits.decimal is None and habits.marks == {"."}
        if habits.decimal == "." or is_usual or numbers.certain_marks(probe(cells)) == {"."}:
            return _whole(cells.cast(pa.float64()).to_pandas())
    return None


def _has_codes(cells: pa.ChunkedArray, most_digits: int) -> bool:
    """Whether some cell has a leading zero, or too many digits to be held exactly."""
    length = pc.binary_length(cells)
    padded = pc.and_(pc.starts_with(cells, "0"), pc.greater(length, 1))
    return bool(pc.any(padded).as_py()) or (pc.max(length).as_py() or 0) > most_digits


def _numbers(filled: pd.Series, stated: bool, habits: Habits) -> pd.Series | None:
    if not stated:
        first = numbers.bare_numbers(filled.iloc[:PROBE])
        if first.str.fullmatch("|".join(numbers.SPELLINGS.values())).mean() < 0.5:
            return None
        is_code = filled.str.fullmatch(rf"0\d+|\+\d{{9,}}|\d{{{EXACT_DIGITS + 1},}}")
        if is_code.any() and not filled.str.contains(r"\d[.,]\d").any():
            return None
    bare = numbers.bare_numbers(filled)
    own = numbers.certain_marks(bare) if habits.decimal else set()
    mark = next(iter(own)) if len(own) == 1 else habits.decimal
    mark = mark or numbers.choose_mark(str(filled.name), bare, habits.marks, habits.separator)
    return pd.Series(numbers.to_numbers(filled, bare, mark), filled.index)


def _yes_no(filled: pd.Series, stated: bool, habits: Habits) -> pd.Series | None:
    """True and false become booleans. Other words keep their spelling, by which users name the treated arm."""
    if stated or filled.str.lower().isin(["true", "false", "wahr", "falsch", "vrai", "faux"]).all():
        return filled.str.replace(r"^([01])[.,]0+$", r"\1", regex=True).map(yes_or_no).astype("boolean")
    return None


def _dates(filled: pd.Series, stated: bool, habits: Habits) -> pd.Series | None:
    if stated and filled.str.fullmatch(r"\d{5}(\.\d+)?").all():
        return (SPREADSHEET_DAY_0 + pd.to_timedelta(filled.astype(float), unit="D")).dt.round("s").dt.as_unit("us")
    if stated:
        filled = filled.str.replace(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", regex=True)
    elif dates.date_share(filled.iloc[:PROBE]) < 0.5:
        return None
    return dates.to_dates(dates.iso_dates(filled, habits.day_first, habits.orders)).set_axis(filled.index)


def _checked(
    values: pd.Series | None, filled: pd.Series, codes: np.ndarray, kind: str, stated: bool
) -> pd.Series | None:
    """The values if all were read, None if the column is one of labels after all, and an error for a few strays."""
    if values is None or not values.hasnans:
        return values
    name, strays = str(filled.name), filled[values.isna()]
    are_measures = kind == "date" or (kind == "number" and (values % 1 > 0).any())
    are_few = len(strays) <= min(MOST_STRAYS, len(filled) / (3 if are_measures else 10))
    are_mixed = kind == "number" and numbers.bare_numbers(strays).str.fullmatch(r"-?[\d.,]*\d[.,]\d+|-?\d+").all()
    if not (stated or ((are_few or are_mixed) and not ID_NAME.search(name))):
        return None
    wanted = "yes or no" if kind == "yes/no" else f"a {kind} like the others"
    row = np.argmax(codes == strays.index[0]) + 1
    cause = f'Row {row:,} of the column "{name}" holds "{strays.iloc[0]}", which is not {wanted}.'
    if stated and len(strays) > MOST_STRAYS:
        raise CausalPrismError(f"{cause} Nor are {listing(strays.iloc[1:], 3)}. Correct them, or choose another kind.")
    choices = {f'Keep "{name}" as text': {"kinds": {name: "text"}}}
    if len(strays) <= MOST_STRAYS:
        choices[f"Take {listing(strays)} as missing"] = {"missing": {name: strays.tolist()}}
    raise AmbiguousFile(f"{cause} Correct it, list it under missing=, or give the column the kind text.", choices)


def _labels(levels: pd.Series, codes: np.ndarray, habits: Habits, notes: list[str]) -> pd.Series:
    """Labels without the words for missing, and with one spelling for those that differ only in how they were typed."""
    if ID_NAME.search(str(levels.name)):
        return levels
    labels = levels[~levels.isin(BLANKS)]
    filled = labels[~labels.str.fullmatch(GAPS)]
    is_yes_no = 1 < len(filled) < 20 and {yes_or_no(label) for label in filled} == {True, False}
    if is_yes_no:
        labels = labels[~labels.str.fullmatch(r"\W+|#.*")]
    elif len(labels) and labels.str.fullmatch("[A-Z]{2,5}").all() and not habits.writes_na:
        labels = levels[~levels.isin(BLANKS) | (levels == "NA")]  # North America, or Namibia
    if len(labels) > PROBE or len(set(map(_plainest, labels.tolist()))) == len(labels):
        return labels
    counts = np.bincount(codes[codes >= 0], minlength=len(levels))[labels.index]
    ranked = labels.iloc[np.argsort(-counts, kind="stable")]
    # Short codes such as "Aa" and "AA" may well mean different things.
    keys = ranked.map(_plainest) if is_yes_no or ranked.str.len().max() > 3 else ranked
    merged = ranked.groupby(keys).transform("first")
    if (changed := ranked[merged != ranked]).size:
        notes.append(f'In "{levels.name}", {listing(changed, 3)} joined the same label in its commoner spelling.')
    return merged


def _plainest(label: str) -> str:
    """A label apart from its letter case, full-width letters, curly quotes, long dashes and a word's closing period."""
    return re.sub(r"(?<=[^\W\d]{2})\.$", "", " ".join(label.translate(TYPED).lower().split()))
