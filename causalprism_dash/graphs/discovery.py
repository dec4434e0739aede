"""Learn a causal graph from a table."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral, Real

import numpy as np
import pandas as pd

from causalprism_dash.errors import CausalPrismError, require_choice, require_seed
from causalprism_dash.graphs.columns import case_tiers, doubtful_zeros, suggest_columns, usable_columns
from causalprism_dash.graphs.graph import CausalGraph
from causalprism_dash.graphs.knowledge import Knowledge
from causalprism_dash.graphs.orientation import orient
from causalprism_dash.graphs.variables import Observations, observe, with_text_names
from causalprism_dash.work import Cancel, Progress, Work

ALGORITHMS = {"pc": "PC", "ges": "GES", "lingam": "DirectLiNGAM"}
MOST_RESAMPLES = 1000


def discover_graph(
    table: pd.DataFrame,
    algorithm: str = "pc",
    *,
    columns: Iterable[str] | None = None,
    required: Iterable[Sequence[str]] | None = None,
    forbidden: Iterable[Sequence[str]] | None = None,
    tiers: Iterable[str | Iterable[str]] | None = None,
    alpha: float = 0.05,
    bootstrap: int = 0,
    seed: int = 0,
    progress: Progress | None = None,
    cancel: Cancel | None = None,
    executor: Executor | None = None,
) -> CausalGraph:
    """Search for the graph behind ``table`` with "pc", "ges" or "lingam". See docs/graphs.md.

    ``forbidden=[(a, b)]`` bans a → b; give both pairs for no edge. ``tiers`` lists groups of columns, earliest first:
    nothing causes a variable of an earlier tier. ``bootstrap`` resamples give each edge a stability.
    """
    spelling = str(algorithm).lower().replace("_", "").replace("-", "").removeprefix("direct")
    require_choice("algorithm", spelling, ALGORITHMS)
    if not (isinstance(alpha, Real) and 0 < alpha < 1):
        raise CausalPrismError(f'alpha must lie between 0 and 1, such as 0.05, not "{alpha}".')
    if not (isinstance(bootstrap, Integral) and 0 <= bootstrap <= MOST_RESAMPLES):
        raise CausalPrismError(f'bootstrap is a number of resamples from 0 to {MOST_RESAMPLES}, not "{bootstrap}".')
    require_seed(seed)
    table = with_text_names(table)
    known_order = case_tiers(table)
    knowledge = Knowledge.of(table.columns, required or (), forbidden or (), known_order if tiers is None else tiers)
    if columns is not None:
        names, notes = list(map(str, columns)), list[str]()
    else:
        names, notes = suggest_columns(table, knowledge.names) if known_order else usable_columns(table)
    if known_order and tiers is None:
        notes.append("As this is a case table, features come before the treatment, and outcomes after it.")
    data = observe(table, list({*names, *knowledge.names}))

    search = _Search(_decorrelated_levels(data), dict(data.columns), spelling, alpha, knowledge)
    work, share = Work(progress, cancel, executor), 1 / (1 + bootstrap)
    work.step(0, "Searching for the graph")
    graph = search.run(work.part(0, share))
    seeds = np.random.SeedSequence(seed).spawn(bootstrap)
    again = partial(search.resample, work.within_map())
    resampled = work.part(share, 1).map(again, seeds, "Checking each edge on resampled rows") if bootstrap else []
    joined = [set(map(frozenset, other.edges + other.undirected)) for other in resampled]
    edges = graph.edges + graph.undirected if bootstrap else ()
    work.step(1, "Found the graph")
    return CausalGraph(
        graph.edges,
        undirected=graph.undirected,
        nodes=graph.nodes,
        stability={edge: sum(frozenset(edge) in pairs for pairs in joined) / bootstrap for edge in edges},
        notes=[*notes, *doubtful_zeros(table[list(data.columns)]), *data.notes, *graph.notes],
    )


@dataclass(frozen=True)
class _Search:
    standard: np.ndarray
    blocks: dict[str, list[int]]
    algorithm: str
    alpha: float
    knowledge: Knowledge

    def run(self, work: Work) -> CausalGraph:
        # Each search imports its own part of causal-learn, which takes a second or more.
        if self.algorithm == "pc":
            from causalprism_dash.graphs import pc

            findings = pc.search(self.standard, self.blocks, self.alpha, work)
        elif self.algorithm == "ges":
            from causalprism_dash.graphs import ges

            findings = ges.search(self.standard, self.blocks, work)
        else:
            from causalprism_dash.graphs import lingam

            findings = lingam.search(self.standard, self.blocks, self.knowledge, work)
        graph = orient(findings, self.knowledge)
        return CausalGraph(graph.edges, undirected=graph.undirected, nodes=graph.nodes, notes=findings.notes)

    def resample(self, work: Work, seed: np.random.SeedSequence) -> CausalGraph:
        random = np.random.default_rng(seed)
        rows = self.standard[random.integers(len(self.standard), size=len(self.standard))]
        # A rare level can vanish from a resample. Noise in its place joins nothing, where a constant breaks the search.
        flat = np.ptp(rows, axis=0) == 0
        rows[:, flat] = random.standard_normal((len(rows), flat.sum()))
        return replace(self, standard=(rows - rows.mean(axis=0)) / rows.std(axis=0)).run(work)


def _decorrelated_levels(data: Observations) -> np.ndarray:
    """Standardised columns, with each category's made uncorrelated, so that no search finds edges among its levels."""
    standard = data.standard.copy()
    for block in data.columns.values():
        if len(block) > 1:
            standard[:, block] = np.linalg.qr(standard[:, block])[0] * np.sqrt(data.rows)
    return standard
