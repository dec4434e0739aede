"""A study, its subgroups and their evidence, for a report or a notebook."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import pandas as pd

from causalprism_dash import numbers
from causalprism_dash.data.kinds import as_yes_no, column_kind
from causalprism_dash.effects.estimator import TooFewRows
from causalprism_dash.effects.sample import meanings_of
from causalprism_dash.errors import listing
from causalprism_dash.figures import evidence as drawn
from causalprism_dash.figures import theme
from causalprism_dash.figures.code import mine_code, study_code
from causalprism_dash.figures.summary import Summary
from causalprism_dash.rules.rule import Rule
from causalprism_dash.subgroups.evidence import verdict
from causalprism_dash.subgroups.result import ALL_AT_ONCE

if TYPE_CHECKING:
    from causalprism_dash.study import Study
    from causalprism_dash.subgroups.evidence.evidence import Evidence
    from causalprism_dash.subgroups.evidence.stability import Stability
    from causalprism_dash.subgroups.result import Subgroups

#: A level held by fewer rows could point to a person, so it is not named.
FEWEST_TO_NAME = 10
MOST_COLUMNS = 200
#: The table of the data lists the others.
MOST_COVARIATES_NAMED = 12
SMALL = {"height": 210, "meta": "half"}


def study_summary(study: Study) -> Summary:
    roles, sample, overall = study.roles, study.sample, study.effect()
    treated = int(sample.treated.sum())
    mean = numbers.percent if sample.yes_no else numbers.number
    facts = {
        "Treatment": roles.treatment,
        "Treated": f"{sample.treated_label} ({treated:,} rows)",
        "Control": f"{sample.control_label} ({len(sample) - treated:,} rows)",
        "Outcome": f"{roles.outcome} ({roles.better} is better)",
        "Adjusted mean": f"{mean(overall.mean_treated)} if treated, {mean(overall.mean_control)} if not",
        "Covariates": listing(study.covariates, MOST_COVARIATES_NAMED) or "none",
        "Left out": ", ".join(roles.exclude),
        "Weights": roles.weights,
        "Clusters": roles.cluster,
    }
    columns = [*dict.fromkeys(sample.responses), *study.covariates][:MOST_COLUMNS]
    lead = f"It is estimated at {verdict.with_interval(overall, sample.yes_no)}, on {overall.rows:,} rows."
    meanings = meanings_of(study.table, roles)
    # A case table's notes say which cases it left out. Those of a file could quote its cells.
    of_cases = study.table.attrs.get("notes", ()) if meanings else ()
    return Summary(
        f"The overall effect of {roles.treatment} on {roles.outcome}",
        " ".join([lead, *meanings]),
        {
            "Roles": pd.DataFrame([fact for fact in facts.items() if fact[1]], columns=["Role", "Value"]),
            f"The data: {len(study.table):,} rows": pd.DataFrame([_describe(study.table[name]) for name in columns]),
        },
        notes=(*of_cases, *(note for note in study.notes if note not in meanings)),
        code=study_code(study),
    )


def subgroups_summary(found: Subgroups, listed: pd.DataFrame | None = None, outcomes: Sequence[str] = ()) -> Summary:
    """``listed`` is a user's own list: the columns of ``found.table``, and perhaps ``name`` and ``exploratory``."""
    table, yes_no = found.table if listed is None else listed, found.study.sample.yes_no
    lead = f"{found.headline} {verdict.on_heterogeneity(found.heterogeneity)}"
    notes, code = found.notes[len(found.study.notes) :], f"{study_code(found.study)}\n{mine_code(found)}"
    if table.empty:
        return Summary("For whom it works", lead, code=code)
    rules, ranks = [Rule.parse(text) for text in table["rule"]], [str(rank + 1) for rank in range(len(table))]
    names = table["name"] if "name" in table else [""] * len(table)
    shown = pd.DataFrame(
        {
            "#": ranks,
            "Subgroup": [
                f"{name}: {rule.words()}" if name else rule.words() for name, rule in zip(names, rules, strict=True)
            ],
            "Share": [numbers.percent(share) for share in table["coverage"]],
            "Effect": [numbers.effect(value, yes_no) for value in table["effect"]],
            "95% interval": [numbers.interval(low, high, yes_no) for low, high in table[["low", "high"]].to_numpy()],
            "Differs": [numbers.answer(differs) for differs in table["differs"]],
            "Evidence": [_grade(found, rule) for rule in rules],
        }
    )
    tables = {"Subgroups, best first": shown}
    if outcomes:
        effects = found.on_outcomes(outcomes, rules)
        tables["The same subgroups on other outcomes"] = drawn.outcomes_table(effects)
        tables["The same subgroups on other outcomes"].insert(0, "#", ranks * len(outcomes))
        code += f"\nfound.on_outcomes({list(outcomes)!r})"
    if own := [str(rule) for rule in rules if rule not in found.rules]:
        code += f"\nfound.assess({own!r})"
    colours = [theme.ACCENT if differs else theme.NEUTRAL for differs in table["differs"]]
    figure = drawn.interval_figure(ranks, table, colours, yes_no, found.overall.value)
    figure["layout"]["height"] = 70 + 22 * len(table)
    if not found.in_sample:
        notes.append(ALL_AT_ONCE)
    if not all(found.proposed(rule) or not rule.conditions for rule in rules):
        notes.append("An exploratory rule was written after the estimates were seen. Confirm it on new data.")
    caption = "Effects by subgroup. Coloured ones differ from the other rows; the dotted line is the overall effect"
    return Summary("For whom it works", lead, tables, {caption: theme.standalone(figure)}, tuple(notes), code)


def evidence_summary(evidence: Evidence, stability: Stability | None = None, label: str = "") -> Summary:
    checks = evidence.checks.assign(passed=evidence.checks["passed"].map({True: "passed", False: "doubt"}))
    tables = {"Checks": checks.set_axis(["Check", "Result", "Finding"], axis=1)}
    if evidence.rule.conditions:
        tables["What each condition adds"] = drawn.conditions_table(evidence)
    figures = {
        "Four methods, with 95% intervals": drawn.agreement_figure(evidence),
        "The effect left under a hidden confounder": drawn.contour_figure(evidence),
    }
    for figure in figures.values():
        figure["layout"].update(SMALL)
    arguments = [repr(str(evidence.rule))] if evidence.rule.conditions else []
    if evidence.negative_control_outcome:
        arguments.append(f"negative_control={evidence.negative_control_outcome!r}")
    return Summary(
        f"Evidence for {label}{evidence.rule.words()}",
        evidence.verdict,
        tables,
        {caption: theme.standalone(figure) for caption, figure in figures.items()},
        (*([verdict.on_stability(stability)] if stability else []), verdict.UNTESTABLE),
        f"{'study' if evidence.found is None else 'found'}.evidence({', '.join(arguments)})",
        detail=bool(evidence.rule.conditions),
    )


def _grade(found: Subgroups, rule: Rule) -> str:
    with suppress(TooFewRows):
        return found.evidence(rule).grade if found.proposed(rule) or not rule.conditions else "exploratory"
    return "too few rows"


def _describe(column: pd.Series) -> dict[str, str]:
    """Quartiles and common levels only: extremes and rare levels are single rows' values."""
    kind, known = column_kind(column), column.dropna()
    if len(known) < FEWEST_TO_NAME:
        values = ""
    elif (answers := as_yes_no(column)) is not None:
        values = f"{numbers.percent(pd.Series(answers).mean())} yes"
    elif kind in ("number", "date"):
        quartiles = (pd.to_datetime(known) if kind == "date" else known.infer_objects()).quantile([0.25, 0.5, 0.75])
        low, middle, high = map(_quartile, quartiles)
        values = f"median {middle}; middle half {low} to {high}"
    else:
        counts = known.value_counts()
        common = [
            f"{level} {numbers.percent(count / len(known))}"
            for level, count in counts.head(4).items()
            if count >= FEWEST_TO_NAME
        ]
        values = ", ".join(common + [f"{len(counts) - len(common):,} more"] * (len(counts) > len(common)))
    return {
        "Column": str(column.name),
        "Kind": kind,
        "Missing": numbers.percent(column.isna().mean()),
        "Values": values,
    }


def _quartile(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value.is_integer() else numbers.number(value)
    return str(value.date() if isinstance(value, pd.Timestamp) else value)
