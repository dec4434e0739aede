"""Find what leads to what, and after how long."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from causalprism_dash.errors import CausalPrismError, listing
from causalprism_dash.temporal.discoveries import Null, decide
from causalprism_dash.temporal.inference import FEWEST_ROWS, study_effects
from causalprism_dash.temporal.panel import Panel, prepare
from causalprism_dash.temporal.products import Products
from causalprism_dash.temporal.recording import Recording
from causalprism_dash.temporal.result import Causes
from causalprism_dash.temporal.settings import Names, Settings, Span
from causalprism_dash.temporal.wording import lag_words
from causalprism_dash.work import Cancel, Progress, Work

if TYPE_CHECKING:
    from causalprism_dash.events.log import EventLog

#: Each batch takes the data along to its worker, so there are few.
MOST_BATCHES = 8
CELLS_PER_BATCH = 200_000


def find_temporal_causes(
    table: pd.DataFrame | EventLog,
    max_lag: Span = 10,
    *,
    series: str | None = None,
    time: str | None = None,
    event: str | None = None,
    step: Span | None = None,
    causes: Names | None = None,
    effects: Names | None = None,
    exclude: Iterable[str] = (),
    noise: Mapping[str, float] | str | None = None,
    fdr: float = 0.01,
    adjust: bool = True,
    progress: Progress | None = None,
    cancel: Cancel | None = None,
    executor: Executor | None = None,
) -> Causes:
    """Find the causes of each variable in a table of measurements or an event log, each with its window of delay.

    Args:
        table: One row for each moment, or a log from ``read_log``. An empty cell is a gap, not a "did not happen".
        max_lag: The longest delay: a number of steps, or a length of time such as ``"2h"``.
        series: The column that tells series apart, such as patients. No window crosses from one to another.
        time: The column of times. The default is an index or a column of dates, or else the order of the rows.
        event: The column that says what happened, if each row is one event.
        step: The length of a step. The default is the usual time between rows.
        causes: The columns or rules to report as causes, such as ``"heart_rate > 140 for 15min"``. The other
            columns are still held fixed. The default is every column.
        effects: The columns or rules to explain. The default is every column.
        exclude: Columns, or kinds of event, to ignore.
        noise: Each column's measurement error as a standard deviation, or ``"auto"``. It softens the thresholds
            of rules into probabilities.
        fdr: The share of accepted relations that may be false.
        adjust: Whether to remove trends, seasons, the level of each series and factors that all variables share.

    Nothing is drawn at random, so the same input always gives the same result.
    """
    work = Work(progress, cancel, executor)
    roles = {"series": series, "time": time, "event": event, "causes": causes, "effects": effects, "exclude": exclude}
    settings = Settings.of(max_lag=max_lag, step=step, noise=noise, fdr=fdr, adjust=adjust, **roles)
    recording = Recording.of(table, settings)
    grid = recording.grid
    variables, notes = recording.choice
    panel = prepare(recording.table, grid, variables, recording.settings, work.part(0, 0.35))
    products = Products.of(panel.values, range(len(panel.values)), grid.usable, grid.reach, work.part(0.35, 0.6))
    targets = [number for number, variable in enumerate(panel.variables) if variable.effect]
    batches = [
        batch.tolist()
        for batch in np.array_split(targets, min(MOST_BATCHES, len(targets), 1 + panel.values.size // CELLS_PER_BATCH))
    ]
    study = partial(study_effects, panel, products, settings.fdr)
    findings = [one for batch in work.part(0.6, 1).map(study, batches, "Testing causes") for one in batch]
    if not (rows := [row for one in findings for row in one.rows]):
        raise CausalPrismError(
            f"No effect was observed at {FEWEST_ROWS} steps that have a past in the same series. "
            "Check series=, time= and step=."
        )
    null = Null.fit(*(np.concatenate(scores) for scores in list(zip(*findings, strict=True))[1:]))
    sparse = [panel.variables[target].name for target, one in zip(targets, findings, strict=True) if not one.rows]
    notes = [*grid.notes, *notes, *panel.notes, *_season_notes(panel)]
    notes += [f"No cause could be tested for {listing(sparse)}."] if sparse else []
    return Causes(recording, decide(rows, null, settings.fdr), null, tuple(notes))


def _season_notes(panel: Panel) -> list[str]:
    """Name the seasons, since a cause that keeps strictly to one is removed with it."""
    lengths = " and ".join(lag_words(period, period, panel.grid.clock) for period in panel.seasons or ())
    notes = [f"What repeats every {lengths} was removed from all variables."] if lengths else []
    names = [one.name for one, traits in zip(panel.variables, panel.traits, strict=True) if traits.removed.periods]
    return notes + (
        [f"{'Further' if notes else 'Some'} repeating patterns were removed from {listing(names)}."] if names else []
    )
