"""What the graph editor shows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import networkx as nx
import pandas as pd

from causalprism_dash.data.kinds import column_kind
from causalprism_dash.errors import CausalPrismError
from causalprism_dash.figures.model_figures import judged_indices
from causalprism_dash.graphs.adjustment import HOW_TO_DIRECT
from causalprism_dash.graphs.columns import case_tiers, doubtful_zeros, suggest_columns
from causalprism_dash.graphs.export import edge_strengths
from causalprism_dash.graphs.variables import why_unusable, with_text_names

if TYPE_CHECKING:
    import causalprism_dash as cp

MOST_SUGGESTED = 30
MOST_REJECTED = 50


def offer(table: pd.DataFrame, outcome: str | None, treatment: str | None) -> dict[str, Any]:
    """The columns that can be variables and outcomes, and those to start from."""
    frame = with_text_names(table)
    unusable = {name: why_unusable(column) for name, column in frame.items()}
    outcomes = [
        name
        for name, column in frame.items()
        if not unusable[name] and (column_kind(column) != "category" or column.nunique() == 2)
    ]
    first, treated, last = case_tiers(frame) or [[], [], []]
    chosen = next((name for name in (outcome, *last, *outcomes[::-1]) if name in outcomes), None)
    treatment = next((name for name in (treatment, *treated) if name in unusable and not unusable[name]), None)
    suggested, notes = suggest_columns(frame, [name for name in (chosen, treatment) if name], MOST_SUGGESTED)
    return {
        "columns": [{"name": name, "unusable": reason} for name, reason in unusable.items()],
        "outcomes": outcomes,
        "outcome": chosen,
        "treatment": treatment,
        "suggested": suggested,
        "left_out": notes,
        "doubts": doubtful_zeros(frame[suggested]),
        "first": first,
        "last": last,
    }


def fit(model: cp.CausalModel) -> dict[str, Any]:
    rejected = model.independencies[model.independencies["rejected"]]
    return {
        "indices": judged_indices(model.fit_indices),
        "chi2": model.fit_indices["chi2"],
        "df": model.fit_indices["df"],
        "rows": model.rows,
        "edges": edge_strengths(model),
        "coefficients": model.coefficients,
        "rejected": rejected.head(MOST_REJECTED),
        "counts": {"implied": len(model.independencies), "rejected": len(rejected)},
        "notes": model.notes,
    }


def adjustments(graph: cp.CausalGraph, outcome: str, treatment: str | None) -> list[dict[str, Any]]:
    """For the treatment and each possible cause of the outcome, what to adjust for, or why nothing will do."""
    graph.require(outcome)

    def advice(cause: str) -> dict[str, Any]:
        try:
            return {"cause": cause, "adjust": sorted(graph.adjustment_set(cause, outcome))}
        except CausalPrismError as error:
            return {"cause": cause, "problem": str(error).removesuffix(f" {HOW_TO_DIRECT}")}

    causes = nx.ancestors(graph.to_networkx(), outcome) - graph.descendants(outcome)
    # A search that finds no effect of the treatment leaves it no path, and its effect is still the question.
    causes |= {name for name in graph.nodes if name == treatment != outcome}
    return sorted(map(advice, causes), key=lambda row: (row["cause"] != treatment, "problem" in row, row["cause"]))
