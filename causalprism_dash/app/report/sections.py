"""From results to the sections of a report."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any

import pandas as pd

from causalprism_dash.effects.estimator import TooFewRows
from causalprism_dash.errors import CausalPrismError
from causalprism_dash.figures import subgroups_summary
from causalprism_dash.figures.summary import Summary
from causalprism_dash.rules.rule import Rule
from causalprism_dash.subgroups.evidence.stability import Stability

if TYPE_CHECKING:
    from causalprism_dash.study import Study
    from causalprism_dash.subgroups.result import Subgroups

#: For each class of result, the module of ``figures`` and the function that sums it up.
SUMMARIES = {
    "Study": ("subgroups_summary", "study_summary"),
    "Subgroups": ("subgroups_summary", "subgroups_summary"),
    "Evidence": ("subgroups_summary", "evidence_summary"),
    "CausalGraph": ("graphs_summary", "graph_summary"),
    "CausalModel": ("graphs_summary", "summary"),
    "IndividualEffects": ("policy_summary", "summary"),
    "Policy": ("policy_summary", "summary"),
    "Causes": ("temporal_summary", "summary"),
}
MOST_IN_DETAIL = 8


@dataclass(frozen=True)
class Choices:
    """What a user added to mined subgroups: a list, other outcomes, a negative control, and resampled searches."""

    listed: pd.DataFrame | None = None
    outcomes: Sequence[str] = ()
    negative_control: str | None = None
    searches: Sequence[Sequence[Rule]] = ()
    extra_tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)


def summary_of(result: Any) -> Summary:
    if type(result).__name__ not in SUMMARIES:
        raise CausalPrismError(f"A report takes results such as {', '.join(SUMMARIES)}, not a {type(result).__name__}.")
    module, function = SUMMARIES[type(result).__name__]
    return getattr(import_module(f"causalprism_dash.figures.{module}"), function)(result)


def sections_of(result: Any, choices: Choices) -> list[Summary]:
    """A result's own section, with the study before it and the evidence after it."""
    kind = type(result).__name__
    if kind == "Subgroups":
        return [summary_of(result.study), *_of_subgroups(result, choices)]
    if kind == "Study":
        return [summary_of(result), summary_of(result.evidence(negative_control=choices.negative_control))]
    return [summary_of(part) for part in (study_of(result), result) if part is not None]


def study_of(result: Any) -> Study | None:
    """The study that a result is, or rests on."""
    kind = type(result).__name__
    return result if kind == "Study" else getattr(result.stakes.effects if kind == "Policy" else result, "study", None)


def _of_subgroups(found: Subgroups, choices: Choices) -> list[Summary]:
    overview = subgroups_summary.subgroups_summary(found, choices.listed, choices.outcomes)
    overview.tables.update(choices.extra_tables)
    sections = [overview, summary_of(found.evidence(negative_control=choices.negative_control))]
    table = (found.table if choices.listed is None else choices.listed).reset_index(drop=True)
    # Rules that the user chose get a section of their own. Of the miner's, those that differ do, or else the first.
    own = (table["name"] != "") | table["added"] if "added" in table else choices.listed is not None
    detailed = table[table["differs"] | own | (table.index == 0)]
    for rank, text in detailed["rule"].head(MOST_IN_DETAIL).items():
        with suppress(TooFewRows):
            rule = Rule.parse(text)
            control = None if choices.negative_control in rule.columns else choices.negative_control
            stability = Stability.of(found.study, rule, choices.searches) if choices.searches else None
            evidence = found.evidence(rule, negative_control=control)
            sections.append(subgroups_summary.evidence_summary(evidence, stability, f"subgroup {rank + 1}: "))
    return sections
