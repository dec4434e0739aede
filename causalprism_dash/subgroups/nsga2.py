"""The Pareto front by pymoo's NSGA-II, as in the paper. It can also serve objectives that are arbitrary functions.

A rule is a row of ``max_length`` slots, each empty or holding a condition, so every rule is short from the start.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.mutation import Mutation
from pymoo.core.problem import Problem
from pymoo.operators.crossover.ux import UniformCrossover

from causalprism_dash.subgroups.objectives import Scorer
from causalprism_dash.subgroups.space import Candidate, Space
from causalprism_dash.work import Work

POPULATION, GENERATIONS = 100, 200
EMPTY = -1


class Rules(Problem):
    """Minimises the negated objectives, subject to enough rows in all and in each arm."""

    def __init__(self, space: Space, scorer: Scorer, max_length: int) -> None:
        objectives = len(scorer.terms) + len(scorer.functions)
        super().__init__(n_var=max_length, n_obj=objectives, n_ieq_constr=1, xl=EMPTY, xu=len(space) - 1, vtype=int)
        self.space, self.scorer, self.statistics = space, scorer, space.statistics(*scorer.values)
        self.known: dict[Candidate, tuple[np.ndarray, float]] = {}

    def candidate(self, slots: np.ndarray) -> Candidate:
        """The conditions in the slots. Of two on one column, the later one counts."""
        return tuple(sorted({self.space.column_of[slot]: slot for slot in slots.tolist() if slot != EMPTY}.values()))

    def _evaluate(self, x: np.ndarray, out: dict[str, Any], *args: Any, **options: Any) -> None:
        results = [self._judge(self.candidate(slots)) for slots in x]
        out["F"], out["G"] = (np.array(part) for part in zip(*results, strict=True))

    def _judge(self, candidate: Candidate) -> tuple[np.ndarray, float]:
        if candidate not in self.known:
            space, rows = self.space, self.space.rows(candidate)
            sums = np.ones(len(rows)) @ self.statistics.take(rows, axis=0)
            lacking = max(space.least_rows - sums[0], space.least_per_arm - min(sums[1], sums[0] - sums[1]), 0)
            lacking += len(rows) == len(space.treated)
            values = np.zeros(self.n_obj)
            if not lacking:
                values = np.append(self.scorer.from_sums(sums[:, None]), self.scorer.from_functions(rows))
            self.known[candidate] = -np.nan_to_num(values), lacking + (not np.isfinite(values).all())
        return self.known[candidate]


class Redraw(Mutation):
    """Empties a slot, fills it anew, or gives its column another condition."""

    def __init__(self, space: Space, rng: np.random.Generator) -> None:
        super().__init__()
        self.space, self.rng = space, rng

    def draw(self, shape: tuple[int, ...], columns: np.ndarray | None = None) -> np.ndarray:
        firsts = self.space.firsts
        columns = self.rng.choice(np.flatnonzero(np.diff(firsts)), shape) if columns is None else columns
        return self.rng.integers(firsts[columns], firsts[columns + 1])

    def _do(self, problem: Problem, slots: np.ndarray, *args: Any, **options: Any) -> np.ndarray:
        changes = [
            np.full(slots.shape, EMPTY),
            self.draw(slots.shape),
            self.draw(slots.shape, self.space.column_of[slots]),
        ]
        changed = np.choose(np.where(slots == EMPTY, 1, self.rng.integers(3, size=slots.shape)), changes)
        return np.where(self.rng.random(slots.shape) < 1 / slots.shape[1], changed, slots)


def search_front(space: Space, scorer: Scorer, max_length: int, seed: int, work: Work) -> list[Candidate]:
    """The last generation's undominated rules."""
    rng = np.random.default_rng([seed, 3])
    problem, mutation = Rules(space, scorer, max_length), Redraw(space, rng)
    shape = (POPULATION, max_length)
    start = np.where(
        np.arange(max_length) <= rng.integers(max_length, size=(POPULATION, 1)), mutation.draw(shape), EMPTY
    )
    algorithm = NSGA2(POPULATION, sampling=start, crossover=UniformCrossover(), mutation=mutation)
    algorithm.setup(problem, termination=("n_gen", GENERATIONS), seed=seed)
    for generation in range(GENERATIONS):
        work.step(generation / GENERATIONS, "Evolving rules")
        if algorithm.has_next():
            algorithm.next()
    best = sorted((each for each in algorithm.opt if each.feas), key=lambda each: -len(problem.candidate(each.X)))
    # Of rules with equal values, the shortest is written last and stays.
    return list({each.F.tobytes(): problem.candidate(each.X) for each in best}.values())
