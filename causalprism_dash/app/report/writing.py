"""A report from Python, or from what a user has in the workspace."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from causalprism_dash.app.report import html
from causalprism_dash.app.report.sections import SUMMARIES, Choices, sections_of, study_of
from causalprism_dash.effects.roles import as_names
from causalprism_dash.errors import CausalPrismError, writing
from causalprism_dash.figures.code import call
from causalprism_dash.figures.summary import Summary
from causalprism_dash.rules.rule import Rule

if TYPE_CHECKING:
    from causalprism_dash.workspace.datasets import Dataset
    from causalprism_dash.workspace.desk import Desk

MOST_ROWS = 1_000
YOUR_TABLE = "table = ...  # your data, as from cp.read_table"
YOUR_LOG = "log = ...  # your event log, as from cp.read_log"


class _Report(str):
    """The text of a report, which a notebook or a prompt would otherwise echo by the megabyte."""

    def __repr__(self) -> str:
        return f"<An HTML report of {len(self):,} characters>"


def report(
    *results: Any,
    output: str | os.PathLike[str] | None = None,
    title: str | None = None,
    rules: Iterable[Rule | str] | None = None,
    outcomes: Iterable[str] | str = (),
    negative_control: str | None = None,
    stability: bool = False,
    rows: bool = False,
    reading: str | None = None,
) -> str:
    """Write one self-contained HTML report on any results, and return its text.

    Args:
        results: Subgroups, studies, evidence, graphs, models, policies and temporal causes, in the order to show.
        output: The file to write.
        title: The heading. By default it follows the first section's.
        rules: The subgroups to show, in place of the shortlist.
        outcomes: Other outcomes or costs to estimate for the subgroups.
        negative_control: An outcome that the treatment cannot change.
        stability: Whether to search resampled rows, which takes as long as twenty searches.
        rows: Whether to list up to 1,000 rows of each study. Without it the report holds no individual row.
        reading: The Python that makes ``table``, for the code that reproduces the results.
    """
    if not results:
        raise CausalPrismError("Give the report a result, as in cp.report(found, output='report.html').")
    sections = []
    for result in results:
        is_mined = type(result).__name__ == "Subgroups"
        listed = result.assess(rules) if is_mined and rules is not None else None
        searches = result.search_again() if is_mined and stability else ()
        sections += _sections(result, Choices(listed, as_names(outcomes), negative_control, searches), rows)
    if reading is None:
        reading = _reading(next((study.table for study in map(study_of, results) if study is not None), None))
    text = html.page(title or sections[0].title.replace("overall effect", "effect", 1), sections, reading)
    if output is not None:
        with writing(output):
            Path(output).write_text(text, encoding="utf-8")
    return _Report(text)


def workspace_report(
    desk: Desk, handles: Iterable[str], title: str, dataset: Dataset | None, rows: bool = False
) -> str:
    """A report on saved results, with the user's own rules, names and checks."""
    sections = []
    for handle in dict.fromkeys(handles):
        result = desk.load(handle)
        result = result.model if type(result).__name__ == "Publication" else result
        if type(result).__name__ in SUMMARIES:
            sections += _sections(result, _saved_choices(desk, handle), rows)
    if not sections:
        raise CausalPrismError("There is no result to report yet. Find subgroups, or fit a model, first.")
    if dataset is not None and dataset.file is not None:
        options = {name: repr(value) for name, value in dataset.reading.items()}
        reading = call("table = cp.read_table", repr(desk.load(dataset.file, "file").name), options)
    else:
        reading = _reading(desk.load(dataset.table, "table") if dataset is not None and dataset.table else None)
    return html.page(title, sections, reading)


def _reading(table: pd.DataFrame | None) -> str:
    """The Python that makes a table whose file is not known."""
    if table is None or "arguments" not in table.attrs:
        return YOUR_TABLE
    return f"{YOUR_LOG}\n{call('table = log.case_table', '', table.attrs['arguments'])}"


def _saved_choices(desk: Desk, handle: str) -> Choices:
    from causalprism_dash.figures.evidence import new_data_table
    from causalprism_dash.workspace import evidence_choices, subgroup_list

    saved = evidence_choices.saved(desk, handle)
    if desk.kind(handle) != "subgroups":
        return Choices(negative_control=saved.negative_control)
    tables = {}
    if saved.new_data:
        yes_no = desk.load(handle).study.sample.yes_no
        tables[f"The same subgroups on {saved.new_data['name']}"] = new_data_table(saved.new_data["rows"], yes_no)
    return Choices(subgroup_list.listed(desk, handle), saved.outcomes, saved.negative_control, saved.searches, tables)


def _sections(result: Any, choices: Choices, rows: bool) -> list[Summary]:
    sections = sections_of(result, choices)
    study = study_of(result)
    if not rows or study is None:
        return sections
    table = study.table[[*dict.fromkeys(study.sample.responses), *study.covariates]].head(MOST_ROWS)
    if type(result).__name__ == "Subgroups":
        texts = (result.table if choices.listed is None else choices.listed)["rule"]
        first_rows = study.table.head(MOST_ROWS)
        members = np.array([Rule.parse(text).covers(first_rows) for text in texts]).reshape(-1, len(table))
        ranks = [", ".join(map(str, np.flatnonzero(row) + 1)) for row in members.T]
        table = pd.concat([pd.Series(ranks, table.index, name="In subgroups"), table], axis=1)
    lead = f"The first {len(table):,} of {len(study.table):,} rows, included on request."
    return [*sections, Summary("Individual rows", lead, {"Rows": table}, detail=True)]
