"""Choose the causes of one effect, and refine their windows."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from causalprism_dash.temporal.panel import Panel
from causalprism_dash.temporal.products import Fit, Products, Window

MOST_TERMS = 40
MOST_PASSES = 4
#: Above this autocorrelation, a cause may act through its changes as well as through its level.
PERSISTENT = 0.5


@dataclass(frozen=True, eq=False)
class Search:
    """One effect, its ``rivals``, and the ``controls`` that every model of it holds. ``entry`` is the least score."""

    panel: Panel
    products: Products
    effect: int
    rivals: list[int]
    controls: list[Window]
    entry: float

    def fit(self, terms: list[Window]) -> Fit:
        spent = self.panel.traits[self.effect].removed.spent
        return Fit(self.products, self.effect, self.controls + terms, spent)

    @cached_property
    def coarse(self) -> Window:
        """Windows of a few widths that cover all lags, for every rival."""
        max_lag = self.panel.grid.max_lag
        widths = np.unique(np.geomspace(1, max_lag, 2 + int(2 * np.log2(max_lag))).round().astype(int))
        starts = [
            np.unique([*range(1, max_lag - width + 1, max(1, width // 3)), max_lag - width + 1]) for width in widths
        ]
        start = np.concatenate(starts)
        end = start + np.repeat(widths - 1, [len(some) for some in starts])
        forms = [(rival, form) for rival in self.rivals for form in anchorings(self.panel, rival)]
        variable, anchored = np.repeat(np.array(forms, dtype=int).reshape(-1, 2), len(start), axis=0).T
        return Window(variable, np.tile(start, len(forms)), np.tile(end, len(forms)), anchored.astype(bool))

    def run(self) -> list[Window]:
        """Add the best window while one adds enough; then let each be moved, replaced or dropped, and start again."""
        terms: list[Window] = []
        most = min(MOST_TERMS, max(2, self.products.count // 20))
        for _ in range(MOST_PASSES if self.rivals else 0):
            while len(terms) < most and (best := self._best(terms)):
                terms.append(best)
            before = list(terms)
            for term in before if len(before) > 1 else []:
                terms.remove(term)
                if best := self._best(terms, term):
                    terms.append(best)
            if set(terms) == set(before):
                break
        return terms

    def refine(self, fit: Fit, window: Window, others: list[Window]) -> tuple[Window, float]:
        """Move the start, the end or both to where the score is highest, until no move helps."""
        max_lag, score = self.panel.grid.max_lag, 0.0
        while True:
            starts, ends = np.arange(1, window.end + 1), np.arange(window.start, max_lag + 1)
            shifted = np.arange(1, max_lag - (window.end - window.start) + 1)
            start = np.concatenate([starts, np.full(len(ends), window.start), shifted])
            end = np.concatenate([np.full(len(starts), window.end), ends, shifted + window.end - window.start])
            moves = Window(np.full(len(start), window.variable), start, end, np.full(len(start), window.anchored))
            moved, new_score = _highest(fit, moves, others)
            if new_score <= score or moved == window:
                return window, max(score, new_score)
            window, score = moved, new_score

    def _best(self, others: list[Window], holder: Window | None = None) -> Window | None:
        fit = self.fit(others)
        window, score = _highest(fit, self.coarse, others)
        if holder is not None and abs(fit.test(holder)[0]) >= score:
            window, score = holder, np.inf
        if score < 0.8 * self.entry:
            return None
        window, score = self.refine(fit, window, others)
        return window if score >= self.entry else None


def anchorings(panel: Panel, variable: int) -> tuple[bool, ...]:
    """Whether a cause's windows are tried plain, anchored or both."""
    traits = panel.traits[variable]
    return (True,) if traits.wanders else (False, True) if traits.memory > PERSISTENT else (False,)


def _highest(fit: Fit, windows: Window, others: list[Window]) -> tuple[Window, float]:
    """The best of the windows that overlap no other window of the same cause."""
    scores = abs(fit.test(windows)[0])
    for other in others:
        scores[(windows.variable == other.variable) & (windows.start <= other.end) & (windows.end >= other.start)] = 0
    best = np.argmax(scores)
    return Window(*(field[best].item() for field in windows)), float(scores[best])
