"""What can be a cause or an effect: a column, a state, an event, or a rule that may have to hold for a time."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from causalprism_dash.data.kinds import as_yes_no, column_kind
from causalprism_dash.errors import CausalPrismError, listing, require_columns
from causalprism_dash.rules.conditions import Among, Interval, as_numbers
from causalprism_dash.rules.rule import Rule
from causalprism_dash.temporal.grid import Grid, time_column
from causalprism_dash.temporal.settings import Settings, plain_span
from causalprism_dash.temporal.uncertain import chance_within, measurement_error

MOST_STATES = 20
HELD = re.compile(r"(?P<rule>.*\S) for (?P<span>\d[\w. :]{0,40}?)(?: steps?| rows?)?", re.DOTALL)


@dataclass(frozen=True)
class Variable:
    """``sources`` are the columns that it is made from. A ``rival`` may explain another cause away, but only a
    ``cause`` is reported."""

    name: str
    kind: Literal["event", "number"]
    sources: frozenset[str]
    rule: Rule | None = None
    held: int = 1
    cause: bool = False
    effect: bool = False
    rival: bool = True


def choose_variables(table: pd.DataFrame, grid: Grid, settings: Settings) -> tuple[list[Variable], list[str]]:
    """Every usable column or kind of event, and the rules that the user named; and notes on the rest."""
    if settings.event is None:
        plain, notes = _from_columns(table, settings)
    else:
        plain, notes = _from_events(table, settings.event, settings.exclude), []
    if isinstance(settings.noise, dict):
        require_columns(settings.noise, table.columns)
    everything = {"cause": settings.causes is None, "effect": settings.effects is None}
    chosen = {variable.name: replace(variable, **everything) for variable in plain}  # type: ignore[arg-type]
    for text in settings.effects or ():
        for variable in resolve(text, plain, table, grid):
            chosen[variable.name] = replace(chosen.get(variable.name, replace(variable, rival=False)), effect=True)
    for text in settings.causes or ():
        for variable in resolve(text, plain, table, grid):
            for part in _parts(variable):
                chosen[part.name] = replace(chosen.get(part.name, part), rival=True)
            chosen[variable.name] = replace(chosen.get(variable.name, variable), cause=True, rival=True)
    # A threshold stands in for its column: as rivals, each would explain the other away.
    ruled = {
        source
        for one in chosen.values()
        if one.rule and one.cause and not one.rule.length > 1
        for source in one.sources
    }
    for name in ruled & set(chosen):
        chosen[name] = replace(chosen[name], rival=chosen[name].cause)
    return list(chosen.values()), notes


def resolve(text: str, plain: list[Variable], table: pd.DataFrame, grid: Grid) -> list[Variable]:
    """What a name or a rule stands for. A column of labels stands for each of its states."""
    if named := [one for one in plain if one.name == text] or [one for one in plain if one.sources == {text}]:
        return named
    if held := HELD.fullmatch(text):
        steps = grid.clock.steps(plain_span(held["span"], "The time after 'for'"), "The time after 'for'")
        states = resolve(held["rule"], plain, table, grid)
        if len(states) > 1 or states[0].kind != "event" or steps > len(grid):
            raise CausalPrismError(f'"{text}" needs one state that can hold that long, as in "heart_rate > 120 for 3".')
        return [replace(states[0], name=text, held=max(1, int(np.ceil(steps - 1e-6))))]
    if text in table.columns:
        raise CausalPrismError(
            f'The column "{text}" cannot be a cause or an effect as it stands: it is excluded, has another role, '
            f"or holds dates or many labels. Write a rule on it, or choose among {listing(one.name for one in plain)}."
        )
    events = {one.name: one for one in plain if one.kind == "event"}
    if all(word in events for word in text.split(" and ")):
        parts = [events[word] for word in text.split(" and ")]
        conditions = [one.rule.conditions[0] if one.rule else Among(one.name, (True,)) for one in parts]
        if len({condition.column for condition in conditions}) == len(parts):
            return [Variable(text, "event", frozenset().union(*(one.sources for one in parts)), Rule(conditions))]
    if not re.search(r"[<>=≤≥≠]| (in|is|between) ", text):
        require_columns([text], [one.name for one in plain])
    rule = Rule.parse(text)
    require_columns(rule.columns, table.columns)
    return [one for one in plain if one.rule == rule] or [Variable(text, "event", frozenset(rule.columns), rule)]


def values_of(variable: Variable, table: pd.DataFrame, grid: Grid, settings: Settings) -> np.ndarray:
    """A variable at each step. An event is 1, 0 or a probability; NaN is a step where it was not observed."""
    if variable.rule is not None:
        line = grid.spread(_chances(variable.rule, table, grid, settings), happens=True)
    elif variable.kind == "event":
        line = grid.spread(np.asarray(as_yes_no(table[variable.name])), happens=True)
    else:
        numbers = as_numbers(table[variable.name])
        line = grid.spread(np.where(np.isfinite(numbers), numbers, np.nan), happens=False)
    if variable.held == 1:
        return line
    trailing = {"size": variable.held, "origin": (variable.held - 1) // 2, "mode": "nearest"}
    least = minimum_filter1d(np.nan_to_num(line, nan=1), **trailing)
    # One step that is known to fail settles it. Otherwise a gap leaves it open.
    return np.where(np.isnan(line) | maximum_filter1d(np.isnan(line), **trailing) & (least > 0), np.nan, least)


def _chances(rule: Rule, table: pd.DataFrame, grid: Grid, settings: Settings) -> np.ndarray:
    """The probability that each row meets the rule."""
    chances, unknown = np.ones(len(table)), np.zeros(len(table), dtype=bool)
    for condition in rule.conditions:
        column = table[condition.column]
        chance = condition.covers(column).astype(float)
        if isinstance(condition, Interval) and column_kind(column) == "number" and settings.noise:
            numbers = as_numbers(column)
            if isinstance(settings.noise, dict):
                error = settings.noise.get(condition.column, 0)
            else:
                error = measurement_error(grid.spread(numbers, happens=False))
            if error:
                chance = np.where(np.isnan(numbers), chance, chance_within(condition, numbers, error))
        missing = column.isna().to_numpy() & (not condition.missing and not grid.log)
        chances *= np.where(missing, 1, chance)
        unknown |= missing
    return np.where(unknown & (chances > 0), np.nan, chances)


def _parts(variable: Variable) -> list[Variable]:
    """The simpler rules that a conjunction or a held rule has to beat."""
    if variable.rule is None:
        return []
    conditions = variable.rule.conditions
    rules = [Rule([condition]) for condition in conditions] if len(conditions) > 1 else []
    rules += [variable.rule] if variable.held > 1 else []
    return [Variable(str(rule), "event", frozenset(rule.columns), rule) for rule in rules]


def _from_columns(table: pd.DataFrame, settings: Settings) -> tuple[list[Variable], list[str]]:
    require_columns(settings.exclude, table.columns)
    taken = {settings.series, getattr(time_column(table, settings), "name", None), *settings.exclude}
    variables, unusable = [], []
    for name in (name for name in table.columns if name not in taken):
        kind, sources = column_kind(table[name]), frozenset([name])
        if kind in ("number", "yes/no"):
            variables.append(Variable(name, "number" if kind == "number" else "event", sources))
        elif kind == "category" and 0 < len(states := table[name].value_counts().loc[lambda n: n > 0]) <= MOST_STATES:
            # The most common state is the one that the others are compared with.
            order = sorted(states.index, key=lambda state: (-states[state], str(state)))
            rules = [Rule([Among(name, (state,))]) for state in order[1:] or order]
            variables += [Variable(str(rule), "event", sources, rule) for rule in rules]
        else:
            unusable.append(name)
    notes = [f"Left out, as they hold dates, text or over {MOST_STATES} labels: {listing(unusable)}."]
    return variables, notes if unusable else []


def _from_events(table: pd.DataFrame, event: str, exclude: Collection[str]) -> list[Variable]:
    require_columns([event], table.columns)
    kinds = {str(kind): kind for kind in table[event].dropna().unique()}
    require_columns(exclude, kinds)
    return [
        Variable(name, "event", frozenset([f"{event}: {name}"]), Rule([Among(event, (kinds[name],))]))
        for name in sorted(set(kinds) - set(exclude))
    ]
