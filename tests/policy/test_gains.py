from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import causalprism_dash as cp
from causalprism_dash.data.examples.emergency import true_effects
from causalprism_dash.figures.policy_summary import summary


def test_held_out_gains_and_spends_cover_the_truth(cases, policy):
    truth, gains = true_effects(cases), policy.gains.set_index("policy")
    chances = {"benefit per cost": policy.treat, "current practice": cases["treated"].to_numpy()}
    chances["random"] = np.full(len(cases), gains["treated"]["random"] / len(cases))
    for name, chance in chances.items():
        assert gains["low"][name] < -truth["returned"] @ chance < gains["high"][name]
        assert gains["spend_low"][name] < truth["hours"] @ chance < gains["spend_high"][name]
    assert gains["lead_low"]["random"] > 0
    assert gains["lead"]["benefit only"] > 0


def test_the_gain_is_the_sum_of_the_chosen_rows_scores(effects):
    study, gains = effects.study, cp.allocate(effects, 1, np.inf).gains.set_index("policy")
    used = study.scores.overlapping
    chosen = effects.held_out[study.sample.positions][used] < 0
    assert gains["gain"].iloc[0] == pytest.approx(-len(study.table) * np.mean(chosen * study.scores.values[used]))
    assert gains["gain"]["random"] == pytest.approx(-len(study.table) * study.effect().value)


def test_predictions_that_flatter_do_not_raise_the_gain(effects):
    peeking = replace(effects, values=effects.study.over_table(effects.study.scores.values, 0))
    flattered, honest = cp.allocate(peeking, 1, 1_000), cp.allocate(effects, 1, 1_000)
    assert flattered.gain > 3 * honest.gain
    pd.testing.assert_frame_equal(flattered.gains, honest.gains)


def test_the_curves_agree_with_the_gains_at_a_budget(policy):
    curves = policy.curves
    budget = curves["budget"][10]
    np.testing.assert_allclose(curves["gain"][curves["budget"] == budget], policy.at(budget).gains["gain"][:3])


def test_cost_as_a_column_and_the_default_budget(cases, effects):
    policy = cp.allocate(effects, "age")
    assert policy.budget == pytest.approx(cases["age"] @ cases["treated"], rel=0.02)
    assert policy.budget - 100 < cases["age"] @ policy.treat <= policy.budget
    with pytest.raises(cp.CausalPrismError, match='cost in "crp" of row P'):
        cp.allocate(effects, "crp", 10)


def test_a_cost_outcome_must_not_be_a_covariate(effects):
    with pytest.raises(cp.CausalPrismError, match=r'exclude=\["heart_rate"\]'):
        effects.on("heart_rate")


def test_bare_benefits_have_no_held_out_gain(effects):
    with pytest.raises(cp.CausalPrismError, match=r"cp.allocate\(effects"):
        _ = cp.allocate(effects.benefit, 1, 10).gains


@pytest.mark.parametrize("budget", [0, 3_000, 15_000, 1e9])
def test_the_rule_list_keeps_the_budget_and_states_its_loss(cases, policy, budget):
    policy = policy.at(budget)
    found = policy.rule_list()
    covered = np.any(
        [np.zeros(len(cases)), *(cp.Rule.parse(text).covers(cases) for text in found.table["rule"])], axis=0
    )
    np.testing.assert_array_equal(covered, found.treat)
    np.testing.assert_array_equal(covered, found.covers(cases))
    assert policy.stakes.cost @ covered <= budget
    assert policy.stakes.benefit @ covered == pytest.approx((1 - found.loss) * policy.gain)
    assert found.loss < 0.3
    assert len(found.rules) <= 4
    assert all(rule.length <= 3 for rule in found.rules)


def test_a_rule_names_few_levels_of_a_column_that_has_many():
    rng = np.random.default_rng(0)
    ward, treated = rng.integers(30, size=3_000), rng.integers(2, size=3_000)
    table = pd.DataFrame({"ward": [f"w{code}" for code in ward], "t": treated})
    table["y"] = treated * (ward - 15) / 5 + rng.normal(size=3_000)
    found = cp.allocate(cp.Study(table, "t", "y").individual_effects(), 1, 1_200).rule_list()
    assert max(str(rule).count('"w') for rule in found.rules) <= 6
    assert found.loss < 0.15


def test_the_listing_holds_the_treated_best_first(policy):
    listing = policy.listing()
    assert len(listing) == policy.treat.sum()
    assert (listing["benefit"] / listing["cost"]).is_monotonic_decreasing
    assert listing["age"].equals(policy.stakes.effects.study.table["age"][listing.index])


def test_a_policy_comes_back_from_the_store(tmp_path, cases, effects, policy):
    from causalprism_dash.workspace.store import Store

    desk = cp.Workspace(tmp_path).desk()
    for kept in (policy, cp.allocate(effects, "age", np.inf), cp.allocate(effects, np.arange(len(cases)), 9e4)):
        restored = Store(desk.path).get(desk.keep(kept))
        pd.testing.assert_frame_equal(restored.table, kept.table)
        pd.testing.assert_frame_equal(restored.gains, kept.gains)


def test_results_show_themselves_in_a_notebook(effects, policy):
    assert effects.check.verdict in effects._repr_html_()
    assert f"treat {policy.treat.sum():,} of" in policy._repr_html_()
    assert "add up to 4" in cp.allocate([4, 1], 1, 1)._repr_html_()


def test_the_summary_holds_no_case_and_its_code_makes_the_policy_again(cases, policy):
    told = summary(policy)
    assert f"treat {policy.treat.sum():,} of {len(cases):,}" in told.lead
    assert "P0" not in "".join(figure.to_json() for figure in told.figures.values())
    names = {"cp": cp, "table": cases}
    exec(told.code, names)
    np.testing.assert_array_equal(names["policy"].treat, policy.treat)
