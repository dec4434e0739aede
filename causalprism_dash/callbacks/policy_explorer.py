"""What the PolicyExplorer asks of the server."""

from __future__ import annotations

from typing import Any

import causalprism_dash as cp
from causalprism_dash.callbacks.wiring import Download, action, job, table_download
from causalprism_dash.components import policy_form
from causalprism_dash.errors import require_choice
from causalprism_dash.figures import policy_view
from causalprism_dash.work import Work
from causalprism_dash.workspace.desk import Desk
from causalprism_dash.workspace.studies import study_behind


@action
def start(desk: Desk, source: str) -> dict[str, Any]:
    return policy_form.choices(*_unpack(desk, source))


@job
def fit(desk: Desk, work: Work, source: str, form: dict[str, Any]) -> str:
    study, effects, _ = _unpack(desk, source)
    policy = policy_form.fit_policy(study, effects, form, work.part(0, 0.95))
    work.step(0.95, "Saving the policy")
    return desk.keep(policy)


@action
def overview(desk: Desk, policy: str) -> dict[str, Any]:
    return policy_view.overview(desk.load(policy, "policy"))


@action
def at(desk: Desk, policy: str, budget: float) -> dict[str, Any]:
    held = _at(desk, policy, budget)
    return policy_view.at_budget(held) | {"policy": desk.keep(held)}


@action
def rules(desk: Desk, policy: str, budget: float) -> dict[str, Any]:
    found = _at(desk, policy, budget).rule_list()
    return {"rules": found.table.assign(words=[rule.words() for rule in found.rules]), "verdict": found.verdict}


@action
def export(desk: Desk, policy: str, budget: float, everyone: bool, suffix: str) -> Download:
    require_choice("The format", suffix, ("csv", "xlsx"))
    name = "all cases" if everyone else "whom to treat"
    return table_download(f"{name}.{suffix}", _at(desk, policy, budget).listing(everyone=bool(everyone)), index=True)


def _unpack(desk: Desk, source: str) -> tuple[cp.Study, cp.IndividualEffects | None, cp.Policy | None]:
    """The study, the effects and the policy, as far as the source has them."""
    policy = desk.load(source) if desk.kind(source) == "policy" else None
    if policy is None and desk.kind(source) != "individual_effects":
        return study_behind(desk, source), None, None
    effects = desk.load(source) if policy is None else policy.stakes.effects
    return effects.study, effects, policy


def _at(desk: Desk, policy: str, budget: float) -> cp.Policy:
    held = desk.load(policy, "policy")
    return held if budget == held.budget else held.at(budget)
