"""DirectLiNGAM, by causal-learn. It finds directions from the shape of the noise, which must not be Gaussian."""

from __future__ import annotations

import networkx as nx
import numpy as np
from causallearn.search.FCMBased.lingam import DirectLiNGAM
from scipy.stats import jarque_bera

from causalprism_dash.graphs.knowledge import Knowledge
from causalprism_dash.graphs.orientation import Findings, findings_of_columns
from causalprism_dash.work import Work

#: Noise counts as Gaussian unless a test rejects that at this level.
SHAPE_LEVEL = 0.001


class _Search(DirectLiNGAM):
    """The library's search, with progress, and with each residual's entropy worked out once, for all pairs at once."""

    def __init__(self, precedes: np.ndarray, work: Work) -> None:
        super().__init__()
        self.precedes, self.work = precedes, work

    def _search_causal_order(self, table: np.ndarray, left: np.ndarray) -> int:
        columns = table[:, left].T
        columns = (columns - columns.mean(axis=1, keepdims=True)) / (columns.std(axis=1, keepdims=True) + 1e-12)
        correlation = np.clip(columns @ columns.T / len(table), -1 + 1e-12, 1 - 1e-12)
        pairs = np.empty_like(correlation)
        for index, (column, slopes) in enumerate(zip(columns, correlation[:, :, None], strict=True)):
            self.work.step(0.9 * (1 - (len(left) / table.shape[1]) ** 3), "Putting the variables in order")
            pairs[index] = _entropy((columns - slopes * column) / np.sqrt(1 - slopes**2))
        pairs += _entropy(columns)[:, None]
        against = (np.minimum(pairs.T - pairs, 0) ** 2).sum(axis=1)
        return left[np.where(self.precedes[np.ix_(left, left)].any(axis=0), np.inf, against).argmin()]


def _entropy(columns: np.ndarray) -> np.ndarray:
    """Hyvärinen's approximation for each standardised row, without its constant."""
    size = np.abs(columns, dtype=np.float32)
    log_cosh = (size + np.log1p(np.exp(-2 * size))).mean(axis=1, dtype=float) - np.log(2)
    skew = (columns * np.exp(-(size**2) / 2)).mean(axis=1)
    return -79.047 * (log_cosh - 0.37457) ** 2 - 7.4129 * skew**2


def search(standard: np.ndarray, blocks: dict[str, list[int]], knowledge: Knowledge, work: Work) -> Findings:
    precedes = np.zeros((standard.shape[1],) * 2, bool)
    for early, late in knowledge.before:
        precedes[np.ix_(blocks.get(early, []), blocks.get(late, []))] = True
    weights = _Search(precedes, work).fit(standard).adjacency_matrix_
    dag = nx.from_numpy_array(weights.T != 0, create_using=nx.DiGraph)
    shaped = jarque_bera(standard - standard @ weights.T, axis=0).pvalue < SHAPE_LEVEL

    # Between two Gaussian noises the order is chance, unless the edge is part of a collider.
    found = dag.copy()
    for cause, effect in dag.edges:
        others = set(dag.predecessors(effect)) - {cause} - set(nx.all_neighbors(dag, cause))
        if not (shaped[cause] or shaped[effect] or others):
            found.add_edge(effect, cause)
    notes: tuple[str, ...] = ()
    if (~shaped).sum() > 1:
        notes = ("Several variables have Gaussian noise, which DirectLiNGAM cannot put in order. PC or GES suit them.",)
    return findings_of_columns(found, blocks, notes)
