"""What kind of values a column holds."""

from __future__ import annotations

from typing import Literal

import numpy as np
import pandas as pd
from pandas.api import types

Kind = Literal["number", "yes/no", "category", "date", "text"]

YES_NO_WORDS = {
    **dict.fromkeys(["yes", "y", "true", "t", "1", "ja", "oui", "sí", "si", "wahr", "vrai"], True),
    **dict.fromkeys(["no", "n", "false", "f", "0", "nein", "non", "falsch", "faux"], False),
}
MOST_ROWS_PER_FREE_TEXT = 2


def yes_or_no(value: object) -> bool | None:
    """True or False where one value spells it (1, 0.0, "Yes", "FALSE"), else None."""
    if isinstance(value, str):
        return YES_NO_WORDS.get(value.strip().casefold())
    return bool(value) if isinstance(value, int | float | np.number | np.bool_) and value in (0, 1) else None


def as_yes_no(column: pd.Series) -> np.ndarray | None:
    """The column as 1.0, 0.0 and NaN where every value spells yes or no, else None."""
    if any(yes_or_no(value) is None for value in column.iloc[:50].dropna()):
        return None
    codes, levels = pd.factorize(column)
    meanings = [yes_or_no(level) for level in levels[: 4 * len(YES_NO_WORDS)]]
    if not meanings or None in meanings or len(meanings) < len(levels):
        return None
    # One word alone, such as "F" in a table of women, is a label and not a "no".
    if len(set(meanings)) == 1 and isinstance(levels[0], str):
        return None
    return np.array([*meanings, np.nan], dtype=float)[codes]


def is_measurable(column: pd.Series) -> bool:
    """Whether a column can be an outcome, a cost or an objective."""
    return column_kind(column) in ("number", "yes/no")


def level_text(level: object) -> str:
    """A level as people read it, with booleans as yes and no."""
    return ("yes" if level else "no") if isinstance(level, bool | np.bool_) else str(level)


def column_kind(column: pd.Series) -> Kind:
    """The kind of a column. Labels that seldom repeat, such as names or comments, are text."""
    if types.is_datetime64_any_dtype(column):
        return "date"
    if as_yes_no(column) is not None:
        return "yes/no"
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "category"
    if types.is_numeric_dtype(column) or types.is_timedelta64_dtype(column):
        return "number"
    if types.is_object_dtype(column):
        held = types.infer_dtype(column, skipna=True)
        if held in ("integer", "floating", "mixed-integer-float", "decimal"):
            return "number"
        if held in ("date", "datetime", "datetime64"):
            return "date"
    levels = column.nunique()
    return "text" if levels > 20 and levels * MOST_ROWS_PER_FREE_TEXT > column.count() else "category"
