"""Subgroups as the ranking draws them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson
import pandas as pd

from causalprism_dash.errors import listing
from causalprism_dash.figures.profiles import Profile
from causalprism_dash.figures.short_names import short_names
from causalprism_dash.rules.conditions import Condition
from causalprism_dash.rules.rule import Rule
from causalprism_dash.rules.spelling import as_words

if TYPE_CHECKING:
    from causalprism_dash.study import Study
    from causalprism_dash.subgroups.result import Subgroups

#: The rows of one answer stop here, so that no response is large.
MOST_BYTES = 1_500_000
MOST_COLUMNS, MOST_RULES_ON_OUTCOMES = 200, 2_500
ARMS = ("treated", "control")


def overview(found: Subgroups) -> dict[str, Any]:
    """What the linked views say about the result as a whole."""
    study, overall = found.study, found.overall
    return {
        "headline": found.headline,
        "notes": found.notes,
        "overall": {"effect": overall.value, "low": overall.low, "high": overall.high},
        "outcome": study.roles.outcome,
        "yesNo": study.sample.yes_no,
        "better": study.roles.better,
        "inSample": found.in_sample,
        "covariates": study.covariates,
        "otherOutcomes": other_outcomes(study),
        "frontSize": len(found.front),
        "metrics": metrics(found),
    }


def metrics(found: Subgroups) -> list[dict[str, Any]]:
    """The columns to rank by. ``inverted`` says that less is better."""
    variance = {"heading": "Variance", "term": "variance", "inverted": True}
    usual: list[dict[str, Any]] = [
        {
            "key": "effect",
            "label": "Effect",
            "term": "subgroup effect",
            "format": "points" if found.study.sample.yes_no else "signed",
            "inverted": found.study.roles.better == "lower",
        },
        {"key": "coverage", "label": "Coverage", "term": "coverage", "hint": "of rows", "format": "percent"},
        *(variance | {"key": f"variance_{arm}", "label": f"Variance, {arm}", "hint": arm} for arm in ARMS),
        {"key": "rows", "label": "Rows", "term": "coverage", "format": "count", "hidden": True},
        {"key": "length", "label": "Length", "term": "length", "format": "count", "inverted": True, "hidden": True},
    ]
    own = [
        {"key": objective.name, "label": objective.name, "term": "objective", "inverted": objective.sign < 0}
        for objective in found.settings.measured
    ]
    return [*usual, *own]


def other_outcomes(study: Study) -> list[str]:
    """The columns that the treatment might also change: numbers and yes/no that the study has left out."""
    return [name for name in study.measurable_columns if name not in study.covariates]


def caution(found: Subgroups, rule: Rule) -> str:
    """A warning about a rule that uses columns which the study left out, or nothing."""
    outside = [name for name in rule.columns if name not in found.study.covariates]
    if not outside:
        return ""
    return (
        f"The rule uses {listing(outside)}, which the study left out. If the treatment can change that, this is biased."
    )


def column_uses(rules: Iterable[Rule]) -> dict[str, int]:
    """How many of the rules use each column, most first."""
    return dict(Counter(column for rule in rules for column in rule.columns).most_common())


def drawn_rows(found: Subgroups, table: pd.DataFrame, profile: Callable[[str], Profile]) -> dict[str, Any]:
    """The table's rows with their conditions in words and as marks, and the covariates that they use."""
    labels = short_names(found.study.table.columns)
    parts: dict[Condition, dict[str, Any]] = {}
    rules = [Rule.parse(text) for text in table["rule"]]
    for condition in {condition for rule in rules for condition in rule.conditions}:
        words = as_words(condition).removeprefix(condition.column)
        names = {"column": condition.column, "label": labels[condition.column]}
        mark = profile(condition.column).mark(condition)
        parts[condition] = names | {"words": words, "mark": mark, "missing": condition.missing}
    numbers = list(table.select_dtypes("number"))
    rows = [
        {"values": {key: row.pop(key) for key in numbers}, **row, "parts": [*map(parts.get, rule.conditions)]}
        for row, rule in zip(table.to_dict("records"), rules, strict=True)
    ]
    fitting = int(np.searchsorted(np.cumsum([len(orjson.dumps(row)) for row in rows]), MOST_BYTES))
    uses = list(column_uses(rules[:fitting]).items())[:MOST_COLUMNS]
    columns = [profile(name).drawing() | {"uses": count, "label": labels[name]} for name, count in uses]
    return {"rows": rows[:fitting], "columns": columns, "leftOut": len(rows) - fitting}
