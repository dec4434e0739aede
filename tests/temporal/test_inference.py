"""Series whose truth is known."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import causalprism_dash as cp
from benchmarks import temporal_trials as trials
from benchmarks import temporal_worlds as worlds
from benchmarks.temporal import FINANCE, f1, finance_file, tally
from causalprism_dash.data.examples.glucose import TRUE_WINDOWS

STEPS = 4000


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def windows(table, *args, **options):
    found = cp.find_temporal_causes(pd.DataFrame(table), *args, **options).accepted
    return {(row.cause, row.effect): (row.start, row.end) for row in found.itertuples()}


def later(line, lag):
    return np.append(np.zeros(lag), line[:-lag])


def test_chains_and_common_causes():
    table, truth = worlds.event_network(0)
    assert windows(table) == truth


@pytest.mark.parametrize("kind", trials.NETWORKS)
def test_networks_of_events(kind):
    found = tally(trials.network(kind, seed) for seed in range(2))
    assert found.false <= 1
    assert found.missed == 0
    assert found.errors.max() < 0.5


def test_a_cause_that_saturates_gives_its_own_cause_no_credit(rng):
    table = {"a": rng.random(8000) < 0.03}
    truth = {("a", "b"): (2, 5), ("b", "c"): (1, 3), ("c", "d"): (3, 5)}
    for (cause, effect), (start, end) in truth.items():
        inside = lfilter([0] * start + [1] * (end - start + 1), 1.0, table[cause]) > 0
        table[effect] = rng.random(8000) < np.where(inside, 0.9, 0.02)
    assert set(windows(table)) == set(truth)


def test_two_effects_of_the_onset_of_a_state_do_not_cause_each_other(rng):
    state = trials.lasting(rng, (8000,), 0.3, 10)
    onset = state & ~np.roll(state, 1)
    table = {"state": state, "early": 3 * later(onset, 2) + rng.normal(size=8000)}
    table["late"] = (rng.random(8000) < 0.02) | worlds.trigger(rng, onset, 3, 3, 0.7)
    assert windows(table, effects="late") == {("state", "late"): (3, 3)}


@pytest.mark.parametrize(("period", "removed"), [(52, ["52 steps"]), (52.18, []), (365.25, [])])
def test_a_period_is_not_rounded_or_taken_for_its_harmonic(rng, period, removed):
    season = 3 * ((np.arange(3000)[:, None] / period + [0, 0.02, 0.04]) % 1 < 0.3)
    causes = cp.find_temporal_causes(worlds.named(season + rng.normal(size=season.shape)))
    assert causes.table.empty
    assert re.findall(r"every (.*) was removed", " ".join(causes.notes)) == removed


def test_a_code_for_missing_is_pointed_out(rng):
    x, y = rng.normal(size=(2, STEPS))
    (note,) = cp.find_temporal_causes(pd.DataFrame({"x": np.where(y > 2.5, -999, x), "z": x[::-1]})).notes
    assert note.startswith('A few extreme values outweigh all others in "x",')


def test_the_glucose_example():
    causes = cp.find_temporal_causes(cp.example("glucose"), "2h", series="patient")
    assert {(row.cause, row.effect): (row.start, row.end) for row in causes.accepted.itertuples()} == TRUE_WINDOWS
    tested = causes.hypotheses.set_index(["cause", "effect"]).sort_index()
    assert tested.loc[("coffee", "glucose"), "verdict"] == "explained by other causes"
    assert causes.table.query("rare")["cause"].tolist() == ["pump_fault"]
    assert causes.table.query("curved")["effect"].tolist() == ["alarm"]
    assert "What repeats every 24 hours was removed from all variables." in causes.notes


def test_the_finance_files(public_data):
    scores = [f1(set(windows(returns, 3)), truth) for returns, truth in map(finance_file, FINANCE)]
    assert np.mean(scores) >= 0.9


@pytest.mark.parametrize("kind", worlds.UNRELATED)
def test_unrelated_series_have_no_causes(kind):
    assert sum(bool(windows(worlds.unrelated(kind, seed, columns=4))) for seed in range(100, 112)) <= 1


def test_without_adjusting_a_shared_season_looks_like_a_cause():
    assert windows(worlds.unrelated("a shared season", 1), adjust=False)


def test_two_independent_series_and_a_wide_window(rng):
    table = worlds.named(rng.random((STEPS, 2)) < 0.05)
    causes = cp.find_temporal_causes(table, 60)
    assert causes.table.empty
    tried = causes.test("x0", "x1", 1, 10)
    assert tried["verdict"] == "not significant"
    assert tried["baseline"] == pytest.approx(0.4, abs=0.05)


def test_a_hidden_factor_behind_two_series_is_named_as_the_reason(rng):
    table = worlds.named(worlds.drifting(rng, STEPS, 0.8) + rng.normal(size=(STEPS, 2)))
    assert set(cp.find_temporal_causes(table).hypotheses["verdict"]) == {"moves together with the effect"}


@pytest.mark.parametrize("kind", trials.RARE)
def test_rare_causes(kind):
    found = tally((trials.rare_cause(kind, seed) for seed in range(5)), effects="effect")
    assert (found.right, found.false) == (10, 0)


def test_a_rare_coincidence_is_no_cause():
    table = pd.DataFrame(0, index=range(10_000), columns=["a", "b"])
    table.loc[np.random.default_rng(0).choice(10_000, 100), "b"] = 1
    table.loc[[500, 3000, 7000], "a"] = table.loc[503, "b"] = 1
    assert not windows(table)


@pytest.mark.parametrize("options", [{}, {"noise": "auto"}], ids=["given", "estimated"])
def test_soft_thresholds_find_more_than_hard_ones(options):
    runs = [trials.noisy_thresholds("slow readings", seed) for seed in range(20)]
    soft, hard = tally(runs, **options), tally(runs, noise=None)
    assert soft.right > hard.right
    assert soft.false <= 1


def test_a_random_walk_can_act_by_its_level_or_by_its_changes(rng):
    moves, noise = rng.normal(size=(2, STEPS))
    assert windows({"x": moves.cumsum(), "y": later(moves.cumsum(), 2) / 2 + noise}) == {("x", "y"): (2, 2)}
    assert windows({"x": moves.cumsum(), "y": (later(moves, 2) / 2 + noise).cumsum()}) == {("x", "y"): (2, 2)}


def test_an_exact_copy_has_one_lag(rng):
    x = rng.normal(size=STEPS)
    assert windows({"x": x, "y": 2 * later(x, 3)}) == {("x", "y"): (3, 3)}


def test_a_cause_and_its_exact_copy_do_not_split_a_window(rng):
    x = rng.random(STEPS) < 0.03
    table = {"x": x, "copy": later(x, 1), "y": (rng.random(STEPS) < 0.01) | worlds.trigger(rng, x, 3, 5, 0.9)}
    assert windows(table, effects="y") in ({("x", "y"): (3, 5)}, {("copy", "y"): (2, 4)})


def test_a_pulse_in_persistent_noise_keeps_its_length_and_size(rng):
    x = rng.random(STEPS) < 0.04
    y = lfilter([0, 0, 0, 2, 2, 2, 2], 1.0, x) + worlds.drifting(rng, STEPS, 0.95)[:, 0] / 2
    row = cp.find_temporal_causes(pd.DataFrame({"x": x, "y": y})).table.squeeze()
    assert (row["start"], row["end"], row["strength"]) == (3, 6, pytest.approx(2, abs=0.2))


def test_feedback(rng):
    a, b = rng.random((2, STEPS)) < 0.03
    for step in range(STEPS - 4):
        for cause, effect in ((a, b), (b, a)):
            effect[step + rng.integers(1, 4)] |= cause[step] and rng.random() < 0.5
    assert windows({"a": a, "b": b}) == {("a", "b"): (1, 3), ("b", "a"): (1, 3)}


def test_a_preventer_has_a_negative_strength(rng):
    drug = rng.random(STEPS) < 0.1
    attack = rng.random(STEPS) < np.where(later(drug, 2), 0.02, 0.3)
    row = cp.find_temporal_causes(pd.DataFrame({"drug": drug, "attack": attack})).table.squeeze()
    assert row["low"] < -0.28 < row["high"] < 0


def test_a_mediator_with_gaps_still_explains_its_own_cause(rng):
    a = rng.random(STEPS) < 0.04
    b = (rng.random(STEPS) < 0.01) | worlds.trigger(rng, a, 1, 2, 0.9)
    table = pd.DataFrame(
        {"a": a, "b": b, "c": (rng.random(STEPS) < 0.01) | worlds.trigger(rng, b, 2, 3, 0.9)}, dtype=float
    )
    assert windows(table.mask(rng.random(table.shape) < 0.2)) == {("a", "b"): (1, 2), ("b", "c"): (2, 3)}


def test_a_relation_that_stops_is_marked(rng):
    x, steady, stops = rng.normal(size=(3, STEPS))
    table = {"x": x, "steady": steady + later(x, 1) / 2, "stops": stops + later(x, 1) / 2 * (np.arange(STEPS) < 2000)}
    found = cp.find_temporal_causes(pd.DataFrame(table)).accepted.set_index("effect")
    assert found["changes"].to_dict() == {"steady": False, "stops": True}
    assert found.loc["stops", ["period_1", "period_4"]].tolist() == pytest.approx([0.5, 0], abs=0.1)


def test_the_levels_of_short_series_make_no_causes(rng):
    level = 2 * rng.normal(size=(500, 1))
    x, y, z = level + rng.normal(size=(3, 500, 14))
    columns = {"x": x[:, 2:], "y": y[:, 2:] + 0.8 * x[:, :-2], "z": z[:, 2:], "id": np.indices((500, 12))[0]}
    assert windows({name: values.ravel() for name, values in columns.items()}, 4, series="id") == {("x", "y"): (2, 2)}


def test_a_season_with_a_phase_for_each_series_makes_no_causes(rng):
    angle = np.arange(150) * 2 * np.pi / 24 + 6 * rng.random((30, 1))
    columns = {name: (np.sin(angle + shift) + rng.normal(size=angle.shape)).ravel() for shift, name in enumerate("abc")}
    assert not windows(columns | {"id": np.repeat(np.arange(30), 150)}, series="id")


def test_intervals_cover_the_true_strength():
    covered = 0
    for seed in range(30):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=500)
        row = cp.find_temporal_causes(
            pd.DataFrame({"x": x, "y": later(x, 2) / 2 + rng.normal(size=500)}), 3
        ).table.iloc[0]
        covered += row["low"] < 0.5 < row["high"]
    assert covered >= 26
