"""The moments of a series that are worth explaining."""

from __future__ import annotations

import numpy as np
from scipy.ndimage import maximum_filter1d

from causalprism_dash.temporal.recording import Recording


def moments(recording: Recording, effect: str) -> np.ndarray:
    """The steps at which an event occurs, or at which a measurement has a marked peak or dip."""
    grid, line = recording.grid, recording.line(effect)
    if recording.variables[effect].kind == "event":
        return np.flatnonzero(line > 0.5)
    distance = np.nan_to_num(abs(line - np.nanmedian(line)))
    peaks = np.flatnonzero((distance == maximum_filter1d(distance, 2 * grid.reach + 1)) & (distance > 0))
    return peaks[distance[peaks] >= np.median(distance[peaks])] if len(peaks) else peaks
