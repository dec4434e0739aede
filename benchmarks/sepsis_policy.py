"""Section 4.2 of the event-log paper, from the sepsis log: python -m benchmarks.sepsis_policy [auto] [cfrnet]

The log's features and treatment are kept, and a clinical and an operational outcome are simulated. The paper gives
neither its budget nor its scaling, so several budgets are tried, each patient's features have unit length, and the
costs are given the paper's mean, spread and minimum.
"""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd

import causalprism_dash as cp
from benchmarks.measure import public_data
from causalprism_dash.effects.encoding import Encoder
from causalprism_dash.effects.policy.knapsack import by_benefit, follow, ranking

SEEDS, PATIENTS, TESTED = 20, 642, 200
#: As shares of what treating every tested patient would cost.
BUDGETS = (0.05, 0.1, 0.25)
COST_MEAN, COST_SD, LEAST_COST = 0.69, 0.17, 0.22


def patients() -> tuple[np.ndarray, np.ndarray, float]:
    """Complete rows of the features known at triage, who got antibiotics within the hour, and their real benefit."""
    log = cp.read_log(public_data("eventlogs/sepsis.xes.gz"))
    outcomes = {"returned": cp.Occurs("Return ER", horizon="60D")}
    cases = log.case_table(decision="ER Sepsis Triage", treatment="IV Antibiotics", within="1h", outcomes=outcomes)
    of_triage = [name for name in cases if name in log.events and cases[name].notna().mean() > 0.95]
    cases = cases[["treated", "outcome:returned", *of_triage]].drop(columns="org:group").dropna()
    study = cp.Study(cases, "treated", "outcome:returned")
    x = Encoder.fit(study.sample.covariates).transform(study.sample.covariates)
    return x / np.linalg.norm(x, axis=1, keepdims=True), study.sample.treated, -study.effect().value


def surfaces(x: np.ndarray, coefficients: list[float], rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The untreated outcome, and the effect before its level is set."""
    weights = rng.choice(coefficients, x.shape[1])
    control = np.exp((x + 0.5) @ weights)
    return control, x @ weights - control


def trial(
    x: np.ndarray, treated: np.ndarray, mean_benefit: float, seed: int, learner: str
) -> Iterator[dict[str, float]]:
    rng = np.random.default_rng(seed)
    drawn = rng.permutation(len(x))[:PATIENTS]
    x, treated = x[drawn], treated[drawn]
    health, benefit = surfaces(x, [0, 0.1, 0.2, 0.3, 0.4], rng)
    effort, cost = surfaces(x, [0, -0.1, 0.2, -0.3, 0.4], rng)
    benefit, unit = benefit - benefit.mean() + mean_benefit, COST_SD / cost.std()
    effort, cost = unit * effort, np.maximum(COST_MEAN + unit * (cost - cost.mean()), LEAST_COST)
    table = pd.DataFrame(x).add_prefix("x").assign(t=treated)

    def estimated(control: np.ndarray, effect: np.ndarray) -> np.ndarray:
        if learner == "truth":
            return effect[:TESTED]
        seen = table.assign(y=control + treated * effect + rng.normal(size=len(x)))[TESTED:]
        return cp.Study(seen, "t", "y", seed=seed).individual_effects(learner).predict(table[:TESTED])

    guessed_benefit, guessed_cost = estimated(health, benefit), estimated(effort, cost)
    benefit, cost = benefit[:TESTED], cost[:TESTED]
    for share in BUDGETS:
        budget = share * cost.sum()
        # Patients are taken in the estimated order, and what each really costs comes out of the budget.
        joint = follow(ranking(guessed_benefit, guessed_cost), cost, budget)
        plain = follow(by_benefit(guessed_benefit), cost, budget)
        best = cp.allocate(benefit, cost, budget).gain
        believed = cp.allocate(guessed_benefit, guessed_cost, budget)
        believed_plain = follow(by_benefit(guessed_benefit), guessed_cost, budget)
        yield {
            "budget": share,
            "treated": joint.sum(),
            "treated, benefit only": plain.sum(),
            "more treated %": 100 * (joint.sum() / plain.sum() - 1),
            "more gain %": 100 * (benefit @ joint / (benefit @ plain) - 1),
            "of best %": 100 * (benefit @ joint) / best,
            "of best, benefit only %": 100 * (benefit @ plain) / best,
            "by own estimates, more treated %": 100 * (believed.treat.sum() / believed_plain.sum() - 1),
            "by own estimates, more gain %": 100 * (believed.gain / (guessed_benefit @ believed_plain) - 1),
        }


def main() -> None:
    data = patients()
    print("The paper reports 170% more patients treated and 57.83% more clinical gain.")
    for learner in ["truth", *(sys.argv[1:] or ["auto"])]:
        trials = pd.DataFrame(row for seed in range(SEEDS) for row in trial(*data, seed, learner))
        print(f"\n{learner}, over {SEEDS} seeds")
        print(
            trials.groupby("budget").agg(["mean", "median", "max"]).T.unstack(sort=False).round(2).to_string(),
            flush=True,
        )


if __name__ == "__main__":
    main()
