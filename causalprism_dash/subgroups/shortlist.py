"""A short, diverse list of rules, best first."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from causalprism_dash.rules.rule import Rule
from causalprism_dash.subgroups.beam import Beam
from causalprism_dash.subgroups.effect_model import EffectModel
from causalprism_dash.subgroups.space import Candidate, Children, Space
from causalprism_dash.work import Work

#: A rule's merit is its gain in effect, times its share of the rows to a power. The last power ranks the list; the
#: others lead the search there through wider rules, and put such rules on offer.
POWERS = np.array([0.5, 0.35, 0.25, 0.1])
#: What is left of a rule's merit after each condition, so that a condition has to earn its place.
PER_CONDITION = 0.98
MOST_COLUMNS = 12
PASSES = 3
#: Two listed rules share at most this much of the rows that either covers.
MOST_OVERLAP = 0.5
#: What a row is still worth once a listed rule covers it.
COVERED_WORTH = 0.4
#: Past the first few, the list ends where merit falls below this share of the best.
ALWAYS_LISTED, LEAST_MERIT = 5, 0.4
MOST_ROWS = 30_000


class Offer(NamedTuple):
    """A candidate, and the space whose conditions it numbers."""

    space: Space
    candidate: Candidate


def propose(
    space: Space, model: EffectModel, gains: np.ndarray, weights: np.ndarray, max_length: int, work: Work
) -> list[Offer]:
    """Rules with a high mean of ``gains``. Later passes discount the rows already found, to find other subgroups."""
    ranked = sorted(range(len(space.bins)), key=lambda column: -model.uses[space.bins[column].column])
    space = space.narrowed(sorted(ranked[:MOST_COLUMNS]))
    total = weights.sum()

    def merits(parent: Candidate, children: Children) -> np.ndarray:
        inside, gain = children.sums[2:]
        parts = len(parent) + 1 + space.two_sided[list(parent)].sum() + space.two_sided[children.conditions]
        return gain / inside * PER_CONDITION**parts * (inside / total) ** POWERS[:, None]

    found: dict[Candidate, None] = {}
    gains = gains.copy()
    for number in range(PASSES):
        stage = work.part(number / PASSES, (number + 1) / PASSES)
        beam = Beam(space, space.statistics(weights, weights * gains), merits, max_length, stage)
        beam.grow(width=3).polish(count=1 if number else 2, keep=10)
        for power, scores in enumerate(beam.scores):
            found |= dict.fromkeys(beam.best(scores, 25) + beam.top(power, 25))
        for best in beam.top(len(POWERS) - 1, 1) + beam.top(0, 1):
            rows = space.rows(best)
            gains[rows] = np.minimum(gains[rows], gains[rows] * COVERED_WORTH)
    return [Offer(space, candidate) for candidate in found]


def choose(
    offers: Iterable[Offer], gains: np.ndarray, weights: np.ndarray, most: int, allowed: Callable[[Rule], bool]
) -> list[Rule]:
    """Take the rule of most merit, discount its rows, and repeat. ``gains`` may be negative: such rules come last."""
    offers = list(offers)
    step = len(gains) // MOST_ROWS + 1
    members = np.zeros((len(offers), len(gains[::step])), dtype=np.float32)
    for line, (space, candidate) in zip(members, offers, strict=True):
        rows = space.rows(candidate)
        line[rows if step == 1 else rows[rows % step == 0] // step] = 1
    weights = (weights[::step] / weights[::step].sum()).astype(np.float32)
    gains = gains[::step].astype(np.float32)
    parts = np.array([len(candidate) + space.two_sided[list(candidate)].sum() for space, candidate in offers])
    shares, sizes = (members @ weights).clip(1e-9), members.sum(axis=1)
    scale = PER_CONDITION**parts * shares ** (POWERS[-1] - 1)
    open_ = np.ones(len(offers), dtype=bool)
    merits = members @ (weights * gains) * scale
    chosen: list[Rule] = []
    least = -np.inf
    while len(chosen) < most and open_.any():
        best = int(np.where(open_, merits, -np.inf).argmax())
        if chosen and merits[best] < (least if len(chosen) >= ALWAYS_LISTED else 0):
            break
        open_[best] = False
        rule = offers[best].space.rule(offers[best].candidate)
        if not allowed(rule):
            continue
        least = least if chosen else LEAST_MERIT * merits[best]
        chosen.append(rule)
        shared = members @ members[best]
        open_ &= shared <= MOST_OVERLAP * (sizes + sizes[best] - shared)
        gains = np.where((members[best] > 0) & (gains > 0), gains * COVERED_WORTH, gains)
        merits = members @ (weights * gains) * scale
    return chosen
