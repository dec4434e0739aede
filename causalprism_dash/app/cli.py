"""The ``causalprism`` command: it gathers the commands, and turns bad input into one message."""

from __future__ import annotations

import gc
import sys

import typer

from causalprism_dash.app import commands
from causalprism_dash.errors import CausalPrismError
from causalprism_dash.plugins import modules_in

BAD_INPUT = 2


def build() -> typer.Typer:
    """The command line, with one command for each module in ``commands``."""
    cli = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)

    @cli.callback()
    def causalprism() -> None:
        """Learn for whom a treatment works, what would change an outcome, and whether to believe it."""

    for name, module in modules_in(commands.__name__).items():
        cli.command(name)(module.command)
    return cli


def main() -> None:
    # At the usual threshold, collecting garbage takes a sixth of the time of importing the libraries.
    gc.set_threshold(100_000)
    try:
        build()(prog_name="causalprism")
    except CausalPrismError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(BAD_INPUT)
    finally:
        gc.freeze()  # Nor is a last collection worth the wait before the process ends.
