"""Whether a rule is a stable find, and what each of its conditions adds."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from causalprism_dash.effects.estimator import Estimator, TooFewRows
from causalprism_dash.errors import CausalPrismError
from causalprism_dash.rules.rule import Rule
from causalprism_dash.subgroups.mining import Miner
from causalprism_dash.subgroups.settings import Settings
from causalprism_dash.work import Work, one_blas_thread

if TYPE_CHECKING:
    from causalprism_dash.study import Study

MOST_DRAWS = 1_000
#: Two rules find nearly the same rows if they share this much of what either covers.
NEARLY_THE_SAME = 0.6


@dataclass(frozen=True, eq=False)
class Stability:
    """For each search on resampled rows, the rule that came closest and how much of their rows the two share."""

    closest: tuple[Rule | None, ...]
    overlaps: np.ndarray

    @property
    def share(self) -> float:
        """How often a search found nearly the same rows."""
        return float(np.mean(self.overlaps >= NEARLY_THE_SAME))

    @classmethod
    def of(cls, study: Study, rule: Rule, shortlists: Sequence[Sequence[Rule]]) -> Stability:
        rows = study.covered(rule)
        closest, overlaps = [], []
        for rules in shortlists:
            shared = {
                other: np.sum(rows & (covered := study.covered(other))) / np.sum(rows | covered) for other in rules
            }
            closest.append(max(shared, key=shared.__getitem__, default=None))
            overlaps.append(max(shared.values(), default=0.0))
        return cls(tuple(closest), np.array(overlaps))


def search_again(study: Study, settings: Settings, draws: int, work: Work) -> list[list[Rule]]:
    """The shortlists of searches on random halves of the rows.

    Drawing with replacement would repeat rows, and so make luck look like evidence.
    """
    if not 1 <= draws <= MOST_DRAWS:
        raise CausalPrismError(f"draws must be from 1 to {MOST_DRAWS:,}, not {draws}.")
    search = partial(_search_a_half, study, replace(settings, holdout=0.5), work.within_map())
    with one_blas_thread():
        return work.map(search, range(draws), "Searching resampled rows")


def contributions(study: Study, estimator: Estimator, rule: Rule) -> pd.DataFrame:
    """For each condition: the rule without it, and how the rule's rows differ from those that it alone keeps out."""
    covered, rows = study.covered(rule), []
    for condition in rule.conditions:
        rest = Rule(other for other in rule.conditions if other != condition)
        wider = study.covered(rest)
        row = {"condition": str(Rule([condition])), "coverage_without": study.coverage.rows(rest).mean()}
        row["effect_without"] = estimator.estimate(wider).value
        within = estimator.restricted(wider)
        with suppress(TooFewRows):
            gap, margin = within.contrast(within.tally(covered))
            row |= {"gap": gap, "low": gap - margin, "high": gap + margin} if np.isfinite(margin) else {}
        rows.append(row)
    return pd.DataFrame(rows, columns=["condition", "coverage_without", "effect_without", "gap", "low", "high"])


def _search_a_half(study: Study, settings: Settings, work: Work, draw: int) -> list[Rule]:
    miner = Miner.of(study, settings, draw + 1)
    with one_blas_thread():
        return miner.propose(miner.front(work) if settings.lists_the_front else [], work).rules
