"""Rule text to conditions. The text is only ever matched against this grammar, never run."""

from __future__ import annotations

import json
import math
import re
from dataclasses import replace
from typing import NamedTuple, NoReturn

import pandas as pd

from causalprism_dash.errors import CausalPrismError
from causalprism_dash.limits import configured
from causalprism_dash.rules.conditions import Among, Bound, Condition, Interval, Value
from causalprism_dash.rules.spelling import KEYWORDS, WORD

MOST_CHARACTERS = configured("rule_length", 100_000)
MOST_BRACKETS = 20

TOKEN = re.compile(
    rf"""(?P<date>\d{{4}}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?)
    |(?P<number>[-+−]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?(?![\w.]))
    |(?P<word>{WORD})
    |(?P<name>`(?:[^`]|``)*`)
    |(?P<string>"(?:[^"\\]|\\.)*"|'[^']*'|“[^”]*”)
    |(?P<sign><=|>=|==|!=|<>|&&|\S)""",
    re.VERBOSE | re.DOTALL,
)
SYNONYMS = {"=": "==", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "&": "and", "&&": "and"}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
CLOSING = {"{": "}", "[": "]", "(": ")"}


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


def parse_conditions(text: str) -> list[Condition]:
    """The conditions that ``text`` joins with "and"."""
    if len(text) > MOST_CHARACTERS:
        raise CausalPrismError(f"The rule has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}.")
    parser = _Parser(text)
    conditions = [] if parser.take("everyone") or parser.next.kind == "end" else parser.alternatives(0)
    if parser.next.kind != "end":
        parser.fail('"and" or the end of the rule')
    return conditions


def _token(match: re.Match[str]) -> Token:
    kind, text = str(match.lastgroup), match.group()
    if kind == "word" and text.casefold() in KEYWORDS:
        kind, text = "sign", text.casefold()
    return Token(kind, SYNONYMS.get(text, text), *match.span())


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = [*map(_token, TOKEN.finditer(text)), Token("end", "", len(text), len(text))]
        self.position = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self, *signs: str) -> str | None:
        return self.advance().text if self.next.kind == "sign" and self.next.text in signs else None

    def need(self, *signs: str) -> str:
        return self.take(*signs) or self.fail(" or ".join(f'"{sign}"' for sign in signs))

    def advance(self) -> Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def fail(self, expected: str) -> NoReturn:
        start = self.next.start
        found = f'"{self.text[start : start + 20]}" at character {start + 1}' if self.next.text else "its end"
        raise CausalPrismError(
            f"The rule cannot be read: expected {expected}, but found {found}. "
            'Rules look like: age > 30 and job in {"admin", "retired"}. Put unusual column names in `backticks`.'
        )

    def alternatives(self, depth: int) -> list[Condition]:
        conditions = self.conjunction(depth)
        while self.take("or"):
            conditions = [_either(conditions, self.conjunction(depth))]
        return conditions

    def conjunction(self, depth: int) -> list[Condition]:
        conditions: list[Condition] = []
        while not conditions or self.take("and"):
            if depth < MOST_BRACKETS and self.take("("):
                conditions += self.alternatives(depth + 1)
                self.need(")")
            else:
                conditions.append(self.condition())
        return conditions

    def condition(self) -> Condition:
        if self.next.kind in ("number", "date"):
            bound, sign = self.bound(), self.need(*MIRRORED)
            interval = _limit(self.name(), MIRRORED[sign], bound)
            second = self.take(*MIRRORED)
            return interval.intersect(_limit(interval.column, second, self.bound())) if second else interval
        column = self.name()
        if order := self.take(*MIRRORED):
            return _limit(column, order, self.bound())
        if self.take("between"):
            low = self.bound()
            self.need("and")
            return Interval(column, low, self.bound(), low_closed=True)
        if equality := self.take("==", "!=", "is"):
            negated = equality == "!=" or bool(self.take("not"))
            if self.take("missing"):
                return Among(column, negated=negated, missing=not negated)
            return Among(column, (self.value(),), negated)
        negated = bool(self.take("not"))
        if not self.take("in"):
            self.fail("a comparison such as >, == or in")
        return Among(column, self.values(), negated)

    def name(self) -> str:
        if self.next.kind == "name":
            return self.advance().text[1:-1].replace("``", "`")
        if self.next.kind == "string":
            return self.string()
        return self.words("a column's name")

    def words(self, expected: str) -> str:
        """Bare words up to the next sign, so that a name may hold spaces."""
        if self.next.kind != "word":
            self.fail(expected)
        first = last = self.advance()
        while self.next.kind in ("word", "number"):
            last = self.advance()
        return self.text[first.start : last.end]

    def string(self) -> str:
        text = self.next.text
        try:
            value = json.loads(text, strict=False) if text.startswith('"') else text[1:-1]
        except ValueError:
            self.fail("text in which each backslash is doubled")
        self.advance()
        return value

    def values(self) -> tuple[Value, ...]:
        closing = CLOSING[self.need(*CLOSING)]
        values: list[Value] = []
        while not self.take(closing):
            if values:
                self.need(",")
            values.append(self.value())
        return tuple(values)

    def value(self) -> Value:
        if truth := self.take("true", "false"):
            return truth == "true"
        if self.next.kind == "string":
            return self.string()
        if self.next.kind == "number" and re.fullmatch(r"-?\d{1,30}", self.next.text):
            return int(self.advance().text)
        return self.bound() if self.next.kind in ("number", "date") else self.words("a value")

    def bound(self) -> Bound:
        bare = self.next.text.strip("\"'")
        match = TOKEN.fullmatch(bare)
        try:
            is_date = match is not None and match.lastgroup == "date"
            bound = pd.Timestamp(bare) if is_date else float(bare.replace("−", "-"))
        except ValueError:
            bound = math.nan
        if isinstance(bound, float) and not math.isfinite(bound):
            self.fail("a number, or a date such as 2024-01-31")
        self.advance()
        return bound


def _limit(column: str, sign: str, bound: Bound) -> Interval:
    if sign.startswith(">"):
        return Interval(column, low=bound, low_closed=sign == ">=")
    return Interval(column, high=bound, high_closed=sign == "<=")


def _either(left: list[Condition], right: list[Condition]) -> Condition:
    """One condition for "left or right", where there is one."""
    first, second, *more = *left, *right
    if not more and first.column == second.column:
        if isinstance(first, Among) and isinstance(second, Among):
            return first.enclose(second)
        for kept, other in ((first, second), (second, first)):
            if other == Among(other.column, missing=True):
                return replace(kept, missing=True)
    raise CausalPrismError(
        '"or" can only add values of the same column, as in (age > 30 or age is missing). Write two rules instead.'
    )
