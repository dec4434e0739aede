"""``causalprism mine``."""

from functools import partial
from typing import Annotated

from typer import Option

import causalprism_dash as cp
from causalprism_dash import numbers
from causalprism_dash.app.options import FileOptions, Json, RoleOptions, SearchOptions, grouped


@grouped
def command(
    source: FileOptions,
    roles: RoleOptions,
    search: SearchOptions,
    front: Annotated[bool, Option("--front", help="List the whole Pareto front.")] = False,
    as_json: Json = False,
) -> None:
    """Find the subgroups that a treatment works best for."""
    from causalprism_dash.app import terminal

    with terminal.progress_bar() as progress:
        table = source.read()
        found = search.mine(roles.study(table, source.example_options, progress=progress))
    notes = [*table.attrs.get("notes", ()), *found.notes]
    if as_json:
        overall = {name: getattr(found.overall, name) for name in ("value", "low", "high", "se", "rows", "target")}
        subgroups = terminal.records(found.front if front else found.table)
        terminal.print_json({"headline": found.headline, "overall": overall, "subgroups": subgroups, "notes": notes})
    else:
        _print(found, front)
        terminal.print_notes(notes)


def _print(found: "cp.Subgroups", front: bool) -> None:
    from causalprism_dash.app import terminal
    from causalprism_dash.subgroups.result import ALL_AT_ONCE

    overall, table = found.overall, found.front if front else found.table
    effect = partial(numbers.effect, yes_no=found.study.sample.yes_no)
    interval = partial(numbers.interval, yes_no=found.study.sample.yes_no)
    terminal.say(found.headline, "bold")
    terminal.say(
        f"Overall effect on {found.study.roles.outcome}: {effect(overall.value)} "
        f"(95% interval {interval(overall.low, overall.high)}, {overall.rows:,} rows)"
    )
    if table.empty:
        return
    columns = {
        "#": [str(rank + 1) for rank in range(len(table))],
        "Subgroup": table["rule"].tolist(),
        "Effect": [effect(value) for value in table["effect"]],
        "95% interval": list(map(interval, table["low"], table["high"])),
        "Differs": [numbers.answer(differs) for differs in table["differs"]],
        "Share": [numbers.percent(share) for share in table["coverage"]],
    }
    columns |= {goal.name: [numbers.number(value) for value in table[goal.name]] for goal in found.settings.measured}
    terminal.print_table(columns, wrapped=["Subgroup"])
    if not found.in_sample:
        terminal.print_notes([ALL_AT_ONCE])
