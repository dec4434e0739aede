"""A health check of adults, simulated from a known causal graph."""

from __future__ import annotations

import numpy as np
import pandas as pd

#: The true graph.
EDGES = [
    ("age", "exercise_hours"),
    ("age", "sleep_hours"),
    ("age", "blood_pressure"),
    ("age", "glucose"),
    ("job", "exercise_hours"),
    ("job", "sleep_hours"),
    ("exercise_hours", "bmi"),
    ("exercise_hours", "glucose"),
    ("sleep_hours", "bmi"),
    ("sugary_drinks", "bmi"),
    ("sugary_drinks", "glucose"),
    ("family_history", "glucose"),
    ("smoker", "blood_pressure"),
    ("bmi", "blood_pressure"),
    ("bmi", "glucose"),
    ("blood_pressure", "on_medication"),
]


def simulate(seed: int = 0, rows: int = 3000) -> pd.DataFrame:
    """Habits and measurements. Blood pressure goes with fasting glucose, and does nothing to it."""
    rng = np.random.default_rng(seed)
    age = rng.integers(22, 76, rows)
    job = rng.choice(["desk", "manual", "shifts"], rows, p=[0.5, 0.3, 0.2])
    smoker, family_history = rng.random(rows) < 0.22, rng.random(rows) < 0.3
    exercise = (6 - 0.04 * age + 1.6 * (job == "manual") + rng.gamma(6, 0.55, rows) - 3).round(1)
    sleep = (8 - 0.015 * age - 1.0 * (job == "shifts") + rng.normal(0, 0.7, rows)).round(1)
    drinks = rng.poisson(rng.gamma(3, 1.5, rows))
    bmi = (36 - 0.9 * exercise - 1.0 * sleep + 0.35 * drinks + rng.gamma(8, 0.85, rows) - 6).round(1)
    pressure = (68 + 0.4 * age + 1.3 * bmi + 7 * smoker + rng.normal(0, 8, rows)).round()
    glucose = 42 + 0.25 * age + 1.7 * bmi - 1.2 * exercise + 0.7 * drinks + 9 * family_history + rng.normal(0, 6, rows)
    return pd.DataFrame(
        {
            "age": age,
            "job": job,
            "family_history": np.where(family_history, "yes", "no"),
            "smoker": np.where(smoker, "yes", "no"),
            "sugary_drinks": drinks,
            "exercise_hours": exercise,
            "sleep_hours": sleep,
            "bmi": bmi,
            "blood_pressure": pressure.astype(int),
            "on_medication": np.where(rng.logistic(136, 9, rows) < pressure, "yes", "no"),
            "glucose": glucose.round(1),
        }
    )
