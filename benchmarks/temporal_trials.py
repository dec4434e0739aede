"""A second family of simulated series, whose mechanisms, sizes and lags differ from those of ``temporal_worlds``."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit

from benchmarks.temporal_worlds import Truth, drifting, named, trigger


class Trial(NamedTuple):
    """A table, its true relations, and the arguments that describe it to ``find_temporal_causes``."""

    table: pd.DataFrame
    truth: Truth
    options: dict[str, Any]


class Network(NamedTuple):
    """How events come about. ``acts`` is "once" in the window, a "hazard" at each of its steps, or on the "odds"."""

    acts: str = "once"
    steps: int = 10_000
    max_lag: int = 10
    widest: int = 4
    rates: tuple[float, float] = (0.02, 0.06)
    chances: tuple[float, float] = (0.6, 0.9)
    bursts: bool = False
    series: int = 1
    missing: float = 0.0


NETWORKS = {
    "a hazard at each step": Network("hazard", chances=(0.3, 0.45)),
    "a high hazard": Network("hazard", chances=(0.5, 0.9), rates=(0.01, 0.04)),
    "log-odds": Network("odds"),
    "certain effects": Network(chances=(1, 1), rates=(0.005, 0.03), widest=2),
    "frequent events": Network(rates=(0.1, 0.2)),
    "weak causes": Network(chances=(0.25, 0.4), steps=20_000),
    "wide windows": Network(max_lag=30, widest=12, rates=(0.005, 0.02), steps=20_000),
    "bursts": Network(bursts=True),
    "2,000 steps": Network(steps=2_000),
    "200 short series": Network(series=200),
    "a fifth missing": Network(missing=0.2),
}
#: A chain of four, a common cause of three, a diamond and a triangle. The last two variables are bystanders.
LINKS = [
    (0, 1),
    (1, 2),
    (2, 3),
    (4, 5),
    (4, 6),
    (4, 7),
    (8, 9),
    (8, 10),
    (9, 11),
    (10, 11),
    (12, 13),
    (12, 14),
    (13, 14),
]


def lasting(rng: np.random.Generator, shape: tuple[int, ...], share: Any, length: float) -> np.ndarray:
    """States that hold in a ``share`` of the steps. Each is drawn anew about once in ``length`` steps."""
    drawn = np.maximum.accumulate(np.where(rng.random(shape) < 1 / length, np.indices(shape)[-1], 0), axis=-1)
    return np.take_along_axis(rng.random(shape) < share, drawn, axis=-1)


def network(kind: str, seed: int) -> Trial:
    """Seventeen kinds of event, linked as ``LINKS`` says."""
    plan, rng = NETWORKS[kind], np.random.default_rng(seed)
    rates = rng.uniform(*plan.rates, (17, 1))
    events, truth = lasting(rng, (17, plan.steps), rates, 3 if plan.bursts else 1), {}
    for effect in sorted({effect for _, effect in LINKS}):
        odds = np.full(plan.steps, np.log(rates[effect] / (1 - rates[effect])))
        for cause in (cause for cause, one in LINKS if one == effect):
            width, chance = int(rng.integers(1, plan.widest + 1)), rng.uniform(*plan.chances)
            start = int(rng.integers(1, plan.max_lag - width + 2))
            truth[f"x{cause}", f"x{effect}"] = start, start + width - 1
            inside = lfilter([0] * start + [1] * width, 1.0, events[cause]) > 0
            odds += 3 * chance * inside
            if plan.acts == "once":
                events[effect] |= trigger(rng, events[cause], start, start + width - 1, chance)
            else:
                events[effect] |= inside & (rng.random(plan.steps) < chance)
        if plan.acts == "odds":
            events[effect] = rng.random(plan.steps) < expit(odds)
    table = named(events.T.astype(float)).mask(rng.random(events.T.shape) < plan.missing)
    table["unit"] = np.arange(plan.steps) * plan.series // plan.steps
    return Trial(table, truth, {"max_lag": plan.max_lag, "series": "unit"})


def _unrelated(rng: np.random.Generator, steps: int, columns: int) -> dict[str, Any]:
    shape, time = (steps, columns), np.arange(steps)[:, None]
    period = rng.choice([7, 12, 24, 48, 52.18, 100, rng.uniform(5, 100)])
    turn, size = (time / period + rng.random(columns) * rng.choice([0.2, 1])) % 1, rng.uniform(0.5, 4)
    wave, noise = np.sin(2 * np.pi * turn), rng.normal(size=shape)
    return {
        "lasting states": lambda: lasting(rng, shape[::-1], 0.3, rng.choice([5, 20, 50])).T,
        "sparse counts": lambda: rng.poisson(rng.uniform(0.01, 0.5, columns), shape),
        "near random walks": lambda: drifting(rng, steps, 0.97, columns),
        "walks with drift": lambda: (noise + rng.normal(0, 0.2, columns)).cumsum(0),
        "walks with jumps": lambda: rng.standard_t(2.5, shape).cumsum(0),
        "walks seen through noise": lambda: rng.normal(size=shape).cumsum(0) + 3 * noise,
        "walks of walks": lambda: noise.cumsum(0).cumsum(0),
        "prices": lambda: np.exp(0.02 * noise.cumsum(0)),
        "walks above their median": lambda: noise.cumsum(0) > np.median(noise.cumsum(0), axis=0),
        "a clean season": lambda: wave + 0.1 * noise,
        "a sawtooth season": lambda: noise + 2 * size * turn,
        "a square season": lambda: noise + size * (turn < 0.4),
        "two seasons": lambda: noise + size * (wave + np.sin(2 * np.pi * time / period / 7 + rng.random(columns))),
        "a growing season": lambda: noise + size * wave * (0.5 + time / steps),
        "a season with memory": lambda: drifting(rng, steps, 0.8, columns) + size * wave,
        "a season on walks": lambda: noise.cumsum(0) + size * wave,
        "a slow season": lambda: noise + size * np.sin(2 * np.pi * (time / steps * rng.uniform(2, 6) + turn[0])),
        "counts in a season": lambda: rng.poisson(np.exp(0.5 + wave)),
        "events in opening hours": lambda: rng.random(shape) < 0.01 + 0.2 * (turn < 0.35),
    }


UNRELATED = tuple(_unrelated(np.random.default_rng(0), 2, 2))


def unrelated(kind: str, seed: int) -> Trial:
    """Series of which none causes another, of a length, width and longest lag that vary from run to run."""
    rng = np.random.default_rng(seed)
    values = _unrelated(rng, rng.choice([500, 1_000, 3_000]), rng.choice([2, 4, 8]))[kind]()
    return Trial(named(values.astype(float)), {}, {"max_lag": int(rng.choice([3, 5, 10, 20]))})


RARE = ("an event at one lag", "an event in a window", "a frequent event", "a spike", "a shift with heavy tails")


def rare_cause(kind: str, seed: int, steps: int = 10_000) -> Trial:
    """A cause that occurs ten times, among ten frequent events and five measurements."""
    rng = np.random.default_rng(seed)
    table = named(rng.random((steps, 10)) < 0.1).join(named(drifting(rng, steps, 0.5, 5)).add_prefix("m"))
    rare, lag = np.isin(np.arange(steps), rng.choice(steps - 20, 10, replace=False)), int(rng.integers(1, 8))
    end = lag + 2 * (kind in ("an event in a window", "a shift with heavy tails"))
    usual, push = np.roll(table["x0"], 2), lfilter([0] * lag + [1] * (end - lag + 1), 1.0, rare)
    if kind == "a spike":
        effect = usual + rng.normal(size=steps) + 3 * push
    elif kind == "a shift with heavy tails":
        effect = usual + rng.standard_t(3, steps) + 6 * push
    else:
        rate, chance = (0.1, 1) if kind == "a frequent event" else (0.02, 0.9)
        effect = (rng.random(steps) < rate + 0.2 * usual) | trigger(rng, rare, lag, end, chance)
    return Trial(table.assign(rare=rare, effect=effect), {("rare", "effect"): (lag, end), ("x0", "effect"): (2, 2)}, {})


THRESHOLDS = ("readings with no memory", "slow readings", "skewed readings", "a measured effect")


def noisy_thresholds(kind: str, seed: int, steps: int = 2_000, sensors: int = 5, error: float = 20) -> Trial:
    """Each effect responds while its sensor's true value was above 140 one or two steps before."""
    rng = np.random.default_rng(seed)
    true = drifting(rng, steps, 0.95 if kind == "slow readings" else 0, sensors)
    true = np.exp(0.6 * true) if kind == "skewed readings" else true
    true = 125 + 20 * (true - true.mean(0)) / true.std(0)
    push = lfilter([0, 0.5, 0.5], 1.0, true > 140, axis=0)
    effects = 0.65 * push + rng.normal(size=push.shape)
    effects = effects if kind == "a measured effect" else rng.random(push.shape) < 0.08 + 0.2 * push
    table = named(true + error * rng.normal(size=true.shape)).join(pd.DataFrame(effects).add_prefix("y"))
    truth = {(f"x{number} > 140", f"y{number}"): (1, 2) for number in range(sensors)}
    causes, targets = zip(*truth, strict=True)
    noise = {f"x{number}": error for number in range(sensors)}
    return Trial(table, truth, {"max_lag": 4, "causes": causes, "effects": targets, "noise": noise})
