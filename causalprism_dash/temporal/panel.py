"""The variables as the search sees them: adjusted, standardised and without gaps."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from causalprism_dash.errors import CausalPrismError, listing
from causalprism_dash.temporal.background import Removed, common_seasons, fill_gaps, remove_background
from causalprism_dash.temporal.factors import MOST_FACTORS, factor_weights
from causalprism_dash.temporal.grid import Grid
from causalprism_dash.temporal.products import Window
from causalprism_dash.temporal.settings import Settings
from causalprism_dash.temporal.variables import Variable, values_of
from causalprism_dash.work import Work

MOST_CELLS = 1_000_000_000
MOST_LAGGED_COLUMNS = 15_000
#: A rare cause occurs at most this often, and in at most this share of the steps.
RARE_COUNT, RARE_SHARE = 30, 0.01
FEWEST_OBSERVATIONS = 10
CLOCKWORK = "follow the clock or the series exactly"


@dataclass(frozen=True)
class Traits:
    """``scale`` turns standardised values back into the data's units, and ``memory`` is the autocorrelation."""

    scale: float
    memory: float
    wanders: bool
    rare: bool
    certain: bool
    gappy: bool
    removed: Removed
    curved: bool = False


@dataclass(frozen=True, eq=False)
class Panel:
    """``observed`` holds the variables as recorded. ``values`` holds them adjusted, then a constant, then factors."""

    grid: Grid
    variables: list[Variable]
    traits: list[Traits]
    observed: list[np.ndarray]
    values: np.ndarray
    notes: list[str]
    #: The periods that were removed from all variables, or None if nothing was adjusted.
    seasons: tuple[int, ...] | None

    @property
    def constant(self) -> int:
        return len(self.variables)

    @property
    def factors(self) -> range:
        return range(self.constant + 1, len(self.values))

    def background(self, variable: int) -> np.ndarray:
        """What was taken out of a variable, in its own units and around 0."""
        taken = self.observed[variable] - self.traits[variable].scale * self.values[variable].astype(float)
        return np.nan_to_num(taken - np.nanmean(taken))

    def bent(self, kept: list[int], curves: dict[int, np.ndarray]) -> Panel:
        """Some of the variables, a few as a curve gives them. A curve's slopes stay per unit, on average."""
        values = self.values[[*kept, *range(self.constant, len(self.values))]]
        traits = [self.traits[number] for number in kept]
        for number, line in curves.items():
            seen = ~np.isnan(line)
            slope = np.polyfit(self.observed[number][seen] - np.nanmean(self.observed[number]), line[seen], 1)[0]
            line = line * np.copysign(1, slope)
            if not isinstance(new := _adjust(line, self.grid, self.seasons), str):
                values[kept.index(number)] = line
                traits[kept.index(number)] = replace(
                    new, scale=new.scale / (abs(slope) or 1e-12), rare=False, curved=True
                )
        variables, observed = ([part[number] for number in kept] for part in (self.variables, self.observed))
        return replace(self, variables=variables, traits=traits, observed=observed, values=values)  # type: ignore[arg-type]

    def rivals(self, effect: int) -> list[int]:
        """The variables that may explain an effect: all but those made from its own columns."""
        own = self.variables[effect].sources
        return [number for number, one in enumerate(self.variables) if one.rival and not one.sources <= own]

    def own_past(self, effect: int, rows: int) -> list[Window]:
        """The effect's last steps, and those of other readings of the same columns."""
        own = self.variables[effect].sources
        kin = [number for number, one in enumerate(self.variables) if one.sources <= own and number != effect]
        return self._past(effect, rows) + [Window(number, lag, lag) for number in kin for lag in (1, 2)]

    def surroundings(self, rows: int) -> list[Window]:
        """The constant and the factors' past. The constant's past marks the first steps of each series."""
        opening = self._past(self.constant, rows) if len(self.grid.starts) > 1 and not self.grid.log else []
        factors = [window for factor in self.factors for window in self._past(factor, rows)]
        return [Window(self.constant, 0, 0), *opening, *factors]

    def _past(self, variable: int, rows: int) -> list[Window]:
        """Single steps at first, then ever longer stretches."""
        singles, windows, start = np.clip(rows // 40, 2, 10), [], 1
        while start <= self.grid.reach:
            end = start if start <= singles else min(start + start // 2, self.grid.reach)
            windows.append(Window(variable, start, end))
            start = end + 1
        return windows


def prepare(table: pd.DataFrame, grid: Grid, variables: list[Variable], settings: Settings, work: Work) -> Panel:
    """Read and adjust every variable, and leave out those with nothing to tell."""
    _check_size(len(variables), grid)
    values = np.zeros((len(variables) + 1 + MOST_FACTORS, len(grid)), dtype=np.float32)
    observed: list[np.ndarray] = []
    outcomes: list[Traits | str] = []
    seasons: tuple[int, ...] | None = () if settings.adjust else None
    for number, variable in enumerate(variables):
        work.step(0.7 * number / len(variables), "Removing trends and seasons")
        line = values_of(variable, table, grid, settings)
        # Single precision halves the memory, and is enough unless a column varies little around a large number.
        low, high = np.fmin.reduce(line), np.fmax.reduce(line)
        observed.append(line.astype(np.float32 if max(-low, high) < 1000 * (high - low) < 1e15 else float))
        outcomes.append(_adjust(line, grid, seasons))
        values[number] = line
    if seasons := common_seasons([one.removed for one in outcomes if isinstance(one, Traits)]) or seasons:
        # Only when a season goes from all variables in the same way do the relations between them stay as they were.
        for number in range(len(variables)):
            work.step(0.7 + 0.3 * number / len(variables), "Removing trends and seasons")
            outcomes[number] = _adjust(line := observed[number].astype(float), grid, seasons)
            values[number] = line
    flat: dict[str, list[str]] = {}
    for variable, outcome in zip(variables, outcomes, strict=True):
        if isinstance(outcome, str):
            flat.setdefault(outcome, []).append(variable.name)
    notes = [f"Left out, as they {reason}: {listing(names)}." for reason, names in flat.items()]
    if wild := [
        one.name for one, line in zip(variables, observed, strict=True) if one.kind == "number" and _is_wild(line)
    ]:
        notes.append(
            f"A few extreme values outweigh all others in {listing(wild)}, and may hide relations. "
            "If they are errors or codes for missing, make those cells empty."
        )
    if not _testable([one for one, outcome in zip(variables, outcomes, strict=True) if isinstance(outcome, Traits)]):
        # That nothing is left once the clock is accounted for is an answer, and no fault of the input.
        for number in (number for number, outcome in enumerate(outcomes) if outcome == CLOCKWORK):
            outcomes[number], values[number] = Traits(1, 0, False, False, False, False, Removed()), 0
    kept: list[tuple[Variable, Traits, np.ndarray]] = []
    for number, outcome in enumerate(outcomes):
        if isinstance(outcome, Traits):
            values[len(kept)] = values[number]
            kept.append((variables[number], outcome, observed[number]))
    values[len(kept) :] = 0
    if not _testable([variable for variable, *_ in kept]):
        raise CausalPrismError(" ".join(["A cause and an effect are needed, from two columns that vary.", *notes]))
    variables, all_traits, all_observed = (list(part) for part in zip(*kept, strict=True))
    values[len(kept)] = 1 if grid.log else grid.series >= 0
    factors = _add_factors(values, variables, all_traits, grid) if settings.adjust and not grid.log else 0
    if factors:
        notes.append(f"Hidden factors that move most variables at once were held fixed: {factors}.")
    return Panel(grid, variables, all_traits, all_observed, values[: len(kept) + 1 + factors], notes, seasons)


def _is_wild(line: np.ndarray) -> bool:
    """Whether the spread is ten times what the bulk of the values suggests, as when -999 stands for missing."""
    seen = line[~np.isnan(line)]
    bulk = np.ptp(np.quantile(seen[:: 1 + len(seen) // 10_000], [0.05, 0.95])) if len(seen) else 0
    return bool(bulk > 0 and seen.std(dtype=float) > 3 * bulk)


def _testable(variables: list[Variable]) -> bool:
    return any(a.effect and b.cause and not b.sources <= a.sources for a in variables for b in variables)


def _check_size(variables: int, grid: Grid) -> None:
    if variables * len(grid) > MOST_CELLS:
        raise CausalPrismError(
            f"{variables:,} variables at {len(grid):,} steps are more than the limit of {MOST_CELLS:,} values. "
            "Give a longer step=, or exclude some columns."
        )
    if variables * grid.reach > MOST_LAGGED_COLUMNS:
        raise CausalPrismError(
            f"{variables:,} variables at {grid.reach:,} lags each are more than the limit of {MOST_LAGGED_COLUMNS:,} "
            "in all. Give a shorter max_lag or a longer step=, or exclude some columns."
        )


def _adjust(line: np.ndarray, grid: Grid, seasons: tuple[int, ...] | None) -> Traits | str:
    """Standardise a variable in place, or say why it is of no use."""
    inside = grid.series >= 0
    seen = line[inside & ~np.isnan(line)]
    if len(seen) < FEWEST_OBSERVATIONS:
        return f"have fewer than {FEWEST_OBSERVATIONS} values"
    if seen.min() == seen.max():
        return "never change (an empty cell is a gap, so write 0 where an event did not happen)"
    occurrences = int(np.count_nonzero(seen))
    rare = occurrences <= min(RARE_COUNT, RARE_SHARE * len(seen))
    line -= seen.mean()
    removed = Removed() if seasons is None else remove_background(line, grid, seasons, rare)
    scale = float(np.sqrt(np.nansum(line[inside] ** 2) / len(seen)))
    if scale < 1e-5 * seen.std():
        return CLOCKWORK
    line /= scale
    memory = fill_gaps(line, grid)
    wanders = memory > 0.98 or (memory > 0.7 and (1 - memory) * len(seen) / len(grid.starts) < 40)
    certain = occurrences == np.count_nonzero(seen == 1)
    return Traits(scale, memory, wanders and not certain, rare, certain, len(seen) < inside.sum(), removed)


def _add_factors(values: np.ndarray, variables: list[Variable], traits: list[Traits], grid: Grid) -> int:
    chosen = [number for number, one in enumerate(variables) if one.rule is None and not traits[number].rare]
    weights = factor_weights(values, chosen, grid.usable, grid.max_lag)
    for row, factor in enumerate(weights, start=len(variables) + 1):
        for number, weight in zip(chosen, factor, strict=True):
            values[row] += np.float32(weight) * values[number]
        values[row] /= values[row].std()
    return len(weights)
