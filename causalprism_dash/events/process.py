"""A picture of the process: which activity usually comes after which."""

from __future__ import annotations

import numpy as np
import pandas as pd

from causalprism_dash.events.timeline import Timeline

MOST_ACTIVITIES = 30
#: Besides each activity's commonest way in, a step is drawn if it carries this share of its activity's cases.
COMMON = 0.3


def main_steps(line: Timeline) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The commonest activities in their usual order, and the main steps between them, each with its cases.

    Only an activity's first time in a case counts, and only steps that run forwards, so that there are no loops.
    """
    firsts = pd.DataFrame({"case": line.case, "activity": line.activity})[line.begins].drop_duplicates()
    cases = firsts["activity"].value_counts().head(MOST_ACTIVITIES)
    firsts = firsts[firsts["activity"].isin(cases.index)]
    order = _usual_order(firsts, cases.index)
    pairs = pd.DataFrame({"source": firsts["activity"], "target": firsts.groupby("case")["activity"].shift(-1)})
    steps = pairs.dropna().astype(int).value_counts().rename("cases").reset_index()
    steps = steps[order.get_indexer(steps["source"]) < order.get_indexer(steps["target"])]
    steps = steps[~steps["target"].duplicated() | (steps["cases"] >= COMMON * cases[steps["source"]].to_numpy())]
    activities = pd.DataFrame({"activity": line.activities[order], "cases": cases[order].to_numpy()})
    return activities, steps.assign(**{end: line.activities[steps[end]] for end in ("source", "target")})


def _usual_order(firsts: pd.DataFrame, activities: pd.Index) -> pd.Index:
    """Take next the activity that the others left come before least often."""
    places = np.full((firsts["case"].max() + 1, len(activities)), np.nan)
    places[firsts["case"], activities.get_indexer(firsts["activity"])] = firsts.index
    places = places[:: len(places) // 5_000 + 1]
    before = (places[:, :, None] < places[:, None, :]).sum(axis=0)
    lead = (before - before.T).clip(min=0) / np.isfinite(places).sum(axis=0).clip(min=1)
    order, left = [], list(range(len(activities)))
    while left:
        order.append(left.pop(int(lead[np.ix_(left, left)].sum(axis=0).argmin())))
    return activities[order]
