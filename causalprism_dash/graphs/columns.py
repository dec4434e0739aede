"""Which of a table's columns a search uses when the user names none, and which deserve a second look."""

from __future__ import annotations

from collections.abc import Collection

import pandas as pd
from pandas.api import types

from causalprism_dash.data.names import OUTCOME_PREFIX
from causalprism_dash.errors import listing
from causalprism_dash.graphs.variables import MOST_VARIABLES, SPARE_ROWS, complete_rows, formulas, why_unusable

FEWEST_ROWS_OF_AN_ID = 30
#: A suggestion keeps at least this share of the rows complete.
COMPLETE_SHARE = 0.7
FEWEST_VALUES_OF_A_MEASUREMENT = 20


def usable_columns(table: pd.DataFrame) -> tuple[list[str], list[str]]:
    """The columns that can be variables, and a note on each of the others."""
    return _sorted_out(table, {name: why_unusable(column) or _numbers_rows(column) for name, column in table.items()})


def suggest_columns(
    table: pd.DataFrame, wanted: Collection[str] = (), most: int = MOST_VARIABLES
) -> tuple[list[str], list[str]]:
    """Usable columns that also go together: none costs many rows, and none is a formula of others.

    The ``wanted`` columns, and a case table's treatment and outcomes, are the last to go. Where there are too many,
    those that are least correlated with these go first.
    """
    usable, notes = usable_columns(table)
    first = {*wanted, *(name for tier in case_tiers(table)[1:] for name in tier)}
    present, complete = table[usable].notna(), pd.Series(True, table.index)
    kept: list[str] = []
    reasons: dict[str, str | None] = {}
    for name in sorted(usable, key=lambda name: (name not in wanted, name not in first, -present[name].sum(), name)):
        remaining = complete & present[name]
        possible = present[kept[0]].sum() if kept else len(table)
        if name not in wanted and remaining.sum() < COMPLETE_SHARE * possible:
            reasons[name] = f"it is missing in {(~present[name]).sum():,} of {len(table):,} rows"
        else:
            kept, complete = [*kept, name], remaining
    rows = table[complete.to_numpy()]
    reasons |= {name: "it never varies in the complete rows" for name in kept if rows[name].nunique() < 2}
    room = (len(rows) - SPARE_ROWS) // 2
    kept = _by_relevance(rows[[name for name in kept if name not in reasons]], first)
    for place, name in enumerate(kept):
        room -= 1 if types.is_numeric_dtype(rows[name]) else rows[name].nunique() - 1
        if place >= most or (room < 0 and place > 1):
            reasons[name] = "there are too many columns, and others matter more"
    if len(kept := [name for name in kept if name not in reasons]) > 1:
        for name, group in formulas(complete_rows(rows, kept), kept).items():
            reasons[name] = "it follows exactly from " + ", ".join(f'"{other}"' for other in group if other != name)
    names, more = _sorted_out(table[usable], reasons)
    return names, notes + more


def case_tiers(table: pd.DataFrame) -> list[list[str]]:
    """The order in time of a case table's columns: features, treatment, outcomes. Any other table has none."""
    outcomes = [name for name in table.columns if name.startswith(OUTCOME_PREFIX)]
    if not outcomes or "treated" not in table.columns:
        return []
    return [[name for name in table.columns if name != "treated" and name not in outcomes], ["treated"], outcomes]


def doubtful_zeros(table: pd.DataFrame) -> list[str]:
    """A note, if some measurements hold zeros that lie over a standard deviation below all their other values."""

    def is_doubtful(column: pd.Series) -> bool:
        others = column[column != 0].dropna()
        is_measured = (column == 0).any() and others.nunique() >= FEWEST_VALUES_OF_A_MEASUREMENT
        return bool(is_measured and others.min() > others.std())

    names = [name for name, column in table.select_dtypes(["integer", "floating"]).items() if is_doubtful(column)]
    advice = 'If it means "not measured", read the file with 0 as a missing value there, or it will bend the edges.'
    return [f"In {listing(names)}, 0 lies far below every other value. {advice}"] if names else []


def _by_relevance(rows: pd.DataFrame, first: Collection[str]) -> list[str]:
    numbers = pd.get_dummies(rows.set_axis(list(map(str, range(rows.shape[1]))), axis=1), dtype=float).astype(float)
    owners = rows.columns[[int(name.partition("_")[0]) for name in numbers.columns]]
    standard = ((numbers - numbers.mean()) / numbers.std()).fillna(0)
    shared = (standard.T @ standard.loc[:, owners.isin(first)]).abs().max(axis=1).fillna(0).groupby(owners).max()
    return sorted(rows.columns, key=lambda name: (name not in first, -float(f"{shared[name]:.8g}"), name))


def _sorted_out(table: pd.DataFrame, reasons: dict[str, str | None]) -> tuple[list[str], list[str]]:
    notes = [f'"{name}" is left out: {reason}.' for name, reason in reasons.items() if reason]
    return [name for name in table.columns if not reasons.get(name)], notes


def _numbers_rows(column: pd.Series) -> str | None:
    if len(column) < FEWEST_ROWS_OF_AN_ID or not types.is_integer_dtype(column) or not column.is_unique:
        return None
    consecutive = int(column.max()) - int(column.min()) + 1 == len(column)
    return "it only numbers the rows" if consecutive or column.is_monotonic_increasing else None
