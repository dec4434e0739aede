"""Covariates as a matrix of standardised numbers, for learners and for balance."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from causalprism_dash.data.kinds import column_kind, level_text
from causalprism_dash.effects.binning import MOST_LEVELS, ROWS_FOR_QUANTILES, Levels
from causalprism_dash.errors import CausalPrismError, listing, require_columns
from causalprism_dash.rules.conditions import as_numbers
from causalprism_dash.work import side_by_side

MOST_FEATURES = 6_000
#: One column's levels may fill this many cells, so that a long table with many levels still fits in memory.
CELLS_FOR_LEVELS = 50_000_000


@dataclass(frozen=True)
class Numbers:
    """A number, held within far fences. Missing values become the mean, and get a marker of their own."""

    column: str
    fences: tuple[float, float]
    mean: float
    spread: float
    missing_share: float

    @classmethod
    def of(cls, column: pd.Series) -> Numbers:
        values = as_numbers(column)
        known = values[np.isfinite(values)]
        known = known[:: len(known) // ROWS_FOR_QUANTILES + 1] if len(known) else np.zeros(1)
        ranked = np.sort(known)
        low, high = ranked[len(ranked) // 100], ranked[-1 - len(ranked) // 100]
        # One wild value must not set the scale, nor send a linear model far off.
        fences = (low - (high - low), high + (high - low)) if high > low else (ranked[0], ranked[-1])
        known = known.clip(*fences)
        return cls(str(column.name), fences, known.mean(), known.std() or 1.0, np.isnan(values).mean())

    @property
    def labels(self) -> list[str]:
        return [self.column, *([f"{self.column} is missing"] if self.missing_share else [])]

    def fill(self, lines: np.ndarray, column: pd.Series) -> None:
        try:
            values = as_numbers(column)
        except (TypeError, ValueError):
            raise CausalPrismError(f'"{self.column}" held numbers or dates, and now holds text. Correct it.') from None
        missing = np.isnan(values)
        lines[0] = (values.clip(*self.fences) - self.mean) / self.spread
        lines[0][missing] = 0
        if self.missing_share:
            lines[1] = _standardised(missing, self.missing_share)


@dataclass(frozen=True)
class Markers:
    """One marker for each level, or a single one where there are only two."""

    column: str
    levels: Levels
    shares: dict[int, float]

    @classmethod
    def of(cls, column: pd.Series) -> Markers:
        levels = Levels.of(column, min(MOST_LEVELS, max(20, CELLS_FOR_LEVELS // max(len(column), 1))))
        shares = np.bincount(levels.codes(column)) / len(column)
        used = sorted(np.flatnonzero(shares).tolist(), key=lambda code: _level_label(levels, code))
        return cls(levels.column, levels, {code: shares[code] for code in (used[1:] if len(used) == 2 else used)})

    @property
    def labels(self) -> list[str]:
        return [f"{self.column} is {_level_label(self.levels, code)}" for code in self.shares]

    def fill(self, lines: np.ndarray, column: pd.Series) -> None:
        codes = self.levels.codes(column)
        for line, (code, share) in zip(lines, self.shares.items(), strict=True):
            line[:] = _standardised(codes == code, share)


@dataclass(frozen=True)
class Encoder:
    """Learns the scales and levels of some rows, and encodes those or new rows alike."""

    parts: tuple[Numbers | Markers, ...]

    @classmethod
    def fit(cls, frame: pd.DataFrame) -> Encoder:
        kinds = ((column, column_kind(column)) for _, column in frame.items())
        parts = tuple(
            Numbers.of(column) if kind in ("number", "date") else Markers.of(column) for column, kind in kinds
        )
        if (width := sum(len(part.labels) for part in parts)) > MOST_FEATURES:
            widest = sorted(parts, key=lambda part: -len(part.labels))[:5]
            raise CausalPrismError(
                f"The covariates' levels make {width:,} features, and the limit is {MOST_FEATURES:,}. "
                f"Leave out columns with many levels, such as {listing(part.column for part in widest)}."
            )
        return cls(parts)

    @property
    def labels(self) -> list[str]:
        """What each column of the matrix stands for."""
        return [label for part in self.parts for label in part.labels]

    @property
    def sources(self) -> list[str]:
        """The covariate behind each column of the matrix."""
        return [part.column for part in self.parts for _ in part.labels]

    def transform(self, frame: pd.DataFrame, dtype: type = np.float64) -> np.ndarray:
        """A matrix with one row for each of the frame's, and no missing values."""
        lines: np.ndarray = np.empty((len(self.sources), len(frame)), dtype=dtype)
        self.fill(lines, frame)
        return lines.T

    def fill(self, lines: np.ndarray, frame: pd.DataFrame) -> None:
        """Write the transposed matrix into the first of ``lines``."""
        require_columns([part.column for part in self.parts], frame.columns)
        blocks = np.split(lines, np.cumsum([len(part.labels) for part in self.parts], dtype=int))
        columns = [frame[part.column] for part in self.parts]
        list(
            side_by_side(
                lambda part, block, column: part.fill(block, column), self.parts, blocks, columns, rows=len(frame)
            )
        )


def _standardised(marker: np.ndarray, share: float) -> np.ndarray:
    return (marker - share) / (np.sqrt(share * (1 - share)) or 1.0)


def _level_label(levels: Levels, code: int) -> str:
    if code == 0:
        return "missing"
    return "another value" if code == levels.size - 1 else level_text(levels.values[code - 1])
