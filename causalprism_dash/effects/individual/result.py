"""The effect of the treatment on each row."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from causalprism_dash.data.names import column_names
from causalprism_dash.effects.estimate import Z
from causalprism_dash.effects.individual.check import Check, check_effects
from causalprism_dash.errors import CausalPrismError
from causalprism_dash.notebook import Displayed
from causalprism_dash.work import Work

if TYPE_CHECKING:
    from causalprism_dash.effects.individual.predictor import Predictor
    from causalprism_dash.study import Study


@dataclass(frozen=True, eq=False, repr=False)
class IndividualEffects(Displayed):
    """What ``study.individual_effects()`` returns. Arrays have one entry for each row of the study's table.

    A row that the study dropped, say for a missing outcome, is predicted like a new one.

    Attributes:
        values: The expected effect for rows with these covariates.
        se: The uncertainty of each value, as a standard error.
        held_out: The value by the models that never saw the row. Checks and gains use these.
        learners: Each learner's weight in the blend, and its held-out loss.
        drivers: The covariates by ``importance``, their share in the variation of the values. ``spread`` is that
            variation in the outcome's units, and ``pattern`` says how the benefit moves. They describe the model, and
            are no causes.
    """

    study: Study
    learner: str
    options: dict[str, Any]
    values: np.ndarray
    se: np.ndarray
    held_out: np.ndarray
    learners: pd.DataFrame
    drivers: pd.DataFrame
    _fitted: Predictor | None = field(default=None)

    @property
    def benefit(self) -> np.ndarray:
        """The values, signed so that more is better."""
        return self.study.roles.sign * self.values

    @property
    def low(self) -> np.ndarray:
        """The lower end of each value's approximate 95% interval."""
        return self.values - Z * self.se

    @property
    def high(self) -> np.ndarray:
        """The upper end of each value's approximate 95% interval."""
        return self.values + Z * self.se

    @property
    def table(self) -> pd.DataFrame:
        """Each row's effect, low, high and benefit, indexed like the study's table."""
        columns = {"effect": self.values, "low": self.low, "high": self.high, "benefit": self.benefit}
        return pd.DataFrame(columns, index=self.study.table.index)

    @cached_property
    def check(self) -> Check:
        """Calibration and a Qini curve on held-out rows, against "the effect is the same for everyone"."""
        return check_effects(self.study, self.held_out)

    @property
    def notes(self) -> list[str]:
        notes = []
        if dropped := len(self.values) - len(self.study.sample):
            notes.append(f"The models learnt nothing from {dropped:,} dropped rows, and predict them like new ones.")
        if lonely := int((~self.study.scores.overlapping).sum()):
            notes.append(
                f"{lonely:,} rows have few counterparts in the other arm. Their effects are extrapolated, and they "
                "take no part in the held-out checks."
            )
        return notes

    def predict(self, new_rows: pd.DataFrame | pd.Series) -> np.ndarray:
        """The effect for rows that have the study's covariates."""
        return self.predict_interval(new_rows)["effect"].to_numpy(copy=True)

    def predict_interval(self, new_rows: pd.DataFrame | pd.Series) -> pd.DataFrame:
        """The effect, low and high for rows that have the study's covariates."""
        if isinstance(new_rows, pd.Series):
            new_rows = new_rows.to_frame().T.infer_objects()
        if not isinstance(new_rows, pd.DataFrame):
            raise CausalPrismError(f"New rows are a DataFrame with the covariates, not a {type(new_rows).__name__}.")
        x = self._predictor.encoder.transform(new_rows.set_axis(column_names(new_rows), axis=1))
        by_fold, se = self._predictor.by_fold(x)
        effect = by_fold.mean(axis=0)
        return pd.DataFrame({"effect": effect, "low": effect - Z * se, "high": effect + Z * se}, index=new_rows.index)

    def on(self, outcome: str, **work: Any) -> IndividualEffects:
        """The same treatment's effects on a second outcome, such as a cost, by "cfrnet" again or else by "auto".

        ``work`` is ``progress``, ``cancel`` and ``executor``.
        """
        require_no_covariate(outcome, self.study)
        learner = self.learner if self.learner == "cfrnet" else "auto"
        return self.study.with_outcome(outcome, "lower").individual_effects(learner, **work, **self.options)

    def state(self) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
        """What the store keeps. The models are not kept: ``predict`` fits them again, to the same result."""
        rows = pd.DataFrame({"values": self.values, "se": self.se, "held_out": self.held_out})
        frames = {"rows": rows, "learners": self.learners, "drivers": self.drivers}
        return {"learner": self.learner, "options": self.options}, frames

    @classmethod
    def restore(cls, study: Study, saved: dict[str, Any], frames: dict[str, pd.DataFrame]) -> IndividualEffects:
        values, se, held_out = (frames["rows"][name].to_numpy() for name in ("values", "se", "held_out"))
        return cls(
            study, saved["learner"], saved["options"], values, se, held_out, frames["learners"], frames["drivers"]
        )

    @cached_property
    def _predictor(self) -> Predictor:
        from causalprism_dash.effects.individual.predictor import fit_predictor

        if self._fitted is None and self.learner not in ("auto", "cfrnet"):
            raise CausalPrismError(f"Saved effects do not keep their {self.learner}. Fit them again to predict.")
        return self._fitted or fit_predictor(self.study, self.learner, self.options, Work())

    def __repr__(self) -> str:
        low, high = np.quantile(self.values, [0.1, 0.9])
        return (
            f'<IndividualEffects on "{self.study.roles.outcome}" for {len(self.values):,} rows: '
            f"mean {self.values.mean():+.3g}, middle 80% from {low:+.3g} to {high:+.3g}. {self.check.verdict}>"
        )


def require_no_covariate(outcome: str, study: Study) -> None:
    """An outcome comes after the treatment, so adjusting another outcome's effect for it would bias that effect."""
    if outcome in study.covariates:
        raise CausalPrismError(
            f'"{outcome}" is an outcome, but the study of "{study.roles.outcome}" uses it as a covariate. '
            f'Make that study with exclude=["{outcome}"].'
        )
