"""``causalprism policy``."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import causalprism_dash as cp
from causalprism_dash.app.options import FileOptions, Json, RoleOptions, grouped, option, require_apart
from causalprism_dash.errors import CausalPrismError, writing


def _log(metavar: str, purpose: str) -> Any:
    return option(metavar, f"For a log: {purpose}")


@grouped
def command(
    source: FileOptions,
    roles: RoleOptions,
    budget: Annotated[float | None, Option(help="The most to spend. [default: what current practice spends]")] = None,
    cost: Annotated[
        str | None, Option(metavar="NUMBER|COLUMN", help="What treating a case costs. [default: 1]")
    ] = None,
    cost_outcome: Annotated[str | None, Option(metavar="OUTCOME", help="Take the effect on this as the cost.")] = None,
    learner: Annotated[str, Option(metavar="auto|cfrnet", help="What learns the individual effects.")] = "auto",
    decision: Annotated[list[str] | None, _log("ACTIVITY", "the step at which the treatment is chosen.")] = None,
    within: Annotated[str | None, _log("TIME", "how soon the treatment follows the decision, such as 1h.")] = None,
    horizon: Annotated[str | None, _log("TIME", "how long outcomes are counted, such as 60D.")] = None,
    ends: Annotated[list[str] | None, _log("ACTIVITY", "a step that closes a case.")] = None,
    until: Annotated[str | None, _log("DATE", "when recording stopped.")] = None,
    case: Annotated[str | None, _log("COLUMN", "the case id.")] = None,
    activity: Annotated[str | None, _log("COLUMN", "the activity.")] = None,
    time: Annotated[str | None, _log("COLUMN", "the time.")] = None,
    timezone: Annotated[str | None, _log("NAME", "the zone of times that state none.")] = None,
    case_table: Annotated[Path | None, _log("FILE", "save the case table as CSV or xlsx.")] = None,
    output: Annotated[Path | None, Option(metavar="FILE", help="Save whom to treat, as CSV or xlsx.")] = None,
    as_json: Json = False,
) -> None:
    """Choose whom to treat on a budget, from a table or an event log.

    With --decision the file is an event log. --treatment is then an activity, and an outcome is an activity that
    occurs, or one of: duration, duration:ACTIVITY, count, count:ACTIVITY, attribute:NAME, sum:NAME.
    """
    from causalprism_dash.app import terminal
    from causalprism_dash.events.form import study_roles, table_arguments
    from causalprism_dash.events.xes import has_xes_name

    if cost is not None and cost_outcome is not None:
        raise CausalPrismError("Give either --cost or --cost-outcome.")
    if budget is not None and not budget >= 0:
        raise CausalPrismError(f"--budget must be a number of 0 or more, not {budget:g}.")
    require_apart([source.file, roles.graph], {"--case-table": case_table, "--output": output})
    defaults = source.example_options
    given = {"decision": decision, "within": within, "ends": ends, "until": until}
    has_log_options = any([*given.values(), horizon, case, activity, time, case_table])
    with terminal.progress_bar() as progress:
        if has_xes_name(source.file) or "case_table" in defaults or has_log_options:
            form = _form(defaults.get("case_table", {}), given, roles, cost_outcome, horizon)
            log = _read_log(source, case=case, activity=activity, time=time, timezone=timezone, progress=progress)
            table = log.case_table(**table_arguments(form))
            table.attrs["notes"] = [*log.notes, *table.attrs["notes"]]
            _save(table, case_table)
            defaults, roles = study_roles(form), replace(roles, treatment=None, outcome=None)
            cost_outcome = table.columns[2] if cost is None and len(form["outcomes"]) > 1 else None
        else:
            table = source.read()
        if cost_outcome is not None:
            roles = replace(roles, exclude=[*(roles.exclude or ()), cost_outcome])
        effects = roles.study(table, defaults, progress=progress).individual_effects(learner)
        costs = _cost(cost, table) if cost_outcome is None else effects.on(cost_outcome, progress=progress)
        policy = cp.allocate(effects, costs, budget)
    _save(policy.listing(), output)
    notes = [*table.attrs.get("notes", ()), *effects.study.notes, *policy.notes]
    if as_json:
        terminal.print_json(_document(policy, effects) | {"counts": table.attrs.get("counts"), "notes": notes})
    else:
        _print(policy, effects)
        terminal.print_notes(notes)


def _form(
    example: dict[str, Any], given: dict[str, Any], roles: RoleOptions, cost: str | None, horizon: str | None
) -> dict[str, Any]:
    """The case table that the options define, on top of an example's."""
    from causalprism_dash.events.form import KINDS

    form = example | {name: value for name, value in (given | {"treatment": roles.treatment}).items() if value}
    outcomes = dict(enumerate(example.get("outcomes", ())))
    for place, text in enumerate((roles.outcome, cost)):
        if text is not None:
            kind, _, of = text.partition(":") if text.partition(":")[0] in KINDS else ("occurs", "", text)
            outcomes[place] = {"name": text, "kind": kind, "of": of}
    lacking = [name for name in ("decision", "treatment", "within") if name not in form]
    lacking += [] if 0 in outcomes else ["outcome"]
    if lacking:
        raise CausalPrismError(f"An event log also needs {' and '.join(f'--{name}' for name in lacking)}.")
    return form | {"outcomes": [outcome | ({"horizon": horizon} if horizon else {}) for outcome in outcomes.values()]}


def _read_log(source: FileOptions, **options: Any) -> "cp.EventLog":
    if source.file is None or source.example is not None:
        return cp.read_log(source.read(), **options)
    if len({"=" in code for code in source.missing or ()}) > 1:
        raise CausalPrismError("For a log, name a column in every --missing or in none.")
    return cp.read_log(source.file, **source.reading(), **options)


def _cost(text: str | None, table: Any) -> float | str:
    """A column's name, or else a number."""
    if text is None:
        return 1.0
    try:
        return text if text in table.columns else float(text)
    except ValueError:
        return text


def _save(table: Any, path: Path | None) -> None:
    from causalprism_dash.workspace.exports import table_file

    if path is None:
        return
    with writing(path):
        path.write_bytes(table_file(path.name, table, index=True))


def _document(policy: "cp.Policy", effects: "cp.IndividualEffects") -> dict[str, Any]:
    from causalprism_dash.app.terminal import records

    rules, check = policy.rule_list(), effects.check
    return {
        "budget": policy.usable_budget,
        "spend": policy.spend,
        "cases": len(policy.treat),
        "treated": int(policy.treat.sum()),
        "predicted_gain": policy.gain,
        "gains": records(policy.gains),
        "check": {"varies": check.varies, "slope": asdict(check.slope), "qini_area": asdict(check.qini_area)},
        "drivers": records(effects.drivers),
        "rules": records(rules.table),
        "rules_loss": rules.loss,
        "treat": policy.listing().index.astype(str).tolist(),
    }


def _print(policy: "cp.Policy", effects: "cp.IndividualEffects") -> None:
    from causalprism_dash.app import terminal
    from causalprism_dash.figures import policy_text

    terminal.say(policy_text.headline(policy), "bold")
    terminal.say(effects.check.verdict)
    terminal.print_table(policy_text.gains_table(policy).to_dict("list"), wrapped=["Chosen by"])
    rules = policy.rule_list()
    if rules.rules:
        terminal.say("A short list: treat whoever meets any rule.", "bold")
        terminal.print_table(policy_text.rules_table(rules).to_dict("list"), wrapped=["Rule"])
    terminal.say(rules.verdict)
