"""What the role picker and the data preview say about a column."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from causalprism_dash.data.kinds import column_kind

MOST_LEVELS = 60
MOST_LEVEL_CHARACTERS = 500


def commonest_levels(column: pd.Series) -> list[dict[str, Any]]:
    counts = column.value_counts().head(MOST_LEVELS).items()
    return [{"value": value, "rows": rows} for value, rows in counts if len(str(value)) <= MOST_LEVEL_CHARACTERS]


def column_facts(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Each column's name, kind, share of missing values and count of distinct ones, with its range if it has one."""
    return [_facts(str(name), column) for name, column in table.items()]


def _facts(name: str, column: pd.Series) -> dict[str, Any]:
    kind, known = column_kind(column), column.count()
    facts = {"name": name, "kind": kind, "missing": 1 - known / max(len(column), 1)}
    if kind == "date" and known:
        days = pd.to_datetime(column, utc=True).quantile([0, 0.5, 1], interpolation="lower").dt.strftime("%Y-%m-%d")
        return facts | dict(zip(("low", "middle", "high"), days, strict=True))
    if kind == "number" and known and pd.api.types.is_numeric_dtype(column):
        values = column.dropna().to_numpy(float)
        few = np.unique(values[:: 1 + len(values) // 20_000])
        low, middle, high = values.min(), np.quantile(values, 0.5, method="lower"), values.max()
        facts |= {"low": low, "middle": middle, "high": high}
        if len(few) > MOST_LEVELS:
            return facts
    return facts | {"distinct": column.nunique()}
