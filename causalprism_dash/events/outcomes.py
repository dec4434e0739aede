"""What can be measured on a case after its treatment window."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass

import numpy as np
import pandas as pd

from causalprism_dash.data.kinds import as_yes_no
from causalprism_dash.errors import CausalPrismError, require_choice, require_columns
from causalprism_dash.events.endings import Endings
from causalprism_dash.events.timeline import HOUR, NEVER, Activities, Span, Timeline, microseconds
from causalprism_dash.events.xes import CASE_PREFIX

UNITS = {"minutes": HOUR / 60, "hours": HOUR, "days": 24 * HOUR}
#: With no horizon, it takes this many cases to tell how long a follow-up has to be.
MANY = 10


@dataclass(frozen=True, eq=False)
class FollowUp:
    """Per case: when its treatment window ends, and whether it is kept in the table."""

    line: Timeline
    start: np.ndarray
    kept: np.ndarray
    endings: Endings
    log_end: int


@dataclass(frozen=True)
class Outcome:
    """An outcome counts from the end of the treatment window, for the ``horizon`` or else to the case's last event."""

    _: KW_ONLY
    horizon: Span | None = None

    def __post_init__(self) -> None:
        self._length()

    def watched(self, line: Timeline) -> np.ndarray:
        """The activities, by code, that this outcome waits for."""
        activity = getattr(self, "activity", None)
        return line.named([] if activity is None else activity, "an outcome")

    def values(self, follow: FollowUp) -> pd.Series:
        """The outcome of every case, as if none were cut short."""
        raise NotImplementedError

    def words(self) -> str:
        """What the outcome is, as in 'whether "Return" happens, in the 30D after the window'."""
        return f"{self._measure()}, {'' if self.horizon is None else f'in the {self.horizon} '}after the window"

    def _measure(self) -> str:
        raise NotImplementedError

    def cut_short(self, follow: FollowUp) -> np.ndarray:
        """The cases whose outcome the log cannot tell.

        They are chosen by when they began, not by what happened: keeping the early returns among late cases, or only
        the quick ones, would bend the rate.
        """
        observed = follow.log_end - follow.start
        if self.horizon is not None:
            return observed < self._length()
        unfinished = follow.endings.unfinished & follow.kept
        needed = np.quantile(observed[unfinished], 0.9) if unfinished.sum() >= MANY else 0
        if (self.watched(follow.line) & follow.endings.aftermath).any():
            delays = self._delay(follow)[follow.kept]
            if (delays < np.inf).sum() >= MANY:
                needed = max(needed, np.quantile(delays[delays < np.inf], 0.9))
        return unfinished | (observed < needed)

    def _length(self) -> int:
        return NEVER if self.horizon is None else microseconds(self.horizon, "horizon")

    def _counted(self, follow: FollowUp) -> np.ndarray:
        since = follow.line.time - follow.start[follow.line.case]
        return (since > 0) & (since <= self._length())

    def _occurrences(self, follow: FollowUp) -> np.ndarray:
        return self._counted(follow) & follow.line.begins & self.watched(follow.line)[follow.line.activity]

    def _delay(self, follow: FollowUp) -> np.ndarray:
        first = follow.line.first(self._occurrences(follow))
        return np.where(first < 0, np.inf, follow.line.time[first] - follow.start)


@dataclass(frozen=True)
class Occurs(Outcome):
    """Whether an activity, or any of several, happens: 1 or 0."""

    activity: Activities

    def values(self, follow: FollowUp) -> pd.Series:
        return pd.Series(self._delay(follow) < np.inf, dtype=float)

    def _measure(self) -> str:
        return f"whether {any_of(self.activity)} happens"


@dataclass(frozen=True)
class Duration(Outcome):
    """The time to the end of the case, or to an activity. With a horizon, longer waits count as the horizon."""

    activity: Activities | None = None
    _: KW_ONLY
    unit: str = "hours"

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("unit", self.unit, UNITS)

    def values(self, follow: FollowUp) -> pd.Series:
        wait = np.maximum(follow.endings.end - follow.start, 0) if self.activity is None else self._delay(follow)
        if self.horizon is None:
            return pd.Series(np.where(wait < np.inf, wait, np.nan) / UNITS[self.unit])
        if self.activity is None:
            wait = np.where(follow.endings.unfinished, np.inf, wait)
        return pd.Series(np.minimum(wait, self._length()) / UNITS[self.unit])

    def _measure(self) -> str:
        return f"the {self.unit} until {'the case ends' if self.activity is None else any_of(self.activity)}"


@dataclass(frozen=True)
class Count(Outcome):
    """How often an activity happens; with none named, how many activities do."""

    activity: Activities | None = None

    def values(self, follow: FollowUp) -> pd.Series:
        every = self._counted(follow) & follow.line.begins
        return pd.Series(follow.line.total(every if self.activity is None else self._occurrences(follow)))

    def _measure(self) -> str:
        return f"how often {'an activity' if self.activity is None else any_of(self.activity)} happens"


@dataclass(frozen=True)
class Attribute(Outcome):
    """The last value of an attribute."""

    attribute: str

    def values(self, follow: FollowUp) -> pd.Series:
        line = follow.line
        column = line.events[attribute_column(line, self.attribute)]
        counted = True if describes_case(line, str(column.name)) else self._counted(follow)
        return pd.Series(column.array.take(line.last(column.notna().to_numpy() & counted), allow_fill=True))

    def _measure(self) -> str:
        return f'the last value of "{self.attribute}"'


@dataclass(frozen=True)
class Sum(Outcome):
    """The total of a numeric attribute, such as cost."""

    attribute: str

    def values(self, follow: FollowUp) -> pd.Series:
        line = follow.line
        column = line.events[attribute_column(line, self.attribute)]
        if str(column.name).startswith(CASE_PREFIX):
            raise CausalPrismError(f'"{self.attribute}" has one value per case. Use Attribute instead of Sum.')
        amounts = as_yes_no(column)
        if amounts is None:
            amounts = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
            unread = column[np.isnan(amounts) & column.notna()]
            if len(unread) or pd.api.types.is_datetime64_any_dtype(column):
                example = (unread if len(unread) else column.dropna()).iloc[0]
                raise CausalPrismError(
                    f'"{self.attribute}" cannot be summed: it holds "{example}", which is no number.'
                )
        counted = self._counted(follow) & ~np.isnan(amounts)
        # Exports often repeat an amount on an activity's start and on its completion.
        on_completion = np.bincount(line.activity, line.done & ~np.isnan(amounts)) > 0
        counted &= line.done | ~on_completion[line.activity]
        return pd.Series(line.total(np.where(counted, amounts, 0)))

    def _measure(self) -> str:
        return f'the total of "{self.attribute}"'


def any_of(activities: Activities) -> str:
    return " or ".join(f'"{name}"' for name in (activities if pd.api.types.is_list_like(activities) else [activities]))


def attribute_column(line: Timeline, name: str) -> str:
    """The column of an attribute, whose "case:" may be left off."""
    attributes = list(line.events.columns[3:])
    if name not in attributes and f"{CASE_PREFIX}{name}" in attributes:
        return CASE_PREFIX + name
    require_columns([name], attributes)
    return name


def describes_case(line: Timeline, name: str) -> bool:
    """Whether an attribute belongs to whole cases, so that nothing tells when it became known."""
    if name.startswith(CASE_PREFIX):
        return True
    codes = pd.factorize(line.events[name])[0]
    return bool((codes == codes[line.starts][line.case]).all())
