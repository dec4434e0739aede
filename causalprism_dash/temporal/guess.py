"""A first guess at which column is what, for a form that the user then checks."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from causalprism_dash.data.kinds import column_kind
from causalprism_dash.events.names import looks_like_log, usual_column

SAMPLE_ROWS = 50_000
TIME_WORDS = {"time", "t", "step", "day", "week", "month", "year", "hour", "minute", "period"}


def guess_roles(table: pd.DataFrame) -> dict[str, Any]:
    """Arguments for ``find_temporal_causes``."""
    names = list(map(str, table.columns))
    if looks_like_log(table):
        roles = {"series": "case", "event": "activity", "time": "time"}
        return {option: usual_column(role, names) for option, role in roles.items()}
    sample = table.iloc[:SAMPLE_ROWS].set_axis(names, axis=1).loc[:, lambda frame: ~frame.columns.duplicated()]
    kinds = {name: column_kind(sample[name]) for name in sample}
    dates = [name for name, kind in kinds.items() if kind == "date"]
    time = next(iter(dates or [name for name in kinds if name.casefold() in TIME_WORDS]), None)
    others = [name for name in kinds if name != time and not sample[name].isna().any()]
    return {"time": time, "series": next((name for name in others if _tells_apart(sample, name, time)), None)}


def _tells_apart(sample: pd.DataFrame, name: str, time: str | None) -> bool:
    """Whether a column makes repeated times unique or, without times, comes in one unbroken run for each label."""
    codes, labels = pd.factorize(sample[name])
    if not 1 < len(labels) <= len(sample) / 3:
        return False
    if time is not None and sample[time].duplicated().mean() > 0.3:
        return sample.duplicated([name, time]).mean() < 0.01
    return column_kind(sample[name]) != "yes/no" and np.count_nonzero(np.diff(codes)) == len(labels) - 1
