from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

import causalprism_dash as cp
from benchmarks.graph_worlds import linear_world


def illness(dose=None, rows=60_000):
    """A dose causes a yes/no, which causes another. The noises stay the same whatever the dose."""
    rng = np.random.default_rng(0)
    natural, first, second = rng.normal(size=rows), rng.random(rows), rng.random(rows)
    dose = natural if dose is None else np.full(rows, dose)
    inflamed = first < expit(1.5 * dose - 0.5)
    return pd.DataFrame({"dose": dose, "inflamed": inflamed, "ill": second < expit(4 * inflamed + 0.3 * dose - 3)})


@pytest.fixture(scope="module")
def risks():
    return cp.fit_model(cp.CausalGraph([("dose", "inflamed"), ("inflamed", "ill"), ("dose", "ill")]), illness(), "ill")


def fitted(world):
    return cp.fit_model(cp.CausalGraph(world.edges, nodes=world.names), world.table(), world.names[-1])


def test_no_change_returns_the_row_and_only_descendants_move(health):
    row = health.table.iloc[4]
    same, changed = health.what_if(row), health.what_if(row, {"bmi": 40})
    assert same.to_dict() == row.replace({"yes": 1.0, "no": 0.0}).to_dict()
    assert set(same.index[same != changed]) - {"on_medication"} == {"bmi", "blood_pressure", "glucose"}


@settings(max_examples=10)
@given(st.integers(0, 999))
def test_counterfactuals_equal_the_truth_at_any_scale(seed):
    world = linear_world(seed, 6, 20_000, spread=6)
    change = {world.names[1]: 2 * world.scales[1]}
    model, truth = fitted(world), world.table(**change).head(20)
    found = model.what_if(model.table.head(20), change)
    assert ((found - truth) / world.scales).abs().max(axis=None) < 0.15
    assert np.allclose(model.what_if(model.table.iloc[7], change), found.iloc[7], atol=0)


def test_intervals_cover_the_true_effect_on_a_row_and_on_everyone():
    held = []
    for seed in range(60):
        world = linear_world(seed, 4, 200, degree=3)
        model, outcome, change = fitted(world), world.names[-1], {world.names[0]: 2.0}
        moves = world.table(**change)[outcome] - model.table[outcome]
        row, everyone = model.effect(change, model.table.iloc[0]), model.effect(change)
        per_unit = moves[0] / (2 - model.table.iloc[0, 0])
        held.append([row.low < moves[0] < row.high, everyone.low < 2 * per_unit < everyone.high])
        assert everyone.high - everyone.low < 1.5
    assert np.mean(held, axis=0).min() >= 0.88


def test_a_value_that_a_profile_lacks_is_predicted(health):
    means = health.table.groupby("job")["sleep_hours"].mean()
    model = cp.fit_model(cp.CausalGraph([("job", "sleep_hours")]), health.table, "sleep_hours")
    assert model.what_if({"job": "shifts"})["sleep_hours"] == pytest.approx(means["shifts"])
    lacking = {"job": "shifts", "sleep_hours": np.nan}
    assert model.what_if(lacking, {"job": "desk"})["sleep_hours"] == pytest.approx(means["desk"])
    assert health.what_if({})["glucose"] == pytest.approx(health.table["glucose"].mean())


def test_a_change_may_depend_on_the_present_value(health):
    slope = health.total_effects.set_index("cause").loc["bmi"]
    found = health.effect({"bmi": lambda bmi: bmi - 2})
    assert [found.value, found.low] == pytest.approx([-2 * slope["total"], -2 * slope["high"]])


def test_a_yes_no_is_a_probability_given_what_was_observed(risks):
    seen, truth = illness(), illness(dose=1.0)
    found = risks.what_if(seen, {"dose": 1.0})
    groups = [seen["inflamed"], seen["ill"], seen["dose"] > 1]
    gaps = (found - truth).groupby(groups).mean()[seen.groupby(groups).size() > 1000]
    assert gaps.abs().max(axis=None) < 0.02
    everyone = risks.effect({"dose": 1.0})
    assert everyone.value == pytest.approx(truth["ill"].mean() - seen["ill"].mean(), abs=0.006)
    assert risks.what_if({"dose": 1.0})["ill"] == pytest.approx(truth["ill"].mean(), abs=0.01)
    assert risks.what_if({"dose": 0.2, "ill": True})["ill"] == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"BMI": 1}, 'no variable "BMI"'),
        ({"bmi": "heavy"}, "finite number"),
        ({"bmi": None}, "no value"),
        ({"job": "pilot"}, 'no level "pilot"'),
        ({"smoker": 3}, "yes, no or a probability"),
        ([("bmi", 1)], "as a dict"),
    ],
)
def test_bad_changes_are_refused(health, changes, message):
    with pytest.raises(cp.CausalPrismError, match=message):
        health.what_if(health.table.iloc[0], changes)


def test_a_misspelt_name_in_a_profile_is_refused_and_another_column_is_not(health):
    with pytest.raises(cp.CausalPrismError, match=r'no variable "BMI"\. Did you mean "bmi"'):
        health.what_if({"age": 50, "BMI": 40})
    assert health.what_if({"age": 50, "ticket": 7}).equals(health.what_if({"age": 50}))


@settings(max_examples=12)
@given(st.integers(0, 999), st.floats(-5, 5))
def test_reach_uses_no_more_changes_than_any_plan_needs(seed, move):
    world = linear_world(seed, 5, 300, degree=3, spread=3)
    model, outcome = fitted(world), world.names[-1]
    row, causes = model.table.iloc[0], world.names[:-1]
    target = row[outcome] + move * world.scales[-1]
    bounds = {name: (row[name] - scale, row[name] + scale) for name, scale in zip(causes, world.scales, strict=False)}

    def furthest(names):
        stay = {name: row[name] for name in names}
        return sum(abs(model.what_if(row, stay | {name: bounds[name][1]})[outcome] - row[outcome]) for name in names)

    needed = abs(target - row[outcome]) - 1e-6 * world.scales[-1]
    sizes = (size for size in range(5) for names in combinations(causes, size) if furthest(names) >= needed)
    if (fewest := next(sizes, None)) is None:
        with pytest.raises(cp.CausalPrismError, match="No change takes"):
            model.reach(row, target, bounds=bounds)
        return
    plan = model.reach(row, target, bounds=bounds)
    assert len(plan) == fewest
    assert model.what_if(row, plan)[outcome] == pytest.approx(target, abs=1e-5 * world.scales[-1])
    assert all(bounds[name][0] <= value <= bounds[name][1] for name, value in plan.items())


def test_reach_takes_the_smallest_change_and_honours_locks(health):
    row = health.table.iloc[0]
    target = row["glucose"] - 3
    assert list(health.reach(row, target, locked="age")) == ["bmi"]
    assert list(health.reach(row, target, locked=["age", "bmi"])) == ["exercise_hours"]
    assert list(health.reach(row, target, may_change=["sleep_hours", "smoker"])) == ["sleep_hours"]
    assert health.reach(row, row["glucose"]) == {}
    with pytest.raises(cp.CausalPrismError, match=r'"bmi" within bounds gets no nearer than'):
        health.reach(row, 5, may_change=["bmi"])
    with pytest.raises(cp.CausalPrismError, match="No cause"):
        health.reach(row, 5, may_change=["blood_pressure"])


def test_reach_switches_levels_and_builds_on_changes_in_force(health):
    profile = {"family_history": "yes", "job": "shifts"}
    now = health.what_if(profile)["glucose"]
    assert health.reach(profile, now - 4, may_change=["job"]) == {"job": "manual"}
    plan = health.reach(profile, now - 1, changes={"bmi": 35}, locked=["bmi"])
    assert health.what_if(profile, {"bmi": 35} | plan)["glucose"] <= now - 1 + 1e-5


def test_reach_prefers_a_realistic_profile():
    a, twin, b, rest = np.random.default_rng(0).normal(size=(4, 2000))
    table = pd.DataFrame({"a": a, "twin": a + 0.1 * twin, "b": b, "y": 1.2 * a + b + 0.1 * rest})
    model = cp.fit_model(cp.CausalGraph([("a", "y"), ("b", "y")], nodes=table), table, "y")
    assert list(model.reach({"a": 0, "twin": 0, "b": 0}, 1.2)) == ["b"]


def test_reach_finds_a_risk(risks):
    plan = risks.reach({"dose": 2.0}, 0.3)
    assert risks.what_if({"dose": 2.0}, plan)["ill"] == pytest.approx(0.3)
    with pytest.raises(cp.CausalPrismError, match="probability from 0 to 1"):
        risks.reach({"dose": 2.0}, 30)


def test_realism_is_a_share_and_calls_outliers_rare(health):
    shares = [health.realism(row) for _, row in health.table.head(200).iterrows()]
    assert np.quantile(shares, [0.25, 0.5, 0.75]) == pytest.approx([0.25, 0.5, 0.75], abs=0.1)
    assert health.realism(health.table.iloc[0], {"bmi": 500}) == 0
    assert health.realism({"age": 1e200}) == 0
    assert health.realism({"bmi": 20, "glucose": 135}) < 0.01 < 0.5 < health.realism({"job": "desk"})


def test_a_difference_is_split_exactly(health, risks):
    for model, second in ((health, 1), (risks, 6)):
        one, other = model.table.iloc[0].drop("ill", errors="ignore"), model.table.iloc[second]
        gap = model.what_if(other)[model.outcome] - model.what_if(one)[model.outcome]
        assert model.compare(one, other).sum() == pytest.approx(gap, abs=1e-12)
        assert np.allclose(model.compare(other, one), -model.compare(one, other))


def test_a_change_gets_the_whole_credit_and_a_blocked_one_gets_none(health):
    row = health.table.iloc[0]
    parts = health.compare(row, row, other_changes={"exercise_hours": 9})
    assert parts[parts != 0].to_dict() == pytest.approx(
        {"exercise_hours": health.effect({"exercise_hours": 9}, row).value}
    )
    assert health.compare(row, row, other_changes={"sleep_hours": 4, "bmi": 22})["sleep_hours"] == 0
