"""From a study to rules: split the rows, and search one part of them."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from causalprism_dash.effects.binning import Binned
from causalprism_dash.effects.estimator import Estimator, influence
from causalprism_dash.effects.evidence.heterogeneity import Heterogeneity, heterogeneity
from causalprism_dash.errors import CausalPrismError, listing, require_columns
from causalprism_dash.rules.rule import Rule
from causalprism_dash.subgroups import pareto, shortlist
from causalprism_dash.subgroups.effect_model import Part, fit_effect_model
from causalprism_dash.subgroups.objectives import Scorer
from causalprism_dash.subgroups.settings import Settings
from causalprism_dash.subgroups.space import Space, joined
from causalprism_dash.work import Work, one_blas_thread

if TYPE_CHECKING:
    from causalprism_dash.study import Study

#: More rows than this find no better rules, so the rest go to the estimates.
MOST_SEARCH_ROWS = 100_000
#: A model has no noise, so a sample of the rows and its strongest columns are enough to search it.
MOST_MODEL_ROWS, MOST_MODEL_COLUMNS = 30_000, 12
FILLERS = 80


class Proposal(NamedTuple):
    """The shortlist, best first, each sample row's modelled effect, and the taste that ranked the rules."""

    rules: list[Rule]
    effects: np.ndarray
    taste: shortlist.Taste


@dataclass(frozen=True, eq=False)
class Miner:
    """One search. Of the held-out rows it knows only how many a rule covers in each arm."""

    study: Study
    settings: Settings
    held_out: np.ndarray

    @classmethod
    def of(cls, study: Study, settings: Settings, draw: int = 0) -> Miner:
        """Split the rows at random. Each ``draw`` gives another split."""
        searched = min(1 - settings.holdout, MOST_SEARCH_ROWS / len(study.sample)) if settings.holdout else 1
        return cls(
            study,
            settings,
            study.sample.shuffled_shares(np.random.default_rng([study.roles.seed, 4, draw])) >= searched,
        )

    @cached_property
    def estimator(self) -> Estimator:
        """Estimates on the held-out rows, or on all rows if none are held out."""
        everyone = self.study.estimator(self.settings.target, self.settings.estimator)
        return everyone.restricted(self.held_out) if self.settings.holdout else everyone

    @cached_property
    def rows(self) -> np.ndarray:
        """The places in the sample of the rows to search."""
        return np.flatnonzero(~self.held_out & (self.study.scores.overlapping | (self.settings.estimator == "ipw")))

    @cached_property
    def space(self) -> Space | None:
        """The conditions on the search rows, or None where none can be made."""
        names = self.study.covariates if self.settings.columns is None else self.settings.columns
        require_columns(names, self.study.table.columns)
        if strangers := [name for name in names if name not in self.study.covariates]:
            raise CausalPrismError(f"Rules may use covariates only, and {listing(strangers)} is not one. Take it out.")
        if not names or not len(self.rows):
            return None
        space = self._space(names, self.rows, self.study.scores.values, self.settings.min_per_arm)
        return space if len(space) else None

    def front(self, work: Work) -> list[Rule]:
        """The Pareto front on the search rows, for each direction."""
        if self.space is None:
            return []
        search = pareto.search_front
        if self.settings.search == "nsga2":
            from causalprism_dash.subgroups import nsga2

            search = nsga2.search_front
        found, signs = [], self.settings.signs
        for number, sign in enumerate(signs):
            scorer = Scorer(self.settings.objectives, self.study.table, self.estimator, self.rows, sign)
            stage = work.part(number / len(signs), (number + 1) / len(signs))
            found += search(self.space, scorer, self.settings.max_length, self.study.roles.seed, stage)
        return [self.space.rule(candidate) for candidate in dict.fromkeys(found)]

    def propose(self, front: list[Rule], work: Work) -> Proposal:
        """The shortlist: from the front, or by default from a search on a model of the effect.

        The model is learnt on the search rows. It is then read off all rows' covariates, which say nothing of outcomes.
        """
        study, settings = self.study, self.settings
        if self.space is None:
            return Proposal([], np.full(len(study.sample), study.effect().value), shortlist.Taste.of(1))
        if settings.estimator == "ipw":
            # The paper's procedure has no model: its rules are picked by their weighted effects on the search rows.
            totals = self.estimator.terms[self.rows].sum(axis=0)
            model = Part(self.estimator.terms @ influence(totals) / study.sample.weights)
            rows, effects = self.rows, study.scores.fitted_treated - study.scores.fitted_control
        else:
            stage = work.part(0, 0.7)
            model = fit_effect_model(study.sample, study.scores, self.rows, self.space, settings.max_length, stage)
            rows, effects = np.flatnonzero(study.scores.overlapping), model.values
        if len(rows) > MOST_MODEL_ROWS:
            rows = np.sort(np.random.default_rng([study.roles.seed, 5]).choice(rows, MOST_MODEL_ROWS, replace=False))
        taste = shortlist.Taste.of(model.sharpness)
        stages = work.part(0.7, 0.85), work.part(0.85, 1)
        lists = [
            self._shortlist(model, taste, rows, sign, front, stage)
            for sign, stage in zip(settings.signs, stages, strict=False)
        ]
        return Proposal(list(dict.fromkeys(shortlist.interleaved(lists)))[: settings.max_subgroups], effects, taste)

    def _shortlist(
        self, model: Part, taste: shortlist.Taste, rows: np.ndarray, sign: int, front: list[Rule], work: Work
    ) -> list[Rule]:
        study, settings = self.study, self.settings
        weights = study.sample.weights[rows]
        gains = sign * (model.values[rows] - np.average(model.values[rows], weights=weights))
        gains /= np.abs(gains).max() or 1
        offers, rivals, most = front, [], settings.max_subgroups
        if not settings.lists_the_front:
            names = sorted(settings.columns or study.covariates, key=lambda name: -model.uses[name])
            per_arm = math.ceil(settings.min_per_arm * len(rows) / max(self.estimator.usable.sum(), 1))
            space = self._space(names[:MOST_MODEL_COLUMNS], rows, model.values, per_arm)
            # Where the model is simple it suggests few rules, and some from the front fill the list.
            offers = shortlist.propose(space, gains, weights, taste, settings.max_length, work)
            offers, rivals = offers + front[:: len(front) // FILLERS + 1], model.rivals.get(sign, [])
        members = np.array([study.covered(rule)[rows] for rule in offers + rivals]).reshape(-1, len(rows))
        chooser = shortlist.Chooser(offers + rivals, members, gains, weights, taste, self.allows)
        chooser.by_merit(min(most, shortlist.ALWAYS_LISTED) if rivals else most)
        chooser.in_order(range(len(offers), len(members)), most)
        return chooser.chosen

    def _space(self, names: Collection[str], rows: np.ndarray, guide: np.ndarray, least_per_arm: int) -> Space:
        sample = self.study.sample
        places = [place for place, name in enumerate(self.study.covariates) if name in names]
        codes = np.array([sample.binned.codes[place].take(rows) for place in places])
        least = math.ceil(self.settings.min_coverage * len(rows) - 1e-9)
        binned = Binned(tuple(sample.binned.bins[place] for place in places), codes)
        return Space(binned, sample.treated[rows], guide[rows], least, least_per_arm)

    def heterogeneity(self) -> Heterogeneity:
        """Fit the model of the effect, and test it on the held-out rows."""
        study, effects = self.study, np.zeros(len(self.study.sample))
        if self.space is not None:
            with one_blas_thread():
                effects = fit_effect_model(
                    study.sample, study.scores, self.rows, self.space, self.settings.max_length, Work()
                ).values
        return heterogeneity(self.estimator, effects)

    def allows(self, rule: Rule) -> bool:
        """Whether a rule covers enough of the whole table, and enough held-out rows in each arm."""
        covered, sample = self.study.coverage.rows(rule), self.study.sample
        if np.count_nonzero(covered) < self.settings.min_coverage * len(covered) - 1e-9:
            return False
        rows = self.estimator.usable & self.study.among_sample(covered)
        treated = np.count_nonzero(rows & sample.treated)
        enough_clusters = sample.clusters is None or np.count_nonzero(np.bincount(sample.clusters[rows])) >= 3
        return bool(min(treated, np.count_nonzero(rows) - treated) >= self.settings.min_per_arm and enough_clusters)

    def split(self, rule: Rule) -> tuple[Rule, Rule]:
        """The two parts of a rule whose effects differ most on the search rows, the higher one first."""
        sample, scores, whole = self.study.sample, self.study.scores, self.space
        places = np.flatnonzero(self.study.covered(rule)[self.rows])
        refusal = CausalPrismError(f'"{rule}" has too few rows in one arm to be split. Choose a wider rule.')
        if whole is None or not len(places):
            raise refusal
        rows, least = self.rows[places], self.settings.min_per_arm
        values, treated = scores.values[rows], sample.treated[rows]
        space = Space(Binned(whole.bins, whole.codes.take(places, axis=1)), treated, values, len(rows) // 10, least)
        weights = scores.precisions(sample, rows)
        conditions, (count, of_treated, inside, pull) = space.children(
            (), space.statistics(weights, weights * (values - np.average(values, weights=weights)))
        )
        rest, rest_treated = len(rows) - count, treated.sum() - of_treated
        possible = (
            ~space.two_sided[conditions]
            & (np.minimum(rest_treated, rest - rest_treated) >= least)
            & (rest >= space.least_rows)
        )
        if not possible.any():
            raise refusal
        best = int(conditions[possible][(pull / np.sqrt(inside * (weights.sum() - inside)))[possible].argmax()])
        bins, other = space.bins[space.column_of[best]], ~space.chosen(best)
        other[0] &= bool(sample.covariates[bins.column].hasnans)
        return rule & space.rule(joined((), best)), rule & Rule([bins.condition(other)])
