"""What the Pareto front trades off."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from causalprism_dash.data.kinds import as_yes_no, is_measurable
from causalprism_dash.effects.estimator import Estimator
from causalprism_dash.errors import CausalPrismError, require_choice, require_columns
from causalprism_dash.rules.conditions import as_numbers

Measure = Callable[[pd.DataFrame], float]
DEFAULT = ("effect", "variance_treated", "variance_control")
BUILT_IN = (*DEFAULT, "coverage")
MOST_OBJECTIVES = 6


@dataclass(frozen=True)
class Objective:
    """The mean or sum of a column, or a function of a rule's rows, to make high (``sign`` 1) or low (-1)."""

    source: str | Measure
    how: Literal["mean", "sum"]
    sign: int

    @property
    def name(self) -> str:
        """The heading of its column in the result."""
        if isinstance(self.source, str):
            return f"{self.how}_{self.source}"
        return "objective_" + getattr(self.source, "__name__", "").strip("<>")

    def values(self, table: pd.DataFrame) -> np.ndarray:
        """The column as numbers."""
        require_columns([self.source], table.columns)
        column = table[self.source]
        if not is_measurable(column):
            raise CausalPrismError(f'The objective "{self.source}" must hold numbers or yes/no. Choose another column.')
        answers = as_yes_no(column)
        return as_numbers(column) if answers is None else answers

    def measure(self, table: pd.DataFrame, rows: np.ndarray, weights: np.ndarray) -> float:
        """Its value on some rows of the table, given by position and with their weights."""
        if not isinstance(self.source, str):
            return float(self.source(table.take(rows)))
        values = self.values(table)[rows]
        total = np.nansum(weights * values)
        return float(total if self.how == "sum" else total / (weights[~np.isnan(values)].sum() or np.nan))


def maximize(source: str | Measure, how: Literal["mean", "sum"] = "mean") -> Objective:
    """An objective for ``mine``: a high mean or sum of a column, or a high value of a function of the rule's rows."""
    require_choice("how", how, ("mean", "sum"))
    return Objective(source, how, 1)


def minimize(source: str | Measure, how: Literal["mean", "sum"] = "mean") -> Objective:
    """An objective for ``mine``: a low mean or sum of a column, or a low value of a function of the rule's rows."""
    require_choice("how", how, ("mean", "sum"))
    return Objective(source, how, -1)


def read_objectives(given: Iterable[str | Objective | Measure] | str) -> tuple[str | Objective, ...]:
    """Built-in names stay as they are, and a bare function is maximised."""
    objectives = [given] if isinstance(given, str | Objective) or callable(given) else list(given)
    if not 1 <= len(objectives) <= MOST_OBJECTIVES:
        raise CausalPrismError(f"Give from 1 to {MOST_OBJECTIVES} objectives, not {len(objectives)}.")
    for objective in objectives:
        if not isinstance(objective, Objective) and not callable(objective) and objective not in BUILT_IN:
            raise CausalPrismError(
                f'"{objective}" is no objective. Use {", ".join(BUILT_IN)}, a function of the rows, or for a column '
                f'cp.minimize("{objective}") or cp.maximize("{objective}").'
            )
    return tuple(maximize(objective) if callable(objective) else objective for objective in objectives)


class Term(NamedTuple):
    """An objective as values to sum over a rule's rows, and a formula on the sums. Higher is better."""

    values: list[np.ndarray]
    formula: Callable[..., np.ndarray]


class Scorer:
    """Scores rules on the search ``rows`` of the sample. ``sign`` is the direction in which an effect is wanted."""

    def __init__(
        self,
        objectives: Iterable[str | Objective],
        table: pd.DataFrame,
        estimator: Estimator,
        rows: np.ndarray,
        sign: int,
    ) -> None:
        self.table, self.estimator, self.rows, self.sign = table, estimator, rows, sign
        self.functions = [each for each in objectives if isinstance(each, Objective) and callable(each.source)]
        self.terms = [self._term(objective) for objective in objectives if objective not in self.functions]
        self.values = [values[rows] for term in self.terms for values in term.values]

    def from_sums(self, sums: np.ndarray) -> np.ndarray:
        """One line for each summable objective, from the lines of sums that follow the two counts."""
        lines, start = np.empty((len(self.terms), sums.shape[1])), 2
        for line, term in zip(lines, self.terms, strict=True):
            line[:] = term.formula(*sums[start : start + len(term.values)])
            start += len(term.values)
        return lines

    def from_functions(self, places: np.ndarray) -> list[float]:
        """The other objectives, for some of the search rows."""
        sample, rows = self.estimator.sample, self.rows[places]
        return [
            each.sign * each.measure(self.table, sample.positions[rows], sample.weights[rows])
            for each in self.functions
        ]

    def _term(self, objective: str | Objective) -> Term:
        estimator, sample = self.estimator, self.estimator.sample
        if isinstance(objective, Objective):
            values = objective.sign * objective.values(self.table)[sample.positions]
            weighted, known = np.nan_to_num(sample.weights * values), sample.weights * ~np.isnan(values)
            if objective.how == "sum":
                return Term([weighted], lambda total: total)
            # A rule with no known value gets the worst one.
            worst = np.nanmin(values, initial=0)
            return Term(
                [weighted - worst * known, known], lambda total, count: worst + total / count.clip(1e-6 * known.mean())
            )
        if objective == "coverage":
            return Term([np.ones(len(sample))], lambda count: count)
        if objective == "effect":
            terms = estimator.terms.T * np.array([[self.sign], [1], [self.sign], [1]])
            if estimator.method == "dr":
                return Term([terms[0] - terms[2], terms[1]], np.divide)
            return Term(
                list(terms),
                lambda treated, of_treated, control, of_control: treated / of_treated - control / of_control,
            )
        weights = estimator.arm_weights * (sample.treated == (objective == "variance_treated"))
        outcome = sample.outcome - estimator.centre
        moments = [weights, weights * outcome, weights * outcome**2]
        return Term(moments, lambda count, total, square: (total / count) ** 2 - square / count)
