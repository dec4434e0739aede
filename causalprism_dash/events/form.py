"""A case table's definition as plain values, as a form, a command line or an example gives it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from causalprism_dash.data.names import OUTCOME_PREFIX
from causalprism_dash.errors import CausalPrismError, listing, require_choice
from causalprism_dash.events.outcomes import Attribute, Count, Duration, Occurs, Outcome, Sum

KINDS: dict[str, Any] = {"occurs": Occurs, "duration": Duration, "count": Count, "attribute": Attribute, "sum": Sum}


def table_arguments(form: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of ``EventLog.case_table``. Each of the form's outcomes has a name, kind, of and horizon."""
    outcomes = form.get("outcomes") or []
    names = [str(outcome.get("name") or "").strip() for outcome in outcomes]
    if "" in names or len(set(names)) < len(names):
        raise CausalPrismError(f"Each outcome needs a name of its own. They are now {listing(names)}.")
    return {
        "decision": form.get("decision") or [],
        "treatment": form.get("treatment") or [],
        "within": form.get("within") or "",
        "outcomes": dict(zip(names, map(_outcome, outcomes), strict=True)),
        "ends": form.get("ends") or None,
        "until": form.get("until") or None,
        "exclude": form.get("exclude") or (),
    }


def study_roles(form: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of a study of the form's first outcome."""
    roles = {"treatment": "treated"}
    for outcome in (form.get("outcomes") or [])[:1]:
        roles |= {"outcome": OUTCOME_PREFIX + str(outcome["name"]).strip(), "better": outcome.get("better", "higher")}
    return roles


def _outcome(plain: Mapping[str, Any]) -> Outcome:
    kind, of = plain.get("kind"), plain.get("of") or None
    require_choice("The kind of outcome", kind, KINDS)
    if of is None and kind not in ("duration", "count"):
        needed = "activity" if kind == "occurs" else "attribute"
        raise CausalPrismError(f'Choose the {needed} that the outcome "{plain["name"]}" measures.')
    return KINDS[str(kind)](of, horizon=plain.get("horizon") or None)
