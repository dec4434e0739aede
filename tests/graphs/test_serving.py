import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import causalprism_dash as cp
from causalprism_dash.callbacks import graph_editor, what_if_panel
from causalprism_dash.figures.graphs_summary import summary
from causalprism_dash.workspace import links

NAMES = st.sampled_from(["age", "bmi", "job", "glucose", "values", "changes", "edges", "nodes", "hidden", "stability"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.floats(-1e300, 1e300) | NAMES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=6,
)


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    return cp.Workspace(tmp_path_factory.mktemp("graphs")).desk()


def test_a_guest_gets_rows_only_if_the_author_chose_so(desk, health):
    model = desk.keep(cp.fit_model(health.graph, health.table.assign(secret="private"), "glucose"))
    closed, opened = (graph_editor.publish(desk, model, "Title", "Careful.", rows, []) for rows in (False, True))
    guest = links.follow(desk.path, closed["token"])
    assert what_if_panel.open_model(guest, closed["handle"])["disclaimer"] == "Careful."
    with pytest.raises(cp.CausalPrismError, match="private"):
        what_if_panel.rows(guest, closed["handle"], "table", 0)
    with pytest.raises(cp.CausalPrismError, match="private"):
        what_if_panel.neighbours(guest, closed["handle"], {}, 1)
    for other in (model, opened["handle"]):
        with pytest.raises(cp.CausalPrismError, match="no longer in your workspace"):
            what_if_panel.rows(guest, other, "table", 0)
    top = what_if_panel.rows(links.follow(desk.path, opened["token"]), opened["handle"], "highest", 0)["rows"][0]
    assert top["values"] == health.table.iloc[top["row"] - 1].to_dict()
    assert top["values"]["glucose"] == health.table["glucose"].max()


def test_a_guessed_direction_is_not_published(health):
    with pytest.raises(cp.CausalPrismError, match="no direction"):
        cp.fit_model(cp.CausalGraph(undirected=[("bmi", "glucose")]), health.table, "glucose").publish()


def test_neighbours_are_the_nearest_rows_on_their_principal_components(desk, health):
    from sklearn.decomposition import PCA

    table = health.table[["age", "bmi", "sleep_hours", "glucose"]]
    model = desk.keep(cp.fit_model(cp.CausalGraph([("bmi", "glucose")], nodes=table), table, "glucose"))
    found = what_if_panel.neighbours(desk, model, {"values": table.iloc[0].to_dict()}, 0.02)
    standard = ((table - table.mean()) / table.std(ddof=0)).drop(columns="glucose")
    nearest = ((standard - standard.iloc[0]) ** 2).sum(axis=1).nsmallest(60).index
    assert {row["row"] - 1 for row in found["rows"]} == set(nearest)
    assert np.allclose(np.abs(found["axes"][[0, 1, 3]].T), np.abs(PCA(2).fit(standard.loc[nearest]).components_))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@given(JSON, JSON, JSON)
def test_any_json_gets_an_answer_or_our_own_error(desk, health, one, other, third):
    model, table = desk.keep(health), desk.keep(health.table)
    requests = [
        lambda: what_if_panel.intervals(desk, model, {"values": one, "changes": other}, third),
        lambda: what_if_panel.intervals(desk, model, {"changes": {"bmi": one}}, other),
        lambda: what_if_panel.suggest(desk, model, {"values": {"age": one}}, other, third),
        lambda: what_if_panel.neighbours(desk, model, one, other),
        lambda: what_if_panel.rows(desk, model, "table", one),
        lambda: graph_editor.fit(desk, table, {"edges": one, "nodes": other}, "glucose"),
        lambda: graph_editor.direct_rest(desk, one, other),
        lambda: graph_editor.adjustments(desk, one, other),
        lambda: graph_editor.read_dagitty(desk, table, one),
        lambda: graph_editor.publish(desk, model, one, other, False, third),
    ]
    for request in requests:
        try:
            assert request() is not None
        except cp.CausalPrismError as error:
            assert str(error)  # noqa: PT017


def test_the_summary_tells_the_strongest_cause_and_its_code_makes_the_model_again(health):
    told, names = summary(health), {"cp": cp, "table": health.table}
    assert f"strongest cause is {health.total_effects['cause'][0]}" in told.lead
    assert "job (shifts vs desk)" in set(told.tables["Coefficients"]["cause"])
    assert len(next(iter(told.figures.values())).data) == len(health.graph.edges) + 1
    exec(told.code, names)
    assert names["model"].fit_indices == health.fit_indices
    assert "nothing causes" in summary(health.refit(cp.CausalGraph(nodes=health.graph.nodes))).lead


def test_each_possible_cause_gets_its_adjustment_set_or_the_edge_to_direct(desk):
    graph = cp.CausalGraph([("z", "t"), ("z", "y"), ("t", "y"), ("y", "later")], undirected=[("u", "y")])
    found = {row.pop("cause"): row for row in graph_editor.adjustments(desk, graph.state(), "y")}
    assert 'undirected edge between "u" and "y"' in found.pop("u")["problem"]
    assert found == {"t": {"adjust": ["z"]}, "z": {"adjust": []}}


def test_a_notebook_shows_a_model_and_each_kind_of_edge(health):
    assert "strongest cause" in health._repr_html_()
    graph = cp.CausalGraph([("a", "b")], undirected=[("b", "c")], hidden=[("a", "c")])
    [figure] = graph.figures().values()
    assert [np.count_nonzero(arc.marker.size) for arc in figure.data[:3]] == [1, 0, 2]
    assert "1 undirected" in graph._repr_html_()


def test_the_command_prints_what_python_finds_and_writes_dagitty(health, tmp_path):
    from typer import Typer

    from causalprism_dash.app.commands.graph import command

    app, path = Typer(), tmp_path / "graph.txt"
    app.command()(command)
    options = ["--example", "health", "--first", "age", "--require", "smoker -> glucose", "--output", str(path)]
    printed = json.loads(CliRunner().invoke(app, [*options, "--json"]).stdout)
    graph = cp.discover_graph(health.table, required=[("smoker", "glucose")], tiers=["age", health.table.columns[1:]])
    assert cp.CausalGraph.from_dagitty(path.read_text()) == graph
    assert printed["fit"] == health.refit(graph).fit_indices
    assert "smoker -> glucose" in CliRunner().invoke(app, options).stdout
    assert "cause -> effect" in str(CliRunner().invoke(app, ["--example", "health", "--forbid", "age"]).exception)
