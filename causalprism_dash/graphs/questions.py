"""A model's answers: what if, by how much, what would it take, and why do two profiles differ."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from causalprism_dash.effects.estimate import Estimate, Z
from causalprism_dash.errors import CausalPrismError
from causalprism_dash.graphs.counterfactual import Source, abduce, evaluate, split_difference, with_settings
from causalprism_dash.graphs.equations import Equation, Values
from causalprism_dash.graphs.fitting import DRAWS
from causalprism_dash.graphs.profiles import (
    Changes,
    Profile,
    decode_table,
    encode_changes,
    encode_profile,
    encode_table,
    require_variables,
)
from causalprism_dash.graphs.reach import Lever, Search
from causalprism_dash.graphs.variables import shares

if TYPE_CHECKING:
    from causalprism_dash.graphs.model import CausalModel

#: A population's standard error comes from this many draws of the weights, on this many of its rows.
POPULATION_DRAWS = 200
POPULATION_ROWS = 200
#: A number's total effect is the slope over this many of its standard deviations.
NUDGE = 1e-3
Bounds = Mapping[str, tuple[float | None, float | None]]


def what_if(model: CausalModel, profile: Profile | pd.DataFrame, changes: Changes) -> pd.Series | pd.DataFrame:
    values = evaluate(model.equations, _sources(model, profile, changes), {})
    in_table_order = {name: values[name] for name in model.table.columns if name in values}
    if isinstance(profile, pd.DataFrame):
        return decode_table(in_table_order, model.data.variables, profile.index)
    label = profile.name if isinstance(profile, pd.Series) else None
    return pd.Series(
        {name: model.data.variables[name].decode(row[0]) for name, row in in_table_order.items()}, name=label
    )


def expected_values(model: CausalModel, profile: Profile, changes: Changes) -> Values:
    return evaluate(model.equations, _one_row(model, profile, changes), {})


def compare(model: CausalModel, one: tuple[Profile, Changes], other: tuple[Profile, Changes]) -> pd.Series:
    parts = split_difference(_upstream(model), _one_row(model, *one), _one_row(model, *other), model.outcome)
    return pd.Series(parts, name=model.outcome).sort_values(key=abs, ascending=False, kind="stable")


def effect(model: CausalModel, changes: Changes, profile: Profile | pd.DataFrame | None, against: Changes) -> Estimate:
    given = model.data.values() if profile is None else _encode(model, profile)
    target = "all" if profile is None else "the given rows" if isinstance(profile, pd.DataFrame) else "the profile"
    return _contrast(model, given, _settings(model, given, against), _settings(model, given, changes), target)


def total_effects(model: CausalModel) -> pd.DataFrame:
    data, rows = model.data, []
    given, spread = data.values(), data.scale[data.columns[model.outcome][0]]
    for cause in sorted(model.graph.ancestors(model.outcome)):
        variable = data.variables[cause]
        for index, scale in enumerate(data.scale[data.columns[cause]]):
            if variable.kind == "number":
                step = NUDGE * scale
                off, on = given[cause], given[cause] + step
            else:
                step = 1.0
                off, on = np.eye(variable.width + 1)[[0, index + 1], None, 1:]
            found = _contrast(model, given, {cause: off}, {cause: on}, "all")
            total, low, high = found.value / step, found.low / step, found.high / step
            rows.append((cause, model.outcome, total, total * scale / spread, low, high, variable.contrast(index)))
    table = pd.DataFrame(rows, columns=["cause", "effect", "total", "standardized", "low", "high", "cause_level"])
    return table.sort_values("standardized", key=abs, ascending=False, ignore_index=True)


def reach(
    model: CausalModel,
    profile: Profile,
    target: float,
    may_change: Iterable[str] | None,
    locked: Iterable[str],
    bounds: Bounds,
    changes: Changes,
) -> dict[str, float | str]:
    data, outcome, upstream = model.data, model.outcome, _upstream(model)
    if not (isinstance(target, Real) and math.isfinite(target)):
        raise CausalPrismError(f'The target must be a finite number, not "{target}".')
    if data.variables[outcome].kind != "number" and not 0 <= target <= 1:
        raise CausalPrismError(f'The target of "{outcome}" is a probability from 0 to 1, not {target:g}.')
    allowed = require_variables(upstream if may_change is None else may_change, data.variables)
    free = (set(allowed) & set(upstream)) - {outcome, *require_variables(locked, data.variables)}
    require_variables(bounds, data.variables)
    sources = _one_row(model, profile, changes)
    now = evaluate(model.equations, sources, {})

    def under(settings: Values) -> dict[str, Source]:
        """A plan's settings, over those already in force."""
        standing = {name: old for name in settings if (old := sources[name].setting) is not None}
        merged = {name: np.where(np.isnan(settings[name]), old, settings[name]) for name, old in standing.items()}
        return with_settings(sources, {**settings, **merged})

    return Search(
        [lever for name in sorted(free) for lever in _levers(model, name, now[name][0], bounds)],
        lambda settings: evaluate(model.equations, under(settings), {}),
        lambda settings: evaluate(upstream, under(settings), {})[outcome][:, 0],
        model.density.of,
        outcome,
        float(target),
        data.scale[data.columns[outcome][0]],
    ).run()


def _levers(model: CausalModel, name: str, now: np.ndarray, bounds: Bounds) -> list[Lever]:
    data, variable = model.data, model.data.variables[name]
    if variable.kind != "number":
        # A switch of level counts as two standard deviations, as it does for a yes/no that is evenly split.
        return [Lever(variable, spread=0.5, level=level) for level, share in enumerate(shares(now)) if share < 1]
    column, limits = data.matrix[:, data.columns[name][0]], bounds.get(name, (None, None))
    is_pair = isinstance(limits, Collection) and len(limits) == 2
    if not is_pair or not all(end is None or isinstance(end, Real) for end in limits):
        raise CausalPrismError(f'The bounds of "{name}" are a pair (lowest, highest), not {limits!r}.')
    spread, usual = column.std(), (min(column.min(), now[0]), max(column.max(), now[0]))
    low, high = (default if end is None else end for end, default in zip(limits, usual, strict=True))
    if not low <= high:
        raise CausalPrismError(f'The lowest bound of "{name}", {low:g}, is above the highest, {high:g}.')
    return [Lever(variable, now[0], max(low, now[0] - 1e6 * spread), min(high, now[0] + 1e6 * spread), spread)]


def _contrast(model: CausalModel, given: Values, off: Values, on: Values, target: str) -> Estimate:
    """The mean outcome under the settings ``on`` minus that under ``off``."""
    equations = _upstream(model)
    if not any(np.isnan(given[name]).any() for name in equations):
        moving = {model.outcome, *off, *on}.union(*map(model.graph.descendants, {*off, *on}))
        equations = {name: equation for name, equation in equations.items() if name in moving}
    rows = len(given[model.outcome])

    def outcomes(equations: Mapping[str, Equation], some: np.ndarray | slice) -> list[np.ndarray]:
        def part(values: Values) -> Values:
            return {name: numbers[some] if len(numbers) == rows else numbers for name, numbers in values.items()}

        known = part(given)
        sources = abduce(equations, known)
        return [evaluate(equations, with_settings(sources, part(side)), known)[model.outcome] for side in (off, on)]

    before, after = outcomes(equations, slice(None))
    moves = np.broadcast_to(after - before, (rows, 1))
    value = float(moves.mean())
    some = np.random.default_rng(model.seed).permutation(rows)[:POPULATION_ROWS]
    count = DRAWS if rows == 1 else POPULATION_DRAWS
    first, second = outcomes({name: equation.drawn(count) for name, equation in equations.items()}, some)
    drawn = (second - first).mean(axis=(-1, -2))
    se = math.sqrt(drawn.var() + moves.var() / rows)
    low, high = np.quantile(drawn, [0.025, 0.975]) if rows == 1 else (value - Z * se, value + Z * se)
    low, high = min(float(low), value), max(float(high), value)
    return Estimate(value, low, high, se, rows, target, float(after.mean()), float(before.mean()))


def _upstream(model: CausalModel) -> dict[str, Equation]:
    """The equations of the outcome and of all its causes."""
    names = model.graph.ancestors(model.outcome) | {model.outcome}
    return {name: equation for name, equation in model.equations.items() if name in names}


def _encode(model: CausalModel, profile: Profile | pd.DataFrame) -> Values:
    if isinstance(profile, pd.DataFrame):
        return encode_table(profile, model.data.variables)
    return encode_profile(profile, model.data.variables, model.table.columns)


def _settings(model: CausalModel, given: Values, changes: Changes) -> Values:
    needs_current = isinstance(changes, Mapping) and any(map(callable, changes.values()))
    current = evaluate(model.equations, abduce(model.equations, given), {}) if needs_current else {}
    return encode_changes(changes, model.data.variables, current)


def _sources(model: CausalModel, profile: Profile | pd.DataFrame, changes: Changes) -> dict[str, Source]:
    given = _encode(model, profile)
    return with_settings(abduce(model.equations, given), _settings(model, given, changes))


def _one_row(model: CausalModel, profile: Profile, changes: Changes) -> dict[str, Source]:
    if isinstance(profile, pd.DataFrame):
        raise CausalPrismError("This question takes one profile, such as table.iloc[0], not a table.")
    return _sources(model, profile, changes)
