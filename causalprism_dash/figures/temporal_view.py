"""What TemporalCauses shows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from causalprism_dash import numbers
from causalprism_dash.errors import CausalPrismError, require_choice
from causalprism_dash.figures.temporal import graph_edges, null_figure, profile_figure, timeline_figure
from causalprism_dash.figures.temporal_text import (
    explanation_table,
    interval_text,
    moment_words,
    profile_words,
    relations_table,
)
from causalprism_dash.temporal.explain import explain
from causalprism_dash.temporal.inference import UNCLEAR
from causalprism_dash.temporal.wording import lag_unit, lag_words

if TYPE_CHECKING:
    import causalprism_dash as cp

MOST_EDGES, MOST_TURNED_DOWN, MOST_LANES, MOST_SERIES = 60, 6, 6, 500


def overview(found: cp.Causes) -> dict[str, Any]:
    grid, counts = found.recording.grid, found.accepted["effect"].value_counts(sort=False)
    effects = sorted(found.in_steps["effect"].unique(), key=lambda name: -counts.get(name, 0))
    unit, size = lag_unit(grid.clock, grid.max_lag)
    return {
        "headline": found.headline,
        "notes": found.notes,
        "effects": [{"name": name, "count": int(counts.get(name, 0))} for name in effects],
        "names": list(found.recording.variables),
        "lags": {
            "most": grid.max_lag,
            "unit": unit,
            "size": size,
            "words": lag_words(grid.max_lag, grid.max_lag, grid.clock),
        },
        "steps": int((grid.series >= 0).sum()),
        "stepLength": None if unit == "steps" else lag_words(1, 1, grid.clock),
        "seriesCount": len(grid.labels),
        "fdr": found.recording.settings.fdr,
        "edges": graph_edges(found, found.accepted.head(MOST_EDGES)),
        "cut": len(found.accepted) > MOST_EDGES,
        "null": {"figure": null_figure(found), "empirical": found.null.empirical, "spread": found.null.spread},
    }


def relations(found: cp.Causes, effect: str) -> list[dict[str, Any]]:
    """An effect's accepted causes, and then those that looked like causes and were turned down."""
    accepted, tested = (table[table["effect"] == effect] for table in (found.accepted, found.in_steps))
    doubtful = tested[(tested["verdict"] != UNCLEAR) & ~tested["cause"].isin(accepted["cause"])]
    rows = pd.concat([accepted, doubtful.head(MOST_TURNED_DOWN)])
    words = relations_table(found, rows).to_dict("records")
    details = rows[["cause", "start", "end", "strength", "verdict", "rare", "changes"]].to_dict("records")
    return [
        row | {"words": said, "row": int(label)} for row, said, label in zip(details, words, rows.index, strict=True)
    ]


def profile(found: cp.Causes, row: int) -> dict[str, Any]:
    relation = found.in_steps.iloc[_whole(row, len(found.in_steps))]
    return {"figure": profile_figure(found, relation), "text": profile_words(found, relation)}


def hypothesis(row: pd.Series) -> dict[str, Any]:
    """The result of ``causes.test``."""
    details = f"95% interval {interval_text(row, row['happens'])}; {numbers.p_value(row['p'])}."
    return {"verdict": row["verdict"], "words": row["words"], "details": details}


def timeline(found: cp.Causes, effect: str, events: np.ndarray, step: int | None) -> dict[str, Any]:
    """The stretch of time around a step, with that step explained. Without one, one of the ``events`` is chosen."""
    grid = found.recording.grid
    step = _opening(found, effect, events) if step is None else _whole(step, len(grid))
    series = _whole(int(grid.series[step]), len(grid.starts))
    steps = _page(grid.starts[series], grid.stops[series], step, grid.reach, grid.age)
    lanes = found.accepted.loc[found.accepted["effect"] == effect, "cause"].unique()[:MOST_LANES]
    earlier, later = events[events < step], events[events > step]
    firsts = dict(zip(grid.series[events[::-1]].tolist(), events[::-1].tolist(), strict=True))
    listed = sorted({*range(min(len(grid.starts), MOST_SERIES)), series})
    return {
        "figure": timeline_figure(found, [effect, *lanes], steps, step),
        "lanes": len(lanes),
        "step": step,
        "series": series,
        "allSeries": [
            {"label": str(grid.labels[one]), "value": one, "step": firsts.get(one, grid.starts[one])} for one in listed
        ],
        "previous": earlier[-1] if len(earlier) else None,
        "next": later[0] if len(later) else None,
        "explanation": _explanation(found, effect, step),
    }


def _whole(number: object, count: int) -> int:
    if not isinstance(number, int) or not 0 <= number < count:
        raise CausalPrismError("That is not part of this result. Reload the page.")
    return number


def _page(first: int, stop: int, step: int, reach: int, age: np.ndarray) -> np.ndarray:
    """Fixed stretches, so that a click does not move the timeline. Each shows the lags before its first step."""
    length = max(120, 10 * reach)
    start = first + (step - first) // length * length
    steps = np.arange(max(first, start - reach), min(stop, start + length))
    # A long pause takes few steps but much of the time axis, so the stretch ends at one.
    pauses = np.cumsum(np.diff(age[steps], prepend=age[steps[0]]) > length / 2)
    return steps[pauses == pauses[step - steps[0]]]


def _opening(found: cp.Causes, effect: str, events: np.ndarray) -> int:
    """The first event with a past and, if one of the first few has any, with an explanation."""
    grid = found.recording.grid
    early = [int(step) for step in events[grid.usable[events]][:5]] or [int(grid.starts[0])]
    return next((step for step in early if _explanation(found, effect, step)["reasons"]), early[0])


def _explanation(found: cp.Causes, effect: str, step: int) -> dict[str, Any]:
    require_choice("The effect", effect, found.recording.variables)
    title = moment_words(found, effect, step)
    try:
        reasons = explain(found.recording, found.accepted, effect, step, None)
    except CausalPrismError as nothing_there:
        return {"title": "", "reasons": [], "problem": str(nothing_there)}
    words = explanation_table(found, effect, reasons).assign(score=reasons["score"])
    return {"title": title, "reasons": words.to_dict("records")}
