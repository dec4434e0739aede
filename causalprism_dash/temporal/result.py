"""The result of a search for temporal causes."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from causalprism_dash.errors import CausalPrismError, listing
from causalprism_dash.notebook import Displayed
from causalprism_dash.rules.rule import Rule
from causalprism_dash.temporal.discoveries import ACCEPTED, LEADING, Null
from causalprism_dash.temporal.explain import explain
from causalprism_dash.temporal.hypothesis import lag_profile, try_hypothesis
from causalprism_dash.temporal.recording import Recording
from causalprism_dash.temporal.settings import Settings, Span, plain_span
from causalprism_dash.temporal.wording import relation_words
from causalprism_dash.work import Cancel, Progress, Work


@dataclass(frozen=True, eq=False, repr=False)
class Causes(Displayed):
    """What ``find_temporal_causes`` found.

    Lags come in the form that ``max_lag`` had: numbers of steps, or lengths of time. ``in_steps`` holds every
    hypothesis with its lags in steps, ``null`` the distribution that scores were judged against, and ``notes`` what
    was left out or removed.
    """

    recording: Recording
    in_steps: pd.DataFrame
    null: Null
    notes: tuple[str, ...]

    @property
    def table(self) -> pd.DataFrame:
        """The accepted relations, clearest first: cause, effect, start, end, strength, fdr, and more.

        ``measure`` says what ``strength`` is. "epsilon" is the rise in the chance that the effect happens within
        the window. "alpha" is the change in the effect at each step of the window, for each occurrence or unit of
        the cause. ``low`` and ``high`` are its 95% interval, and ``changes`` marks one that differs between periods.
        ``rare`` marks a cause that seldom occurs, and ``curved`` a measurement whose slope is only an average.
        """
        return self._with_lags(self.accepted[LEADING], "start", "end")

    @property
    def hypotheses(self) -> pd.DataFrame:
        """Every pair that was tested, with its ``verdict`` and the numbers behind it."""
        return self._with_lags(self.in_steps, "start", "end")

    @cached_property
    def accepted(self) -> pd.DataFrame:
        """The accepted rows of ``in_steps``."""
        return self.in_steps[self.in_steps["verdict"] == ACCEPTED]

    @property
    def headline(self) -> str:
        """The result in a sentence or two."""
        pairs = len(self.in_steps.drop_duplicates(["cause", "effect"]))
        tested = f"{pairs:,} {'pair' if pairs == 1 else 'pairs'} tested"
        if self.accepted.empty:
            return f"No cause stands out from chance among the {tested}."
        found = "1 relation holds" if len(self.accepted) == 1 else f"{len(self.accepted):,} relations hold"
        return f"{found} among the {tested}. The clearest: {self.words(self.accepted.iloc[0])}"

    def words(self, relation: Any) -> str:
        """One row of ``accepted`` as a sentence."""
        happens = (self.recording.variables[relation[role]].kind == "event" for role in ("cause", "effect"))
        return relation_words(relation, self.recording.grid.clock, *happens)

    def explain(self, effect: str, at: Any, *, series: Any = None, slack: Span | None = None) -> pd.DataFrame:
        """Rank the causes of one event: the ``effect`` at one time, in one ``series`` if there are several.

        Without times, ``at`` is the label of a row or, with ``series``, the row's number within it. Each ``score``
        is the relation's strength x the ``probability`` that the cause occurred x how well its ``timing`` fits.
        Timing counts in full inside the window, and fades over ``slack`` outside it: by default half the window,
        and at least two steps. Where the cause was not ``observed``, its probability is estimated from what was.
        """
        effect, grid = self._tested("effect", effect), self.recording.grid
        margin = slack if slack in (None, 0) else grid.clock.steps(plain_span(slack, "slack"), "slack")
        found = explain(self.recording, self.accepted, effect, grid.place(at, series), margin)  # type: ignore[arg-type]
        return self._with_lags(found, "lag")

    def profile(self, cause: str, effect: str) -> pd.DataFrame:
        """The effect's mean at each lag after the cause, beside its ``baseline``. Nothing is held fixed."""
        profile = lag_profile(self.recording, self._tested("cause", cause), self._tested("effect", effect))
        return self._with_lags(profile, "lag")

    def test(
        self,
        cause: str | Rule,
        effect: str | Rule,
        start: Span = 1,
        end: Span | None = None,
        *,
        progress: Progress | None = None,
        cancel: Cancel | None = None,
    ) -> pd.Series:
        """Test a hypothesis of your own, on columns or rules, given the effect's other causes.

        Gives a row like those of ``hypotheses``, with ``words`` and whether the effect ``happens`` or is measured.
        Its ``p`` is not corrected for any search, so it
        holds for a hypothesis that was chosen before looking at the results.
        """
        grid = self.recording.grid
        first = max(1, round(grid.clock.steps(plain_span(start, "start"), "start")))
        last = grid.max_lag if end is None else max(1, round(grid.clock.steps(plain_span(end, "end"), "end")))
        if not first <= last <= grid.max_lag:
            raise CausalPrismError(
                "The window must start no later than it ends, and end within max_lag. "
                f"It runs from step {first} to step {last} of {grid.max_lag}."
            )
        row = try_hypothesis(self.recording, self.null, str(cause), str(effect), (first, last), Work(progress, cancel))
        return self._with_lags(row, "start", "end")

    def state(self) -> tuple[dict[str, Any], pd.DataFrame]:
        """What the store keeps beside ``recording.table``."""
        saved = {"settings": asdict(self.recording.settings), "null": asdict(self.null), "notes": list(self.notes)}
        return saved, self.in_steps

    @classmethod
    def restore(cls, table: pd.DataFrame, saved: dict[str, Any], frame: pd.DataFrame) -> Causes:
        recording = Recording.of(table, Settings.of(**saved["settings"]))
        return cls(recording, frame, Null(**saved["null"]), tuple(saved["notes"]))

    def _tested(self, role: str, name: object) -> str:
        names = self.in_steps[role].unique()
        if str(name) not in names:
            raise CausalPrismError(f'"{name}" is not among the {role}s tested. Choose one of {listing(names, 20)}.')
        return str(name)

    def _with_lags(self, found: Any, *lags: str) -> Any:
        found = found.copy()
        for lag in lags if isinstance(self.recording.settings.max_lag, str) else ():
            found[lag] = found[lag] * self.recording.grid.clock.step_length
        return found

    def __repr__(self) -> str:
        shown = (
            ""
            if self.accepted.empty
            else "\n" + self.table.iloc[:, :6].to_string(max_rows=20, float_format="{:.3g}".format)
        )
        return f"<Causes: {self.headline}>{shown}"
