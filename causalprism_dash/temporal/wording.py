"""Lags and strengths in plain words."""

from __future__ import annotations

from typing import Any

from causalprism_dash.temporal.clock import DAY, HOUR, MINUTE, SECOND, Clock

UNITS = {"days": DAY, "hours": HOUR, "minutes": MINUTE, "seconds": SECOND, "milliseconds": 1e3, "microseconds": 1}


def lag_unit(clock: Clock, longest: int) -> tuple[str, float]:
    """The unit that suits lags of up to ``longest`` steps, and the length of a step in it."""
    if clock.kind in ("rows", "number"):
        return "steps", 1
    if clock.kind == "month":
        return "months", clock.step
    suits = (name for name, size in UNITS.items() if clock.step % size == 0 or longest * clock.step >= 6 * size)
    name = next(suits, "microseconds")
    return name, clock.step / UNITS[name]


def lag_words(start: int, end: int, clock: Clock) -> str:
    """Such as "15 to 45 minutes" or "1 step"."""
    unit, size = lag_unit(clock, end)
    first, last = (f"{round(steps * size, 2):g}" for steps in (start, end))
    return f"{first} to {last} {unit}" if start != end else f"{last} {unit[:-1] if last == '1' else unit}"


def relation_words(row: Any, clock: Clock, cause_happens: bool, effect_happens: bool) -> str:
    """One tested relation as a sentence. Its ``start`` and ``end`` count steps."""
    cause = row["cause"] if cause_happens else f"One unit more of {row['cause']}"
    verb = "raises" if row["strength"] > 0 else "lowers"
    size = abs(row["strength"])
    delay = lag_words(row["start"], row["end"], clock)
    change = (
        f"the chance of {row['effect']} by {_short(100 * size)} points"
        if effect_happens
        else f"{row['effect']} by {_short(size)}"
    )
    each = " a step" if row["measure"] == "alpha" and row["end"] > row["start"] else ""
    return f"{cause} {verb} {change}{each}, {delay} later."


def _short(number: float) -> str:
    return f"{number:,.0f}" if number >= 10 else f"{number:.2g}"
