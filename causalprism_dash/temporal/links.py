"""Test one window of one cause against the steps themselves, given the effect's other causes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import fft
from scipy.special import chdtrc

from causalprism_dash.temporal.grid import PERIODS
from causalprism_dash.temporal.products import Window, running_sum
from causalprism_dash.temporal.search import Search
from causalprism_dash.temporal.tails import best_hit_window, event_score, placement_score


@dataclass(frozen=True)
class Link:
    """``slope`` is alpha on the standardised scale, and ``periods`` holds it for each quarter of the time."""

    window: Window
    score: float
    slope: float
    error: float
    periods: np.ndarray
    changes: bool


def measure_link(search: Search, window: Window, others: list[Window], movable: bool = True) -> Link:
    """What the window adds to the usual behaviour, which is the model of everything else."""
    panel, rows = search.panel, search.products.rows
    fit = search.fit(others + window.anchors)
    unexplained = fit.residual(panel.values, Window(search.effect, 0, 0)) * rows
    cause, effect = panel.traits[window.variable], panel.traits[search.effect]
    hit_score = None
    if effect.certain:
        chances = _usual_chances(panel.observed[search.effect], unexplained * effect.scale, rows)
        if cause.rare and fit.test(window)[1] > 0 and not window.anchored:
            window, hit_score = _follow_occurrences(search, window, others, chances, movable)
    exposure = fit.residual(panel.values, window) * rows
    size, total = exposure @ exposure, exposure @ unexplained
    if size < 1e-9 * search.products.count:
        return Link(window, 0.0, 0.0, np.nan, np.full(PERIODS, np.nan), False)
    left = unexplained - total / size * exposure
    parts = (exposure * left) ** 2
    slope, error = total / size, np.sqrt(parts.sum() * search.products.count / fit.freedom) / size
    total = _without_drift(search, exposure, left, total, window) * np.sqrt(fit.freedom / search.products.count)
    if not cause.rare and (panel.seasons or (cause.removed.periods and effect.removed.periods)):
        total /= np.sqrt(_spread_over_shifts(exposure, left))
    if hit_score is not None:
        score = hit_score
    elif effect.certain:
        score = event_score(exposure[rows], chances[rows], total * effect.scale)
    else:
        noise = _noise_nearby(search, window, unexplained) if cause.rare else parts.sum() / size
        excess = max(1, noise * search.products.count / (unexplained @ unexplained or 1))
        score = placement_score(exposure[rows], unexplained[rows], total / np.sqrt(excess))
    periods, changes = _by_period(search, exposure, left, slope)
    return Link(window, score, slope, error, periods, changes and not cause.rare)


def _usual_chances(happened: np.ndarray, unexplained: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The model's probability of the effect at each step. A linear model can reach 0, which no test should trust."""
    rate = float(np.clip(happened[rows].mean(dtype=float), 1e-9, 1 - 1e-9))
    return np.where(rows, np.clip(happened - unexplained, rate / 4, 1 - (1 - rate) / 4), 0)


def _follow_occurrences(
    search: Search, window: Window, others: list[Window], chances: np.ndarray, movable: bool
) -> tuple[Window, float | None]:
    """For a rare cause, count the occurrences that the effect follows at all: one that it follows twice is one."""
    max_lag = search.panel.grid.max_lag
    apart: list[int] = []
    for step in np.flatnonzero(np.nan_to_num(search.panel.observed[window.variable])):
        if not apart or step >= apart[-1] + max_lag:
            apart.append(int(step))
    after = np.array(apart)[:, None] + np.arange(max_lag + 1)
    start, end = np.array([window.start]), np.array([window.end])
    if movable and all(other.variable != window.variable for other in others):
        # Narrow windows come first, so that they win ties.
        start, end = (lags + 1 for lags in np.triu_indices(max_lag))
        start, end = (lags[np.argsort(end - start, kind="stable")] for lags in (start, end))
    hits = (search.panel.observed[search.effect][after] == 1) & search.products.rows[after]
    best, score = best_hit_window(hits, chances[after], start, end)
    return Window(window.variable, int(start[best]), int(end[best])), score


def _noise_nearby(search: Search, window: Window, unexplained: np.ndarray) -> float:
    """The effect's variance around a rare cause's windows: rare events may come in rough times."""
    occurs, margin = np.nan_to_num(search.panel.observed[window.variable]) != 0, 2 * search.panel.grid.reach
    around = (running_sum(occurs, -margin, margin) > 0) & (running_sum(occurs, -window.end - 1, 0) == 0)
    nearby = unexplained[around & search.products.rows]
    return float(np.mean(nearby**2)) if len(nearby) else 0.0


def _without_drift(search: Search, exposure: np.ndarray, left: np.ndarray, total: float, window: Window) -> float:
    """Take from a sum of products what would show at any lag, and so says nothing about this window."""
    panel, reach = search.panel, search.panel.grid.reach
    # A slow drift that both share is as plain far beyond the longest lag as within it.
    biases = [left @ running_sum(exposure, -4 * reach, -reach - 1) / (3 * reach)]
    # Removing a short series' level mixes its future into its past, so an effect seems to act on its own cause.
    share = max(panel.traits[one].removed.slow for one in (window.variable, search.effect)) / search.products.count
    if share * reach > 1e-3:
        biases.append(-1.5 * share * (left @ running_sum(exposure, 1, window.end + reach)))
    # A season that was found in only one of two related variables comes back in the difference between them.
    if panel.traits[window.variable].removed.spent > 1 and not panel.traits[window.variable].curved:
        taken = running_sum(panel.background(window.variable), -window.end, -window.start) * search.products.rows
        slope = total / (exposure @ exposure)
        biases.append((exposure @ taken) * (taken @ (left + slope * exposure)) / (taken @ taken or 1))
    for bias in biases:
        total -= np.clip(bias, min(total, 0), max(total, 0))
    return total


def _spread_over_shifts(exposure: np.ndarray, left: np.ndarray) -> float:
    """How much more the sum of products varies over all circular shifts than it would for independent steps.

    No fit takes out all of a sharp or changing season, and what is left lines up at many shifts.
    """
    length = fft.next_fast_len(len(left), real=True)
    one, other = (abs(fft.rfft(line, length)) ** 2 for line in (exposure, left))
    return max(1.0, len(one) * (one @ other) / (one.sum() * other.sum() or 1))


def _by_period(search: Search, exposure: np.ndarray, left: np.ndarray, slope: float) -> tuple[np.ndarray, bool]:
    """The slope in each period, and whether the slopes differ both beyond chance and by enough to matter."""
    period = search.panel.grid.periods
    sizes, totals = np.bincount(period, exposure**2, PERIODS), np.bincount(period, exposure * left, PERIODS)
    variances = np.bincount(period, (exposure * left) ** 2, PERIODS)
    known = (sizes > 0.02 * sizes.sum()) & (variances > 0)
    slopes = slope + np.divide(totals, sizes, out=np.full(PERIODS, np.nan), where=known)
    if known.sum() < 2:
        return slopes, False
    precisions = sizes[known] ** 2 / variances[known]
    spread = precisions @ (slopes[known] - np.average(slopes[known], weights=precisions)) ** 2
    return slopes, bool(chdtrc(known.sum() - 1, spread) < 0.005 and np.ptp(slopes[known]) > abs(slope) / 2)
