"""How a condition is written: as rule text, in plain words and as SQL."""

from __future__ import annotations

import json
import re

import pandas as pd

from causalprism_dash.rules.conditions import Among, Bound, Condition, Interval, Value

KEYWORDS = frozenset({"and", "or", "not", "in", "is", "missing", "between", "true", "false", "everyone"})
WORD = r"[^\W\d][\w.]*"


def as_text(condition: Condition) -> str:
    """The condition in the rule language."""
    name = name_as_text(condition.column)
    if _is_unlimited(condition):
        test = f"{name} is not missing"
    elif isinstance(condition, Interval):
        test = _range_as_text(name, condition)
    elif len(condition.values) == 1:
        test = f"{name} {'!=' if condition.negated else '=='} {_value_as_text(condition.values[0])}"
    elif condition.values or not condition.missing:
        test = (
            f"{name} {'not in' if condition.negated else 'in'} {{{', '.join(map(_value_as_text, condition.values))}}}"
        )
    else:
        return f"{name} is missing"
    return f"({test} or {name} is missing)" if condition.missing else test


def name_as_text(column: str) -> str:
    """A column's name, in backticks unless it is a plain word."""
    if re.fullmatch(WORD, column) and column.casefold() not in KEYWORDS:
        return column
    return "`" + column.replace("`", "``") + "`"


def as_words(condition: Condition) -> str:
    """The condition as people would say it."""
    if _is_unlimited(condition):
        options = ["known"]
    elif isinstance(condition, Interval):
        options = [_range_as_words(condition)]
    else:
        options = [_value_as_words(value) for value in condition.values]
        if condition.negated:
            options = [("not " if len(options) == 1 else "neither ") + " nor ".join(options)]
    *others, last = (options + ["missing"] * condition.missing) or ["nothing"]
    return f"{condition.column} is {', '.join(others)}{' or ' if others else ''}{last}"


def as_sql(condition: Condition) -> str:
    """The condition in standard SQL, with names and text quoted."""
    name = '"' + condition.column.replace('"', '""') + '"'
    if _is_unlimited(condition):
        test = f"{name} IS NOT NULL"
    elif isinstance(condition, Interval):
        test = " AND ".join(f"{name} {sign} {_value_as_sql(bound)}" for sign, bound in _limits(condition))
    elif condition.values:
        test = f"{name} {'NOT IN' if condition.negated else 'IN'} ({', '.join(map(_value_as_sql, condition.values))})"
    else:
        return f"{name} IS NULL" if condition.missing else "1 = 0"
    return f"({test} OR {name} IS NULL)" if condition.missing else test


def _is_unlimited(condition: Condition) -> bool:
    if isinstance(condition, Among):
        return condition.negated and not condition.values
    return condition.low is None and condition.high is None


def _limits(interval: Interval) -> list[tuple[str, Bound]]:
    sides = [
        (">=" if interval.low_closed else ">", interval.low),
        ("<=" if interval.high_closed else "<", interval.high),
    ]
    return [(sign, bound) for sign, bound in sides if bound is not None]


def _range_as_text(name: str, interval: Interval) -> str:
    *lower, (sign, bound) = _limits(interval)
    start = "".join(f"{_value_as_text(low)} {above.replace('>', '<')} " for above, low in lower)
    return f"{start}{name} {sign} {_value_as_text(bound)}"


def _range_as_words(interval: Interval) -> str:
    numbers = {">": "over", ">=": "at least", "<": "under", "<=": "at most"}
    dates = {">": "after", ">=": "on or after", "<": "before", "<=": "on or before"}
    return " and ".join(
        f"{(dates if isinstance(bound, pd.Timestamp) else numbers)[sign]} {_value_as_words(bound)}"
        for sign, bound in _limits(interval)
    )


def _value_as_text(value: Value) -> str:
    if isinstance(value, pd.Timestamp):
        return value.isoformat().removesuffix("T00:00:00")
    return json.dumps(value, ensure_ascii=False).removesuffix(".0")


def _value_as_words(value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, pd.Timestamp):
        return _value_as_text(value).replace("T", " ")
    # Years read better without a thousands separator.
    return value if isinstance(value, str) else f"{value:,.12g}" if abs(value) >= 10_000 else f"{value:.12g}"


def _value_as_sql(value: Value) -> str:
    if isinstance(value, str | pd.Timestamp):
        return "'" + _value_as_words(value).replace("'", "''") + "'"
    return _value_as_text(value).upper()
