"""Sections as HTML. Jinja escapes every piece of users' text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date
from functools import cache
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from causalprism_dash import __version__, numbers
from causalprism_dash.app.report.sections import summary_of
from causalprism_dash.figures.summary import Summary

FIGURES = re.compile(r"[-+−–\d.,%() ]|pts|to")


def page(title: str, sections: Sequence[Summary], reading: str) -> str:
    """A whole document. ``reading`` is the Python that makes ``table``."""
    from plotly.offline import get_plotlyjs

    # Several results may rest on one study, which is described, and made, once.
    sections = list({(section.title, section.lead, section.code): section for section in sections}.values())
    code = "\n".join(["import causalprism_dash as cp", "", reading, *_steps(sections)])
    plotly = get_plotlyjs() if any(section.figures for section in sections) else ""
    values = {"title": title, "sections": sections, "code": code, "plotly": plotly}
    return _templates().get_template("report.html").render(values, today=date.today(), version=__version__)


def notebook_html(result: object) -> str:
    """One result's text and tables. Its figures come from ``result.figures()``."""
    return _templates().get_template("notebook.html").render(section=summary_of(result))


def _steps(sections: Sequence[Summary]) -> list[str]:
    """The sections' statements in order, without one that would only set a name to what it already is."""
    steps: list[str] = []
    latest: dict[str, str] = {}
    for step in (step for section in sections for step in re.split(r"\n(?=\w)", section.code) if step):
        name = step.partition(" = ")[0]
        if latest.get(name) != step:
            latest = {**(latest if name != "study" else {}), name: step}
            steps.append(step)
    return steps


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return numbers.answer(value)
    if isinstance(value, float):
        return numbers.number(value)
    return numbers.MISSING if value is None or value is pd.NA or value is pd.NaT else str(value)


def _columns(table: pd.DataFrame) -> list[tuple[str, list[str], str]]:
    """Each column's heading, its cells as text, and how to set them."""
    columns = []
    for name, column in table.items():
        cells = [_cell(value) for value in column.tolist()]
        short = max(map(len, cells), default=0) <= 28
        style = "number" if not FIGURES.sub("", "".join(cells)) else "short" if short else "text"
        columns.append((str(name), cells, style))
    return columns


@cache
def _templates() -> Environment:
    loader = PackageLoader("causalprism_dash.app.report")
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters["columns"] = _columns
    return templates
