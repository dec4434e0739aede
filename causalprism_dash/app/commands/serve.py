"""``causalprism serve``."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def command(
    file: Annotated[Path | None, Argument(help="A table, an event log or a saved result to open.")] = None,
    port: Annotated[int, Option(envvar="CAUSALPRISM_PORT", min=0, max=65535, metavar="N")] = 8050,
    host: Annotated[
        str, Option(envvar="CAUSALPRISM_HOST", help="Any other address needs a way to sign in.")
    ] = "127.0.0.1",
    workspace: Annotated[
        str | None, Option(metavar="FOLDER", help="Where work is saved. [default: ~/.causalprism]")
    ] = None,
    workers: Annotated[
        int | None, Option(envvar="CAUSALPRISM_WORKERS", min=1, metavar="N", help="Web workers, for a team.")
    ] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Send jobs to this Dask scheduler.")] = None,
    open_browser: Annotated[bool, Option("--open", help="Open the dashboard in a browser.")] = False,
) -> None:
    """Open the dashboard, on a file or on the built-in examples."""
    from causalprism_dash.app.hosting.servers import serve

    # Workers in other processes read their settings from the environment.
    given = {"CAUSALPRISM_WORKSPACE": workspace, "CAUSALPRISM_SCHEDULER": scheduler}
    os.environ.update({name: value for name, value in given.items() if value})
    serve(file, host, port, workers, open_browser)
