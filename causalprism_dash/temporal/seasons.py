"""Find what repeats in a series, and take it out."""

from __future__ import annotations

import numpy as np
from scipy import fft

FEWEST_STEPS = 48
MOST_ROUNDS = 12
MOST_HARMONICS = 12
ROWS_PER_PHASE = 20


def remove_seasons(values: np.ndarray, steps: np.ndarray) -> tuple[list[float], int]:
    """Subtract each season from ``values`` in place. Gives the periods, and the number of parameters spent."""
    steps = steps - steps.min()
    periods: list[float] = []
    spent, variance = 0, values.var()
    while len(periods) < MOST_ROUNDS and spent < len(values) / 5 and values.var() > 1e-10 * variance:
        frequency = _strongest_line(np.bincount(steps, values))
        if frequency is None:
            break
        whole = _whole_period(frequency, steps.max(), len(values) // ROWS_PER_PHASE, periods)
        if whole:
            phases = steps % whole
            values -= (np.bincount(phases, values) / np.maximum(np.bincount(phases), 1))[phases]
        spent += whole or _remove_waves(values, steps, frequency)
        periods.append(whole or 1 / frequency)
    return periods, spent


def _strongest_line(line: np.ndarray) -> float | None:
    """The frequency of a peak that stands far above the spectrum around it."""
    if len(line) < FEWEST_STEPS:
        return None
    length = fft.prev_fast_len(len(line), real=True)
    spectrum = fft.rfft(line[:length].astype(np.float32))
    power = spectrum.real**2 + spectrum.imag**2
    # A peak between two bins shows in their difference.
    peaks = np.maximum(power, abs(np.diff(spectrum, append=spectrum[-1])) ** 2 / 2)
    edges = [1]
    while edges[-1] < len(power):
        edges.append(edges[-1] + max(16, edges[-1] // 4))
    edges[-2:] = [len(power)] if len(edges) > 2 else [1, len(power)]
    bands = [power[low:high] for low, high in zip(edges, edges[1:], strict=False)]
    usual = np.array([np.median(band[:: 1 + len(band) // 500]) for band in bands]) / np.log(2)
    middles = (np.array(edges[1:]) + edges[:-1]) / 2
    heights = peaks / (np.interp(np.arange(len(power)), middles, usual) + 1e-9 * power.mean() + 1e-30)
    heights[:2] = 0
    if heights.max() < 1.3 * np.log(len(power)) + 6:
        return None
    # Of a sharp season's many equal harmonics, the lowest gives the period.
    first = int(np.argmax(heights > heights.max() / 2))
    peak = first + int(np.argmax(power[first : first + 3]))
    if peak == len(power) - 1:
        return 0.5
    before, at, after = spectrum[peak - 1 : peak + 2].astype(complex)
    return (peak + float(np.clip(((before - after) / (2 * at - before - after)).real, -0.6, 0.6))) / length


def _whole_period(frequency: float, span: int, longest: int, tried: list[float]) -> int:
    """A whole number of steps of which the frequency is a harmonic, or 0."""
    for harmonic in range(1, MOST_HARMONICS + 1):
        period = round(harmonic / frequency)
        if period <= min(longest, span // 3) and abs(harmonic / period - frequency) * span < 0.2:
            return 0 if period in tried else period
    return 0


def _remove_waves(values: np.ndarray, steps: np.ndarray, frequency: float) -> int:
    """Fit a wave and its harmonics, each free to drift, which absorbs a small error in the frequency."""
    drift, turn = 2 * steps / steps.max() - 1, np.exp(2j * np.pi * frequency * steps)
    wave, spent, misses = turn, 0, 0
    for harmonic in range(1, MOST_HARMONICS + 1):
        if harmonic == 1 or abs(wave @ values) ** 2 > 4 * (values @ values):
            basis = np.array([wave.real, wave.imag, drift * wave.real, drift * wave.imag])
            values -= np.linalg.lstsq(basis @ basis.T, basis @ values, rcond=1e-10)[0] @ basis
            spent, misses = spent + len(basis), 0
        elif (misses := misses + 1) == 3:
            break
        wave = wave * turn
    return spent
