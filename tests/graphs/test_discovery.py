import threading
from itertools import permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import causalprism_dash as cp
from benchmarks.graph_worlds import linear_world, skeleton_f1
from causalprism_dash.graphs.columns import suggest_columns

each_algorithm = pytest.mark.parametrize("algorithm", ["pc", "ges", "lingam"])


def noise(*names, rows=1500, seed=1):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, len(names))), columns=names)


def chain():
    return noise("x", "y", "z").cumsum(axis=1)


def pairs(graph):
    return set(map(frozenset, graph.edges + graph.undirected))


def library_pairs(marks, names):
    return {frozenset((names[one], names[other])) for one, other in np.argwhere(marks)}


@pytest.mark.parametrize("seed", range(4))
def test_the_skeleton_is_that_of_the_plain_library_search(seed):
    from causallearn.search.ConstraintBased.PC import pc

    table = linear_world(seed, 10, 400).table()
    plain = pc(table.to_numpy(), show_progress=False).G.graph
    assert pairs(cp.discover_graph(table)) == library_pairs(plain, table.columns)


@pytest.mark.parametrize("seed", range(4))
def test_ges_finds_the_graph_of_the_plain_library_search(seed):
    from causallearn.search.ScoreBased.GES import ges

    table = linear_world(seed, 8, 1000).table().sort_index(axis=1)
    tails = ges(table.to_numpy())["G"].graph == -1
    expected = nx.from_pandas_adjacency(pd.DataFrame(tails, table.columns, table.columns), nx.DiGraph)
    assert cp.discover_graph(table, "ges") == cp.CausalGraph.from_networkx(expected)


def test_lingam_directs_edges_by_the_shape_of_the_noise():
    world = linear_world(3, 6, 4000, gaussian=False)
    graph = cp.discover_graph(world.table(), "DirectLiNGAM")
    assert set(world.edges) <= set(graph.edges)
    assert skeleton_f1(graph.edges, world.edges) > 0.9


@each_algorithm
def test_a_collider_is_directed_and_a_gaussian_chain_is_not(algorithm):
    found = cp.discover_graph(chain(), algorithm)
    assert not found.edges
    assert {("x", "y"), ("y", "z")} <= set(found.undirected)
    if algorithm != "lingam":
        collider = noise("a", "b", "c").assign(c=lambda table: table.sum(axis=1))
        assert cp.discover_graph(collider, algorithm).edges == (("a", "c"), ("b", "c"))


@each_algorithm
def test_column_order_and_scale_do_not_matter(algorithm):
    table = linear_world(5, 9, 300).table()
    shuffled = table.sample(frac=1, axis=1, random_state=0) * np.logspace(-4, 4, 9)
    assert cp.discover_graph(table, algorithm) == cp.discover_graph(shuffled, algorithm)


@settings(max_examples=30)
@given(st.integers(0, 99), st.sampled_from(["pc", "pc", "ges", "lingam"]), st.data())
def test_knowledge_always_holds(seed, algorithm, data):
    table = linear_world(seed, 6, 200, degree=3.5).table()
    order = data.draw(st.permutations(list(table)))
    forward = [(early, late) for early, late in permutations(order, 2) if order.index(early) < order.index(late)]
    required = data.draw(st.sets(st.sampled_from(forward), max_size=3))
    forbidden = data.draw(st.sets(st.sampled_from(list(permutations(order, 2))), max_size=8)) - required
    tiers = [order[:2], order[4:]]
    graph = cp.discover_graph(table, algorithm, required=required, forbidden=forbidden, tiers=tiers)
    possible = {*graph.edges, *graph.undirected, *(edge[::-1] for edge in graph.undirected)}
    assert required <= set(graph.edges)
    assert not possible & forbidden
    assert not any(
        (late, early) in possible or late in graph.ancestors(early) for early in tiers[0] for late in tiers[1]
    )


@each_algorithm
def test_a_required_edge_joins_independent_columns(algorithm):
    assert cp.discover_graph(noise("a", "b"), algorithm, required=[("b", "a")]).edges == (("b", "a"),)


def test_forbidding_the_ends_of_a_chain_invents_no_collider():
    graph = cp.discover_graph(chain(), forbidden=[("x", "z"), ("z", "x")])
    assert (graph.edges, graph.undirected) == ((), (("x", "y"), ("y", "z")))


@each_algorithm
def test_a_constant_an_id_and_free_text_get_no_edges(algorithm):
    table = chain().assign(same=7, id=range(1500), comment=[f"note {row}" for row in range(1500)])
    graph = cp.discover_graph(table, algorithm)
    assert graph.nodes == ("x", "y", "z")
    assert all(f'"{name}" is left out' in " ".join(graph.notes) for name in ("same", "id", "comment"))


@pytest.mark.parametrize(
    ("columns", "named"),
    [
        ({"w": lambda table: 0.5 * table["x"]}, '"w", "x" determine'),
        ({"total": lambda table: table["x"] + table["z"]}, '"total", "x", "z" determine'),
        ({name: np.arange(1500) % 3 == level for level, name in enumerate("abc")}, '"a", "b", "c" determine'),
    ],
)
def test_columns_that_determine_one_another_are_named(columns, named):
    table = chain().assign(**columns)
    with pytest.raises(cp.CausalPrismError, match=named):
        cp.discover_graph(table)
    assert len(cp.discover_graph(table, columns=suggest_columns(table)[0]).nodes) == table.shape[1] - 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"required": [("x", "y"), ("y", "z"), ("z", "x")]}, "x → y → z → x"),
        ({"required": [("x", "y")], "forbidden": [("x", "y")]}, "both required and forbidden"),
        ({"required": [("z", "x")], "tiers": ["x", "z"]}, "later tier"),
        ({"forbidden": [("x", "Y")]}, 'Did you mean "y"'),
        ({"seed": -1}, "seed"),
        ({"required": 5}, "list of pairs"),
        ({"algorithm": "magic"}, "algorithm"),
        ({"alpha": 5.0}, "alpha"),
        ({"columns": ["x"]}, "2 to 100"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(cp.CausalPrismError, match=message):
        cp.discover_graph(chain(), **options)


@pytest.mark.parametrize("odd", [lambda x: x * 1e170, lambda x: x * 1e-170, lambda x: x + 1j, lambda x: [[1]] * len(x)])
def test_a_column_that_arithmetic_cannot_take_is_named(odd):
    table = chain().assign(odd=odd(noise("odd", seed=2)["odd"]))
    assert '"odd" is left out' in cp.discover_graph(table).notes[0]
    with pytest.raises(cp.CausalPrismError, match='"odd" cannot be a variable'):
        cp.fit_model(cp.CausalGraph([("odd", "y")]), table, "y")


def test_zeros_that_may_mean_missing_are_noted_and_true_zeros_are_not():
    table = chain().assign(weight=lambda rows: 70 + 9 * rows["x"].abs(), spend=lambda rows: rows["z"].clip(0) ** 2)
    assert cp.discover_graph(table).notes == ()
    table.loc[:9, "weight"] = 0
    assert cp.discover_graph(table).notes[0].startswith('In "weight", 0 lies far below')


def test_columns_seldom_seen_together_are_named_with_the_rows_that_remain():
    table = chain()
    table.loc[:747, "x"] = table.loc[752:, "z"] = np.nan
    with pytest.raises(cp.CausalPrismError, match=r'4 of 1,500 rows remain.*"z" \(748 missing\), "x" \(748'):
        cp.discover_graph(table)


def test_the_bootstrap_tells_firm_edges_from_chance_and_repeats():
    table = chain().assign(apart=noise("apart", seed=2))
    first, again = (cp.discover_graph(table, required=[("x", "y")], alpha=0.5, bootstrap=12) for _ in range(2))
    assert first.stability == again.stability
    assert first.stability["x", "y"] == first.table.query("cause == 'y' and effect == 'z'")["stability"].item() == 1
    assert min(first.stability.values()) < 1


@each_algorithm
def test_progress_rises_and_cancel_stops_the_search(algorithm):
    table, shares, stop = linear_world(0).table(), [], threading.Event()
    cp.discover_graph(table, algorithm, progress=lambda share, _: shares.append(share))
    assert shares == sorted(shares)
    assert (len(set(shares)) > 3, shares[-1]) == (True, 1)
    with pytest.raises(cp.Cancelled):
        cp.discover_graph(table, algorithm, progress=lambda share, _: share > 0 and stop.set(), cancel=stop)


def test_the_example_with_its_categories_is_found_again():
    from causalprism_dash.data.examples.health import EDGES

    graph = cp.discover_graph(cp.example("health"))
    assert skeleton_f1(graph.edges + graph.undirected, EDGES) > 0.9


def test_a_case_table_is_searched_in_order_of_time_and_feeds_a_study():
    before = noise("severity", "age", "rare", "chance", "luck")
    treated = before["severity"] + before.pop("chance") > 0
    cases = before.assign(treated=treated, twice=2 * before["age"], rare=before["rare"].where(before.index < 50))
    cases["outcome:hours"] = 3 * cases["severity"] - 2 * treated + cases.pop("luck")
    graph = cp.discover_graph(cases)
    assert graph.nodes == ("age", "outcome:hours", "severity", "treated")
    assert graph.adjustment_set("treated", "outcome:hours") == {"severity"}
    study = cp.Study(cases, treatment="treated", outcome="outcome:hours", graph=graph)
    assert study.effect().value == pytest.approx(-2, abs=0.3)
