"""A study: one table, one treatment and one outcome, and every question that can be asked of them."""

from __future__ import annotations

from collections.abc import Iterable
from concurrent.futures import Executor
from functools import cached_property
from typing import TYPE_CHECKING, Any

from causalprism_dash.effects.comparison import Comparison
from causalprism_dash.effects.estimate import Estimate
from causalprism_dash.effects.estimator import Method, Target
from causalprism_dash.effects.roles import as_names
from causalprism_dash.notebook import Displayed
from causalprism_dash.rules.rule import Rule, as_rules
from causalprism_dash.subgroups.objectives import DEFAULT, Measure, Objective, read_objectives
from causalprism_dash.subgroups.settings import Direction, Search, Settings
from causalprism_dash.work import Cancel, Progress

if TYPE_CHECKING:
    from causalprism_dash.effects.evidence.heterogeneity import Heterogeneity
    from causalprism_dash.effects.individual.result import IndividualEffects
    from causalprism_dash.effects.matching import Matching
    from causalprism_dash.subgroups.evidence.evidence import Evidence
    from causalprism_dash.subgroups.result import Subgroups

#: The share of a first search's progress bar that goes to fitting the scores.
FITTING = 0.65


class Study(Comparison, Displayed):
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
            rules=tuple(map(str, as_rules(rules))),
            search=search or ("nsga2" if has_function else "histogram"),
            estimator=estimator,
            holdout=holdout,
        )
        return mine(self, settings, self.fit_within(self.work(progress, cancel, executor), FITTING))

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

        work = self.fit_within(self.work(progress, cancel, executor), FITTING / 2)
        return individual_effects(self, learner, work, **options)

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

    def search_again(
        self,
        draws: int = 20,
        settings: Settings | None = None,
        *,
        progress: Progress | None = None,
        cancel: Cancel | None = None,
        executor: Executor | None = None,
    ) -> list[list[Rule]]:
        """The shortlists of ``draws`` searches on random halves of the rows. They are kept, and serve every rule."""
        from causalprism_dash.subgroups.evidence.stability import search_again

        key = settings or Settings(direction="both"), draws
        if key not in self._searches:
            work = self.fit_within(self.work(progress, cancel, executor), 0.1)
            self._searches[key] = search_again(self, *key, work)
        return self._searches[key]
