"""The user's data together with how to read them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from causalprism_dash.data.names import column_names
from causalprism_dash.errors import CausalPrismError, require_columns
from causalprism_dash.temporal.grid import Grid, lay_out
from causalprism_dash.temporal.settings import Settings
from causalprism_dash.temporal.variables import Variable, choose_variables, values_of


@dataclass(frozen=True, eq=False)
class Recording:
    table: pd.DataFrame
    settings: Settings

    @classmethod
    def of(cls, source: Any, settings: Settings) -> Recording:
        """From a DataFrame or an event log. Later changes to the source do not reach it."""
        if isinstance(getattr(source, "events", None), pd.DataFrame):
            # An activity that is logged as it is scheduled, begins and ends counts once.
            source = source.events[source.timeline.begins]
            settings = replace(settings, series="case", time="time", event="activity")
        if not isinstance(source, pd.DataFrame):
            raise CausalPrismError(
                f"Temporal causes need a DataFrame or an event log, not a {type(source).__name__}. "
                "Read a file with cp.read_table or cp.read_log."
            )
        return cls(source.set_axis(column_names(source), axis=1), settings)

    @cached_property
    def grid(self) -> Grid:
        return lay_out(self.table, self.settings)

    @cached_property
    def choice(self) -> tuple[list[Variable], list[str]]:
        """The variables, and notes on the columns that gave none."""
        return choose_variables(self.table, self.grid, self.settings)

    @cached_property
    def variables(self) -> dict[str, Variable]:
        return {variable.name: variable for variable in self.choice[0]}

    def line(self, name: str) -> np.ndarray:
        """One variable at each step, as it was recorded."""
        require_columns([name], self.variables)
        return values_of(self.variables[name], self.table, self.grid, self.settings)
