"""Learners of the effect itself, from the residuals of outcome and treatment (Nie and Wager's R-learner, 2021)."""

from __future__ import annotations

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from causalprism_dash.effects.individual.rows import Rows
from causalprism_dash.effects.learners import additive
from causalprism_dash.effects.learners.basis import BEND, FREE, SLOPE

MOST_BENDS = 200
MOST_ROWS, MOST_BOOSTED_COLUMNS = 200_000, 10
RANGES = 24


class Constant:
    """The same effect for everyone: what the others have to beat."""

    def __init__(self, rows: Rows, seed: int) -> None:
        self.level = rows.level()

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return np.full(len(x), self.level)


class Additive:
    """A slope for each covariate and a bend for each number, most of them shrunk to nothing."""

    def __init__(self, rows: Rows, seed: int) -> None:
        rows = rows.at_most(MOST_ROWS, seed)
        some = rows.x[:: len(rows) // 500 + 1]
        self.bent = np.flatnonzero(((some > some.min(axis=0)) & (some < some.max(axis=0))).any(axis=0))[:MOST_BENDS]
        self.knots = np.median(some[:, self.bent], axis=0)
        self.heights = np.abs(some[:, self.bent] - self.knots).mean(axis=0)
        families = np.repeat([SLOPE, BEND, FREE], [rows.x.shape[1], len(self.bent), 1])
        lines = self._lines(rows.x) * (rows.surprise / rows.surprise.std())
        products = additive.cross_products(lines, rows.residual, rows.weights, np.arange(len(rows)))
        self.coefficients = additive.fit(products, families, len(rows)).coefficients / rows.surprise.std()

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self.coefficients @ self._lines(x)

    def _lines(self, x: np.ndarray) -> np.ndarray:
        return np.vstack([x.T, (np.abs(x[:, self.bent] - self.knots) - self.heights).T, np.ones(len(x))])


class Coder:
    """Some columns of a matrix as small whole numbers, with one line for each column."""

    def __init__(self, cuts: dict[int, np.ndarray]) -> None:
        self.cuts = cuts

    def __call__(self, x: np.ndarray) -> np.ndarray:
        codes = np.zeros((len(self.cuts), len(x)), dtype=np.uint8)
        for line, (column, cuts) in zip(codes, self.cuts.items(), strict=True):
            line[:] = np.searchsorted(cuts, x[:, column])
        return codes


class Target:
    """Noisy ``values`` of each row's effect beyond the ``level``, their ``mass``, and the most promising columns.

    An effect is a faint signal, and trees that may split on every column mostly fit its noise.
    """

    def __init__(self, rows: Rows, most_columns: int) -> None:
        self.level = rows.level()
        self.values = rows.residual / rows.surprise - self.level
        self.mass = rows.weights * rows.surprise**2 / np.mean(rows.weights * rows.surprise**2)
        some = np.sort(rows.x[:: len(rows) // 3_000 + 1], axis=0)
        cuts = [np.unique(marks) for marks in some[np.arange(RANGES) * len(some) // RANGES].T]
        codes = Coder(dict(enumerate(cuts)))(rows.x)
        best = np.argsort([-_promise(line, self.values, self.mass) for line in codes], kind="stable")[:most_columns]
        self.coder, self.codes = Coder({column: cuts[column] for column in best}), codes[best]


class Boosted:
    """Boosted trees, stopped when the loss on a part of the rows no longer falls."""

    def __init__(self, rows: Rows, seed: int) -> None:
        target = Target(rows.at_most(MOST_ROWS, seed), MOST_BOOSTED_COLUMNS)
        self.level, self.coder = target.level, target.coder
        self.trees = HistGradientBoostingRegressor(
            learning_rate=0.12,
            max_iter=300,
            max_leaf_nodes=6,
            min_samples_leaf=int(np.clip(len(rows) // 40, 10, 200)),
            l2_regularization=20,
            early_stopping=True,
            validation_fraction=0.15,
            n_iter_no_change=10,
            random_state=seed,
        )
        with threadpool_limits(1, "openmp"):
            self.trees.fit(target.codes.T, target.values, sample_weight=target.mass)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        with threadpool_limits(1, "openmp"):
            return self.level + self.trees.predict(self.coder(x).T)


def _promise(codes: np.ndarray, target: np.ndarray, mass: np.ndarray) -> float:
    """How much of the target the best single split of a column explains."""
    pull, below = (np.bincount(codes, values).cumsum() for values in (mass * target, mass))
    spread = below * (below[-1] - below) / below[-1]
    return float(np.max(pull**2 / (spread + 20)))
