"""Control false discoveries over all hypotheses."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from causalprism_dash.temporal.doubts import EXPLAINED
from causalprism_dash.temporal.grid import PERIODS
from causalprism_dash.temporal.inference import UNCLEAR

ACCEPTED = "accepted"
FEWEST_SCORES = 200
HISTOGRAM_EDGES = np.linspace(-10, 10, 81)
LEADING = ["cause", "effect", "start", "end", "strength", "fdr", "low", "high", "measure", "changes", "rare", "curved"]
DETAILS = ["verdict", "score", "p", "alpha", "carry", "epsilon_avg", "after_cause", "baseline", "occurrences"]
PERIOD_COLUMNS = [f"period_{number + 1}" for number in range(PERIODS)]


@dataclass(frozen=True)
class Null:
    """What scores look like where there is no cause: normal around 0, with this ``spread``.

    ``empirical`` says that there were enough scores to measure the spread. ``counts`` is the histogram of all
    single-lag scores over ``HISTOGRAM_EDGES``, with the extremes in the outer bins; ``size`` of them look null.
    """

    spread: float
    empirical: bool
    size: int
    counts: list[int]

    @classmethod
    def fit(cls, background: np.ndarray, foreground: np.ndarray) -> Null:
        """Match the centre of the scores. The null is widened when they clearly ask for it, and never narrowed."""
        empirical = len(background) >= FEWEST_SCORES
        spread = float(np.median(abs(background)) / ndtri(0.75)) if empirical else 1.0
        wider = empirical and spread > 1 + 2.5 / np.sqrt(len(background))
        scores = np.clip(np.concatenate([background, foreground]), HISTOGRAM_EDGES[0], HISTOGRAM_EDGES[-1])
        counts = np.histogram(scores, HISTOGRAM_EDGES)[0].tolist()
        return cls(spread if wider else 1.0, empirical, len(background), counts)

    def p_values(self, scores: Any, tried: Any) -> Any:
        """Each score pays for every window that could have been chosen in its place."""
        return np.minimum(1, 2 * ndtr(-abs(scores) / self.spread) * tried)


def decide(rows: list[dict[str, Any]], null: Null, fdr: float) -> pd.DataFrame:
    """All hypotheses with their false discovery rates and verdicts. Rare causes are a family of their own."""
    table = as_table(rows, null)
    open_ = table["verdict"].isna()
    # A relation that is turned down for another reason must not make room for weaker ones.
    table["fdr"] = table["p"].where(open_, 1.0).groupby(table["rare"]).transform(false_discovery_rates)
    table.loc[open_, "verdict"] = np.where(table["fdr"][open_] <= fdr, ACCEPTED, UNCLEAR)
    table.loc[(table["p"] > fdr) & (table["verdict"] != EXPLAINED), "verdict"] = UNCLEAR
    order = np.lexsort((-table["score"].abs(), table["verdict"] != ACCEPTED))
    return table.iloc[order].reset_index(drop=True)


def as_table(rows: list[dict[str, Any]], null: Null) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=[*LEADING, *DETAILS, *PERIOD_COLUMNS, "tried"])
    table = table.astype({"verdict": "str", "measure": "str", "score": float, "tried": float, "rare": bool})
    return table.assign(
        p=null.p_values(table["score"], table.pop("tried")),
        changes=table["changes"].eq(True),
        curved=table["curved"].eq(True),
    )


def false_discovery_rates(p_values: pd.Series) -> np.ndarray:
    """Benjamini and Hochberg's adjusted p-values."""
    order = np.argsort(-p_values.to_numpy(), kind="stable")
    rates = np.empty(len(order))
    rates[order] = np.minimum.accumulate(p_values.to_numpy()[order] * len(order) / np.arange(len(order), 0, -1))
    return rates
