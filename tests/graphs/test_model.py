import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

import causalprism_dash as cp
from benchmarks.graph_worlds import linear_world


def slopes(model, effect):
    return model.coefficients[model.coefficients["effect"] == effect].set_index("cause")


def instrumented(seed=0, rows=4000):
    z, hidden, *rest = np.random.default_rng(seed).normal(size=(5, rows))
    t = z + hidden + rest[0]
    return pd.DataFrame({"z": z, "t": t, "y": 1000 * (2 * t + 3 * hidden + rest[1]), "echo": t + rest[2]})


@settings(max_examples=15)
@given(st.integers(0, 999))
def test_coefficients_equal_least_squares_at_any_scale(seed):
    world = linear_world(seed, 6, 300, spread=6)
    table = world.table()
    model = cp.fit_model(cp.CausalGraph(world.edges, nodes=world.names), table, world.names[-1])
    for effect, found in model.coefficients.groupby("effect"):
        causes = table[found["cause"]]
        plain = sm.OLS(table[effect], sm.add_constant(causes / causes.std())).fit(cov_type="HC3")
        assert np.allclose(found["coefficient"] * causes.std().to_numpy(), plain.params[1:], rtol=1e-7, atol=0)
        assert np.allclose(found[["low", "high"]] * causes.std().to_numpy()[:, None], plain.conf_int()[1:], atol=0)
        assert np.allclose(found["standardized"], plain.params[1:] / table[effect].std())


def test_the_linear_fit_is_the_one_that_semopy_finds():
    import semopy

    world = linear_world(2)
    table = world.table().apply(lambda column: (column - column.mean()) / column.std())
    model = cp.fit_model(cp.CausalGraph(world.edges), table, world.names[-1])
    plain = semopy.Model("\n".join(f"{effect} ~ {cause}" for cause, effect in world.edges))
    plain.fit(table)
    both = model.coefficients.merge(plain.inspect(), left_on=["cause", "effect"], right_on=["rval", "lval"])
    assert len(both) == len(world.edges)
    assert np.allclose(both["coefficient"], both["Estimate"], atol=2e-3)
    assert model.fit_indices["chi2"] == pytest.approx(semopy.calc_stats(plain)["chi2"].item(), abs=0.05)


def test_fit_indices_follow_the_textbook():
    world = linear_world(4, 7, 500)
    table, edges = world.table(), world.edges[2:]
    graph = cp.CausalGraph(edges, nodes=world.names)
    table, n, p = table[list(graph.nodes)].apply(lambda column: column / column.std(ddof=0)), 500, 7
    sample, roots = table.cov(ddof=0), [name for name in graph.nodes if not graph.parents(name)]
    weights, noise, null = sample * 0, sample * 0, sample * np.eye(p)
    noise.loc[roots, roots] = null.loc[roots, roots] = sample.loc[roots, roots]
    for name in set(graph.nodes) - set(roots):
        fit = sm.OLS(table[name], sm.add_constant(table[list(graph.parents(name))])).fit()
        weights.loc[name, fit.params.index[1:]], noise.loc[name, name] = fit.params[1:], fit.ssr / n
    reach = np.linalg.inv(np.eye(p) - weights)
    implied = reach @ noise.to_numpy() @ reach.T
    ratio, null_ratio = np.linalg.solve(implied, sample), np.linalg.solve(null, sample)
    chi2, chi0 = (n * (np.trace(w) - np.log(np.linalg.det(w)) - p) for w in (ratio, null_ratio))
    df0 = (p * (p - 1) - len(roots) * (len(roots) - 1)) / 2
    df = df0 - len(edges)
    gfi = 1 - np.trace(np.linalg.matrix_power(ratio - np.eye(p), 2)) / np.trace(ratio @ ratio)
    assert cp.fit_model(graph, table, world.names[-1]).fit_indices == pytest.approx(
        {
            "chi2": chi2,
            "df": df,
            "cfi": 1 - (chi2 - df) / (chi0 - df0),
            "tli": (chi0 / df0 - chi2 / df) / (chi0 / df0 - 1),
            "gfi": gfi,
            "agfi": 1 - p * (p + 1) / (2 * df) * (1 - gfi),
            "rmsea": np.sqrt((chi2 / df - 1) / n),
            "srmr": np.sqrt(np.mean((sample.to_numpy() - implied)[np.tril_indices(p)] ** 2)),
        }
    )


def test_a_saturated_and_an_empty_graph_have_finite_indices():
    table = instrumented()
    full = cp.fit_model(cp.CausalGraph([("t", "y")]), table, "y")
    empty = cp.fit_model(cp.CausalGraph(nodes=["t", "y"]), table, "y")
    for model in (full, empty):
        assert [model.fit_indices[name] for name in ("df", "cfi", "rmsea")] == [0, 1, 0]
    assert empty.coefficients.empty
    assert empty.total_effects.empty
    assert empty.accuracy["r2"][0] == pytest.approx(0, abs=0.01)
    assert "No edge leads" in empty.notes[0]


def test_a_hidden_cause_gives_the_instrumental_estimate():
    table = instrumented()
    graph = cp.CausalGraph([("z", "t"), ("t", "y"), ("t", "echo")], hidden=[("t", "y")])
    model = cp.fit_model(graph, table, "y")
    found, covariance = slopes(model, "y").loc["t"], table.cov()
    estimate = covariance["z"]["y"] / covariance["z"]["t"]
    se = (table["y"] - estimate * table["t"]).std() * table["z"].std() / covariance["z"]["t"] / np.sqrt(len(table))
    assert found["coefficient"] == pytest.approx(estimate, rel=1e-4)
    assert found["high"] - found["low"] == pytest.approx(2 * 1.96 * se, rel=0.01)
    assert found["low"] < 2000 < found["high"]
    assert model.total_effects.set_index("cause").loc["t", "low"] == pytest.approx(found["low"], rel=0.01)
    assert model.fit_indices["df"] == 2
    assert not model.independencies["rejected"].any()
    assert 0 < model.accuracy["r2"][0] < model.accuracy["r2"][1]


def test_a_hidden_cause_may_touch_a_yes_no_or_a_variable_with_no_edge():
    table = instrumented(rows=20_000).assign(y=lambda table: table["y"] > 0, lone=lambda table: np.sin(table.index))
    graph = cp.CausalGraph([("z", "t"), ("t", "y"), ("t", "echo")], hidden=[("t", "y"), ("lone", "y")])
    model = cp.fit_model(graph, table, "y")
    assert slopes(model, "y").loc["t", "coefficient"] == pytest.approx(
        table.cov()["z"]["y"] / table.cov()["z"]["t"], 0.02
    )
    assert "linear in the probability" in model.notes[0]
    assert 0 <= model.what_if({"z": 0}, {"t": 99})["y"] <= 1


def test_an_effect_that_a_hidden_cause_hides_is_refused():
    with pytest.raises(cp.CausalPrismError, match='effect of "t" on "y" from a hidden'):
        cp.fit_model(cp.CausalGraph([("t", "y")], hidden=[("t", "y")]), instrumented(), "y")


def test_column_names_never_reach_the_model_text(capsys):
    names = {"z": "a+b", "t": "x\nCONSTRAINT(print('ran'))", "y": "年龄 ~ <b>"}
    z, t, y = names.values()
    model = cp.fit_model(cp.CausalGraph([(z, t), (t, y)], hidden=[(t, y)]), instrumented().rename(columns=names), y)
    assert slopes(model, y).loc[t, "coefficient"] == pytest.approx(2000, rel=0.1)
    assert not capsys.readouterr().out


def test_a_yes_no_gets_a_logistic_equation(health):
    table = health.table
    plain = sm.Logit(table["on_medication"] == "yes", sm.add_constant(table["blood_pressure"])).fit(disp=False)
    found = slopes(health, "on_medication").loc["blood_pressure"]
    assert found["scale"] == "log-odds"
    expected = [plain.params.iloc[1], *plain.conf_int().iloc[1]]
    assert list(found[["coefficient", "low", "high"]]) == pytest.approx(expected, rel=1e-4)


def test_a_category_is_a_cause_and_an_effect(health):
    forward = cp.fit_model(cp.CausalGraph([("job", "sleep_hours")]), health.table, "sleep_hours")
    job = slopes(forward, "sleep_hours").set_index("cause_level")["coefficient"]
    means = health.table.groupby("job")["sleep_hours"].mean()
    assert job["shifts vs desk"] == pytest.approx(means["shifts"] - means["desk"])
    reverse = cp.fit_model(cp.CausalGraph([("sleep_hours", "job"), ("job", "bmi")]), health.table, "bmi")
    plain = sm.MNLogit(health.table["job"], sm.add_constant(health.table["sleep_hours"])).fit(disp=False)
    assert list(slopes(reverse, "job")["coefficient"]) == pytest.approx(list(plain.params.iloc[1]), rel=1e-3)


def test_a_cause_that_decides_a_yes_no_gives_finite_answers():
    table = instrumented(rows=300).assign(y=lambda table: table["t"] > 0)
    model = cp.fit_model(cp.CausalGraph([("t", "y")]), table, "y")
    assert model.what_if({"t": -2}, {"t": 2})["y"] == pytest.approx(1)
    assert np.isfinite(model.coefficients[["low", "high"]]).all(axis=None)


def test_total_effects_sum_every_path(health):
    totals = health.total_effects.set_index("cause")
    direct, through = slopes(health, "glucose")["coefficient"], slopes(health, "bmi")["coefficient"]
    exercise = totals.loc["exercise_hours"]
    assert exercise["total"] == pytest.approx(direct["exercise_hours"] + through["exercise_hours"] * direct["bmi"])
    assert exercise["low"] < -1.2 - 0.9 * 1.7 < exercise["high"]
    assert "blood_pressure" not in totals.index


def test_a_missing_edge_is_the_independency_that_the_data_reject(health):
    assert not health.independencies["rejected"].any()
    lacking = health.refit(health.graph.remove("smoker", "blood_pressure"))
    worst = lacking.independencies.iloc[0]
    assert (worst["one"], worst["other"], worst["rejected"]) == ("smoker", "blood_pressure", True)
    assert lacking.fit_indices["chi2"] > health.fit_indices["chi2"] + 100


def test_held_out_accuracy_shows_what_a_linear_equation_misses():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": (x := rng.normal(size=2000)), "y": x**2, "sick": rng.random(2000) < expit(2 * x)})
    curved = cp.fit_model(cp.CausalGraph([("x", "y")]), table, "y").accuracy.set_index("predictor")
    assert curved["r2"]["causal model"] < 0.05 < 0.9 < curved["r2"]["boosted trees"]
    assert set(curved["rows"]) == {500}
    assert cp.fit_model(cp.CausalGraph([("x", "sick")]), table, "sick").accuracy["auc"][0] == pytest.approx(
        0.86, abs=0.04
    )


def test_missing_values_are_counted():
    table = instrumented()
    table.loc[:99, "t"] = np.nan
    model = cp.fit_model(cp.CausalGraph([("t", "y")]), table, "y")
    assert (model.rows, dict(model.missing)) == (3900, {"t": 100, "y": 0})
    assert '3,900 of 4,000 rows remain, since the others lack a value of "t" (100 missing).' in model.notes


def test_an_undirected_edge_is_assumed_and_said_so():
    model = cp.fit_model(cp.CausalGraph(undirected=[("t", "y")]), instrumented(), "y")
    assert model.assumed == (("t", "y"),)
    assert "assumed" in repr(model)


@pytest.mark.parametrize(
    ("edges", "outcome", "message"),
    [
        ([("age", "job")], "job", "3 levels"),
        ([("age", "BMI")], "age", 'Did you mean "bmi"'),
        ([("age", "bmi")], "glucose", 'no variable "glucose"'),
    ],
)
def test_a_model_that_cannot_be_fitted_is_refused(health, edges, outcome, message):
    with pytest.raises(cp.CausalPrismError, match=message):
        cp.fit_model(cp.CausalGraph(edges), health.table, outcome)


def test_a_model_is_restored_from_json(health):
    again = cp.CausalModel.restore(health.table, json.loads(json.dumps(health.state())))
    pd.testing.assert_frame_equal(again.total_effects, health.total_effects)
