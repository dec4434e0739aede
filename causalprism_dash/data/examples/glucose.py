"""People with type 1 diabetes who wear a glucose monitor, read every five minutes."""

from __future__ import annotations

import numpy as np
import pandas as pd

STEPS_A_DAY = 288
#: (cause, effect) -> the first and last lag, in steps of five minutes.
TRUE_WINDOWS = {
    ("meal", "insulin"): (1, 3),
    ("meal", "coffee"): (4, 8),
    ("meal", "glucose"): (3, 9),
    ("insulin", "glucose"): (8, 18),
    ("exercise", "glucose"): (4, 12),
    ("pump_fault", "glucose"): (6, 14),
    ("exercise", "heart_rate"): (1, 7),
    ("glucose", "alarm"): (1, 1),
}


def simulate(seed: int = 0, patients: int = 6, days: int = 14) -> pd.DataFrame:
    """Coffee follows meals and does nothing, pump faults are rare, and each monitor drops out now and then."""
    rng = np.random.default_rng(seed)
    return pd.concat([_patient(rng, f"P{number + 1}", days) for number in range(patients)], ignore_index=True)


def _patient(rng: np.random.Generator, name: str, days: int) -> pd.DataFrame:
    steps = days * STEPS_A_DAY
    hour = np.arange(steps) % STEPS_A_DAY / 12
    awake = (hour > 6.5) & (hour < 22.5)
    mealtimes = np.arange(days)[:, None] * STEPS_A_DAY + 12 * rng.normal([8, 13, 19], 0.9, (days, 3))
    meal = np.isin(np.arange(steps), mealtimes.astype(int)) | (awake & (rng.random(steps) < 0.004))
    insulin = _sometimes_after(rng, meal, "meal", "insulin", 0.7) | (awake & (rng.random(steps) < 0.004))
    coffee = _sometimes_after(rng, meal, "meal", "coffee", 0.5) | (awake & (rng.random(steps) < 0.003))
    exercise = awake & (rng.random(steps) < 0.005)
    pump_fault = np.isin(np.arange(steps), rng.integers(steps, size=2))
    push = (
        11 * _during(meal, "meal", "glucose")
        - 5 * _during(insulin, "insulin", "glucose")
        - 4 * _during(exercise, "exercise", "glucose")
        + 12 * _during(pump_fault, "pump_fault", "glucose")
        + 0.5 * np.cos((hour - 6) * np.pi / 12)
        + rng.normal(0, 2.5, steps)
    )
    glucose = rng.normal(118, 6) + np.convolve(push, 0.92 ** np.arange(120))[:steps]
    alarm = rng.random(steps) < np.append(0, 0.5 / (1 + np.exp((178 - glucose[:-1]) / 5)))
    heart_rate = rng.normal(64, 4) + 9 * awake + 48 * _during(exercise, "exercise", "heart_rate").clip(max=1)
    dropped = np.convolve(rng.random(steps) < 0.002, np.ones(12))[:steps] > 0
    events = {"meal": meal, "insulin": insulin, "exercise": exercise, "coffee": coffee, "pump_fault": pump_fault}
    return pd.DataFrame(
        {
            "patient": name,
            "time": pd.date_range("2025-03-03", periods=steps, freq="5min"),
            "glucose": np.where(dropped, np.nan, glucose.clip(40).round()),
            "heart_rate": (heart_rate + rng.normal(0, 4, steps)).round().astype(int),
        }
        | {event: happens.astype(int) for event, happens in (events | {"alarm": alarm}).items()}
    )


def _during(happens: np.ndarray, cause: str, effect: str) -> np.ndarray:
    start, end = TRUE_WINDOWS[cause, effect]
    return np.convolve(happens, (np.arange(end + 1) >= start).astype(float))[: len(happens)]


def _sometimes_after(
    rng: np.random.Generator, happens: np.ndarray, cause: str, effect: str, chance: float
) -> np.ndarray:
    start, end = TRUE_WINDOWS[cause, effect]
    steps = np.flatnonzero(happens & (rng.random(len(happens)) < chance))
    return np.isin(np.arange(len(happens)), steps + rng.integers(start, end + 1, len(steps)))
