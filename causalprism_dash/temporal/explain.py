"""Why one particular event happened: the accepted relations, weighed by what was seen before it."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from causalprism_dash.errors import CausalPrismError
from causalprism_dash.temporal.products import running_sum
from causalprism_dash.temporal.recording import Recording

COLUMNS = ["cause", "at", "lag", "score", "strength", "probability", "timing", "observed", "value"]
#: What is usual, and what a gap may hide, are learnt from this many steps on either side.
NEIGHBOURHOOD = 20_000
#: In an effect with memory, a cause is traced back this many times the longest lag.
MEMORY = 2
FAINTEST = 0.05


def explain(
    recording: Recording, relations: pd.DataFrame, effect: str, place: int, slack: float | None
) -> pd.DataFrame:
    """One row for each cause that was, or may have been, at work. Lags count steps."""
    grid, line = recording.grid, recording.line(effect)
    happens = recording.variables[effect].kind == "event"
    if np.isnan(line[place]) or (happens and line[place] < 0.01):
        raise CausalPrismError(_nothing_there(recording, effect, line, place))
    rows = []
    for relation in relations[relations["effect"] == effect].itertuples():
        margin = max(2, (relation.end - relation.start + 1) / 2) if slack is None else slack
        last = relation.end + max(int(min(margin, len(grid))), MEMORY * grid.reach if relation.carry else 0)
        steps = place - np.arange(1, min(last, place - grid.starts[grid.series[place]]) + 1)
        # Long gaps are kept shortened, so the real delay is the difference in age.
        delays = grid.age[place] - grid.age[steps]
        cause = recording.variables[relation.cause]
        weights = _timing(relation, delays, margin if cause.kind == "event" else 0)
        steps, delays, weights = (one[weights > FAINTEST * weights.max(initial=1)] for one in (steps, delays, weights))
        if len(steps) and (found := _weigh(recording, relations, relation, steps, weights)):
            best = found.pop("best")
            peak = _timing(relation, np.array([relation.end]), 0)[0]
            when = {"at": grid.times(steps[[best]])[0], "lag": delays[best], "timing": weights[best] / peak}
            rows.append({"cause": relation.cause, "strength": relation.strength} | when | found)
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"score": float, "lag": int})
    direction = 1 if happens or line[place] >= _usual(recording, line, place) else -1
    return table.sort_values("score", key=lambda score: -direction * score, kind="stable", ignore_index=True)


def _timing(relation: Any, delays: np.ndarray, margin: float) -> np.ndarray:
    """1 inside the window, fading to 0 beyond the margin. In an effect with memory, the steps of the window add up."""
    outside = np.maximum(relation.start - delays, delays - relation.end)
    fading = np.clip(1 - outside / (margin + 1), 0, 1)
    since = delays[:, None] - np.arange(relation.start, relation.end + 1)
    return np.maximum(fading, np.where(since >= 0, relation.carry ** abs(since), 0).sum(1))


def _weigh(
    recording: Recording, relations: pd.DataFrame, relation: Any, steps: np.ndarray, weights: np.ndarray
) -> dict[str, Any] | None:
    """Strength x the probability that the cause occurred x its timing.

    An event needs only one occurrence, the best timed. On a measurement, occurrences add up. A cause that is itself
    a measurement counts by how far it was from usual.
    """
    line, occurs = recording.line(relation.cause), recording.variables[relation.cause].kind == "event"
    values, hidden = line[steps], np.isnan(line[steps])
    if hidden.any():
        values[hidden] = _likely(recording, relations, relation, line, steps[hidden])
    parts = weights * (values if occurs else values - _usual(recording, line, steps[0]))
    best = int(np.argmax(np.sign(parts.sum()) * parts))
    once = occurs and recording.variables[relation.effect].kind == "event"
    if not abs(parts[best]) > (1e-3 if occurs else 0):
        return None
    score = relation.strength * (parts[best] if once else parts.sum())
    seen = {"probability": values[best] if occurs else 1.0, "observed": not hidden[best], "value": values[best]}
    return {"best": best, "score": score} | seen


def _likely(
    recording: Recording, relations: pd.DataFrame, relation: Any, line: np.ndarray, steps: np.ndarray
) -> np.ndarray:
    """What a gap hides, judged by the cause's neighbouring steps, its own causes and its other effects.

    The effect that is being explained is no clue, or it would vouch for its own explanation.
    """
    near = slice(max(0, steps.min() - NEIGHBOURHOOD), steps.max() + NEIGHBOURHOOD)
    clues = [(line, lag, lag) for lag in (-2, -1, 1, 2)]
    for other in relations.itertuples():
        if other.effect == relation.cause and other.cause != relation.effect:
            clues.append((recording.line(other.cause), -other.end, -other.start))
        elif other.cause == relation.cause and other.effect != relation.effect:
            clues.append((recording.line(other.effect), other.start, other.end))
    sums = [running_sum(np.nan_to_num(clue[near] - np.nanmean(clue)), first, last) for clue, first, last in clues]
    design = np.column_stack([np.ones(len(line[near])), *sums])
    seen = ~np.isnan(line[near])
    guesses = design[steps - near.start] @ np.linalg.lstsq(design[seen], line[near][seen])[0]
    return np.clip(guesses, np.nanmin(line), np.nanmax(line))


def _usual(recording: Recording, line: np.ndarray, place: int) -> float:
    grid = recording.grid
    start, stop = grid.starts[grid.series[place]], grid.stops[grid.series[place]]
    near = line[max(start, place - NEIGHBOURHOOD) : min(stop, place + NEIGHBOURHOOD)]
    return float(np.nanmean(line if np.isnan(near).all() else near))


def _nothing_there(recording: Recording, effect: str, line: np.ndarray, place: int) -> str:
    grid = recording.grid
    there = line > 0.5 if recording.variables[effect].kind == "event" else ~np.isnan(line)
    steps = np.flatnonzero(there & (grid.series == grid.series[place]))
    problem = "was not observed" if np.isnan(line[place]) else "did not happen"
    message = f'"{effect}" {problem} at {grid.times(np.array([place]))[0]}.'
    if not len(steps):
        return f"{message} This series has no such event."
    return f"{message} The nearest time to explain is {grid.times(steps[[np.argmin(abs(steps - place))]])[0]}."
