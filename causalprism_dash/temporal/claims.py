"""From the terms of an effect's model to the relations that are tested and reported."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from causalprism_dash.temporal.products import Window
from causalprism_dash.temporal.search import Search

#: A window is reported if it has this share of the slope of its cause's strongest window.
LEAST_SHARE = 0.2


class Claim(NamedTuple):
    """A window to test while the ``others`` are held fixed. The effect may last ``until`` a later lag, where its
    mean size is ``gain`` times the window's slope."""

    window: Window
    others: list[Window]
    until: int = 0
    gain: float = 1.0
    #: The share of the change that the effect carries from one step to the next once the cause has stopped acting.
    carry: float = 0.0


def claims(search: Search, terms: list[Window]) -> list[Claim]:
    """Join each cause's touching windows. Its strongest sets the direction; any against it are only held fixed."""
    fit = search.fit(terms)
    weights = list(zip(fit.given, fit.weights(Window(search.effect, 0, 0)), strict=True))
    slopes, found = dict(weights), []
    carry = sum(weight * (term.end - term.start + 1) for term, weight in weights if term.variable == search.effect)
    measured = search.panel.variables[search.effect].kind == "number"
    carry = float(np.clip(carry, 0, 1)) if measured else 0.0
    for cause in dict.fromkeys(term.variable for term in terms):
        own = sorted(term for term in terms if term.variable == cause)
        lead = max(own, key=lambda term: abs(slopes[term]) * np.sqrt(term.end - term.start + 1))
        # An echo comes second, and may be as strong as what it echoes. What it echoes also shows on its own.
        if slopes[own[0]] / slopes[lead] < -0.6 and search.fit([]).test(own[0])[1] * slopes[own[0]] > 0:
            lead = own[0]
        runs: list[list[Window]] = []
        for term in (term for term in own if slopes[term] / slopes[lead] >= LEAST_SHARE):
            if runs and term.start <= runs[-1][-1].end + 1 + (term.end - runs[-1][0].start) // 8:
                runs[-1].append(term)
            else:
                runs.append([term])
        for run in runs:
            window = Window(cause, run[0].start, run[-1].end, run[-1].anchored)
            others = [term for term in terms if term not in own or not window.start <= term.start <= window.end]
            until, gain = _pulse(search, weights, window) if len(runs) == 1 and measured else (0, 1.0)
            found.append(Claim(window, others, until, gain, 0.0 if until else carry))
    return found


def _pulse(search: Search, weights: list[tuple[Window, float]], window: Window) -> tuple[int, float]:
    """How long a passing rise lasts, and its size.

    With the effect's own past held fixed, such a rise shows only as its onset and an opposite echo at its end.
    Running both through the effect's memory gives the rise itself.
    """
    lags = search.panel.grid.reach + 1
    direct, memory = np.zeros(lags), np.zeros(lags)
    for term, weight in weights:
        if term.variable in (window.variable, search.effect):
            (memory if term.variable == search.effect else direct)[term.start : term.end + 1] += weight
    slope = direct[window.start : window.end + 1].mean()
    if window.anchored or not slope or (direct[window.end + 1 :] / slope).min() > -0.1:
        return 0, 1.0
    response = direct / slope
    for lag in range(1, lags):
        response[lag] += memory[1 : lag + 1] @ response[:lag][::-1]
    if response.max() > 1.5 * response[window.start]:
        # It builds up, so it is a push at each step of the window, and no pulse.
        return 0, 1.0
    over = np.flatnonzero(response[window.end + 1 :] < 0.4 * response[window.start : window.end + 1].max())
    until = min(window.end + int(over[0]), search.panel.grid.max_lag) if len(over) else window.end
    return until, float(response[window.start : until + 1].mean())
