"""Find what repeats in a series, and take it out."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
from scipy import fft
from scipy.ndimage import median_filter
from scipy.special import chdtrc

FEWEST_STEPS = 48
MOST_ROUNDS = 12
MOST_HARMONICS = 24
ROWS_PER_PHASE = 20
OVERSAMPLING = 16


def means_differ(values: np.ndarray, groups: np.ndarray) -> bool:
    """Whether the groups' means differ by more than chance."""
    extra = np.count_nonzero(np.bincount(groups)) - 1
    return bool(extra and chdtrc(extra, _between(values, groups) / (values.var() or 1)) < 0.001)


def subtract_means(values: np.ndarray, groups: np.ndarray) -> None:
    values -= (np.bincount(groups, values) / np.maximum(np.bincount(groups), 1))[groups]


def remove_seasons(values: np.ndarray, steps: np.ndarray) -> tuple[list[float], int]:
    """Subtract each season from ``values`` in place. Gives the periods, and the number of parameters spent."""
    steps = steps - steps.min()
    periods: list[float] = []
    spent, variance = 0, values.var()
    while len(periods) < MOST_ROUNDS and spent < len(values) / 5 and values.var() > 1e-10 * variance:
        line = _strongest_line(np.bincount(steps, values))
        if line is None:
            break
        frequency, noise = line
        whole = _whole_period(values, steps, frequency, noise)
        whole = 0 if whole in periods or _is_overtone(whole, periods, steps.max()) else whole
        short = 0 < whole <= MOST_HARMONICS
        spent += _remove_phases(values, steps, whole) if short else 0
        spent += _remove_waves(values, steps, frequency, noise, found=not short)
        # What waves leave of a long season is its sharp edges, which show in the changes from step to step.
        if whole and not short and means_differ(np.diff(values), steps[1:] % whole):
            spent += _remove_phases(values, steps, whole)
        periods.append(whole or 1 / frequency)
    return periods, spent


def remove_own_waves(values: np.ndarray, steps: np.ndarray, series: np.ndarray) -> tuple[list[float], int]:
    """As ``remove_seasons``, for a period that many short series share, each with a phase of its own."""
    periods: list[float] = []
    counts = np.bincount(series)
    length = int(min(np.median(counts[counts > 0]), 512))
    sample = np.flatnonzero(counts >= length)[:500]
    chosen = np.isin(series, sample) & (steps < length)
    while len(periods) < min(4, length // 20) and len(sample) > 1:
        lines = np.zeros((len(sample), length))
        lines[np.searchsorted(sample, series[chosen]), steps[chosen]] = values[chosen]
        power = (abs(fft.rfft(lines, OVERSAMPLING * length)) ** 2).mean(0)
        heights = power / (median_filter(power, 9 * OVERSAMPLING, mode="reflect") + 1e-12)
        heights[: 5 * OVERSAMPLING // 2] = 0
        if heights.max() < 1.3 + 5 / np.sqrt(len(sample)) + 8 / len(sample):
            break
        periods.append(OVERSAMPLING * length / np.argmax(np.where(heights > heights.max() / 2, power, 0)))
        for wave in (np.cos(2 * np.pi * steps / periods[-1]), np.sin(2 * np.pi * steps / periods[-1])) * 2:
            values -= wave * (np.bincount(series, wave * values) / (np.bincount(series, wave**2) + 1e-6))[series]
    return periods, 2 * len(periods) * int(np.count_nonzero(counts))


def _strongest_line(line: np.ndarray) -> tuple[float, np.ndarray] | None:
    """The frequency of a peak that stands far above the spectrum around it, and that spectrum without peaks."""
    if len(line) < FEWEST_STEPS:
        return None
    length = fft.prev_fast_len(len(line), real=True)
    spectrum = fft.rfft(line[:length])
    power = spectrum.real**2 + spectrum.imag**2
    # A peak between two bins shows in their difference.
    peaks = np.maximum(power, abs(np.diff(spectrum, append=spectrum[-1])) ** 2 / 2)
    edges = [1]
    while edges[-1] < len(power):
        edges.append(edges[-1] + max(24, edges[-1] // 3))
    edges[-2:] = [len(power)] if len(edges) > 2 else [1, len(power)]
    bands = [power[low:high] for low, high in pairwise(edges)]
    usual = np.array([np.median(band[:: 1 + len(band) // 500]) for band in bands]) / np.log(2)
    middles = (np.array(edges[1:]) + edges[:-1]) / 2
    noise = np.interp(np.arange(len(power)), middles, usual) + 1e-9 * power.mean() + 1e-30
    heights = peaks / noise
    heights[:3] = 0
    if heights.max() < 1.3 * np.log(len(power)) + 8:
        return None
    # Of a sharp season's many equal harmonics, the lowest gives the period.
    first = int(np.argmax(heights > heights.max() / 2))
    peak = first + int(np.argmax(power[first : first + 3]))
    # Where cycles are few, the harmonics raise the spectrum around the lowest ones, which then stand out less.
    lower = np.rint(peak / np.arange(2, 9)).astype(int)
    lower = lower[(lower >= 3) & (peaks[lower] > peaks[peak]) & (heights[lower] > 8)]
    peak = lower[-1] - 1 + int(np.argmax(power[lower[-1] - 1 : lower[-1] + 2])) if len(lower) else peak
    if peak == len(power) - 1:
        return 0.5, noise
    before, at, after = spectrum[peak - 1 : peak + 2].astype(complex)
    return (peak + float(np.clip(((before - after) / (2 * at - before - after)).real, -0.6, 0.6))) / length, noise


def _whole_period(values: np.ndarray, steps: np.ndarray, frequency: float, noise: np.ndarray) -> int:
    """The whole number of steps that repeats best, of those that have the frequency as a harmonic; or 0."""
    span = int(steps.max())
    longest = min(len(values) // ROWS_PER_PHASE, span // 3)
    for harmonic in range(1, MOST_HARMONICS + 1):
        nearest = round(float(harmonic / frequency))
        near = range(max(2, nearest - 4), min(nearest + 4, longest) + 1)
        if fitting := [period for period in near if abs(harmonic / period - frequency) * span < 0.2]:
            period = max(fitting, key=lambda period: _between(values, steps % period))
            # Rounding a period such as 52.18 would let the season slide against its means, cycle by cycle.
            found, rounded = (abs(_wave(steps, one) @ values) ** 2 for one in (frequency, harmonic / period))
            if found - rounded < 5 * _noise_at(noise, frequency):
                return period
    return 0


def _is_overtone(whole: int, periods: list[float], span: int) -> bool:
    """Whether a long period is only a harmonic of one found before, as 91 days are of a year."""
    ratios = [period / whole for period in periods if whole > MOST_HARMONICS and not isinstance(period, int)]
    return any(
        abs(ratio - round(ratio)) * span < ratio * whole for ratio in ratios if 1 < round(ratio) <= MOST_HARMONICS
    )


def _wave(steps: np.ndarray, frequency: float) -> np.ndarray:
    return np.exp(2j * np.pi * frequency * steps)


def _noise_at(noise: np.ndarray, frequency: float) -> float:
    """A frequency of more than half a turn a step shows as a lower one."""
    return noise[round(2 * abs(frequency - round(frequency)) * (len(noise) - 1))]


def _between(values: np.ndarray, groups: np.ndarray) -> float:
    """The sum of squares between groups."""
    return float((np.bincount(groups, values - values.mean()) ** 2 / np.maximum(np.bincount(groups), 1)).sum())


def _remove_phases(values: np.ndarray, steps: np.ndarray, period: int) -> int:
    subtract_means(values, steps % period)
    return period


def _remove_waves(values: np.ndarray, steps: np.ndarray, frequency: float, noise: np.ndarray, found: bool) -> int:
    """Fit a wave and its harmonics, each free to drift, which absorbs a small error in the frequency."""
    drift, turn = 2 * steps / steps.max() - 1, _wave(steps, frequency)
    wave, spent, misses = turn, 0, 0
    for harmonic in range(1, MOST_HARMONICS + 1):
        power = abs(wave @ values) ** 2 + 3 * abs(wave @ (drift * values)) ** 2
        if (found and harmonic == 1) or power > 5 * _noise_at(noise, harmonic * frequency):
            basis = np.array([wave.real, wave.imag, drift * wave.real, drift * wave.imag])
            if harmonic == 1 and frequency * steps.max() < 200:
                # Part of a slow wave was taken for a trend, and has to be given back.
                basis = np.vstack([basis, drift**2 * basis[:2], np.vander(drift, 4).T])
            values -= np.linalg.lstsq(basis @ basis.T, basis @ values, rcond=1e-10)[0] @ basis
            spent, misses = spent + len(basis), 0
        elif (misses := misses + 1) == 4:
            break
        wave = wave * turn
    return spent
