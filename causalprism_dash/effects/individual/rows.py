"""What every learner of individual effects is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Protocol

import numpy as np


@dataclass(frozen=True, eq=False)
class Rows:
    """Encoded covariates and a standardised outcome, with cross-fitted estimates of each row's chance of treatment
    and of its outcome under control and under treatment (the two columns of ``fitted``)."""

    x: np.ndarray
    treated: np.ndarray
    outcome: np.ndarray
    weights: np.ndarray
    propensity: np.ndarray
    fitted: np.ndarray

    def __len__(self) -> int:
        return len(self.outcome)

    def take(self, which: np.ndarray) -> Rows:
        return Rows(*(getattr(self, field.name)[which] for field in fields(self)))

    def at_most(self, count: int, seed: int) -> Rows:
        """A random subset, for learners that gain nothing from more."""
        return self if len(self) <= count else self.take(np.random.default_rng(seed).permutation(len(self))[:count])

    @property
    def error(self) -> np.ndarray:
        """The outcome less its estimate in the row's own arm."""
        return self.outcome - np.where(self.treated, self.fitted[:, 1], self.fitted[:, 0])

    @property
    def surprise(self) -> np.ndarray:
        """Treatment less its chance. The ``residual`` is this times the effect, plus noise (Robinson 1988)."""
        return self.treated - self.propensity

    @property
    def residual(self) -> np.ndarray:
        return self.outcome - self.fitted[:, 0] - self.propensity * (self.fitted[:, 1] - self.fitted[:, 0])

    def level(self, effect: np.ndarray | float = 0.0) -> float:
        """The constant that, added to ``effect``, best explains the residuals."""
        pull = self.weights * self.surprise
        return float(pull @ (self.residual - self.surprise * effect) / (pull @ self.surprise))


class Model(Protocol):
    def __call__(self, x: np.ndarray) -> np.ndarray:
        """Each row's effect or, from a model of the outcome, two columns: under control and under treatment."""


Learner = Callable[[Rows, int], Model]


def as_effect(prediction: np.ndarray) -> np.ndarray:
    return prediction if prediction.ndim == 1 else prediction[:, 1] - prediction[:, 0]
