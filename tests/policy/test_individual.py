import sys
import threading

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression

import causalprism_dash as cp
from benchmarks.individual_effects import ihdp, root_pehe, world
from causalprism_dash.data.examples.emergency import true_effects
from causalprism_dash.effects.individual import gaussian
from causalprism_dash.effects.individual.check import check_effects
from causalprism_dash.effects.individual.rows import Rows

SMALL_NETWORK = {"shared": [24], "heads": [12], "steps": 600, "learning_rate": 0.005}


@pytest.fixture(scope="module")
def smooth():
    table, truth = world("gradual", 1_000, 8, seed=0)
    return cp.Study(table, "t", "y"), truth


def test_the_examples_effects_and_their_drivers_are_found(cases, effects):
    truth = true_effects(cases)["returned"].to_numpy()
    assert root_pehe(effects.values, truth) < 0.6 * truth.std()
    assert np.mean((effects.low < truth) & (truth < effects.high)) > 0.85
    np.testing.assert_array_equal(effects.benefit, -effects.values)
    drivers = effects.drivers.set_index("covariate")
    assert set(drivers.index[:4]) == {"complaint", "medicines", "age", "lives_alone"}
    assert drivers["pattern"][["complaint", "medicines"]].tolist() == ["higher where it is breathing", "rises with it"]
    assert effects.check.varies
    assert effects.check.slope.low < 1 < effects.check.slope.high


def test_every_row_has_a_value_and_new_rows_get_the_same(cases, effects):
    assert cases["outcome:returned"].isna().any()
    assert np.isfinite(effects.values).all()
    new = cases.drop(columns=["treated", "outcome:returned"]).iloc[::-50, ::-1]
    np.testing.assert_allclose(effects.predict(new), effects.values[::-50])
    np.testing.assert_allclose(effects.predict(cases.iloc[3]), effects.values[3])
    assert np.isfinite(effects.predict(new.assign(complaint="unheard of", age=np.nan))).all()
    assert effects.predict(new[:0]).shape == (0,)
    with pytest.raises(cp.CausalPrismError, match='no column "age"'):
        effects.predict(new.drop(columns="age"))


def test_an_effect_that_is_the_same_for_all_is_not_said_to_vary():
    table, truth = world("same", 3_000, 8, seed=0)
    effects = cp.Study(table, "t", "y").individual_effects()
    assert not effects.check.varies
    assert effects.check.qini_area.low <= 0
    assert root_pehe(effects.values, truth) < 0.15


def test_a_sharp_subgroup_is_found():
    table, truth = world("box", 4_000, 10, seed=0)
    assert root_pehe(cp.Study(table, "t", "y").individual_effects().values, truth) < 0.5 * truth.std()


@pytest.mark.parametrize("seed", range(3))
def test_rare_levels_and_a_long_tail_give_no_wild_effects(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({f"code {place}": rng.zipf(1.5, 500).clip(max=80).astype(str) for place in range(3)})
    table = table.assign(wait=rng.lognormal(0, 1, 500), t=rng.integers(2, size=500), y=rng.lognormal(0, 1.5, 500))
    effects = cp.Study(table, "t", "y").individual_effects()
    assert np.abs(effects.values).max() < 0.5 * table["y"].max()
    assert root_pehe(effects.values, 0) < 0.5 * table["y"].std()


def test_the_check_matches_plain_formulas(smooth):
    study, truth = smooth
    check, scores = check_effects(study, truth), study.scores
    rows = pd.DataFrame({"truth": truth, "score": scores.values, "fold": scores.folds, "e": scores.propensity})
    rows = rows[scores.overlapping]
    design = pd.get_dummies(rows[["truth", "fold"]], columns=["fold"])
    plain = LinearRegression().fit(design, rows["score"], sample_weight=rows["e"] * (1 - rows["e"]))
    assert check.slope.value == pytest.approx(plain.coef_[0])
    top = rows[rows.groupby("fold")["truth"].rank(pct=True) > 0.5]
    beyond_random = (top["score"] - rows["score"].mean()).sum() / len(rows)
    assert check.qini.set_index("share")["gain"][0.5] == pytest.approx(beyond_random, rel=0.05)
    assert check.qini["gain"].iloc[[0, -1]].abs().max() < 1e-12


def test_a_model_that_memorises_its_rows_is_not_believed():
    from sklearn.tree import DecisionTreeRegressor

    studies = (cp.Study(world("same", 1_000, 5, seed)[0], "t", "y") for seed in range(12))
    assert sum(study.individual_effects(DecisionTreeRegressor()).check.varies for study in studies) <= 2


def test_the_gaussian_process_has_the_gradient_of_its_evidence():
    rng = np.random.default_rng(0)
    rows = Rows(
        rng.normal(size=(30, 3)), rng.random(30) < 0.4, rng.normal(size=30), rng.uniform(0.5, 2, 30), None, None
    )
    logs = rng.normal(-1, 0.3, 10)
    numeric = approx_fprime(logs, lambda at: gaussian._evidence(at, rows)[0], 1e-6)
    np.testing.assert_allclose(gaussian._evidence(logs, rows)[1], numeric, atol=1e-3)


def test_saved_effects_predict_the_same_after_fitting_again(smooth):
    study, truth = smooth
    effects = study.individual_effects()
    assert root_pehe(effects.values, truth) < 0.5 * truth.std()
    restored = cp.IndividualEffects.restore(cp.Study.restore(study.table, *study.state()), *effects.state())
    np.testing.assert_allclose(restored.predict(study.table), effects.values, atol=1e-9)


def test_a_users_regressor(smooth):
    study, truth = smooth
    effects = study.individual_effects(LinearRegression())
    assert root_pehe(effects.values, truth) < 0.6 * truth.std()
    assert "LinearRegression per arm" in effects.learners["learner"].tolist()


def test_the_smallest_study_with_weights_and_clusters():
    table, _ = world("same", 40, 3, seed=0)
    table = table.assign(t=np.arange(40) % 2, weight=np.arange(1, 41) % 3 + 1, ward=np.arange(40) // 4)
    effects = cp.Study(table, "t", "y", weights="weight", cluster="ward").individual_effects()
    assert np.isfinite(effects.table).all(axis=None)
    assert np.isfinite(cp.allocate(effects, 1, 10).gains.iloc[:, 1:]).all(axis=None)


@pytest.mark.parametrize("balance", ["wasserstein", "mmd"])
def test_cfrnet_learns_the_effect(smooth, balance):
    study, truth = smooth
    effects = study.individual_effects("cfrnet", balance=balance, **SMALL_NETWORK)
    assert root_pehe(effects.values, truth) < 0.7 * truth.std()
    assert effects.check.varies
    assert (effects.se > 0).all()


def test_the_balance_measures_give_the_distance_of_a_shift():
    from causalprism_dash.effects.individual.cfrnet import mmd, wasserstein

    cloud = np.random.default_rng(0).normal(0, 0.1, (20, 2))
    points, treated = np.vstack([cloud, cloud + np.array([3, 4])]), np.repeat([1.0, 0.0], 20)
    assert float(mmd(points, treated)) == pytest.approx(5, rel=1e-3)
    assert float(wasserstein(points, treated)) == pytest.approx(5, rel=1e-2)


def test_without_the_extra_the_error_says_what_to_install(smooth, monkeypatch):
    monkeypatch.setitem(sys.modules, "jax", None)
    monkeypatch.delitem(sys.modules, "causalprism_dash.effects.individual.cfrnet", raising=False)
    with pytest.raises(cp.CausalPrismError, match=r"pip install .causalprism-dash\[neural\]"):
        smooth[0].individual_effects("cfrnet")


@pytest.mark.parametrize(
    ("learner", "options", "message"),
    [
        ("forest", {}, '"auto", "cfrnet"'),
        (3, {}, "scikit-learn estimator"),
        (LogisticRegression(), {}, "Use a regressor"),
        ("auto", {"alpha": 1}, "takes options"),
        ("cfrnet", {"balance": "kl"}, "wasserstein"),
        ("cfrnet", {"depth": 3}, "depth"),
        ("cfrnet", {"steps": 0}, "steps"),
    ],
)
def test_bad_options_name_their_cause(smooth, learner, options, message):
    with pytest.raises(cp.CausalPrismError, match=message):
        smooth[0].individual_effects(learner, **options)


def test_it_reports_progress_and_stops_when_asked(smooth):
    stop, shares = threading.Event(), []

    def progress(share, message):
        shares.append(share)
        if "Gaussian" in message:
            stop.set()

    with pytest.raises(cp.Cancelled):
        smooth[0].individual_effects(progress=progress, cancel=stop)
    assert shares == sorted(shares)


@pytest.mark.parametrize("number", [1, 9])
def test_ihdp(public_data, number):
    table, truth = ihdp(number)
    assert root_pehe(cp.Study(table, "t", "y").individual_effects().values, truth) < 0.5


def test_a_flat_effect_gets_no_curves_and_a_policy_that_may_gain_nothing_says_so():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"t": np.arange(200) % 2, "y": rng.normal(size=200)})
    table["y"] += 0.05 * table["t"] - table.groupby("t")["y"].transform("mean")
    effects = cp.Study(table.assign(x=rng.normal(size=200)), "t", "y").individual_effects(DummyRegressor())
    assert effects.check.is_flat
    assert effects.figures() == {}
    assert "do not show that this policy does better" in cp.allocate(effects)._repr_html_()
