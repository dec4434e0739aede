"""A study's rows as the projection view draws them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from causalprism_dash.figures.ranking import column_uses
from causalprism_dash.rules.rule import Rule
from causalprism_dash.subgroups.projection import project

if TYPE_CHECKING:
    from causalprism_dash.subgroups.result import Subgroups

#: More dots than this only hide each other.
SHOWN_ROWS = 12_000
SHADES, SIDE = 9, 1_000
#: Rows with equal covariates would share one dot, so each is moved by about this share of the map.
JITTER = 0.006


@dataclass(frozen=True, eq=False)
class Dots:
    """The rows that are drawn: their ``places`` in the study's sample."""

    places: np.ndarray

    @classmethod
    def of(cls, found: Subgroups) -> Dots:
        count, rng = len(found.study.sample), np.random.default_rng([found.study.roles.seed, 8])
        return cls(rng.choice(count, min(count, SHOWN_ROWS), replace=False))

    def drawing(self, found: Subgroups, all_covariates: bool) -> dict[str, Any]:
        """Each dot's place, from 0 to ``SIDE``, and its shade under each colouring."""
        study, sample = found.study, found.study.sample
        rows = sample.covariates.take(self.places)
        uses = {name: count for name, count in column_uses(found.rules).items() if name in rows}
        weights = None if all_covariates or not uses else {name: float(count) ** 2 for name, count in uses.items()}
        projection = project(rows, weights=weights, seed=study.roles.seed)
        points = projection.place(rows)
        points += np.random.default_rng(0).normal(0, JITTER * np.ptp(points), points.shape)
        points -= points.min(axis=0)
        x, y = (points * (SIDE / points.max())).round().astype(int).T
        effects = found.modelled_effects[self.places]
        return {
            "x": x.tolist(),
            "y": y.tolist(),
            "rows": len(sample),
            "stress": projection.stress,
            "arm": {
                "shades": _digits(sample.treated[self.places]),
                "labels": [sample.control_label, sample.treated_label],
            },
            "outcome": _shaded(sample.outcome[self.places], (0, 1) if sample.yes_no else None),
            "effect": _shaded(effects, _around(effects, found.overall.value, found.overall.high - found.overall.low)),
        }

    def members(self, found: Subgroups, first: Rule, second: Rule | None) -> dict[str, Any]:
        """For each dot 0, 1 for the first rule, 2 for the second or 3 for both, and the study's count of each."""
        study = found.study
        codes = study.coverage.rows(first).astype(np.uint8)
        if second is not None:
            codes += study.coverage.rows(second) * np.uint8(2)
        codes = study.among_sample(codes)
        counts = [int(np.count_nonzero(codes == code)) for code in range(4)]
        return {"codes": _digits(codes[self.places]), "counts": counts}


def _around(values: np.ndarray, centre: float, least: float) -> tuple[float, float]:
    """A scale no narrower than the overall interval, so that noise does not look like a difference."""
    reach = max(float(np.percentile(np.abs(values - centre), 98)), least)
    return centre - reach, centre + reach


def _shaded(values: np.ndarray, ends: tuple[float, float] | None) -> dict[str, Any]:
    low, high = ends or np.percentile(values, [2, 98])
    low, high = (low, high) if high > low else (values.min(), values.max())
    shares = np.nan_to_num((values - low) / (high - low or 1), nan=0.5).clip(0, 1)
    return {"shades": _digits(np.round(shares * (SHADES - 1))), "low": low, "high": high}


def _digits(values: np.ndarray | pd.Series) -> str:
    return (np.asarray(values).astype(np.uint8) + ord("0")).tobytes().decode()
