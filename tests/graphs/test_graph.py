import json
import re
import subprocess
import sys
from itertools import combinations, product

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import causalprism_dash as cp

CLASSIC = [("z", "t"), ("z", "y"), ("t", "m"), ("m", "y"), ("t", "c"), ("y", "c"), ("i", "t"), ("p", "y")]
AWKWARD_NAMES = ["Annual Income", "a~b", "x.1", "2nd", "年龄", "<b>x</b>", 'say "hi"', "back\\slash", "a->b", "dag"]


@st.composite
def graphs(draw, kinds=("", "", "->", "->", "->", "--", "<->")):
    names = draw(st.permutations("abcdty"))
    drawn = {pair: draw(st.sampled_from(kinds)) for pair in combinations(names, 2)}
    edges = {kind: [pair for pair in drawn if drawn[pair] == kind] for kind in ("->", "--", "<->")}
    return cp.CausalGraph(edges["->"], undirected=edges["--"][:4], hidden=edges["<->"][:2], nodes=names)


def is_valid(dag, adjusted):
    """The back-door criterion, by networkx."""
    cut = dag.copy()
    cut.remove_edges_from(list(dag.out_edges("t")))
    return not set(adjusted) & nx.descendants(dag, "t") and nx.is_d_separator(cut, {"t"}, {"y"}, set(adjusted))


def every_dag(graph):
    for choice in product(*[(edge, edge[::-1]) for edge in graph.undirected]):
        dag = graph.arrows()
        dag.add_edges_from([*choice, ("t", "y"), *((pair, name) for pair in graph.hidden for name in pair)])
        if nx.is_directed_acyclic_graph(dag):
            yield dag


def test_mediators_and_colliders_stay_out_and_harmless_columns_join():
    graph = cp.CausalGraph(CLASSIC)
    assert graph.adjustment_set("t", "y") == {"z"}
    assert graph.safe_covariates("t", "y", ["p", "c", "unknown", "z", "m", "i"]) == ["p", "z", "i"]


def test_an_early_collider_joins_only_with_a_column_that_closes_its_path():
    graph = cp.CausalGraph([("a", "t"), ("a", "c"), ("b", "c"), ("b", "y"), ("t", "y")])
    assert graph.safe_covariates("t", "y", ["c"]) == []
    assert graph.safe_covariates("t", "y", ["c", "b"]) == ["c", "b"]


def test_an_effect_of_the_outcome_stays_out_even_where_the_graph_shows_no_effect():
    assert cp.CausalGraph([("z", "t"), ("z", "y"), ("y", "later")]).safe_covariates("t", "y", ["z", "later"]) == ["z"]


def test_another_outcome_is_not_adjusted_for_where_an_earlier_column_will_do():
    graph = cp.CausalGraph([("age", "treated"), ("age", "outcome:hours"), ("outcome:hours", "outcome:returned")])
    assert graph.adjustment_set("treated", "outcome:returned") == {"age"}


def test_another_valid_set_is_used_where_a_column_is_lacking():
    graph = cp.CausalGraph([("a", "t"), ("a", "b"), ("b", "y"), ("t", "y")])
    assert graph.adjustment_set("t", "y") == {"b"}
    assert graph.safe_covariates("t", "y", ["a"]) == ["a"]
    with pytest.raises(cp.CausalPrismError, match='adjusted for "b"'):
        graph.safe_covariates("t", "y", [])


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (cp.CausalGraph([("z", "y"), ("t", "y")], undirected=[("t", "z"), ("a", "b")]), 'between "t" and "z". Direct'),
        (cp.CausalGraph([("t", "y")], hidden=[("t", "y")]), "t ↔ y"),
        (cp.CausalGraph([("y", "t")]), "causes the treatment"),
        (cp.CausalGraph([("t", "x")]), 'no variable "y"'),
    ],
)
def test_no_valid_set_is_an_error_that_names_the_cause(graph, message):
    with pytest.raises(cp.CausalPrismError, match=message):
        graph.adjustment_set("t", "y")


def test_an_undirected_outcome_edge_is_asked_about():
    with pytest.raises(cp.CausalPrismError, match='between "t" and "y"'):
        cp.CausalGraph(undirected=[("t", "y")]).adjustment_set("t", "y")


def test_an_undirected_edge_that_changes_nothing_is_no_obstacle():
    graph = cp.CausalGraph([*CLASSIC, ("w", "t"), ("w", "y")], undirected=[("w", "z"), ("t", "leaf")])
    assert graph.adjustment_set("t", "y") == {"w", "z"}
    assert graph.safe_covariates("t", "y", ["leaf", "w", "z"]) == ["w", "z"]


@settings(max_examples=150)
@given(graphs())
def test_sets_are_valid_in_every_orientation_and_found_whenever_one_exists(graph):
    dags = list(every_dag(graph))
    try:
        sets = graph.adjustment_set("t", "y"), graph.safe_covariates("t", "y", list("abcd"))
    except cp.CausalPrismError:
        if dags and not graph.undirected:
            assert not any(is_valid(dags[0], some) for size in range(5) for some in combinations("abcd", size))
        return
    assert all(is_valid(dag, adjusted) for dag in dags for adjusted in sets)
    if not graph.undirected:
        assert not any(is_valid(dags[0], sets[0] - {name}) for name in sets[0])
        assert not any(is_valid(dags[0], [*sets[1], name]) for name in set("abcd") - set(sets[1]))


@given(graphs())
def test_graphs_survive_every_format(graph):
    assert cp.CausalGraph.from_dagitty(graph.to_dagitty()) == graph
    assert cp.CausalGraph.from_networkx(graph.to_networkx()) == graph
    assert cp.CausalGraph.restore(json.loads(json.dumps(graph.state()))) == graph


@given(graphs())
def test_directing_the_rest_keeps_every_edge(graph):
    directed = graph.direct_rest("y")
    assert not directed.undirected
    assert set(graph.edges) <= set(directed.edges)
    assert set(map(frozenset, directed.edges)) == set(map(frozenset, graph.edges + graph.undirected))


def test_directing_the_rest_points_at_the_outcome_and_invents_no_collider():
    chain = cp.CausalGraph(undirected=[("a", "b"), ("b", "c")])
    assert chain.direct_rest("a").edges == (("b", "a"), ("c", "b"))
    assert len(chain.direct_rest("b").parents("b")) == 1


def test_awkward_names_survive_dagitty():
    graph = cp.CausalGraph([(name, "y") for name in AWKWARD_NAMES])
    assert cp.CausalGraph.from_dagitty(graph.to_dagitty()) == graph


def test_dagitty_as_its_editor_writes_it():
    text = """\ufeffdag {\r\nbb="-3,-0.5,2,1.2"\r\n"Body mass" [exposure,pos="-2.000,1.000"]\r\nU [latent,pos="0,0"]
    alone; age -> {"Body mass" y} ; y <- m <- "Body mass" [pos="1,1"]\nU -> m U -> y age -> U }"""
    graph = cp.CausalGraph.from_dagitty(text)
    assert set(graph.edges) == {("age", "Body mass"), ("age", "y"), ("m", "y"), ("Body mass", "m"), ("age", "m")}
    assert graph.hidden == (("m", "y"),)
    assert graph.nodes == ("Body mass", "age", "alone", "m", "y")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a -> b", "starts with"),
        ("dag { a -> b", "ends too early"),
        ("dag { a @-> b }", '"@"'),
        ("dag { a -> b -> a }", "loop"),
        ("dag " + "{" * 5000, "nests"),
        ("dag { U [latent] U -> {" + " ".join(f"v{number}" for number in range(2000)) + "} }", "limit"),
        ("dag { " + '"\\' * 200_000, "where a name belongs"),
        (None, "text"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_dagitty_is_refused(text, message):
    with pytest.raises(cp.CausalPrismError, match=message):
        cp.CausalGraph.from_dagitty(text)


DAGITTY_PIECES = [
    *'{}[]=;,"\\ \n-<>@abU',
    "->",
    "<-",
    "--",
    "<->",
    "dag",
    "[latent]",
    '"x y"',
    '""',
    "\x00",
    "é",
    "-1.5",
]


@settings(max_examples=600)
@given(
    st.one_of(
        st.text(),
        st.lists(st.sampled_from(DAGITTY_PIECES), max_size=25).map(lambda pieces: "dag {" + " ".join(pieces) + "}"),
        st.tuples(graphs(), st.integers(0, 90), st.integers(0, 4), st.sampled_from(DAGITTY_PIECES)).map(
            lambda drawn: (text := drawn[0].to_dagitty())[: drawn[1]] + drawn[3] + text[drawn[1] + drawn[2] :]
        ),
    )
)
def test_any_text_is_a_graph_that_reads_back_or_our_own_error(text):
    try:
        graph = cp.CausalGraph.from_dagitty(text)
    except cp.CausalPrismError:
        return
    assert cp.CausalGraph.from_dagitty(graph.to_dagitty()) == graph


def statements(inner):
    chain = st.lists(st.tuples(st.sampled_from(["->", "->", "<-", "<->", "--"]), inner).map("".join), max_size=2)
    one = st.tuples(inner, chain.map("".join), st.sampled_from(["", "", "[latent]", '[pos="1,2"]'])).map("".join)
    return st.lists(one, max_size=5).map(lambda parts: "{" + ";".join(parts) + "}")


@settings(max_examples=200)
@given(statements(st.recursive(st.sampled_from([*"abcdefgh", '"x y"', "p-q"]), statements, max_leaves=3)))
def test_well_formed_dagitty_is_refused_only_for_what_it_means(body):
    try:
        graph = cp.CausalGraph.from_dagitty(f"dag {body}")
    except cp.CausalPrismError as error:
        assert re.search("loop|cause itself|undirected", str(error))  # noqa: PT017
    else:
        assert set(graph.nodes) <= {*"abcdefgh", "x y", "p-q"}
        assert cp.CausalGraph.from_dagitty(graph.to_dagitty()) == graph


def test_a_loop_is_found_behind_a_long_chain_and_a_long_one_is_cut_short():
    chain = [(f"v{number:04}", f"v{number - 1:04}") for number in range(1, 6000)]
    with pytest.raises(cp.CausalPrismError, match="loop: y → z → y"):
        cp.CausalGraph([*chain, ("y", "z"), ("z", "y")])
    with pytest.raises(cp.CausalPrismError, match="v5981 → … → v0000"):
        cp.CausalGraph([*chain, ("v0000", "v5999")])


def test_a_loop_is_shown():
    with pytest.raises(cp.CausalPrismError, match="a → b → c → a"):
        cp.CausalGraph([("a", "b"), ("b", "c")]).direct("c", "a")


def test_one_pair_in_place_of_a_list_is_refused():
    with pytest.raises(cp.CausalPrismError, match="list of pairs"):
        cp.CausalGraph(("ab", "cd"))


def test_the_graph_imports_no_heavy_library():
    code = "import sys, causalprism_dash.graphs.graph; assert not {'semopy', 'causallearn', 'sklearn'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", code], check=True)
