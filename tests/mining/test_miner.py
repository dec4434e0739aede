"""What the miner finds, and that it never overstates it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import causalprism_dash as cp
from benchmarks import fronts, worlds
from benchmarks.subgroups import judge
from causalprism_dash.effects.scores import Scores


@pytest.fixture(scope="module")
def world():
    return worlds.simulate("box", rows=4_000, columns=12)


@pytest.fixture(scope="module")
def study(world):
    return cp.Study(world.table.assign(cost=np.exp(world.table["x0"])), "t", "y", exclude="cost")


@pytest.fixture(scope="module")
def found(study):
    return study.mine()


@pytest.mark.parametrize(
    ("shape", "rows", "least"), [("box", 4_000, 0.9), ("gradual", 4_000, 0.78), ("yes/no", 15_000, 0.75)]
)
def test_the_first_rule_is_nearly_the_best(shape, rows, least):
    runs = pd.DataFrame([judge(worlds.simulate(shape, seed, rows, 14), seed, False) for seed in range(4)], dtype=float)
    assert runs["lift"].mean() > least
    assert runs["some rule differs"].all()


def test_noise_is_not_taken_for_a_subgroup():
    runs = [judge(worlds.simulate(("same", "bent")[seed % 2], seed, 1_500, 8), seed, False) for seed in range(40)]
    figures = pd.DataFrame(runs, dtype=float).mean()
    assert figures["some rule differs"] <= 0.1
    assert figures["all intervals hold"] >= 0.9
    assert abs(figures["bias"]) < 0.25


def test_it_says_first_that_nothing_differs():
    found = cp.Study(worlds.simulate("same", rows=1_500, columns=8).table, "t", "y").mine()
    assert repr(found).startswith("No subgroup clearly differs")


def test_the_table_describes_its_rules(found, world):
    scores = found.study.scores.values
    for rule, row in zip(found.rules, found.table.itertuples(), strict=True):
        covered = cp.Rule.parse(row.rule).covers(world.table)
        assert (row.rows, row.coverage, row.length) == (covered.sum(), covered.mean(), len(rule.columns))
        assert row.rows_estimated == (covered & found.held_out).sum()
        assert row.effect == pytest.approx(scores[covered & found.held_out].mean())
        assert (row.low, row.high) == (found.effect(rule).low, found.effect(rule).high)
    assert found.front["coverage"].min() >= 0.05
    assert found.front["length"].max() <= 4
    assert found.front["rule"].is_unique
    assert (found.front["high"] - found.front["low"])[0] > (found.table["high"] - found.table["low"])[0]
    assert found.effect("everyone") == found.overall == found.study.effect()


def test_held_out_scores_play_no_part_in_proposing_rules(found, world):
    other = cp.Study(found.study.table, "t", "y", exclude="cost")
    noise = np.random.default_rng(0).normal(0, 50, len(world.table)) * found.held_out
    scores, other.sample = (
        found.study.scores,
        replace(other.sample, outcome=other.sample.outcome + noise - noise[found.held_out].mean() * found.held_out),
    )
    other._scores = Scores.of(
        other.sample, scores.propensity, scores.fitted_treated, scores.fitted_control, scores.folds
    )
    again = other.mine()
    assert set(again.rules) == set(found.rules)
    assert set(again.front["rule"]) == set(found.front["rule"])


def test_direction_follows_better(world, found):
    flipped = cp.Study(world.table.assign(y=-world.table["y"]), "t", "y", better="lower").mine()
    assert worlds.lift(world, flipped.rules[0].covers(world.table)) > 0.9
    both = cp.Study(worlds.simulate("gradual", rows=4_000, columns=8).table, "t", "y").mine(direction="both")
    gains = (both.table["effect"] - both.overall.value)[both.table["differs"]]
    assert gains.min() < 0 < gains.max()


def test_limits_columns_and_own_rules(study):
    found = study.mine(min_coverage=0.2, max_length=2, max_subgroups=3, columns=["x0", "x1", "site"], rules=["x5 > 1"])
    mined = found.front[found.front["rule"] != "x5 > 1"]
    assert len(found.table) <= 4
    assert "x5 > 1" in set(found.table["rule"])
    assert (mined["coverage"] >= 0.2).all()
    assert all(
        set(rule.columns) <= {"x0", "x1", "site"} and rule.length <= 2 for rule in map(cp.Rule.parse, mined["rule"])
    )
    assert not found.assess(["x5 > 1"])["exploratory"][0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_coverage": 5}, "0.05 for 5%"),
        ({"max_length": 0}, "max_length must be a whole number"),
        ({"columns": ["cost"]}, '"cost" is not one'),
        ({"objectives": ["cost"]}, r'cp.minimize\("cost"\)'),
        ({"objectives": [len], "search": "histogram"}, "nsga2"),
        ({"rules": ["x0 > 99"]}, "0 treated"),
    ],
)
def test_bad_settings_name_their_cause(study, options, message):
    with pytest.raises(cp.CausalPrismError, match=message):
        study.mine(**options)


def test_other_objectives_shape_the_front(study):
    found = study.mine(objectives=["effect", "coverage", cp.minimize("cost", "sum")], holdout=0, max_length=2)
    values = found.front[["effect", "coverage", "sum_cost"]].to_numpy() * [1, 1, -1]
    beaten = ((values[:, None] >= values).all(axis=2) & (values[:, None] > values + 1e-9).any(axis=2)).any(axis=0)
    assert not beaten.any()
    assert found.table["sum_cost"][0] == pytest.approx(study.table["cost"][found.rules[0].covers(study.table)].sum())
    assert "in-sample" in found.headline


def test_nsga2_serves_a_function(study, monkeypatch):
    monkeypatch.setattr("causalprism_dash.subgroups.nsga2.GENERATIONS", 8)

    def cheapness(rows):
        return -rows["cost"].median()

    found = study.mine(objectives=["effect", cheapness])
    assert found.settings.search == "nsga2"
    assert found.front["objective_cheapness"].max() > -0.5
    assert found.front["coverage"].min() >= 0.05


@pytest.mark.parametrize(("most_listed", "least"), [(6_000, 0.99999), (0, 0.97)])
def test_the_front_reaches_the_exact_one(monkeypatch, most_listed, least):
    monkeypatch.setattr("causalprism_dash.subgroups.pareto.MOST_LISTED_PARENTS", most_listed)
    study = fronts.small_study(seed=11)
    assert least < fronts.volume_ratio(fronts.points(study.mine(**fronts.PAPER)), fronts.exact_front(study)) < 1.00001


def test_missing_values_keep_their_rows_and_can_be_conditions(world):
    rng = np.random.default_rng(0)
    gaps = {name: rng.random(len(world.table)) < 0.2 for name in ("x1", "plan")}
    table = world.table.assign(**{name: world.table[name].mask(rows) for name, rows in gaps.items()})
    for name, rows in gaps.items():
        found = cp.Study(table.assign(y=table["y"] + table["t"] * (3 * rows - world.effects)), "t", "y").mine()
        assert found.overall.rows == len(table)
        assert cp.Rule.parse(f"{name} is missing") in found.rules[:2]


def test_any_column_name_works(world):
    names = ["Annual Income", "a~b", "x.1", "2nd", "年龄", "<b>x</b>", "same", "same", 7, "and", "site", "plan"]
    table = world.table.set_axis([*names, "got it?", "y (net)"], axis=1)
    found = cp.Study(table, "got it?", "y (net)").mine()
    assert worlds.lift(world, cp.Rule.parse(found.table["rule"][0]).covers(table)) > 0.9
    assert 'now called "same.1"' in " ".join(found.notes)


def test_a_split_parts_a_rule_where_the_effect_differs(found, world):
    whole = found.rules[0].without(found.rules[0].columns[0])
    higher, lower = (rule.covers(world.table) for rule in found.split(whole))
    assert ((higher ^ lower) == whole.covers(world.table)).all()
    assert world.effects[higher].mean() > world.effects[lower].mean() + 1


def test_edited_rules_use_held_out_rows_and_are_marked(found, world):
    merged = found.rules[0].merge(found.rules[-1]) & "x9 > -1"
    assessed = found.assess([found.rules[0], merged, "x0 > 99"])
    assert assessed["exploratory"].tolist() == [False, True, True]
    assert assessed["rows_estimated"][1] == (merged.covers(world.table) & found.held_out).sum()
    assert np.isnan(assessed["effect"][2])
    assert found.held_out[found.match(merged).pairs[["treated", "control"]]].all()


def test_one_rule_needs_no_list_around_it(found):
    for rule in (found.rules[0], str(found.rules[0])):
        pd.testing.assert_frame_equal(found.assess(rule), found.assess([rule]))


def test_a_saved_result_opens_the_same(found, tmp_path):
    cp.save(found, tmp_path / "found.cprism")
    again = cp.load(tmp_path / "found.cprism")
    pd.testing.assert_frame_equal(again.front, found.front)
    assert (again.rules, again.notes, again.effect("x0 > 0")) == (found.rules, found.notes, found.effect("x0 > 0"))


def test_the_example_has_its_subgroups():
    table = cp.example()
    found = cp.Study(table, "voucher", "spend").mine()
    assert cp.Rule.parse('age <= 35 and channel == "app"') in found.rules
    assert any({"children", "days_since_order"} <= set(rule.columns) for rule in found.rules)
