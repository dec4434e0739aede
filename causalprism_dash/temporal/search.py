"""Choose the causes of one effect, and refine their windows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import permutations

import numpy as np

from causalprism_dash.temporal.panel import Panel
from causalprism_dash.temporal.products import Fit, Products, Window, running_sum
from causalprism_dash.work import Work

MOST_TERMS = 40
MOST_PASSES = MOST_TERMS_TO_MERGE = 4
FEWEST_COMPLETE_ROWS = 100
#: Up to this max_lag there is no window that refinement could add.
ALL_WINDOWS_ARE_COARSE = 4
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
        return self._fits(tuple(sorted(terms)))

    @cached_property
    def _fits(self) -> Callable[[tuple[Window, ...]], Fit]:
        """The same few models are asked for again and again."""
        products, effect, controls = self.products, self.effect, self.controls
        spent = self.panel.traits[effect].removed.spent
        return lru_cache(32)(lambda terms: Fit(products, effect, [*controls, *terms], spent))

    def on(self, rows: np.ndarray, rivals: list[int]) -> Search:
        """The same search on fewer steps and rivals."""
        panel = self.panel
        kin = {window.variable for rival in rivals for window in panel.own_past(rival, len(rows))}
        involved = sorted(kin | {control.variable for control in self.controls})
        return replace(
            self, products=Products.of(panel.values, involved, rows, panel.grid.reach, Work()), rivals=rivals
        )

    def where_observed(self, windows: list[Window]) -> Search:
        """The same search on the steps where these windows have no gaps, as far as enough steps remain.

        Where a real cause went unrecorded, its own causes and effects would predict in its place.
        """
        panel, rows = self.panel, self.products.rows
        least = max(FEWEST_COMPLETE_ROWS, self.products.count / 6)
        last_step = [Window(self.effect, 1, 1)] if panel.traits[self.effect].memory > PERSISTENT else []
        for window in (window for window in last_step + windows if panel.traits[window.variable].gappy):
            fewer = rows & (running_sum(np.isnan(panel.observed[window.variable]), -window.end, -window.start) == 0)
            rows = fewer if fewer.sum() >= least else rows
        return self if rows.sum() > 0.995 * self.products.count else self.on(rows, self.rivals)

    @cached_property
    def coarse(self) -> Window:
        """The windows that refinement starts from, for every rival."""
        start, end = coarse_lags(self.panel.grid.max_lag)
        forms = [(rival, form) for rival in self.rivals for form in anchorings(self.panel, rival)]
        variable, anchored = np.repeat(np.array(forms, dtype=int).reshape(-1, 2), len(start), axis=0).T
        return Window(variable, np.tile(start, len(forms)), np.tile(end, len(forms)), anchored.astype(bool))

    def run(self) -> list[Window]:
        """The effect's causes, each with one window or more, the strongest first."""
        terms = self._settle()
        causes = sorted({term.variable for term in terms})
        # Beside a gap, the neighbouring steps of a persistent cause stand in for it, which blurs its window.
        blurred = [term for term in terms if self.panel.traits[term.variable].memory > PERSISTENT]
        clear = replace(self, rivals=causes).where_observed(blurred) if terms else self
        if clear.products is not self.products:
            sharper = clear._settle()
            terms = sharper + [term for term in terms if all(term.variable != one.variable for one in sharper)]
        weights = dict(zip((fit := self.fit(terms)).given, fit.weights(Window(self.effect, 0, 0)), strict=True))
        return sorted(terms, key=lambda term: -abs(weights[term]) * np.sqrt(term.end - term.start + 1))

    def _settle(self) -> list[Window]:
        terms = self._select()
        own = np.array([control.variable == self.effect for control in self.controls])
        if not terms or self.panel.variables[self.effect].kind == "number":
            return terms
        if self.fit(terms).weights(Window(self.effect, 0, 0))[: len(own)] @ own > 0:
            return terms
        # A cause that brings its effect about once is then used up. Holding the effect's past fixed would turn
        # that into a tail after the window, so the windows of the chosen causes are found again without it.
        controls = [control for control in self.controls if control.variable != self.effect]
        return replace(self, controls=controls, rivals=sorted({term.variable for term in terms}))._select()

    def _select(self) -> list[Window]:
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
        return self._simplest(terms)

    def _simplest(self, terms: list[Window]) -> list[Window]:
        """Where one cause nearly repeats another, the two may share a window that one of them can fill alone."""
        if not 1 < len(terms) <= MOST_TERMS_TO_MERGE:
            return terms
        best = self.fit(terms).unexplained
        for one, other in permutations(terms, 2):
            rest = [term for term in terms if term not in (one, other)]
            wider = self._refine(self.fit(rest), one, rest) if one.variable != other.variable else one
            if (
                wider != one
                and self.fit([*rest, wider]).unexplained - best < (self.fit([*rest, one]).unexplained - best) / 10
            ):
                return self._simplest([*rest, wider])
        return terms

    def _refine(self, fit: Fit, window: Window, others: list[Window]) -> Window:
        """Move the start, the end or both to where the effect is explained best, until no move helps."""
        max_lag, visited = self.panel.grid.max_lag, set()
        while window not in visited:
            visited.add(window)
            starts, ends = np.arange(1, window.end + 1), np.arange(window.start, max_lag + 1)
            shifted = np.arange(1, max_lag - (window.end - window.start) + 1)
            start = np.concatenate([starts, np.full(len(ends), window.start), shifted])
            end = np.concatenate([np.full(len(starts), window.end), ends, shifted + window.end - window.start])
            moves = Window(np.full(len(start), window.variable), start, end, np.full(len(start), window.anchored))
            window = self._highest(fit, moves, others) or window
        return window

    def _best(self, others: list[Window], holder: Window | None = None) -> Window | None:
        fit, coarse = self.fit(others), self.coarse
        window = self._highest(fit, coarse if holder is None else Window(*map(np.append, coarse, holder)), others)
        if window is None:
            return None
        if self.panel.grid.max_lag > ALL_WINDOWS_ARE_COARSE:
            window = self._refine(fit, window, others)
        return window if abs(fit.test(window)[0]) >= self.entry else None

    def _highest(self, fit: Fit, windows: Window, others: list[Window]) -> Window | None:
        """The best window that comes near ``entry`` and overlaps no other of its cause. The narrower wins a tie."""
        scores, _, merits = fit.compare(windows)
        for other in others:
            scores[
                (windows.variable == other.variable) & (windows.start <= other.end) & (windows.end >= other.start)
            ] = 0
        eligible = abs(scores) >= (self.entry if abs(scores).max() >= self.entry else 0.85 * self.entry)
        best = np.argmax(
            np.where(eligible, merits - 0.02 * (windows.end - windows.start) - 0.01 * windows.anchored, -np.inf)
        )
        return Window(*(field[best].item() for field in windows)) if eligible.any() else None


@cache
def coarse_lags(max_lag: int) -> tuple[np.ndarray, np.ndarray]:
    """The starts and ends of windows of a few widths, each of which covers all lags."""
    widths = np.unique(np.geomspace(1, max_lag, 2 + int(2 * np.log2(max_lag))).round().astype(int))
    starts = [np.unique([*range(1, max_lag - width + 1, max(1, width // 3)), max_lag - width + 1]) for width in widths]
    start = np.concatenate(starts)
    return start, start + np.repeat(widths - 1, [len(some) for some in starts])


def anchorings(panel: Panel, variable: int) -> tuple[bool, ...]:
    """Whether a cause's windows are tried plain, anchored or both."""
    traits = panel.traits[variable]
    if traits.wanders:
        return (True,)
    return (False, True) if traits.memory > PERSISTENT and panel.variables[variable].kind == "number" else (False,)
