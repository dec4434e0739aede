"""Rich display in Jupyter."""

from __future__ import annotations

from importlib import import_module


class Displayed:
    """A result that a notebook shows as its section of the report."""

    def _repr_html_(self) -> str:
        # Found by name when a notebook asks, so that the engines never depend on the interface.
        return import_module("causalprism_dash.app.report").notebook_html(self)
