"""A shop's voucher campaign, with confounding and three true subgroups."""

from __future__ import annotations

import numpy as np
import pandas as pd


def simulate(seed: int = 0, rows: int = 12_000) -> pd.DataFrame:
    """Customers, whether each got a voucher, and what each spent in the next quarter."""
    rng = np.random.default_rng(seed)
    loyalty = rng.normal(size=rows)
    age = np.clip(rng.gamma(9, 4.8, rows), 18, 88).round()
    income = (np.exp(rng.normal(10.6 + 0.1 * loyalty + 0.004 * age, 0.4)) / 100).round() * 100
    app_share = np.clip(0.75 - 0.009 * age, 0.05, 1)
    customers = pd.DataFrame(
        {
            "age": age.astype(int),
            "income": np.where(rng.random(rows) < 0.08, np.nan, income),
            "region": rng.choice(["north", "south", "east", "west"], rows, p=[0.3, 0.3, 0.2, 0.2]),
            "channel": np.where(rng.random(rows) < app_share, "app", rng.choice(["web", "store"], rows)),
            "member": np.where(loyalty + rng.normal(size=rows) > 0.6, "yes", "no"),
            "children": rng.poisson(0.9, rows).clip(max=4),
            "orders_last_year": rng.poisson(np.exp(1.3 + 0.5 * loyalty)),
            "days_since_order": np.exp(rng.normal(4.2 - 0.4 * loyalty, 0.8)).clip(1, 720).astype(int),
            "joined": pd.Timestamp("2025-12-31") - pd.to_timedelta(rng.integers(30, 2500, rows), unit="D"),
        }
    )
    member, orders = customers["member"] == "yes", np.log1p(customers["orders_last_year"])
    # The shop favoured its best customers, who would have spent more anyway.
    voucher = rng.random(rows) < 1 / (1 + np.exp(1.7 - 0.8 * orders - 0.6 * member))
    usual = 45 + 32 * orders + 18 * member + 14 * np.log(income / 45_000) + 5 * customers["children"]
    spend = rng.gamma(25, (usual + voucher * true_effect(customers)).clip(lower=5) / 25)
    return customers.assign(voucher=np.where(voucher, "yes", "no"), spend=spend.round(2))


def true_effect(customers: pd.DataFrame) -> np.ndarray:
    """What a voucher adds to each customer's spending."""
    young_on_app = (customers["age"] <= 35) & (customers["channel"] == "app")
    lapsed_parents = (customers["days_since_order"] > 90) & (customers["children"] >= 1)
    regular_members = (customers["member"] == "yes") & (customers["orders_last_year"] > 6)
    return (4.0 + 24 * young_on_app + 14 * lapsed_parents - 12 * regular_members).to_numpy()
