"""The ``causalprism`` command: it gathers the commands, and turns bad input into one message."""

from __future__ import annotations

import pkgutil
import sys
from importlib import import_module

import typer

from causalprism_dash.app import commands
from causalprism_dash.errors import CausalPrismError

BAD_INPUT = 2


def build() -> typer.Typer:
    """The command line, with one command for each module in ``commands``."""
    cli = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)

    @cli.callback()
    def causalprism() -> None:
        """Learn for whom a treatment works, what would change an outcome, and whether to believe it."""

    for module in pkgutil.iter_modules(commands.__path__):
        cli.command(module.name)(import_module(f"{commands.__name__}.{module.name}").command)
    return cli


def main() -> None:
    try:
        build()(prog_name="causalprism")
    except CausalPrismError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(BAD_INPUT)
