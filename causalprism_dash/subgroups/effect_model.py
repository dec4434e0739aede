"""A model of how the effect varies, learnt from the search rows' scores alone.

Scores are so noisy that the rule with the best mean score is mostly luck. So rules are ranked on a model instead. It is
a sum of parts, added in the order of their evidence: boxes for sharp subgroups, and one additive part for gradual
change. A box is not one rule but the average of all rules near it, each weighted by how likely it is.
"""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logsumexp

from causalprism_dash.effects.learners import additive
from causalprism_dash.effects.sample import Sample
from causalprism_dash.effects.scores import Scores
from causalprism_dash.subgroups.beam import Beam
from causalprism_dash.subgroups.space import Candidate, Children, Space
from causalprism_dash.work import Work

MOST_PARTS = 6
RULES_PER_BOX = 150
#: The spread that a box's effect is expected to have, as a share of one score's noise.
BOX_SIZE = 0.5
#: A part with no evidence still counts this much, so that the likeliest rules are listed and tested.
LEAST_BELIEF = 0.1
ROWS_PER_BLOCK = 100_000


class Part(NamedTuple):
    """``values`` has one entry for each row of the sample, and ``uses`` says how much each column matters."""

    values: np.ndarray
    evidence: float
    uses: Counter[str]


@dataclass(frozen=True, eq=False)
class EffectModel:
    """Each sample row's modelled effect, and how much each column has to do with it."""

    values: np.ndarray
    uses: Counter[str]


def fit_effect_model(
    sample: Sample, scores: Scores, rows: np.ndarray, space: Space, max_length: int, work: Work
) -> EffectModel:
    """Fit on ``rows``, which are the places in the sample of the rows of ``space``."""
    weights = _precisions(sample, scores, rows)
    values = np.full(len(sample), np.average(scores.values[rows], weights=weights))
    uses: Counter[str] = Counter()
    gradual: _Gradual | None = _Gradual(sample, rows, weights)
    for number in range(MOST_PARTS):
        residuals = scores.values[rows] - values[rows]
        residuals -= np.average(residuals, weights=weights)
        stage = work.part(number / MOST_PARTS, (number + 1) / MOST_PARTS)
        parts = [_box(sample, space, residuals, weights, max_length, stage)]
        parts += [gradual.fit(residuals)] if gradual else []
        best = max(parts, key=lambda part: part.evidence)
        for part in [best] if best.evidence > 0 else parts:
            belief = max(expit(part.evidence), 0 if number else LEAST_BELIEF)
            values += belief * (part.values - np.average(part.values[rows], weights=weights))
            uses.update({column: belief * use for column, use in part.uses.items()})
        if best.evidence <= 0:
            break
        gradual = gradual if best is parts[0] else None
    return EffectModel(values, uses)


def _precisions(sample: Sample, scores: Scores, rows: np.ndarray) -> np.ndarray:
    """How much each score can be trusted, averaging 1."""
    noise: list[np.ndarray | float] = [1.0, 1.0]
    if sample.yes_no:
        # One risk for both arms, drawn towards the average, so that the weights know nothing of the effect.
        risk = 0.4 * (scores.fitted_treated + scores.fitted_control)[rows].clip(0, 2) + 0.2 * sample.outcome.mean()
        noise = [risk * (1 - risk)] * 2
    weights = sample.weights[rows] / (noise[0] / scores.propensity[rows] + noise[1] / (1 - scores.propensity[rows]))
    return weights / weights.mean()


def _box(sample: Sample, space: Space, residuals: np.ndarray, weights: np.ndarray, max_length: int, work: Work) -> Part:
    noise, total = np.mean(weights * residuals**2), weights.sum()
    if noise <= 1e-18 * sample.outcome.var():
        return Part(np.zeros(len(sample)), -np.inf, Counter())

    def log_chances(parent: Candidate, children: Children) -> np.ndarray:
        """The log of each rule's prior chance times its Bayes factor, for a higher effect and for a lower one."""
        inside, pull = children.sums[2:]
        information = inside * (1 - inside / total) + BOX_SIZE**-2
        fit = pull * np.abs(pull) / (2 * noise * information)
        prior = math.lgamma(len(parent) + 2) - math.log(max_length) - space.costs[list(parent)].sum()
        return np.array([fit, -fit]) + (
            prior - space.costs[children.conditions] - np.log(information * BOX_SIZE**2) / 2
        )

    beam = Beam(space, space.statistics(weights, weights * residuals), log_chances, max_length, work)
    beam.grow(width=BEAM_WIDTH).polish(count=3, keep=40)
    found = {
        rule: beam.scores[sign][rule]
        for sign in (0, 1)
        for rule in beam.top(sign, RULES_PER_BOX)
        if beam.scores[sign][rule] >= beam.scores[1 - sign].get(rule, -np.inf)
    }
    if not found:
        return Part(np.zeros(len(sample)), -np.inf, Counter())
    evidence = float(logsumexp(list(found.values())))
    values, uses = np.zeros(len(sample)), Counter[str]()
    lines = {bins.column: codes for bins, codes in zip(sample.binned.bins, sample.binned.codes, strict=True)}
    covers: dict[int, np.ndarray] = {}
    for candidate in sorted(found, key=found.__getitem__, reverse=True)[:RULES_PER_BOX]:
        chance = math.exp(found[candidate] - evidence)
        if chance < 5e-4:
            break
        rows = space.rows(candidate)
        inside = weights[rows].sum()
        size = chance * (weights[rows] @ residuals[rows]) / (inside * (1 - inside / total) + BOX_SIZE**-2)
        for condition in candidate:
            column = space.bins[space.column_of[condition]].column
            uses[column] += abs(size) * math.sqrt(inside / total)
            if condition not in covers:
                covers[condition] = space.chosen(condition).take(lines[column])
        values += size * np.logical_and.reduce([covers[condition] for condition in candidate])
    return Part(values, evidence, uses)


BEAM_WIDTH = 12


class _Gradual:
    """The additive part. Its features' products are the same for every fit."""

    def __init__(self, sample: Sample, rows: np.ndarray, weights: np.ndarray) -> None:
        self.basis, self.rows, self.weights = additive.basis(sample.encoder, sample.covariates), rows, weights
        self.lines = self.basis.lines.take(rows, axis=1)
        self.products = additive.cross_products(self.lines, np.zeros(len(rows)), weights, np.arange(len(rows)))

    def fit(self, residuals: np.ndarray) -> Part:
        self.products[-1, :-1] = self.lines @ (self.weights * residuals).astype(np.float32)
        self.products[-1, -1] = self.weights @ residuals**2
        fit = additive.fit(self.products, self.basis.families, len(self.rows))
        uses = pd.Series(fit.coefficients**2).groupby(self.basis.sources).sum() ** 0.5
        return Part(fit.coefficients.astype(np.float32) @ self.basis.lines, fit.evidence, Counter(uses.to_dict()))
