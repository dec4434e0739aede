"""What the evidence panel shows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from causalprism_dash.figures import evidence as drawn
from causalprism_dash.rules.rule import Rule
from causalprism_dash.subgroups.evidence import verdict
from causalprism_dash.subgroups.evidence.stability import Stability

if TYPE_CHECKING:
    from causalprism_dash.subgroups.evidence.evidence import Evidence


def view(evidence: Evidence) -> dict[str, Any]:
    return {
        "grade": evidence.grade,
        "verdict": evidence.verdict,
        "untestable": verdict.UNTESTABLE,
        "checks": {
            name: {"passed": passed, "finding": finding} for name, passed, finding in evidence.checks.to_numpy()
        },
        "figures": {
            "agreement": drawn.agreement_figure(evidence),
            "contour": drawn.contour_figure(evidence),
            "placebo": drawn.placebo_figure(evidence),
            "balance": drawn.balance_figure(evidence),
        },
        "conditions": drawn.conditions_table(evidence),
        "heterogeneity": verdict.on_heterogeneity(evidence.heterogeneity),
    }


def further_checks(
    evidence: Evidence, outcomes: Sequence[str], searches: Sequence[Sequence[Rule]], new_data: dict[str, Any] | None
) -> dict[str, Any]:
    """The checks that the user has asked for."""
    shown: dict[str, Any] = {}
    if searches and evidence.rule.conditions:
        shown["stability"] = verdict.on_stability(Stability.of(evidence.study, evidence.rule, searches))
    if outcomes and evidence.found is not None:
        shown["outcomes"] = drawn.outcomes_table(evidence.found.on_outcomes(outcomes, [evidence.rule]))
    if new_data:
        rows = drawn.new_data_table(new_data["rows"], evidence.study.sample.yes_no)
        shown["newData"] = {"name": new_data["name"], "rows": rows}
    return shown
