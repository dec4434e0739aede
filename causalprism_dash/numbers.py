"""Numbers as people read them. ``assets/kit/format.js`` writes them in the same way in the browser."""

from __future__ import annotations

import math

MISSING = "–"


def number(value: float | None, digits: int = 3) -> str:
    """About ``digits`` significant digits, with thousands separators and a true minus sign."""
    if value is None or not math.isfinite(value):
        return MISSING
    if value == 0:
        return "0"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value))))
    text = f"{value:.{digits - 1}e}" if decimals > 8 else f"{value:,.{decimals}f}"
    return text.replace("-", "−")


def signed(value: float | None, digits: int = 3) -> str:
    return ("+" if value is not None and 0 < value < math.inf else "") + number(value, digits)


def percent(share: float | None) -> str:
    """A share as a percentage, with a decimal below 10%."""
    if share is None or not math.isfinite(share):
        return MISSING
    return f"{share:,.{1 if 0 < abs(share) < 0.1 else 0}%}".replace("-", "−")


def effect(value: float | None, yes_no: bool) -> str:
    """An effect with its sign. On a yes/no outcome it is in percentage points."""
    if not yes_no or value is None or not math.isfinite(value):
        return signed(value)
    return f"{100 * value:+,.{2 if abs(value) < 0.01 else 1}f} pts".replace("-", "−")


def estimate(value: float, low: float, high: float, yes_no: bool) -> str:
    """An effect with its interval in brackets."""
    return f"{effect(value, yes_no)} ({interval(low, high, yes_no)})"


def answer(is_yes: object) -> str:
    return "yes" if is_yes else "no"


def rate(chance: float) -> str:
    """A p-value or a false discovery rate."""
    return "< 0.001" if chance < 0.001 else f"{chance:.3f}"


def p_value(chance: float) -> str:
    return f"p {rate(chance)}" if chance < 0.001 else f"p = {rate(chance)}"


def interval(low: float, high: float, yes_no: bool) -> str:
    """A range of effects, with its unit written once."""
    return f"{effect(low, yes_no).removesuffix(' pts')} to {effect(high, yes_no)}"
