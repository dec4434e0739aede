"""Estimates against plain formulas and against known truth."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression

import causalprism_dash as cp
from benchmarks import worlds
from causalprism_dash.effects.estimator import Estimator
from causalprism_dash.effects.scores import Scores


@pytest.fixture(scope="module")
def study():
    return cp.Study(worlds.simulate("gradual", rows=2_000, columns=10).table, "t", "y")


def parts(study):
    scores = study.scores
    return study.sample.treated, study.sample.outcome, scores.propensity, scores.fitted_treated, scores.fitted_control


def test_each_target_equals_its_textbook_formula(study):
    t, y, e, m1, m0 = parts(study)
    scores = m1 - m0 + t * (y - m1) / e - ~t * (y - m0) / (1 - e)
    everyone = study.effect()
    assert (everyone.value, everyone.se) == pytest.approx((scores.mean(), scores.std() / len(t) ** 0.5))
    assert everyone.mean_treated == pytest.approx(np.mean(m1 + t * (y - m1) / e))
    assert everyone == study.effect("everyone") == study.effect("x0 > -99")
    assert study.effect(target="treated").value == pytest.approx(np.sum((t - ~t * e / (1 - e)) * (y - m0)) / t.sum())
    partialled = np.sum((t - e) * (y - e * m1 - (1 - e) * m0)) / np.sum((t - e) ** 2)
    assert study.effect(target="overlap").value == pytest.approx(partialled)
    assert study.effect("x1 > 0.5").value == pytest.approx(scores[study.table["x1"] > 0.5].mean())


def test_the_papers_effect_and_variances(study):
    t, y, e, *_ = parts(study)
    rows, weights = (study.table["site"] == "north").to_numpy(), np.where(t, 1 / e, 1 / (1 - e))
    means = [np.average(y[rows & arm], weights=weights[rows & arm]) for arm in (t, ~t)]
    variances = [np.cov(y[rows & arm], aweights=weights[rows & arm], ddof=0).item() for arm in (t, ~t)]
    assert study.effect('site == "north"', estimator="ipw").value == pytest.approx(means[0] - means[1])
    assert study.variances('site == "north"') == pytest.approx(variances)


@given(st.integers(0, 1_000), st.sampled_from(["all", "treated", "overlap"]))
def test_weight_two_is_the_row_twice(study, seed, target):
    counts = np.random.default_rng(seed).integers(1, 4, len(study.sample))
    rows = np.repeat(np.arange(len(counts)), counts)
    weighted = Estimator(replace(study.sample, weights=counts.astype(float)), study.scores, target)
    arrays = {name: getattr(study.sample, name)[rows] for name in ("positions", "treated", "outcome", "weights")}
    repeated = Estimator(replace(study.sample, **arrays), Scores.from_frame(study.scores.to_frame().iloc[rows]), target)
    assert weighted.estimate().value == pytest.approx(repeated.estimate().value)


@pytest.mark.parametrize("clustered", [False, True])
def test_a_contrast_equals_the_difference_of_two_means(study, clustered):
    units = np.arange(len(study.sample)) // (8 if clustered else 1)
    estimator = Estimator(replace(study.sample, clusters=units if clustered else None), study.scores)
    rows, scores = (study.table["x2"] > 0).to_numpy(), study.scores.values
    errors = np.where(
        rows, (scores - scores[rows].mean()) / rows.sum(), (scores[~rows].mean() - scores) / (~rows).sum()
    )
    gap, margin = estimator.contrast(estimator.tally(rows))
    assert gap == pytest.approx(scores[rows].mean() - scores[~rows].mean())
    assert margin == pytest.approx(1.96 * np.linalg.norm(np.bincount(units, errors)), rel=0.02)


def test_with_no_covariates_it_is_the_difference_of_means():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"t": rng.random(5_000) < 0.3}).assign(
        y=lambda table: rng.random(5_000) < 0.2 + 0.1 * table["t"]
    )
    study, arms = cp.Study(table, "t", "y"), table.groupby("t")["y"]
    estimate = study.effect()
    reference = stats.contingency.relative_risk(
        arms.sum()[True], arms.size()[True], arms.sum()[False], arms.size()[False]
    )
    assert estimate.value == pytest.approx(arms.mean().diff()[True], abs=1e-3)
    assert estimate.risk_ratio == pytest.approx((reference.relative_risk, *reference.confidence_interval()), rel=0.01)
    assert study.mine().headline == "No subgroup was found: there are no covariates."


@pytest.mark.parametrize("shape", ["box", "bent", "yes/no"])
def test_confounding_is_removed(shape):
    runs = [
        (cp.Study(world.table, "t", "y").effect(), world)
        for world in (worlds.simulate(shape, seed, 3_000, 12) for seed in range(10))
    ]
    errors = np.array([(estimate.value - world.effects.mean()) / estimate.se for estimate, world in runs])
    naive = np.array(
        [
            (world.table.groupby("t")["y"].mean().diff()[1] - world.effects.mean()) / estimate.se
            for estimate, world in runs
        ]
    )
    assert abs(errors.mean()) < 1 < 2.5 < naive.mean()


def test_a_rare_treatment_gives_a_stable_estimate():
    world = worlds.simulate("same", rows=20_000, columns=10)
    table = pd.concat([world.table.query("t == 1").head(300), world.table.query("t == 0").head(10_000)])
    estimates = [cp.Study(table, "t", "y", seed=seed).effect() for seed in range(3)]
    assert all(each.low < 0.5 < each.high and each.se < 0.1 and each.rows > 7_000 for each in estimates)
    assert np.ptp([each.value for each in estimates]) < 0.08


def test_poor_overlap_is_trimmed_and_said():
    table = worlds.simulate("same", rows=4_000, columns=8).table
    never = table["site"] == "west"
    study = cp.Study(
        table.assign(t=table["t"].mask(never, 0), y=table["y"] - 0.5 * (never & (table["t"] == 1))), "t", "y"
    )
    estimate = study.effect()
    assert estimate.target == "trimmed"
    assert estimate.low < 0.5 < estimate.high
    assert not study.scores.overlapping[never].any()
    assert "Overlap is poor" in study.notes[-1]
    assert study.effect(target="all").rows == 4_000
    with pytest.raises(cp.CausalPrismError, match="0 treated"):
        study.effect('site == "west"')


def test_clusters_stay_whole_and_widen_the_interval():
    holds = []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        school = np.repeat(np.arange(40), 15)
        table = pd.DataFrame({"school": school, "t": rng.permutation(40)[school] < 20, "x": rng.normal(size=600)})
        table["y"] = table["t"] + table["x"] + rng.normal(size=40)[school] + rng.normal(size=600)
        study = cp.Study(table, "t", "y", cluster="school")
        holds.append(study.effect().low < 1 < study.effect().high)
    assert np.mean(holds) > 0.85
    assert study.effect().se > 2 * cp.Study(table, "t", "y", exclude="school").effect().se
    parts = pd.DataFrame({"fold": study.scores.folds, "held_out": study.mine().held_out})
    assert (parts.groupby(school).nunique() == 1).all(axis=None)


def test_own_learners_are_cross_fitted_and_seeded(study):
    own = cp.Study(study.table, "t", "y", propensity=LogisticRegression(), outcome_learner=LinearRegression())
    matrix, held = own.sample.encoder.transform(own.sample.covariates), own.scores.folds == 0
    training = ~held & own.sample.treated
    reference = LinearRegression().fit(matrix[training], own.sample.outcome[training]).predict(matrix[held])
    assert own.scores.fitted_treated[held] == pytest.approx(reference)
    forests = [
        cp.Study(study.table.head(300), "t", "y", outcome_learner=RandomForestRegressor(3)).effect() for _ in range(2)
    ]
    assert forests[0] == forests[1]


def test_known_propensities_are_used_as_given():
    world = worlds.simulate(rows=500, columns=8)
    by_column = cp.Study(world.table.assign(e=world.propensity), "t", "y", propensity="e")
    assert (by_column.scores.propensity == world.propensity).all()
    assert by_column.effect() == cp.Study(world.table, "t", "y", propensity=world.propensity).effect()


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e9)])
def test_the_outcomes_scale_changes_nothing_else(study, scale, shift):
    found = cp.Study(study.table.assign(y=study.table["y"] * scale + shift), "t", "y").mine()
    assert found.overall.value / scale == pytest.approx(study.effect().value, rel=0.01)
    assert found.table["differs"].any()


def test_the_interval_on_lalonde_holds_the_experimental_effect(public_data):
    study = cp.Study(cp.read_table(public_data / "lalonde/lalonde.tab"), "treat", "re78")
    estimate = study.effect(target="treated")
    assert estimate.low < 1_794 < estimate.high
    assert estimate.value > 0


def test_rare_large_outcomes_widen_a_small_subgroup_but_one_stray_value_does_not():
    table = worlds.simulate("same", rows=4_000, columns=8).table
    outside = table.index[table["x0"] <= 1.5]

    def width(large):
        study = cp.Study(table.assign(y=table["y"] + 60 * table.index.isin(outside[:large])), "t", "y")
        estimate = study.effect("x0 > 1.5")
        return estimate.high - estimate.low

    assert width(1) < 1.3 * width(0) < width(20) / 2


@pytest.mark.parametrize("kind", ["numbers", "levels", "signs"])
def test_confounding_by_two_columns_together_is_removed(kind):
    errors = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(rng.normal(size=(3_000, 6)), columns=list("abcdef"))
        table[["g", "h"]] = rng.integers(5, size=(3_000, 2))
        joint = {
            "numbers": table["a"] * table["b"],
            "levels": rng.normal(size=(5, 5))[table["g"], table["h"]],
            "signs": 1.5 * ((table["a"] > 0.3) & (table["b"] > -0.2)),
        }[kind]
        table["t"] = rng.random(3_000) < 1 / (1 + np.exp(-0.8 * joint))
        table["y"] = 1.5 * joint + table["t"] + rng.normal(size=3_000)
        estimate = cp.Study(table.astype({"g": "category", "h": "category"}), "t", "y").effect()
        errors.append((estimate.value - 1) / estimate.se)
    assert abs(np.mean(errors)) < 1.3
