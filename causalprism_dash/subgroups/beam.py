"""Beam search for the best rules by several merits at once, and then polishing by swapping one condition."""

from __future__ import annotations

from collections.abc import Callable
from heapq import nlargest

import numpy as np

from causalprism_dash.subgroups.space import Candidate, Children, Space, joined, parents_near
from causalprism_dash.work import Work

#: Given a parent and its children, one line of scores for each merit. Higher is better.
Merit = Callable[[Candidate, Children], np.ndarray]

POLISH_ROUNDS = 6


class Beam:
    """``scores`` holds, for each merit, the good candidates seen so far."""

    def __init__(self, space: Space, statistics: np.ndarray, merit: Merit, max_length: int, work: Work) -> None:
        self.space, self.statistics, self.merit, self.max_length, self.work = space, statistics, merit, max_length, work
        self.scores: list[dict[Candidate, float]] = []

    def grow(self, width: int) -> Beam:
        """Add one condition at a time to the best ``width`` rules of each merit, no two on the same columns."""
        parents: list[Candidate] = [()]
        for length in range(1, self.max_length + 1):
            for parent in parents:
                self.expand(parent, width, one_per_column=True)
            best = (self.best(scores, width, length) for scores in self.scores)
            parents = list(dict.fromkeys(candidate for candidates in best for candidate in candidates))
            width = max(2, width * 2 // 3)
        return self

    def polish(self, count: int, keep: int) -> Beam:
        """Drop, swap or add a condition in the best ``count`` rules of each merit, until they stop improving."""
        polished: set[Candidate] = set()
        for _ in range(POLISH_ROUNDS):
            best = [candidate for scores in self.scores for candidate in self.best(scores, count)]
            for parent in (parent for candidate in best for parent in parents_near(candidate, self.max_length)):
                if parent not in polished:
                    polished.add(parent)
                    self.expand(parent, keep, one_per_column=False)
        return self

    def best(self, scores: dict[Candidate, float], count: int, length: int | None = None) -> list[Candidate]:
        """The best candidates, of one length if it is given, and no two on the same columns."""
        chosen: dict[bytes, Candidate] = {}
        fitting = scores if length is None else (candidate for candidate in scores if len(candidate) == length)
        for candidate in sorted(fitting, key=scores.__getitem__, reverse=True):
            chosen.setdefault(self.space.column_of[list(candidate)].tobytes(), candidate)
            if len(chosen) == count:
                break
        return list(chosen.values())

    def top(self, merit: int, count: int) -> list[Candidate]:
        scores = self.scores[merit] if self.scores else {}
        return nlargest(count, scores, key=scores.__getitem__)

    def expand(self, parent: Candidate, keep: int, one_per_column: bool) -> None:
        self.work.step(0, "Searching for rules")
        children = self.space.children(parent, self.statistics)
        if not len(children.conditions):
            return
        merits = self.merit(parent, children)
        self.scores = self.scores or [{} for _ in merits]
        if one_per_column:
            edges = np.unique(np.searchsorted(children.conditions, self.space.firsts))
            leaders = merits == np.repeat(np.maximum.reduceat(merits, edges[:-1], axis=1), np.diff(edges), axis=1)
        for line, (scores, values) in enumerate(zip(self.scores, merits, strict=True)):
            places = np.flatnonzero(leaders[line]) if one_per_column else np.arange(len(values))
            if len(places) > keep:
                places = places[np.argpartition(values[places], -keep)[-keep:]]
            for condition, value in zip(children.conditions[places].tolist(), values[places].tolist(), strict=True):
                scores[joined(parent, condition)] = value
