"""What a user may ask of the miner."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from numbers import Integral, Real
from typing import Any, Literal

from causalprism_dash.effects.estimator import FEWEST_PER_ARM, Method, Target
from causalprism_dash.errors import CausalPrismError, require_choice
from causalprism_dash.subgroups.objectives import DEFAULT, Objective

Direction = Literal["higher", "lower", "both"]
Search = Literal["histogram", "nsga2"]
LONGEST_RULE, MOST_SUBGROUPS = 10, 1_000


@dataclass(frozen=True)
class Settings:
    """The arguments of ``Study.mine``, checked."""

    min_coverage: float = 0.05
    max_length: int = 4
    direction: Direction = "higher"
    max_subgroups: int = 20
    min_per_arm: int = 10
    objectives: tuple[str | Objective, ...] = DEFAULT
    columns: tuple[str, ...] | None = None
    rules: tuple[str, ...] = ()
    search: Search = "histogram"
    estimator: Method = "dr"
    holdout: float = 1 / 3

    def __post_init__(self) -> None:
        require_choice("direction", self.direction, ("higher", "lower", "both"))
        require_choice("search", self.search, ("histogram", "nsga2"))
        require_choice("estimator", self.estimator, ("dr", "ipw"))
        for name in ("min_coverage", "holdout"):
            share = getattr(self, name)
            if not isinstance(share, Real) or not 0 <= float(share) < 1:
                raise CausalPrismError(f"{name} is a share of the rows, from 0 to below 1 (0.05 for 5%), not {share}.")
            object.__setattr__(self, name, float(share))
        limits = {
            "max_length": (1, LONGEST_RULE),
            "max_subgroups": (1, MOST_SUBGROUPS),
            "min_per_arm": (FEWEST_PER_ARM, 10**9),
        }
        for name, (least, most) in limits.items():
            count = getattr(self, name)
            if not isinstance(count, Integral) or not least <= int(count) <= most:
                raise CausalPrismError(f"{name} must be a whole number from {least} to {most:,}, not {count}.")
            object.__setattr__(self, name, int(count))
        if self.search == "histogram" and any(callable(objective.source) for objective in self.measured):
            raise CausalPrismError('Only search="nsga2" can serve an objective that is a function. Leave out search.')

    @property
    def signs(self) -> tuple[int, ...]:
        return {"higher": (1,), "lower": (-1,), "both": (1, -1)}[self.direction]

    @property
    def target(self) -> Target:
        """The paper's estimator is for every row; the default one keeps to the rows that overlap."""
        return "all" if self.estimator == "ipw" else "auto"

    @property
    def measured(self) -> list[Objective]:
        """The objectives that add a column to the result."""
        return [objective for objective in self.objectives if isinstance(objective, Objective)]

    @property
    def lists_the_front(self) -> bool:
        """Whether the shortlist comes from the front alone, because the user chose how the front is made."""
        return set(self.objectives) != set(DEFAULT) or self.search == "nsga2" or self.estimator == "ipw"

    def to_dict(self) -> dict[str, Any]:
        """Plain values. A function cannot be stored, so it is left out."""
        stored = [each for each in self.objectives if isinstance(each, str) or not callable(each.source)]
        plain = [each if isinstance(each, str) else asdict(each) for each in stored]
        return {**vars(self), "objectives": plain}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Settings:
        objectives = tuple(each if isinstance(each, str) else Objective(**each) for each in stored["objectives"])
        sequences = {name: tuple(value) for name, value in stored.items() if isinstance(value, list)}
        return cls(**{**stored, **sequences, "objectives": objectives})
