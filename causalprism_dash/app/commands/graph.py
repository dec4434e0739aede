"""``causalprism graph``."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import causalprism_dash as cp
from causalprism_dash import numbers
from causalprism_dash.app.options import FileOptions, Json, grouped, require_apart
from causalprism_dash.errors import CausalPrismError, writing

Columns = list[str] | None


@grouped
def command(
    source: FileOptions,
    outcome: Annotated[str | None, Option(metavar="COLUMN", help="Also fit a model, and list what moves this.")] = None,
    algorithm: Annotated[str, Option(metavar="pc|ges|lingam", help="How to search.")] = "pc",
    column: Annotated[Columns, Option(metavar="COLUMN", help="Use only the columns named in this way.")] = None,
    first: Annotated[Columns, Option(metavar="COLUMN", help="A column that the others cannot cause.")] = None,
    last: Annotated[Columns, Option(metavar="COLUMN", help="A column that cannot cause the others.")] = None,
    require: Annotated[Columns, Option(metavar="'A -> B'", help="An edge that must be there.")] = None,
    forbid: Annotated[Columns, Option(metavar="'A -> B'", help="An edge that must not be there.")] = None,
    alpha: Annotated[float, Option(help="The level of PC's tests.")] = 0.05,
    bootstrap: Annotated[int, Option(help="Resamples that give each edge a stability.")] = 0,
    seed: Annotated[int, Option(help="Fixes every random choice.")] = 0,
    output: Annotated[Path | None, Option(dir_okay=False, help="Write the graph here, as DAGitty text.")] = None,
    as_json: Json = False,
) -> None:
    """Find the causal graph of a table, and what would change an outcome."""
    from causalprism_dash.app import terminal

    require_apart([source.file], {"--output": output})
    with terminal.progress_bar() as progress:
        table = source.read()
        ends = [*(first or ()), *(last or ())]
        tiers = [first or [], [name for name in table.columns if name not in ends], last or []] if ends else None
        known: dict[str, Any] = {
            "required": _pairs(require),
            "forbidden": _pairs(forbid),
            "tiers": tiers,
            "columns": column,
        }
        graph = cp.discover_graph(
            table, algorithm, **known, alpha=alpha, bootstrap=bootstrap, seed=seed, progress=progress
        )
        outcome = outcome or source.example_options.get("outcome")
        model = cp.fit_model(graph, table, outcome, seed=seed) if outcome else None
    if output:
        with writing(output):
            output.write_text(graph.to_dagitty(), "utf-8")
    notes = list(dict.fromkeys([*table.attrs.get("notes", ()), *graph.notes, *(model.notes if model else ())]))
    if as_json:
        fitted = {"fit": model.fit_indices, "total_effects": terminal.records(model.total_effects)} if model else {}
        terminal.print_json({"edges": terminal.records(graph.table), **fitted, "notes": notes})
    else:
        _print(graph, model)
        terminal.print_notes(notes)


def _pairs(edges: Columns) -> list[list[str]]:
    pairs = [[name.strip() for name in edge.split("->")] for edge in edges or ()]
    if wrong := [pair for pair in pairs if len(pair) != 2]:
        raise CausalPrismError(f"Write an edge as 'cause -> effect', in quotes, not \"{'->'.join(wrong[0])}\".")
    return pairs


def _print(graph: "cp.CausalGraph", model: "cp.CausalModel | None") -> None:
    from causalprism_dash.app import terminal

    edges = graph.table
    marks = edges["kind"].map({"directed": "->", "undirected": "--"})
    columns = {"Edge": list(map("{} {} {}".format, edges["cause"], marks, edges["effect"]))}
    if graph.stability:
        columns["Stability"] = list(map(numbers.percent, edges["stability"]))
    terminal.print_table(columns, wrapped=["Edge"])
    if model is None:
        return
    terminal.say(f"Fit: CFI {model.fit_indices['cfi']:.3f}, RMSEA {model.fit_indices['rmsea']:.3f}")
    terminal.say(f"If the graph is right, one unit more of each cause moves {model.outcome} by:", "bold")
    rows = list(model.total_effects.itertuples())
    effects = {
        "Cause": [f"{row.cause} {row.cause_level}".strip() for row in rows],
        "Total effect": [numbers.signed(row.total) for row in rows],
        "95% interval": [numbers.interval(row.low, row.high, yes_no=False) for row in rows],
    }
    terminal.print_table(effects, wrapped=["Cause"])
