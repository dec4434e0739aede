"""The rows of a table that a study can use, with their roles as arrays."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from causalprism_dash.effects.binning import Binned
from causalprism_dash.effects.covariates import choose_covariates
from causalprism_dash.effects.encoding import Encoder
from causalprism_dash.effects.responses import read_arms, read_outcome, role_columns
from causalprism_dash.effects.roles import Roles
from causalprism_dash.errors import CausalPrismError, require_columns

FEWEST_TO_FIT_AN_ARM = 10
FEWEST_CLUSTERS = 8
MOST_KEPT_CELLS = 10_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Sample:
    """Every array has one entry for each usable row, and ``positions`` says where that row is in the table."""

    positions: np.ndarray
    treated: np.ndarray
    outcome: np.ndarray
    weights: np.ndarray
    clusters: np.ndarray | None
    covariates: pd.DataFrame
    known_propensity: np.ndarray | None
    yes_no: bool
    treated_label: str
    control_label: str
    #: The columns that the treatment and the outcome are made of.
    responses: tuple[str, ...]
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.positions)

    @cached_property
    def binned(self) -> Binned:
        return Binned.of(self.covariates)

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder.fit(self.covariates)

    def encoded(self, rows: np.ndarray) -> np.ndarray:
        """These rows' covariates as the encoder's matrix. A sample of modest size is encoded once and kept."""
        if len(self) * len(self.encoder.sources) > MOST_KEPT_CELLS:
            return self.encoder.transform(self.covariates.take(rows))
        return self._matrix.take(rows, axis=0)

    @cached_property
    def _matrix(self) -> np.ndarray:
        return np.ascontiguousarray(self.encoder.transform(self.covariates))

    def shuffled_shares(self, rng: np.random.Generator) -> np.ndarray:
        """A random number from 0 to 1 for each row, spread evenly in each arm and shared by a cluster's rows.

        Cutting it anywhere gives folds, or a split, that keep the arms' sizes and never part a cluster.
        """
        units = np.arange(len(self)) if self.clusters is None else self.clusters
        mostly_treated = np.bincount(units, self.treated) / np.bincount(units) > self.treated.mean()
        shares = np.empty(len(mostly_treated))
        for members in (mostly_treated, ~mostly_treated):
            shares[members] = (rng.permutation(members.sum()) + 0.5) / max(members.sum(), 1)
        return shares[units]


def draw_sample(table: pd.DataFrame, roles: Roles, propensities: np.ndarray | None = None) -> Sample:
    """Check the roles against the table, and keep the rows that have all of them."""
    require_columns([name for name in (roles.weights, roles.cluster) if name is not None], table.columns)
    if roles.treatment == roles.outcome:
        raise CausalPrismError(f'"{roles.outcome}" is both the treatment and the outcome. Choose two columns.')
    arms = read_arms(table, roles.treatment, roles.treated, roles.control)
    outcome = read_outcome(table, roles.outcome)
    weights = np.ones(len(table)) if roles.weights is None else _numbers(table[roles.weights], "weight", np.inf)
    known = _known_propensity(table, roles.propensity if propensities is None else propensities)
    notes = [f'In "{roles.treatment}", "{arms.treated_label}" is treated and "{arms.control_label}" is control.']
    if arms.treated_label == roles.treatment or roles.treatment not in table.columns:
        notes = [f"Rows where {arms.treated_label} are treated, and the others are controls."]
    notes += meanings_of(table, roles)

    gaps = {
        "another arm or no treatment value" if arms.other_arms else "no treatment value": np.isnan(arms.values),
        "no outcome": np.isnan(outcome.values),
        "a missing or zero weight": ~(weights > 0),
    }
    if roles.cluster is not None:
        gaps["no cluster"] = table[roles.cluster].isna().to_numpy()
    if known is not None:
        gaps["a propensity that is missing, 0 or 1"] = ~((known > 0) & (known < 1))
    usable = np.ones(len(table), dtype=bool)
    for reason, lacking in gaps.items():
        if count := int((usable & lacking).sum()):
            notes.append(f"Dropped {count:,} {'row' if count == 1 else 'rows'} with {reason}.")
        usable &= ~lacking

    rows = table if usable.all() else table[usable]
    treated = arms.values[usable] == 1
    clusters = None if roles.cluster is None else pd.factorize(rows[roles.cluster])[0]
    _require_enough(treated, clusters, notes)
    if np.ptp(outcome.values[usable]) == 0:
        raise CausalPrismError(f'The outcome "{roles.outcome}" is the same in every row. Choose one that varies.')
    names, covariate_notes = choose_covariates(table, rows, roles)
    if not names and known is None:
        covariate_notes.append("There are no covariates, so the effect is causal only if treatment was randomised.")
    return Sample(
        positions=np.flatnonzero(usable),
        treated=treated,
        outcome=outcome.values[usable],
        weights=weights[usable],
        clusters=clusters,
        covariates=rows[names],
        known_propensity=None if known is None else known[usable],
        yes_no=outcome.yes_no,
        treated_label=arms.treated_label,
        control_label=arms.control_label,
        responses=(*role_columns(table, roles.treatment), *role_columns(table, roles.outcome)),
        notes=(*notes, *covariate_notes),
    )


def meanings_of(table: pd.DataFrame, roles: Roles) -> list[str]:
    """What the treatment and the outcome of a case table stand for in its log."""
    meanings = table.attrs.get("meanings", {})
    return [f'"{name}" is {meanings[name]}.' for name in (roles.treatment, roles.outcome) if name in meanings]


def _known_propensity(table: pd.DataFrame, given: str | float | np.ndarray | None) -> np.ndarray | None:
    if given is None:
        return None
    if isinstance(given, str):
        require_columns([given], table.columns)
        return _numbers(table[given], "propensity", 1)
    if np.shape(given) not in ((), (len(table),)):
        raise CausalPrismError(f"There are {np.size(given):,} propensities for {len(table):,} rows. Give one a row.")
    return _numbers(pd.Series(given, index=table.index, name="propensity"), "propensity", 1)


def _numbers(column: pd.Series, role: str, most: float) -> np.ndarray:
    values = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    wrong = column.notna().to_numpy() & ~(np.isfinite(values) & (values >= 0) & (values <= most))
    if wrong.any():
        allowed = "from 0 to 1" if most == 1 else "of 0 or more"
        raise CausalPrismError(
            f'A {role} must be a number {allowed}, but "{column.name}" holds "{column.iloc[wrong.argmax()]}" '
            f"in row {column.index[wrong.argmax()]}."
        )
    return values


def _require_enough(treated: np.ndarray, clusters: np.ndarray | None, notes: list[str]) -> None:
    counts = int(treated.sum()), int((~treated).sum())
    if min(counts) < FEWEST_TO_FIT_AN_ARM:
        raise CausalPrismError(
            f"There are {counts[0]:,} treated and {counts[1]:,} control rows, and an estimate needs at least "
            f"{FEWEST_TO_FIT_AN_ARM} of each. {' '.join(notes)}"
        )
    if clusters is None:
        return
    per_arm = [len(np.unique(clusters[arm])) for arm in (treated, ~treated)]
    if clusters.max() + 1 < FEWEST_CLUSTERS or min(per_arm) < FEWEST_CLUSTERS // 2:
        raise CausalPrismError(
            f"There are {clusters.max() + 1} clusters, {per_arm[0]} with treated rows and {per_arm[1]} with controls. "
            f"An interval needs {FEWEST_CLUSTERS}, and {FEWEST_CLUSTERS // 2} in each arm. Use finer clusters."
        )
