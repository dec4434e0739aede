"""Dates as people write them, to ISO 8601 and from there to instants."""

from __future__ import annotations

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from causalprism_dash.data.options import AmbiguousFile

#: How each month's name starts in English, German, French, Spanish and Dutch.
MONTHS = [
    "jan|ene|jän",
    "feb|fév|fev",
    "mar|mär|mrz|mrt|maa",
    "apr|avr|abr",
    "may|mai|mei",
    "jun|juin",
    "jul|juil",
    "aug|aoû|aou|ago",
    "sep",
    "oct|okt",
    "nov",
    "dec|dez|déc|dic",
]
MONTH = rf"(?P<month>(?:{'|'.join(MONTHS)})\pL*)\.?"
DAY, YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<year>\d{4}|\d\d)"
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
CLOCK = (
    r"(?:(?:t|,? +|,? at )(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.,]\d+)?))?"
    r"[ \x{202f}]?(?P<half>[ap]\.?m\.?)? ?(?P<zone>z|utc|gmt|(?:utc|gmt)?[-+]\d\d(?::?\d\d)?)?)?"
)
#: The last layout is the one whose day and month may be the other way round.
LAYOUTS = [
    r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?",
    rf"{DAY}(?:[-/ ]| de )?{MONTH}(?:[-/ ]|, | de )?{YEAR}",
    rf"{MONTH}[-/ ]{DAY},?[-/ ]{YEAR}",
    r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
    r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
    rf"(?P<day>\d\d?)[-/](?P<month>\d\d?)[-/]{YEAR}",
]
PATTERNS = [f"^{WEEKDAY}{layout}{CLOCK}$" for layout in LAYOUTS]
ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:?\d\d)?)?"
ZONE = r":\d\d(?:\.\d+)?(?:Z|[-+]\d\d(?::?\d\d)?)$"
#: Two-digit years from this one on are in the 1900s.
CENTURY_TURN = 50


def date_share(text: pd.Series) -> float:
    """The share of the values that have the shape of a date."""
    cells = pc.utf8_lower(pa.array(text))
    return sum(pc.sum(pc.match_substring_regex(cells, pattern)).as_py() or 0 for pattern in PATTERNS) / max(
        len(text), 1
    )


def evident_orders(text: pd.Series) -> set[bool]:
    """True if some date can only have its day first, and False if some date can only have its month first."""
    parts = _parts(text, PATTERNS[-1])
    return {first for first, part in {True: "day", False: "month"}.items() if (parts[part].astype(int) > 12).any()}


def iso_dates(text: pd.Series, day_first: bool | None = None, in_file: set[bool] | None = None) -> pd.Series:
    """Rewrite dates and times as ISO 8601, keeping their offsets. Other text stays as it is.

    Whether 01/02/2024 has its day first is settled by the column's other dates, else by ``day_first``, else by the
    orders found ``in_file``. If nothing settles it, this raises ``AmbiguousFile``.
    """
    iso = text.reset_index(drop=True)
    rest = iso[iso.notna() & ~iso.str.fullmatch(ISO)]
    for pattern in PATTERNS:
        parts = _parts(rest, pattern)
        if parts.empty:
            continue
        if pattern == PATTERNS[-1] and not _is_day_first(rest[parts.index], parts, day_first, in_file or set()):
            parts = parts.rename(columns={"day": "month", "month": "day"})
        iso[parts.index] = _spelt(parts)
        rest = rest.drop(parts.index)
    return iso.set_axis(text.index)


def to_dates(iso: pd.Series) -> pd.Series:
    """Instants, with NaT for what is no date. If any states a zone, all are given in UTC."""
    zoned = bool(iso.str.contains(ZONE).any())
    try:
        times = pa.array(iso).cast(pa.timestamp("us", "UTC" if zoned else None)).to_pandas()
    except pa.ArrowInvalid:
        times = pd.to_datetime(iso.where(iso.str.match(ISO)), format="ISO8601", errors="coerce", utc=zoned)
    return times.dt.as_unit("us")


def _parts(text: pd.Series, pattern: str) -> pd.DataFrame:
    found = pc.extract_regex(pc.utf8_lower(pa.array(text)), pattern)
    matches = pa.Table.from_struct_array(found.drop_null()).to_pandas()
    return matches.set_axis(text.index[found.is_valid().to_numpy(zero_copy_only=False)])


def _is_day_first(text: pd.Series, parts: pd.DataFrame, given: bool | None, in_file: set[bool]) -> bool:
    own = evident_orders(text)
    if len(own) == 2:
        day, month = (text[parts[part].astype(int) > 12].iloc[0] for part in ("day", "month"))
        raise AmbiguousFile(
            f'The column "{text.name}" has dates with the day first ("{day}") and with the month first ("{month}"). '
            "Write them all alike, best as 2024-01-31.",
            {f'Keep "{text.name}" as text': {"kinds": {text.name: "text"}}},
        )
    orders = own or ({given} if given is not None else in_file)
    unclear = text[parts["day"].astype(int) != parts["month"].astype(int)]
    if len(orders) == 1 or unclear.empty:
        return next(iter(orders), True)
    raise AmbiguousFile(
        f'In the column "{text.name}", the date "{unclear.iloc[0]}" could have its day or its month first. '
        "Give day_first=True or day_first=False, or write dates as 2024-01-31.",
        {"The day comes first": {"day_first": True}, "The month comes first": {"day_first": False}},
    )


def _spelt(parts: pd.DataFrame) -> pd.Series:
    year, month = parts["year"].astype(int), parts["month"]
    year = year.where(parts["year"].str.len() == 4, year + 2000 - 100 * (year >= CENTURY_TURN))
    for number, starts in enumerate(MONTHS, 1) if not month.str.isdigit().all() else ():
        month = month.str.replace(f"^(?:{starts}).*", str(number), regex=True)
    hour = parts["hour"].replace("", "0").astype(int)
    hour = hour.where(parts["half"] == "", hour % 12 + 12 * parts["half"].str.startswith("p"))
    zone = parts["zone"].str.replace("^(?:utc|gmt|z)$", "Z", regex=True).str.replace("utc|gmt", "", regex=True)
    date = year.astype("str").str.zfill(4) + "-" + month.str.zfill(2) + "-" + parts["day"].str.zfill(2)
    clock = hour.astype("str").str.zfill(2) + ":" + parts["minute"].str.zfill(2) + ":"
    return date + "T" + clock + parts["second"].str.replace(",", ".").str.zfill(2) + zone
