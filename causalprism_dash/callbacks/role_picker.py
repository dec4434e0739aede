"""What the RolePicker asks of the server."""

from __future__ import annotations

from typing import Any

import pandas as pd

from causalprism_dash.data.kinds import column_kind
from causalprism_dash.workspace.desk import Desk

MOST_LEVELS = 20
MOST_LABEL_CHARACTERS = 200


def column_profiles(desk: Desk, table: str) -> list[dict[str, Any]]:
    """Each column's name, kind, share of missing values and count of distinct ones, with its levels if they are few."""
    frame = desk.load(table, "table")
    return desk.derived(table, "profiles", lambda: [_profile(str(name), column) for name, column in frame.items()])


def _profile(name: str, column: pd.Series) -> dict[str, Any]:
    kind, counts = column_kind(column), column.value_counts(sort=False)
    profile = {"name": name, "kind": kind, "missing": 1 - counts.sum() / max(len(column), 1), "distinct": len(counts)}
    if kind == "number" and pd.api.types.is_numeric_dtype(column) and len(counts):
        profile |= {"low": float(column.min()), "middle": float(column.median()), "high": float(column.max())}
    return profile
