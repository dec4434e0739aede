"""A table."""

import pandas as pd

from causalprism_dash.workspace.kinds import State

CLASS = "DataFrame"


def state(table: pd.DataFrame) -> State:
    return State(frames={"table": table})


def restore(state: State) -> pd.DataFrame:
    return state.frames["table"]
