"""A rule: the description of a subgroup."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from causalprism_dash.data.names import column_names
from causalprism_dash.errors import CausalPrismError, require_columns
from causalprism_dash.rules.conditions import Among, Condition, Interval
from causalprism_dash.rules.parser import parse_conditions
from causalprism_dash.rules.spelling import as_sql, as_text, as_words


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Rule:
    """Conditions that must all hold. ``str(rule)`` parses back to the same rule."""

    conditions: tuple[Condition, ...]

    def __init__(self, conditions: Iterable[Condition] = ()) -> None:
        joined: dict[tuple[str, type], Any] = {}
        for condition in conditions:
            key = condition.column, type(condition)
            joined[key] = joined[key].intersect(condition) if key in joined else condition
        object.__setattr__(self, "conditions", tuple(joined.values()))

    @classmethod
    def parse(cls, text: str) -> Rule:
        """Read text such as ``age > 30 and job in {"admin", "retired"}``."""
        return cls(parse_conditions(text))

    @classmethod
    def of(cls, rule: Rule | str | None) -> Rule:
        """A rule from itself or its text; None stands for everyone."""
        if rule is None or isinstance(rule, str):
            return cls.parse(rule or "")
        if not isinstance(rule, Rule):
            raise CausalPrismError(f'A rule is text such as "age > 30" or a Rule, not a {type(rule).__name__}.')
        return rule

    @classmethod
    def from_json(cls, text: str) -> Rule:
        """Read what ``to_json`` wrote."""
        try:
            rule = json.loads(text)["rule"]
        except (ValueError, KeyError, TypeError, RecursionError):
            raise CausalPrismError('A rule in JSON is an object with its text under "rule".') from None
        return cls.of(rule)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(condition.column for condition in self.conditions))

    @property
    def length(self) -> int:
        """The number of distinct columns."""
        return len(self.columns)

    def covers(self, table: pd.DataFrame) -> np.ndarray:
        """Which rows of ``table`` meet every condition. A missing value meets only a condition that says so."""
        names = column_names(table)
        require_columns(self.columns, names)
        covered = np.ones(len(table), dtype=bool)
        for condition in self.conditions:
            covered &= condition.covers(table.iloc[:, names.index(condition.column)])
        return covered

    def merge(self, other: Rule | str) -> Rule:
        """The narrowest rule that covers the rows of both, and so perhaps some more."""
        pairs = ((a, b) for a in self.conditions for b in Rule.of(other).conditions if a.column == b.column)
        return Rule(filter(None, (_enclose(a, b) for a, b in pairs)))

    def without(self, column: str) -> Rule:
        return Rule(condition for condition in self.conditions if condition.column != column)

    def words(self) -> str:
        """The rule as people would say it."""
        return ", and ".join(map(as_words, self.conditions)) or "everyone"

    def to_sql(self) -> str:
        """The body of a WHERE clause, in standard SQL."""
        return " AND ".join(map(as_sql, self.conditions)) or "1 = 1"

    def to_json(self) -> str:
        """The rule's text, and its conditions taken apart for other programs."""
        conditions = [{"type": type(part).__name__.lower(), **asdict(part)} for part in self.conditions]
        document = {"rule": str(self), "conditions": conditions}
        return json.dumps(document, ensure_ascii=False, default=pd.Timestamp.isoformat)

    def __and__(self, other: Rule | str) -> Rule:
        return Rule((*self.conditions, *Rule.of(other).conditions))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rule) and set(self.conditions) == set(other.conditions)

    def __hash__(self) -> int:
        return hash(frozenset(self.conditions))

    def __str__(self) -> str:
        return " and ".join(map(as_text, self.conditions)) or "everyone"

    def __repr__(self) -> str:
        return f"Rule.parse({str(self)!r})"


def as_rules(rules: Iterable[Rule | str] | Rule | str) -> list[Rule]:
    """Rules, from one or several."""
    return [Rule.of(rule) for rule in ([rules] if isinstance(rules, str | Rule) else rules)]


def _enclose(a: Condition, b: Condition) -> Condition | None:
    """One condition that holds wherever either does, or None if only "anything" would."""
    missing = a.missing or b.missing
    if isinstance(a, Among) and isinstance(b, Among):
        values = a.enclose(b)
        return None if values == Among(a.column, negated=True, missing=True) else values
    ranges = [as_range for as_range in map(_as_range, (a, b)) if as_range is not None]
    if not ranges:
        return None
    hull = ranges[0].enclose(ranges[-1])
    return None if hull.low is None and hull.high is None else replace(hull, missing=missing)


def _as_range(condition: Condition) -> Interval | None:
    """The narrowest range around a condition's known values, or None if it has none."""
    if isinstance(condition, Interval):
        return condition
    if condition.negated or any(isinstance(value, str) for value in condition.values):
        return Interval(condition.column)
    if not condition.values:
        return None
    low, high = (value if isinstance(value, pd.Timestamp) else float(value) for value in _ends(condition))
    return Interval(condition.column, low, high, low_closed=True)


def _ends(condition: Among) -> tuple[Any, Any]:
    return condition.values[0], condition.values[-1]
