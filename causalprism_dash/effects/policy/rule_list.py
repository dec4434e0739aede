"""A few rules that do nearly what a policy does, for use without a model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from causalprism_dash.effects.binning import Binned, Ranges
from causalprism_dash.effects.policy.knapsack import ROUNDING
from causalprism_dash.effects.policy.stakes import Stakes
from causalprism_dash.rules.rule import Rule

MOST_COLUMNS = 8
#: A condition names at most this many levels, so that the list stays short.
MOST_LEVELS = 6
BEAM = 4
#: Each condition must add this share of the policy's gain.
WORTH = 0.01
MOST_ROWS = 20_000


@dataclass(frozen=True, eq=False, repr=False)
class RuleList:
    """Treat whoever meets any of the ``rules``. They keep to the budget, but may take in cases that are harmed.

    Attributes:
        table: For each rule, the ``cases`` that no earlier rule covers, with their ``spend`` and predicted ``gain``.
        treat: Whom the list treats.
        loss: The share of the policy's predicted gain that the list gives up.
        agreement: The share of cases on which list and policy agree.
        harmed: How many of the treated have a negative predicted benefit.
    """

    rules: tuple[Rule, ...]
    table: pd.DataFrame
    treat: np.ndarray
    loss: float
    agreement: float
    harmed: int

    def covers(self, table: pd.DataFrame) -> np.ndarray:
        """Which rows of any table the list would treat."""
        return np.any([np.zeros(len(table), bool), *(rule.covers(table) for rule in self.rules)], axis=0)

    @property
    def verdict(self) -> str:
        if not self.rules:
            return "No short rule gains anything within this budget."
        harm = f" It treats {self.harmed:,} cases with a negative predicted benefit." if self.harmed else ""
        return (
            f"The list gives up {self.loss:.0%} of the policy's predicted gain, and agrees with it on "
            f"{self.agreement:.0%} of cases.{harm}"
        )

    def __repr__(self) -> str:
        return "\n".join([*(f"Treat if {rule}" for rule in self.rules), self.verdict])


#: A rule as the codes that it allows in each of its columns.
Draft = dict[int, np.ndarray]


class Option(NamedTuple):
    """A rule in the making, with the new rows that it covers and their net value."""

    value: float
    rows: np.ndarray
    allowed: Draft


def rule_list(stakes: Stakes, treat: np.ndarray, budget: float, max_rules: int, max_length: int) -> RuleList:
    study = stakes.require_effects("A rule list").study
    table, benefit, cost = study.table, stakes.benefit, stakes.cost
    columns = list(dict.fromkeys([*study.covariates, *filter(None, [stakes.cost_column])]))
    some = np.random.default_rng([study.roles.seed, 7]).permutation(len(table))[:MOST_ROWS]
    binned = _telling(Binned.of(table[columns].iloc[some]), treat[some])
    # On a sample, a margin keeps the rules within the budget of the whole table.
    room = budget * (1 if len(some) == len(table) else 0.97 * len(some) / len(table))
    least = WORTH * (benefit[some] @ treat[some]) / 2
    lists = []
    for prices in _prices(stakes, treat, max_rules):
        searches = [
            Search(binned, benefit[some] - price * cost[some], cost[some], max_length, least) for price in prices
        ]
        drafts: list[Draft] = []
        for search in searches:
            drafts += search.next_rule(drafts, room)
        for _ in range(len(drafts)):
            drafts = drafts[1:] + searches[-1].next_rule(drafts[1:], room)
        rules = [Rule(binned.bins[column].condition(codes) for column, codes in draft.items()) for draft in drafts]
        lists.append(_described(rules, stakes, table, treat, budget))
    return min(lists, key=lambda found: found.loss + WORTH * sum(rule.length for rule in found.rules))


def _prices(stakes: Stakes, treat: np.ndarray, rules: int) -> list[np.ndarray]:
    """Some ways to price a unit of cost for each rule in turn. A high price at first asks for a narrow, rich rule."""
    paid = (stakes.benefit > 0) & (stakes.cost > 0)
    ratios = stakes.benefit[paid] / stakes.cost[paid]
    if not treat[paid].any():
        return [np.zeros(rules)]
    falling = np.quantile(ratios[treat[paid]], np.linspace(0.02, 0.6, rules))[::-1]
    margin = 0.0 if treat[paid].all() else falling[-1]
    return [falling, np.full(rules, margin), np.full(rules, 0.6 * margin), np.append(falling[1:], 0.6 * margin)]


def _telling(binned: Binned, treat: np.ndarray) -> Binned:
    """The columns whose values say most about whom the policy treats."""
    centred = treat - treat.mean()
    strength = [
        np.sum(np.bincount(codes, centred) ** 2 / np.bincount(codes).clip(min=1)) - centred.var() * bins.size
        for bins, codes in zip(binned.bins, binned.codes, strict=True)
    ]
    best = np.argsort(strength)[::-1][:MOST_COLUMNS]
    return Binned(tuple(binned.bins[column] for column in best), binned.codes[best])


@dataclass(frozen=True, eq=False)
class Search:
    """``net`` is each row's benefit less the price of its cost, and ``least`` what a condition has to add."""

    binned: Binned
    net: np.ndarray
    cost: np.ndarray
    max_length: int
    least: float

    def next_rule(self, drafts: list[Draft], room: float) -> list[Draft]:
        """The best rule to add to these, if any pays. One that costs too much may still be narrowed until it fits."""
        covered = np.zeros(len(self.net), dtype=bool)
        for draft in drafts:
            covered |= np.all([codes[self.binned.codes[column]] for column, codes in draft.items()], axis=0)
        rows, room = np.flatnonzero(~covered), room - self.cost[covered].sum()
        beam = [Option(self.net[rows].sum(), rows, {})]
        fitting = beam[:1] if self.cost[rows].sum() <= room else []
        for _ in range(self.max_length):
            options = [narrower for option in beam for narrower in self._narrowed(option, room)]
            options = sorted({option.value: option for option in options}.values(), key=lambda option: -option.value)
            fitting += [option for option in options if self.cost[option.rows].sum() <= room][:1]
            beam = options[:BEAM]
        best = max(fitting, key=self._worth, default=None)
        return [best.allowed] if best is not None and self._worth(best) > 0 else []

    def _worth(self, option: Option) -> float:
        return option.value - self.least * len(option.allowed)

    def _narrowed(self, draft: Option, room: float) -> list[Option]:
        """For each unused column, its best condition and its best one that fits."""
        options = []
        net, cost = self.net[draft.rows], self.cost[draft.rows]
        for column, bins in enumerate(self.binned.bins):
            if column in draft.allowed or not len(draft.rows):
                continue
            codes = self.binned.codes[column, draft.rows]
            nets, costs, counts = (np.bincount(codes, values, bins.size) for values in (net, cost, None))
            choices = _runs(bins.size, counts[0] > 0) if isinstance(bins, Ranges) else _best_levels(nets, counts)
            choices = choices[(choices @ counts > 0) & (choices @ counts < len(codes))]
            values = choices @ nets
            picks = (
                {values.argmax(), np.where(choices @ costs <= room, values, -np.inf).argmax()} if len(values) else ()
            )
            for pick in picks:
                options.append(
                    Option(values[pick], draft.rows[choices[pick][codes]], draft.allowed | {column: choices[pick]})
                )
        return options


def _runs(size: int, missing: bool) -> np.ndarray:
    """Every threshold in both directions, with and without the missing."""
    up_to = np.tri(size, dtype=bool)
    runs = np.vstack([up_to, ~up_to]) & (np.arange(size) > 0)
    return np.vstack([runs, runs | (np.arange(size) == 0)]) if missing else runs


def _best_levels(nets: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """A few of the best levels, or all but a few of the worst."""
    return np.vstack([_leading(nets, counts), ~_leading(-nets, counts)])


def _leading(nets: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Of the levels that bring most, the richest, the two richest, and so on. The last code pools unnamed levels."""
    present = np.flatnonzero(counts[:-1])
    named = present[np.argsort(-nets[present], kind="stable")[:MOST_LEVELS]]
    choices = np.zeros((len(named), len(nets)), dtype=bool)
    choices[:, named[np.argsort(-nets[named] / counts[named], kind="stable")]] = np.tri(len(named), dtype=bool)
    return choices


def _described(rules: list[Rule], stakes: Stakes, table: pd.DataFrame, treat: np.ndarray, budget: float) -> RuleList:
    """The rules that fit the budget on the whole table, and what they give."""
    rules = sorted(rules, key=lambda rule: -(stakes.benefit @ rule.covers(table)))
    covered, kept, records = np.zeros(len(table), bool), [], []
    for rule in rules:
        new = rule.covers(table) & ~covered
        if new.any() and stakes.cost @ (covered | new) <= budget * (1 + ROUNDING):
            covered |= new
            kept.append(rule)
            records.append((str(rule), int(new.sum()), stakes.cost @ new, stakes.benefit @ new))
    best = stakes.benefit @ treat
    return RuleList(
        tuple(kept),
        pd.DataFrame(records, columns=["rule", "cases", "spend", "gain"]),
        covered,
        float(max(1 - stakes.benefit @ covered / best, 0)) if best else 0.0,
        float(np.mean(covered == treat)),
        int(np.sum(covered & (stakes.benefit < 0))),
    )
