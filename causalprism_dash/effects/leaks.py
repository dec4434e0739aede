"""Refuse covariates that give away the treatment or the outcome."""

from __future__ import annotations

import numpy as np

from causalprism_dash.effects.binning import ROWS_FOR_QUANTILES, Ranges
from causalprism_dash.effects.sample import Sample
from causalprism_dash.errors import CausalPrismError, listing
from causalprism_dash.rules.conditions import as_numbers

#: Shares of the variance explained, beyond which a column is a copy of a yes/no column, and of a numeric one.
DECIDES, COPIES = 0.95, 0.998
LEAST_OVERLAP = 0.08
REMEDY = "Leave it out with exclude (--exclude on the command line)"


def refuse_copies(sample: Sample) -> None:
    """Name a column that alone decides the treatment, or repeats the outcome."""
    if sample.known_propensity is None and (names := _giveaways(sample, sample.treated.astype(float), DECIDES)):
        raise CausalPrismError(
            f"{listing(names)} copies or decides the treatment, so no treated row has a comparable control. "
            f"{REMEDY} if it only records the treatment. "
            "If it decided who was treated, these data cannot give the effect."
        )
    if names := _giveaways(sample, sample.outcome, DECIDES if sample.yes_no else COPIES):
        raise CausalPrismError(
            f"{listing(names)} copies or decides the outcome, so adjusting for it would erase the effect. {REMEDY}."
        )


def refuse_separation(sample: Sample, propensity: np.ndarray) -> None:
    """Name the likeliest columns where several together decide the treatment."""
    if np.mean((sample.treated - propensity) ** 2) > LEAST_OVERLAP * sample.treated.var():
        return
    shares = _explained_by_bins(sample, sample.treated.astype(float))
    names = [sample.covariates.columns[place] for place in np.argsort(-shares)[:5] if shares[place] >= shares.max() / 5]
    raise CausalPrismError(
        f"The covariates, above all {listing(names)}, decide the treatment, so treated rows have no comparable "
        "controls. Leave out any that were recorded after treatment. Otherwise these data cannot give the effect."
    )


def _giveaways(sample: Sample, target: np.ndarray, limit: float) -> list[str]:
    shares = _explained_by_bins(sample, target)
    return [
        bins.column
        for bins, share in zip(sample.binned.bins, shares, strict=True)
        if share > limit or (isinstance(bins, Ranges) and _follows(sample, bins.column, target, limit))
    ]


def _explained_by_bins(sample: Sample, target: np.ndarray) -> np.ndarray:
    """With nearly a bin for each row or cluster anything would seem explained, so such columns count for nothing."""
    units = len(sample) if sample.clusters is None else sample.clusters.max() + 1
    sizes = np.array([bins.size - 2 for bins in sample.binned.bins])
    return sample.binned.explained(target) * (sizes <= max(units / 4, 2))


def _follows(sample: Sample, name: str, target: np.ndarray, limit: float) -> bool:
    """Whether a number is the target on another scale, or parts its two values at a threshold."""
    values = as_numbers(sample.covariates[name])
    rows = np.flatnonzero(np.isfinite(values))[:: len(values) // ROWS_FOR_QUANTILES + 1]
    values, target, treated = values[rows], target[rows], sample.treated[rows]
    if len(rows) < 20 or np.ptp(target) == 0 or np.ptp(values) == 0:
        return False
    order = np.argsort(values)
    steps = np.diff(target[order])
    if ((steps >= 0).all() or (steps <= 0).all()) and not steps[np.diff(values[order]) == 0].any():
        return 2 * len(rows) > len(sample) or len(rows) > ROWS_FOR_QUANTILES / 2 or len(np.unique(target)) > 2
    if np.corrcoef(values, target)[0, 1] ** 2 < limit:
        return False
    # An earlier measurement may follow the outcome as closely, but then the treatment shows in what it leaves.
    left = target - np.polyval(np.polyfit(values - values.mean(), target, 1), values - values.mean())
    return (
        limit == DECIDES or np.ptp(treated.astype(int)) == 0 or len(rows) * np.corrcoef(left, treated)[0, 1] ** 2 < 16
    )
