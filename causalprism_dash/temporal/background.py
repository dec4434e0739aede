"""Take out of a variable what no cause should get credit for: its series' level, trends, seasons and shared shocks."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from causalprism_dash.temporal.grid import Grid
from causalprism_dash.temporal.seasons import (
    ROWS_PER_PHASE,
    means_differ,
    remove_own_waves,
    remove_seasons,
    subtract_means,
)

MOST_JUMPS = 5
MOST_COMMON_SEASONS = 2
#: A series needs this many observations for a trend and seasons of its own.
LONG_SERIES = 200
#: In a log, it also needs this many events of the kind.
FEWEST_OWN_EVENTS = 20
SERIES_PER_SHARED_STEP = 10


@dataclass
class Removed:
    """The parameters that were ``spent``, those of them that are ``slow`` (levels and trends), and the seasons."""

    spent: int = 1
    slow: int = 1
    periods: tuple[float, ...] = ()


def remove_background(line: np.ndarray, grid: Grid, seasons: tuple[int, ...], rare: bool) -> Removed:
    """Adjust a centred variable in place. The periods in ``seasons`` go whether or not it shows them itself.

    A ``rare`` event has too few occurrences to show a course of its own.
    """
    seen = np.flatnonzero(~np.isnan(line) & (grid.series >= 0))
    values, series, age = line[seen], grid.series[seen], grid.age[seen]
    removed = Removed()
    for period in (period for period in seasons if len(seen) >= ROWS_PER_PHASE / 2 * period):
        subtract_means(values, grid.calendar[seen] % period)
        removed.spent += period
    if rare:
        line[seen] = values
        return removed
    if len(grid.starts) > 1:
        # A short case of a log starts and ends with an event, so its rates say nothing about the case itself.
        if not grid.log or len(seen) > 5 * grid.reach * len(grid.starts):
            removed.slow += _remove_means(values, series)
        calendars = [grid.calendar[seen]]
        calendars += [age] if not grid.log and np.ptp(grid.origins) > 0 else []
        for steps in calendars:
            _remove_shared(values, steps, grid, removed)
    bounds = np.searchsorted(series, np.arange(len(grid.starts) + 1))
    for number in np.flatnonzero(np.diff(bounds) >= (LONG_SERIES if len(grid.starts) > 1 else 20)):
        own = slice(bounds[number], bounds[number + 1])
        if not grid.log or np.count_nonzero(line[seen[own]] > 0) >= FEWEST_OWN_EVENTS:
            _remove_course(values[own], age[own], removed)
    if len(grid.starts) > 1 and not grid.log:
        periods, spent = remove_own_waves(values, age, series)
        removed.periods, removed.slow = removed.periods + tuple(periods), removed.slow + spent
    removed.spent += removed.slow - 1
    line[seen] = values
    return removed


def common_seasons(removals: list[Removed]) -> tuple[int, ...]:
    """The whole periods that the most variables show, without any that divides another or nearly equals it."""
    counts = Counter(period for one in removals for period in sorted(set(one.periods)) if isinstance(period, int))
    chosen: list[int] = []
    for period in sorted(counts, key=lambda period: (-counts[period], -period)):
        if all(other % period and abs(other - period) > other / 20 for other in chosen):
            chosen = [other for other in chosen if period % other] + [period]
    return tuple(chosen[:MOST_COMMON_SEASONS])


def fill_gaps(line: np.ndarray, grid: Grid) -> float:
    """Put in each gap what the last observation predicts for it. Gives the variable's autocorrelation."""
    missing = np.isnan(line)
    seen = np.flatnonzero(~missing)
    values, gaps = line[seen], np.diff(seen)
    close = gaps <= min(np.median(gaps), grid.reach)
    earlier, later = values[:-1][close], values[1:][close]
    shared = (earlier @ later) / (np.sqrt((earlier @ earlier) * (later @ later)) or 1)
    memory = float(shared ** (1 / gaps[close].mean())) if shared > 0 else 0.0
    line[missing] = 0
    gap = np.flatnonzero(missing & (grid.series >= 0))
    last = seen[np.maximum(np.searchsorted(seen, gap) - 1, 0)]
    known = (last < gap) & (grid.series[last] == grid.series[gap])
    line[gap[known]] = line[last[known]] * memory ** (grid.age[gap] - grid.age[last])[known]
    return memory


def _remove_shared(values: np.ndarray, steps: np.ndarray, grid: Grid, removed: Removed) -> None:
    """What all series go through together: step by step where they are many, else as a trend and seasons."""
    steps = steps - steps.min()
    if len(values) >= SERIES_PER_SHARED_STEP * (steps.max() + 1) and not grid.log:
        removed.spent += _remove_means(values, steps)
    _remove_course(values, steps, removed, grid)


def _remove_course(values: np.ndarray, steps: np.ndarray, removed: Removed, grid: Grid | None = None) -> None:
    removed.slow += _remove_trend(values, steps, jumps=grid is None and len(values) >= LONG_SERIES)
    if steps.max() - steps.min() > max(20 * len(values), 2**20):
        # Far more calendar than data: folding it by whole weeks keeps the seasons of the day and the week.
        length = grid and grid.clock.step_length
        steps = steps % (max(1, round(8 * 7 * 86_400 / length.total_seconds())) if length else 2**20)
        steps = steps % 2**24
    periods, spent = remove_seasons(values, steps)
    removed.periods += tuple(periods)
    removed.spent += spent


def _remove_means(values: np.ndarray, groups: np.ndarray) -> int:
    """Subtract each group's mean, if the means differ by more than chance."""
    if not means_differ(values, groups):
        return 0
    subtract_means(values, groups)
    return int(np.count_nonzero(np.bincount(groups))) - 1


def _remove_trend(values: np.ndarray, steps: np.ndarray, jumps: bool) -> int:
    """Subtract a cubic and any lasting ``jumps``, if they explain more than chance."""
    moment = 2 * (steps - steps.min()) / (np.ptp(steps) or 1) - 1
    basis = np.array([np.ones(len(moment)), moment, square := moment * moment, square * moment])
    weights = _fit(basis, values)
    if jumps and (leaps := _leaps(rest := values - weights @ basis, 30) or _leaps(rest, 120)):
        after = np.arange(len(values)) >= np.array(list(leaps))[:, None]
        # A pulse or a random walk also leaps, but does not keep that distance from its earlier level.
        ratios = _fit(np.vstack([basis, after]), values)[len(basis) :] / list(leaps.values())
        basis = np.vstack([basis, after[abs(ratios - 1) < 0.45]])
        weights = _fit(basis, values)
    if chdtrc(len(basis), weights @ (basis @ values) / (values.var() or 1)) > 0.01:
        return 0
    values -= weights @ basis
    return len(basis)


def _leaps(values: np.ndarray, width: int) -> dict[int, float]:
    """Where the mean of the steps after differs most unusually from that of the steps before, and by how much."""
    width = min(len(values) // 12, width)
    sums = np.cumsum(values)
    changes = (sums[2 * width :] - 2 * sums[width:-width] + sums[: -2 * width]) / width
    limit = 4 * changes.std()
    leaps: dict[int, float] = {}
    while len(leaps) < MOST_JUMPS and abs(changes[place := int(np.argmax(abs(changes)))]) > limit > 0:
        leaps[place + width + 1] = float(changes[place])
        changes[max(0, place - width) : place + width] = 0
    return leaps


def _fit(basis: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(basis @ basis.T, basis @ values, rcond=1e-10)[0]
