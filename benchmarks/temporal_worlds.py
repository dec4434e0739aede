"""Simulated series whose causes are known, shared by the temporal benchmark and its tests."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy.signal import lfilter

#: (cause, effect) -> (start, end)
Truth = dict[tuple[str, str], tuple[int, int]]


def trigger(rng: np.random.Generator, cause: np.ndarray, start: int, end: int, chance: float) -> np.ndarray:
    """Each occurrence brings the effect about once, with some chance, at a random lag in the window."""
    steps = np.flatnonzero(cause & (rng.random(len(cause)) < chance))
    steps = steps + rng.integers(start, end + 1, len(steps))
    return np.isin(np.arange(len(cause)), steps)


def drifting(rng: np.random.Generator, steps: int, memory: float, columns: int = 1) -> np.ndarray:
    """Independent autoregressions, steps by columns. A memory of 1 gives random walks."""
    return lfilter([1], [1, -memory], rng.normal(size=(steps, columns)), axis=0)


def named(values: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(values, copy=False).add_prefix("x")


def event_network(seed: int, steps: int = 10_000, variables: int = 12, max_lag: int = 10) -> tuple[pd.DataFrame, Truth]:
    """A chain, a common cause and random further links, each with its own window and strength."""
    rng = np.random.default_rng(seed)
    links = {(0, 1), (1, 2), (3, 4), (3, 5)}
    links |= {(int(rng.integers(effect)), effect) for effect in range(6, variables - 1) for _ in range(2)}
    events = rng.random((variables, steps)) < rng.uniform(0.01, 0.05, (variables, 1))
    truth = {}
    for cause, effect in sorted(links, key=lambda link: link[::-1]):
        start = int(rng.integers(1, max_lag - 2))
        end = min(max_lag, start + int(rng.integers(5)))
        events[effect] |= trigger(rng, events[cause], start, end, rng.uniform(0.5, 0.9))
        truth[f"x{cause}", f"x{effect}"] = start, end
    return named(events.T.astype(int)), truth


def unrelated(kind: str, seed: int, steps: int = 2_000, columns: int = 5) -> pd.DataFrame:
    """Series of which none causes another. ``kind`` is one of ``UNRELATED``."""
    rng = np.random.default_rng(seed)
    noise, time = rng.normal(size=(steps, columns)), np.arange(steps)[:, None]
    period = rng.choice([7, 12, 24, 50, 30.44, 168, 365.25])
    wave = np.sin(2 * np.pi * (time / period + rng.random(columns)))
    makers = {
        "independent events": lambda: rng.random(noise.shape) < rng.uniform(0.005, 0.2, columns),
        "independent measurements": lambda: drifting(rng, steps, 0.7, columns),
        "heavy tails": lambda: np.exp(1.5 * noise),
        "random walks": lambda: noise.cumsum(0),
        "a shared season": lambda: noise + rng.uniform(0.3, 3) * wave,
        "a shared sharp season": lambda: noise + 3 * (wave > 0.8),
        "events in a shared season": lambda: rng.random(noise.shape) < 0.05 * np.exp(1.5 * wave),
        "a shared trend": lambda: noise + 8 * (time / steps) ** 2 + 2 * (time > steps / 3),
        "a shared factor": lambda: noise + drifting(rng, steps, 0.9) * rng.uniform(0.3, 1, columns),
        "shared volatility": lambda: noise * np.exp(0.15 * drifting(rng, steps, 0.98)),
    }
    return named(makers[kind]().astype(float))


UNRELATED = (
    "independent events",
    "independent measurements",
    "heavy tails",
    "random walks",
    "a shared season",
    "a shared sharp season",
    "events in a shared season",
    "a shared trend",
    "a shared factor",
    "shared volatility",
)


def wide_series(seed: int, steps: int, variables: int = 100) -> tuple[pd.DataFrame, Truth]:
    """Autocorrelated measurements, of which every second one follows the one before it."""
    rng = np.random.default_rng(seed)
    values, truth = np.empty((variables, steps)), {}
    for number in range(variables):
        push = rng.normal(size=steps)
        if number % 2:
            lag = 1 + number % 7
            push[lag:] += 0.3 * values[number - 1, :-lag]
            truth[f"x{number - 1}", f"x{number}"] = lag, lag
        values[number] = lfilter([1], [1, -0.4], push)
    return named(values.T), truth


def pairs(table: pd.DataFrame) -> set[tuple[str, str]]:
    return set(zip(table["cause"], table["effect"], strict=True))
