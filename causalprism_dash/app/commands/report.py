"""``causalprism report``."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

import causalprism_dash as cp
from causalprism_dash.app.options import FileOptions, RoleOptions, SearchOptions, grouped, require_apart


@grouped
def command(
    source: FileOptions,
    roles: RoleOptions,
    search: SearchOptions,
    output: Annotated[Path, Option(dir_okay=False, help="The HTML file to write.")] = Path("report.html"),
    title: Annotated[str | None, Option(metavar="TEXT", help="The report's heading.")] = None,
    also: Annotated[list[str] | None, Option(metavar="COLUMN", help="Another outcome or a cost to estimate.")] = None,
    negative_control: Annotated[str | None, Option(metavar="COLUMN", help="An outcome that cannot change.")] = None,
    stability: Annotated[bool, Option("--stability", help="Search resampled rows twenty times.")] = False,
    include: Annotated[list[Path] | None, Option(help="A saved graph, model, policy or other result to add.")] = None,
    rows: Annotated[bool, Option("--rows", help="Include individual rows.")] = False,
) -> None:
    """Write a report on the subgroups and their evidence, as one HTML file."""
    from causalprism_dash.app import terminal

    require_apart([source.file, roles.graph, *(include or ())], {"--output": output})
    # Another outcome is measured after the treatment, so it is never a covariate.
    roles = replace(roles, exclude=[*(roles.exclude or ()), *also]) if also else roles
    with terminal.progress_bar() as progress:
        saved = [cp.load(path) for path in include or ()]
        found = search.mine(roles.study(source.read(), source.example_options, progress=progress))
        cp.report(
            found,
            *saved,
            output=output,
            title=title,
            outcomes=also or (),
            negative_control=negative_control,
            stability=stability,
            rows=rows,
            reading=source.code(found.study.table),
        )
    terminal.say(found.headline)
    terminal.say(f"Wrote {output}.")
