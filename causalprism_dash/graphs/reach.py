"""The fewest, then the smallest, changes that take a profile's outcome to a target."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from causalprism_dash.errors import CausalPrismError, listing
from causalprism_dash.graphs.equations import Values
from causalprism_dash.graphs.realism import RARE
from causalprism_dash.graphs.variables import Variable

#: Sets of changes that grow by one more. Up to this many, the search is exhaustive.
BEAM = 300
HALVINGS = 60
#: An outcome is on target within this many of its standard deviations.
ON_TARGET = 1e-7


@dataclass(frozen=True)
class Lever:
    """One way to change a variable: a number within bounds, or a switch to another ``level``."""

    variable: Variable
    now: float = 0.0
    low: float = 0.0
    high: float = 0.0
    spread: float = 1.0
    level: int | None = None


@dataclass(frozen=True, eq=False)
class Search:
    """Plans are rows: ``chosen`` marks a plan's levers, and ``numbers`` holds the value that it gives to each."""

    levers: Sequence[Lever]
    #: Every variable, and the outcome alone, under settings that hold one row for each plan.
    profile_under: Callable[[Values], Values]
    outcome_under: Callable[[Values], np.ndarray]
    realism: Callable[[Values], np.ndarray]
    outcome: str
    target: float
    spread: float

    def run(self) -> dict[str, float | str]:
        start = self.outcome_under({}).item()
        if abs(start - self.target) <= ON_TARGET * self.spread:
            return {}
        way = float(np.sign(self.target - start))
        owners = np.array([lever.variable.name for lever in self.levers])
        rivals = owners[:, None] == owners
        chosen, nearest = np.zeros((1, len(self.levers)), bool), start
        while len(chosen := _grown(chosen, rivals)):
            slopes = self._slopes(chosen) * way
            furthest = self._outcomes(chosen, self._numbers(slopes, np.full(len(chosen), 1e300)))
            order = np.argsort(-way * furthest, kind="stable")
            enough = order[way * (furthest[order] - self.target) >= -ON_TARGET * self.spread]
            if len(enough):
                return self._best(chosen[enough], slopes[enough], way)
            nearest = way * max(way * nearest, way * furthest[order[0]])
            chosen = chosen[order[:BEAM]]
        tried = f"Changing {listing(dict.fromkeys(owners))} within bounds gets no nearer than {_shown(nearest)}"
        why = f"{tried}. Choose a nearer target, or allow more changes" if len(owners) else "No cause of it may change"
        raise CausalPrismError(f'No change takes "{self.outcome}" to {_shown(self.target)}. {why}.')

    def _best(self, chosen: np.ndarray, slopes: np.ndarray, way: float) -> dict[str, float | str]:
        """Move each plan's numbers just far enough. Prefer one on target, then one that is not rare, then the least."""
        low, high = np.full(len(chosen), -40.0), np.full(len(chosen), 60.0)
        for _ in range(HALVINGS):
            middle = (low + high) / 2
            short = way * (self._outcomes(chosen, self._numbers(slopes, np.exp(middle))) - self.target) < 0
            low, high = np.where(short, middle, low), np.where(short, high, middle)
        numbers = self._numbers(slopes, np.exp(high))
        missed = np.abs(self._outcomes(chosen, numbers) - self.target) > ON_TARGET * self.spread
        realism = self.realism(self.profile_under(self._settings(chosen, numbers)))
        rare = np.broadcast_to(realism < min(RARE, self.realism(self.profile_under({})).item() / 2), len(chosen))
        steps = np.where([lever.level is None for lever in self.levers], numbers - self._of("now"), 1)
        best = np.lexsort((((chosen * steps / self._of("spread")) ** 2).sum(axis=1), rare, missed))[0]
        settings = self._settings(chosen[[best]], numbers[[best]])
        variables = {lever.variable.name: lever.variable for lever in self.levers}
        return {name: variables[name].decode(setting[0]) for name, setting in settings.items()}

    def _slopes(self, chosen: np.ndarray) -> np.ndarray:
        """The outcome's mean slope across each number's range, with the plan's other variables held."""
        slopes, now = np.zeros(chosen.shape), np.clip(self._of("now"), self._of("low"), self._of("high"))
        plans, levers = np.nonzero(chosen & (self._of("high") > self._of("low")))
        ends = []
        for end in (self._of("low"), self._of("high")):
            numbers = np.tile(now, (len(plans), 1))
            numbers[np.arange(len(plans)), levers] = end[levers]
            ends.append(self._outcomes(chosen[plans], numbers))
        slopes[plans, levers] = (ends[1] - ends[0]) / (self._of("high") - self._of("low"))[levers] / self.spread
        return slopes

    def _numbers(self, slopes: np.ndarray, effort: np.ndarray) -> np.ndarray:
        """Each number moves in step with its pull on the outcome, which gives the least sum of squared moves."""
        steps = np.clip(slopes * self._of("spread"), -1e6, 1e6) * effort[:, None]
        return np.clip(
            self._of("now") + np.clip(steps, -1e30, 1e30) * self._of("spread"), self._of("low"), self._of("high")
        )

    def _outcomes(self, chosen: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        return np.broadcast_to(self.outcome_under(self._settings(chosen, numbers)), len(chosen))

    def _settings(self, chosen: np.ndarray, numbers: np.ndarray) -> Mapping[str, np.ndarray]:
        settings: dict[str, np.ndarray] = {}
        for index in np.flatnonzero(chosen.any(axis=0)).tolist():
            variable, level, plans = self.levers[index].variable, self.levers[index].level, chosen[:, index]
            setting = settings.setdefault(variable.name, np.full((len(chosen), variable.width), np.nan))
            setting[plans] = numbers[plans, index, None] if level is None else np.eye(variable.width + 1)[level, 1:]
        return settings

    def _of(self, field: str) -> np.ndarray:
        return np.array([getattr(lever, field) for lever in self.levers])


def _grown(chosen: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """Each plan with each further lever whose variable it does not change yet."""
    plans, levers = np.nonzero(~(chosen @ rivals))
    grown = chosen[plans]
    grown[np.arange(len(plans)), levers] = True
    return np.unique(grown, axis=0) if len(grown) else grown


def _shown(number: float) -> str:
    return f"{number:,.0f}" if 1000 <= abs(number) < 1e12 else f"{number:.4g}"
