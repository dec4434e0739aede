"""The rows around a profile, on their first two principal components."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from causalprism_dash.graphs.equations import Values
from causalprism_dash.graphs.variables import Observations

FEWEST_ROWS = 10
MOST_ROWS = 300


@dataclass(frozen=True, eq=False)
class Neighbours:
    #: The rows to draw, and how many lie within the radius in all.
    rows: np.ndarray
    within: int
    #: A standardised row lies at ``(row - centre) @ axes``. The outcome has no part in either.
    centre: np.ndarray
    axes: np.ndarray
    explained: float


def neighbours(data: Observations, outcome: str, profile: Values, radius: float, seed: int) -> Neighbours:
    """``radius`` is the share of the rows to take, nearest first. Many are thinned to a random few."""
    used = np.array(data.owners) != outcome
    point = (np.concatenate([profile[name][0] for name in data.columns]) - data.mean) / data.scale
    distances = ((data.standard - np.clip(point, -1e6, 1e6)) ** 2) @ used
    within = min(max(round(radius * data.rows), FEWEST_ROWS), data.rows)
    rows = np.sort(np.random.default_rng(seed).permutation(np.argsort(distances, kind="stable")[:within])[:MOST_ROWS])
    near = data.standard[rows] * used
    sizes, directions = np.linalg.eigh(np.cov(near.T))
    axes = directions[:, :-3:-1] * used[:, None]
    # The sign of a component is arbitrary. Fixing it keeps the map from flipping as the radius changes.
    axes *= np.where(axes[np.abs(axes).argmax(axis=0), [0, 1]] < 0, -1, 1)
    return Neighbours(rows, within, near.mean(axis=0), axes, float(sizes[-2:].sum() / (sizes.sum() or 1)))
