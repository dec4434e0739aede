"""Rich display in Jupyter."""

from __future__ import annotations

from importlib import import_module
from typing import Any


class Displayed:
    """A result that a notebook shows as its section of the report.

    The report is found by name when a notebook asks, so that the engines never depend on the interface.
    """

    def figures(self) -> dict[str, Any]:
        """The result's Plotly figures, by their captions."""
        return import_module("causalprism_dash.app.report.sections").summary_of(self).figures

    def _repr_html_(self) -> str:
        return import_module("causalprism_dash.app.report.html").notebook_html(self)
