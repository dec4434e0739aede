"""One equation for each variable, in the data's units."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from scipy.special import softmax

from causalprism_dash.graphs.variables import shares

#: Each variable's numbers, with rows on the second last axis and the variable's columns on the last.
Values = Mapping[str, np.ndarray]

#: "risk" is a linear equation for a probability.
Link = Literal["linear", "logistic", "risk"]

SMALLEST_RISK = 1e-9


@dataclass(frozen=True, eq=False)
class Equation:
    """What a variable's parents predict for it.

    The first row of ``weights`` is the score at the parents' means, and each other row the slope on one of their
    columns. ``errors`` and ``draws`` give the weights' sampling distribution.
    """

    link: Link
    #: The mean of each parent's columns.
    centres: Mapping[str, np.ndarray]
    weights: np.ndarray
    errors: np.ndarray
    draws: np.ndarray

    def slopes(self) -> dict[str, slice]:
        """The rows of ``weights`` that belong to each parent."""
        end = 1
        return {parent: slice(end, end := end + len(centre)) for parent, centre in self.centres.items()}

    def score(self, values: Values) -> np.ndarray:
        total = self.weights[..., :1, :]
        for parent, rows in self.slopes().items():
            centred, slopes = values[parent] - self.centres[parent], self.weights[..., rows, :]
            total = total + (centred * slopes if centred.shape[-1] == 1 else centred @ slopes)
        return total

    def expected(self, values: Values) -> np.ndarray:
        """The expected number, or the probability of each level after the first."""
        score = self.score(values)
        if self.link == "linear":
            return score
        risks = np.maximum(_probabilities(score) if self.link == "logistic" else shares(score), SMALLEST_RISK)
        return risks[..., 1:] / risks.sum(axis=-1, keepdims=True)

    def drawn(self, count: int) -> Equation:
        """The equation with a leading axis of plausible weights, which then runs through all that it predicts."""
        return replace(self, weights=self.draws[:count])

    def export(self) -> dict[str, Any]:
        slopes = self.slopes()
        parents = [
            {"name": parent, "centre": centre.tolist(), "slopes": self.weights[slopes[parent]].tolist()}
            for parent, centre in self.centres.items()
        ]
        return {"link": self.link, "base": self.weights[0].tolist(), "parents": parents}


def _probabilities(log_odds: np.ndarray) -> np.ndarray:
    """The probabilities of all levels, from the log-odds of each later level against the first."""
    return softmax(np.concatenate([np.zeros_like(log_odds[..., :1]), log_odds], axis=-1), axis=-1)
