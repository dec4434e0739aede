"""The one type in which every effect is reported."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

LEVEL = 0.95
#: Half the width of a normal interval at that level, in standard errors.
Z = 1.959963984540054


class Ratio(NamedTuple):
    """A ratio with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Estimate:
    """An effect with its 95% interval.

    ``target`` says whom it speaks for, and ``rows`` how many rows it rests on. The means are adjusted: what the
    outcome would average if all those rows were treated, and if none were.
    """

    value: float
    low: float
    high: float
    se: float
    rows: int
    target: str
    mean_treated: float | None = None
    mean_control: float | None = None
    risk_ratio: Ratio | None = None

    def __str__(self) -> str:
        return f"{self.value:+,.4g} (95% interval {self.low:+,.4g} to {self.high:+,.4g}, {self.rows:,} rows)"

    def _repr_html_(self) -> str:
        return str(self)
