"""The treatment and the outcome as numbers, from a column or a rule."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from causalprism_dash.data.kinds import as_yes_no, column_kind, level_text
from causalprism_dash.errors import CausalPrismError, listing, require_columns
from causalprism_dash.rules.conditions import Among, as_numbers
from causalprism_dash.rules.rule import Rule
from causalprism_dash.rules.spelling import name_as_text

CONTROL_WORDS = frozenset({"control", "ctrl", "placebo", "untreated", "not treated", "unexposed", "none", "holdout"})
RULE_SIGNS = re.compile(r"[<>=≤≥≠]|\s(in|is|between)\s", re.IGNORECASE)


class Arms(NamedTuple):
    """``values`` is 1 for treated, 0 for control, and NaN for missing or another arm."""

    values: np.ndarray
    treated_label: str
    control_label: str
    other_arms: int = 0


class Outcome(NamedTuple):
    values: np.ndarray
    yes_no: bool


def role_columns(table: pd.DataFrame, role: str) -> tuple[str, ...]:
    """The columns that a treatment or an outcome is made of."""
    rule = _as_rule(table, role)
    return (role,) if rule is None else rule.columns


def read_arms(table: pd.DataFrame, treatment: str, treated: Any, control: Any) -> Arms:
    """Who was treated. Where the column does not say so itself, the error shows how to choose."""
    rule = _as_rule(table, treatment)
    if rule is not None:
        if treated is not None or control is not None:
            raise CausalPrismError(f'The rule "{rule}" already says who is treated. Leave out treated and control.')
        return Arms(_rule_values(table, rule), str(rule), f"not ({rule})")
    column = _one_spelling(table[treatment])
    levels = sorted(column.dropna().unique().tolist(), key=lambda level: (isinstance(level, str), level))
    if len(levels) < 2:
        held = f"only {listing(levels)}" if levels else "no values"
        raise CausalPrismError(f'The treatment "{treatment}" holds {held}. It needs treated and control rows.')
    if treated is None and control is None:
        control = _obvious_control(column, levels)
    if (treated is None and control is None) or (len(levels) > 2 and None in (treated, control)):
        raise _choose_levels(column, levels)
    in_treated, in_control = (_rows_at(column, levels, choice) for choice in (treated, control))
    known = column.notna().to_numpy()
    in_treated = known & ~in_control if treated is None else in_treated
    in_control = known & ~in_treated if control is None else in_control
    if (in_treated & in_control).any():
        raise CausalPrismError(f'"{column[in_treated & in_control].iloc[0]}" is both treated and control. Choose one.')
    labels = (" or ".join(map(_label, column[rows].unique())) for rows in (in_treated, in_control))
    values = np.select([in_treated, in_control], [1.0, 0.0], np.nan)
    return Arms(values, next(labels), next(labels), int((known & np.isnan(values)).sum()))


def read_outcome(table: pd.DataFrame, outcome: str) -> Outcome:
    """A numeric or yes/no outcome, with NaN where it is missing."""
    rule = _as_rule(table, outcome)
    if rule is not None:
        return Outcome(_rule_values(table, rule), True)
    column = table[outcome]
    if (answers := as_yes_no(column)) is not None:
        return Outcome(answers, True)
    if column_kind(column) != "number" and column.notna().any():
        levels = column.dropna().unique()
        odd = pd.Series(levels)[pd.to_numeric(pd.Series(levels, dtype=object), errors="coerce").isna()].tolist()
        example = Rule([Among(outcome, (str(levels[0]),))])
        raise CausalPrismError(
            f'The outcome "{outcome}" must be numbers or yes/no, but holds {listing(odd or levels, 5)}. '
            f"Correct those values, or define the outcome by a rule such as {example}."
        )
    values = as_numbers(column)
    if np.isinf(values).any():
        row = table.index[np.isinf(values).argmax()]
        raise CausalPrismError(f'The outcome "{outcome}" is infinite in row {row}. Correct or empty that cell.')
    return Outcome(values, False)


def _as_rule(table: pd.DataFrame, role: str) -> Rule | None:
    if role in table.columns or not RULE_SIGNS.search(role):
        require_columns([role], table.columns)
        return None
    return Rule.parse(role)


def _rule_values(table: pd.DataFrame, rule: Rule) -> np.ndarray:
    """An empty cell leaves the answer unknown, unless the rule speaks of it or another condition already fails."""
    fails = np.zeros(len(table), dtype=bool)
    covered = rule.covers(table)
    for condition in rule.conditions:
        column = table[condition.column]
        asks_if_known = condition == Among(condition.column, negated=True)
        fails |= ~condition.covers(column) & (column.notna().to_numpy() | asks_if_known)
    return np.select([covered, fails], [1.0, 0.0], np.nan)


def _one_spelling(column: pd.Series) -> pd.Series:
    """Give "Yes", "YES" and "y" one spelling, and likewise "Drug" and "drug "."""
    codes, levels = pd.factorize(column)
    meanings = as_yes_no(pd.Series(levels))
    if meanings is None and pd.api.types.is_numeric_dtype(levels):
        return column
    keys = pd.Series([_folded(level) for level in levels] if meanings is None else meanings)
    first = pd.Series(levels, dtype=object).groupby(keys).transform("first")
    return pd.Series(np.array([*first, None], dtype=object)[codes], name=column.name).infer_objects()


def _obvious_control(column: pd.Series, levels: list[Any]) -> Any:
    if len(levels) > 2:
        return None
    if (meanings := as_yes_no(pd.Series(levels))) is not None:
        return levels[int(meanings.argmin())]
    if column_kind(column) == "number":
        return levels[0]
    named = [level for level in levels if _folded(level) in CONTROL_WORDS]
    return named[0] if len(named) == 1 else None


def _rows_at(column: pd.Series, levels: list[Any], choice: Any) -> np.ndarray:
    rows = np.zeros(len(column), dtype=bool)
    spellings = {_folded(level): level for level in levels}
    for value in () if choice is None else choice if isinstance(choice, tuple) else (choice,):
        found = Among(str(column.name), (spellings.get(_folded(value), value),)).covers(column)
        if not found.any():
            raise CausalPrismError(f'"{column.name}" never holds "{value}". Its levels are {listing(levels)}.')
        rows |= found
    return rows


def _choose_levels(column: pd.Series, levels: list[Any]) -> CausalPrismError:
    name = str(column.name)
    if column_kind(column) == "number":
        rule = f"{name_as_text(name)} > {levels[(len(levels) - 1) // 2]:g}"
    else:
        rule = str(Rule([Among(name, (levels[-1],))]))
    return CausalPrismError(
        f'The treatment "{name}" has {len(levels):,} levels: {listing(map(_label, levels))}. Say which two to compare, '
        f'as in treated="{_label(levels[-1])}" and control="{_label(levels[0])}" (--treated and --control on the '
        f"command line), or define the treatment by a rule such as {rule}."
    )


def _folded(level: object) -> str:
    return str(level).strip().casefold()


def _label(level: object) -> str:
    return str(level).removesuffix(".0") if isinstance(level, float) else level_text(level)
