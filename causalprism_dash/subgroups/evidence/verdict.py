"""The evidence in plain words."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

from causalprism_dash import numbers
from causalprism_dash.effects.estimate import Estimate
from causalprism_dash.effects.evidence.agreement import NAIVE
from causalprism_dash.errors import listing

if TYPE_CHECKING:
    from causalprism_dash.effects.evidence.heterogeneity import Heterogeneity
    from causalprism_dash.subgroups.evidence.evidence import Evidence
    from causalprism_dash.subgroups.evidence.stability import Stability

Grade = Literal["holds up", "doubtful", "unclear"]

FEWEST_EFFECTIVE_ROWS = 20
MOST_TRIMMED = 0.25
#: The most that the influential rows may move the estimate: both in errors, and as a share of it.
MOST_PULL, MOST_PULL_SHARE = 1.5, 0.2
UNTESTABLE = (
    "The data cannot test that there is no hidden confounder, that one row's treatment leaves the other rows alone "
    "(no interference), or that every covariate was fixed before the treatment."
)


class Check(NamedTuple):
    check: str
    passed: bool
    finding: str


def grade(evidence: Evidence) -> Grade:
    if evidence.estimate.low <= 0 <= evidence.estimate.high:
        return "unclear"
    return "holds up" if evidence.checks["passed"].all() else "doubtful"


def verdict(evidence: Evidence) -> str:
    estimate, study = evidence.estimate, evidence.study
    where = "In this subgroup" if evidence.rule.conditions else "Overall"
    effect = with_interval(estimate, study.sample.yes_no)
    failed = evidence.checks["check"][~evidence.checks["passed"]].str.lower().tolist()
    doubts = " and ".join(filter(None, [", ".join(failed[:-1]), *failed[-1:]]))
    if evidence.grade == "unclear":
        sentences = [f"{where}, the data cannot tell the effect on {study.roles.outcome} from zero: {effect}."]
    else:
        change = "raise" if estimate.value > 0 else "lower"
        sentences = [f"{where}, the treatment appears to {change} {study.roles.outcome}: {effect}."]
        sentences.append(f"Take it with care because of {doubts}." if failed else "It passes every check made here.")
    if simpson := evidence.agreement.simpson:
        sentences.append(
            f'A plain comparison points the other way, mostly because of "{simpson}" (Simpson\'s paradox).'
        )
    return " ".join(sentences)


def checks(evidence: Evidence) -> list[Check]:
    makers = (_choice, _overlap, _balance, _influence, _agreement, _confounding, _placebo, _negative_control)
    return [check for make in makers if (check := make(evidence))]


def with_interval(estimate: Estimate, yes_no: bool) -> str:
    interval = numbers.interval(estimate.low, estimate.high, yes_no)
    return f"{numbers.effect(estimate.value, yes_no)} (95% interval {interval})"


def on_heterogeneity(test: Heterogeneity) -> str:
    found = (
        "Effects do differ between rows" if test.effects_differ else "There is no clear sign that effects differ at all"
    )
    return f"{found} ({numbers.p_value(test.p_value)}, on {test.rows:,} held-out rows)."


def on_stability(stability: Stability) -> str:
    draws = len(stability.overlaps)
    return (
        f"{round(stability.share * draws)} of {draws} searches on a random half of the rows found nearly the same "
        f"rows. The closest rule typically shared {numbers.percent(sorted(stability.overlaps)[draws // 2])} of them."
    )


def _choice(evidence: Evidence) -> Check | None:
    found = evidence.found
    if found is None or not evidence.rule.conditions:
        return None
    if found.in_sample:
        return Check(
            "How the rule was chosen", False, "The rule was found on these same rows, so its effect is overstated."
        )
    if not found.proposed(evidence.rule):
        finding = "The rule is exploratory: written after the estimates were seen. Confirm it on new data."
        return Check("How the rule was chosen", False, finding)
    return Check("How the rule was chosen", True, "The rule was fixed before any of these rows' outcomes were seen.")


def _overlap(evidence: Evidence) -> Check:
    support = evidence.support
    finding = (
        f"After weighting, {support.treated:,} treated rows count as {support.effective_treated:,.0f}, and "
        f"{support.control:,} controls as {support.effective_control:,.0f}. "
    )
    trimmed = f"{support.trimmed:,} rows ({numbers.percent(support.trimmed_share)}) lack overlap and are left out."
    enough = min(support.effective_treated, support.effective_control) >= FEWEST_EFFECTIVE_ROWS
    passed = enough and support.trimmed_share <= MOST_TRIMMED
    return Check("Overlap", passed, finding + (trimmed if support.trimmed else "No row is trimmed."))


def _balance(evidence: Evidence) -> Check | None:
    support = evidence.support
    if support.balance.empty:
        return None
    worst = support.balance.iloc[0]
    size = f'The widest gap is {abs(worst["after"]):.2f} standard deviations, in "{worst["covariate"]}"'
    if support.imbalanced:
        return Check(
            "Balance", False, f"After weighting, the arms still differ in {listing(support.imbalanced, 3)}. {size}."
        )
    return Check("Balance", True, f"After weighting, the arms are as alike as this many rows can show. {size}.")


def _influence(evidence: Evidence) -> Check:
    support, estimate = evidence.support, evidence.estimate
    moved = abs(support.without_influential - estimate.value)
    rows = "most influential row" if support.influential == 1 else f"{support.influential} most influential rows"
    finding = f"Without the {rows}, the effect is {_effect(evidence, support.without_influential)}."
    return Check(
        "Influential rows", moved <= max(MOST_PULL * estimate.se, MOST_PULL_SHARE * abs(estimate.value)), finding
    )


def _agreement(evidence: Evidence) -> Check:
    agreement = evidence.agreement
    adjusted = [estimate.value for method, estimate in agreement.estimates.items() if method != NAIVE]
    span = numbers.interval(min(adjusted), max(adjusted), evidence.study.sample.yes_no)
    how = (
        f"{' and '.join(agreement.dissenting)} cannot be squared with the rest"
        if agreement.dissenting
        else "they agree"
    )
    naive = _effect(evidence, agreement.estimates[NAIVE].value)
    finding = f"The adjusted methods give {span}, and {how}. The naive difference is {naive}."
    return Check("Agreement of methods", not agreement.dissenting, finding)


def _confounding(evidence: Evidence) -> Check:
    sensitivity, e_values = evidence.sensitivity, evidence.e_values
    finding = (
        f"A hidden confounder would have to explain {numbers.percent(sensitivity.robustness_value)} of what is left in "
        "both outcome and treatment to erase the effect."
    )
    passed = True
    if not evidence.benchmarks.empty:
        strongest = evidence.benchmarks.iloc[0]
        passed = not strongest["lower"] <= 0 <= strongest["upper"]
        span = numbers.interval(strongest["lower"], strongest["upper"], evidence.study.sample.yes_no)
        finding += f' One as strong as "{strongest["covariate"]}", the strongest measured, would leave it at {span}.'
    if e_values:
        finding += f" The E-value is {e_values[0]:.2f}, and {e_values[1]:.2f} for the interval."
    if evidence.estimate.low <= 0 <= evidence.estimate.high:
        passed, finding = False, f"The interval holds zero even with no hidden confounder. {finding}"
    return Check("Hidden confounding", passed, finding)


def _placebo(evidence: Evidence) -> Check:
    placebo = evidence.placebo
    mean = _effect(evidence, float(placebo.effects.mean()))
    how = "which is not zero: the models leave confounding behind" if placebo.finds_an_effect else "as good as zero"
    as_large = round(placebo.p_value * (len(placebo.effects) + 1)) - 1
    finding = f"{len(placebo.effects)} fake treatments average {mean}, {how}. "
    finding += f"{as_large or 'None'} came out as large as the real one."
    return Check("Placebo", not placebo.finds_an_effect, finding)


def _negative_control(evidence: Evidence) -> Check | None:
    if (estimate := evidence.negative_control) is None:
        return None
    name = str(evidence.negative_control_outcome)
    passed = estimate.low <= 0 <= estimate.high
    how = "as it should be" if passed else "yet the treatment cannot change it, so some confounding remains"
    effect = with_interval(estimate, evidence.study.sibling(name).sample.yes_no)
    return Check(
        "Negative control", passed, f'The effect on "{name}" is {effect}: {"near" if passed else "not"} zero, {how}.'
    )


def _effect(evidence: Evidence, value: float) -> str:
    return numbers.effect(value, evidence.study.sample.yes_no)
