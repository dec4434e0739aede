"""What the PolicyExplorer asks of the server."""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import Any

import numpy as np

import causalprism_dash as cp
from causalprism_dash.callbacks.wiring import Download, action, job, table_download, work_options
from causalprism_dash.data.kinds import column_kind
from causalprism_dash.errors import require_choice, require_columns
from causalprism_dash.figures import policy as figures
from causalprism_dash.figures.policy_text import compared
from causalprism_dash.work import Work
from causalprism_dash.workspace.desk import Desk

MOST_POINTS = 1_500
MOST_DRIVERS = 6


@action
def start(desk: Desk, source: str) -> dict[str, Any]:
    """The choices of cost and learner, and those in force or likely to be wanted."""
    from causalprism_dash.effects.individual.settings import has_network

    study, effects, policy = _unpack(desk, source)
    numeric = [name for name, column in study.table.items() if column_kind(column) in ("number", "yes/no")]
    numeric = [name for name in numeric if name not in (study.roles.treatment, study.roles.outcome)]
    outcomes = [name for name in numeric if name.startswith("outcome:")]
    form = {"cost": "outcome" if outcomes else "same", "amount": 1, "outcome": next(iter(outcomes), None)}
    if policy is not None:
        stakes = policy.stakes
        form |= {"cost": "column", "column": stakes.cost_column} if stakes.cost_column else {"cost": "same"}
        if stakes.cost_effects is not None:
            form |= {"cost": "outcome", "outcome": stakes.cost_effects.study.roles.outcome}
        elif not stakes.cost_varies:
            form["amount"] = stakes.cost[0]
    learners = ["auto", *(["cfrnet"] if has_network() else [])]
    learner = "auto" if effects is None else effects.learner
    return {
        "is_policy": policy is not None,
        "columns": [name for name in numeric if name not in outcomes],
        "outcomes": outcomes or numeric,
        "learners": list(dict.fromkeys([*learners, learner])),
        "form": form | {"learner": learner},
    }


@job
def fit(desk: Desk, work: Work, source: str, form: dict[str, Any]) -> str:
    study, effects, _ = _unpack(desk, source)
    kind, learner = form.get("cost"), str(form.get("learner"))
    require_choice("The cost", kind, ("same", "column", "outcome"))
    cost = form.get("amount" if kind == "same" else str(kind))
    if kind != "same":
        require_columns([cost], study.table.columns)
    if kind == "outcome" and cost in study.covariates:
        roles = replace(study.roles, covariates=tuple(name for name in study.covariates if name != cost), graph=None)
        study, effects = cp.Study(study.table, **asdict(roles)), None
    middle = 0.5 if kind == "outcome" else 0.95
    if effects is None or effects.learner != learner:
        effects = study.individual_effects(learner, **work_options(work.part(0, middle)))
    if kind == "outcome":
        cost = effects.on(str(cost), **work_options(work.part(middle, 0.95)))
    work.step(0.95, "Saving the policy")
    return desk.keep(cp.allocate(effects, cost))


@action
def overview(desk: Desk, policy: str) -> dict[str, Any]:
    """All that is the same at every budget. ``enters`` is the budget at which the ranking reaches a case."""
    held = desk.load(policy, "policy")
    stakes, effects, shown = held.stakes, held.stakes.effects, _shown(held)
    cases = held.table.iloc[shown]
    spend = np.append(held.curve["spend"].to_numpy(), np.nan)
    points = {name: cases[name].to_numpy() for name in ("benefit", "low", "high", "cost")}
    points |= {"case": list(map(str, cases.index)), "enters": spend[cases["rank"].fillna(-1).to_numpy(int)]}
    return {
        "budget": held.usable_budget,
        "most": held.full_budget,
        "cases": len(stakes.cost),
        "points": points,
        "benefit_name": figures.benefit_name(effects.study),
        "cost_name": stakes.cost_name,
        "cost_varies": stakes.cost_varies,
        "yes_no": effects.study.sample.yes_no,
        "gain_figure": figures.gain_figure(held),
        "calibration_figure": figures.calibration_figure(effects),
        "qini_figure": figures.qini_figure(effects),
        "check": {name: getattr(effects.check, name) for name in ("varies", "verdict", "slope", "qini_area")},
        "drivers": effects.drivers.query("importance >= 0.01").head(MOST_DRIVERS),
        "learners": effects.learners.query("weight >= 0.01"),
        "notes": held.notes,
    }


@action
def at(desk: Desk, policy: str, budget: float) -> dict[str, Any]:
    """Whom the policy treats on this budget, and what that gains."""
    held = _at(desk, policy, budget)
    chosen = {"treated": held.treat.sum(), "spend": held.spend, "treat": held.treat[_shown(held)]}
    return chosen | {"budget": held.budget, "gains": compared(held), "policy": desk.keep(held)}


@action
def rules(desk: Desk, policy: str, budget: float) -> dict[str, Any]:
    found = _at(desk, policy, budget).rule_list()
    return {"rules": found.table.assign(words=[rule.words() for rule in found.rules]), "verdict": found.verdict}


@action
def export(desk: Desk, policy: str, budget: float, everyone: bool, suffix: str) -> Download:
    require_choice("The format", suffix, ("csv", "xlsx"))
    name = "all cases" if everyone else "whom to treat"
    return table_download(f"{name}.{suffix}", _at(desk, policy, budget).listing(everyone=bool(everyone)), index=True)


def _unpack(desk: Desk, source: str) -> tuple[cp.Study, Any, Any]:
    """The study, the effects and the policy, as far as the source has them."""
    policy = desk.load(source) if desk.kind(source) == "policy" else None
    if policy is None and desk.kind(source) != "individual_effects":
        return desk.load(source, "study"), None, None
    effects = desk.load(source) if policy is None else policy.stakes.effects
    return effects.study, effects, policy


def _at(desk: Desk, policy: str, budget: float) -> cp.Policy:
    held = desk.load(policy, "policy")
    return held if budget == held.budget else held.at(budget)


def _shown(policy: cp.Policy) -> np.ndarray:
    cases = len(policy.stakes.cost)
    return np.random.default_rng(0).choice(cases, min(cases, MOST_POINTS), replace=False)
