"""Look closely at one cause and one effect."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from causalprism_dash.errors import CausalPrismError
from causalprism_dash.temporal.claims import Claim
from causalprism_dash.temporal.discoveries import ACCEPTED, Null, as_table
from causalprism_dash.temporal.doubts import EXPLAINED
from causalprism_dash.temporal.inference import FEWEST_ROWS, UNCLEAR, judge, model_of
from causalprism_dash.temporal.panel import Panel, prepare
from causalprism_dash.temporal.products import Products, Window
from causalprism_dash.temporal.recording import Recording
from causalprism_dash.temporal.search import anchorings
from causalprism_dash.temporal.strength import NORMAL_95
from causalprism_dash.temporal.variables import choose_variables
from causalprism_dash.temporal.wording import lag_words, relation_words
from causalprism_dash.work import Work


def try_hypothesis(
    recording: Recording, null: Null, cause: str, effect: str, lags: tuple[int, int], work: Work
) -> pd.Series:
    """Test a window that was fixed in advance, given the effect's other causes."""
    settings, grid = replace(recording.settings, causes=(cause,), effects=(effect,)), recording.grid
    variables = choose_variables(recording.table, grid, settings)[0]
    names = {variable.name for variable in variables}
    earlier = [replace(one, cause=False, effect=False) for one in recording.variables.values() if one.name not in names]
    panel = prepare(recording.table, grid, variables + earlier, settings, work.part(0, 0.5))
    source, target = _only(panel, "cause", cause), _only(panel, "effect", effect)
    products = Products.of(panel.values, range(len(panel.values)), grid.usable, grid.reach, work.part(0.5, 0.9))
    asked = panel.variables[source]
    rivals = [
        one
        for one in panel.rivals(target)
        if one != source and not (panel.variables[one].sources == asked.sources and panel.variables[one] in earlier)
    ]
    model = model_of(panel, products, settings.fdr, target, rivals, (source,))
    if model is None:
        raise CausalPrismError(f'"{effect}" was observed at fewer than {FEWEST_ROWS} steps, which is too few to test.')
    _, search, terms = model
    source = search.panel.variables.index(asked)
    window = Window(source, *lags, anchorings(search.panel, source)[0])
    # The others were chosen without this cause, so some may have been standing in for it.
    terms = [term for term in terms if abs(search.fit([window, *(t for t in terms if t != term)]).test(term)[0]) > 2.5]
    row = as_table([judge(search, Claim(window, terms), movable=False) | {"tried": 1}], null).iloc[0].drop("fdr")
    if row["p"] > settings.fdr:
        row["verdict"] = EXPLAINED if terms and abs(search.fit([]).test(window)[0]) > search.entry else UNCLEAR
    elif pd.isna(row["verdict"]):
        row["verdict"] = ACCEPTED
    row["happens"] = panel.variables[target].kind == "event"
    if row["verdict"] == ACCEPTED:
        row["words"] = relation_words(row, grid.clock, asked.kind == "event", row["happens"])
    else:
        row["words"] = (
            f"{cause} is not shown to affect {effect} {lag_words(*lags, grid.clock)} later: {row['verdict']}."
        )
    return row.rename(None)


def lag_profile(recording: Recording, cause: str, effect: str) -> pd.DataFrame:
    """The effect's mean at each lag after the cause, with nothing held fixed. A number "occurs" in its top quarter."""
    grid, weights, outcome = recording.grid, recording.line(cause), recording.line(effect)
    if recording.variables[cause].kind == "number":
        limit = np.nanquantile(weights, 0.75)
        weights = weights > limit if (weights > limit).any() else weights >= limit
    steps = np.flatnonzero(np.nan_to_num(weights) > 1e-3)
    rows = []
    for lag in range(grid.max_lag + 1):
        seen = steps[~np.isnan(outcome[steps + lag])]
        weight, values = weights[seen].astype(float), outcome[seen + lag]
        mean = weight @ values / weight.sum() if len(seen) else np.nan
        margin = NORMAL_95 * np.sqrt(weight**2 @ (values - mean) ** 2) / (weight.sum() or np.nan)
        rows.append((lag, mean, mean - margin, mean + margin, weight.sum()))
    profile = pd.DataFrame(rows, columns=["lag", "after_cause", "low", "high", "occurrences"])
    return profile.assign(baseline=np.nanmean(outcome[grid.series >= 0]))


def _only(panel: Panel, role: str, text: str) -> int:
    matches = [number for number, variable in enumerate(panel.variables) if getattr(variable, role)]
    if len(matches) > 1:
        raise CausalPrismError(f'"{text}" has several states. Choose one, as in {panel.variables[matches[0]].name}.')
    return matches[0]
