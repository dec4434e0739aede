"""Rows in two dimensions: non-metric scaling of a sample, with any other rows placed into it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import eigh
from scipy.optimize import isotonic_regression
from scipy.spatial.distance import cdist, pdist, squareform

from causalprism_dash.data.kinds import column_kind
from causalprism_dash.errors import CausalPrismError, require_columns
from causalprism_dash.rules.conditions import as_numbers
from causalprism_dash.work import one_blas_thread

LANDMARKS = 300
ROWS_FOR_SCALES = 20_000
MOST_LEVELS = 30
#: Distances are ranked in this many steps, which makes the monotone fit a lookup.
STEPS = 256
MOST_ROUNDS, PLACING_ROUNDS, TOLERANCE = 100, 12, 1e-4
BATCH_ROWS = 500


@dataclass(frozen=True)
class Axis:
    """One column, as features whose city-block distance is its share of Gower's distance."""

    column: str
    weight: float
    levels: pd.Index | None = None
    #: The 1st, 50th and 99th percentiles, so that one wild value does not flatten the rest.
    scale: tuple[float, ...] = ()
    has_gaps: bool = False

    @classmethod
    def of(cls, column: pd.Series, weight: float) -> Axis:
        name = str(column.name)
        if column_kind(column) in ("number", "date") and np.isfinite(values := as_numbers(column)).any():
            known = values[np.isfinite(values)]
            low, middle, high = np.percentile(known, [1, 50, 99])
            scale = (low, middle, high) if high > low else (known.min(), middle, known.max())
            return cls(name, weight, scale=scale, has_gaps=bool(np.isnan(values).any()))
        return cls(name, weight, pd.Index(column.value_counts().index[:MOST_LEVELS].tolist(), dtype=object))

    def features(self, column: pd.Series) -> np.ndarray:
        if self.levels is not None:
            codes = np.where(column.isna(), len(self.levels), self.levels.get_indexer(column.astype(object)))
            return np.eye(len(self.levels) + 2)[codes] * (self.weight / 2)
        values = as_numbers(column)
        low, middle, high = self.scale
        scaled = (np.where(np.isnan(values), middle, values).clip(low, high) - low) / (high - low or 1)
        return np.column_stack([scaled, *[np.isnan(values) / 2] * self.has_gaps]) * self.weight


@dataclass(frozen=True, eq=False, repr=False)
class Projection:
    """A map on which like rows lie close. ``stress`` is Kruskal's: 0 keeps the order of all the sample's distances."""

    axes: tuple[Axis, ...]
    landmarks: np.ndarray
    points: np.ndarray
    #: The distance on the map for each step of the distance between rows.
    disparities: np.ndarray
    step: float
    stress: float

    def place(self, table: pd.DataFrame) -> np.ndarray:
        """Two coordinates for each row. Time grows in step with the rows, and like rows get like places."""
        require_columns([axis.column for axis in self.axes], table.columns)
        used = np.ptp(self.landmarks, axis=0) > 0
        placed = np.empty((len(table), 2))
        with one_blas_thread():
            for start in range(0, len(table), ROWS_FOR_SCALES):
                features = _features(self.axes, table.iloc[start : start + ROWS_FOR_SCALES])[:, used]
                batches = np.array_split(features, len(features) // BATCH_ROWS + 1)
                spots = [self._spots(cdist(batch, self.landmarks[:, used], "cityblock")) for batch in batches]
                placed[start : start + len(features)] = np.concatenate(spots)
        return placed

    def _spots(self, distances: np.ndarray) -> np.ndarray:
        """Start each row at its nearest landmark, and lower its own stress while the landmarks stay."""
        points = self.points.astype(np.float32)
        wanted = self.disparities.astype(np.float32)[np.minimum(distances / self.step, STEPS).astype(np.intp)]
        spots = points[distances.argmin(axis=1)]
        for _ in range(PLACING_ROUNDS):
            gaps = (spots[:, :1] - points[:, 0]) ** 2 + (spots[:, 1:] - points[:, 1]) ** 2
            pulls = wanted / np.sqrt(gaps + 1e-6)
            spots = points.mean(axis=0) + (spots * pulls.sum(axis=1, keepdims=True) - pulls @ points) / len(points)
        return spots

    def __repr__(self) -> str:
        return f"Projection of {len(self.axes)} columns, fitted on {len(self.points)} rows, stress {self.stress:.2f}"


def project(table: pd.DataFrame, *, weights: Mapping[str, float] | None = None, seed: int = 0) -> Projection:
    """Fit non-metric multidimensional scaling to Gower's distances among a sample of the rows.

    ``weights`` names the columns to use and how much each counts. By default all count alike.
    """
    weights = dict.fromkeys(table.columns, 1.0) if weights is None else weights
    require_columns(weights, table.columns)
    if not weights or len(table) < 3:
        raise CausalPrismError("A projection needs at least one covariate and three rows.")
    chosen = np.random.default_rng([seed, 7]).choice(len(table), min(len(table), ROWS_FOR_SCALES), replace=False)
    sample = table[list(weights)].take(chosen)
    axes = tuple(Axis.of(sample[name], weight / sum(weights.values())) for name, weight in weights.items())
    landmarks = _features(axes, sample.iloc[:LANDMARKS])
    distances = pdist(landmarks, "cityblock")
    if not distances.any():
        raise CausalPrismError("Nearly all rows are alike in these columns, so there is nothing to project.")
    step = distances.max() / STEPS
    with one_blas_thread():
        points, disparities, stress = _scale(_classical(distances), (distances / step).astype(np.intp))
    return Projection(axes, landmarks, points, disparities, step, stress)


def _features(axes: tuple[Axis, ...], table: pd.DataFrame) -> np.ndarray:
    return np.hstack([axis.features(table[axis.column]) for axis in axes])


def _classical(distances: np.ndarray) -> np.ndarray:
    squares = squareform(distances**2)
    centred = squares.mean(axis=0) + squares.mean(axis=1, keepdims=True) - squares - squares.mean()
    values, vectors = eigh(centred / 2, subset_by_index=[len(squares) - 2, len(squares) - 1])
    # An eigenvector's sign is arbitrary, and the map should be the same everywhere.
    vectors *= np.sign(vectors[np.abs(vectors).argmax(axis=0), [0, 1]])
    return (vectors * np.sqrt(values.clip(0)))[:, ::-1]


def _scale(points: np.ndarray, ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """SMACOF: fit a rising curve from ranks to the map's distances, move the points towards it, and repeat."""
    counts = np.bincount(ranks, minlength=STEPS + 1)
    seen, stress = np.flatnonzero(counts), np.inf
    for _ in range(MOST_ROUNDS):
        gaps = pdist(points)
        curve = isotonic_regression(np.bincount(ranks, gaps)[seen] / counts[seen], weights=counts[seen]).x
        disparities = np.interp(np.arange(STEPS + 1), seen, curve)
        wanted = disparities[ranks]
        before, stress = stress, float(np.linalg.norm(gaps - wanted) / np.linalg.norm(gaps))
        if before - stress < TOLERANCE:
            break
        size = np.sqrt(np.mean(wanted**2))
        pulls = squareform(np.divide(wanted / size, gaps, out=np.zeros_like(gaps), where=gaps > 1e-9))
        points = (points * pulls.sum(axis=1, keepdims=True) - pulls @ points) / len(points)
    return points, disparities, stress
