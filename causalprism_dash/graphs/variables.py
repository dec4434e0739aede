"""A table's columns as the variables of a graph, and its complete rows as numbers."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from causalprism_dash.data.kinds import Kind, as_yes_no, column_kind, yes_or_no
from causalprism_dash.errors import CausalPrismError, listing, require_columns

MOST_VARIABLES = 100
MOST_LEVELS = 30
#: Rows needed beyond one for each column of numbers.
SPARE_ROWS = 10
#: A column is a formula of others if they leave less than this share of its variance.
EXACT = 1e-9
#: Squares of numbers beyond this size, or below its inverse, come too near the limits of floating point.
LARGEST = 1e100


@dataclass(frozen=True)
class Variable:
    """A number takes one column of numbers. A yes/no or a category takes one for each level after its first."""

    name: str
    kind: Kind
    levels: tuple[str, ...] = ()

    @property
    def width(self) -> int:
        return max(len(self.levels) - 1, 1)

    def contrast(self, column: int) -> str:
        """What one of a category's columns compares."""
        return f"{self.levels[column + 1]} vs {self.levels[0]}" if self.kind == "category" else ""

    def encode(self, value: Any) -> np.ndarray:
        """One value as numbers, which are NaN if it is missing. A yes/no also takes a probability."""
        if not types.is_scalar(value):
            raise CausalPrismError(f'"{self.name}" takes one value, not {type(value).__name__}.')
        if pd.isna(value):
            return np.full(self.width, np.nan)
        if self.kind == "category":
            # A row of numbers turns the level 2 into 2.0.
            label = str(value) if str(value) in self.levels else str(value).removesuffix(".0")
            if label not in self.levels:
                raise CausalPrismError(f'"{self.name}" has no level "{value}". It has {listing(self.levels, 20)}.')
            return np.eye(len(self.levels))[self.levels.index(label), 1:]
        answer = yes_or_no(value) if self.kind == "yes/no" else None
        try:
            number = float(value if answer is None else answer)
        except (TypeError, ValueError):
            number = math.nan
        if self.kind == "yes/no" and not 0 <= number <= 1:
            raise CausalPrismError(f'"{self.name}" takes yes, no or a probability, not "{value}".')
        if not math.isfinite(number):
            raise CausalPrismError(f'"{self.name}" takes a finite number, not "{value}".')
        return np.array([number])

    def encode_column(self, column: pd.Series) -> np.ndarray:
        if self.kind == "number" and types.is_numeric_dtype(column):
            numbers = column.to_numpy(dtype=float, na_value=np.nan)
            return np.where(np.isfinite(numbers), numbers, np.nan)[:, None]
        codes, values = pd.factorize(column)
        return np.array([*map(self.encode, values), self.encode(None)])[codes]

    def decode(self, numbers: np.ndarray) -> float | str:
        """A number, the probability of yes, or the likeliest level."""
        return self.decode_column(numbers[None])[0].item()

    def decode_column(self, numbers: np.ndarray) -> np.ndarray:
        return np.array(self.levels)[shares(numbers).argmax(axis=1)] if self.kind == "category" else numbers[:, 0]

    def labels(self, numbers: np.ndarray) -> list[float] | list[str]:
        """Observed values as a table shows them."""
        return (np.array(self.levels)[shares(numbers).argmax(axis=1)] if self.levels else numbers[:, 0]).tolist()

    def likeliest(self, numbers: np.ndarray) -> np.ndarray:
        """Numbers as they are, and probabilities as their likeliest level."""
        return numbers if self.kind == "number" else np.eye(self.width + 1)[shares(numbers).argmax(axis=1), 1:]


def shares(numbers: np.ndarray) -> np.ndarray:
    """The probabilities of all levels, from those of the levels after the first."""
    return np.concatenate([1 - numbers.sum(axis=-1, keepdims=True), numbers], axis=-1)


@dataclass(frozen=True, eq=False)
class Observations:
    """The rows that hold every variable. Variables are in order of name, so the table's order cannot matter."""

    variables: Mapping[str, Variable]
    #: The columns of ``matrix`` that each variable takes.
    columns: Mapping[str, list[int]]
    matrix: np.ndarray
    #: Where each row is in the table.
    positions: np.ndarray
    #: For each variable, how many of the table's rows lack it.
    missing: Mapping[str, int]
    notes: tuple[str, ...]

    @property
    def rows(self) -> int:
        return len(self.matrix)

    @cached_property
    def mean(self) -> np.ndarray:
        return self.matrix.mean(axis=0)

    @cached_property
    def scale(self) -> np.ndarray:
        # A rare level can be absent from a part of the rows.
        return np.where(np.ptp(self.matrix, axis=0) > 0, self.matrix.std(axis=0), 1)

    @cached_property
    def standard(self) -> np.ndarray:
        return (self.matrix - self.mean) / self.scale

    @cached_property
    def correlation(self) -> np.ndarray:
        return self.standard.T @ self.standard / self.rows

    @cached_property
    def owners(self) -> list[str]:
        """The variable behind each column of ``matrix``."""
        return [name for name, columns in self.columns.items() for _ in columns]

    def part(self, rows: np.ndarray) -> Observations:
        return replace(self, matrix=np.asfortranarray(self.matrix[rows]), positions=self.positions[rows])

    def columns_of(self, names: Iterable[str]) -> list[int]:
        return [column for name in names for column in self.columns[name]]

    def values(self, rows: np.ndarray | slice = slice(None)) -> dict[str, np.ndarray]:
        """Each variable's numbers in some rows."""
        chosen = self.matrix[rows]
        return {name: chosen[:, columns[0] : columns[-1] + 1] for name, columns in self.columns.items()}

    def some_rows(self, most: int, seed: int) -> np.ndarray:
        """Every row, or a random ``most`` of them."""
        return np.sort(np.random.default_rng(seed).permutation(self.rows)[:most])


def with_text_names(table: pd.DataFrame) -> pd.DataFrame:
    """The table, with the distinct text names that a graph needs."""
    if not isinstance(table, pd.DataFrame):
        raise CausalPrismError(f"Give a DataFrame, not {type(table).__name__}. cp.read_table reads a file.")
    named = table if all(isinstance(name, str) for name in table.columns) else table.rename(columns=str)
    if named.columns.has_duplicates:
        twice = named.columns[named.columns.duplicated()].unique()
        raise CausalPrismError(f"Several columns are called {listing(twice)}. Rename them.")
    return named


def why_unusable(column: pd.Series) -> str | None:
    """Why a column cannot be a variable, as the end of a sentence, or None if it can."""
    if types.is_complex_dtype(column) or (column.dtype == object and not all(map(types.is_scalar, column))):
        return "it holds neither plain numbers nor labels"
    kind, distinct = column_kind(column), column.nunique()
    if distinct < 2:
        return "it never varies"
    if kind in ("date", "text") or types.is_timedelta64_dtype(column):
        return "it holds free text" if kind == "text" else "it holds dates or times, not numbers"
    if kind == "category" and distinct > MOST_LEVELS:
        return f"it has {distinct} levels, and the limit is {MOST_LEVELS}"
    if types.is_float_dtype(column):
        sizes = np.abs(column.to_numpy(dtype=float, na_value=np.nan))
        if not 1 / LARGEST < sizes.max(where=np.isfinite(sizes), initial=0) < LARGEST:
            return "its numbers are too large or too small to compute with"
    return None


def observe(table: pd.DataFrame, names: Sequence[str]) -> Observations:
    """Encode the named columns, keep the complete rows, and refuse what no model could be fitted to."""
    data = complete_rows(table, names)
    if groups := dict.fromkeys(listing(group, 20) for group in formulas(data).values()):
        raise CausalPrismError(
            f"The columns {'; and also '.join(groups)} determine one another exactly, as a copy, a total or a full "
            "set of one-hot columns does. Leave one column of each such group out."
        )
    return data


def complete_rows(table: pd.DataFrame, names: Sequence[str]) -> Observations:
    require_columns(names, table.columns)
    if not 2 <= len(names) <= MOST_VARIABLES:
        raise CausalPrismError(f"A graph takes 2 to {MOST_VARIABLES} usable columns, not {len(names)}. Choose others.")
    names = sorted(names)
    for name in names:
        if reason := why_unusable(table[name]):
            raise CausalPrismError(f'"{name}" cannot be a variable: {reason}. Leave it out, or recode it.')
    coded = {name: _codes(table[name]) for name in names}
    lacking = {name: ~np.isfinite(codes) for name, (_, codes, _) in coded.items()}
    positions = np.flatnonzero(~np.any(list(lacking.values()), axis=0))
    notes = [_missing_note(lacking, len(positions), len(table))] if len(positions) < len(table) else []

    variables, columns, blocks, width = {}, {}, [], 0
    for name, (kind, codes, labels) in coded.items():
        kept = codes[positions]
        present = np.unique(kept).astype(int) if labels else np.array([], int)
        variables[name] = Variable(name, kind, tuple(labels[code] for code in present))
        blocks.append(kept[:, None] == present[1:] if labels else kept[:, None])
        columns[name] = list(range(width, width := width + blocks[-1].shape[1]))
    if len(positions) < width + SPARE_ROWS:
        counted = notes[0] if notes else f"The table has {len(table)} rows."
        raise CausalPrismError(f"{counted} These variables need {width + SPARE_ROWS} rows. Use fewer columns.")
    if flat := [name for name, block in zip(names, blocks, strict=True) if (block == block[0]).all()]:
        raise CausalPrismError(f"{' '.join(notes)} In the rows that remain, {listing(flat)} never varies.".strip())
    missing = {name: int(rows.sum()) for name, rows in lacking.items()}
    matrix = np.vstack([block.T for block in blocks], dtype=float).T
    return Observations(variables, columns, np.asfortranarray(matrix), positions, missing, tuple(notes))


def _codes(column: pd.Series) -> tuple[Kind, np.ndarray, list[str]]:
    """A column's kind, its numbers or level codes with NaN where missing, and its labels."""
    if (answers := as_yes_no(column)) is not None:
        return "yes/no", answers, ["no", "yes"]
    if column_kind(column) == "number":
        return "number", pd.to_numeric(column).to_numpy(dtype=float, na_value=np.nan), []
    ordered = isinstance(column.dtype, pd.CategoricalDtype)
    codes, labels = pd.factorize(column if ordered else column.astype("str"), sort=True)
    return "category", np.where(codes < 0, np.nan, codes), [str(label) for label in labels]


def _missing_note(lacking: Mapping[str, np.ndarray], kept: int, total: int) -> str:
    counts = sorted(((int(rows.sum()), name) for name, rows in lacking.items() if rows.any()), reverse=True)
    costs = ", ".join(f'"{name}" ({count:,} missing)' for count, name in counts[:6])
    more = f" and {len(counts) - 6} more" if len(counts) > 6 else ""
    return f"{kept:,} of {total:,} rows remain, since the others lack a value of {costs}{more}."


def formulas(data: Observations, order: Iterable[str] | None = None) -> dict[str, list[str]]:
    """Each variable that is an exact linear formula of earlier ones, with all that the formula involves."""
    if np.linalg.eigvalsh(data.correlation)[0] > EXACT:
        return {}
    free: list[int] = []
    groups = {}
    for column in data.columns_of(order or data.columns):
        shared = data.correlation[free, column]
        weights = np.linalg.solve(data.correlation[np.ix_(free, free)], shared)
        if 1 - weights @ shared > EXACT:
            free.append(column)
        else:
            involved = [other for other, weight in zip(free, weights, strict=True) if abs(weight) > 1e-5]
            groups[data.owners[column]] = list(dict.fromkeys(data.owners[other] for other in [*involved, column]))
    return groups
