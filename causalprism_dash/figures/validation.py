"""One subgroup's matched pairs, as the validation view draws them, and what they show in a sentence."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from causalprism_dash import numbers
from causalprism_dash.data.kinds import level_text
from causalprism_dash.effects.estimator import TooFewRows
from causalprism_dash.effects.evidence.support import IMBALANCE
from causalprism_dash.figures.ranking import caution
from causalprism_dash.figures.short_names import short_features, short_names
from causalprism_dash.rules.rule import Rule

if TYPE_CHECKING:
    from causalprism_dash.effects.estimate import Estimate
    from causalprism_dash.effects.matching import Matching
    from causalprism_dash.subgroups.result import Subgroups

BINS = 24
SHOWN_PAIRS, SHOWN_COVARIATES, SHOWN_BALANCE, LONGEST_CELL = 150, 40, 200, 40
#: The usual limit for a large standardised difference, and how many standard errors chance alone can give.
LARGE_GAP, CHANCE = 0.25, 3.0


def validation(found: Subgroups, rule: Rule, exploratory: int = 1) -> dict[str, Any]:
    """Overlap, pairs and balance on the rows that the rule's effect is estimated on.

    ``exploratory`` counts the user's own rules, so that the interval is the one that the ranking shows.
    """
    study = found.study
    covered, estimator = study.covered(rule), found.estimator_for(rule)
    rows = np.flatnonzero(covered & estimator.usable)
    shown = {"treatedLabel": study.sample.treated_label, "controlLabel": study.sample.control_label}
    try:
        estimate = estimator.estimate(covered, found.family(rule, exploratory)) if rule.conditions else found.overall
    except TooFewRows as error:
        return {"sentence": str(error), "tone": "warning"}
    try:
        matching = found.match(rule)
    except TooFewRows as error:
        text = f"{_finding(found, rule, estimate)}, but matching cannot check this. {error}"
        return shown | {"sentence": text, "tone": "warning", "overlap": _overlap(found, rows, rows[:0])}
    check, is_sound = _check(estimate, matching, study.sample.yes_no)
    balance = matching.balance.sort_values("after", key=np.abs, ascending=False, kind="stable")
    worst = pd.concat([balance.iloc[:2], matching.balance]).drop_duplicates("covariate")
    worst["label"] = worst["covariate"].map(short_features(study))
    return shown | {
        "sentence": f"{_finding(found, rule, estimate)}; {check}. {caution(found, rule)}".strip(),
        "tone": "info" if is_sound and not (found.in_sample or caution(found, rule)) else "warning",
        "overlap": _overlap(found, rows, matching.places.ravel()),
        "pairs": _pairs(found, rule, matching, short_names(study.table.columns)),
        "balance": {"rows": worst.iloc[:SHOWN_BALANCE], "count": len(worst), "limit": IMBALANCE},
    }


def _finding(found: Subgroups, rule: Rule, estimate: Estimate) -> str:
    yes_no, outcome = found.study.sample.yes_no, found.study.roles.outcome
    span = numbers.interval(estimate.low, estimate.high, yes_no).removesuffix(" pts")
    subject = "Here" if rule.conditions else "Over all rows"
    if rule.conditions and found.in_sample:
        subject = "In-sample, and so overstated,"
    elif rule.conditions and not found.proposed(rule):
        subject = "For this exploratory rule"
    target = f"the chance of “{outcome}”" if yes_no else f"“{outcome}”"
    figures = f"({numbers.effect(estimate.value, yes_no)}, 95% interval {span})"
    if estimate.low <= 0 <= estimate.high:
        return f"{subject} the treatment has no clear effect on {target} {figures}"
    return f"{subject} the treatment appears to {'raise' if estimate.value > 0 else 'lower'} {target} {figures}"


def _check(estimate: Estimate, matching: Matching, yes_no: bool) -> tuple[str, bool]:
    matched, count = matching.estimate, len(matching.pairs)
    agrees = estimate.low <= matched.value <= estimate.high or matched.low <= estimate.value <= matched.high
    words = f"{count:,} matched pairs give {'a similar' if agrees else 'a different'} figure"
    words += f" ({numbers.effect(matched.value, yes_no)})"
    gaps = matching.balance.set_index("covariate")["after"].abs()
    if gaps.empty:
        return words, agrees
    if gaps.max() > max(IMBALANCE, CHANCE * np.sqrt(2 / count)):
        return f"{words}, but still differ in “{gaps.idxmax()}”", False
    if gaps.max() > LARGE_GAP:
        return f"{words}, but are too few to show that the arms are alike", False
    return f"{words}, with no imbalance {'to speak of' if gaps.max() <= IMBALANCE else 'beyond chance'}", agrees


def _overlap(found: Subgroups, rows: np.ndarray, matched: np.ndarray) -> dict[str, Any]:
    propensity, treated = found.study.scores.propensity, found.study.sample.treated
    low, high = np.floor(propensity[rows].min() * 10) / 10, np.floor(propensity[rows].max() * 10 + 1) / 10

    def counts(places: np.ndarray) -> np.ndarray:
        return np.histogram(propensity[places], BINS, (low, min(high, 1)))[0]

    arms = {
        name: {"all": counts(rows[treated[rows] == arm]), "matched": counts(matched[treated[matched] == arm])}
        for name, arm in {"treated": True, "control": False}.items()
    }
    return {"low": low, "high": min(high, 1), "pairs": len(matched) // 2, **arms}


def _pairs(found: Subgroups, rule: Rule, matching: Matching, labels: dict[str, str]) -> dict[str, Any]:
    """Pairs at even ranks of the difference, so that the few that are shown have the shape of all."""
    study, pairs, matched = found.study, matching.pairs, matching.estimate
    differences, count = pairs["difference"].to_numpy(), min(len(pairs), SHOWN_PAIRS)
    chosen = np.argsort(-differences, kind="stable")[((np.arange(count) + 0.5) * len(pairs) / count).astype(int)]
    # The table is in order of propensity, so that it does not open on the most flattering pairs.
    chosen.sort()
    places = matching.places[chosen].ravel()
    names = list(dict.fromkeys([*rule.columns, *study.covariates]))[:SHOWN_COVARIATES]
    rows = study.table[names].take(study.sample.positions[places])
    return {
        "count": len(pairs),
        "mean": {"value": matched.value, "low": matched.low, "high": matched.high},
        "signs": np.bincount(np.sign(differences).astype(int) + 1, minlength=3),
        "differences": differences[chosen],
        "labels": [str(label)[:LONGEST_CELL] for label in rows.index],
        "propensity": study.scores.propensity[places].round(4),
        "outcome": study.sample.outcome[places],
        "columns": [{"name": name, "label": labels[name], "cells": _cells(rows[name])} for name in names],
    }


def _cells(column: pd.Series) -> Any:
    if column.dtype.kind in "iuf":
        return column.to_numpy(float, na_value=np.nan).copy()
    return (
        column.map(level_text, na_action="ignore")
        .astype("str")
        .str.slice(0, LONGEST_CELL)
        .to_numpy(object, na_value=None)
    )
