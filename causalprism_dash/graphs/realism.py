"""How common a profile is: the share of the data at which a Gaussian mixture is less dense."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import logsumexp
from threadpoolctl import threadpool_limits

from causalprism_dash.graphs.equations import Values
from causalprism_dash.graphs.variables import Observations

COMPONENTS = (1, 2, 4, 8)
MOST_FITTED_ROWS = 2000
MOST_RANKED_ROWS = 20_000
#: A component of fewer rows would call an outlier common, and would show it to whoever opens a published model.
FEWEST_ROWS_OF_A_COMPONENT = 10
#: Variance added to each standardised column, so that a component cannot collapse on a repeated value.
SMOOTHING = 0.02
SHARES = np.linspace(0, 1, 201)
#: A profile is rare below this realism.
RARE = 0.05


@dataclass(frozen=True, eq=False)
class Realism:
    data: Observations
    means: np.ndarray
    #: For each component, the factor that whitens a row, and the log of its weight and normalising constant.
    factors: np.ndarray
    offsets: np.ndarray
    #: The log density below which each of ``SHARES`` of the rows lie.
    quantiles: np.ndarray

    @classmethod
    def fit(cls, data: Observations, seed: int) -> Realism:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.mixture import GaussianMixture

        rows = data.standard[data.some_rows(MOST_FITTED_ROWS, seed)]
        mixtures = []
        for count in (count for count in COMPONENTS if count * FEWEST_ROWS_OF_A_COMPONENT <= len(rows)):
            # On so few rows threads only wait for each other, and for seconds where the machine is busy.
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning), threadpool_limits(1):
                mixture = GaussianMixture(count, reg_covar=SMOOTHING, tol=0.01, random_state=seed).fit(rows)
            mixtures.append(mixture)
        best = min(mixtures, key=lambda mixture: mixture.bic(rows))
        kept = best.weights_ * len(rows) >= FEWEST_ROWS_OF_A_COMPONENT
        means, factors = best.means_[kept], best.precisions_cholesky_[kept]
        offsets = np.log(best.weights_[kept]) + np.linalg.slogdet(factors)[1]
        densities = _log_density(data.standard[data.some_rows(MOST_RANKED_ROWS, seed)], means, factors, offsets)
        return cls(data, means, factors, offsets, np.quantile(densities, SHARES))

    def of(self, values: Values) -> np.ndarray:
        """From 0 to 1 for each row. A probability counts as its likeliest level, since no real row lies between."""
        parts = [variable.likeliest(values[name]) for name, variable in self.data.variables.items()]
        rows = max(map(len, parts))
        matrix = np.hstack([np.broadcast_to(part, (rows, part.shape[1])) for part in parts])
        standard = np.clip((matrix - self.data.mean) / self.data.scale, -1e6, 1e6)
        densities = _log_density(standard, self.means, self.factors, self.offsets)
        # Rounding must not move a profile to the wrong side of the many rows that share its density.
        return np.interp(densities + 1e-9, self.quantiles, SHARES)

    def export(self) -> dict[str, Any]:
        return {name: getattr(self, name).tolist() for name in ("means", "factors", "offsets", "quantiles")}


def _log_density(rows: np.ndarray, means: np.ndarray, factors: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    distances = [(((rows - mean) @ factor) ** 2).sum(axis=1) for mean, factor in zip(means, factors, strict=True)]
    return logsumexp(offsets[:, None] - np.array(distances) / 2, axis=0)
