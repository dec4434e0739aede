"""The Python interface. Each chain does its steps in order, and names each one as it ends."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import causalprism_dash as cp
from benchmarks.measure import Measured, measure, measure_alone

Chain = Callable[[Path], Iterator[str]]


def subgroups(folder: Path) -> Iterator[str]:
    table = cp.read_table(folder / "study.csv")
    yield "read_table"
    study = cp.Study(table, "t", "y")
    study.effect()
    yield "Study.effect"
    found = study.mine()
    yield "Study.mine"
    found.match(found.rules[0])
    yield "match"
    evidence = found.evidence(found.rules[0])
    str(evidence)
    yield "evidence"
    evidence.stability()
    yield "stability"
    found.evaluate(table)
    yield "evaluate"
    cp.report(found, output=folder / "report.html")
    yield "report"
    cp.save(found, folder / "found.cprism")
    yield "save"
    cp.load(folder / "found.cprism")
    yield "load"


def graphs(folder: Path) -> Iterator[str]:
    table = cp.read_table(folder / "measures.csv")
    yield ""
    for algorithm in ("lingam", "ges", "pc"):
        graph = cp.discover_graph(table, algorithm)
        yield f"discover_graph, {algorithm}"
    model = cp.fit_model(graph, table, "y")
    str((model.coefficients, model.fit_indices, model.independencies, model.accuracy))
    yield "fit_model, with checks"
    row, cause = table.iloc[0], model.total_effects["cause"].iloc[0]
    changed = model.what_if(row, {cause: table[cause].max()})
    model.effect({cause: 0})
    yield "what_if and effect"
    model.realism(row)
    yield "realism"
    model.reach(row, (row["y"] + changed["y"]) / 2)
    yield "reach"


def policies(folder: Path) -> Iterator[str]:
    log = cp.read_log(folder / "log.csv")
    yield "read_log"
    outcomes = {"returned": cp.Occurs("Return", horizon="30D")}
    cases = log.case_table(decision="Assessment", treatment="Specialist review", within="4h", outcomes=outcomes)
    yield "case_table"
    effects = cp.Study(cases, "treated", "outcome:returned", better="lower").individual_effects()
    yield "individual_effects"
    policy = cp.allocate(effects, np.random.default_rng(0).uniform(1, 3, len(cases)), len(cases) / 4)
    str(policy.gains)
    yield "allocate, with gains"
    policy.rule_list()
    yield "rule_list"


def temporal(folder: Path) -> Iterator[str]:
    table = cp.read_table(folder / "series.csv")
    yield ""
    causes = cp.find_temporal_causes(table)
    yield "find_temporal_causes"
    effect = causes.table["effect"].iloc[0]
    causes.explain(effect, int(np.flatnonzero(table[effect])[-1]))
    yield "explain"


def _steps(chain: Chain, folder: Path, warm_up: Path) -> dict[str, Measured]:
    list(chain(warm_up))
    steps, timed = chain(folder), {}
    while (step := measure(next, steps, None)).result is not None:
        timed[step.result] = step
    return {name: step for name, step in timed.items() if name}


def time_all(folder: Path, warm_up: Path) -> dict[str, Measured]:
    """Each chain has a process of its own, in which imports and compiled kernels are loaded first."""
    chains = (measure_alone(_steps, chain, folder, warm_up).result for chain in (subgroups, graphs, policies, temporal))
    return {name: step for chain in chains for name, step in chain.items()}
