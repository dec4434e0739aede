"""Which rows have counterparts in the other arm."""

from __future__ import annotations

import numpy as np

#: A row is extreme if it needs this many times the usual weight. "Usual" allows for a treatment that is rare.
EXTREME = 10
MOST_EXTREME_ROWS = 0.01
MOST_EXTRA_VARIANCE = 1.5


def bounded(propensity: np.ndarray) -> np.ndarray:
    """Keep estimated propensities away from 0 and 1, at twice the weight that counts as extreme."""
    propensity = propensity.clip(1e-6, 1 - 1e-6)
    least = np.mean(propensity * (1 - propensity)) / (2 * EXTREME)
    return propensity.clip(least, 1 - least)


def overlapping(propensity: np.ndarray) -> np.ndarray:
    """Every row where overlap is good. Where it is poor, the rows that give the most precise average effect.

    That threshold is Crump, Hotz, Imbens and Mitnik's (2009).
    """
    burden = 1 / (propensity * (1 - propensity))
    ranked = np.sort(burden)
    variances = np.cumsum(ranked) / np.arange(1, len(ranked) + 1) ** 2
    extreme = np.mean(burden > EXTREME / np.mean(1 / burden))
    poor = extreme > MOST_EXTREME_ROWS or variances[-1] > MOST_EXTRA_VARIANCE * variances.min()
    return burden <= ranked[variances.argmin() if poor else -1]
