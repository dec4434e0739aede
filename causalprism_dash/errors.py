"""The errors that users can cause, and the wording that they share."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from numbers import Integral


class CausalPrismError(ValueError):
    """Bad input. The message names the column, row or value at fault, and the remedy."""


class Cancelled(CausalPrismError):
    """The caller asked a long computation to stop."""


def listing(values: Iterable[object], most: int = 8) -> str:
    """Quote values for a message, and cut a long list short."""
    quoted = [f'"{value}"' for value in values]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def did_you_mean(name: object, known: Iterable[object]) -> str | None:
    """A question that suggests the nearest known name, if any is near."""
    spellings = {str(one).casefold(): one for one in known}
    near = get_close_matches(str(name).casefold(), spellings, n=1)
    return f'Did you mean "{spellings[near[0]]}"?' if near else None


@contextmanager
def writing(path: object) -> Iterator[None]:
    """Turn a failure to write the file that a user named into a plain error."""
    try:
        yield
    except OSError as error:
        raise CausalPrismError(f'"{path}" cannot be written: {error.strerror}.') from error


def require_columns(names: Iterable[object], columns: Collection[str]) -> None:
    """Refuse a name that is not a column, and suggest the nearest one."""
    for name in names:
        if name in columns:
            continue
        remedy = did_you_mean(name, columns) or f"The columns are {listing(columns, 20)}."
        raise CausalPrismError(f'The table has no column "{name}". {remedy}')


def require_seed(seed: object) -> None:
    """Refuse a seed that numpy or scikit-learn would not take."""
    if not isinstance(seed, Integral) or not 0 <= int(seed) < 2**32:
        raise CausalPrismError(f"The seed must be a whole number from 0 to {2**32 - 1:,}, not {seed}.")


def require_choice(option: str, value: object, choices: Collection[object]) -> None:
    """Refuse a value that is not one of an option's choices."""
    if value not in tuple(choices):
        raise CausalPrismError(f'{option} must be one of {listing(choices)}, not "{value}".')
