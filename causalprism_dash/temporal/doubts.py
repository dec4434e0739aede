"""Reasons to turn down a relation that is statistically clear."""

from __future__ import annotations

import numpy as np

from causalprism_dash.temporal.products import Fit, Window
from causalprism_dash.temporal.saturation import only_mends_the_sum
from causalprism_dash.temporal.search import Search

EXPLAINED = "explained by other causes"
NOT_PRIMA_FACIE = "no difference on its own"
TOGETHER = "moves together with the effect"
#: On the standardised scale, the most that a factor which is held fixed can still leave behind.
FACTOR_TRACE = 0.1


def doubt(search: Search, window: Window, others: list[Window]) -> str | None:
    """The first reason not to call this window a cause, if there is one."""
    score, slope = search.fit(others).test(window)
    if not slope:
        return None
    if not prima_facie(search, window, others, slope):
        return NOT_PRIMA_FACIE
    if _moves_together(search, window, others, score, slope):
        return TOGETHER
    return EXPLAINED if only_mends_the_sum(search, window, others) else None


def prima_facie(search: Search, window: Window, others: list[Window], slope: float) -> bool:
    """A cause makes a difference before other causes are held fixed. One that does not only corrects their noise.

    Where the effect is too noisy to tell without them, the cause gets the benefit of the doubt.
    """
    score, alone = search.fit([other for other in others if other.variable == window.variable]).test(window)
    if abs(score) > search.entry:
        return bool(alone * slope > 0) or search.panel.variables[search.effect].kind == "number"
    return bool(score) and bool(np.sign(slope) * alone + 2 * alone / score > abs(slope))


def _moves_together(search: Search, window: Window, others: list[Window], score: float, slope: float) -> bool:
    """A hidden influence on both shows in both directions of time, and no less at once than after a delay."""
    panel, cause = search.panel, window.variable
    others = [other for other in others if other.variable != cause or other.start > window.end]
    sooner = Window(cause, 0, window.start - 1)
    beyond_sooner = search.fit([*others, sooner]).test(window)[1]
    sooner_score = search.fit([*others, window]).test(sooner)[0]
    if abs(beyond_sooner) < abs(slope) / 4 and abs(sooner_score) > search.entry:
        return True
    if panel.factors and abs(slope) > FACTOR_TRACE:
        # What the two share is already held fixed, so a relation in both directions is feedback.
        return False
    rows = search.products.count
    backward = Fit(search.products, cause, panel.surroundings(rows) + panel.own_past(cause, rows))
    mirrored = np.sign(score) * backward.test(window._replace(variable=search.effect))[0]
    if mirrored < max(1.5, abs(score) / 8):
        return False
    # With the whole stretch from lag 0 held fixed, the window's slope is what it has over the lags before it.
    return bool(np.sign(score) * search.fit([*others, window._replace(start=0)]).test(window)[0] < 3)
