"""What each variable would be after a change. The browser's ``whatif/equations.js`` does the same for one row."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from causalprism_dash.graphs.equations import Equation, Values
from causalprism_dash.graphs.variables import shares

#: An uncertain yes/no or category is followed level by level, up to this many combinations, and then by its mean.
MOST_WORLDS = 16
CERTAIN = 1 - 1e-12


@dataclass(frozen=True, eq=False)
class Source:
    """What a variable brings besides its parents: how it stood against their prediction, or a setting."""

    was: np.ndarray
    expected: np.ndarray
    #: Rows in which a later value was read against this one's probability, which must then stay a probability.
    blurred: np.ndarray
    #: NaN in a row where the variable is not set.
    setting: np.ndarray | None = None


def abduce(equations: Mapping[str, Equation], given: Values) -> dict[str, Source]:
    """Read each variable's own part from ``given``, where NaN is a value that the row lacks."""
    values, expected = dict(given), {}
    for name, equation in equations.items():
        expected[name] = equation.expected(values)
        lacking = np.isnan(given[name])
        values[name] = np.where(lacking, expected[name], given[name]) if lacking.any() else given[name]
    seen_later = {name: np.zeros((1, 1), bool) for name in given}
    for name, equation in reversed(list(equations.items())):
        for parent in equation.centres:
            seen_later[parent] = seen_later[parent] | seen_later[name] | ~np.isnan(given[name][..., :1])
    return {
        name: Source(values[name], expected[name], seen_later[name] & _is_uncertain(values[name], equation))
        for name, equation in equations.items()
    }


def with_settings(sources: Mapping[str, Source], settings: Values) -> dict[str, Source]:
    return {name: replace(old, setting=settings[name]) if name in settings else old for name, old in sources.items()}


def evaluate(equations: Mapping[str, Equation], sources: Mapping[str, Source], given: Values) -> dict[str, np.ndarray]:
    """The expected value of each variable that has an equation here. Any other keeps its ``given`` value."""
    forks = _before_a_curve(equations)
    worlds: list[tuple[np.ndarray | float, dict[str, np.ndarray]]] = [(1.0, dict(given))]
    for name, equation in equations.items():
        for _, values in worlds:
            values[name] = _value(equation, sources[name], values)
        levels = equation.weights.shape[-1] + 1
        if name in forks and len(worlds) * levels <= MOST_WORLDS:
            worlds = [forked for world in worlds for forked in _fork(*world, name, equation, sources[name].blurred)]
    # Adding differences to the first world leaves a value that all worlds share exactly as it is.
    first = worlds[0][1]
    return {
        name: first[name] + sum(chance * (values[name] - first[name]) for chance, values in worlds[1:])
        for name in equations
    }


def _value(equation: Equation, source: Source, values: Values) -> np.ndarray:
    expected = equation.expected(values)
    if equation.link == "linear":
        value = source.was + (expected - source.expected)
    else:
        # A row leaves its level only as far as that level lost probability, and goes to the levels that gained.
        before, after = shares(source.expected), shares(expected)
        leaving = shares(source.was) * np.maximum(1 - after / before, 0)
        gained = np.maximum(after - before, 0)
        arriving = leaving.sum(axis=-1, keepdims=True) * gained / (gained.sum(axis=-1, keepdims=True) + 1e-300)
        value = np.clip(source.was + (arriving - leaving)[..., 1:], 0, 1)
    return value if source.setting is None else np.where(np.isnan(source.setting), value, source.setting)


def _before_a_curve(equations: Mapping[str, Equation]) -> set[str]:
    """The variables with a non-linear equation downstream, to which a mean is not as good as the levels."""
    found: set[str] = set()
    for name, equation in reversed(list(equations.items())):
        if equation.link != "linear" or name in found:
            found.update(equation.centres)
    return found


def _fork(
    chance: np.ndarray | float, values: dict[str, np.ndarray], name: str, equation: Equation, blurred: np.ndarray
) -> list[tuple[np.ndarray | float, dict[str, np.ndarray]]]:
    if not (_is_uncertain(values[name], equation) & ~blurred).any():
        return [(chance, values)]
    chances = shares(values[name])
    return [
        (chance * chances[..., [index]], values | {name: np.where(blurred, values[name], level)})
        for index, level in enumerate(np.eye(chances.shape[-1])[:, 1:])
    ]


def _is_uncertain(value: np.ndarray, equation: Equation) -> np.ndarray:
    if equation.link == "linear":
        return np.zeros((1, 1), bool)
    return shares(value).max(axis=-1, keepdims=True) < CERTAIN


def split_difference(
    equations: Mapping[str, Equation], one: Mapping[str, Source], other: Mapping[str, Source], outcome: str
) -> dict[str, float]:
    """Each variable's share of ``other``'s outcome minus ``one``'s. The shares add up to that difference.

    The variables change sides one at a time, causes first and then causes last, and each gets its mean step.
    """
    ends = [evaluate(equations, sources, {}) for sources in (one, other)]
    # A variable that is set on either side passes nothing on from its parents, so it is held on both.
    held = [name for name in equations if one[name].setting is not None or other[name].setting is not None]
    start, end = (
        with_settings(sources, {name: values[name] for name in held})
        for sources, values in zip((one, other), ends, strict=True)
    )
    differing = [name for name in equations if _differs(start[name], end[name])]
    parts = dict.fromkeys(equations, 0.0)
    for order in (differing, differing[::-1]):
        sources, last = dict(start), ends[0][outcome].item()
        for name in order:
            sources[name] = end[name]
            now = (ends[1] if name == order[-1] else evaluate(equations, sources, {}))[outcome].item()
            parts[name] += (now - last) / 2
            last = now
    return parts


def _differs(one: Source, other: Source) -> bool:
    if one.setting is not None and other.setting is not None:
        return not np.array_equal(one.setting, other.setting)
    return not (np.array_equal(one.was, other.was) and np.array_equal(one.expected, other.expected))
