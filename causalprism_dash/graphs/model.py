"""A graph fitted to a table, and the questions that it answers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd

from causalprism_dash.effects.estimate import Estimate
from causalprism_dash.errors import CausalPrismError, require_columns, require_seed
from causalprism_dash.graphs import checks, questions
from causalprism_dash.graphs.accuracy import Holdout
from causalprism_dash.graphs.equations import Equation
from causalprism_dash.graphs.fitting import coefficient_table, fit_equations
from causalprism_dash.graphs.graph import CausalGraph, Edge
from causalprism_dash.graphs.paths import Paths, fit_paths
from causalprism_dash.graphs.profiles import Changes, Profile, require_variables
from causalprism_dash.graphs.publication import DISCLAIMER, MOST_TITLE_CHARACTERS, Publication
from causalprism_dash.graphs.realism import Realism
from causalprism_dash.graphs.variables import Observations, observe, with_text_names
from causalprism_dash.notebook import Displayed


def fit_model(graph: CausalGraph, table: pd.DataFrame, outcome: str, *, seed: int = 0) -> CausalModel:
    """Fit an equation to each variable of ``graph``: linear for a number, logistic for a yes/no or a category.

    Rows that lack a variable are left out, and counted in ``notes``. An undirected edge gets an assumed direction,
    which ``assumed`` and ``notes`` name: direct it yourself before you rely on an answer that passes through it.
    """
    if not isinstance(graph, CausalGraph):
        raise CausalPrismError(f"Give a CausalGraph, not {type(graph).__name__}: cp.CausalGraph([(cause, effect)]).")
    require_seed(seed)
    table, outcome = with_text_names(table), str(outcome)
    require_columns([outcome], table.columns)
    graph.require(outcome)
    data = observe(table, graph.nodes)
    if data.variables[outcome].width > 1:
        raise CausalPrismError(
            f'The outcome "{outcome}" has {len(data.variables[outcome].levels)} levels. Choose a number or a yes/no, '
            "or add a column that says whether a row has the level that matters."
        )
    return CausalModel.of(graph, table, Holdout(data, outcome, int(seed)))


@dataclass(frozen=True, eq=False, repr=False)
class CausalModel(Displayed):
    """A structural causal model, from ``fit_model``.

    A profile is a row of the table, or a mapping of some variables. What it lacks is predicted from its parents.
    """

    #: The graph as it was given, and the same with a direction for every edge.
    given_graph: CausalGraph
    graph: CausalGraph
    table: pd.DataFrame
    holdout: Holdout
    paths: Paths
    equations: Mapping[str, Equation]

    @classmethod
    def of(cls, graph: CausalGraph, table: pd.DataFrame, holdout: Holdout) -> CausalModel:
        """Fit to rows that are already encoded and split."""
        directed = graph.direct_rest(holdout.outcome)
        paths = fit_paths(directed, holdout.data)
        return cls(graph, directed, table, holdout, paths, fit_equations(directed, holdout.data, paths, holdout.seed))

    def refit(self, graph: CausalGraph) -> CausalModel:
        """The model of another graph on the same table. With the same variables, it reuses what no edge affects."""
        if graph.nodes != self.graph.nodes:
            return fit_model(graph, self.table, self.outcome, seed=self.seed)
        return CausalModel.of(graph, self.table, self.holdout)

    @property
    def outcome(self) -> str:
        """The variable that questions are about."""
        return self.holdout.outcome

    @property
    def seed(self) -> int:
        """What fixes the held-out rows, the draws behind intervals and the realism mixture."""
        return self.holdout.seed

    @property
    def data(self) -> Observations:
        """The fitted rows, as numbers."""
        return self.holdout.data

    @property
    def rows(self) -> int:
        """How many rows the fit used."""
        return self.data.rows

    @property
    def missing(self) -> Mapping[str, int]:
        """For each variable, how many of the table's rows lack it."""
        return MappingProxyType(self.data.missing)

    @property
    def assumed(self) -> tuple[Edge, ...]:
        """The edges that came undirected, in the direction that the fit assumed."""
        return tuple(sorted(set(self.graph.edges) - set(self.given_graph.edges)))

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out or assumed, in plain words."""
        notes = list(self.data.notes)
        if self.assumed:
            edges = ", ".join(f"{cause} → {effect}" for cause, effect in self.assumed)
            notes.append(f"The direction of these edges is assumed, and answers may depend on it: {edges}.")
        if not self.graph.parents(self.outcome):
            notes.append(f'No edge leads to "{self.outcome}", so no change moves it.')
        for name, equation in self.equations.items():
            if equation.link == "risk":
                notes.append(f'"{name}" has a hidden cause, so its equation is linear in the probability.')
        return tuple(notes)

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        """Each edge's slope with its 95% interval. ``scale`` says whether it is in the effect's units or log-odds."""
        return coefficient_table(self.equations, self.data)

    @cached_property
    def total_effects(self) -> pd.DataFrame:
        """What one more unit of each cause does to the outcome along all paths, averaged over the rows."""
        return questions.total_effects(self)

    @cached_property
    def fit_indices(self) -> Mapping[str, float]:
        """chi2, df, cfi, tli, gfi, agfi, rmsea and srmr of the linear model."""
        return checks.fit_indices(self.graph, self.data, self.paths)

    @cached_property
    def independencies(self) -> pd.DataFrame:
        """Each independency that the graph implies, and whether the data reject it after Holm's correction."""
        return checks.independencies(self.graph, self.data)

    @cached_property
    def accuracy(self) -> pd.DataFrame:
        """Scores on a held-out quarter of the rows: the outcome's equation, and boosted trees on every variable."""
        return self.holdout.scores(self._predictions)

    @cached_property
    def calibration(self) -> pd.DataFrame:
        """Predicted against observed outcomes, in groups of held-out rows."""
        return self.holdout.calibration(self._predictions)

    @cached_property
    def density(self) -> Realism:
        """The Gaussian mixture behind ``realism``."""
        return Realism.fit(self.data, self.seed)

    @cached_property
    def _predictions(self) -> dict[str, np.ndarray]:
        return self.holdout.predictions(self.graph)

    def what_if(self, profile: Profile | pd.DataFrame, changes: Changes | None = None) -> pd.Series | pd.DataFrame:
        """Every variable after ``changes``, for one profile or for each row of a table.

        A row keeps its own residuals, so only the effects of a changed variable move. A yes/no comes back as a
        probability given its observed value. A change is a value, or a function of the current numbers.
        """
        return questions.what_if(self, profile, changes or {})

    def effect(
        self, changes: Changes, profile: Profile | pd.DataFrame | None = None, *, against: Changes | None = None
    ) -> Estimate:
        """How far ``changes`` move the outcome, with a 95% interval: for a profile, a table, or all fitted rows.

        ``mean_treated`` is the outcome with the changes, and ``mean_control`` with those ``against`` them, or none.
        The interval covers sampling error, and takes the graph as true.
        """
        return questions.effect(self, changes, profile, against or {})

    def reach(
        self,
        profile: Profile,
        target: float,
        may_change: Iterable[str] | None = None,
        *,
        locked: Iterable[str] = (),
        bounds: Mapping[str, tuple[float | None, float | None]] | None = None,
        changes: Changes | None = None,
    ) -> dict[str, float | str]:
        """The fewest, then the smallest, changes that take the outcome to ``target``. An error says if none does.

        A ``locked`` variable is never set, though it follows its causes. ``bounds`` default to the data's range.
        ``changes`` are already in force. A switch of level may pass the target; numbers stop on it.
        """
        return questions.reach(self, profile, target, may_change, locked, bounds or {}, changes or {})

    def realism(self, profile: Profile, changes: Changes | None = None) -> float:
        """The share of the rows that are less typical than the profile: 0 for a far outlier, 1 at the centre."""
        return self.density.of(questions.expected_values(self, profile, changes or {})).item()

    def compare(
        self, one: Profile, other: Profile, changes: Changes | None = None, other_changes: Changes | None = None
    ) -> pd.Series:
        """Split ``other``'s outcome minus ``one``'s among the variables, exactly.

        Each variable answers for what its own parents do not explain, so the outcome's entry is the unexplained part.
        """
        return questions.compare(self, (one, changes or {}), (other, other_changes or {}))

    def publish(
        self,
        title: str | None = None,
        disclaimer: str = DISCLAIMER,
        *,
        show_rows: bool = False,
        locked: Iterable[str] = (),
    ) -> Publication:
        """The model for a ``WhatIfPanel`` that others will use. No row leaves the server unless ``show_rows`` is set.

        ``locked`` variables, such as age, start locked in the search for a target.
        """
        names = tuple(require_variables(locked, self.data.variables))
        return Publication(
            self, title or f"What would change {self.outcome}?"[:MOST_TITLE_CHARACTERS], disclaimer, show_rows, names
        )

    def state(self) -> dict[str, Any]:
        """What ``restore`` needs, beside the table, to fit the model again."""
        return {"graph": self.given_graph.state(), "outcome": self.outcome, "seed": self.seed}

    @classmethod
    def restore(cls, table: pd.DataFrame, state: Mapping[str, Any]) -> CausalModel:
        """Fit the model that ``state`` describes."""
        return fit_model(CausalGraph.restore(state["graph"]), table, state["outcome"], seed=state["seed"])

    def __repr__(self) -> str:
        fit = self.fit_indices
        head = (
            f'CausalModel of "{self.outcome}": {len(self.graph.nodes)} variables, {len(self.graph.edges)} edges, '
            f"{self.rows:,} rows, CFI {fit['cfi']:.3f}, RMSEA {fit['rmsea']:.3f}"
        )
        return "\n".join([head, *self.notes])
