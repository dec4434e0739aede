"""Numbers as people write them: with either decimal mark, grouped thousands, a currency or a percent sign."""

from __future__ import annotations

import numpy as np
import pandas as pd

from causalprism_dash.data.options import AmbiguousFile

CURRENCY = r"[$€£¥₹]|US\$|R\$|USD|EUR|GBP|CHF"
GAP = "[ \u00a0\u202f\u2009'’]"
#: Digits in groups of three, or of two before the last as in India.
GROUPED = r"[1-9]\d{{0,2}}(?:{0}\d{{3}})+|[1-9]\d?(?:{0}\d\d)+{0}\d{{3}}"
SPELLINGS = {
    mark: rf"[-+]?(?:(?:\d+|{GROUPED.format(group)}|[1-9]\d{{0,2}}(?:{GAP}\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
    r"(?:[eE][-+]?\d{1,3})?|[-+]?(?i:inf|infinity)"
    for mark, group in {".": ",", ",": r"\."}.items()
}
#: What a separator suggests about "1.234" and "1,234" where nothing in the file settles it.
USUAL_MARK = {(",", "."): ".", (",", ","): ".", (";", "."): None, (";", ","): ","}


def bare_numbers(text: pd.Series) -> pd.Series:
    """The text without its currency or percent sign, and with a plain minus first."""
    if not text.str.contains(r"[^\d.,eE-]|.-$").any():
        return text
    text = text if text.str.isascii().all() else text.str.normalize("NFKC")
    units = text.str.replace(rf"^.*?({CURRENCY}).*$|^.*$", r"\1", regex=True)
    if units[units != ""].nunique() == 1:
        text = text.str.replace(f"{GAP}?(?:{CURRENCY}){GAP}?", "", n=1, regex=True)
    text = text.str.replace(f"{GAP}?%$", "", regex=True).str.replace("[−–]", "-", regex=True)
    return text.str.replace(r"^\(([^-]+)\)$|^([^-]+)-$", r"-\1\2", regex=True)


def certain_marks(bare: pd.Series) -> set[str]:
    """The decimal marks that some value can only be read with."""
    point, comma = (bare.str.fullmatch(SPELLINGS[mark]) for mark in ".,")
    return {mark for mark, only in {".": point & ~comma, ",": comma & ~point}.items() if only.any()}


def choose_mark(name: str, bare: pd.Series, in_file: set[str], separator: str) -> str:
    """The column's decimal mark: by its own values, else by the other columns, else by the separator."""
    own = certain_marks(bare)
    if len(own) == 2:
        return max(".,", key=lambda mark: bare.str.fullmatch(SPELLINGS[mark]).sum())
    unclear = bare[bare.str.contains("[.,]") & bare.str.fullmatch(SPELLINGS["."])]
    if own or unclear.empty:
        return next(iter(own), ".")
    if len(in_file) == 1:
        return next(iter(in_file))
    value = unclear.iloc[0]
    seen = "," if "," in value else "."
    usual = USUAL_MARK.get((separator, seen), "." if seen == "." else None)
    # Whoever writes 950 beside 1,200 is grouping: decimals would be 950,000 or else 1,2.
    if usual != "." and unclear.str.endswith("0").any() and bare.str.fullmatch(r"-?[1-9]\d{0,2}").any():
        return "." if seen == "," else ","
    if usual is None or in_file:
        small, large = value.replace(",", "."), value.replace(seen, "")
        point, comma = (small, large) if seen == "." else (large, small)
        raise AmbiguousFile(
            f'In the column "{name}", "{value}" could be {point} or {comma}. Give decimal="." or decimal=",".',
            {f'"{value}" is {point}': {"decimal": "."}, f'"{value}" is {comma}': {"decimal": ","}},
        )
    return usual


def to_numbers(text: pd.Series, bare: pd.Series, mark: str) -> np.ndarray:
    """Floats, with NaN for what is no number. Percentages become shares, unless only some values have the sign."""
    digits = bare.where(bare.str.fullmatch(SPELLINGS[mark].replace(r"\d", "[0-9]")))
    digits = digits.str.replace(f"{GAP}|[{',' if mark == '.' else '.'}]", "", regex=True).str.replace(",", ".")
    percent = text.str.endswith("%").to_numpy()
    values = digits.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
    if percent.sum() * 2 > len(text):
        return np.where(percent | (values == 0), np.round(values / 100, 15), np.nan)
    return np.where(percent, np.nan, values)
