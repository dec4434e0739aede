"""The evidence for one effect."""

from __future__ import annotations

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from causalprism_dash.effects.estimate import Estimate
from causalprism_dash.effects.estimator import Estimator, Tally
from causalprism_dash.effects.evidence import placebo, sensitivity
from causalprism_dash.effects.evidence.agreement import Agreement, agreement
from causalprism_dash.effects.evidence.heterogeneity import Heterogeneity
from causalprism_dash.effects.evidence.support import Support, support
from causalprism_dash.notebook import Displayed
from causalprism_dash.rules.rule import Rule
from causalprism_dash.subgroups.evidence import stability, verdict
from causalprism_dash.subgroups.evidence.verdict import Grade
from causalprism_dash.work import Cancel, Progress

if TYPE_CHECKING:
    from causalprism_dash.study import Study
    from causalprism_dash.subgroups.result import Subgroups


@dataclass(frozen=True, eq=False, repr=False)
class Evidence(Displayed):
    """Whether to believe one effect. Read ``verdict`` first; each part is worked out when it is first asked for.

    It comes from ``found.evidence(rule)``, on held-out rows, or from ``study.evidence(rule)``, on all rows.
    """

    study: Study
    rule: Rule
    estimator: Estimator
    estimate: Estimate
    found: Subgroups | None = None
    negative_control_outcome: str | None = None

    @property
    def verdict(self) -> str:
        """What the evidence shows, in a few plain sentences."""
        return verdict.verdict(self)

    @property
    def grade(self) -> Grade:
        """``"unclear"`` if the interval holds zero, ``"doubtful"`` if a check fails, and otherwise ``"holds up"``."""
        return verdict.grade(self)

    @cached_property
    def checks(self) -> pd.DataFrame:
        """One row for each check: its name, whether it ``passed``, and its ``finding`` in words."""
        return pd.DataFrame(verdict.checks(self), columns=list(verdict.Check._fields))

    @cached_property
    def support(self) -> Support:
        """Overlap and balance inside the subgroup, and the pull of its most influential rows."""
        return support(self.estimator, self._tally, self._covered)

    @cached_property
    def agreement(self) -> Agreement:
        """The naive difference, weighting, matching and the doubly robust estimate, on the same rows."""
        return agreement(self.estimator, self._covered, self.study.roles.seed)

    @cached_property
    def sensitivity(self) -> sensitivity.Sensitivity:
        """The robustness value, and ``bounds`` under a hidden confounder of any strength."""
        return sensitivity.sensitivity(self.estimator, self._tally)

    @cached_property
    def benchmarks(self) -> pd.DataFrame:
        """Each covariate's strength as a confounder in the whole study, and the bounds under a hidden one as strong."""
        strengths = self.study.covariate_strengths
        pairs = zip(strengths["outcome_share"], strengths["treatment_share"], strict=True)
        bounds = pd.DataFrame([self.sensitivity.bounds(*pair) for pair in pairs], columns=sensitivity.Bounds._fields)
        return strengths.join(bounds)

    @property
    def e_values(self) -> tuple[float, float] | None:
        """For a yes/no outcome, the E-value of the risk ratio, and that of its interval."""
        return self.estimate.risk_ratio and sensitivity.e_values(self.estimate.risk_ratio)

    @cached_property
    def placebo(self) -> placebo.Placebo:
        """The effects of fake treatments."""
        return placebo.placebo(self.estimator, self._tally, self.study.roles.seed)

    @cached_property
    def negative_control(self) -> Estimate | None:
        """The "effect" on an outcome that the treatment cannot change, if one was named. It should be near zero."""
        if self.negative_control_outcome is None:
            return None
        other = self.study.sibling(self.negative_control_outcome)
        same_rows = other.among_sample(self.study.over_table(self.estimator.usable & self._covered, False))
        return other.estimator("all").estimate(other.covered(self.rule) & same_rows)

    @property
    def heterogeneity(self) -> Heterogeneity:
        """One held-out test of whether effects differ at all, anywhere in the study."""
        return (self.found or self.study).heterogeneity

    @cached_property
    def conditions(self) -> pd.DataFrame:
        """What each condition of the rule contributes."""
        return stability.contributions(self.study, self.estimator, self.rule)

    def stability(
        self,
        draws: int = 20,
        *,
        progress: Progress | None = None,
        cancel: Cancel | None = None,
        executor: Executor | None = None,
    ) -> stability.Stability:
        """How often a search on a random half of the rows finds nearly the same rows. It runs ``draws`` searches."""
        shortlists = (self.found or self.study).search_again(draws, progress=progress, cancel=cancel, executor=executor)
        return stability.Stability.of(self.study, self.rule, shortlists)

    def __repr__(self) -> str:
        lines = (f"  {'ok' if passed else '!!'}  {name}: {finding}" for name, passed, finding in self.checks.to_numpy())
        return "\n".join([f"{self.rule}", self.verdict, *lines, verdict.UNTESTABLE])

    @cached_property
    def _covered(self) -> np.ndarray:
        return self.study.covered(self.rule)

    @cached_property
    def _tally(self) -> Tally:
        return self.estimator.tally(self._covered)
