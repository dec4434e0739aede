"""Temporal causes: accuracy on known truth, speed beside PCMCI, and growth with the number of steps.

Run ``python -m benchmarks.temporal [PART ...] [--runs N] [--seed N]``. The part ``pcmci`` needs tigramite.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import causalprism_dash as cp
from benchmarks import temporal_trials as trials
from benchmarks import temporal_worlds as worlds
from benchmarks.measure import measure, measure_alone, public_data
from benchmarks.temporal_trials import Trial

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

    cp.find_temporal_causes(worlds.unrelated("random walks", 0))
    for name in FINANCE:
        returns, truth = finance_file(name)
        search = PCMCI(DataFrame(returns.to_numpy()), ParCorr())
        peer = measure(search.run_pcmci, tau_min=1, tau_max=3, pc_alpha=0.05, alpha_level=0.01, fdr_method="fdr_bh")
        linked = np.argwhere((peer.result["graph"] == "-->").any(axis=2))
        found = {(f"S{cause}", f"S{effect}") for cause, effect in linked if cause != effect}
        ours = measure(cp.find_temporal_causes, returns, max_lag=3)
        times = f"{peer.cpu_seconds:.1f} CPU s, against our {ours.cpu_seconds:.2f}"
        print(f"{name}: PCMCI F1 {f1(found, truth):.3f}, {times}", flush=True)


class Tally(NamedTuple):
    """Over some runs: pairs, the runs with a false pair, and the mean error of true windows' starts and ends."""

    right: int
    false: int
    missed: int
    runs_with_false: int
    errors: np.ndarray


def tally(runs: Iterable[Trial], **options: Any) -> Tally:
    counts, errors = [], []
    for table, truth, given in runs:
        found = cp.find_temporal_causes(table, **given | options).table
        pairs = worlds.pairs(found)
        counts.append(
            [len(pairs & set(truth)), len(pairs - set(truth)), len(set(truth) - pairs), bool(pairs - set(truth))]
        )
        windows = (((row.cause, row.effect), (row.start, row.end)) for row in found.itertuples())
        errors += [np.subtract(window, truth[pair]) for pair, window in windows if pair in truth]
    return Tally(*np.sum(counts, axis=0).tolist(), np.abs(errors or [[0, 0]]).mean(0))


def events(seeds: range) -> None:
    makers = {"random links": lambda seed: Trial(*worlds.event_network(seed), {})}
    makers |= {kind: partial(trials.network, kind) for kind in trials.NETWORKS}
    for kind, make in makers.items():
        right, false, missed, _, (start, end) = tally(map(make, seeds[: max(1, len(seeds) // 4)]))
        rates = f"FDR {false / (false + right):.3f}, FNR {missed / (right + missed):.3f}"
        print(f"{kind}: {right + missed} relations, {rates}, windows off by {start:.2f} and {end:.2f} steps")


def nulls(seeds: range) -> None:
    runs = {kind: partial(lambda *given: Trial(worlds.unrelated(*given), {}, {}), kind) for kind in worlds.UNRELATED}
    runs |= {kind: partial(trials.unrelated, kind) for kind in trials.UNRELATED}
    for kind, make in runs.items():
        print(f"{kind}: a cause is accepted in {tally(map(make, seeds)).runs_with_false} of {len(seeds)} runs")


def rare(seeds: range) -> None:
    for kind in trials.RARE:
        tables = (cp.find_temporal_causes(trials.rare_cause(kind, seed).table).table for seed in seeds)
        found = sum(("rare", "effect") in worlds.pairs(table) for table in tables)
        print(f"{kind}: the rare cause is found in {found} of {len(seeds)} runs")


def thresholds(seeds: range) -> None:
    for kind in trials.THRESHOLDS:
        runs = [trials.noisy_thresholds(kind, seed) for seed in seeds]
        for label, options in (("hard", {"noise": None}), ("soft", {}), ("auto", {"noise": "auto"})):
            right, false, missed, *_ = tally(runs, **options)
            print(f"{kind}, {label}: {right} of {right + missed} true relations, {false} false")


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
