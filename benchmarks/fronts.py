"""The Pareto front on the paper's own objectives: beside NSGA-II on its six files, and beside the exact front."""

from __future__ import annotations

from itertools import combinations, product

import numpy as np
import pandas as pd
from pymoo.indicators.hv import HV

import causalprism_dash as cp
from benchmarks import worlds
from benchmarks.measure import measure, public_data

PAPER = {"estimator": "ipw", "holdout": 0}


def points(found: cp.Subgroups) -> np.ndarray:
    """The front's three objectives, all to be made small."""
    return found.front[["effect", "variance_treated", "variance_control"]].to_numpy() * [-1, 1, 1]


def volume_ratio(front: np.ndarray, other: np.ndarray) -> float:
    """One front's hypervolume over another's, up to a corner a tenth beyond the worst of both."""
    both = np.vstack([front, other])
    low, span = both.min(axis=0), np.ptp(both, axis=0)
    volume = HV(ref_point=np.full(3, 1.1))
    return volume((front - low) / span) / volume((other - low) / span)


def small_study(seed: int) -> cp.Study:
    """Six columns of three levels each, which make few enough rules to list them all."""
    world = worlds.simulate("gradual", seed, rows=1_500, columns=8)
    table = world.table[["t", "y"]].assign(e=world.propensity)
    for name in world.table.columns[:6]:
        table[name] = pd.qcut(world.table[name], 3, labels=["low", "middle", "high"])
    return cp.Study(table, "t", "y", propensity="e", seed=seed)


def exact_front(study: cp.Study, max_length: int = 4) -> np.ndarray:
    """Every rule's objectives by the paper's formulas, cut down to those that nothing beats."""
    table = study.table
    treated, outcome = table["t"].to_numpy() == 1, table["y"].to_numpy()
    weights = np.where(treated, 1 / table["e"], 1 / (1 - table["e"]))
    sums = np.array(
        [arm * part for arm in (treated, ~treated) for part in (1, weights, weights * outcome, weights * outcome**2)]
    )
    sets = {
        name: [
            table[name].isin(levels).to_numpy()
            for size in (1, 2)
            for levels in combinations(table[name].unique(), size)
        ]
        for name in study.covariates
    }
    totals = [
        sums @ np.array([np.all(masks, axis=0) for masks in product(*(sets[name] for name in names))]).T
        for length in range(1, max_length + 1)
        for names in combinations(sets, length)
    ]
    rows1, weight1, sum1, square1, rows0, weight0, sum0, square0 = np.hstack(totals)
    allowed = (rows1 + rows0 >= 0.05 * len(table)) & (np.minimum(rows1, rows0) >= 10)
    with np.errstate(invalid="ignore"):
        mean1, mean0 = sum1 / weight1, sum0 / weight0
        every = np.column_stack([mean0 - mean1, square1 / weight1 - mean1**2, square0 / weight0 - mean0**2])[allowed]
    front: list[np.ndarray] = []
    for point in every[np.lexsort(every.T[::-1])]:
        if not front or not (np.array(front) <= point).all(axis=1).any():
            front.append(point)
    return np.array(front)


def main() -> None:
    studies = [small_study(seed) for seed in range(10)]
    shares = [volume_ratio(points(study.mine(**PAPER)), exact_front(study)) for study in studies]
    print(
        f"Share of the exact front's hypervolume over ten tables: mean {np.mean(shares):.4f}, least {min(shares):.4f}"
    )
    for number in range(1, 7):
        table = cp.read_table(public_data(f"causalprism/sys_data{number}.csv"))
        study = cp.Study(table, "t", "y", exclude=["TE", "wt", "v"], propensity="e")
        study.effect()
        default, evolved = measure(study.mine, **PAPER), measure(study.mine, search="nsga2", **PAPER)
        print(
            f"File {number}: {volume_ratio(points(default.result), points(evolved.result)):.2f} times NSGA-II's "
            f"hypervolume, in {default.cpu_seconds:.2f} s against {evolved.cpu_seconds:.1f} s",
            flush=True,
        )


if __name__ == "__main__":
    main()
