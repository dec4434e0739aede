"""Each check against a reference or a known truth."""

import numpy as np
import pandas as pd
import pytest

import causalprism_dash as cp
from benchmarks import evidence as simulations
from benchmarks import worlds
from causalprism_dash.effects.estimate import Ratio
from causalprism_dash.effects.evidence.sensitivity import e_values


@pytest.fixture(scope="module")
def world():
    return worlds.simulate("box", rows=4_000, columns=10)


@pytest.fixture(scope="module")
def found(world):
    table = world.table.assign(cost=world.table["t"] * (2 + (world.table["site"] == "north")))
    return cp.Study(table, "t", "y", exclude="cost").mine()


def doubleml(study, rows=slice(None), score="ATE"):
    from doubleml import DoubleMLData, DoubleMLIRM
    from doubleml.utils import DMLDummyClassifier, DMLDummyRegressor

    scores = study.scores
    data = DoubleMLData(study.table[["t", "y", "x0"]][rows], "y", "t")
    given = {"ml_g0": scores.fitted_control, "ml_g1": scores.fitted_treated, "ml_m": scores.propensity}
    model = DoubleMLIRM(data, DMLDummyRegressor(), DMLDummyClassifier(), score=score)
    return model.fit(external_predictions={"t": {name: values[rows, None] for name, values in given.items()}})


@pytest.mark.parametrize("rule", ["everyone", "x1 > 0"])
def test_estimates_errors_and_bounds_equal_doubleml(found, rule):
    evidence = found.study.evidence(rule)
    model = doubleml(found.study, found.study.covered(rule))
    theirs, ours = (
        model.sensitivity_analysis(cf_y=0.1, cf_d=0.05).sensitivity_params,
        evidence.sensitivity.bounds(0.1, 0.05),
    )
    close = {"abs": 1e-6}
    assert (evidence.estimate.value, evidence.estimate.se) == pytest.approx((model.coef[0], model.se[0]), **close)
    assert (ours.lower, ours.upper) == pytest.approx(
        (theirs["theta"]["lower"][0], theirs["theta"]["upper"][0]), **close
    )
    assert evidence.sensitivity.robustness_value == pytest.approx(theirs["rv"][0], abs=2e-5)
    # DoubleML scales its score by -1, which gives each bound the other's standard error.
    margins = np.array([ours.lower - ours.low, ours.high - ours.upper]) / 1.6448536269514722
    assert margins == pytest.approx([theirs["se"]["upper"][0], theirs["se"]["lower"][0]], **close)


def test_the_effect_on_the_treated_equals_doubleml(found):
    ours, model = found.study.effect(target="treated"), doubleml(found.study, score="ATTE")
    assert (ours.value, ours.se) == pytest.approx((model.coef[0], model.se[0]), abs=1e-6)


def test_bounds_at_the_true_strength_hold_the_truth():
    runs = pd.DataFrame([simulations.hidden_confounder(seed, rows=1_500) for seed in range(20)])
    assert runs["limits hold"].mean() >= 0.9
    assert runs["plain interval holds"].mean() < 0.2


def test_a_covariates_strength_is_what_hiding_it_would_cost():
    table, strengths = simulations.confounded(seed=0, rows=20_000)
    measured = cp.Study(table, "t", "y").covariate_strengths.set_index("covariate").loc["hidden"]
    assert measured.tolist() == pytest.approx(strengths, rel=0.2)


def test_e_values_equal_the_published_example():
    assert e_values(Ratio(3.9, 1.8, 8.7)) == pytest.approx((7.26, 3.0), abs=0.01)
    assert e_values(Ratio(1 / 3.9, 1 / 8.7, 1.1)) == pytest.approx((7.26, 1), abs=0.01)


def test_placebo_and_heterogeneity_tests_keep_their_level():
    rates = pd.DataFrame([simulations.null_run(seed) for seed in range(60)]).mean()
    assert (rates <= 0.12).all()


def test_they_also_find_what_is_there(found):
    evidence = found.evidence(found.rules[0])
    assert evidence.placebo.p_value == 1 / 200
    assert evidence.heterogeneity.p_value < 1e-4
    assert evidence.heterogeneity.slope == pytest.approx(1, abs=3 * evidence.heterogeneity.se)
    assert found.study.evidence().heterogeneity == evidence.heterogeneity


def test_the_placebo_shows_models_that_miss_the_confounding():
    from sklearn.dummy import DummyRegressor

    world = worlds.simulate("bent", rows=4_000, columns=8)
    timid = 0.5 + (world.propensity - 0.5) / 5
    evidence = cp.Study(world.table, "t", "y", propensity=timid, outcome_learner=DummyRegressor()).evidence()
    assert evidence.placebo.finds_an_effect
    assert evidence.grade == "doubtful"


def test_support_and_agreement_use_the_rules_held_out_rows(found, world):
    rule = found.rules[0]
    evidence, rows = found.evidence(rule), rule.covers(world.table) & found.held_out
    treated, scores = rows & (world.table["t"] == 1).to_numpy(), found.study.scores
    weights = 1 / scores.propensity[treated]
    assert evidence.estimate == found.effect(rule)
    assert evidence.support.effective_treated == pytest.approx(weights.sum() ** 2 / (weights**2).sum())
    kept = scores.values[rows][
        np.argsort(np.abs(scores.values[rows] - evidence.estimate.value))[: -evidence.support.influential]
    ]
    assert evidence.support.without_influential == pytest.approx(kept.mean())
    effects = evidence.agreement.table.set_index("method")["effect"]
    assert effects["naive"] == pytest.approx(world.table[rows].groupby("t")["y"].mean().diff()[1])
    assert effects["matching"] == found.match(rule).estimate.value
    assert effects["doubly robust"] == pytest.approx(evidence.estimate.value)


def test_simpsons_paradox_is_named_with_its_covariate():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"age": rng.normal(size=3_000), "stone": rng.choice(["small", "large"], 3_000)})
    large = table["stone"] == "large"
    table["surgery"] = rng.random(3_000) < 0.2 + 0.6 * large
    table["cured"] = rng.random(3_000) < 0.8 - 0.45 * large + 0.1 * table["surgery"]
    evidence = cp.Study(table, "surgery", "cured").evidence()
    assert evidence.agreement.simpson == "stone"
    assert "Simpson's paradox" in evidence.verdict
    assert evidence.e_values[0] > evidence.e_values[1] > 1


def test_a_negative_control_shows_hidden_confounding():
    table, _ = simulations.confounded(seed=0, rows=4_000)
    table["earlier"] = table["hidden"] + np.random.default_rng(1).normal(size=4_000)
    blind = cp.Study(table, "t", "y", exclude="hidden").evidence(negative_control="earlier")
    seeing = cp.Study(table, "t", "y").evidence(negative_control="earlier")
    assert blind.negative_control.low > 0
    assert "negative control" in blind.verdict
    assert seeing.negative_control.low < 0 < seeing.negative_control.high


def test_true_conditions_contribute_and_true_rules_are_stable(found):
    true = found.evidence(next(rule for rule in found.rules if rule.length == 3))
    assert (true.conditions["low"] > 0).all()
    assert true.stability(4).share >= 0.75
    idle = found.evidence(true.rule & 'plan != "full"').conditions.iloc[-1]
    assert idle["low"] < 0 < idle["high"]
    noise = cp.Study(worlds.simulate("same", rows=2_000, columns=20).table, "t", "y").mine()
    assert noise.evidence(noise.rules[0]).stability(4).share <= 0.25


def test_the_verdict_is_careful(found):
    assert found.evidence(found.rules[0]).grade == "holds up"
    edited = found.evidence(found.rules[0] & "x7 > -2")
    assert (edited.grade, edited.checks["passed"][0]) == ("doubtful", False)
    text = repr(found.evidence(found.rules[0]))
    assert "no hidden confounder" in text
    assert "no interference" in text
    assert "prove" not in text


def test_other_outcomes_use_the_same_rules_and_rows(found):
    costs = found.on_outcomes("cost", ['site == "north"', 'site == "south"'])
    assert costs["effect"].tolist() == pytest.approx([3, 2], abs=0.02)
    assert found.on_outcomes("cost")["rows_estimated"].tolist() == found.table["rows_estimated"].tolist()
    with pytest.raises(cp.CausalPrismError, match='"x0" is a covariate'):
        found.on_outcomes("x0")


def test_new_data_show_an_effect_that_has_gone(found, world):
    rng = np.random.default_rng(5)
    later = world.table.assign(y=world.table["y"] - world.table["t"] * world.effects + rng.normal(size=4_000))
    evaluated = found.evaluate(later)
    assert evaluated["effect_before"].tolist() == found.table["effect"].tolist()
    assert evaluated["rows_estimated"].tolist() == evaluated["rows"].tolist()
    assert evaluated["low"][0] < 0 < evaluated["high"][0] < evaluated["low_before"][0]
    with pytest.raises(cp.CausalPrismError, match='no column "x3"'):
        found.evaluate(later.drop(columns="x3"))


def test_outcomes_fitted_side_by_side_equal_those_fitted_alone():
    table = worlds.simulate(rows=1_500, columns=8).table
    table = table.assign(cost=table["t"] + table["x0"] ** 2 + table["y"] / 9, sick=table["y"] > 1)
    together, alone = (cp.Study(table, "t", "y", exclude=["cost", "sick"]).mine() for _ in range(2))
    one_by_one = pd.concat([alone.on_outcomes("cost"), alone.on_outcomes("sick")], ignore_index=True)
    pd.testing.assert_frame_equal(together.on_outcomes(["cost", "sick"]), one_by_one)
