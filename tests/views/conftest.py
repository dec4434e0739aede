import numpy as np
import pandas as pd
import pytest

import causalprism_dash as cp
from causalprism_dash.data.examples.campaign import simulate


@pytest.fixture(scope="session")
def found():
    table = simulate(rows=5_000)
    table["cost"] = (table["voucher"] == "yes") * table["age"] / 4 + np.random.default_rng(0).random(len(table))
    rules = ["age <= 35", "35 < age <= 50", 'channel == "store"']
    return cp.Study(table, "voucher", "spend", exclude=["cost"]).mine(rules=rules, max_subgroups=4)


@pytest.fixture(scope="session")
def awkward():
    """A yes/no outcome where less is better, with names, levels and gaps that a page could trip on."""
    rng, rows = np.random.default_rng(1), 2_000
    table = pd.DataFrame(
        {
            "<b>x</b>": rng.normal(size=rows),
            "年龄": np.where(rng.random(rows) < 0.2, np.nan, rng.integers(18, 80, rows)),
            "a~b": rng.choice(["<img src=x>", "=1+1", None], rows),
            "x.1": rng.choice([f"shop {number}" for number in range(30)], rows),
            "2nd": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 700, rows), unit="D"),
            "Annual Income": rng.random(rows) < 0.4,
            "called": rng.random(rows) < 0.5,
        }
    )
    table["left"] = rng.random(rows) < 0.5 - 0.35 * table["called"] * (table["<b>x</b>"] > 0)
    rules = [
        "`<b>x</b>` > 0",
        "年龄 is missing",
        '`a~b` == "<img src=x>"',
        "`2nd` > 2024-06-01 and `Annual Income` == true",
    ]
    return cp.Study(table, "called", "left", better="lower").mine(rules=rules, max_subgroups=2)


@pytest.fixture
def desk(workspace):
    return workspace.desk()
