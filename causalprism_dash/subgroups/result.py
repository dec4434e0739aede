"""Mined subgroups, with honest estimates for them and for any rule made from them."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from causalprism_dash.effects.estimate import Estimate
from causalprism_dash.effects.estimator import Estimator
from causalprism_dash.effects.evidence.heterogeneity import Heterogeneity, heterogeneity
from causalprism_dash.effects.matching import Matching, match
from causalprism_dash.effects.responses import role_columns
from causalprism_dash.effects.roles import as_names
from causalprism_dash.errors import CausalPrismError, listing
from causalprism_dash.notebook import Displayed
from causalprism_dash.rules.rule import Rule, as_rules
from causalprism_dash.subgroups.mining import Miner
from causalprism_dash.subgroups.objectives import DEFAULT
from causalprism_dash.subgroups.settings import Settings
from causalprism_dash.subgroups.table import in_order, tabulate
from causalprism_dash.work import Work, one_blas_thread

if TYPE_CHECKING:
    from causalprism_dash.study import Study
    from causalprism_dash.subgroups.evidence.evidence import Evidence

ALL_AT_ONCE = 'The intervals hold for all listed subgroups at once. "Differs" compares with the other rows.'


@dataclass(frozen=True, eq=False, repr=False)
class Subgroups(Displayed):
    """What ``Study.mine`` found.

    ``table`` is the shortlist, best first. ``front`` holds the shortlist and the whole Pareto front. Effects come from
    rows that the search never saw, and each table's intervals hold for all of its rules at once. ``differs`` says that
    a rule's rows differ from the other rows, corrected in the same way.
    """

    miner: Miner
    table: pd.DataFrame
    front: pd.DataFrame
    rules: tuple[Rule, ...]
    modelled_effects: np.ndarray

    @property
    def study(self) -> Study:
        return self.miner.study

    @property
    def settings(self) -> Settings:
        return self.miner.settings

    @property
    def in_sample(self) -> bool:
        """True if the rules were estimated on the rows that they were found on."""
        return not self.settings.holdout

    @cached_property
    def front_rules(self) -> tuple[Rule, ...]:
        return tuple(map(Rule.parse, self.front["rule"]))

    @cached_property
    def overall(self) -> Estimate:
        """The effect on everyone. Nobody chose that group by its effect, so it uses all rows."""
        return self.estimator_for(Rule()).estimate()

    @cached_property
    def held_out(self) -> np.ndarray:
        """For each row of the table, whether the search never saw it and estimates use it."""
        return self.study.over_table(self.miner.estimator.usable, False)

    @property
    def headline(self) -> str:
        """What was found, in one sentence."""
        differing, listed = int(self.table["differs"].sum()), len(self.table)
        if not listed:
            cause = (
                "no rule met the limits on coverage and rows per arm"
                if self.study.covariates
                else "there are no covariates"
            )
            return f"No subgroup was found: {cause}."
        if self.in_sample:
            return f"{listed} subgroups were found and estimated in-sample, so their effects are overstated."
        if not differing:
            return "No subgroup clearly differs from the other rows: the overall effect is the best guide for everyone."
        verb = "differs" if differing == 1 else "differ"
        noun = "subgroup" if listed == 1 else "subgroups"
        return f"{differing} of {listed} {noun} {verb} from the other rows, on rows that the search never saw."

    @property
    def notes(self) -> list[str]:
        """The study's notes, and how the rules were estimated."""
        searched, estimated = len(self.miner.rows), int(self.miner.estimator.usable.sum())
        if self.in_sample:
            how = "In-sample: rules were found and estimated on the same rows, so the intervals do not hold."
        else:
            how = f"Rules were found on {searched:,} rows and estimated on {estimated:,} others."
        return [*self.study.notes, *([how] if len(self.table) else [])]

    def effect(self, rule: Rule | str | None = None) -> Estimate:
        """A rule's effect on the held-out rows, with the interval that ``assess`` gives it."""
        rule = Rule.of(rule)
        if not rule.conditions:
            return self.overall
        return self.miner.estimator.estimate(self.study.covered(rule), self.family(rule))

    def assess(self, rules: Iterable[Rule | str]) -> pd.DataFrame:
        """The columns of ``table`` for any rules, with no estimate for a rule that has too few rows.

        A rule that the search did not propose is ``exploratory``: it may have been written after a look at the
        estimates, which no interval can allow for. Such rules are corrected for the shortlist and for each other.
        """
        rules = as_rules(rules)
        exploratory = [bool(rule.conditions) and not self.proposed(rule) for rule in rules]
        families = [self.family(rule, sum(exploratory)) for rule in rules]
        table = tabulate(self.miner, rules, families, Work()).assign(exploratory=np.array(exploratory, dtype=bool))
        overall = self.overall.value, self.overall.low, self.overall.high, self.overall.rows
        everyone = np.array([not rule.conditions for rule in rules], dtype=bool)
        table.loc[everyone, ["effect", "low", "high", "rows_estimated"]] = overall
        return table

    def split(self, rule: Rule | str | None = None) -> tuple[Rule, Rule]:
        """Two rules that part this one where the effect differs most on the search rows, the higher one first."""
        return self.miner.split(Rule.of(rule))

    def match(self, rule: Rule | str | None = None, *, caliper: float | None = None) -> Matching:
        """Pair a rule's held-out rows on the propensity score. See ``Study.match``."""
        rule, study = Rule.of(rule), self.study
        covered = study.covered(rule) & self.estimator_for(rule).usable
        return match(study.sample, study.scores.propensity, covered, study.table.index, caliper, study.roles.seed)

    def evidence(self, rule: Rule | str | None = None, *, negative_control: str | None = None) -> Evidence:
        """Whether to believe a rule's effect, judged on the held-out rows. See ``Study.evidence``."""
        from causalprism_dash.subgroups.evidence.evidence import Evidence

        rule = Rule.of(rule)
        return Evidence(self.study, rule, self.estimator_for(rule), self.effect(rule), self, negative_control)

    @cached_property
    def heterogeneity(self) -> Heterogeneity:
        """One test of whether effects differ at all: the model that guided the search, tried on the held-out rows."""
        if self.in_sample or self.settings.estimator == "ipw":
            return self.study.heterogeneity
        return heterogeneity(self.miner.estimator, self.modelled_effects)

    def search_again(self, draws: int = 20, **work: Any) -> list[list[Rule]]:
        """``Study.search_again`` with this search's settings. ``work`` is ``progress``, ``cancel`` and ``executor``."""
        return self.study.search_again(draws, self.settings, **work)

    def on_outcomes(
        self, outcomes: Iterable[str] | str, rules: Iterable[Rule | str] | None = None, **work: Any
    ) -> pd.DataFrame:
        """The listed rules' effects on other outcomes or costs, on the same held-out rows: a row for each pair.

        For each outcome, the intervals hold for all the rules at once.
        """
        chosen, names, tables = self._chosen(rules), as_names(outcomes), []
        for outcome in names:
            if used := [name for name in role_columns(self.study.table, outcome) if name in self.study.covariates]:
                raise CausalPrismError(
                    f"{listing(used)} is a covariate of this study. If the treatment can change it, it distorts every "
                    "effect here: leave it out with exclude, and search again."
                )
        self.study.fit_siblings(names, self.study.work(**work))
        for outcome in names:
            other = self.study.sibling(outcome)
            held_out = other.among_sample(self.study.over_table(self.miner.held_out, False))
            miner = Miner(other, replace(self.settings, objectives=DEFAULT), held_out)
            table = tabulate(miner, chosen, [self.family(rule) for rule in chosen], Work())
            tables.append(table.assign(outcome=outcome, yes_no=other.sample.yes_no))
        columns = ["rule", "outcome", "effect", "low", "high", "differs", "rows_estimated", "yes_no"]
        return pd.concat(tables, ignore_index=True)[columns] if tables else pd.DataFrame(columns=columns)

    def evaluate(self, table: pd.DataFrame, rules: Iterable[Rule | str] | None = None, **work: Any) -> pd.DataFrame:
        """The listed rules on new data, such as a later period or another site, with models fitted on it afresh.

        It has the columns of ``table``, and the earlier estimates as ``effect_before``, ``low_before`` and
        ``high_before``. All new rows are used, since the search saw none of them. ``attrs["notes"]`` has the notes.
        """
        chosen, study = self._chosen(rules), self.study.with_table(table)
        study.fit(**work)
        miner = Miner(study, self.settings, np.ones(len(study.sample), dtype=bool))
        result = tabulate(miner, chosen, [len(chosen)] * len(chosen), Work())
        result = result.join(self.assess(chosen)[["effect", "low", "high"]].add_suffix("_before"))
        result.attrs["notes"] = study.notes
        return result

    def estimator_for(self, rule: Rule) -> Estimator:
        """The estimator of the held-out rows, or of all rows for the rule that covers everyone."""
        return (
            self.miner.estimator
            if rule.conditions
            else self.study.estimator(self.settings.target, self.settings.estimator)
        )

    def proposed(self, rule: Rule) -> bool:
        """Whether a rule was fixed before any held-out estimate was seen."""
        return rule in self.rules or rule in self._on_front

    def family(self, rule: Rule, added: int = 1) -> int:
        """How many intervals must hold together with this rule's."""
        if rule in self.rules:
            return len(self.rules)
        return len(self.front) if rule in self._on_front else len(self.rules) + max(added, 1)

    def state(self) -> tuple[dict[str, Any], pd.DataFrame]:
        """Plain values and a table, from which ``restore`` makes this result again."""
        tables = {name: getattr(self, name).astype(object) for name in ("table", "front")}
        stored = {name: table.where(table.notna(), None).to_dict("list") for name, table in tables.items()}
        rows = pd.DataFrame({"held_out": self.miner.held_out, "effect": self.modelled_effects})
        return json.loads(json.dumps({"settings": self.settings.to_dict(), **stored})), rows

    @classmethod
    def restore(cls, study: Study, stored: dict[str, Any], rows: pd.DataFrame) -> Subgroups:
        miner = Miner(study, Settings.from_dict(stored["settings"]), rows["held_out"].to_numpy())
        empty = tabulate(miner, [], [], Work())
        table, front = (pd.DataFrame(stored[name]) for name in ("table", "front"))
        table, front = (each.astype({name: empty.dtypes.get(name, float) for name in each}) for each in (table, front))
        return cls(miner, table, front, tuple(map(Rule.parse, table["rule"])), rows["effect"].to_numpy())

    def _chosen(self, rules: Iterable[Rule | str] | None) -> list[Rule]:
        return as_rules(self.rules if rules is None else rules)

    def __repr__(self) -> str:
        shown = self.table[["rule", "effect", "low", "high", "differs", "coverage"]]
        return "\n".join([self.headline, f"Overall effect: {self.overall}", *[shown.to_string()] * bool(len(shown))])

    @cached_property
    def _on_front(self) -> frozenset[Rule]:
        return frozenset(self.front_rules)


def mine(study: Study, settings: Settings, work: Work) -> Subgroups:
    """Search one part of the rows, and estimate on the other."""
    own = [Rule.parse(text) for text in settings.rules]
    miner = Miner.of(study, settings)
    for rule in own:
        miner.estimator.tally(study.covered(rule))
    with one_blas_thread():
        found = list(filter(miner.allows, miner.front(work.part(0, 0.4))))
        proposal = miner.propose(found, work.part(0.4, 0.85))
        rules = list(dict.fromkeys([*proposal.rules, *own]))
        table = tabulate(miner, rules, [len(rules)] * len(rules), work.part(0.85, 0.87))
        table = in_order(table, miner, rules, proposal)
        rules = [rules[place] for place in table.index]
        everything = list(dict.fromkeys([*rules, *found]))
        front = tabulate(miner, everything, [len(everything)] * len(everything), work.part(0.87, 1))
    work.step(1, "Done")
    return Subgroups(miner, table.reset_index(drop=True), front, tuple(rules), proposal.effects)
