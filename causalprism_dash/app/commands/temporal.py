"""``causalprism temporal``."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import causalprism_dash as cp
from causalprism_dash.app.options import FileOptions, Json, grouped, option
from causalprism_dash.errors import CausalPrismError

if TYPE_CHECKING:
    import pandas as pd


@grouped
def command(
    source: FileOptions,
    max_lag: Annotated[
        str | None, option("LAG", "The longest delay: steps, or a time such as 2h. [default: 10]")
    ] = None,
    series: Annotated[str | None, option("COLUMN", "What tells series apart, such as patients.")] = None,
    time: Annotated[str | None, option("COLUMN", "The times. [default: a column of dates, or row order]")] = None,
    event: Annotated[str | None, option("COLUMN", "What happened, if each row is one event.")] = None,
    step: Annotated[str | None, option("LENGTH", "The length of a step. [default: the usual gap]")] = None,
    cause: Annotated[list[str] | None, option("RULE", 'A column, or a rule such as "pulse > 120 for 15min".')] = None,
    effect: Annotated[list[str] | None, option("RULE", "A column or a rule to explain. [default: all]")] = None,
    exclude: Annotated[list[str] | None, option("COLUMN", "Ignore a column, or a kind of event.")] = None,
    noise: Annotated[list[str] | None, option("COLUMN=SD|auto", "Measurement error, which softens thresholds.")] = None,
    fdr: Annotated[float, Option(help="The share of accepted relations that may be false.")] = 0.01,
    adjust: Annotated[bool, Option(help="Remove trends, seasons and shared factors.")] = True,
    explain: Annotated[str | None, option("EFFECT", "Rank the causes of one event of this effect.")] = None,
    at: Annotated[str | None, option("TIME", "The time of that event, or its row from 0.")] = None,
    in_series: Annotated[str | None, option("NAME", "The series of that event.")] = None,
    everything: Annotated[bool, Option("--all", help="List the hypotheses that were turned down too.")] = False,
    as_json: Json = False,
) -> None:
    """Find what leads to what, after how long, and why one event happened."""
    from causalprism_dash.app import terminal
    from causalprism_dash.events.xes import has_xes_name
    from causalprism_dash.figures.temporal_text import explanation_table, relations_table

    if (explain is None) != (at is None):
        raise CausalPrismError("--explain and --at go together, as in --explain alarm --at 1234.")
    roles = {"max_lag": max_lag, "series": series, "time": time, "event": event}
    options = {name: given or source.example_options.get(name) for name, given in roles.items()}
    options |= {"step": step, "causes": cause, "effects": effect, "exclude": exclude, "noise": _noise(noise)}
    with terminal.progress_bar() as progress:
        table = cp.read_log(source.file) if source.file and has_xes_name(source.file) else source.read()
        given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        causes = cp.find_temporal_causes(table, **given, fdr=fdr, adjust=adjust, progress=progress)
    notes = [*getattr(table, "attrs", {}).get("notes", ()), *causes.notes]
    reasons = None if explain is None else causes.explain(explain, at, series=in_series)
    if as_json:
        document = {"headline": causes.headline, "causes": _records(causes.hypotheses if everything else causes.table)}
        terminal.print_json(
            document | ({} if reasons is None else {"explanation": _records(reasons)}) | {"notes": notes}
        )
        return
    terminal.say(causes.headline, "bold")
    _print(relations_table(causes, causes.in_steps if everything else causes.accepted))
    if reasons is not None:
        terminal.say(
            f"Why {explain} at {at}" if len(reasons) else f"No known cause precedes {explain} at {at}.", "bold"
        )
        _print(explanation_table(causes, str(explain), reasons))
    terminal.print_notes(notes)


def _noise(given: list[str] | None) -> dict[str, float] | str | None:
    if not given or given == ["auto"]:
        return "auto" if given else None
    try:
        return {column: float(error) for column, _, error in (pair.rpartition("=") for pair in given)}
    except ValueError:
        raise CausalPrismError("--noise is auto, or a column and its error, as in --noise glucose=8.") from None


def _records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    """Rows for JSON, with times and lengths of time in ISO 8601."""
    from causalprism_dash.app import terminal

    return [{name: _iso(value) for name, value in row.items()} for row in terminal.records(table)]


def _iso(value: Any) -> Any:
    return value.isoformat() if hasattr(value, "isoformat") else value


def _print(table: "pd.DataFrame") -> None:
    from causalprism_dash.app import terminal

    if len(table):
        terminal.print_table(table.to_dict("list"), wrapped=["Cause", "Effect", "Remark"])
