"""Effects, errors and intervals for any rows of a sample.

Every estimate here is a ratio of sums for the treated arm, minus one for the control arm. Four terms for each row
therefore give all of them, and their errors.
"""

from __future__ import annotations

import math
from copy import copy
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import stdtrit

from causalprism_dash.effects.estimate import LEVEL, Estimate, Ratio
from causalprism_dash.effects.sample import Sample
from causalprism_dash.effects.scores import Scores
from causalprism_dash.errors import CausalPrismError, require_choice

Target = Literal["auto", "all", "treated", "overlap"]
Method = Literal["dr", "ipw"]
FEWEST_PER_ARM = 5
#: A small subgroup may by chance hold none of the rare, large outcomes. Its interval allows for this many.
UNSEEN_ROWS = 2


class TooFewRows(CausalPrismError):
    """The rows hold too few of one arm for an estimate."""


class Tally(NamedTuple):
    """Some rows' terms, summed for each independent unit, and the arms' means that follow from them."""

    rows: np.ndarray
    places: np.ndarray
    units: np.ndarray
    totals: np.ndarray
    freedom: int


class Estimator:
    """Estimates for one target, by one method, on the rows ``among``. Rows are given as masks over the sample."""

    def __init__(
        self,
        sample: Sample,
        scores: Scores,
        target: Target = "auto",
        method: Method = "dr",
        among: np.ndarray | None = None,
    ) -> None:
        require_choice("target", target, ("auto", "all", "treated", "overlap"))
        require_choice("estimator", method, ("dr", "ipw"))
        self.sample, self.scores, self.method = sample, scores, method
        self.usable = scores.overlapping if target == "auto" else np.ones(len(sample), dtype=bool)
        self.target = target if target != "auto" else "all" if self.usable.all() else "trimmed"
        self.usable = self.usable if among is None else self.usable & among
        self.centre = float(sample.outcome.mean())

    @cached_property
    def tilt(self) -> tuple[np.ndarray, np.ndarray]:
        """How much the target counts each row, and the same with the propensity's own error allowed for."""
        chance, treated = self.scores.propensity, self.sample.treated
        if self.target == "treated":
            return chance, treated.astype(float)
        if self.target == "overlap":
            return chance * (1 - chance), (treated - chance) ** 2
        return np.ones(len(chance)), np.ones(len(chance))

    @cached_property
    def arm_weights(self) -> np.ndarray:
        """The weight that makes each row's arm stand for the whole target."""
        chance = self.scores.propensity
        return self.sample.weights * self.tilt[0] / np.where(self.sample.treated, chance, 1 - chance)

    @cached_property
    def terms(self) -> np.ndarray:
        """For each row, the numerator and denominator of the treated mean, then of the control mean."""
        sample, scores = self.sample, self.scores
        terms, share = np.empty((len(sample), 4)), sample.weights * self.tilt[1]
        for place, arm, fitted in (
            (0, sample.treated, scores.fitted_treated),
            (2, ~sample.treated, scores.fitted_control),
        ):
            weights = self.arm_weights * arm
            if self.method == "ipw":
                terms[:, place], terms[:, place + 1] = weights * (sample.outcome - self.centre), weights
            else:
                terms[:, place] = share * (fitted - self.centre) + weights * (sample.outcome - fitted)
                terms[:, place + 1] = share
        return terms

    def restricted(self, among: np.ndarray) -> Estimator:
        """The same estimator on fewer rows."""
        other = copy(self)
        vars(other).clear()
        kept = ("sample", "scores", "method", "target", "centre", "tilt", "arm_weights", "terms")
        vars(other).update({name: getattr(self, name) for name in kept}, usable=self.usable & among)
        return other

    def estimate(self, covered: np.ndarray | None = None, family: int = 1) -> Estimate:
        """The effect in the covered rows, with an interval that holds together with ``family - 1`` others."""
        return self.estimate_of(self.tally(covered), family)

    def tally(self, covered: np.ndarray | None = None) -> Tally:
        rows = np.flatnonzero(self.usable if covered is None else self.usable & covered)
        treated = int(np.count_nonzero(self.sample.treated[rows]))
        smaller_arm = min(treated, len(rows) - treated)
        if smaller_arm < FEWEST_PER_ARM:
            raise TooFewRows(
                f"Only {treated:,} treated and {len(rows) - treated:,} control rows can be compared here, and an "
                f"estimate needs {FEWEST_PER_ARM} of each. Choose a wider rule."
            )
        places, units = rows, self.terms.take(rows, axis=0)
        if self.sample.clusters is not None:
            places, members = np.unique(self.sample.clusters[rows], return_inverse=True)
            units = np.column_stack([np.bincount(members, term) for term in units.T])
            if len(places) < 3:
                raise TooFewRows(
                    f"These rows lie in {len(places)} clusters, too few for an interval. Choose a wider rule."
                )
        return Tally(rows, places, units, np.ones(len(units)) @ units, min(len(units) - 1, 2 * smaller_arm))

    def estimate_of(self, tally: Tally, family: int = 1) -> Estimate:
        treated, control = (mean + self.centre for mean in _means(tally.totals))
        squares = self._squares(tally, influence(tally.totals))
        se, critical = math.sqrt(squares), _critical(tally.freedom, family)
        margin = critical * math.sqrt(squares + self._unseen(tally))
        ratio = None
        if self.sample.yes_no and min(treated, control) > 0:
            spread = math.sqrt(self._squares(tally, influence(tally.totals) / np.repeat([treated, control], 2)))
            stretch = math.exp(min(spread * margin / (se or 1), 50))
            ratio = Ratio(treated / control, treated / control / stretch, treated / control * stretch)
        value = effect_of(tally.totals)
        return Estimate(
            value, value - margin, value + margin, se, len(tally.rows), self.target, treated, control, ratio
        )

    def contrast(self, tally: Tally, family: int = 1) -> tuple[float, float]:
        """How far these rows' effect lies from the other rows', and the margin of that. No other rows, no contrast."""
        everyone = self._everyone
        others = len(everyone.rows) - len(tally.rows)
        treated = self._treated_rows - int(np.count_nonzero(self.sample.treated[tally.rows]))
        if min(treated, others - treated) < FEWEST_PER_ARM:
            return 0.0, math.inf
        rest = everyone.totals - tally.totals
        inside, outside = influence(tally.totals), influence(rest)
        # Units that the rule does not touch add to the other rows' error only, and that is known from the totals.
        whole = (
            tally.units
            if self.sample.clusters is None
            else everyone.units[np.searchsorted(everyone.places, tally.places)]
        )
        touched = tally.units @ inside - (whole - tally.units) @ outside
        squares = touched @ touched + outside @ self._products @ outside - np.sum((whole @ outside) ** 2)
        squares = max(squares, 0) * self._correction(tally) + self._unseen(tally)
        margin = _critical(min(tally.freedom, 2 * min(treated, others - treated)), family) * math.sqrt(squares)
        return effect_of(tally.totals) - effect_of(rest), margin + 1e-9 * self._scale

    def variances(self, rows: np.ndarray) -> tuple[float, float]:
        """The outcome's weighted variance among the treated of these rows, and among their controls."""
        treated = self.sample.treated[rows]
        weights, outcome = self.arm_weights[rows], self.sample.outcome[rows] - self.centre
        totals = np.bincount(treated, weights)
        outcome -= (np.bincount(treated, weights * outcome) / totals)[treated.astype(np.intp)]
        variances = np.bincount(treated, weights * outcome**2) / totals
        return float(variances[1]), float(variances[0])

    def _squares(self, tally: Tally, direction: np.ndarray) -> float:
        errors = tally.units @ direction
        return float(errors @ errors) * self._correction(tally)

    def _correction(self, tally: Tally) -> float:
        return 1.0 if self.sample.clusters is None else len(tally.units) / (len(tally.units) - 1)

    def _unseen(self, tally: Tally) -> float:
        left_out = 1 - len(tally.units) / len(self._everyone.units)
        return (
            UNSEEN_ROWS
            * left_out
            * self._large_square
            / float(tally.totals[1] * tally.totals[3])
            * self._unit_share(tally)
        )

    def _unit_share(self, tally: Tally) -> float:
        """A rule may take only part of each cluster, and an unseen cluster would then be as small a part."""
        everyone = self._everyone
        return min(1.0, len(tally.rows) / len(tally.units) * len(everyone.units) / len(everyone.rows)) ** 2

    @cached_property
    def _everyone(self) -> Tally:
        return self.tally()

    @cached_property
    def _treated_rows(self) -> int:
        return int(np.count_nonzero(self.sample.treated & self.usable))

    @cached_property
    def _products(self) -> np.ndarray:
        return self._everyone.units.T @ self._everyone.units

    @cached_property
    def _scale(self) -> float:
        return float(self.sample.outcome.std())

    @cached_property
    def _large_square(self) -> float:
        """The squared error of the kind of unit that most of the variance comes from. One alone makes no kind."""
        totals = self._everyone.totals
        squares = (self._everyone.units @ influence(totals)) ** 2 * totals[1] * totals[3]
        squares[squares.argmax()] = 0
        return float(squares @ squares / (squares.sum() or 1))


def effect_of(totals: np.ndarray) -> float:
    treated, control = _means(totals)
    return treated - control


def influence(totals: np.ndarray) -> np.ndarray:
    """How the effect moves with each of the four totals."""
    treated, control = _means(totals)
    return np.array([1 / totals[1], -treated / totals[1], -1 / totals[3], control / totals[3]])


def _means(totals: np.ndarray) -> tuple[float, float]:
    return float(totals[0] / totals[1]), float(totals[2] / totals[3])


def _critical(freedom: int, family: int) -> float:
    """Šidák's correction, which holds for normal estimates however the subgroups overlap."""
    return float(stdtrit(freedom, (1 + LEVEL ** (1 / family)) / 2))
