"""An emergency department's event log, in which a specialist's review prevents some returns and lengthens the stay."""

from __future__ import annotations

import numpy as np
import pandas as pd

OPENING = pd.Timestamp("2025-01-01")
DAYS = 365


def simulate(seed: int = 0, cases: int = 8_000) -> pd.DataFrame:
    """One row per event. The log stops at the year's end, so the last patients are not followed to theirs."""
    rng = np.random.default_rng(seed)
    age = np.clip(rng.normal(64, 17, cases), 18, 99).round()
    sickness = rng.normal(size=cases) + (age - 64) / 40
    patients = pd.DataFrame(
        {
            "age": age,
            "lives_alone": rng.random(cases) < 0.15 + age / 300,
            "arrival": np.where(sickness + rng.normal(size=cases) > 0.3, "ambulance", "walk-in"),
            "complaint": rng.choice(["breathing", "chest pain", "fall", "infection"], cases),
            "medicines": rng.poisson(np.exp(0.5 + age / 70)).astype(float),
            "heart_rate": (88 + 11 * sickness + rng.normal(0, 9, cases)).round(),
            "crp": np.exp(3.4 + 0.6 * sickness + rng.normal(0, 0.6, cases)).round(),
        }
    )
    effects = true_effects(patients)
    # Doctors call the specialist for those who look ill, whether or not it would help them.
    looks_ill = (patients["heart_rate"] - 88) / 20 + 0.6 * (patients["arrival"] == "ambulance")
    reviewed = rng.random(cases) < 1 / (1 + np.exp(0.8 - looks_ill))
    risk = 0.08 - effects["returned"].clip(upper=0) + 0.2 / (1 + np.exp(0.5 - 1.5 * looks_ill))
    returns = rng.random(cases) < risk + reviewed * effects["returned"]

    arrived = 24 * np.sort(rng.integers(0, DAYS, cases) + (rng.normal(14, 5, cases) % 24) / 24)
    triaged = arrived + rng.gamma(2, 0.12, cases)
    tested = triaged + rng.gamma(4, 0.2, cases)
    assessed = tested + rng.gamma(2, 0.4, cases)
    stayed = rng.random(cases) > 0.03
    home = stayed & (rng.random(cases) < 0.16 / (1 + np.exp(looks_ill)))
    admitted, on_ward = stayed & ~home, assessed + rng.uniform(4.5, 7, cases)
    left = on_ward + rng.gamma(12, (40 + 8 * looks_ill.clip(-2, 3)) / 12) + reviewed * effects["hours"]
    intensive = admitted & (rng.random(cases) < 0.12 / (1 + np.exp(1 - looks_ill)))
    steps = [
        ("Registration", True, arrived, ["age", "lives_alone", "arrival"]),
        ("Triage", True, triaged, ["complaint", "medicines", "heart_rate"]),
        ("Left unseen", ~stayed, tested, []),
        ("Blood test", stayed & (rng.random(cases) < 0.85), tested, ["crp"]),
        ("Assessment", stayed, assessed, []),
        ("Sent home", home, assessed + rng.uniform(0.2, 1.5, cases), []),
        ("Specialist review", admitted & reviewed, assessed + rng.uniform(0.3, 3.8, cases), []),
        ("Ward admission", admitted, on_ward, []),
        ("Intensive care", intensive, on_ward + rng.uniform(1, 6, cases), []),
        ("Discharge", admitted, left, []),
        ("Return", admitted & returns, left + 24 * rng.uniform(1, 20, cases), []),
    ]
    ids = [f"P{number:05}" for number in range(1, cases + 1)]
    parts = [
        pd.DataFrame({"case": ids, "activity": activity, "time": hours}).join(patients[known])[np.full(cases, happens)]
        for activity, happens, hours, known in steps
    ]
    events = pd.concat(parts).query(f"time < {24 * DAYS}").sort_values("time", kind="stable", ignore_index=True)
    times = OPENING + pd.to_timedelta((events["time"] * 3600).round(), unit="s")
    return events.assign(time=times).astype({"lives_alone": "boolean"})


def true_effects(patients: pd.DataFrame) -> pd.DataFrame:
    """What a review does to each patient's chance of a return, and to the hours in hospital."""
    frail = (patients["age"] > 70) & patients["lives_alone"].astype(bool)
    many_medicines = (patients["medicines"].astype(float) - 3).clip(0, 6)
    returned = 0.03 - 0.2 * frail - 0.035 * many_medicines - 0.14 * (patients["complaint"] == "breathing")
    return pd.DataFrame({"returned": returned, "hours": 4 + 26 * frail + 1.5 * many_medicines})
