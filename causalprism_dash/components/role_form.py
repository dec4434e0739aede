"""Between the RolePicker's form and a study's arguments.

The form defines the treatment and the outcome each by a ``column`` and ``how`` to read it: as its own "value", by a
"threshold", by "levels", or by the text of a "rule".
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from numbers import Real
from typing import Any

import pandas as pd

from causalprism_dash.data.options import as_list
from causalprism_dash.errors import CausalPrismError, require_choice
from causalprism_dash.rules.conditions import Among, Interval
from causalprism_dash.rules.rule import Rule
from causalprism_dash.rules.spelling import name_as_text

SIGNS = (">", ">=", "<", "<=")
KEPT_AS_GIVEN = {"better": "higher", "weights": None, "cluster": None, "propensity": None, "seed": 0}
SEARCH = {"min_coverage": 0.05, "max_length": 4}


def first_form(table: pd.DataFrame, roles: Mapping[str, Any]) -> dict[str, Any]:
    """The form that stands for these arguments of ``cp.Study``."""
    names = list(map(str, table.columns))
    treatment, outcome = (_definition(names, roles.get(role)) for role in ("treatment", "outcome"))
    if roles.get("treated") is not None or roles.get("control") is not None:
        treatment |= {"how": "levels"} | {arm: as_list(roles.get(arm)) for arm in ("treated", "control")}
    chosen = names if roles.get("covariates") is None else as_list(roles["covariates"])
    exclude = [name for name in names if name in as_list(roles.get("exclude")) or name not in chosen]
    given = {name: roles.get(name, usual) for name, usual in (KEPT_AS_GIVEN | SEARCH).items()}
    direction = roles.get("direction", given["better"])
    given["look_for"] = "both" if direction == "both" else "benefit" if direction == given["better"] else "harm"
    return given | {
        "treatment": treatment,
        "outcome": outcome,
        "exclude": exclude,
        "by_graph": bool(roles.get("graph")),
    }


def study_arguments(form: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of ``cp.Study`` that a form stands for, apart from the graph."""
    treatment = form["treatment"]
    arguments = {name: form.get(name) or usual for name, usual in KEPT_AS_GIVEN.items()}
    arguments |= {"outcome": _role(form["outcome"], "outcome"), "exclude": form["exclude"]}
    if treatment["how"] != "levels":
        return arguments | {"treatment": _role(treatment, "treatment")}
    if not treatment.get("treated"):
        raise CausalPrismError(f'Choose which values of "{treatment["column"]}" count as treated.')
    if treatment.get("control"):
        return arguments | {"treatment": treatment["column"]} | {arm: treatment[arm] for arm in ("treated", "control")}
    return arguments | {"treatment": _role(treatment, "treatment")}


def search_arguments(form: Mapping[str, Any]) -> dict[str, Any]:
    worse = "lower" if form["better"] == "higher" else "higher"
    direction = {"benefit": form["better"], "harm": worse}.get(form["look_for"], "both")
    return {name: form[name] for name in SEARCH if form[name] is not None} | {"direction": direction}


def _role(definition: Mapping[str, Any], role: str) -> str:
    how, column = definition["how"], definition.get("column")
    if how == "rule":
        if not definition.get("text", "").strip():
            raise CausalPrismError(f"Write a rule for the {role}, such as age > 30.")
        return str(Rule.parse(definition["text"]))
    if column is None:
        raise CausalPrismError(f"Choose the {role}.")
    if how == "threshold":
        require_choice("The sign", definition["sign"], SIGNS)
        if definition.get("threshold") in (None, ""):
            raise CausalPrismError(f'Give a threshold for "{column}".')
        return str(Rule.parse(f"{name_as_text(column)} {definition['sign']} {definition['threshold']}"))
    if how == "levels":
        if not definition.get("treated"):
            raise CausalPrismError(f'Choose which values of "{column}" count as a yes.')
        return str(Rule([Among(column, tuple(definition["treated"]))]))
    return column


def _definition(names: list[str], role: str | None) -> dict[str, Any]:
    if role is None or role in names:
        return {"how": "value", "column": role}
    with suppress(CausalPrismError):
        match Rule.parse(role).conditions:
            case [Interval(column, low, None, closed, _, False)] if isinstance(low, Real):
                return {"how": "threshold", "column": column, "sign": ">=" if closed else ">", "threshold": low}
            case [Interval(column, None, high, _, closed, False)] if isinstance(high, Real):
                return {"how": "threshold", "column": column, "sign": "<=" if closed else "<", "threshold": high}
            case [Among(column, values, False, False)]:
                return {"how": "levels", "column": column, "treated": list(values)}
    return {"how": "rule", "text": role}
