"""A measurement may act only past some level. A straight line misses that, and its own causes get the credit."""

from __future__ import annotations

import numpy as np

from causalprism_dash.temporal.products import Fit, Products, Window
from causalprism_dash.temporal.search import Search, coarse_lags
from causalprism_dash.work import Work

KNOTS = np.array([0.01, 0.025, 0.06, 0.15, 0.35, 0.65, 0.85, 0.94, 0.975, 0.99])
#: What a curve that was fitted to the same steps takes off a squared score: more than chance gives 999 times in 1,000.
CURVE_COST = 30
#: A line that already gives most of what the curve would give is kept.
LEAST_CURVED_SHARE = 0.3
MOST_CURVES, WINDOWS_TRIED = 3, 8
FEWEST_ROWS, MOST_STEPS = 300, 100_000


def curves(search: Search, terms: list[Window]) -> dict[int, np.ndarray]:
    """For each measurement that clearly acts along a curve, its values as that curve gives them."""
    rows = search.products.rows[:MOST_STEPS]
    if not terms or rows.sum() < FEWEST_ROWS:
        return {}
    if not (measurements := _measurements(search, terms)):
        return {}
    left = search.fit(terms).residual(search.panel.values[:, :MOST_STEPS], Window(search.effect, 0, 0)) * rows
    suspects = [variable for variable in measurements if _may_bend(search, variable, left)]
    found = {variable: _curve(search, terms, variable, rows) for variable in suspects}
    return {variable: line for variable, line in found.items() if line is not None}


def _measurements(search: Search, terms: list[Window]) -> list[int]:
    """The measurement that looks most like a cause on its own, and the strongest in the model."""
    coarse, kinds = search.coarse, np.array([variable.kind for variable in search.panel.variables])
    scores = abs(search.fit([]).test(coarse)[0]) * (kinds[coarse.variable] == "number")
    alone = [int(coarse.variable[np.argmax(scores)])] if scores.max() > search.entry + 2 else []
    inside = [term.variable for term in terms if scores[coarse.variable == term.variable].max() > search.entry + 2]
    return list(dict.fromkeys(alone + inside))[:MOST_CURVES]


def _may_bend(search: Search, variable: int, left: np.ndarray) -> bool:
    """A quick look: whether what the straight model leaves follows the measurement's being high or low."""
    line = search.panel.observed[variable][:MOST_STEPS].astype(float)
    if len(seen := line[~np.isnan(line)]) < FEWEST_ROWS or not seen.std():
        return False
    past = (line > np.quantile(seen, [0.03, 0.15, 0.5, 0.85, 0.97])[:, None]).astype(float)
    past = np.where(np.isnan(line), 0, past - past.sum(1, keepdims=True) / len(seen))
    line = np.nan_to_num(line - seen.mean())
    past -= np.outer(past @ line / (line @ line), line)
    lags = range(1, search.panel.grid.max_lag + 1)
    start, end = coarse_lags(search.panel.grid.max_lag)
    squares = past**2
    totals = np.cumsum([np.zeros(len(past)), *(past[:, :-lag] @ left[lag:] for lag in lags)], axis=0)
    variances = np.cumsum([np.zeros(len(past)), *(squares[:, :-lag] @ left[lag:] ** 2 for lag in lags)], axis=0)
    return bool(((totals[end] - totals[start - 1]) ** 2 > 20 * (variances[end] - variances[start - 1])).any())


def _curve(search: Search, terms: list[Window], variable: int, rows: np.ndarray) -> np.ndarray | None:
    panel, line = search.panel, search.panel.observed[variable].astype(float)
    knots = np.nanquantile(line[:: 1 + len(line) // MOST_STEPS], KNOTS)
    # The last piece is the straight line, and the others are how far the value lies beyond each knot.
    sides, knots = np.append(np.sign(KNOTS - 0.5), 1), np.append(knots, np.nanmin(line))
    pieces = np.maximum((line[:MOST_STEPS] - knots[:, None]) * sides[:, None], 0) / np.nanstd(line)
    pieces = np.nan_to_num(pieces - np.nansum(pieces, axis=1, keepdims=True) / max(np.isfinite(pieces[0]).sum(), 1))
    involved = sorted({window.variable for window in search.controls + terms})
    # The pieces are not adjusted, so the effect gets back what was taken from it.
    values = np.vstack([panel.values[involved, :MOST_STEPS], pieces])
    if not panel.traits[search.effect].wanders:
        values[involved.index(search.effect)] += (
            panel.background(search.effect)[:MOST_STEPS] / panel.traits[search.effect].scale
        )
    products = Products.of(values, range(len(values)), rows, panel.grid.reach, Work())

    def fit(known: list[Window], added: list[Window]) -> Fit:
        renumbered = [one._replace(variable=involved.index(one.variable)) for one in search.controls + known]
        return Fit(products, involved.index(search.effect), renumbered + added)

    start, end = coarse_lags(panel.grid.max_lag)
    number = np.repeat(np.arange(len(involved), len(values) - 1), len(start))
    hinges = Window(number, np.resize(start, len(number)), np.resize(end, len(number)))
    scores = abs(fit(terms, []).test(hinges)[0]).reshape(-1, len(start)).max(0)
    if scores.max() < search.entry:
        return None
    trials = [
        [Window(piece, int(start[best]), int(end[best])) for piece in range(len(involved), len(values))]
        for best in np.argsort(-scores)[:WINDOWS_TRIED]
    ]
    whole = min(trials, key=lambda trial: fit(terms, trial).unexplained)
    straight, bent = fit(terms, whole[-1:]), fit(terms, whole)
    gain = straight.unexplained - bent.unexplained
    if straight.freedom * gain <= 3 * CURVE_COST * straight.unexplained:
        return None
    others = [term for term in terms if term.variable != variable]
    if gain < LEAST_CURVED_SHARE * (fit(others, []).unexplained - bent.unexplained):
        return None
    shaped = fit(others, whole)
    weights = dict(zip(shaped.given, shaped.weights(Window(shaped.effect, 0, 0)), strict=True))
    parts = zip(whole, knots, sides, strict=True)
    return np.asarray(sum(weights[window] * np.maximum((line - knot) * side, 0) for window, knot, side in parts))
