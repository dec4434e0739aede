"""Which column is what."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

Better = Literal["higher", "lower"]


@dataclass(frozen=True)
class Roles:
    """A study's arguments as plain values. ``graph`` is DAGitty text, and ``propensity`` a column or a number."""

    treatment: str
    outcome: str
    covariates: tuple[str, ...] | None = None
    exclude: tuple[str, ...] = ()
    treated: Any = None
    control: Any = None
    weights: str | None = None
    cluster: str | None = None
    graph: str | None = None
    better: Better = "higher"
    seed: int = 0
    propensity: str | float | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "exclude", as_names(self.exclude))
        if self.covariates is not None:
            object.__setattr__(self, "covariates", as_names(self.covariates))
        for name in ("treated", "control", "seed"):
            object.__setattr__(self, name, _plain(getattr(self, name)))

    @property
    def sign(self) -> int:
        """What turns an effect into a benefit."""
        return 1 if self.better == "higher" else -1


def as_names(names: Iterable[object] | str | None) -> tuple[str, ...]:
    """Column names, from one name or several."""
    if isinstance(names, str):
        return (names,)
    return () if names is None else tuple(dict.fromkeys(map(str, names)))


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple | set | np.ndarray):
        return tuple(map(_plain, value))
    return value.item() if isinstance(value, np.generic) else value
