"""Columns' names: as distinct text, and the prefix that marks an outcome."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence

import pandas as pd

#: A column named like this was measured after the treatment, so it is no covariate by default.
OUTCOME_PREFIX = "outcome:"


def column_names(table: pd.DataFrame) -> list[str]:
    """The names by which rules and roles know a DataFrame's columns."""
    return _numbered([str(name) for name in table.columns.tolist()])


def header_names(header: Sequence[object]) -> list[str]:
    """The names that a file's header gives: without padding, and "column 3" for a blank one."""
    tidied = (" ".join(unicodedata.normalize("NFC", str(name)).split()) for name in header)
    return _numbered([name or f"column {place}" for place, name in enumerate(tidied, 1)])


def _numbered(given: list[str]) -> list[str]:
    """Repeats become "x", "x.1", "x.2", passing over any name that is taken."""
    taken = set(given)
    if len(taken) == len(given):
        return given
    repeats, names = dict.fromkeys(given, -1), []
    for name in given:
        repeats[name] += 1
        while repeats[name] and f"{name}.{repeats[name]}" in taken:
            repeats[name] += 1
        names.append(f"{name}.{repeats[name]}" if repeats[name] else name)
    return names
