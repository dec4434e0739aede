"""What the ranking asks for: the user's list, changes to it, and its files."""

from __future__ import annotations

from functools import partial
from typing import Any

import pandas as pd

from causalprism_dash.callbacks.wiring import Download, action, table_download
from causalprism_dash.errors import CausalPrismError, require_choice, require_columns
from causalprism_dash.figures import ranking
from causalprism_dash.figures.profiles import MOST_CHOICES, Profile
from causalprism_dash.rules.rule import Rule
from causalprism_dash.workspace import rule_files, subgroup_list
from causalprism_dash.workspace.desk import Desk


@action
def shortlist(desk: Desk, found: str) -> dict[str, Any]:
    """The result, and the user's list of its subgroups. All three views start from this."""
    result, saved = desk.load(found, "subgroups"), subgroup_list.history(desk, found)
    overview = desk.derived(found, "overview", lambda: ranking.overview(result))
    rows = _drawn(desk, found, subgroup_list.listed(desk, found))
    return overview | rows | {"canUndo": bool(saved["past"]), "canRedo": bool(saved["future"])}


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


def _drawn(desk: Desk, found: str, table: pd.DataFrame) -> dict[str, Any]:
    return ranking.drawn_rows(desk.load(found, "subgroups"), table, partial(_profile, desk, found))


def _profile(desk: Desk, found: str, column: str) -> Profile:
    def measure() -> Profile:
        table = desk.load(found, "subgroups").study.table
        require_columns([column], table.columns)
        return Profile.of(table[column])

    return desk.derived(found, ("profile", str(column)), measure)
