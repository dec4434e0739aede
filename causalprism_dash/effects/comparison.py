"""Two arms of a table with their roles and scores: what every question of a study starts from."""

from __future__ import annotations

import json
import threading
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import asdict, replace
from functools import cached_property, partial
from numbers import Real
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from causalprism_dash.data.kinds import is_measurable
from causalprism_dash.data.names import column_names
from causalprism_dash.effects.estimator import Estimator, Method, Target
from causalprism_dash.effects.learners.given import require_learner
from causalprism_dash.effects.responses import role_columns
from causalprism_dash.effects.roles import Better, Roles, as_names
from causalprism_dash.effects.sample import Sample, draw_sample
from causalprism_dash.effects.scores import Scores, fit_scores
from causalprism_dash.errors import CausalPrismError, listing, require_choice, require_seed
from causalprism_dash.rules.coverage import Coverage
from causalprism_dash.rules.rule import Rule
from causalprism_dash.work import Cancel, Progress, Work

if TYPE_CHECKING:
    from causalprism_dash.graphs.graph import CausalGraph


class Comparison:
    """Checks the roles at once, and fits the scores once, on first use. ``Study`` describes the arguments."""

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
        require_seed(seed)
        learnt = hasattr(propensity, "fit")
        self._learners: tuple[Any, Any] = (propensity if learnt else None, outcome_learner)
        for option, learner in zip(("propensity", "outcome_learner"), self._learners, strict=True):
            if learner is not None:
                require_learner(option, learner)
        # Of the forms that a propensity takes, only a column's name and a number can be kept among the roles.
        simple = float(propensity) if isinstance(propensity, Real) else propensity
        simple = simple if isinstance(simple, str | float) else None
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
        own = {"propensity": propensity if simple is None else None, "outcome_learner": outcome_learner}
        #: The arguments that were arrays or learners, and so are not among the roles.
        self.own_objects: list[str] = [name for name, value in own.items() if value is not None]
        self._scores: Scores | None = None
        self._searches: dict[Any, Any] = {}
        self._siblings: dict[str, Self] = {}
        self._estimators: dict[tuple[Target, Method], Estimator] = {}
        self._fitting: threading.Lock = threading.Lock()

    @cached_property
    def covariates(self) -> list[str]:
        return list(self.sample.covariates.columns)

    @cached_property
    def measurable_columns(self) -> list[str]:
        """The columns with no role, or only that of a covariate, on which an effect could be estimated."""
        taken = (*self.sample.responses, self.roles.weights, self.roles.cluster, self.roles.propensity)
        return [name for name, column in self.table.items() if name not in taken and is_measurable(column)]

    @property
    def scores(self) -> Scores:
        """The cross-fitted predictions and doubly robust scores of the sample's rows."""
        return self.fit()

    def fit(
        self, *, progress: Progress | None = None, cancel: Cancel | None = None, executor: Executor | None = None
    ) -> Scores:
        """Compute the scores now, if that has not been done."""
        with self._fitting:
            if self._scores is None:
                work = self.work(progress, cancel, executor)
                self._scores = fit_scores(self.sample, self.roles.seed, work, *self._learners)
        return self._scores

    def fit_within(self, work: Work, share: float) -> Work:
        """Compute the scores, if need be, in the first ``share`` of some work, and give the rest of that work."""
        share = share if self._scores is None else 0
        self.fit(**work.part(0, share).options)
        return work.part(share, 1)

    @property
    def notes(self) -> list[str]:
        """What was dropped, recoded or trimmed, in plain words."""
        notes, scores = list(self.sample.notes), self.scores
        if self._renamed:
            notes.append(f"Columns with a repeated name are now called {listing(self._renamed)}.")
        if trimmed := int(np.count_nonzero(~scores.overlapping)):
            kept = scores.propensity[scores.overlapping]
            notes.append(
                f"Overlap is poor, so {trimmed:,} rows ({trimmed / len(self.sample):.0%}) with almost no counterpart "
                "in the other arm are trimmed. Estimates speak only for rows whose chance of treatment is "
                f"{kept.min():.1%} to {kept.max():.1%}."
            )
        return notes

    @cached_property
    def covariate_strengths(self) -> pd.DataFrame:
        """How strong a confounder each covariate would be if it had not been measured."""
        from causalprism_dash.effects.evidence.sensitivity import covariate_strengths

        return covariate_strengths(self.sample, self.scores)

    def with_outcome(self, outcome: str, better: Better = "higher") -> Self:
        """The same treatment and rows with another outcome, which is then no covariate."""
        needed = role_columns(self.table, outcome)
        covariates = [name for name in self.covariates if name not in needed]
        # Propensities that were fitted on the new outcome would balance it away, so they are fitted again.
        reused = self.has_known_propensity or covariates == self.covariates
        propensity = self.over_table(self.scores.propensity, np.nan) if reused else self._learners[0]
        return self._like(self.table, outcome=outcome, better=better, covariates=covariates, propensity=propensity)

    def with_table(self, table: pd.DataFrame) -> Self:
        """The same roles, covariates and learners on other rows, such as a later period's."""
        propensity = self._learners[0] if self.roles.propensity is None else self.roles.propensity
        return self._like(table, covariates=self.covariates, propensity=propensity, outcome_learner=self._learners[1])

    def sibling(self, outcome: str) -> Self:
        """``with_outcome``, kept so that each outcome is fitted once."""
        if outcome not in self._siblings:
            self._siblings[outcome] = self.with_outcome(outcome)
        return self._siblings[outcome]

    def fit_siblings(self, outcomes: Iterable[str], work: Work) -> None:
        """Fit several outcomes side by side, or one with its folds side by side."""
        waiting = [other for other in map(self.sibling, dict.fromkeys(outcomes)) if other._scores is None]
        if len(waiting) == 1:
            waiting[0].fit_within(work, 1)
            return
        tasks = [(other.sample, other._learners) for other in waiting]
        fitted = work.map(partial(_fit, self.roles.seed, work.within_map()), tasks, "Modelling the other outcomes")
        for other, scores in zip(waiting, fitted, strict=True):
            other._scores = scores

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

    def work(
        self, progress: Progress | None = None, cancel: Cancel | None = None, executor: Executor | None = None
    ) -> Work:
        """A call's own progress, cancel and executor, or else the study's."""
        given: dict[str, Any] = {"progress": progress, "cancel": cancel, "executor": executor}
        return replace(self._work, **{name: value for name, value in given.items() if value is not None})

    def state(self) -> tuple[dict[str, Any], pd.DataFrame]:
        """Plain values and the scores, from which ``restore`` makes this study again with no fitting."""
        stored = {
            "roles": asdict(self.roles),
            "covariates": self.covariates,
            "notes": self.sample.notes,
            "known_propensity": self.has_known_propensity,
            "own_objects": self.own_objects,
        }
        scores = self.scores.to_frame().assign(position=self.sample.positions)
        return json.loads(json.dumps(stored, default=str)), scores

    @classmethod
    def restore(cls, table: pd.DataFrame, stored: dict[str, Any], scores: pd.DataFrame) -> Self:
        roles = Roles(**stored["roles"])
        known = np.full(len(table), np.nan)
        known[scores["position"]] = scores["propensity"]
        # What was chosen then is given outright, so that the same rows and columns come back whatever chose them.
        settled = asdict(roles)
        settled.update(covariates=stored["covariates"], graph=None, propensity=known)
        study = cls(table, **settled)
        study.roles, study._scores = roles, Scores.from_frame(scores)
        study.has_known_propensity, study.own_objects = stored["known_propensity"], stored["own_objects"]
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

    def _like(self, table: pd.DataFrame, **changes: Any) -> Self:
        arguments = asdict(self.roles)
        arguments.update(exclude=(), graph=None, **changes)
        return type(self)(table, **arguments)


def _fit(seed: int, work: Work, task: tuple[Sample, tuple[Any, Any]]) -> Scores:
    sample, learners = task
    return fit_scores(sample, seed, work, *learners)
