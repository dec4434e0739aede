"""Profiles and changes as users write them, turned into numbers and back."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from causalprism_dash.errors import CausalPrismError, listing
from causalprism_dash.graphs.equations import Values
from causalprism_dash.graphs.variables import Variable, with_text_names

Profile: TypeAlias = "pd.Series | Mapping[str, Any]"
Changes = Mapping[str, Any]
#: An unknown name this like a variable that the profile lacks is a slip, which would silently become a prediction.
MISSPELT = 0.8


def require_variables(names: Any, variables: Mapping[str, Variable]) -> list[str]:
    """One name or several, as a list of the model's names."""
    found = [str(names)] if isinstance(names, str) or not isinstance(names, Iterable) else list(map(str, names))
    if unknown := [name for name in found if name not in variables]:
        raise CausalPrismError(f'The model has no variable "{unknown[0]}". It has {listing(variables, 20)}.')
    return found


def encode_profile(
    profile: Profile, variables: Mapping[str, Variable], columns: Iterable[str]
) -> dict[str, np.ndarray]:
    """One row of numbers for each variable, with NaN where the profile lacks it. ``columns`` are the table's."""
    if not isinstance(profile, pd.Series | Mapping):
        raise CausalPrismError(f"A profile is one row, such as table.iloc[0], or a dict, not {type(profile).__name__}.")
    given = {str(name): value for name, value in profile.items()}
    # A row may hold other columns, but in a dict that shares no name with the model, each is a slip.
    if not given.keys() & variables.keys():
        require_variables(given, variables)
    lacking = {name.casefold(): name for name in variables if name not in given}
    for name in sorted(given.keys() - set(columns)):
        if near := get_close_matches(name.casefold(), lacking, n=1, cutoff=MISSPELT):
            raise CausalPrismError(f'The model has no variable "{name}". Did you mean "{lacking[near[0]]}"?')
    return {name: variable.encode(given.get(name))[None] for name, variable in variables.items()}


def encode_table(table: pd.DataFrame, variables: Mapping[str, Variable]) -> dict[str, np.ndarray]:
    table = with_text_names(table)
    if table.empty or not variables.keys() & set(table.columns):
        raise CausalPrismError(f"The table needs rows, and some of the columns {listing(variables, 20)}.")
    columns = table.reindex(columns=list(variables))
    return {name: variable.encode_column(columns[name]) for name, variable in variables.items()}


def encode_changes(changes: Changes, variables: Mapping[str, Variable], current: Values) -> dict[str, np.ndarray]:
    if not isinstance(changes, Mapping):
        raise CausalPrismError(f'Give changes as a dict, such as {{"bmi": 25}}, not {type(changes).__name__}.')
    settings = {}
    for name, change in zip(require_variables(changes, variables), changes.values(), strict=True):
        variable = variables[name]
        if callable(change) and variable.kind == "number":
            settings[name] = variable.encode_column(pd.Series(np.ravel(change(current[name][:, 0]))))
        else:
            settings[name] = variable.encode(change)[None]
        if np.isnan(settings[name]).any():
            raise CausalPrismError(f'The change of "{name}" has no value. Give one, or leave it out.')
    return settings


def decode_table(values: Values, variables: Mapping[str, Variable], index: pd.Index) -> pd.DataFrame:
    columns = {
        name: variables[name].decode_column(np.broadcast_to(numbers, (len(index), numbers.shape[1])))
        for name, numbers in values.items()
    }
    return pd.DataFrame(columns, index=index)
