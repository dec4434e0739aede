"""The set of cases with the most benefit that a budget can pay for."""

from __future__ import annotations

import numpy as np

#: The search stops once no allocation can gain this share more.
CLOSE_ENOUGH = 1e-4
MOST_STEPS, MOST_STATES = 2_000, 2_000
#: Three costs of 0.1 fit a budget of 0.3, though their sum in binary is a hair above it.
ROUNDING = 1e-12


def ranking(benefit: np.ndarray, cost: np.ndarray) -> np.ndarray:
    """The cases worth treating: those that cost nothing or save, then the rest by benefit per cost."""
    worth = np.flatnonzero((benefit > 0) | ((benefit == 0) & (cost < 0)))
    with np.errstate(all="ignore"):
        ratio = np.where(cost[worth] > 0, benefit[worth] / cost[worth], np.inf)
    return worth[np.lexsort((-benefit[worth], np.minimum(cost[worth], 0), -ratio))]


def by_benefit(benefit: np.ndarray) -> np.ndarray:
    """The usual ranking, which is blind to cost: the cases that benefit, the most first."""
    return np.argsort(-benefit, kind="stable")[: np.count_nonzero(benefit > 0)]


def follow(order: np.ndarray, cost: np.ndarray, budget: float) -> np.ndarray:
    """Whom a ranking treats: those that cost nothing or save, and then each in turn that still fits."""
    treat, paid, room = _free_first(order, cost, budget)
    treat[paid[in_turn(cost[paid], room)]] = True
    return treat


def best_within(benefit: np.ndarray, cost: np.ndarray, budget: float) -> np.ndarray:
    """Follow the ranking, and then exchange cases around its edge to spend what is left."""
    treat, paid, room = _free_first(ranking(benefit, cost), cost, budget)
    chosen = in_turn(cost[paid], room)
    if not chosen.all() and np.ptp(cost[paid]) > 0:
        chosen = _improve(benefit[paid], cost[paid], room, chosen)
    treat[paid[chosen]] = True
    return treat


def _free_first(order: np.ndarray, cost: np.ndarray, budget: float) -> tuple[np.ndarray, np.ndarray, float]:
    """Who is treated at no cost, who else could be, and what there is to spend on them."""
    treat = np.zeros(len(cost), bool)
    treat[order[cost[order] <= 0]] = True
    room = (budget - cost[treat].sum()) * (1 + ROUNDING)
    return treat, order[(cost[order] > 0) & (cost[order] <= room)], room


def in_turn(cost: np.ndarray, room: float) -> np.ndarray:
    """Take cases in the order given, and pass over those that no longer fit."""
    chosen = np.zeros(len(cost), bool)
    waiting = np.flatnonzero(cost <= room)
    while len(waiting):
        spent = np.cumsum(cost[waiting])
        fitting = np.searchsorted(spent, room, side="right")
        chosen[waiting[:fitting]] = True
        room -= spent[fitting - 1]
        waiting = waiting[fitting:][cost[waiting[fitting:]] <= room]
    return chosen


def _improve(benefit: np.ndarray, cost: np.ndarray, room: float, chosen: np.ndarray) -> np.ndarray:
    """Exchange cases on either side of the first that did not fit, working outwards (Pisinger's expanding core).

    A state is the spend and gain of one set of exchanges. It is dropped once a cheaper state gains as much, or once
    not even fractions of the remaining cases could lift it above the best so far.
    """
    edge = int(np.argmin(chosen))
    ratio = benefit / cost
    best = benefit[chosen].sum()
    spend, gain = np.array([cost[:edge].sum()]), np.array([benefit[:edge].sum()])
    slack = gain[0] + (room - spend[0]) * ratio[edge] - best
    if slack <= CLOSE_ENOUGH * best:
        return chosen
    movable = np.flatnonzero(np.abs(benefit - ratio[edge] * cost) < slack)
    drops, adds = list(movable[movable < edge][-MOST_STEPS:]), list(movable[movable >= edge][:MOST_STEPS][::-1])
    history: list[tuple[int, np.ndarray, int]] = []
    winner = None
    while len(spend) and (drops or adds):
        adding = not drops or (bool(adds) and len(history) % 2 == 0)
        case, sign = (adds.pop(), 1) if adding else (drops.pop(), -1)
        before = len(spend)
        spend, gain = np.append(spend, spend + sign * cost[case]), np.append(gain, gain + sign * benefit[case])
        affordable = np.where(spend <= room, gain, -np.inf)
        if affordable.max() > best:
            best, winner = affordable.max(), (len(history), int(affordable.argmax()))
        rate = np.where(spend <= room, ratio[adds[-1]] if adds else 0, ratio[drops[-1]] if drops else np.inf)
        kept = _undominated(spend, gain, gain + (room - spend) * rate > best * (1 + CLOSE_ENOUGH))
        history.append((case, kept, before))
        spend, gain = spend[kept], gain[kept]
    if winner is None:
        return chosen
    chosen = np.arange(len(cost)) < edge
    last, state = winner
    for step in range(last, -1, -1):
        case, _, before = history[step]
        chosen[case] ^= state >= before
        state = history[step - 1][1][state % before] if step else 0
    chosen[~chosen] = in_turn(cost[~chosen], room - cost[chosen].sum())
    return chosen


def _undominated(spend: np.ndarray, gain: np.ndarray, promising: np.ndarray) -> np.ndarray:
    order = np.flatnonzero(promising)
    order = order[np.argsort(spend[order], kind="stable")]
    level = gain[order]
    if len(order) > MOST_STATES and np.ptp(level) > 0:
        level = np.floor((level - level.min()) / np.ptp(level) * MOST_STATES)
    return order[np.diff(np.maximum.accumulate(level), prepend=-np.inf) > 0].astype(np.int32)
