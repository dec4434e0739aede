"""Each statistic against a plain implementation or an exact answer."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import causalprism_dash as cp
from benchmarks import temporal_worlds as worlds
from causalprism_dash.rules.conditions import Interval
from causalprism_dash.temporal import tails
from causalprism_dash.temporal.discoveries import Null, false_discovery_rates
from causalprism_dash.temporal.products import Fit, Products, Window, combine, running_sum
from causalprism_dash.temporal.search import ALL_WINDOWS_ARE_COARSE, coarse_lags
from causalprism_dash.temporal.strength import window_outcomes
from causalprism_dash.temporal.uncertain import chance_within, measurement_error
from causalprism_dash.work import Work


def lagged_sum(line, start, end):
    return sum(pd.Series(line, dtype=float).shift(lag, fill_value=0) for lag in range(start, end + 1)).to_numpy()


@given(st.integers(0, 1000), st.integers(1, 6), st.integers(0, 5), st.booleans())
def test_a_fit_from_products_is_least_squares_on_any_rows(seed, start, extra, anchored):
    rng = np.random.default_rng(seed)
    values = worlds.drifting(rng, 300, 0.6, 3).T.astype(np.float32)
    rows = (rng.random(300) < 0.7) & (np.arange(300) >= 12)
    known, window = [Window(0, 1, 2), Window(2, 0, 4)], Window(1, start, start + extra, anchored)
    fit = Fit(Products.of(values, range(3), rows, 12, Work()), 0, known)

    design = np.column_stack([lagged_sum(values[one[0]], *one[1:3]) for one in [*known, *window.anchors, window]])
    weights, after = np.linalg.lstsq(design[rows], values[0, rows].astype(float))[:2]
    before = np.linalg.lstsq(design[rows, :-1], values[0, rows].astype(float))[1]
    score, slope = fit.test(window)
    assert slope == pytest.approx(weights[-1], abs=1e-8)
    assert score**2 == pytest.approx(fit.freedom * np.log(before / after)[0], rel=1e-3, abs=1e-6)
    assert fit.residual(values, Window(0, 0, 0))[rows] @ design[rows, :2] == pytest.approx([0, 0], abs=1e-6)


@given(st.integers(0, 50), st.integers(0, 30))
def test_window_sums(start, extra):
    line = np.random.default_rng(0).normal(size=100)
    expected = lagged_sum(line, start, start + extra)
    assert combine(line[None], [Window(0, start, start + extra)], [2.0]) == pytest.approx(2 * expected)
    assert running_sum(line, -start - extra, -start) == pytest.approx(expected)


def test_short_lags_need_no_refinement():
    assert all(len(coarse_lags(lags)[0]) == lags * (lags + 1) // 2 for lags in range(1, ALL_WINDOWS_ARE_COARSE + 1))


def test_alpha_solves_huang_and_kleinbergs_system():
    rng = np.random.default_rng(0)
    events = rng.random((2, 6000)) < 0.06
    counts = np.array([lagged_sum(events[0], 2, 4), lagged_sum(events[1], 1, 1)])
    effect = 2 * counts[0] - 3 * counts[1] + rng.normal(size=6000)
    covered, total, sizes = counts > 0, 6000, (counts > 0).sum(1)
    scale = counts.sum(1) * (total - sizes)
    system = (covered @ counts.T * total - np.outer(sizes, counts.sum(1))) / scale[:, None]
    alphas = np.linalg.solve(system, total * sizes / scale * (covered @ effect / sizes - effect.mean()))

    table = pd.DataFrame({"a": events[0], "b": events[1], "e": effect})
    found = cp.find_temporal_causes(table, 6).table.set_index("cause").sort_index()
    assert found[["start", "end", "measure"]].to_numpy().tolist() == [[2, 4, "alpha"], [1, 1, "alpha"]]
    assert found["strength"].to_numpy() == pytest.approx(alphas, abs=0.05)


def test_epsilon_and_the_baseline_use_one_window():
    rng = np.random.default_rng(1)
    c, x = rng.random((2, 8000)) < 0.04
    e = (rng.random(8000) < 0.02) | worlds.trigger(rng, c, 2, 4, 0.6) | worlds.trigger(rng, x, 1, 2, 0.5)
    found = cp.find_temporal_causes(pd.DataFrame({"c": c, "x": x, "e": e}), 6).hypotheses.set_index("cause").loc["c"]
    row = found.iloc[0]

    steps = np.arange(8000 - 4)
    hit = np.array([e[step + 2 : step + 5].any() for step in steps])
    with_x = np.array([x[step : step + 4].any() for step in steps])
    assert (row["start"], row["end"], row["measure"]) == (2, 4, "epsilon")
    assert row["after_cause"] == pytest.approx(hit[c[steps]].mean())
    assert row["baseline"] == pytest.approx(hit.mean())
    assert row["epsilon_avg"] == pytest.approx(hit[c[steps] & with_x].mean() - hit[~c[steps] & with_x].mean())
    assert row["low"] < 0.6 * (1 - hit[~c[steps]].mean()) < row["high"]


def test_a_window_with_a_gap_is_no_miss_and_probabilities_combine():
    outcomes = window_outcomes(np.array([0, 0.5, 0.5, np.nan, 0, 0, 1]), 1, 2, happens=True)
    assert outcomes == pytest.approx([0.75, np.nan, np.nan, 0, 1, np.nan, np.nan], nan_ok=True, abs=1e-6)


@pytest.mark.parametrize("hits", [3, 6, 10])
def test_the_event_score_follows_the_binomial_tail(hits):
    weights = np.append(np.ones(40), np.zeros(5000))
    score = tails.event_score(weights, np.full(5040, 0.01), hits - 0.4)
    assert stats.binom.sf(hits, 40, 0.01) < stats.norm.sf(score) < stats.binom.sf(hits - 1, 40, 0.01)


def test_the_placement_score_follows_random_placements_of_skewed_values():
    rng = np.random.default_rng(0)
    residuals = rng.exponential(size=5000) - 1
    sums = rng.choice(residuals - residuals.mean(), (200_000, 8)).sum(1)
    score = tails.placement_score(np.append(np.ones(8), np.zeros(4992)), residuals, np.quantile(sums, 0.999))
    assert stats.norm.sf(score) == pytest.approx(0.001, rel=0.25)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_false_discovery_rates_are_benjamini_and_hochbergs(p_values):
    assert false_discovery_rates(pd.Series(p_values)) == pytest.approx(stats.false_discovery_control(p_values))


@pytest.mark.parametrize(("count", "spread", "expected"), [(5000, 1.5, 1.5), (5000, 0.5, 1), (100, 1.5, 1)])
def test_the_null_widens_with_enough_scores_and_never_narrows(count, spread, expected):
    null = Null.fit(np.random.default_rng(0).normal(0, spread, count), np.full(20, 30.0))
    assert null.spread == pytest.approx(expected, rel=0.05)
    assert null.empirical == (count > 100)
    assert sum(null.counts) == count + 20


def test_soft_thresholds_are_calibrated_and_the_error_is_recovered():
    rng = np.random.default_rng(0)
    true = worlds.drifting(rng, 50_000, 0.95)[:, 0]
    measured = true + 2 * rng.normal(size=len(true))
    chances = chance_within(Interval("x", 2, 6), measured, 2)
    groups = pd.DataFrame({"chance": chances, "inside": (true > 2) & (true <= 6)}).groupby((5 * chances).round()).mean()
    assert groups["inside"].to_numpy() == pytest.approx(groups["chance"].to_numpy(), abs=0.03)
    assert measurement_error(measured) == pytest.approx(2, rel=0.05)
    assert measurement_error(rng.normal(size=5000)) == 0
