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
    delete_work: Annotated[bool, Option("--delete-work", help="With remove: delete all that the user saved.")] = False,
) -> None:
    """Manage the accounts that sign in to the dashboard. A password is asked for, or read from a pipe."""
    from causalprism_dash.app.hosting.accounts import Accounts
    from causalprism_dash.app.hosting.settings import Settings
    from causalprism_dash.workspace import links
    from causalprism_dash.workspace.workspace import Workspace

    require_choice("The action", action, ["add", "password", "remove", "list"])
    folder = Workspace(workspace or Settings.from_environment().folder)
    accounts = Accounts(folder.path)
    if action == "list":
        typer.echo("\n".join(accounts.names()) or "There are no accounts.")
    elif name is None:
        raise CausalPrismError(f"Say whose account, as in: causalprism users {action} NAME")
    elif action == "remove":
        accounts.remove(name)
        desk = folder.desk_of(name.casefold())
        for link in links.listed(desk):
            links.revoke(desk, link["token"])
        if delete_work:
            desk.clear()
        work = "deleted" if delete_work else "kept for a new account of that name"
        typer.echo(f'"{name}" can no longer sign in. Their links are revoked, and their work is {work}.')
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
