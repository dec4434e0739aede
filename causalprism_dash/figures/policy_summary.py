"""A policy, or individual effects alone, for a report or a notebook."""

from __future__ import annotations

import pandas as pd

import causalprism_dash as cp
from causalprism_dash import numbers
from causalprism_dash.figures import theme
from causalprism_dash.figures.code import study_code
from causalprism_dash.figures.policy import calibration_figure, gain_figure, qini_figure
from causalprism_dash.figures.policy_text import gains_table, headline, main_drivers, rules_table
from causalprism_dash.figures.summary import Summary


def summary(result: cp.Policy | cp.IndividualEffects) -> Summary:
    if isinstance(result, cp.IndividualEffects):
        return _effects_summary(result)
    stakes = result.stakes
    if stakes.effects is None:
        return Summary("Whom to treat", headline(result))
    of_effects, rules = _effects_summary(stakes.effects), result.rule_list()
    tables = {"Gains on held-out rows, with 95% intervals": gains_table(result)}
    if rules.rules:
        tables["A short list: treat whoever meets any rule"] = rules_table(rules)
    return Summary(
        "Whom to treat",
        f"{headline(result)} {stakes.effects.check.verdict}",
        tables | of_effects.tables,
        {"Held-out gain at each budget": theme.standalone(gain_figure(result))} | of_effects.figures,
        (rules.verdict, *result.notes),
        f"{of_effects.code}\npolicy = cp.allocate(effects, {_cost_code(result)}, {_literal(result.budget)})",
    )


def _effects_summary(effects: cp.IndividualEffects) -> Summary:
    study, drivers = effects.study, main_drivers(effects)
    low, high = (numbers.effect(end, study.sample.yes_no) for end in pd.Series(effects.values).quantile([0.1, 0.9]))
    shares = drivers["importance"].map(numbers.percent)
    table = pd.DataFrame({"Covariate": drivers["covariate"], "Share": shares, "The benefit": drivers["pattern"]})
    learner = repr(effects.learner) if effects.learner in ("auto", "cfrnet") else f"{effects.learner}(...)"
    options = "".join(f", {name}={value!r}" for name, value in effects.options.items())
    spread = f"For four cases in five, the predicted effect is from {low} to {high}."
    figures = {"Calibration on held-out rows": calibration_figure, "Qini curve on held-out rows": qini_figure}
    return Summary(
        f"Individual effects on {study.roles.outcome}",
        f"{f'The predicted effect is {low}.' if low == high else spread} {effects.check.verdict}",
        {"What the predicted effect turns on": table} if len(table) else {},
        {caption: theme.standalone(draw(effects)) for caption, draw in figures.items() if not effects.check.is_flat},
        tuple(effects.notes),
        f"{study_code(study)}\neffects = study.individual_effects({learner}{options})",
    )


def _cost_code(policy: cp.Policy) -> str:
    stakes = policy.stakes
    if stakes.cost_effects is not None:
        return f"effects.on({stakes.cost_effects.study.roles.outcome!r})"
    if stakes.cost_column is not None:
        return repr(stakes.cost_column)
    return "costs" if stakes.cost_varies else _literal(stakes.cost[0])


def _literal(number: float) -> str:
    return repr(float(number)).replace("inf", 'float("inf")')
