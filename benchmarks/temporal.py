"""Temporal causes: accuracy on known truth, speed beside PCMCI, and growth with the number of steps.

Run ``python -m benchmarks.temporal [PART ...] [--runs N] [--seed N]``. The part ``pcmci`` needs tigramite.
"""

from __future__ import annotations

import argparse

import numpy as np
import pandas as pd

import causalprism_dash as cp
from benchmarks import temporal_worlds as worlds
from benchmarks.measure import measure, measure_alone, public_data

FINANCE = ("manyinputs", "random-rels_20_1A", "random-rels_20_1_3", "random-rels_40_1_3")


def finance_file(name: str) -> tuple[pd.DataFrame, set[tuple[str, str]]]:
    """The returns, and the true ordered pairs without self-links."""
    links = (line.split(",") for line in public_data(f"finance/{name}.csv").read_text().split())
    returns = pd.read_csv(public_data(f"finance/{name}_returns30007000_header.csv"))
    return returns, {(f"S{cause}", f"S{effect}") for cause, effect, _ in links if cause != effect}


def f1(found: set, truth: set) -> float:
    return 2 * len(found & truth) / (len(found) + len(truth))


def finance(seeds: range) -> None:
    cp.find_temporal_causes(worlds.unrelated("random walks", 0))
    scores = []
    for name in FINANCE:
        returns, truth = finance_file(name)
        run = measure(cp.find_temporal_causes, returns, max_lag=3)
        found = worlds.pairs(run.result.table)
        scores.append(f1(found, truth))
        errors = f"{len(found - truth)} false, {len(truth - found)} missed"
        print(f"{name}: F1 {scores[-1]:.3f} ({errors}), {run.cpu_seconds:.2f} CPU s")
    print(f"mean F1 {np.mean(scores):.3f}")


def pcmci(seeds: range) -> None:
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.pcmci import PCMCI

    for name in FINANCE:
        returns, truth = finance_file(name)
        search = PCMCI(DataFrame(returns.to_numpy()), ParCorr())
        peer = measure(search.run_pcmci, tau_min=1, tau_max=3, pc_alpha=0.05, alpha_level=0.01, fdr_method="fdr_bh")
        linked = np.argwhere((peer.result["graph"] == "-->").any(axis=2))
        found = {(f"S{cause}", f"S{effect}") for cause, effect in linked if cause != effect}
        ours = measure(cp.find_temporal_causes, returns, max_lag=3)
        times = f"{peer.cpu_seconds:.1f} CPU s, against our {ours.cpu_seconds:.2f}"
        print(f"{name}: PCMCI F1 {f1(found, truth):.3f}, {times}", flush=True)


def events(seeds: range) -> None:
    false = missed = true = 0
    errors = []
    for seed in seeds:
        table, truth = worlds.event_network(seed)
        found = cp.find_temporal_causes(table).table
        right = found[[pair in truth for pair in zip(found["cause"], found["effect"], strict=True)]]
        false, true = false + len(found) - len(right), true + len(truth)
        missed += len(set(truth) - worlds.pairs(found))
        errors += [np.subtract((row.start, row.end), truth[row.cause, row.effect]) for row in right.itertuples()]
    start, end = np.abs(errors).mean(0)
    print(f"{true} relations: FDR {false / (false + len(errors)):.4f}, FNR {missed / true:.4f}")
    print(f"mean error of the window's start {start:.3f} and end {end:.3f} steps")


def nulls(seeds: range) -> None:
    for kind in worlds.UNRELATED:
        alarms = sum(len(cp.find_temporal_causes(worlds.unrelated(kind, seed)).table) > 0 for seed in seeds)
        print(f"{kind}: a cause is accepted in {alarms} of {len(seeds)} runs")


def rare(seeds: range) -> None:
    for happens, kind in ((True, "an event"), (False, "a measurement")):
        tables = (cp.find_temporal_causes(worlds.rare_cause(seed, happens)).table for seed in seeds)
        found = sum(("rare", "effect") in worlds.pairs(table) for table in tables)
        print(f"a rare cause of {kind} is found in {found} of {len(seeds)} runs")


def thresholds(seeds: range) -> None:
    for label, noise in (("hard", None), ("soft", {f"x{number}": 0.7 for number in range(6)}), ("auto", "auto")):
        right = false = 0
        for seed in seeds:
            table, truth = worlds.noisy_thresholds(seed)
            causes, effects = zip(*truth, strict=True)
            found = worlds.pairs(cp.find_temporal_causes(table, 3, causes=causes, effects=effects, noise=noise).table)
            right, false = right + len(found & set(truth)), false + len(found - set(truth))
        print(f"{label}: {right} of {6 * len(seeds)} true relations, {false} false")


def _one_size(steps: int) -> tuple[float, float]:
    table, truth = worlds.wide_series(0, steps)
    run = measure(cp.find_temporal_causes, table)
    return run.cpu_seconds, f1(worlds.pairs(run.result.table), set(truth))


def scale(seeds: range) -> None:
    for steps in (100_000, 300_000, 1_000_000):
        run = measure_alone(_one_size, steps)
        seconds, score = run.result
        print(f"100 x {steps:,}: {seconds:.1f} CPU s, {run.peak_megabytes:,.0f} MB with the table, F1 {score:.3f}")


PARTS = {part.__name__: part for part in (finance, events, nulls, rare, thresholds, scale, pcmci)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1000)
    options = parser.parse_args()
    for name in options.parts or PARTS:
        print(f"\n{name}")
        PARTS[name](range(options.seed, options.seed + options.runs))


if __name__ == "__main__":
    main()
