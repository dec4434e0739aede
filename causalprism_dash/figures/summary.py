"""A result as static content: what a report or a notebook shows of it."""

from __future__ import annotations

from dataclasses import dataclass, field

import pandas as pd
import plotly.graph_objects as go


@dataclass(frozen=True)
class Summary:
    """All text is plain text. Tables and figures are keyed by their captions, and hold no individual rows.

    ``code`` is the Python that makes the result again from a DataFrame named ``table``.
    """

    title: str
    lead: str
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    figures: dict[str, go.Figure] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    code: str = ""
    #: Whether it only backs another section up, and so is left out of a report's opening findings.
    detail: bool = False
