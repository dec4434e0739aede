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


def interval(low: float, high: float, yes_no: bool) -> str:
    """A range of effects, with its unit written once."""
    return f"{effect(low, yes_no).removesuffix(' pts')} to {effect(high, yes_no)}"
