"""Simulated data sets that read like real ones, and whose truth is known."""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from causalprism_dash.errors import require_choice

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Example:
    """``question`` names the page that it suits, ``module`` holds its ``simulate``, and ``options`` its roles."""

    title: str
    description: str
    question: str
    module: str
    options: dict[str, Any]


EXAMPLES = {
    "campaign": Example(
        "Marketing campaign",
        "A shop sent vouchers, mostly to its best customers. Who spends more because of one?",
        "subgroups",
        "campaign",
        {"treatment": "voucher", "outcome": "spend"},
    ),
    "emergency": Example(
        "Emergency department log",
        "A specialist's review can prevent a return, but lengthens the stay. Who should get one?",
        "policy",
        "emergency",
        {
            "case_table": {
                "decision": ["Assessment"],
                "treatment": ["Specialist review"],
                "within": "4h",
                "ends": ["Discharge", "Sent home"],
                "outcomes": [
                    {"name": "returned", "kind": "occurs", "of": "Return", "horizon": "30D", "better": "lower"},
                    {"name": "hours", "kind": "duration", "horizon": "14D", "better": "lower"},
                ],
            }
        },
    ),
    "health": Example(
        "Health check",
        "Habits and measurements of 3,000 adults. What would bring one person's blood glucose down?",
        "what_if",
        "health",
        {"outcome": "glucose"},
    ),
    "glucose": Example(
        "Glucose monitors",
        "Two weeks of meals, insulin and exercise for six people. What moves their glucose, and after how long?",
        "temporal",
        "glucose",
        {"series": "patient", "time": "time", "max_lag": "2h"},
    ),
}


def example(name: str = "campaign", *, seed: int = 0) -> pd.DataFrame:
    """Simulate one of the built-in tables."""
    require_choice("The example", name, EXAMPLES)
    return import_module(f"{__name__}.{EXAMPLES[name].module}").simulate(seed=seed)
