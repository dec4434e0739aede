"""How true and how fast the miner is, beside EconML's causal forest with a tree to explain it."""

from __future__ import annotations

import argparse

import numpy as np
import pandas as pd

import causalprism_dash as cp
from benchmarks import worlds
from benchmarks.measure import measure, measure_alone

CASES = {
    "box, 4,000 x 30": ("box", 4_000, 30),
    "box, 4,000 x 100": ("box", 4_000, 100),
    "gradual, 4,000 x 30": ("gradual", 4_000, 30),
    "yes/no, 20,000 x 30": ("yes/no", 20_000, 30),
    "same, 4,000 x 30": ("same", 4_000, 30),
    "bent, 6,000 x 20": ("bent", 6_000, 20),
}


def ours(table: pd.DataFrame, seed: int = 0) -> cp.Subgroups:
    return cp.Study(table, treatment="t", outcome="y", seed=seed).mine()


def econml(table: pd.DataFrame, seed: int) -> np.ndarray:
    """The rows of the best leaf that holds at least 5% of them."""
    from econml.cate_interpreter import SingleTreeCateInterpreter
    from econml.dml import CausalForestDML
    from sklearn.ensemble import HistGradientBoostingRegressor
    from sklearn.linear_model import LogisticRegression

    features = pd.get_dummies(table.drop(columns=["t", "y"])).to_numpy(dtype=float)
    models = {"model_y": HistGradientBoostingRegressor(), "model_t": LogisticRegression(max_iter=500)}
    forest = CausalForestDML(**models, discrete_treatment=True, n_jobs=1, random_state=seed)
    forest.fit(table["y"], table["t"], X=features)
    interpreter = SingleTreeCateInterpreter(max_depth=4, min_samples_leaf=len(table) // 20, random_state=seed)
    effects = interpreter.interpret(forest, features).tree_model_.predict(features)
    return effects == effects.max()


def judge(world: worlds.World, seed: int, with_peer: bool) -> dict[str, float]:
    run = measure(ours, world.table, seed)
    table, members = run.result.table, [rule.covers(world.table) for rule in run.result.rules]
    truths = np.array([world.effects[rows].mean() for rows in members])
    overall = run.result.overall
    figures = {
        "lift": worlds.lift(world, members[0]),
        "all intervals hold": ((table["low"] <= truths) & (truths <= table["high"])).all(),
        "overall holds": overall.low <= world.effects.mean() <= overall.high,
        "some rule differs": table["differs"].any(),
        "bias": (table["effect"][0] - truths[0]) / (table["high"][0] - table["effect"][0]),
        "seconds": run.cpu_seconds,
    }
    if with_peer:
        peer = measure(econml, world.table, seed)
        figures |= {"peer lift": worlds.lift(world, peer.result), "peer seconds": peer.cpu_seconds}
        figures["times faster"] = peer.cpu_seconds / run.cpu_seconds
    return figures


def _mine_a_large_table(rows: int) -> tuple[float, float]:
    ours(worlds.simulate().table)
    run = measure(ours, worlds.simulate(rows=rows, columns=50).table)
    return run.seconds, run.cpu_seconds


def main(seeds: int = 20, peer_seeds: int = 3, large: bool = True) -> None:
    ours(worlds.simulate().table)
    results = {}
    for name, (shape, rows, columns) in CASES.items() if seeds else ():
        runs = [judge(worlds.simulate(shape, seed, rows, columns), seed, seed < peer_seeds) for seed in range(seeds)]
        results[name] = pd.DataFrame(runs, dtype=float).mean()
    print(pd.DataFrame(results).T.round(2).to_string(), flush=True)
    for rows in (100_000, 1_000_000) if large else ():
        run = measure_alone(_mine_a_large_table, rows)
        print(f"{rows:,} x 50: {run.result[0]:.1f} s, {run.result[1]:.1f} s of CPU, {run.peak_megabytes:,.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--peer-seeds", type=int, default=3)
    parser.add_argument("--large", action=argparse.BooleanOptionalAction, default=True)
    main(**vars(parser.parse_args()))
