"""Simulated studies whose true effects are known. Tests use them too."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

SHAPES = ("box", "gradual", "same", "bent", "yes/no")


class World(NamedTuple):
    """A table with the treatment ``t`` and the outcome ``y``, and each row's true effect and chance of treatment."""

    table: pd.DataFrame
    effects: np.ndarray
    propensity: np.ndarray


def simulate(shape: str = "box", seed: int = 0, rows: int = 4_000, columns: int = 30) -> World:
    """One confounded study. The seed also picks the columns that matter.

    The effect is larger inside one rule (``box``, and ``yes/no`` on a risk), changes smoothly (``gradual``), or is the
    same for all (``same``, and ``bent``, where the confounding is far from linear).
    """
    rng = np.random.default_rng([seed, SHAPES.index(shape)])
    numbers = rng.normal(size=(columns - 2, rows))
    for line in range(1, len(numbers)):
        numbers[line] = 0.35 * numbers[line - 1] + 0.94 * numbers[line]
    table = pd.DataFrame(numbers.T, columns=[f"x{place}" for place in range(len(numbers))], copy=False)
    table["site"] = pd.Categorical.from_codes(rng.integers(4, size=rows), ["north", "south", "east", "west"])
    table["plan"] = pd.Categorical.from_codes(rng.integers(3, size=rows), ["basic", "plus", "full"])
    u, v, w, p, q, r = (numbers[line] for line in rng.choice(len(numbers), 6, replace=len(numbers) < 6))

    odds = 0.6 * u + 0.4 * np.tanh(v) - 0.5 * (table["plan"] == "basic").to_numpy()
    usual = 1.2 * u + np.abs(v) + 0.6 * v * w + 0.8 * (table["plan"] == "full").to_numpy()
    if shape == "bent":
        frailty = np.sin(1.8 * u) + 0.8 * (np.abs(v) > 1)
        odds, usual = frailty - 0.3, 1.8 * frailty + 0.5 * w
    inside = (
        (p > rng.uniform(0, 0.5)) & (q <= rng.uniform(-0.3, 0.2)) & table["site"].isin(["north", "east"]).to_numpy()
    )
    effects = {
        "box": 0.5 + 1.6 * inside,
        "gradual": 0.5 + 0.45 * p - 0.35 * np.clip(q, -1.5, 1.5) + 0.25 * r,
        "yes/no": 0.03 + 0.2 * inside,
    }.get(shape, np.full(rows, 0.5))
    treated = rng.random(rows) < expit(odds)
    if shape == "yes/no":
        outcome = (rng.random(rows) < 0.6 * expit(0.6 * usual - 1.2) + treated * effects).astype(int)
    else:
        outcome = usual + treated * effects + rng.normal(size=rows)
    return World(table.assign(t=treated.astype(int), y=outcome), effects, expit(odds))


def lift(world: World, covered: np.ndarray) -> float:
    """How far the rows' true effect exceeds the average, as a share of the same for the best twentieth of rows."""
    gains = world.effects - world.effects.mean()
    best = np.sort(gains)[-len(gains) // 20 :].mean()
    return gains[covered].mean() / best if best > 1e-9 else np.nan
