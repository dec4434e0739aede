"""Fit each variable's equation, and put it in the data's units."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from typing import Any
from weakref import WeakKeyDictionary, proxy

import numpy as np
import pandas as pd

from causalprism_dash.effects.estimate import Z
from causalprism_dash.errors import CausalPrismError
from causalprism_dash.graphs.equations import Equation, Link
from causalprism_dash.graphs.graph import CausalGraph
from causalprism_dash.graphs.paths import Paths, slope_covariance
from causalprism_dash.graphs.regression import least_squares, logistic
from causalprism_dash.graphs.variables import Observations

DRAWS = 1000
MOST_LOGISTIC_WEIGHTS = 600
REMEMBERED_REGRESSIONS = 150
_REGRESSIONS: WeakKeyDictionary[Observations, Any] = WeakKeyDictionary()


def fit_equations(
    graph: CausalGraph, data: Observations, paths: Paths, seed: int, names: Iterable[str] | None = None
) -> dict[str, Equation]:
    """The equations of ``names``, or of every variable with causes first."""
    random = np.random.default_rng(seed)
    joint = _joint_slopes(paths, data, random) if paths.confounded else None
    equations = {}
    for name in names or graph.order():
        own, causes = data.columns[name], data.columns_of(graph.parents(name))
        is_number = data.variables[name].kind == "number"
        link: Link
        if joint and name in paths.confounded:
            link = "linear" if is_number else "risk"
            base = np.sqrt(np.diag(paths.noise)[own] / data.rows)
            firsts = 0 * base, base, base * random.standard_normal((DRAWS, len(own)))
            weights, errors, draws = (
                np.concatenate([first[..., None], slopes[..., own, :][..., causes]], axis=-1).swapaxes(-1, -2)
                for first, slopes in zip(firsts, (paths.slopes, *joint), strict=True)
            )
        else:
            link = "linear" if is_number else "logistic"
            weights, covariance = _regressions(data)(name, tuple(causes))
            errors = np.sqrt(np.diag(covariance)).reshape(weights.shape, order="F")
            draws = weights + _deviations(covariance, random).reshape(DRAWS, *weights.T.shape).swapaxes(1, 2)
        units = (1 if link == "logistic" else data.scale[own]) / np.r_[1, data.scale[causes]][:, None]
        offset = np.zeros_like(weights)
        offset[0] = 0 if link == "logistic" else data.mean[own]
        centres = {parent: data.mean[data.columns[parent]] for parent in graph.parents(name)}
        equations[name] = Equation(link, centres, weights * units + offset, errors * units, draws * units + offset)
    return equations


def coefficient_table(equations: Mapping[str, Equation], data: Observations) -> pd.DataFrame:
    """One row for each slope. A category has one for each level after its first."""
    rows = []
    for effect, equation in equations.items():
        spread = data.scale[data.columns[effect]]
        if equation.link == "logistic":
            # The standard deviation of the unseen score whose threshold decides the answer.
            spread = np.sqrt(equation.score(data.values()).var(axis=0) + np.pi**2 / 3)
        for cause, where in equation.slopes().items():
            for (row, column), slope in np.ndenumerate(equation.weights[where]):
                margin = Z * equation.errors[where][row, column]
                standardized = slope * data.scale[data.columns[cause][row]] / spread[column]
                levels = data.variables[cause].contrast(row), data.variables[effect].contrast(column)
                scale = {"linear": "units", "logistic": "log-odds", "risk": "probability"}[equation.link]
                rows.append((cause, effect, slope, standardized, slope - margin, slope + margin, scale, *levels))
    numbers = ["coefficient", "standardized", "low", "high"]
    table = pd.DataFrame(rows, columns=["cause", "effect", *numbers, "scale", "cause_level", "effect_level"])
    return table.astype(dict.fromkeys(numbers, float))


def _regressions(data: Observations) -> Callable[[str, tuple[int, ...]], tuple[np.ndarray, np.ndarray]]:
    """``_regress`` with a memory for as long as these rows live, so that an edit refits only what it changes."""
    return _REGRESSIONS.setdefault(data, lru_cache(REMEMBERED_REGRESSIONS)(partial(_regress, proxy(data))))


def _regress(data: Observations, name: str, causes: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    own = data.columns[name]
    design = np.ones((data.rows, 1 + len(causes)), order="F")
    design[:, 1:] = data.standard[:, causes]
    if data.variables[name].kind == "number":
        return least_squares(design, data.standard[:, own])
    if (count := design.shape[1] * len(own)) > MOST_LOGISTIC_WEIGHTS:
        raise CausalPrismError(
            f'The equation of "{name}" needs {count:,} weights, and the limit is {MOST_LOGISTIC_WEIGHTS}. '
            "Merge some of its levels, or remove edges into it."
        )
    return logistic(design, data.matrix[:, own])


def _joint_slopes(paths: Paths, data: Observations, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Standard errors and draws of the path model's slopes, each laid out as the slopes are."""
    covariance = slope_covariance(paths, data.rows)
    errors, draws = np.zeros_like(paths.slopes), np.tile(paths.slopes, (DRAWS, 1, 1))
    errors[paths.free_slopes] = np.sqrt(np.abs(np.diag(covariance)))
    draws[:, paths.free_slopes] += _deviations(covariance, random)
    return errors, draws


def _deviations(covariance: np.ndarray, random: np.random.Generator) -> np.ndarray:
    return random.multivariate_normal(np.zeros(len(covariance)), covariance, DRAWS, check_valid="ignore", method="eigh")
