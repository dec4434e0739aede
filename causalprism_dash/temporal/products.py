"""Least squares on lag windows, from sums of products that are gathered in one pass over the steps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack

from causalprism_dash.work import Work

CELLS_PER_BLOCK = 2**20
#: A window of which less than this share is new is a copy of what the model already holds.
LEAST_NEW_SHARE = 1e-9
ANCHOR_COST = 8


class Window(NamedTuple):
    """The sum of a variable from ``start`` to ``end`` steps back; each field may be an array of many.

    An ``anchored`` window is judged beyond the step before it, so that a drifting level explains nothing.
    """

    variable: Any
    start: Any
    end: Any
    anchored: Any = False

    @property
    def anchors(self) -> list[Window]:
        return [Window(self.variable, self.end + 1, self.end + 1)] if self.anchored else []


@dataclass(frozen=True, eq=False)
class Products:
    """Sums over ``rows`` of one lagged variable times another, accumulated along both lags.

    Four look-ups then give the product of any two windows. ``slots`` gives each variable's first row in ``sums``.
    """

    sums: np.ndarray
    slots: np.ndarray
    rows: np.ndarray
    count: int

    @classmethod
    def of(cls, values: np.ndarray, chosen: Sequence[int], rows: np.ndarray, reach: int, work: Work) -> Products:
        """``values`` is variables by steps, and none of the ``rows`` lies within ``reach`` of its start."""
        picked, lags = np.asarray(chosen), reach + 1
        sums = np.zeros((len(picked), lags + 1, len(picked), lags + 1))
        plain = sums[:, 1:, :, 1:]
        present = _with_the_present(values, picked, rows, lags, work)
        # One more lag on both sides shifts the rows by a step, which changes the sum only where a run starts or ends.
        changes = np.diff(rows.astype(np.int8), append=0)
        edges, block = np.flatnonzero(changes), max(256, CELLS_PER_BLOCK // (len(picked) * lags))
        for first in range(0, len(edges), block):
            work.step(1, "Counting")
            steps = edges[first : first + block]
            pasts = values[picked[:, None, None], steps - np.arange(reach)[:, None]].astype(float)
            plain[:, 1:, :, 1:] += np.tensordot(pasts * changes[steps], pasts, (2, 2))
        plain[:, 0], plain[:, :, :, 0] = present, present.transpose(1, 2, 0)
        for lag in range(1, lags):
            plain[:, lag, :, 1:] += plain[:, lag - 1, :, :-1]
        np.cumsum(sums, axis=1, out=sums)
        np.cumsum(sums, axis=3, out=sums)
        slots = np.full(len(values), sums.size)
        slots[picked] = np.arange(len(picked)) * (lags + 1)
        return cls(sums.reshape(len(picked) * (lags + 1), -1), slots, rows, int(rows.sum()))

    def bounds(self, window: Window) -> tuple[Any, Any]:
        return self.slots[window.variable] + window.start, self.slots[window.variable] + window.end + 1

    def between(self, one: tuple[Any, Any], other: tuple[Any, Any]) -> Any:
        """The sum of products of two windows, given by their ``bounds``."""
        (a, b), (c, d) = one, other
        return self.sums[b, d] - self.sums[b, c] - self.sums[a, d] + self.sums[a, c]


class Fit:
    """An effect regressed on the ``given`` windows, ready to say what any other window would add."""

    def __init__(self, products: Products, effect: int, given: Sequence[Window], spent: int = 0) -> None:
        self.products, self.effect = products, effect
        self.given = [*given, *(anchor for window in given for anchor in window.anchors)]
        low, high = products.bounds(stack(self.given))
        crossed = products.sums[high] - products.sums[low]
        gram = crossed[:, high] - crossed[:, low]
        sizes = np.sqrt(np.maximum(np.diag(gram), 1e-9 * products.count))
        # A pivoted Cholesky factor leaves out the windows that only repeat others.
        factor, order, rank, _ = lapack.dpstrf(gram / np.outer(sizes, sizes), tol=LEAST_NEW_SHARE, lower=1)
        kept, self._whiten = order[:rank] - 1, np.zeros((rank, len(sizes)))
        self._whiten[:, kept] = np.tril(lapack.dtrtri(factor[:rank, :rank], lower=1)[0]) / sizes[kept]
        self._explained = self._whiten @ crossed
        low, high = own = products.bounds(Window(effect, 0, 0))
        self._left = products.sums[high] - products.sums[low] - self._part(own) @ self._explained
        self._total = products.between(own, own)
        self.unexplained = max(self._left[high] - self._left[low], 0.0)
        self.freedom = max(products.count - rank - spent - 2, 1)

    def test(self, windows: Window) -> tuple[Any, Any]:
        """Each window's normal score and its slope, if it alone were added."""
        return self.compare(windows)[:2]

    def compare(self, windows: Window) -> tuple[Any, Any, Any]:
        """As ``test``, and then each window's merit: how much better the effect is explained, anchor included."""
        low, high = bounds = self.products.bounds(windows)
        part, whole = self._part(bounds), self.products.between(bounds, bounds)
        size, shared, left = whole - (part**2).sum(0), self._left[high] - self._left[low], self.unexplained
        merit = self._gain(left, shared**2 / _if_new(size, whole))
        if np.any(windows.anchored):
            anchor = high, high + windows.anchored
            anchor_part, anchor_whole = self._part(anchor), self.products.between(anchor, anchor)
            anchor_size = _if_new(anchor_whole - (anchor_part**2).sum(0), anchor_whole)
            overlap = self.products.between(bounds, anchor) - (part * anchor_part).sum(0)
            anchor_shared = self._left[anchor[1]] - self._left[high]
            size, shared = size - overlap**2 / anchor_size, shared - overlap * anchor_shared / anchor_size
            left, slope = left - anchor_shared**2 / anchor_size, shared / _if_new(size, whole)
            # An anchor that pulls the other way makes the window a change. One that pulls along belongs inside it.
            as_change = self._gain(self.unexplained, self.unexplained - left + slope * shared) - ANCHOR_COST
            merit = np.where(slope * (anchor_shared - slope * overlap) < 0, np.maximum(merit, as_change), merit)
        slope = shared / _if_new(size, whole)
        return np.sign(slope) * np.sqrt(self._gain(left, slope * shared)), slope, merit

    def weights(self, window: Window) -> np.ndarray:
        """The coefficients of one window on the given ones."""
        return self._part(self.products.bounds(window)) @ self._whiten

    def residual(self, values: np.ndarray, window: Window) -> np.ndarray:
        """What the given windows leave of one window, at every step."""
        return combine(values, [window, *self.given], np.append(1, -self.weights(window)))

    def _gain(self, before: Any, explained: Any) -> Any:
        """The likelihood ratio. Its floor keeps rounding errors from looking like causes once all is explained."""
        return self.freedom * np.log1p(explained / (np.maximum(before - explained, 0) + 1e-6 * self._total + 1e-12))

    def _part(self, bounds: tuple[Any, Any]) -> np.ndarray:
        return self._explained[:, bounds[1]] - self._explained[:, bounds[0]]


def _if_new(size: Any, whole: Any) -> Any:
    return np.where(size > 10 * LEAST_NEW_SHARE * whole + 1e-9, size, np.inf)


def stack(windows: Sequence[Window]) -> Window:
    """Many windows as one of arrays."""
    variable, start, end, anchored = np.fromiter(chain.from_iterable(windows), np.int64).reshape(-1, 4).T
    return Window(variable, start, end, anchored.astype(bool))


def combine(values: np.ndarray, windows: Sequence[Window], weights: Sequence[float] | np.ndarray) -> np.ndarray:
    """A weighted sum of windows at every step."""
    lags = max(window.end for window in windows) + 1
    filters = {variable: np.zeros(lags) for variable in {window.variable for window in windows}}
    for window, weight in zip(windows, weights, strict=True):
        filters[window.variable][window.start : window.end + 1] += weight
    total = np.zeros(values.shape[1])
    for variable, taps in filters.items():
        line = values[variable].astype(float)
        # numpy has a fast path for short filters, so a long one is applied in pieces.
        piece = 10 if len(taps) <= 40 else len(taps)
        for first in range(0, len(taps), piece):
            if taps[first : first + piece].any():
                total[first:] += np.convolve(line, taps[first : first + piece])[: len(total) - first]
    return total


def running_sum(line: np.ndarray, first: int, last: int) -> np.ndarray:
    """At each step, the sum from ``first`` to ``last`` steps ahead. Steps off either end count as 0."""
    margin = max(abs(first), abs(last)) + 1
    sums = np.cumsum(np.concatenate([np.zeros(margin), line, np.zeros(margin)]))
    return sums[margin + last :][: len(line)] - sums[margin + first - 1 :][: len(line)]


def _with_the_present(values: np.ndarray, picked: np.ndarray, rows: np.ndarray, lags: int, work: Work) -> np.ndarray:
    """The sum over ``rows`` of variable a now times variable b, ``lag`` steps back, as [a, b, lag]."""
    sums = np.zeros((lags, len(picked), len(picked)))
    block = max(2048, CELLS_PER_BLOCK // 4 // len(picked))
    for first in range(lags - 1, len(rows), block):
        work.step(first / len(rows), "Counting")
        past = values[picked, first - lags + 1 : first + block].astype(float)
        now = past[:, lags - 1 :] * rows[first : first + block]
        for lag in range(lags):
            sums[lag] += now @ past[:, lags - 1 - lag : past.shape[1] - lag].T
    return sums.transpose(1, 2, 0)
