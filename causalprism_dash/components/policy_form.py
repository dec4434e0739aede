"""Between the PolicyExplorer's form and a policy.

The form names a ``learner`` and a ``cost``: the "same" ``amount``, a ``column``, or the effect on an ``outcome``.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import causalprism_dash as cp
from causalprism_dash.data.kinds import is_measurable
from causalprism_dash.data.names import OUTCOME_PREFIX
from causalprism_dash.errors import require_choice, require_columns
from causalprism_dash.work import Work


def choices(study: cp.Study, effects: cp.IndividualEffects | None, policy: cp.Policy | None) -> dict[str, Any]:
    """The choices of cost and learner, and the form for those in force or likely to be wanted."""
    from causalprism_dash.effects.individual.settings import has_network

    roles = study.roles.treatment, study.roles.outcome
    numeric = [name for name, column in study.table.items() if name not in roles and is_measurable(column)]
    outcomes = [name for name in numeric if name.startswith(OUTCOME_PREFIX)]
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


def fit_policy(study: cp.Study, effects: cp.IndividualEffects | None, form: Mapping[str, Any], work: Work) -> cp.Policy:
    """The policy that a form stands for. Earlier ``effects`` are used again where they suit it."""
    kind, learner = form.get("cost"), str(form.get("learner"))
    require_choice("The cost", kind, ("same", "column", "outcome"))
    cost = form.get("amount" if kind == "same" else str(kind))
    if kind != "same":
        require_columns([cost], study.table.columns)
    if kind == "outcome" and cost in study.covariates:
        roles = replace(study.roles, covariates=tuple(name for name in study.covariates if name != cost), graph=None)
        study, effects = cp.Study(study.table, **asdict(roles)), None
    middle = 0.5 if kind == "outcome" else 1
    if effects is None or effects.learner != learner:
        effects = study.individual_effects(learner, **work.part(0, middle).options)
    if kind == "outcome":
        cost = effects.on(str(cost), **work.part(middle, 1).options)
    return cp.allocate(effects, cost)
