"""A study: one table, one treatment and one outcome, and every question that can be asked of them."""

from __future__ import annotations

import json
import threading
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import asdict, replace
from functools import cached_property
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from causalprism_dash.effects.estimate import Estimate
from causalprism_dash.effects.estimator import Estimator, Method, Target
from causalprism_dash.effects.learners.given import require_learner
from causalprism_dash.effects.responses import role_columns
from causalprism_dash.effects.roles import Better, Roles, as_names
from causalprism_dash.effects.sample import Sample, draw_sample
from causalprism_dash.effects.scores import Scores, fit_scores
from causalprism_dash.errors import CausalPrismError, listing, require_choice
from causalprism_dash.notebook import Displayed
from causalprism_dash.rules.coverage import Coverage
from causalprism_dash.rules.rule import Rule, column_names
from causalprism_dash.subgroups.objectives import DEFAULT, Measure, Objective, read_objectives
from causalprism_dash.subgroups.settings import Direction, Search, Settings
from causalprism_dash.work import Cancel, Progress, Work

if TYPE_CHECKING:
    from causalprism_dash.effects.evidence.heterogeneity import Heterogeneity
    from causalprism_dash.effects.individual.result import IndividualEffects
    from causalprism_dash.effects.matching import Matching
    from causalprism_dash.graphs.graph import CausalGraph
    from causalprism_dash.subgroups.evidence.evidence import Evidence
    from causalprism_dash.subgroups.result import Subgroups

#: The share of a first search's progress bar that goes to fitting the scores.
FITTING = 0.65


class Study(Displayed):
    """The effect of a treatment on an outcome. Roles are checked at once, and models are fitted once, on first use.

    Args:
        table: One row for each person, customer or case.
        treatment: A column with two levels, or a rule such as ``"campaign > 2"``.
        outcome: A numeric or yes/no column, or a rule.
        covariates: The columns to adjust for and to make rules from. By default, all that have no other role.
        exclude: Columns to leave out. Name every column that was measured after the treatment.
        treated: The treated level or levels, where the column does not make that plain.
        control: The control level or levels. Rows at any other level are dropped.
        weights: A column of sample weights.
        cluster: A column that names groups of dependent rows. Folds, the split and the errors keep them whole.
        graph: A causal graph. Only columns that it shows to be safe become covariates.
        better: Whether a ``"higher"`` or a ``"lower"`` outcome is good.
        seed: Fixes every random choice.
        propensity: Known chances of treatment (a column, a number or one for each row), or a scikit-learn classifier.
        outcome_learner: A scikit-learn estimator, fitted once for each arm and fold.
        progress: Called with the share done and a few words.
        cancel: Like ``threading.Event``: once it is set, work stops with ``Cancelled``.
        executor: Runs the folds. By default they run on threads.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        treatment: str | Rule,
        outcome: str | Rule,
        *,
        covariates: Iterable[str] | None = None,
        exclude: Iterable[str] | str = (),
        treated: Any = None,
        control: Any = None,
        weights: str | None = None,
        cluster: str | None = None,
        graph: CausalGraph | str | None = None,
        better: Better = "higher",
        seed: int = 0,
        propensity: Any = None,
        outcome_learner: Any = None,
        progress: Progress | None = None,
        cancel: Cancel | None = None,
        executor: Executor | None = None,
    ) -> None:
        if not isinstance(table, pd.DataFrame):
            raise CausalPrismError(f"A study needs a DataFrame, not a {type(table).__name__}. Use cp.read_table.")
        require_choice("better", better, ("higher", "lower"))
        if not isinstance(seed, Integral) or not 0 <= seed < 2**32:
            raise CausalPrismError(f"The seed must be a whole number from 0 to {2**32 - 1:,}, not {seed}.")
        learnt = hasattr(propensity, "fit")
        self._learners: tuple[Any, Any] = (propensity if learnt else None, outcome_learner)
        for option, learner in zip(("propensity", "outcome_learner"), self._learners, strict=True):
            if learner is not None:
                require_learner(option, learner)
        simple = (
            propensity if isinstance(propensity, str) else float(propensity) if isinstance(propensity, Real) else None
        )
        self.table: pd.DataFrame = table.set_axis(column_names(table), axis=1)
        self.roles: Roles = Roles(
            treatment=str(treatment),
            outcome=str(outcome),
            covariates=None if covariates is None else as_names(covariates),
            exclude=as_names(exclude),
            treated=treated,
            control=control,
            weights=None if weights is None else str(weights),
            cluster=None if cluster is None else str(cluster),
            graph=graph if graph is None or isinstance(graph, str) else graph.to_dagitty(),
            better=better,
            seed=seed,
            propensity=simple,
        )
        one_each = None if propensity is None or learnt or simple is not None else np.asarray(propensity)
        self.sample: Sample = draw_sample(self.table, self.roles, one_each)
        self.coverage: Coverage = Coverage(self.table)
        self._renamed: list[str] = [
            new for old, new in zip(table.columns, self.table.columns, strict=True) if str(old) != new
        ]
        self._work: Work = Work(progress, cancel, executor)
        self.has_known_propensity: bool = propensity is not None and not learnt
        self._scores: Scores | None = None
        self._siblings: dict[str, Study] = {}
        self._estimators: dict[tuple[Target, Method], Estimator] = {}
        self._fitting: threading.Lock = threading.Lock()

    @cached_property
    def covariates(self) -> list[str]:
        return list(self.sample.covariates.columns)

    @property
    def scores(self) -> Scores:
        """The cross-fitted predictions and doubly robust scores of the sample's rows."""
        return self._fit(self._work)

    @property
    def notes(self) -> list[str]:
        """What was dropped, recoded or trimmed, in plain words."""
        notes, scores = list(self.sample.notes), self.scores
        if self._renamed:
            notes.append(f"Columns with a repeated name are now called {listing(self._renamed)}.")
        if trimmed := int(np.count_nonzero(~scores.overlapping)):
            kept = scores.propensity[scores.overlapping]
            notes.append(
                f"Overlap is poor, so {trimmed:,} rows ({trimmed / len(self.sample):.0%}) with almost no counterpart in "
                "the other arm are trimmed. Estimates speak only for rows whose chance of treatment is "
                f"{kept.min():.1%} to {kept.max():.1%}."
            )
        return notes

    def effect(self, rule: Rule | str | None = None, *, target: Target = "auto", estimator: Method = "dr") -> Estimate:
        """The effect on everyone, or on the rows of a rule that was chosen before looking at the data.

        Args:
            rule: For a mined rule use ``found.effect``, since on all rows its effect would be overstated.
            target: ``"all"``, ``"treated"``, ``"overlap"``, or ``"auto"``, which trims where overlap is poor.
            estimator: ``"dr"`` for doubly robust, or ``"ipw"`` for normalised inverse-probability weights.
        """
        return self.estimator(target, estimator).estimate(self.covered(rule))

    def variances(self, rule: Rule | str | None = None) -> tuple[float, float]:
        """The outcome's inverse-probability-weighted variance among a rule's treated rows, and among its controls."""
        estimator = self.estimator("all")
        return estimator.variances(estimator.tally(self.covered(rule)).rows)

    def match(self, rule: Rule | str | None = None, *, caliper: float | None = None) -> Matching:
        """Pair treated and control rows on the propensity score, closest first, using no row twice.

        ``caliper`` is the largest gap in propensity within a pair. By default it is 0.2 standard deviations.
        """
        from causalprism_dash.effects.matching import match

        return match(
            self.sample, self.scores.propensity, self.covered(rule), self.table.index, caliper, self.roles.seed
        )

    def mine(
        self,
        *,
        min_coverage: float = 0.05,
        max_length: int = 4,
        direction: Direction | None = None,
        max_subgroups: int = 20,
        min_per_arm: int = 10,
        objectives: Iterable[str | Objective | Measure] | None = None,
        columns: Iterable[str] | None = None,
        rules: Iterable[Rule | str] = (),
        search: Search | None = None,
        estimator: Method = "dr",
        holdout: float = 1 / 3,
        progress: Progress | None = None,
        cancel: Cancel | None = None,
        executor: Executor | None = None,
    ) -> Subgroups:
        """Find the subgroups that the treatment works best for.

        Args:
            min_coverage: The least share of the table that a rule covers.
            max_length: The most columns in a rule.
            direction: Look for a ``"higher"`` or ``"lower"`` effect, or ``"both"``. It follows ``better`` by default.
            max_subgroups: The most rules in the shortlist, besides your own.
            min_per_arm: The fewest treated rows, and control rows, in a rule: both in the search and held out.
            objectives: What the front trades off: ``"effect"``, ``"variance_treated"``, ``"variance_control"`` (the
                default three), ``"coverage"``, ``cp.minimize(...)``, ``cp.maximize(...)``, or a function to maximise.
            columns: The covariates that rules may use. The others are still adjusted for.
            rules: Your own rules, to list and to correct for beside the mined ones.
            search: ``"histogram"``, or pymoo's ``"nsga2"``, which is the default when an objective is a function.
            estimator: ``"dr"``, or the paper's ``"ipw"``.
            holdout: The share of rows kept from the search. With 0, results are in-sample and overstated.
            progress: As for the study.
            cancel: As for the study.
            executor: As for the study.
        """
        from causalprism_dash.subgroups.result import mine

        goals = read_objectives(DEFAULT if objectives is None else objectives)
        has_function = any(isinstance(goal, Objective) and callable(goal.source) for goal in goals)
        settings = Settings(
            min_coverage=min_coverage,
            max_length=max_length,
            direction=direction or self.roles.better,
            max_subgroups=max_subgroups,
            min_per_arm=min_per_arm,
            objectives=goals,
            columns=None if columns is None else as_names(columns),
            rules=tuple(str(Rule.of(rule)) for rule in ([rules] if isinstance(rules, str | Rule) else rules)),
            search=search or ("nsga2" if has_function else "histogram"),
            estimator=estimator,
            holdout=holdout,
        )
        work = self.work(progress, cancel, executor)
        fitting = FITTING if self._scores is None else 0
        self._fit(work.part(0, fitting))
        return mine(self, settings, work.part(fitting, 1))

    def individual_effects(
        self,
        learner: Any = "auto",
        *,
        progress: Progress | None = None,
        cancel: Cancel | None = None,
        executor: Executor | None = None,
        **options: Any,
    ) -> IndividualEffects:
        """Each row's own effect, by ``"auto"``, ``"cfrnet"`` or a scikit-learn regressor.

        ``options`` go to ``"cfrnet"``: ``balance`` (``"wasserstein"`` or ``"mmd"``), ``alpha``, ``shared``, ``heads``,
        ``decay``, ``learning_rate``, ``batch``, ``steps``, ``patience`` and ``validation``.
        """
        from causalprism_dash.effects.individual.fit import individual_effects

        work = self.work(progress, cancel, executor)
        fitting = FITTING / 2 if self._scores is None else 0
        self._fit(work.part(0, fitting))
        return individual_effects(self, learner, work.part(fitting, 1), **options)

    def evidence(self, rule: Rule | str | None = None, *, negative_control: str | None = None) -> Evidence:
        """Whether to believe the effect on everyone, or on a rule that was chosen before looking at the data.

        ``negative_control`` names an outcome that the treatment cannot change, such as last year's spending.
        """
        from causalprism_dash.subgroups.evidence.evidence import Evidence

        return Evidence(self, Rule.of(rule), self.estimator(), self.effect(rule), None, negative_control)

    @cached_property
    def heterogeneity(self) -> Heterogeneity:
        """One test of whether effects differ at all: a model of them is fitted on some rows and tried on the rest."""
        from causalprism_dash.subgroups.mining import Miner

        return Miner.of(self, Settings()).heterogeneity()

    @cached_property
    def covariate_strengths(self) -> pd.DataFrame:
        """How strong a confounder each covariate would be if it had not been measured."""
        from causalprism_dash.effects.evidence.sensitivity import covariate_strengths

        return covariate_strengths(self.sample, self.scores)

    def with_outcome(self, outcome: str, better: Better = "higher") -> Study:
        """The same treatment and rows with another outcome, which is then no covariate."""
        needed = role_columns(self.table, outcome)
        covariates = [name for name in self.covariates if name not in needed]
        # Propensities that were fitted on the new outcome would balance it away, so they are fitted again.
        reused = self.has_known_propensity or covariates == self.covariates
        propensity = self.over_table(self.scores.propensity, np.nan) if reused else self._learners[0]
        return self._like(self.table, outcome=outcome, better=better, covariates=covariates, propensity=propensity)

    def with_table(self, table: pd.DataFrame) -> Study:
        """The same roles, covariates and learners on other rows, such as a later period's."""
        propensity = self._learners[0] if self.roles.propensity is None else self.roles.propensity
        return self._like(table, covariates=self.covariates, propensity=propensity, outcome_learner=self._learners[1])

    def sibling(self, outcome: str) -> Study:
        """``with_outcome``, kept so that each outcome is fitted once."""
        if outcome not in self._siblings:
            self._siblings[outcome] = self.with_outcome(outcome)
        return self._siblings[outcome]

    def estimator(self, target: Target = "auto", method: Method = "dr") -> Estimator:
        """What makes the estimates on all rows."""
        if (target, method) not in self._estimators:
            self._estimators[target, method] = Estimator(self.sample, self.scores, target, method)
        return self._estimators[target, method]

    def covered(self, rule: Rule | str | None) -> np.ndarray:
        """Which rows of the sample a rule covers."""
        rule = Rule.of(rule)
        if caused := [name for name in rule.columns if name in self.sample.responses]:
            raise CausalPrismError(
                f"{listing(caused)} defines the treatment or the outcome, so rows chosen by it give no effect. "
                "Make the rule from columns that were known before the treatment."
            )
        return self.among_sample(self.coverage.rows(rule))

    def among_sample(self, values: np.ndarray) -> np.ndarray:
        """From one value for each row of the table to one for each row of the sample."""
        return values if len(values) == len(self.sample) else values[self.sample.positions]

    def over_table(self, values: np.ndarray, fill: float | bool) -> np.ndarray:
        """From one value for each row of the sample to one for each row of the table."""
        spread = np.full(len(self.table), fill)
        spread[self.sample.positions] = values
        return spread

    def work(self, progress: Progress | None, cancel: Cancel | None, executor: Executor | None) -> Work:
        """A call's own progress, cancel and executor, or else the study's."""
        given: dict[str, Any] = {"progress": progress, "cancel": cancel, "executor": executor}
        return replace(self._work, **{name: value for name, value in given.items() if value is not None})

    def state(self) -> tuple[dict[str, Any], pd.DataFrame]:
        """Plain values and the scores, from which ``restore`` makes this study again with no fitting."""
        stored: dict[str, Any] = {
            "roles": asdict(self.roles),
            "covariates": self.covariates,
            "notes": self.sample.notes,
        }
        stored["known_propensity"] = self.has_known_propensity
        return json.loads(json.dumps(stored, default=str)), self.scores.to_frame().assign(
            position=self.sample.positions
        )

    @classmethod
    def restore(cls, table: pd.DataFrame, stored: dict[str, Any], scores: pd.DataFrame) -> Study:
        roles = Roles(**stored["roles"])
        known = np.full(len(table), np.nan)
        known[scores["position"]] = scores["propensity"]
        # What was chosen then is given outright, so that the same rows and columns come back whatever chose them.
        settled = asdict(roles)
        settled.update(covariates=stored["covariates"], graph=None, propensity=known)
        study = cls(table, **settled)
        study.roles, study._scores = roles, Scores.from_frame(scores)
        study.has_known_propensity = stored["known_propensity"]
        study.sample = replace(study.sample, notes=tuple(stored["notes"]))
        return study

    def __getstate__(self) -> dict[str, Any]:
        """A lock and a caller's callbacks stay behind when a study goes to another process."""
        return vars(self) | {"_fitting": None, "_work": Work(), "_estimators": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _fitting=threading.Lock())

    def __repr__(self) -> str:
        treated = int(self.sample.treated.sum())
        return (
            f'Study of "{self.roles.treatment}" on "{self.roles.outcome}": {treated:,} treated and '
            f"{len(self.sample) - treated:,} control rows, {len(self.covariates)} covariates"
        )

    def _like(self, table: pd.DataFrame, **changes: Any) -> Study:
        arguments = asdict(self.roles)
        arguments.update(exclude=(), graph=None, **changes)
        return Study(table, **arguments)

    def _fit(self, work: Work) -> Scores:
        with self._fitting:
            if self._scores is None:
                self._scores = fit_scores(self.sample, self.roles.seed, work, *self._learners)
        return self._scores
