"""Discovery against plain causal-learn, the model against least squares, and the time that an edit takes."""

from __future__ import annotations

import re
import sys
import tempfile

import numpy as np
import pandas as pd
from causallearn.search.ConstraintBased.PC import pc

import causalprism_dash as cp
from benchmarks.graph_worlds import linear_world, skeleton_f1
from benchmarks.measure import measure, public_data
from causalprism_dash.callbacks import graph_editor


def plain_pc(table: pd.DataFrame) -> list[tuple[str, str]]:
    marks = pc(table.to_numpy(float), show_progress=False).G.graph
    return [(table.columns[one], table.columns[other]) for one, other in np.argwhere(marks)]


def pairs(table: pd.DataFrame, algorithm: str = "pc") -> list[tuple[str, str]]:
    graph = cp.discover_graph(table, algorithm)
    return [*graph.edges, *graph.undirected]


def credit() -> pd.DataFrame:
    return cp.read_table(public_data("credit/UCI_Credit_Card.csv")).drop(columns="ID")


def speed() -> None:
    table = credit()
    for algorithm in ("pc", "ges", "lingam"):
        pairs(table.iloc[:200, :3], algorithm)
    plain, ours = measure(plain_pc, table), measure(pairs, table)
    print(f"Credit, PC: {ours.cpu_seconds:.2f} s against {plain.cpu_seconds:.1f} s plain")
    print(f"  F1 between the two skeletons: {skeleton_f1(ours.result, plain.result):.3f}")
    for algorithm in ("ges", "lingam"):
        print(f"Credit, {algorithm}: {measure(pairs, table, algorithm).cpu_seconds:.2f} s")
    bank = cp.read_table(public_data("bank/bank-full.csv"))
    print(f"Bank, PC with categories: {measure(pairs, bank).cpu_seconds:.2f} s")


def skeletons() -> None:
    sachs = cp.read_table(public_data("sachs/sachs.2005.continuous.txt"))
    true = re.findall(r"(\w+) --> (\w+)", public_data("sachs/sachs.2005.ground.truth.graph.txt").read_text())
    print(f"Sachs F1: {skeleton_f1(pairs(sachs), true):.3f} against {skeleton_f1(plain_pc(sachs), true):.3f} plain")
    for variables, rows in ((10, 300), (15, 2000)):
        worlds = [linear_world(seed, variables, rows) for seed in range(100, 115)]
        ours, plain = (
            np.array([skeleton_f1(search(world.table()), world.edges) for world in worlds])
            for search in (pairs, plain_pc)
        )
        lower = f"lower in {(ours < plain).sum()} of {len(worlds)}"
        print(f"{rows} x {variables} F1: {ours.mean():.3f} against {plain.mean():.3f} plain, {lower}")


def exactness() -> None:
    gaps, errors, covered = [], [], []
    for seed in range(100, 140):
        world = linear_world(seed, 8, 5000, spread=6)
        table, change = world.table(), {world.names[0]: 2 * world.scales[0]}
        model = cp.fit_model(cp.CausalGraph(world.edges, nodes=world.names), table, world.names[-1])
        standard = (table - table.mean()) / table.std()
        for effect, found in model.coefficients.groupby("effect"):
            plain = np.linalg.lstsq(standard[found["cause"]], standard[effect])[0]
            gaps.append(np.abs(plain - found["standardized"]).max())
        errors.append(((model.what_if(table, change) - world.table(**change)) / table.std()).abs().mean(axis=None))
        for row in model.coefficients.itertuples():
            cause, effect = world.names.index(row.cause), world.names.index(row.effect)
            covered.append(
                row.low < world.weights[cause, effect] * world.scales[effect] / world.scales[cause] < row.high
            )
    print(f"Largest gap to least squares: {max(gaps):.1e} standardised")
    print(f"Mean counterfactual error: {np.mean(errors):.4f} standard deviations")
    print(f"Intervals that hold the true coefficient: {np.mean(covered):.1%} of {len(covered)}")


def without(graph: cp.CausalGraph, name: str) -> cp.CausalGraph:
    return cp.CausalGraph.from_networkx(graph.to_networkx().subgraph(set(graph.nodes) - {name}))


def edits() -> None:
    """All that the editor asks of the server after an edit, and a fit from nothing."""
    table = credit()
    outcome, graph = table.columns[-1], cp.discover_graph(table)
    with tempfile.TemporaryDirectory() as folder:
        desk = cp.Workspace(folder).desk()
        handle = desk.keep(table)

        def refit(edited: cp.CausalGraph) -> None:
            graph_editor.fit(desk, handle, edited.state(), outcome)
            graph_editor.accuracy(desk, handle, edited.state(), outcome)

        refit(graph)
        plain = [measure(refit, graph.remove(*edge)).cpu_seconds for edge in graph.edges]
        joined = set(map(frozenset, graph.edges))
        apart = [(name, outcome) for name in graph.nodes if name != outcome and {name, outcome} not in joined]
        confounded = [cp.CausalGraph(graph.edges, hidden=[pair], nodes=graph.nodes) for pair in apart]
        first = measure(refit, confounded[0]).cpu_seconds
        hidden = [measure(refit, edited).cpu_seconds for edited in confounded[1:]]
        fewer = [measure(refit, without(graph, name)).cpu_seconds for name in table.columns[:5]]
    print(f"The first hidden cause, which imports semopy: {1000 * first:.0f} ms")
    for name, seconds in (("An edit", plain), ("An edit with a hidden cause", hidden), ("A variable less", fewer)):
        print(f"{name}: median {1000 * np.median(seconds):.0f} ms, slowest {1000 * max(seconds):.0f} of {len(seconds)}")
    print(f"fit_model: {1000 * measure(cp.fit_model, graph, table, outcome).cpu_seconds:.0f} ms")


PARTS = {part.__name__: part for part in (speed, skeletons, exactness, edits)}


def main() -> None:
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()


if __name__ == "__main__":
    main()
