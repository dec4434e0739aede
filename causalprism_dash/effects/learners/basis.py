"""The features of the additive model: slopes and bends for all columns, and more for the important ones."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from causalprism_dash.effects.encoding import Encoder
from causalprism_dash.effects.learners.products import (
    MOST_PRODUCTS,
    PLAIN_GAIN,
    ROWS_FOR_SHAPES,
    Factor,
    plain_products,
    standard,
)
from causalprism_dash.work import side_by_side

#: The families of features. Each learns its own prior, and free features have none.
FREE, SLOPE, BEND, CURVE = 0, 1, 2, 3
MOST_BENDS = 500
KNOTS = (0.5, 0.12, 0.88, 0.3, 0.7, 0.02, 0.98)
MOST_STEPS = 3
#: Products are sought among this many slopes, and the curved columns' steps and first few shapes.
SLOPES_IN_PRODUCTS, SHAPES_IN_PRODUCTS = 120, 4


class Basis(NamedTuple):
    """Features with one line each, the family of each, and the covariate behind each. The last is the constant."""

    lines: np.ndarray
    families: np.ndarray
    sources: list[str]


def basis(
    encoder: Encoder, frame: pd.DataFrame, curved: Collection[str] = (), target: np.ndarray | None = None
) -> Basis:
    """The ``curved`` columns also get smooth curves, and the steps and products that ``target`` plainly calls for."""
    sources = encoder.sources
    numbers = [line for line, label in enumerate(encoder.labels) if label == sources[line]][:MOST_BENDS]
    room = len(sources) + len(numbers) + len(curved) * (len(KNOTS) + MOST_STEPS) + MOST_PRODUCTS + 1
    lines = np.empty((room, len(frame)), dtype=np.float32)
    encoder.fill(lines, frame)
    families = [SLOPE] * len(sources)
    curved_first = sorted(range(len(sources)), key=lambda line: sources[line] not in curved)
    factors = [Factor(sources[line], line) for line in curved_first[:SLOPES_IN_PRODUCTS]]
    targets = [target if sources[line] in curved else None for line in numbers]
    shaped = side_by_side(_shapes, [lines[line] for line in numbers], targets, rows=len(frame))
    for line, (shapes, cuts) in zip(numbers, shaped, strict=True):
        factors += [Factor(sources[line], line, cut) for cut in cuts]
        for place, shape in enumerate(shapes):
            if sources[line] in curved and place < SHAPES_IN_PRODUCTS:
                factors.append(Factor(sources[line], len(families)))
            lines[len(families)] = shape
            families.append(CURVE if place else BEND)
            sources.append(sources[line])
    if target is not None and factors:
        used = {factor.column for factor in factors}
        known = [line for line, source in enumerate(sources) if source in (used if families[line] == SLOPE else curved)]
        for first, second in plain_products(lines, known, factors, target):
            lines[len(families)] = standard(first.values(lines) * second.values(lines))
            families.append(CURVE)
            sources.append(first.column)
    lines[len(families)] = 1
    return Basis(lines[: len(families) + 1], np.array([*families, FREE]), [*sources, ""])


def _shapes(values: np.ndarray, target: np.ndarray | None) -> tuple[list[np.ndarray], list[float]]:
    """A column's bend. Given a target, its steps and curves too, and the thresholds to try in products."""
    ranked = np.sort(values[:: len(values) // 2_000 + 1])
    median = ranked[len(ranked) // 2]
    bend = np.abs(values - median)
    if target is None:
        return _apart(values, [bend]), []
    curves = [_soft_bend(values, ranked, share) for share in KNOTS]
    cuts = _jumps(values, _apart(values, [bend, *curves]), target)
    return _apart(values, [bend, *(values > cut for cut in cuts), *curves]), cuts or [median]


def _soft_bend(values: np.ndarray, ranked: np.ndarray, share: float) -> np.ndarray:
    """A kink at a quantile, rounded over the values around it. Far from the data it stays a straight line."""
    low, knot, high = ranked[(np.clip([share - 0.15, share, share + 0.15], 0.005, 0.995) * len(ranked)).astype(int)]
    return np.sqrt((values - knot) ** 2 + (high - low) ** 2)


def _apart(values: np.ndarray, shapes: list[np.ndarray]) -> list[np.ndarray]:
    """Each shape standardised and cleared of the slope and of the shapes before it, unless nothing of it is left."""
    done = [standard(values)]
    for shape in shapes:
        rest = np.subtract(shape, shape.mean(), dtype=np.float32)
        for earlier in done:
            rest -= earlier * (rest @ earlier / len(rest))
        if (spread := np.sqrt(rest @ rest / len(rest))) > 1e-3:
            done.append(rest / spread)
    return done[1:]


def _jumps(values: np.ndarray, shapes: list[np.ndarray], target: np.ndarray) -> list[float]:
    """The thresholds at which the target jumps in a way that the smooth shapes cannot follow."""
    rows = np.arange(0, len(values), len(values) // ROWS_FOR_SHAPES + 1)
    rows = rows[np.argsort(values[rows], kind="stable")]
    ranked, target, counts = values[rows], target[rows], np.arange(1, len(rows) + 1)
    known = np.linalg.qr(np.column_stack([np.ones(len(rows)), ranked, *(shape[rows] for shape in shapes)]))[0]
    possible = np.append(np.diff(ranked) > 0, False) & (np.minimum(counts, len(rows) - counts) >= 20)
    cuts: list[float] = []
    while len(cuts) < MOST_STEPS:
        left = target - known @ (target @ known)
        # For every threshold at once: how much of its step is new, and how much of the leftover it would explain.
        new = counts - np.square(known.cumsum(axis=0)).sum(axis=1)
        gains = np.where(possible & (new > 0.5), left.cumsum() ** 2 / new.clip(0.5), 0)
        if gains.max() <= PLAIN_GAIN * left.var():
            break
        cuts.append(ranked[gains.argmax()])
        step = (ranked <= cuts[-1]) - known @ ((ranked <= cuts[-1]) @ known)
        known = np.column_stack([known, step / np.linalg.norm(step)])
    return cuts
