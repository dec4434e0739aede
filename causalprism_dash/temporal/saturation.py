"""The search adds occurrences up, but often a second one in the window adds nothing, and no chance exceeds 1.

A variable can enter a model just by mending that error. Here it gets a second look, without the error.
"""

from __future__ import annotations

import numpy as np

from causalprism_dash.temporal.products import Window, running_sum
from causalprism_dash.temporal.search import Search

MOST_STEPS, FEWEST_ROWS, MOST_RIVALS = 30_000, 300, 4
OUTLOOK_KNOTS = (0.5, 0.8, 0.95)


def only_mends_the_sum(search: Search, window: Window, others: list[Window]) -> bool:
    """Whether most of what a window explains is gone once the events among the other causes may saturate."""
    panel, rows = search.panel, search.products.rows[:MOST_STEPS]
    events = [one.variable for one in others if one.variable != window.variable and panel.traits[one.variable].certain]
    if not events or panel.traits[window.variable].rare or rows.sum() < FEWEST_ROWS:
        return False
    given = [_sum_over(panel.values[one.variable], one) for one in search.fit(others + window.anchors).given]
    effect = panel.values[search.effect, :MOST_STEPS][rows].astype(float)
    own = [_sum_over(panel.values[window.variable], window)]
    before = _gain(np.array(given)[:, rows], np.array(own)[:, rows], effect)
    for variable in list(dict.fromkeys(events))[:MOST_RIVALS]:
        given += _at_least_once(search, [one for one in others if one.variable == variable])
    own += _at_least_once(search, [window]) if panel.traits[window.variable].certain else []
    bent = np.array(given)[:, rows]
    if panel.traits[search.effect].certain:
        outlook = effect - _unexplained(bent, effect)
        bent = np.vstack([bent, np.maximum(outlook - np.quantile(outlook, OUTLOOK_KNOTS)[:, None], 0)])
    left = _unexplained(bent, effect)
    after = _gain(bent, np.array(own)[:, rows], effect)
    return bool(after < max(before / 20, min(0.6 * before, (search.entry + 1) ** 2 * left.var())))


def _at_least_once(search: Search, terms: list[Window]) -> list[np.ndarray]:
    """Whether an event occurred in its windows. Sums blur a window's ends, so narrower ones are given too."""
    occurs = search.panel.observed[terms[0].variable][:MOST_STEPS] == 1
    start, end = min(term.start for term in terms), max(term.end for term in terms)
    lags = {(start + late, end - early) for late in (0, 1) for early in (0, 1)} | {term[1:3] for term in terms}
    onsets = occurs & ~np.roll(occurs, 1)
    return [running_sum(occurs, -last, -first) > 0 for first, last in sorted(lags) if first < last] + [
        _sum_over(onsets, term) for term in terms
    ]


def _sum_over(line: np.ndarray, window: Window) -> np.ndarray:
    return running_sum(line[:MOST_STEPS], -window.end, -window.start)


def _gain(given: np.ndarray, added: np.ndarray, effect: np.ndarray) -> float:
    """The sum of squares that some lines explain beyond the given ones."""
    return float(
        np.sum(_unexplained(given, effect) ** 2) - np.sum(_unexplained(np.vstack([given, added]), effect) ** 2)
    )


def _unexplained(given: np.ndarray, effect: np.ndarray) -> np.ndarray:
    return effect - np.linalg.lstsq(given @ given.T, given @ effect, rcond=1e-10)[0] @ given
