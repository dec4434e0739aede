"""The linear path model of the standardised columns, by maximum likelihood."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from causalprism_dash.errors import CausalPrismError
from causalprism_dash.graphs.graph import CausalGraph
from causalprism_dash.graphs.variables import Observations

#: Information below this share of the largest means that the data cannot decide some parameter.
UNDECIDED = 1e-9
MOST_JOINT_PARAMETERS = 1500


@dataclass(frozen=True, eq=False)
class Paths:
    """``slopes[effect, cause]`` and the ``noise`` covariance, with masks of the entries that the graph leaves free."""

    slopes: np.ndarray
    noise: np.ndarray
    free_slopes: np.ndarray
    free_noise: np.ndarray
    #: The variables with parents whose noise shares a hidden cause. Least squares is wrong for them.
    confounded: tuple[str, ...] = ()

    def implied(self) -> np.ndarray:
        reach = np.linalg.inv(np.eye(len(self.slopes)) - self.slopes)
        return reach @ self.noise @ reach.T

    def information(self) -> np.ndarray:
        """Fisher's information from one row: the free slopes, then the free noise entries, each in row order."""
        reach, implied = np.linalg.inv(np.eye(len(self.slopes)) - self.slopes), self.implied()
        effects, causes = np.nonzero(self.free_slopes)
        ones, others = np.nonzero(np.tril(self.free_noise))
        # Each parameter moves the implied covariance by u v' + v u'.
        u = reach[:, np.r_[effects, ones]]
        v = np.hstack([implied[:, causes], reach[:, others] / (1 + (ones == others))])
        precision = np.linalg.inv(implied)
        mixed = u.T @ precision @ v
        return (u.T @ precision @ u) * (v.T @ precision @ v) + mixed * mixed.T


def fit_paths(graph: CausalGraph, data: Observations) -> Paths:
    """Least squares is the exact optimum for each variable until hidden causes tie them. Then semopy searches."""
    correlation = data.correlation
    slopes, noise = np.zeros_like(correlation), np.zeros_like(correlation)
    free_slopes, free_noise = slopes.astype(bool), noise.astype(bool)
    roots = [name for name in graph.nodes if not graph.parents(name)]
    for names in (roots, *([name] for name in graph.nodes if name not in roots)):
        own, causes = data.columns_of(names), data.columns_of(graph.parents(names[0]))
        shared = correlation[np.ix_(own, causes)]
        weights = shared @ np.linalg.pinv(correlation[np.ix_(causes, causes)], hermitian=True)
        slopes[np.ix_(own, causes)], free_slopes[np.ix_(own, causes)] = weights, True
        noise[np.ix_(own, own)], free_noise[np.ix_(own, own)] = correlation[np.ix_(own, own)] - weights @ shared.T, True
    for one, other in graph.hidden:
        free_noise[np.ix_(data.columns[one], data.columns[other])] = True
    confounded = tuple(sorted({name for pair in graph.hidden for name in pair} - set(roots)))
    paths = Paths(slopes, noise, free_slopes, free_noise | free_noise.T, confounded)
    if confounded:
        _refuse_undecided(paths, graph, data)
        # The likelihood of every later variable is a factor of its own, which least squares has already maximised.
        involved = {*roots, *confounded}.union(*map(graph.ancestors, confounded))
        _search(paths, data, data.columns_of(sorted(involved)))
    return paths


def slope_covariance(paths: Paths, rows: int) -> np.ndarray:
    """The covariance of the free slopes, in row order."""
    count = int(paths.free_slopes.sum())
    return np.linalg.inv(paths.information())[:count, :count] / rows


def _refuse_undecided(paths: Paths, graph: CausalGraph, data: Observations) -> None:
    if (count := paths.free_slopes.sum() + np.tril(paths.free_noise).sum()) > MOST_JOINT_PARAMETERS:
        raise CausalPrismError(
            f"With hidden causes a model may have {MOST_JOINT_PARAMETERS:,} parameters, and this one has {count:,}. "
            "Use fewer variables, or categories with fewer levels."
        )
    # Whether the graph decides a slope does not depend on the data, so ask at arbitrary values.
    arbitrary = np.random.default_rng(0).uniform(0.5, 1, paths.slopes.shape)
    slopes = arbitrary * paths.free_slopes / np.maximum(paths.free_slopes.sum(axis=1, keepdims=True), 1)
    noise = np.eye(len(slopes)) + (arbitrary + arbitrary.T) * paths.free_noise / (4 * len(slopes))
    sizes, directions = np.linalg.eigh(Paths(slopes, noise, paths.free_slopes, paths.free_noise).information())
    if sizes[0] < UNDECIDED * sizes[-1]:
        entries = np.argwhere(paths.free_slopes)
        effect, cause = (data.owners[column] for column in entries[np.abs(directions[: len(entries), 0]).argmax()])
        raise CausalPrismError(
            f'The data cannot tell the effect of "{cause}" on "{effect}" from a hidden common cause. Add a variable '
            f'that causes "{cause}" and reaches "{effect}" only through it, or remove the hidden edge.'
        )


def _search(paths: Paths, data: Observations, columns: list[int]) -> None:
    """Move ``paths`` from least squares to the optimum. semopy can run model text as code, so it sees no real name."""
    from semopy import Model

    pairs = list(product(columns, repeat=2))
    slopes = {f"b{row}_{column}": (row, column) for row, column in pairs if paths.free_slopes[row, column]}
    noises = {
        f"n{row}_{column}": (row, column) for row, column in pairs if paths.free_noise[row, column] and row >= column
    }
    lines = [f"v{row} ~ {label}*v{column}" for label, (row, column) in slopes.items()]
    lines += [f"v{row} ~~ {label}*v{column}" for label, (row, column) in noises.items()]
    # semopy knows only the variables of regressions, so one that has no edge enters with a fixed slope of 0.
    linked = [column for entry in slopes.values() for column in entry]
    lines += [f"v{linked[0]} ~ 0*v{column}" for column in columns if column not in linked]
    # By default it treats the noise of a variable with no effects as measurement error, which spreads to nothing.
    model = Model("\n".join(lines), mimic_lavaan=True, cov_diag=True)
    for matrix, entries in ((paths.slopes, slopes), (paths.noise, noises)):
        for label, entry in entries.items():
            model.parameters[label].start = matrix[entry]
    names = [f"v{column}" for column in columns]
    model.load(cov=pd.DataFrame(data.correlation[np.ix_(columns, columns)], names, names), n_samples=data.rows)
    # Its loss turns infinite where rounding takes a perfect fit below zero. A constant keeps it clear of that.
    model.cov_logdet -= 1
    result = model.fit(options={"ftol": 1e-12, "maxiter": 1000})
    if not result.success:
        raise CausalPrismError("The fit with hidden causes did not converge. Remove a hidden edge, or add its causes.")
    found = dict(zip((label for label, known in model.parameters.items() if known.active), result.x, strict=True))
    for label, entry in slopes.items():
        paths.slopes[entry] = found[label]
    for label, entry in noises.items():
        paths.noise[entry] = paths.noise[entry[::-1]] = found[label]
