"""Temporal causes as text, for the terminal, the report and the browser."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from causalprism_dash import numbers
from causalprism_dash.temporal.discoveries import ACCEPTED, PERIOD_COLUMNS
from causalprism_dash.temporal.doubts import EXPLAINED, NOT_PRIMA_FACIE, TOGETHER
from causalprism_dash.temporal.wording import lag_words

if TYPE_CHECKING:
    import causalprism_dash as cp

REASONS = {
    EXPLAINED: "It comes before the effect, but adds nothing once the accepted causes are known.",
    TOGETHER: "The two are no less related at the same moment, as when something unseen moves both.",
    NOT_PRIMA_FACIE: "It matters only while other causes are held fixed, as when it corrects their noise.",
}


def happens(causes: cp.Causes, name: str) -> bool:
    """Whether a variable is an event, so that changes in it are percentage points."""
    return causes.recording.variables[name].kind == "event"


def strength_text(causes: cp.Causes, relation: Any) -> str:
    if pd.isna(relation["strength"]):
        return numbers.MISSING
    each = " a step" if relation["measure"] == "alpha" and relation["end"] > relation["start"] else ""
    unit = "" if happens(causes, relation["cause"]) else " per unit"
    return numbers.effect(relation["strength"], happens(causes, relation["effect"])) + unit + each


def interval_text(relation: Any, points: bool) -> str:
    if pd.isna(relation["low"]):
        return numbers.MISSING
    return numbers.interval(relation["low"], relation["high"], points).removesuffix(" pts")


def relations_table(causes: cp.Causes, relations: pd.DataFrame) -> pd.DataFrame:
    """Rows of ``causes.in_steps`` in words."""
    rows = [
        (
            row["cause"],
            row["effect"],
            lag_words(row["start"], row["end"], causes.recording.grid.clock),
            strength_text(causes, row),
            interval_text(row, happens(causes, row["effect"])),
            numbers.rate(row["fdr"]),
            _remark(row),
        )
        for row in relations.to_dict("records")
    ]
    return pd.DataFrame(rows, columns=["Cause", "Effect", "Delay", "Strength", "95% interval", "fdr", "Remark"])


def explanation_table(causes: cp.Causes, effect: str, reasons: pd.DataFrame) -> pd.DataFrame:
    """The result of ``causes.explain`` in words."""
    clock, rows = causes.recording.grid.clock, []
    for row in reasons.to_dict("records"):
        steps = round(row["lag"] / clock.step_length) if isinstance(row["lag"], pd.Timedelta) else row["lag"]
        score = numbers.effect(row["score"], happens(causes, effect))
        rows.append((row["cause"], f"{lag_words(steps, steps, clock)} before", score, _evidence(causes, row)))
    return pd.DataFrame(rows, columns=["Cause", "When", "Score", "Remark"])


def _remark(row: Any) -> str:
    if row["verdict"] != ACCEPTED:
        return row["verdict"]
    remarks = {"rare": "rare", "curved": "not linear", "changes": "changes over time"}
    return ", ".join(words for column, words in remarks.items() if row[column])


def _evidence(causes: cp.Causes, reason: Any) -> str:
    if not happens(causes, reason["cause"]):
        return f"{'was' if reason['observed'] else 'not recorded, probably'} {numbers.number(reason['value'])}"
    chance = f"{numbers.percent(reason['probability'])} likely"
    seen = f"not recorded, {chance}" if not reason["observed"] else chance if reason["probability"] < 0.995 else "seen"
    timing = (
        "at full strength" if reason["timing"] > 0.995 else f"at {numbers.percent(reason['timing'])} of full strength"
    )
    return f"{seen}, {timing}"


def profile_words(causes: cp.Causes, relation: Any) -> str:
    """What to take from one tested relation."""
    if relation["verdict"] != ACCEPTED:
        return f"Turned down: {relation['verdict']}. {REASONS.get(relation['verdict'], '')}"
    points = happens(causes, relation["effect"])
    words = f"{causes.words(relation)} The 95% interval is {interval_text(relation, points)}."
    if points and not pd.isna(relation["baseline"]):
        after, usual = (numbers.percent(relation[name]) for name in ("after_cause", "baseline"))
        words += f" It follows in {after} of these windows, against {usual} of all."
    if relation["curved"]:
        words += " That is an average: the cause acts more at some levels than at others."
    if relation["changes"]:
        quarters = ", ".join(numbers.effect(relation[period], points) for period in PERIOD_COLUMNS)
        words += f" It changes over time. By quarter of the data: {quarters}."
    return words


def moment_words(causes: cp.Causes, effect: str, step: int) -> str:
    """Such as "glucose was 212 at 2025-03-04 08:15"."""
    grid = causes.recording.grid
    time = grid.times(np.array([step]))[0]
    if isinstance(time, pd.Timestamp):
        time = time.tz_localize(None).isoformat(" ").removesuffix(":00").removesuffix(" 00:00")
    value = "" if happens(causes, effect) else f" was {numbers.number(causes.recording.line(effect)[step])}"
    return f"{effect}{value} at {'row ' if grid.clock.kind == 'rows' else ''}{time}"
