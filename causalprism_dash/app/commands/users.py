"""``causalprism users``."""

import sys
from typing import Annotated

import typer
from typer import Argument, Option

from causalprism_dash.errors import CausalPrismError, require_choice


def command(
    action: Annotated[str, Argument(metavar="add|password|remove|list")],
    name: Annotated[str | None, Argument(metavar="[NAME]")] = None,
    workspace: Annotated[str | None, Option(metavar="FOLDER", help="As for serve.")] = None,
) -> None:
    """Manage the accounts that sign in to the dashboard. A password is asked for, or read from a pipe."""
    from causalprism_dash.app.hosting.accounts import Accounts
    from causalprism_dash.app.hosting.settings import Settings
    from causalprism_dash.workspace.workspace import Workspace

    require_choice("The action", action, ["add", "password", "remove", "list"])
    accounts = Accounts(Workspace(workspace or Settings.from_environment().folder).path)
    if action == "list":
        typer.echo("\n".join(accounts.names()) or "There are no accounts.")
    elif name is None:
        raise CausalPrismError(f"Say whose account, as in: causalprism users {action} NAME")
    elif action == "remove":
        accounts.remove(name)
        typer.echo(f'"{name}" can no longer sign in. Their saved work is kept, and an account of that name regains it.')
    elif (name.casefold() in accounts.names()) != (action == "password"):
        state, other = ("already an", "password") if action == "add" else ("no", "add")
        raise CausalPrismError(f'There is {state} account "{name}". Use: causalprism users {other} {name}')
    else:
        is_first = not accounts.names()
        accounts.set_password(name, _password())
        typer.echo(f'"{name}" can sign in.' + " From its next start, the dashboard asks everyone to." * is_first)


def _password() -> str:
    if sys.stdin.isatty():
        return typer.prompt("Password", hide_input=True, confirmation_prompt=True)
    return sys.stdin.readline().rstrip("\r\n")
