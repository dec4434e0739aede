"""Individual effects against known truth and EconML's causal forest.

python -m benchmarks.individual_effects [ihdp] [cfrnet] [fresh] [worlds] [speed] [honesty]
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import expit

import causalprism_dash as cp
from benchmarks.measure import measure, public_data

WORLDS = ("flat", "smooth", "box", "tangled")


def root_pehe(estimated, truth):
    return float(np.sqrt(np.mean((estimated - truth) ** 2)))


def ihdp(number):
    raw = pd.read_csv(public_data(f"ihdp/ihdp_npci_{number}.csv"), header=None)
    return raw.iloc[:, 5:].add_prefix("x").assign(t=raw[0], y=raw[1]), (raw[4] - raw[3]).to_numpy()


def fresh_ihdp(surface, seed):
    """IHDP's covariates and treatment with new outcomes: Hill's two surfaces, and two where the arms share less."""
    rng, table = np.random.default_rng(seed), ihdp(1)[0]
    x = table.drop(columns=["t", "y"]).to_numpy()
    first, second = (x @ rng.choice([0, 0.1, 0.2, 0.3, 0.4], 25, p=[0.6, 0.1, 0.1, 0.1, 0.1]) for _ in range(2))
    a, b, c = x[:, rng.permutation(6)[:3]].T
    control, treated = {
        "linear": (10 * first, 10 * first + 4),
        "exponential": (np.exp(first + 0.5), first + 4),
        "unrelated arms": (np.exp(first + 0.5), 3 * second),
        "interactions": (3 * first + a * b, 3 * first + a * b + 2 * np.sin(c) + 2 * (a > 0) * (b > 0)),
    }[surface]
    return table.assign(y=np.where(table["t"], treated, control) + rng.normal(size=len(x))), treated - control


def world(kind, rows, columns, seed):
    """A confounded table, and each row's true effect."""
    rng = np.random.default_rng([seed, WORLDS.index(kind)])
    x = rng.normal(size=(rows, columns))
    a, b, c = x[:, :3].T
    effect = {
        "flat": np.ones(rows),
        "smooth": 1 + 0.8 * a - 0.6 * np.tanh(2 * c),
        "box": 0.5 + 2.0 * ((a > 0.2) & (c < -0.1)),
        "tangled": 1 + a * c + np.cos(2 * b),
    }[kind]
    treated = (rng.random(rows) < expit(0.6 * a - 0.5 * b)).astype(int)
    outcome = a + np.sin(2 * b) + 0.4 * c**2 + treated * effect + rng.normal(size=rows)
    return pd.DataFrame(x).add_prefix("x").assign(t=treated, y=outcome), effect


def ours(table, learner="auto"):
    return cp.Study(table, "t", "y").individual_effects(learner)


def forest(table):
    from econml.dml import CausalForestDML
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    x = table.drop(columns=["t", "y"]).to_numpy(float)
    nuisances = {"model_y": HistGradientBoostingRegressor(), "model_t": HistGradientBoostingClassifier()}
    model = CausalForestDML(**nuisances, discrete_treatment=True, random_state=0, n_jobs=1)
    return model.fit(table["y"], table["t"], X=x).effect(x)


def compare(name, problems, learner="auto"):
    errors, covered = {learner: [], "forest": []}, []
    for table, truth in problems:
        effects = ours(table, learner)
        errors[learner].append(root_pehe(effects.values, truth))
        covered.append(np.mean((effects.low < truth) & (truth < effects.high)))
        errors["forest"] += [root_pehe(forest(table), truth)] if learner == "auto" else []
    told = [f"{who} median {np.median(all_):.2f}, mean {np.mean(all_):.2f}" for who, all_ in errors.items() if all_]
    print(f"{name:20} root PEHE: {'; '.join(told)}. Intervals cover {np.mean(covered):.0%}.", flush=True)


def speed():
    ours(world("box", 3_000, 5, seed=0)[0])
    table, truth = world("box", 20_000, 30, seed=1)
    for name, fit in {"auto": lambda: ours(table).values, "forest": lambda: forest(table)}.items():
        timed = measure(fit)
        print(f"20,000 x 30, {name}: {timed.cpu_seconds:.1f} CPU s, root PEHE {root_pehe(timed.result, truth):.2f}")
    print(f"200,000 x 30, auto: {measure(ours, world('box', 200_000, 30, seed=1)[0]).cpu_seconds:.1f} CPU s")


def honesty(runs=60):
    """How often a flat effect is said to vary, and how often the gain's interval holds the true gain."""
    for kind in ("flat", "box"):
        varies, holds, excess = [], [], []
        for seed in range(runs):
            table, truth = world(kind, 2_600, 6, seed)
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


def main():
    parts = sys.argv[1:] or ["ihdp", "cfrnet", "fresh", "worlds", "speed", "honesty"]
    for part, learner in {"ihdp": "auto", "cfrnet": "cfrnet"}.items():
        if part in parts:
            compare("IHDP", map(ihdp, range(1, 11)), learner)
    for surface in ("linear", "exponential", "unrelated arms", "interactions") if "fresh" in parts else ():
        compare(surface, (fresh_ihdp(surface, seed) for seed in range(3)))
    for kind in WORLDS if "worlds" in parts else ():
        compare(kind, (world(kind, 4_000, 20, seed) for seed in range(2)))
    for part, run in {"speed": speed, "honesty": honesty}.items():
        if part in parts:
            run()


if __name__ == "__main__":
    main()
