"""Simulated linear models whose graph, coefficients and counterfactuals are known."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class World:
    """``weights[cause, effect]`` is upper triangular, and acts on the columns before they are scaled."""

    names: list[str]
    weights: np.ndarray
    noise: np.ndarray
    scales: np.ndarray

    @property
    def edges(self) -> list[tuple[str, str]]:
        return [(self.names[cause], self.names[effect]) for cause, effect in np.argwhere(self.weights)]

    def table(self, **settings: float) -> pd.DataFrame:
        """The same rows, with some variables set."""
        values = np.zeros_like(self.noise)
        for index, name in enumerate(self.names):
            natural = values @ self.weights[:, index] + self.noise[:, index]
            values[:, index] = settings[name] / self.scales[index] if name in settings else natural
        return pd.DataFrame(values * self.scales, columns=self.names)


def linear_world(
    seed: int, variables: int = 8, rows: int = 2000, degree: float = 3, gaussian: bool = True, spread: float = 0
) -> World:
    """A random graph with this mean ``degree``, whose column scales span ``spread`` powers of ten each way."""
    rng = np.random.default_rng(seed)
    shape = variables, variables
    joined = np.triu(rng.random(shape) < degree / (variables - 1), 1)
    weights = joined * rng.uniform(0.3, 0.8, shape) * rng.choice([-1, 1], shape)
    noise = rng.normal(size=(rows, variables)) if gaussian else rng.uniform(-1.7, 1.7, (rows, variables))
    names = [f"x{number}" for number in rng.permutation(variables)]
    return World(names, weights, noise, 10 ** rng.uniform(-spread, spread, variables))


def skeleton_f1(found: list, true: list) -> float:
    one, other = set(map(frozenset, found)), set(map(frozenset, true))
    return 2 * len(one & other) / (len(one) + len(other))
