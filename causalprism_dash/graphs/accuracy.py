"""How well the outcome's equation predicts rows that it has not seen, beside boosted trees."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from causalprism_dash.graphs.fitting import fit_equations
from causalprism_dash.graphs.graph import CausalGraph
from causalprism_dash.graphs.paths import fit_paths
from causalprism_dash.graphs.variables import Observations

MODEL, TREES = "causal model", "boosted trees"
HELD_OUT_SHARE = 0.25
MOST_TREE_ROWS = 20_000
#: Few rounds, since the editor waits for new trees whenever a variable comes or goes.
TREE_OPTIONS = {"max_iter": 50, "learning_rate": 0.15, "min_samples_leaf": 10, "early_stopping": False}
MOST_GROUPS = 10
FEWEST_ROWS_OF_A_GROUP = 10


@dataclass(frozen=True, eq=False)
class Holdout:
    """One split of the rows. It does not depend on the edges, so every edit of a graph is judged alike."""

    data: Observations
    outcome: str
    seed: int

    @cached_property
    def is_number(self) -> bool:
        return self.data.variables[self.outcome].kind == "number"

    @cached_property
    def parts(self) -> tuple[Observations, Observations]:
        order = np.random.default_rng(self.seed).permutation(self.data.rows)
        if not self.is_number:
            # Taking every fourth row of each answer leaves a rare one in both parts.
            order = order[np.argsort(self.data.values(order)[self.outcome][:, 0], kind="stable")]
        held = np.arange(len(order)) % round(1 / HELD_OUT_SHARE) == 1
        return self.data.part(np.sort(order[~held])), self.data.part(np.sort(order[held]))

    @cached_property
    def trees(self) -> np.ndarray:
        """What boosted trees predict from all the other variables, whether causes or not."""
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        train, test = self.parts
        column = self.data.columns[self.outcome][0]
        known = train.matrix[train.some_rows(MOST_TREE_ROWS, self.seed)]
        learner = HistGradientBoostingRegressor if self.is_number else HistGradientBoostingClassifier
        leaves = int(np.clip(len(known) // 200, 8, 31))
        trees = learner(max_leaf_nodes=leaves, random_state=self.seed, **TREE_OPTIONS)
        unseen = np.delete(test.matrix, column, axis=1)
        # On a busy server, trees this small spend far longer waiting for their threads than growing.
        with threadpool_limits(1, "openmp"):
            trees.fit(np.delete(known, column, axis=1), known[:, column])
            return trees.predict(unseen) if self.is_number else trees.predict_proba(unseen)[:, 1]

    @cached_property
    def observed(self) -> np.ndarray:
        return self.parts[1].values()[self.outcome][:, 0]

    def predictions(self, graph: CausalGraph) -> dict[str, np.ndarray]:
        train, test = self.parts
        if not any(self.outcome in pair for pair in graph.hidden):
            graph = CausalGraph(graph.edges, nodes=graph.nodes)
        equation = fit_equations(graph, train, fit_paths(graph, train), self.seed, [self.outcome])[self.outcome]
        return {MODEL: np.broadcast_to(equation.expected(test.values())[:, 0], test.rows), TREES: self.trees}

    def scores(self, predictions: dict[str, np.ndarray]) -> pd.DataFrame:
        observed, rows = self.observed, []
        for name, predicted in predictions.items():
            squared = np.mean((observed - predicted) ** 2)
            row = {"predictor": name, "r2": 1 - squared / (observed.var() or np.nan), "rmse": np.sqrt(squared)}
            if not self.is_number:
                row |= {"auc": _auc(observed, predicted), "correct": np.mean((predicted > 0.5) == observed)}
            rows.append(row | {"rows": len(observed)})
        return pd.DataFrame(rows)

    def calibration(self, predictions: dict[str, np.ndarray]) -> pd.DataFrame:
        """Mean predicted and mean observed outcome, in groups of rows with like predictions."""
        count = int(np.clip(len(self.observed) // FEWEST_ROWS_OF_A_GROUP, 1, MOST_GROUPS))
        rows = [
            (name, predicted[group].mean(), self.observed[group].mean(), len(group))
            for name, predicted in predictions.items()
            for group in np.array_split(np.argsort(predicted, kind="stable"), count)
        ]
        return pd.DataFrame(rows, columns=["predictor", "predicted", "observed", "rows"])


def _auc(observed: np.ndarray, predicted: np.ndarray) -> float:
    yes, ranks = observed.sum(), pd.Series(predicted).rank().to_numpy()
    return (ranks @ observed - yes * (yes + 1) / 2) / (yes * (len(observed) - yes) or np.nan)
