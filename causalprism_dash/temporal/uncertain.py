"""Soft thresholds: from a noisy measurement to the probability that the true value is past a limit."""

from __future__ import annotations

import numpy as np
from scipy.special import ndtr

from causalprism_dash.errors import CausalPrismError
from causalprism_dash.rules.conditions import Interval, as_number

#: The share of a column's variance that an estimated error may take. More would be a series with no memory.
MOST_ERROR_SHARE = 0.7


def chance_within(interval: Interval, measured: np.ndarray, error: float) -> np.ndarray:
    """The probability that the true value lies in ``interval``, when true values and errors are normal.

    A reading is first drawn towards the mean, since an extreme one is more often too extreme than too mild.
    """
    finite = measured[np.isfinite(measured)]
    if error >= finite.std():
        raise CausalPrismError(
            f'The noise of "{interval.column}", {error:g}, is no less than the column\'s whole spread, '
            f"{finite.std():.3g}. Give the standard deviation of one measurement, in the column's units."
        )
    reliability = 1 - error**2 / finite.var()
    likely, spread = finite.mean() + reliability * (measured - finite.mean()), error * np.sqrt(reliability)
    above_low = 1 if interval.low is None else ndtr((likely - as_number(interval.low)) / spread)
    above_high = 0 if interval.high is None else ndtr((likely - as_number(interval.high)) / spread)
    return np.broadcast_to(above_low - above_high, measured.shape)


def measurement_error(line: np.ndarray) -> float:
    """The jitter that is left when the change between readings is traced back to no time at all; 0 if unknown."""
    changes = [line[gap:] - line[:-gap] for gap in (1, 2)]
    if any(np.isfinite(change).sum() < 20 for change in changes):
        return 0.0
    near, far = (np.mean(change[np.isfinite(change)] ** 2) / 2 for change in changes)
    variance = min(2 * near - far, near)
    return float(np.sqrt(variance)) if 0 < variance < MOST_ERROR_SHARE * line[np.isfinite(line)].var() else 0.0
