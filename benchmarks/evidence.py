"""Whether the checks keep their promises on simulated truth, and their speed beside DoWhy's placebo refuter."""

from __future__ import annotations

import argparse

import numpy as np
import pandas as pd
from scipy.special import expit

import causalprism_dash as cp
from benchmarks import worlds
from benchmarks.measure import measure
from causalprism_dash.effects.evidence.placebo import placebo

DRAWS = 100


def confounded(seed: int, rows: int) -> tuple[pd.DataFrame, tuple[float, float]]:
    """A table with an effect of 1, and the true strengths of its column "hidden" on outcome and treatment."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, 4)), columns=["a", "b", "c", "hidden"])
    table["t"] = rng.random(rows) < expit(0.5 * table["a"] + 0.6 * table["hidden"])
    table["y"] = table["t"] + table["a"] + table["b"].abs() + 0.6 * table["hidden"] + rng.normal(size=rows)

    nodes, mass = np.polynomial.hermite_e.hermegauss(40)
    mass = mass / mass.sum()
    full = expit(0.5 * nodes[:, None] + 0.6 * nodes)
    short = full @ mass
    treatment_share = 1 - (mass @ (1 / (short * (1 - short)))) / (mass @ (1 / (full * (1 - full))) @ mass)
    # What the treatment does not already tell of the hidden column is what it adds to the outcome's noise.
    untold = 0.6**2 * (1 - mass @ (((full * nodes) @ mass) ** 2 / (short * (1 - short))))
    return table, (untold / (untold + 1), treatment_share)


def hidden_confounder(seed: int, rows: int = 4_000) -> dict[str, bool]:
    table, strengths = confounded(seed, rows)
    evidence = cp.Study(table, "t", "y", exclude="hidden", seed=seed).evidence()
    bounds = evidence.sensitivity.bounds(*strengths)
    return {
        "plain interval holds": evidence.estimate.low <= 1 <= evidence.estimate.high,
        "bounds hold": bounds.lower <= 1 <= bounds.upper,
        "limits hold": bounds.low <= 1 <= bounds.high,
    }


def null_run(seed: int) -> dict[str, bool]:
    """The tests' verdicts on a confounded treatment that does nothing."""
    world = worlds.simulate("same", seed, rows=1_000, columns=8)
    table = world.table.assign(y=world.table["y"] - world.table["t"] * world.effects)
    evidence = cp.Study(table, "t", "y", seed=seed).evidence()
    return {
        "placebo finds an effect": evidence.placebo.finds_an_effect,
        "real effect beats placebo": evidence.placebo.p_value <= 0.05,
        "effects differ": evidence.heterogeneity.effects_differ,
    }


def everything(evidence: cp.Evidence) -> object:
    return evidence.verdict, evidence.checks, evidence.conditions, evidence.heterogeneity


def dowhy_placebo(table: pd.DataFrame) -> float:
    """The CPU seconds of DoWhy's placebo refuter on its inverse-probability estimator."""
    from dowhy import CausalModel

    table = pd.get_dummies(table, drop_first=True, dtype=float).astype({"t": bool})
    model = CausalModel(table, "t", "y", common_causes=[name for name in table if name not in ("t", "y")])
    estimand = model.identify_effect(proceed_when_unidentifiable=True, optimize_backdoor=True)
    estimate = model.estimate_effect(estimand, method_name="backdoor.propensity_score_weighting")
    options = {"method_name": "placebo_treatment_refuter", "placebo_type": "permute", "num_simulations": DRAWS}
    return measure(model.refute_estimate, estimand, estimate, **options).cpu_seconds


def main(runs: int = 1_000) -> None:
    print(pd.DataFrame([hidden_confounder(seed) for seed in range(runs // 5)]).mean().to_string(), flush=True)
    print(pd.DataFrame([null_run(seed) for seed in range(runs)]).mean().to_string(), flush=True)
    table = worlds.simulate("yes/no", rows=30_000).table
    found = cp.Study(table, "t", "y").mine()
    seconds = [measure(everything, found.evidence(rule)).seconds for rule in (*found.rules, None)]
    print(f"Evidence at 30,000 x 30: median {np.median(seconds) * 1e3:.0f} ms, slowest {max(seconds) * 1e3:.0f} ms")
    estimator = found.study.estimator()
    ours, theirs = measure(placebo, estimator, estimator.tally(), 0, DRAWS).cpu_seconds, dowhy_placebo(table)
    print(f"Placebo with {DRAWS} draws: {ours:.3f} s against DoWhy's {theirs:.1f} s, {theirs / ours:.0f} times faster")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1_000)
    main(**vars(parser.parse_args()))
