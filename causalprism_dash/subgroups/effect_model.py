"""A model of how the effect varies, learnt from the search rows' scores alone.

Scores are so noisy that the rule with the best mean score is mostly luck. So rules are ranked on a model instead. It is
a sum of parts, added in the order of their evidence: boxes for sharp subgroups, and one additive part for gradual
change. A box is not one rule but the average of all rules near it, each weighted by how likely it is.
"""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logsumexp

from causalprism_dash.effects.learners import additive
from causalprism_dash.effects.learners.basis import BEND, basis
from causalprism_dash.effects.sample import Sample
from causalprism_dash.effects.scores import Scores
from causalprism_dash.rules.rule import Rule
from causalprism_dash.subgroups.beam import Beam
from causalprism_dash.subgroups.shortlist import interleaved
from causalprism_dash.subgroups.space import Candidate, Children, Space
from causalprism_dash.work import Work

MOST_PARTS = 6
#: The beam's width and the number of rules to polish: at first, and when the first box is still in doubt after that.
#: A faint box hardly shows in any one of its conditions, so a narrow beam often misses it.
QUICK, THOROUGH = (18, 3), (90, 24)
BEYOND_DOUBT = 15.0
RULES_PER_BOX = 150
#: The spread that a box's effect is expected to have, as a share of one score's noise.
BOX_SIZE = 0.4
#: A first part with no evidence still counts this much, so that the likeliest rules are listed and tested.
LEAST_BELIEF = 0.1
#: Below this evidence the first part is a guess, and this many rival rules are worth a test on the held-out rows.
SURE, RIVALS = 4.0, 12


@dataclass(frozen=True, eq=False)
class Part:
    """``values`` has an entry for each row of the sample, and ``uses`` says how much each column matters.

    ``rivals`` holds the likeliest single rules with a higher effect (under 1) and with a lower one (under -1).
    ``sharpness`` is the share of the values' variation that comes in steps: from boxes and categories.
    """

    values: np.ndarray
    evidence: float = -math.inf
    uses: Counter[str] = field(default_factory=Counter)
    rivals: dict[int, list[Rule]] = field(default_factory=dict)
    sharpness: float = 1.0


def fit_effect_model(
    sample: Sample, scores: Scores, rows: np.ndarray, space: Space, max_length: int, work: Work
) -> Part:
    """Fit on ``rows``, which are the places in the sample of the rows of ``space``."""
    weights = _precisions(sample, scores, rows)
    values = np.full(len(sample), np.average(scores.values[rows], weights=weights))
    uses: Any = Counter()
    rivals: dict[int, list[Rule]] = {}
    smooth = 0.0
    gradual: _Gradual | None = _Gradual(sample, rows, weights)
    for number in range(MOST_PARTS):
        residuals = scores.values[rows] - values[rows]
        stage = work.part(number / MOST_PARTS, (number + 1) / MOST_PARTS)
        box = _box(sample, space, residuals, weights, max_length, [QUICK] if number else [QUICK, THOROUGH], stage)
        parts = [box, gradual.fit(residuals)] if gradual else [box]
        best = max(parts, key=lambda part: part.evidence)
        if not number and best.evidence < box.evidence + SURE and best.evidence < 2 * SURE:
            rivals = box.rivals
        for part in [best] if best.evidence > 0 else parts:
            belief = max(expit(part.evidence), 0 if number else LEAST_BELIEF)
            values += belief * (part.values - np.average(part.values[rows], weights=weights))
            smooth += (1 - part.sharpness) * np.var(belief * part.values)
            uses.update({column: belief * use for column, use in part.uses.items()})
        if best.evidence <= 0:
            break
        gradual = gradual if best is box else None
    return Part(values, uses=uses, rivals=rivals, sharpness=max(0.0, 1 - smooth / (values.var() or 1)))


def _precisions(sample: Sample, scores: Scores, rows: np.ndarray) -> np.ndarray:
    """How much each score can be trusted, averaging 1."""
    weights = scores.precisions(sample, rows)
    if sample.yes_no:
        # One risk for both arms, drawn towards the average, so that no row's weight runs away.
        risk = 0.4 * (scores.fitted_treated + scores.fitted_control)[rows].clip(0, 2) + 0.2 * sample.outcome.mean()
        weights /= risk * (1 - risk)
    return weights / weights.mean()


def _box(
    sample: Sample,
    space: Space,
    residuals: np.ndarray,
    weights: np.ndarray,
    max_length: int,
    efforts: list[tuple[int, int]],
    work: Work,
) -> Part:
    noise, total = np.mean(weights * residuals**2), weights.sum()
    if noise <= 1e-18 * sample.outcome.var():
        return Part(np.zeros(len(sample)))

    def information(inside: np.ndarray) -> np.ndarray:
        return inside * (1 - inside / total) + BOX_SIZE**-2

    def log_chances(parent: Candidate, children: Children) -> np.ndarray:
        """The log of each rule's prior chance times its Bayes factor, for a higher effect and for a lower one."""
        known, pull = information(children.sums[2]), children.sums[3]
        fit = pull * np.abs(pull) / (2 * noise * known)
        prior = math.lgamma(len(parent) + 2) - math.log(max_length) - space.costs[list(parent)].sum()
        return np.array([fit, -fit]) + (prior - space.costs[children.conditions] - np.log(known * BOX_SIZE**2) / 2)

    beam = Beam(space, space.statistics(weights, weights * residuals), log_chances, max_length, work)
    for width, count in efforts:
        beam.grow(width).polish(count, keep=40)
        if any(max(scores.values()) > BEYOND_DOUBT for scores in beam.scores):
            break
    if not beam.scores:
        return Part(np.zeros(len(sample)))
    found = sorted((beam.scores[line][rule], rule) for line in (0, 1) for rule in beam.top(line, RULES_PER_BOX))
    evidence = float(logsumexp([score for score, _ in found]))
    values = np.zeros(len(sample))
    uses: Any = Counter()
    lines = {bins.column: codes for bins, codes in zip(sample.binned.bins, sample.binned.codes, strict=True)}
    covers: dict[int, np.ndarray] = {}
    for score, candidate in found[-RULES_PER_BOX:]:
        if (chance := math.exp(score - evidence)) < 5e-4:
            continue
        rows = space.rows(candidate)
        size = chance * (weights[rows] @ residuals[rows]) / information(weights[rows].sum())
        for condition in candidate:
            column = space.bins[space.column_of[condition]].column
            uses[column] += abs(size) * math.sqrt(len(rows) / total)
            if condition not in covers:
                covers[condition] = space.chosen(condition).take(lines[column])
        values += size * np.logical_and.reduce([covers[condition] for condition in candidate])
    rivals = {sign: _rivals(beam, scores) for sign, scores in zip((1, -1), beam.scores, strict=True)}
    return Part(values, evidence, uses, rivals)


def _rivals(beam: Beam, scores: dict[Candidate, float]) -> list[Rule]:
    """The best few rules of each length. A long rule that is right scores no better than many short ones by luck."""
    lengths = range(min(2, beam.max_length), beam.max_length + 1)
    best = [beam.best(scores, RIVALS, length) for length in lengths]
    return [beam.space.rule(candidate) for candidate in interleaved(best)[:RIVALS]]


class _Gradual:
    """The additive part. Its features' products are the same for every fit."""

    def __init__(self, sample: Sample, rows: np.ndarray, weights: np.ndarray) -> None:
        self.basis, self.weights = basis(sample.encoder, sample.covariates), weights
        sources = np.array(self.basis.sources)
        self.is_step = ~np.isin(sources, sources[self.basis.families == BEND])
        self.lines = self.basis.lines.take(rows, axis=1)
        self.products = additive.cross_products(self.lines, np.zeros(len(rows)), weights, np.arange(len(rows)))

    def fit(self, residuals: np.ndarray) -> Part:
        scale = residuals.std() or 1
        self.products[-1, :-1] = self.lines @ (self.weights * residuals / scale).astype(np.float32)
        self.products[-1, -1] = self.weights @ (residuals / scale) ** 2
        coefficients, evidence = additive.fit(self.products, self.basis.families, len(residuals))
        uses = scale * pd.Series(coefficients**2).groupby(self.basis.sources).sum() ** 0.5
        values, sizes = scale * (coefficients.astype(np.float32) @ self.basis.lines), coefficients[:-1] ** 2
        sharpness = sizes @ self.is_step[:-1] / (sizes.sum() or 1)
        return Part(values, evidence, Counter(uses.to_dict()), sharpness=sharpness)
