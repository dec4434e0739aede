"""What the ranking asks for: the user's list, changes to it, and its files."""

from __future__ import annotations

from functools import partial
from typing import Any

import pandas as pd

from causalprism_dash.callbacks.wiring import Download, action, job, table_download
from causalprism_dash.errors import CausalPrismError, require_choice, require_columns
from causalprism_dash.figures import ranking
from causalprism_dash.figures.profiles import MOST_CHOICES, Profile
from causalprism_dash.rules.rule import Rule
from causalprism_dash.work import Work
from causalprism_dash.workspace import evidence_choices, rule_files, subgroup_list
from causalprism_dash.workspace.desk import Desk

ESTIMATE = ["effect", "low", "high"]


@action
def shortlist(desk: Desk, found: str) -> dict[str, Any]:
    """The result, and the user's list of its subgroups. All three views start from this."""
    result, saved = desk.load(found, "subgroups"), subgroup_list.history(desk, found)
    overview = desk.derived(found, "overview", lambda: ranking.overview(result))
    rows = _drawn(desk, found, subgroup_list.listed(desk, found))
    steps = {"canUndo": bool(saved["past"]), "canRedo": bool(saved["future"])}
    return overview | rows | steps | {"outcomes": subgroup_list.outcomes(desk, found)}


@action
def front(desk: Desk, found: str, revision: int = 0) -> dict[str, Any]:
    """The whole front. The view changes ``revision`` to ask again after an edit."""
    return _drawn(desk, found, subgroup_list.listed(desk, found, whole_front=True))


@action
def edit(desk: Desk, found: str, add: dict[str, str | None], remove: list[str]) -> list[str]:
    if not isinstance(add, dict) or not isinstance(remove, list):
        raise CausalPrismError("An edit gives names by rule under add, and a list of rules under remove.")
    return subgroup_list.edit(desk, found, add, remove)


@action
def undo(desk: Desk, found: str, back: bool) -> list[str]:
    """Undo or redo, and give the rules that came back."""
    before = set(subgroup_list.listed(desk, found)["rule"])
    subgroup_list.travel(desk, found, back)
    return [rule for rule in subgroup_list.listed(desk, found)["rule"] if rule not in before]


@action
def import_rules(desk: Desk, found: str, text: str) -> list[str]:
    return subgroup_list.edit(desk, found, rule_files.read_rules(str(text)))


@action
def export(desk: Desk, found: str, rules: list[str], whole_front: bool, suffix: str) -> Download:
    """These of the listed rules, in this order."""
    require_choice("The format", suffix, ("csv", "json", "sql"))
    table = subgroup_list.listed(desk, found, whole_front).drop(columns="added").set_index("rule", drop=False)
    table = table.loc[[rule for rule in map(str, rules) if rule in table.index]]
    for name in subgroup_list.outcomes(desk, found):
        effects = desk.load(found, "subgroups").on_outcomes([name], table["rule"])
        table[[f"{end}:{name}" for end in ESTIMATE]] = effects[ESTIMATE].to_numpy()
    if suffix == "csv":
        return table_download("subgroups.csv", table)
    return Download(f"subgroups.{suffix}", rule_files.as_json(table) if suffix == "json" else rule_files.as_sql(table))


@action
def preview(desk: Desk, found: str, text: str = "", controls: list[dict[str, Any]] | None = None) -> dict[str, Any]:
    """A rule, from its text or from the editor's controls: both again, and its row of the ranking."""
    profile = partial(_profile, desk, found)
    rule = Rule.of(text)
    for control in controls or []:
        if "text" in control:
            rule &= control["text"]
        elif condition := profile(control["column"]).condition(control):
            rule &= Rule([condition])
    result = desk.load(found, "subgroups")
    return {
        "row": _drawn(desk, found, result.assess([rule]))["rows"][0],
        "caution": ranking.caution(result, rule),
        "controls": [profile(condition.column).control(condition) for condition in rule.conditions],
    }


@action
def distribution(desk: Desk, found: str, column: str) -> dict[str, Any]:
    return _profile(desk, found, column).drawing(MOST_CHOICES)


@action
def evidence_mark(desk: Desk, found: str, rule: str) -> dict[str, str]:
    from causalprism_dash.effects.estimator import TooFewRows

    def judge() -> dict[str, str]:
        try:
            evidence = evidence_choices.evidence(desk, found, Rule.of(rule))
            return {"grade": evidence.grade, "verdict": evidence.verdict}
        except TooFewRows as error:
            return {"grade": "unchecked", "verdict": str(error)}

    return desk.derived(found, ("evidence mark", str(rule), evidence_choices.control(desk, found)), judge)


@action
def choose_outcomes(desk: Desk, found: str, names: list[str]) -> list[str]:
    subgroup_list.choose_outcomes(desk, found, list(map(str, names)))
    return []


@job
def estimate_outcomes(desk: Desk, work: Work, found: str, whole_front: bool) -> dict[str, Any]:
    """For each chosen outcome, each listed rule's effect and interval."""
    result, names = desk.load(found, "subgroups"), subgroup_list.outcomes(desk, found)
    rules = subgroup_list.listed(desk, found, whole_front)["rule"].tolist()[: ranking.MOST_RULES_ON_OUTCOMES]
    columns = []
    for done, name in enumerate(names):
        work.step(done / len(names), f"Estimating the effects on {name}")
        table = result.on_outcomes([name], rules)
        estimates = table[ESTIMATE].astype(object).where(table[ESTIMATE].notna(), None).to_numpy().tolist()
        columns.append({"name": name, "yesNo": bool(table["yes_no"].any()), "estimates": estimates})
    return {"rules": rules, "columns": columns}


def _drawn(desk: Desk, found: str, table: pd.DataFrame) -> dict[str, Any]:
    return ranking.drawn_rows(desk.load(found, "subgroups"), table, partial(_profile, desk, found))


def _profile(desk: Desk, found: str, column: str) -> Profile:
    def measure() -> Profile:
        table = desk.load(found, "subgroups").study.table
        require_columns([column], table.columns)
        return Profile.of(table[column])

    return desk.derived(found, ("profile", str(column)), measure)
