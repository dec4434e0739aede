"""Greedy one-to-one matching on the propensity score."""

from __future__ import annotations

import heapq
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from numba import njit
from scipy.special import stdtrit

from causalprism_dash.effects.balance import balance
from causalprism_dash.effects.estimate import LEVEL, Estimate
from causalprism_dash.effects.estimator import FEWEST_PER_ARM, TooFewRows
from causalprism_dash.effects.sample import Sample
from causalprism_dash.errors import CausalPrismError

CALIPER_SPREADS = 0.2


@dataclass(frozen=True, eq=False, repr=False)
class Matching:
    """Pairs of a treated and a control row with nearly the same chance of treatment.

    ``pairs`` names rows by their labels in the table. ``estimate`` is the mean difference within pairs, so it speaks
    for the matched rows only. ``caliper`` is the largest gap in propensity that a pair was allowed.
    """

    pairs: pd.DataFrame
    estimate: Estimate
    unmatched_treated: int
    unmatched_control: int
    caliper: float
    sample: Sample
    #: Places in the sample: of the rows that could be matched, and of each pair's treated and control row.
    rows: np.ndarray = field(kw_only=True)
    places: np.ndarray = field(kw_only=True)

    @cached_property
    def balance(self) -> pd.DataFrame:
        """Each covariate's standardised difference between the arms, before and after matching."""
        weights = np.zeros(len(self.sample))
        weights[self.places] = self.sample.weights[self.places].mean(axis=1, keepdims=True)
        return balance(self.sample, self.rows, weights)

    def __repr__(self) -> str:
        return (
            f"{len(self.pairs):,} pairs, leaving {self.unmatched_treated:,} treated and {self.unmatched_control:,} "
            f"control rows unmatched. Mean difference: {self.estimate}"
        )


def match(
    sample: Sample, propensity: np.ndarray, covered: np.ndarray, labels: pd.Index, caliper: float | None, seed: int
) -> Matching:
    """Pair the covered rows, closest first, and use no row twice. ``labels`` is the table's index."""
    if caliper is None:
        # The floor is for randomised data, where the scores differ only by noise.
        caliper = float(max(CALIPER_SPREADS * propensity.std(), 0.04 * sample.treated.var()))
    if not caliper >= 0:
        raise CausalPrismError(f"The caliper is a gap in propensity, so it must be 0 or more, not {caliper}.")
    rows = np.flatnonzero(covered)
    # Shuffling first breaks ties at random, and not by the table's order.
    ranked = np.random.default_rng([seed, 2]).permutation(rows)
    ranked = ranked[np.argsort(propensity[ranked], kind="stable")]
    partners = np.full(len(ranked), -1)
    neighbours = np.arange(len(ranked))
    _pair_closest(propensity[ranked], sample.treated[ranked], float(caliper), neighbours - 1, neighbours + 1, partners)
    paired = np.flatnonzero((partners >= 0) & sample.treated[ranked])
    places = np.column_stack([ranked[paired], ranked[partners[paired]]])
    treated = int(sample.treated[rows].sum())
    if len(places) < FEWEST_PER_ARM:
        raise TooFewRows(
            f"Only {len(places)} pairs could be made from {treated:,} treated and {len(rows) - treated:,} control "
            f"rows within a caliper of {caliper:.2g}. Choose a wider rule or caliper."
        )
    pairs = pd.DataFrame(
        {
            "treated": labels[sample.positions[places[:, 0]]].to_flat_index(),
            "control": labels[sample.positions[places[:, 1]]].to_flat_index(),
            "difference": sample.outcome[places] @ np.array([1, -1]),
            "propensity_treated": propensity[places[:, 0]],
            "propensity_control": propensity[places[:, 1]],
        }
    )
    unmatched = treated - len(places), len(rows) - treated - len(places)
    return Matching(pairs, _mean_difference(sample, places), *unmatched, caliper, sample, rows=rows, places=places)


def _mean_difference(sample: Sample, places: np.ndarray) -> Estimate:
    shares = sample.weights[places].mean(axis=1)
    shares /= shares.sum()
    means = shares @ sample.outcome[places]
    errors = shares[:, None] * (sample.outcome[places] - means) * [1, -1]
    units = np.arange(len(places)).repeat(2) if sample.clusters is None else sample.clusters[places].ravel()
    count = max(int(np.count_nonzero(np.bincount(units))), 2)
    se = float(np.sqrt(np.sum(np.bincount(units, errors.ravel()) ** 2) * count / (count - 1)))
    value, margin = float(means[0] - means[1]), float(stdtrit(count - 1, (1 + LEVEL) / 2)) * se
    return Estimate(value, value - margin, value + margin, se, places.size, "matched", *means.tolist())


@njit(cache=True, nogil=True)
def _pair_closest(
    scores: np.ndarray, treated: np.ndarray, caliper: float, before: np.ndarray, after: np.ndarray, partners: np.ndarray
) -> None:
    """The closest free pair is always side by side among the sorted free rows, so a heap of neighbours finds it."""
    gaps = [(np.inf, 0, 0)]
    for left in range(len(scores) - 1):
        if treated[left] != treated[left + 1]:
            heapq.heappush(gaps, (scores[left + 1] - scores[left], left, left + 1))
    while len(gaps) > 1 and gaps[0][0] <= caliper:
        _, left, right = heapq.heappop(gaps)
        if partners[left] >= 0 or partners[right] >= 0:
            continue
        partners[left], partners[right] = right, left
        left, right = before[left], after[right]
        if left >= 0:
            after[left] = right
        if right < len(scores):
            before[right] = left
        if left >= 0 and right < len(scores) and treated[left] != treated[right]:
            heapq.heappush(gaps, (scores[right] - scores[left], left, right))
