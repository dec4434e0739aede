"""Individual effects against known truth and EconML's causal forest.

python -m benchmarks.individual_effects [ihdp] [cfrnet] [fresh] [worlds] [speed] [honesty]
"""

import sys
from collections.abc import Iterable

import numpy as np
import pandas as pd

import causalprism_dash as cp
from benchmarks.measure import measure, public_data
from benchmarks.worlds import SHAPES, simulate

PARTS = ("ihdp", "cfrnet", "fresh", "worlds", "speed", "honesty")
#: A table, and each row's true effect.
Problem = tuple[pd.DataFrame, np.ndarray]


def root_pehe(estimated: np.ndarray, truth: np.ndarray) -> float:
    return float(np.sqrt(np.mean((estimated - truth) ** 2)))


def ihdp(number: int) -> Problem:
    raw = pd.read_csv(public_data(f"ihdp/ihdp_npci_{number}.csv"), header=None)
    return raw.iloc[:, 5:].add_prefix("x").assign(t=raw[0], y=raw[1]), (raw[4] - raw[3]).to_numpy()


def fresh_ihdp(surface: str, seed: int) -> Problem:
    """IHDP's covariates and treatment with new outcomes: Hill's two surfaces, and two where the arms share less."""
    rng, table = np.random.default_rng(seed), ihdp(1)[0]
    x = table.drop(columns=["t", "y"]).to_numpy()
    slopes, others = rng.choice([0, 0.1, 0.2, 0.3, 0.4], (2, 25), p=[0.6, 0.1, 0.1, 0.1, 0.1])
    score, curved = x @ slopes, np.exp((x + 0.5) @ slopes)
    a, b, c = x[:, rng.permutation(6)[:3]].T
    control, treated = {
        "linear": (10 * score, 10 * score + 4),
        "exponential": (curved, score + 4),
        "unrelated arms": (curved, 3 * x @ others),
        "interactions": (3 * score + a * b, 3 * score + a * b + 2 * np.sin(c) + 2 * (a > 0) * (b > 0)),
    }[surface]
    return table.assign(y=np.where(table["t"], treated, control) + rng.normal(size=len(x))), treated - control


def world(shape: str, rows: int, columns: int, seed: int) -> Problem:
    return simulate(shape, seed, rows, columns)[:2]


def ours(table: pd.DataFrame, learner: str = "auto") -> cp.IndividualEffects:
    return cp.Study(table, "t", "y").individual_effects(learner)


def forest(table: pd.DataFrame) -> np.ndarray:
    from econml.dml import CausalForestDML
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    x = pd.get_dummies(table.drop(columns=["t", "y"])).to_numpy(float)
    nuisances = {"model_y": HistGradientBoostingRegressor(), "model_t": HistGradientBoostingClassifier()}
    model = CausalForestDML(**nuisances, discrete_treatment=True, random_state=0, n_jobs=1)
    return model.fit(table["y"], table["t"], X=x).effect(x)


def compare(name: str, problems: Iterable[Problem], learner: str = "auto") -> None:
    errors, covered = {learner: [], "forest": []}, []
    for table, truth in problems:
        effects = ours(table, learner)
        errors[learner].append(root_pehe(effects.values, truth))
        covered.append(np.mean((effects.low < truth) & (truth < effects.high)))
        errors["forest"] += [root_pehe(forest(table), truth)] if learner == "auto" else []
    told = [f"{who} median {np.median(all_):.3f}, mean {np.mean(all_):.3f}" for who, all_ in errors.items() if all_]
    print(f"{name:20} root PEHE: {'; '.join(told)}. Intervals cover {np.mean(covered):.0%}.", flush=True)


def speed() -> None:
    ours(world("box", 3_000, 5, seed=0)[0])
    table, truth = world("box", 20_000, 30, seed=1)
    for name, fit in {"auto": lambda: ours(table).values, "forest": lambda: forest(table)}.items():
        timed = measure(fit)
        print(f"20,000 x 30, {name}: {timed.cpu_seconds:.1f} CPU s, root PEHE {root_pehe(timed.result, truth):.2f}")
    print(f"200,000 x 30, auto: {measure(ours, world('box', 200_000, 30, seed=1)[0]).cpu_seconds:.1f} CPU s")


def honesty(runs: int = 60) -> None:
    """How often a flat effect is said to vary, and how often the gain's interval holds the true gain."""
    for kind in ("same", "box"):
        varies, holds, excess = [], [], []
        for seed in range(runs):
            table, truth = world(kind, 2_600, 8, seed)
            effects = ours(table)
            policy = cp.allocate(effects, 1, 650)
            judged, gain = policy.gains.iloc[0], truth @ policy.treat
            varies.append(effects.check.varies)
            holds.append(judged["low"] < gain < judged["high"])
            excess.append(judged["gain"] / gain - 1)
        print(
            f"{kind}: said to vary in {sum(varies)} of {runs}; the gain's interval holds in {sum(holds)}; "
            f"the gain is off by {np.mean(excess):+.1%} on average",
            flush=True,
        )


def main() -> None:
    parts = sys.argv[1:] or PARTS
    for part, learner in {"ihdp": "auto", "cfrnet": "cfrnet"}.items():
        if part in parts:
            compare("IHDP", map(ihdp, range(1, 11)), learner)
    for surface in ("linear", "exponential", "unrelated arms", "interactions") if "fresh" in parts else ():
        compare(surface, (fresh_ihdp(surface, seed) for seed in range(5)))
    for kind in SHAPES if "worlds" in parts else ():
        compare(kind, (world(kind, 4_000, 30, seed) for seed in range(3)))
    for part, run in {"speed": speed, "honesty": honesty}.items():
        if part in parts:
            run()


if __name__ == "__main__":
    main()
