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
        lags = np.arange(
            1, min(relation.end + int(min(margin, len(grid))), place - grid.starts[grid.series[place]]) + 1
        )
        # Long gaps are kept shortened, so the real delay is the difference in age.
        delays = grid.age[place] - grid.age[place - lags]
        timing = np.clip(1 - np.maximum(relation.start - delays, delays - relation.end) / (margin + 1), 0, 1)
        weigh = _occurrence if recording.variables[relation.cause].kind == "event" else _departure
        if timing.any() and (found := weigh(recording, relations, relation, place - lags, timing)):
            step = place - lags[found.pop("best")]
            when = {"at": grid.times(np.array([step]))[0], "lag": grid.age[place] - grid.age[step]}
            rows.append({"cause": relation.cause, "strength": relation.strength} | when | found)
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"score": float, "lag": int})
    direction = 1 if happens or line[place] >= _usual(recording, line, place) else -1
    return table.sort_values("score", key=lambda score: -direction * score, kind="stable", ignore_index=True)


def _occurrence(
    recording: Recording, relations: pd.DataFrame, relation: Any, steps: np.ndarray, timing: np.ndarray
) -> dict[str, Any] | None:
    """The best-timed occurrence: strength x the probability that it occurred x how well its timing fits."""
    line = recording.line(relation.cause)
    chances, hidden = line[steps], np.isnan(line[steps])
    if (hidden & (timing > 0)).any():
        chances[hidden] = _likely(recording, relations, relation, line, steps[hidden])
    best = int(np.argmax(np.nan_to_num(chances) * timing))
    if not chances[best] * timing[best] > 1e-3:
        return None
    score = relation.strength * chances[best] * timing[best]
    seen = {"observed": not hidden[best], "value": line[steps[best]]}
    return {"best": best, "score": score, "probability": chances[best], "timing": timing[best]} | seen


def _departure(
    recording: Recording, relations: pd.DataFrame, relation: Any, steps: np.ndarray, timing: np.ndarray
) -> dict[str, Any] | None:
    """A measurement always has a value, so what counts is how far it was from usual during the window."""
    line = recording.line(relation.cause)
    values, hidden = line[steps], np.isnan(line[steps])
    if (hidden & (timing == 1)).any():
        values[hidden] = _likely(recording, relations, relation, line, steps[hidden])
    departures = np.nan_to_num(values - _usual(recording, line, steps[0])) * (timing == 1)
    if not departures.any():
        return None
    best = int(np.argmax(np.sign(departures.sum()) * departures))
    seen = {"observed": not hidden[best], "value": values[best]}
    return {"best": best, "score": relation.strength * departures.sum(), "probability": 1.0, "timing": 1.0} | seen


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
    centred = [(pd.Series(clue[near]).pipe(lambda one: one - one.mean()).fillna(0), *lags) for clue, *lags in clues]
    design = np.column_stack(
        [np.ones(len(line[near])), *(running_sum(one.to_numpy(), *lags) for one, *lags in centred)]
    )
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
