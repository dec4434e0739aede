"""The options of ``learner="cfrnet"``, which can be checked without jax."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields
from importlib.util import find_spec
from numbers import Integral, Real
from typing import Any

from causalprism_dash.errors import CausalPrismError, require_choice


@dataclass(frozen=True)
class NetworkSettings:
    """``alpha`` weighs the ``balance`` of the representation against the fit. The penalty on the squared weights
    is ``decay`` times the outcome's noise per row, so that it eases on clean and on long tables.

    ``shared`` and ``heads`` are the widths of the layers. Training stops after ``steps`` batches, or once the loss on
    the ``validation`` share of the rows has not fallen for ``patience`` batches.
    """

    balance: str = "wasserstein"
    alpha: float = 0.1
    shared: tuple[int, ...] = (200, 200, 200)
    heads: tuple[int, ...] = (100, 100, 100)
    decay: float = 20.0
    learning_rate: float = 1e-3
    batch: int = 100
    steps: int = 3_000
    patience: int = 200
    validation: float = 0.15

    @classmethod
    def of(cls, options: dict[str, Any]) -> NetworkSettings:
        for name in options:
            require_choice("An option of cfrnet", name, [field.name for field in fields(cls)])
        widths: dict[str, Any] = {name: tuple(value) for name, value in options.items() if isinstance(value, list)}
        return cls(**options | widths)

    def __post_init__(self) -> None:
        require_choice("balance", self.balance, ("wasserstein", "mmd"))
        for name in ("shared", "heads"):
            widths = getattr(self, name)
            if not (isinstance(widths, tuple) and widths and all(map(_is_count, widths))):
                raise CausalPrismError(f"{name} lists the layers' widths, such as (100, 100), not {widths!r}.")
        for name in ("batch", "steps", "patience"):
            if not _is_count(getattr(self, name)):
                raise CausalPrismError(f"{name} must be a whole number above 0, not {getattr(self, name)!r}.")
        for name, most in {"alpha": math.inf, "decay": math.inf, "learning_rate": 1, "validation": 0.9}.items():
            value = getattr(self, name)
            if not (isinstance(value, Real) and 0 <= float(value) < most):
                raise CausalPrismError(f"{name} must be a number from 0 to below {most}, not {value!r}.")


def has_network() -> bool:
    """Whether the ``neural`` extra is installed."""
    return all(map(find_spec, ("jax", "optax")))


def _is_count(value: Any) -> bool:
    return isinstance(value, Integral) and int(value) > 0
