"""``allocate`` against the exact optimum and against plain ranking: python -m benchmarks.allocation"""

import numpy as np

import causalprism_dash as cp
from benchmarks.measure import measure
from causalprism_dash.effects.policy.knapsack import follow, ranking

KINDS = ("independent", "correlated", "nearly proportional", "heavy tails", "some free or saving", "all costly")


def problem(kind: str, cases: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Benefits, and whole costs, for which dynamic programming is exact."""
    cost = rng.integers(1, 300, cases)
    if kind == "correlated":
        return cost + 30.0, cost
    if kind == "nearly proportional":
        return cost * rng.normal(1, 0.02, cases), cost
    if kind == "heavy tails":
        cost = np.ceil(rng.lognormal(3, 1.5, cases)).astype(int)
        return cost * rng.lognormal(0, 0.5, cases), cost
    shift = {"independent": 0, "some free or saving": -30, "all costly": 600}[kind]
    return rng.normal(0.5, 1, cases), cost + shift


def optimum(benefit: np.ndarray, cost: np.ndarray, budget: int) -> float:
    """The most benefit among allocations that harm nobody."""
    free, paid = (benefit >= 0) & (cost <= 0), (benefit > 0) & (cost > 0)
    best = np.zeros(budget - cost[free].sum() + 1)
    for gain, price in zip(benefit[paid], cost[paid], strict=True):
        best[price:] = np.maximum(best[price:], best[:-price] + gain)
    return best[-1] + benefit[free].sum()


def main() -> None:
    rng = np.random.default_rng(0)
    print("The worst share of the optimum, over 200 and 500 cases and budgets from 0.5% to 50% of all costs")
    for kind in KINDS:
        shares = []
        for cases, share in [(cases, share) for cases in (200, 500) for share in (0.005, 0.02, 0.1, 0.5)] * 5:
            benefit, cost = problem(kind, cases, rng)
            budget = int(share * cost.clip(min=0).sum())
            gains = cp.allocate(benefit, cost, budget).gain, benefit @ follow(ranking(benefit, cost), cost, budget)
            shares.append(np.divide(gains, optimum(benefit, cost, budget)))
        print("{:22} allocate {:.2%}   ranking alone {:.2%}".format(kind, *np.min(shares, axis=0)))
    for cases in (100_000, 1_000_000):
        benefit, cost = rng.normal(0.5, 1, cases), rng.lognormal(0, 1, cases)
        print(f"{cases:,} cases: {measure(getattr, cp.allocate(benefit, cost, cases / 10), 'treat').cpu_seconds:.2f} s")


if __name__ == "__main__":
    main()
