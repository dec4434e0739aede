"""How alike the two arms' covariates are, before and after an adjustment."""

from __future__ import annotations

import numpy as np
import pandas as pd

from causalprism_dash.effects.sample import Sample

#: Larger arms are sampled down to this, which leaves a difference exact to about 0.01.
ROWS_PER_ARM = 30_000


def balance(sample: Sample, rows: np.ndarray, adjusted: np.ndarray) -> pd.DataFrame:
    """Treated mean minus control mean in pooled standard deviations, worst first.

    ``adjusted`` holds a weight for each row of the sample. Both columns use the unadjusted spread, so they compare.
    """
    moments = []
    for arm in (rows[sample.treated[rows]], rows[~sample.treated[rows]]):
        mean, square = _moments(sample, arm, sample.weights)
        moments.append((mean, (square - mean**2).clip(0), _moments(sample, arm[adjusted[arm] > 0], adjusted)[0]))
    (mean_treated, spread_treated, after_treated), (mean_control, spread_control, after_control) = moments
    spread = np.sqrt((spread_treated + spread_control) / 2)
    varies = spread > 1e-6
    table = pd.DataFrame(
        {
            "covariate": pd.array(sample.encoder.labels, dtype=str)[varies],
            "before": (mean_treated - mean_control)[varies] / spread[varies],
            "after": (after_treated - after_control)[varies] / spread[varies],
        }
    )
    return table.sort_values("before", key=np.abs, ascending=False, kind="stable", ignore_index=True)


def _moments(sample: Sample, rows: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if len(rows) > ROWS_PER_ARM:
        rows = np.sort(np.random.default_rng(0).choice(rows, ROWS_PER_ARM, replace=False))
    matrix, shares = sample.encoded(rows), weights[rows] / weights[rows].sum()
    return shares @ matrix, shares @ matrix**2
