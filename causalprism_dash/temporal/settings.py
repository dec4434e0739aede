"""What the user asked for, checked once and kept in a form that JSON can hold."""

from __future__ import annotations

import datetime as dt
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from causalprism_dash.errors import CausalPrismError
from causalprism_dash.events.timeline import microseconds
from causalprism_dash.rules.rule import Rule

#: A number, or a length of time such as "90min".
Span = int | float | str | dt.timedelta | np.timedelta64
Names = str | Rule | Iterable[str | Rule]


@dataclass(frozen=True)
class Settings:
    """The arguments of ``find_temporal_causes``. A length of time is text, and a number of steps a number."""

    max_lag: float | str = 10
    series: str | None = None
    time: str | None = None
    event: str | None = None
    step: float | str | None = None
    causes: tuple[str, ...] | None = None
    effects: tuple[str, ...] | None = None
    exclude: tuple[str, ...] = ()
    noise: dict[str, float] | str | None = None
    fdr: float = 0.01
    adjust: bool = True

    @classmethod
    def of(cls, **given: Any) -> Settings:
        """Check the arguments, and give each one spelling."""
        raw = cls(**given)
        if not isinstance(raw.fdr, Real) or not 0 < raw.fdr <= 0.5:
            raise CausalPrismError(f'fdr must be a share above 0 and at most 0.5, such as 0.01, not "{raw.fdr}".')
        return cls(
            max_lag=plain_span(raw.max_lag, "max_lag"),
            series=None if raw.series is None else str(raw.series),
            time=None if raw.time is None else str(raw.time),
            event=None if raw.event is None else str(raw.event),
            step=None if raw.step is None else plain_span(raw.step, "step"),
            causes=_names(raw.causes, "causes"),
            effects=_names(raw.effects, "effects"),
            exclude=_names(raw.exclude or None, "exclude") or (),
            noise=_noise(raw.noise),
            fdr=float(raw.fdr),
            adjust=bool(raw.adjust),
        )


def plain_span(span: Any, option: str) -> float | str:
    """A positive number as a number, and a length of time as text."""
    if isinstance(span, dt.timedelta | np.timedelta64):
        return str(pd.Timedelta(microseconds(pd.Timedelta(span), option), "us"))
    try:
        number = float(span)
    except (TypeError, ValueError):
        microseconds(span, option)
        return span.strip()
    if isinstance(span, bool) or not 0 < number < np.inf:
        raise CausalPrismError(f'{option} must be a positive number or a length of time such as "2h", not "{span}".')
    return int(number) if number.is_integer() else number


def _names(names: Any, option: str) -> tuple[str, ...] | None:
    if names is None:
        return None
    listed = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    if not (unique := tuple(dict.fromkeys(map(str, listed)))):
        raise CausalPrismError(f"{option} is empty. Name at least one column or rule, or leave it out to use all.")
    return unique


def _noise(noise: Any) -> dict[str, float] | str | None:
    if noise is None or (isinstance(noise, str) and noise == "auto"):
        return noise
    if isinstance(noise, Mapping) and all(isinstance(sd, Real) and 0 <= float(sd) < np.inf for sd in noise.values()):
        return {str(column): float(sd) for column, sd in noise.items()}
    raise CausalPrismError(
        f'noise must be "auto" or each column\'s measurement error, such as {{"glucose": 8}}, not "{noise}".'
    )
