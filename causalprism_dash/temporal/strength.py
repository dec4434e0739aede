"""How much difference a cause makes, in the units of the data."""

from __future__ import annotations

from typing import Any

import numpy as np

from causalprism_dash.temporal.links import Link
from causalprism_dash.temporal.products import Window, combine, running_sum
from causalprism_dash.temporal.search import Search

STRATA = 12
NORMAL_95 = 1.959964


def describe(search: Search, link: Link, others: list[Window]) -> dict[str, Any]:
    """The strength with its interval, and the plain comparison that makes a cause prima facie."""
    panel, window = search.panel, link.window
    cause, effect = (panel.observed[one].astype(float) for one in (window.variable, search.effect))
    alpha = link.slope * panel.traits[search.effect].scale / panel.traits[window.variable].scale
    found: dict[str, Any] = {"measure": "alpha", "strength": alpha, "alpha": alpha}
    if panel.variables[window.variable].kind == "event":
        happens = panel.variables[search.effect].kind == "event"
        outcome = window_outcomes(effect, window.start, window.end, happens)
        known = ~np.isnan(outcome) & ~np.isnan(cause) & (panel.grid.series >= 0)
        occurs, outcome = cause[known], outcome[known]
        found["occurrences"] = np.nansum(cause)
        if 0 < occurs.sum() < len(occurs):
            found |= {"after_cause": occurs @ outcome / occurs.sum(), "baseline": outcome.mean()}
            if happens and not np.isnan(epsilon := difference(occurs, outcome, _strata(search, window, others)[known])):
                pairwise = [
                    difference(occurs[held], outcome[held]) for held in _overlaps(search, window, others, known)
                ]
                pairwise = [one for one in pairwise if not np.isnan(one)] or [difference(occurs, outcome)]
                found["epsilon_avg"] = np.mean(pairwise)
                # A state that lasts may raise the risk at each step and yet change no whole window.
                if epsilon * alpha > 0:
                    found |= {"measure": "epsilon", "strength": epsilon}
    strength, per_slope = found["strength"], found["strength"] / (link.slope or np.nan)
    limit, margin = 1 if found["measure"] == "epsilon" else np.inf, NORMAL_95 * link.error * abs(per_slope)
    periods = {f"period_{number}": slope * per_slope for number, slope in enumerate(link.periods, start=1)}
    return found | periods | {"low": max(strength - margin, -limit), "high": min(strength + margin, limit)}


def window_outcomes(effect: np.ndarray, start: int, end: int, happens: bool) -> np.ndarray:
    """From each step, the chance that the effect ``happens`` at least once in the window, or else its mean there.

    A window with a gap has no answer to the first: counting only the ones with a hit would overstate it.
    """
    missing = np.isnan(effect)
    seen = running_sum(~missing, start, end)
    if not happens:
        return running_sum(np.nan_to_num(effect), start, end) / np.where(seen > 0, seen, np.nan)
    spared = running_sum(np.log1p(-np.minimum(np.nan_to_num(effect), 1 - 1e-9)), start, end)
    return np.where(seen == end - start + 1, -np.expm1(spared), np.nan)


def difference(occurs: np.ndarray, outcome: np.ndarray, strata: np.ndarray | None = None) -> float:
    """The outcome after the cause minus the outcome without it, within strata, averaged over the occurrences."""
    strata = np.zeros(len(occurs), dtype=np.intp) if strata is None else strata
    with_cause, steps = np.bincount(strata, occurs), np.bincount(strata)
    hits, all_hits = np.bincount(strata, occurs * outcome), np.bincount(strata, outcome)
    both = (with_cause > 0) & (steps - with_cause >= 1)
    if not both.any():
        return np.nan
    without = (all_hits - hits)[both] / (steps - with_cause)[both]
    return float((hits[both] - with_cause[both] * without).sum() / with_cause[both].sum())


def _strata(search: Search, window: Window, others: list[Window]) -> np.ndarray:
    """Steps with a like outlook: by what the other causes and the season lead one to expect, and the present state."""
    panel = search.panel
    fit, effect = search.fit([*others, window]), np.nan_to_num(panel.observed[search.effect])
    outside = np.array([one.variable not in (window.variable, search.effect) for one in fit.given])
    expected = combine(panel.values, fit.given, fit.weights(Window(search.effect, 0, 0)) * outside)
    expected = effect + panel.traits[search.effect].scale * (expected - panel.values[search.effect])
    outlook = running_sum(np.where(np.isnan(panel.observed[search.effect]), 0, expected), window.start, window.end)
    chance = -np.expm1(-np.maximum(outlook, 0))
    return 2 * (STRATA * np.sqrt(chance)).astype(np.intp) + (effect > 0.5)


def _overlaps(search: Search, window: Window, others: list[Window], known: np.ndarray) -> list[np.ndarray]:
    """For each other cause, the steps from which its window meets this one."""
    panel = search.panel
    return [
        running_sum(panel.observed[other.variable] > 0.5, window.start - other.end, window.end - other.start)[known] > 0
        for other in others
        if other.variable != window.variable and panel.variables[other.variable].kind == "event"
    ]
