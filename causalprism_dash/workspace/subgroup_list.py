"""A user's own list of subgroups: the mined shortlist, with rules added, renamed and removed, and the way back."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from causalprism_dash.errors import CausalPrismError, require_columns
from causalprism_dash.rules.rule import Rule
from causalprism_dash.workspace.desk import Desk

MOST_ADDED, MOST_UNDOS, LONGEST_NAME, MOST_OUTCOMES = 1_000, 30, 120, 6
UNCHANGED: dict[str, Any] = {"added": [], "removed": [], "names": {}}
NO_HISTORY: dict[str, Any] = {"now": UNCHANGED, "past": [], "future": []}


def listed(desk: Desk, handle: str, whole_front: bool = False) -> pd.DataFrame:
    """The user's rules, then the shortlist or the front: ``name``, the result's columns, ``exploratory``, ``added``."""
    found, edits = desk.load(handle, "subgroups"), history(desk, handle)["now"]
    mined = found.front if whole_front else found.table
    own = [rule for rule in edits["added"] if rule not in set(mined["rule"])] if whole_front else edits["added"]
    table = mined[~mined["rule"].isin(edits["removed"])].assign(exploratory=False, added=False)
    if own:
        assessed = desk.derived(handle, ("assessed", *own), lambda: found.assess(own))
        table = pd.concat([assessed.assign(added=True), table], ignore_index=True)
    table.insert(0, "name", [edits["names"].get(rule, "") for rule in table["rule"]])
    return table.reset_index(drop=True)


def history(desk: Desk, handle: str) -> dict[str, Any]:
    """The edits as they are ``now``, and the states that undo (``past``) and redo (``future``) lead to."""
    return desk.recall(_key(handle), NO_HISTORY)


def edit(desk: Desk, handle: str, add: Mapping[str, str | None], remove: Iterable[str] = ()) -> list[str]:
    """Remove rules, and add or rename others, as one step. A name of None stays as it is. Gives the added rules."""
    found = desk.load(handle, "subgroups")
    shortlist, mined = set(found.table["rule"]), set(found.front["rule"])
    gone = set(map(str, remove))
    parsed = {Rule.of(text): name for text, name in add.items()}
    for rule in parsed:
        found.study.covered(rule)
    spelt: list[str] = []

    def apply(saved: dict[str, Any]) -> dict[str, Any]:
        now = saved["now"]
        # The same conditions in another order are the same rule.
        known = dict(zip(found.front_rules, found.front["rule"], strict=True)) | {Rule.of(t): t for t in now["added"]}
        names = {known.get(rule, str(rule)): name for rule, name in parsed.items()}
        spelt.extend(names)
        kept = [rule for rule in now["added"] if rule in names or rule not in gone]
        added = [rule for rule in names if rule not in shortlist and rule not in kept] + kept
        if len(added) > MOST_ADDED:
            raise CausalPrismError(f"A list holds at most {MOST_ADDED:,} rules of your own. Remove some first.")
        given = now["names"] | {rule: _tidy(name) for rule, name in names.items() if name is not None}
        new = {
            "added": added,
            "removed": sorted(({*now["removed"], *gone.difference(now["added"])} & mined) - set(names)),
            "names": {rule: name for rule, name in given.items() if name},
        }
        return saved if new == now else {"now": new, "past": [*saved["past"], now][-MOST_UNDOS:], "future": []}

    desk.change(_key(handle), apply, NO_HISTORY)
    return spelt


def travel(desk: Desk, handle: str, back: bool) -> None:
    """Undo the last step, or redo it."""
    desk.require(handle)
    source, target = ("past", "future") if back else ("future", "past")

    def move(saved: dict[str, Any]) -> dict[str, Any]:
        if not saved[source]:
            return saved
        return {"now": saved[source][-1], source: saved[source][:-1], target: [*saved[target], saved["now"]]}

    desk.change(_key(handle), move, NO_HISTORY)


def outcomes(desk: Desk, handle: str) -> list[str]:
    """The other outcomes and costs that the user has chosen to see."""
    return desk.recall(f"subgroup outcomes {handle}", [])


def choose_outcomes(desk: Desk, handle: str, names: list[str]) -> None:
    require_columns(names, desk.load(handle, "subgroups").study.table.columns)
    if len(names) > MOST_OUTCOMES:
        raise CausalPrismError(f"Choose at most {MOST_OUTCOMES} other outcomes.")
    desk.remember(f"subgroup outcomes {handle}", names or None)


def check_saved(settings: Mapping[str, Any]) -> None:
    """Raise an error if a list among settings from a file is not as ``edit`` writes it."""
    for saved in (value for key, value in settings.items() if key.startswith(_key(""))):
        for edits in [saved["now"]] + saved["past"] + saved["future"]:
            texts = edits["added"] + edits["removed"] + list(edits["names"].values())
            if not all(isinstance(text, str) for text in texts):
                raise ValueError("A rule or its name is no text.")


def _tidy(name: object) -> str:
    return " ".join(str(name).split())[:LONGEST_NAME]


def _key(handle: str) -> str:
    return f"subgroup list {handle}"
