"""A placebo treatment: the same estimator, on treatments that were drawn at random and so do nothing."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from causalprism_dash.effects.estimator import Estimator, Tally, effect_of
from causalprism_dash.effects.evidence.sensitivity import residuals
from causalprism_dash.errors import CausalPrismError

DRAWS, MOST_DRAWS = 199, 100_000
#: A fake treatment follows the real share of treated among this many units of nearly the same propensity.
NEIGHBOURS = 50
CELLS_PER_BLOCK = 2_000_000


@dataclass(frozen=True, eq=False)
class Placebo:
    """The fake treatments' ``effects``. ``p_value`` is how often one is as large as the real effect."""

    effects: np.ndarray
    p_value: float

    @property
    def finds_an_effect(self) -> bool:
        """Whether the fake effects keep away from zero, which means that the models leave confounding behind."""
        low, high = np.quantile(self.effects, [0.025, 0.975])
        return bool(low > 0 or high < 0)


def placebo(estimator: Estimator, tally: Tally, seed: int, draws: int = DRAWS) -> Placebo:
    """Fake treatments go to the same kinds of rows as the real one, so they are as confounded as it is.

    They follow who really was treated and not the fitted propensity, so a wrong propensity shows.
    """
    if not 1 <= draws <= MOST_DRAWS:
        raise CausalPrismError(f"draws must be from 1 to {MOST_DRAWS:,}, not {draws}.")
    sample, rows = estimator.sample, tally.rows
    chance, treated = estimator.scores.propensity[rows], sample.treated[rows]
    pull = residuals(sample, estimator.scores)[rows] * sample.weights[rows] / sample.weights[rows].sum()
    units = np.arange(len(rows))
    if sample.clusters is not None:
        # A cluster's rows in one arm may have been assigned together, so they are drawn together.
        units = np.unique(2 * sample.clusters[rows] + treated, return_inverse=True)[1]
    sizes, rng = np.bincount(units), np.random.default_rng([seed, 6])
    ranks = np.lexsort((rng.random(len(sizes)), np.bincount(units, chance) / sizes)).argsort()
    groups = ranks * max(len(sizes) // NEIGHBOURS, 1) // len(sizes)
    shares = (np.bincount(groups, np.bincount(units, treated) / sizes) / np.bincount(groups))[groups].astype(np.float32)
    gains, none_treated = np.bincount(units, pull / (chance * (1 - chance))), -np.sum(pull / (1 - chance))
    blocks = np.array_split(np.arange(draws), -(-draws * len(sizes) // CELLS_PER_BLOCK))
    sums = [np.einsum("du,u->d", rng.random((len(block), len(sizes)), np.float32) < shares, gains) for block in blocks]
    effects = none_treated + np.concatenate(sums)
    return Placebo(effects, (1 + int(np.sum(np.abs(effects) >= abs(effect_of(tally.totals))))) / (1 + draws))
