"""Whether the data agree with a graph: fit indices, and the independencies that it implies."""

from __future__ import annotations

import math
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd

from causalprism_dash.graphs.graph import CausalGraph
from causalprism_dash.graphs.independence import Independence
from causalprism_dash.graphs.paths import Paths
from causalprism_dash.graphs.variables import Observations

#: The chance of rejecting any independency of a true graph.
FALSE_ALARM = 0.05


def fit_indices(graph: CausalGraph, data: Observations, paths: Paths) -> dict[str, float]:
    """As lavaan defines them with ``fixed.x=FALSE``: covariances among variables with no parents are parameters."""
    sample, implied, rows = data.correlation, paths.implied(), data.rows
    size = len(sample)
    moments, identity = size * (size + 1) // 2, np.eye(size)
    ratio = np.linalg.solve(implied, sample)
    df = moments - int(paths.free_slopes.sum() + np.tril(paths.free_noise).sum())
    chi2 = max(rows * (np.trace(ratio) - np.linalg.slogdet(ratio)[1] - size), 0)

    roots = [name for name in graph.nodes if not graph.parents(name)]
    blocks = [data.columns_of(roots), *(data.columns[name] for name in graph.nodes if name not in roots)]
    apart = sum(np.linalg.slogdet(sample[np.ix_(block, block)])[1] for block in blocks)
    null_chi2 = rows * (apart - np.linalg.slogdet(sample)[1])
    null_df = moments - sum(len(block) * (len(block) + 1) // 2 for block in blocks)

    excess = max(chi2 - df, 0) if df else 0
    gfi = 1 - np.trace((ratio - identity) @ (ratio - identity)) / np.trace(ratio @ ratio)
    indices = {
        "cfi": 1 - excess / max(null_chi2 - null_df, excess) if excess else 1,
        "tli": (null_chi2 / null_df - chi2 / df) / (null_chi2 / null_df - 1) if df else 1,
        "gfi": gfi,
        "agfi": 1 - moments / df * (1 - gfi) if df else 1,
        "rmsea": math.sqrt(excess / df / rows) if df else 0,
        "srmr": math.sqrt((np.tril(sample - implied) ** 2).sum() / moments),
    }
    return {"chi2": float(chi2), "df": df} | {name: float(value) for name, value in indices.items()}


def independencies(graph: CausalGraph, data: Observations) -> pd.DataFrame:
    """Test each pair that the graph separates, given their parents where those suffice. Strongest first."""
    place = {name: index for index, name in enumerate(data.columns)}
    test = Independence(data.correlation, data.rows, list(data.columns.values()))
    arrows = graph.arrows()
    arrows.add_edges_from((pair, name) for pair in graph.hidden for name in pair)
    joined = set(map(frozenset, graph.edges + graph.hidden))
    parents = {name: set(graph.parents(name)) for name in graph.nodes}
    rows = []
    for one, other in combinations(graph.order(), 2):
        if frozenset((one, other)) in joined:
            continue
        given = parents[one] | parents[other]
        if graph.hidden and not nx.is_d_separator(arrows, one, other, given):
            given = nx.find_minimal_d_separator(arrows, one, other, restricted=set(graph.nodes))
        if given is not None:
            question = place[one], place[other], tuple(sorted(place[name] for name in given))
            rows.append((one, other, tuple(sorted(given)), test.strength(*question), test.p_value(*question)))
    table = pd.DataFrame(rows, columns=["one", "other", "given", "correlation", "p_value"])
    table = table.astype({"correlation": float, "p_value": float}).sort_values("p_value")
    holm = (table["p_value"] * np.arange(len(table), 0, -1)).cummax()
    return table.assign(rejected=holm < FALSE_ALARM).sort_values(
        ["rejected", "correlation"], key=abs, ascending=False, ignore_index=True
    )
