"""Tables as files whose cells no spreadsheet takes for formulas."""

from __future__ import annotations

import re
from io import BytesIO

import pandas as pd
from pandas.api import types

from causalprism_dash.errors import CausalPrismError

# A plain signed number is harmless. Spreadsheets skip leading blanks, and take the full-width signs too.
FORMULA = re.compile(r"(?![+-]?\d+(\.\d+)?\Z)(\s*[=+\-@＝＋－＠]|[\t\r])")
MOST_SHEET_ROWS = 1_048_575


def table_file(name: str, frame: pd.DataFrame, index: bool = False) -> bytes:
    """A table as xlsx or CSV, by the name's suffix."""
    # Excel reads CSV as UTF-8 only after a byte order mark.
    return safe_xlsx(frame, index) if name.lower().endswith(".xlsx") else safe_csv(frame, index).encode("utf-8-sig")


def safe_csv(frame: pd.DataFrame, index: bool = False) -> str:
    """CSV in which text that starts like a formula has an apostrophe in front."""
    frame = frame.reset_index(allow_duplicates=True) if index else frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if not types.is_numeric_dtype(dtype) and not types.is_datetime64_any_dtype(dtype):
            frame.isetitem(position, frame.iloc[:, position].astype(object).map(_as_text))
    # With this line ending, a cell that holds either of its two characters is quoted.
    return frame.rename(columns=_as_text).to_csv(index=False, lineterminator="\r\n")


def safe_xlsx(frame: pd.DataFrame, index: bool = False) -> bytes:
    """A workbook in which all text is stored as text."""
    if len(frame) > MOST_SHEET_ROWS:
        raise CausalPrismError(f"A sheet holds {MOST_SHEET_ROWS:,} rows, and this has {len(frame):,}. Export CSV.")
    frame = frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if isinstance(dtype, pd.DatetimeTZDtype):
            frame.isetitem(position, frame.iloc[:, position].dt.tz_localize(None))
    workbook = BytesIO()
    with pd.ExcelWriter(workbook, engine="xlsxwriter") as writer:
        sheet = writer.book.add_worksheet("Sheet1")
        sheet.add_write_handler(str, lambda page, row, column, text, *rest: page.write_string(row, column, text, *rest))
        frame.to_excel(writer, sheet_name="Sheet1", index=index)
    return workbook.getvalue()


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value
