"""Which columns a study adjusts for, and why the others are left out."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection

import pandas as pd

from causalprism_dash.data.kinds import column_kind
from causalprism_dash.data.names import OUTCOME_PREFIX
from causalprism_dash.effects.responses import role_columns
from causalprism_dash.effects.roles import Roles
from causalprism_dash.errors import CausalPrismError, listing, require_columns

MOST_COVARIATES = 2_000
FEWEST_ROWS_FOR_AN_ID = 20
NOT_DRAWN = "not in the graph, which biases the effect if one is a confounder"
ID_NAME = re.compile(r"(?i:(^|[\W_])(id|key|index|row|no|nr)$|^unnamed)|[a-z](Id|ID)$")


def choose_covariates(table: pd.DataFrame, rows: pd.DataFrame, roles: Roles) -> tuple[list[str], list[str]]:
    """The covariates and the notes on them. ``rows`` are the usable rows of ``table``."""
    own = (roles.weights, roles.cluster, roles.propensity)
    taken = {*role_columns(table, roles.treatment), *role_columns(table, roles.outcome), *own}
    require_columns([*roles.exclude, *(roles.covariates or ())], table.columns)
    if clashing := [name for name in roles.covariates or () if name in taken]:
        raise CausalPrismError(f"{listing(clashing)} has another role, so it cannot be a covariate. Take it out.")
    named = table.columns if roles.covariates is None else roles.covariates
    candidates = [name for name in named if name not in taken and name not in roles.exclude]
    if len(candidates) > MOST_COVARIATES:
        raise CausalPrismError(
            f"There are {len(candidates):,} covariates, and the limit is {MOST_COVARIATES:,}. Name those to use."
        )
    left_out: dict[str, list[str]] = defaultdict(list)
    kept: list[str] = []
    for name in candidates:
        reason = _why_useless(rows[name], chosen=roles.covariates is not None)
        (left_out[reason] if reason else kept).append(name)
    if roles.graph is not None:
        constant = left_out.get("constant", [])
        safe, drawn = _safe_in_graph(table, roles, [*kept, *constant])
        left_out["unsafe to adjust for"] = [name for name in kept if name in drawn and name not in safe]
        left_out[NOT_DRAWN] = [name for name in kept if name not in drawn]
        kept = [name for name in kept if name in safe]
    return kept, [f"Left out as {reason}: {listing(names, 20)}." for reason, names in left_out.items() if names]


def _why_useless(column: pd.Series, chosen: bool) -> str | None:
    if str(column.name).startswith(OUTCOME_PREFIX) and not chosen:
        return "another outcome"
    kind = column_kind(column)
    if kind == "text":
        return "free text or labels that seldom repeat"
    if column.iloc[:100].nunique(dropna=False) == 1 and column.nunique(dropna=False) == 1:
        return "constant"
    return "a row id" if kind == "number" and not chosen and _is_row_id(column) else None


def _is_row_id(column: pd.Series) -> bool:
    """Whole numbers that never repeat, and either count the rows or are named like an id."""
    if len(column) < FEWEST_ROWS_FOR_AN_ID or not pd.api.types.is_numeric_dtype(column):
        return False
    if (column.to_numpy(dtype=float, na_value=0.5)[:100] % 1).any() or not column.is_unique:
        return False
    # Drawn at random from so narrow a range, measurements would have repeated.
    narrow = float(column.max()) - float(column.min()) < len(column) ** 2 / 20
    return narrow or bool(ID_NAME.search(str(column.name)))


def _safe_in_graph(table: pd.DataFrame, roles: Roles, candidates: Collection[str]) -> tuple[list[str], tuple[str, ...]]:
    """The candidates that are safe to adjust for, and all the graph's variables."""
    from causalprism_dash.graphs.graph import CausalGraph

    ends = [role_columns(table, role) for role in (roles.treatment, roles.outcome)]
    if any(len(columns) != 1 for columns in ends):
        raise CausalPrismError("With a graph, the treatment and the outcome must each rest on one of its variables.")
    graph = CausalGraph.from_dagitty(str(roles.graph))
    return graph.safe_covariates(ends[0][0], ends[1][0], candidates), graph.nodes
