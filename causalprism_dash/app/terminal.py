"""Progress bars, tables and JSON in a terminal. Users' text is printed as it is, never as markup or control codes."""

from __future__ import annotations

import json
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from causalprism_dash import work

if TYPE_CHECKING:
    import pandas as pd

WIDTH_OF_A_FILE = 160


@contextmanager
def progress_bar() -> Iterator[work.Progress]:
    """A ``progress`` for engines. It draws on standard error, if that is a terminal, and leaves no trace."""
    columns = BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Reading", total=1)
        yield lambda share, message: bar.update(task, completed=share, description=printable(message))


def say(text: str = "", style: str = "") -> None:
    _console().print(Text(printable(text), style))


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        say(f"- {note}", "dim")


def print_table(columns: Mapping[str, Sequence[str]], wrapped: Collection[str] = ()) -> None:
    """Print columns of text. The ``wrapped`` ones stand to the left and fold; the others are figures."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in columns:
        folds = heading in wrapped
        table.add_column(
            Text(printable(heading)), justify="left" if folds else "right", no_wrap=not folds, overflow="fold"
        )
    for cells in zip(*columns.values(), strict=True):
        table.add_row(*(Text(printable(cell)) for cell in cells))
    _console().print(table)


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """A table's rows for ``print_json``, with null for a missing value."""
    return table.astype(object).where(table.notna(), None).to_dict("records")


def printable(text: str) -> str:
    """Text with no control codes, and nothing that this terminal's encoding lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    text = "".join(character if character.isprintable() else " " for character in text.replace("−", "-"))
    return text.encode(encoding, "replace").decode(encoding)


def _console() -> Console:
    return Console(width=None if sys.stdout.isatty() else WIDTH_OF_A_FILE)
