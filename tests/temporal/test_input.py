"""Tables and logs as users have them, rules, and bad input."""

import re
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import causalprism_dash as cp
from benchmarks import temporal_worlds as worlds

STEPS = 3000
HOUR = pd.Timedelta("1h")


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    dose = rng.random(STEPS) < 0.05
    rash = (rng.random(STEPS) < 0.02) | worlds.trigger(rng, dose, 2, 4, 0.8)
    return pd.DataFrame({"dose": dose, "rash": rash, "pulse": rng.normal(70, 10, STEPS)})


def found(table, *args, **options):
    return cp.find_temporal_causes(table, *args, **options).table[["cause", "effect", "start", "end"]].values.tolist()


def as_log(table):
    """Thirty cases of a hundred hours, with one row for each event."""
    events = table[["dose", "rash"]].stack().loc[lambda seen: seen].reset_index()
    times = pd.Timestamp("2024-01-01", tz="UTC") + events["level_0"] * HOUR
    return pd.DataFrame({"case": events["level_0"] // 100, "activity": events["level_1"], "time": times})


HOURS = pd.date_range("2024-03-01", periods=STEPS, freq="h")
SPELLINGS = {
    "words": lambda table: table.assign(dose=np.where(table["dose"], "Yes", "no")),
    "nullable": lambda table: table.astype({"dose": "Int64", "rash": "boolean", "pulse": "Float64"}),
    "column order": lambda table: table.iloc[:, ::-1],
    "dates, shuffled": lambda table: table.assign(when=HOURS).sample(frac=1, random_state=0),
    "an index across a clock change": lambda table: table.set_axis(HOURS.tz_localize("UTC").tz_convert("CET")),
    "months": lambda table: table.set_axis(pd.period_range("1770-01", periods=STEPS, freq="M")),
    "jitter": lambda table: table.assign(when=HOURS + pd.to_timedelta(np.arange(STEPS) * 7 % 90, unit="s")),
    "a far outlier in time": lambda table: table.assign(when=HOURS.insert(0, pd.Timestamp("1900"))[:-1]),
    "useless columns": lambda table: table.assign(row=range(STEPS), one=1, none=np.nan, text=HOURS.astype(str)),
    "extreme numbers": lambda table: table.assign(pulse=table["pulse"].mask(table.index == 5, np.inf) * 1e15 + 1e22),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_form_of_a_table_does_not_matter(table, spelling):
    assert found(SPELLINGS[spelling](table)) == [["dose", "rash", 2, 4]]


@pytest.mark.parametrize("times", [HOURS, HOURS.astype(str), HOURS - HOURS[0]], ids=["dates", "text", "durations"])
def test_lags_come_back_as_durations(table, times):
    assert found(table.assign(when=times), "8h", time="when") == [["dose", "rash", 2 * HOUR, 4 * HOUR]]


def test_missing_rows_are_gaps_and_not_neighbours(table):
    timed = table.assign(minute=5 * np.arange(STEPS))
    kept = np.random.default_rng(1).random(STEPS) < 0.8
    causes = cp.find_temporal_causes(timed[kept], time="minute")
    row = causes.table.squeeze()
    assert (row["start"], row["end"]) == (2, 4)
    assert row["strength"] == pytest.approx(cp.find_temporal_causes(table).table["strength"].item(), abs=0.12)


def test_windows_never_cross_series():
    position = np.tile(np.arange(15), 200)
    noise = np.random.default_rng(0).random((2, 3000)) < 0.03
    table = pd.DataFrame({"c": (position == 14) | noise[0], "e": (position == 0) | noise[1]})
    assert ["c", "e", 1, 1] in found(table, adjust=False)
    table = table.assign(id=np.arange(3000) // 15)
    assert not found(table, series="id")
    assert not found(table, series="id", effects="e", adjust=False)


def test_series_that_hold_nothing_but_their_ends_have_no_link():
    position = np.tile(np.arange(5), 200)
    assert not found(pd.DataFrame({"c": position == 4, "e": position == 0, "id": np.arange(1000) // 5}), 3, series="id")


def test_series_ids_that_look_alike_stay_apart(table):
    causes = cp.find_temporal_causes(table.assign(id=np.repeat(["NA", "007", "7"], 1000)), series="id")
    assert sorted(causes.recording.grid.labels) == ["007", "7", "NA"]


def test_an_event_log_shuffled_or_with_mixed_zones_is_the_same(table):
    events = as_log(table)
    expected = cp.find_temporal_causes(cp.read_log(events), "8h").table
    assert expected.iloc[:, :4].values.tolist() == [["dose", "rash", 2 * HOUR, 4 * HOUR]]
    east = events["time"].dt.tz_convert("+02:00").map(pd.Timestamp.isoformat)
    mixed = events.assign(time=east.where(events.index % 2 == 0, events["time"].dt.strftime("%Y-%m-%dT%H:%M:%SZ")))
    mixed.loc[::3, "time"] = events["time"].dt.strftime("%Y-%m-%d %H:%M:%S")
    messy = pd.concat([mixed, mixed.iloc[:1].assign(time=None)]).sample(frac=1, random_state=0)
    causes = cp.find_temporal_causes(messy, "8h", series="case", time="time", event="activity")
    pd.testing.assert_frame_equal(causes.table, expected)
    assert "Rows with no time or no series were left out: 1." in causes.notes


def test_equal_times_are_no_delay_whatever_their_order_in_the_file(table):
    doses = as_log(table).query("activity == 'dose'")
    both = [doses, doses.assign(activity="signature"), as_log(table).query("activity == 'rash'")]
    for events in (both, both[::-1]):
        assert {effect for _, effect, *_ in found(cp.read_log(pd.concat(events)), "8h")} == {"rash"}


def test_an_event_log_with_irregular_times():
    rng = np.random.default_rng(0)
    doses = rng.uniform(0, 5000, 300)
    hours = {"dose": doses, "rash": np.append(doses[:200] + rng.uniform(2, 4, 200), rng.uniform(0, 5000, 100))}
    events = pd.DataFrame(
        [(name, HOURS[0] + hour * HOUR) for name in hours for hour in hours[name]], columns=["what", "when"]
    )
    assert found(events, "12h", event="what") == [["dose", "rash", 2 * HOUR, 4 * HOUR]]


def test_a_mostly_idle_log_is_cut_short_and_gives_the_same_relation():
    rng = np.random.default_rng(0)
    doses, visits, rashes = rng.integers(0, 2_000_000, (3, 400))
    hours = {"dose": doses, "visit": visits, "rash": np.append(doses[:300] + rng.integers(2, 5, 300), rashes[:200])}
    events = pd.DataFrame([(name, hour) for name in hours for hour in hours[name]], columns=["what", "hour"])
    causes = cp.find_temporal_causes(events, 8, event="what", time="hour", step=1)
    assert causes.table.iloc[:, :4].values.tolist() == [["dose", "rash", 2, 4]]
    assert causes.table["strength"].item() == pytest.approx(0.75, abs=0.08)
    assert len(causes.recording.grid) < 30_000
    assert causes.explain("rash", at=hours["rash"][0])["at"].tolist() == [doses[0]]


def test_states_of_a_column_of_labels(table):
    stage = np.where(table["dose"], "deep", np.where(table["pulse"] > 85, "awake", "light"))
    assert found(table[["rash"]].assign(stage=stage)) == [['stage == "deep"', "rash", 2, 4]]


def test_a_conjunction_has_to_beat_its_parts():
    rng = np.random.default_rng(0)
    heat, (run, noise) = rng.normal(size=6000), rng.random((2, 6000)) < [[0.3], [0.03]]
    table = pd.DataFrame(
        {"heat": heat, "run": run, "both": noise | np.roll(run & (heat > 1), 2), "one": noise | np.roll(run, 2)}
    )
    rule = "heat > 1 and run == yes"
    assert found(table, causes=rule, effects=["both", "one"]) == [[rule, "both", 2, 2]]


@pytest.mark.parametrize("held", ["4", "4 steps", "4h"])
def test_a_state_that_has_held_for_a_time(held):
    rng = np.random.default_rng(0)
    level = pd.Series(worlds.drifting(rng, STEPS, 0.7)[:, 0])
    lasted = (level > 0.5).rolling(4).min().shift(3) == 1
    table = pd.DataFrame({"level": level, "fault": rng.random(STEPS) < 0.02 + 0.5 * lasted, "when": HOURS})
    rule = f"level > 0.5 for {held}"
    assert found(table, causes=[rule, "level > 0.5"]) == [[rule, "fault", 3, 3]]


def test_a_gap_leaves_a_rule_open_unless_something_settles_it():
    table = pd.DataFrame(
        {"x": [5, 5, np.nan, 5, 0, 5, 5, np.nan, 0, 5] * 20, "y": np.random.default_rng(0).normal(size=200)}
    )
    recording = cp.find_temporal_causes(table, 2, causes=["x > 1 for 2"], adjust=False).recording
    expected = [np.nan, 1, np.nan, np.nan, 0, 0, 1, np.nan, 0, 0]
    assert recording.line("x > 1 for 2")[recording.grid.places[:10]] == pytest.approx(expected, nan_ok=True)


def test_odd_names_stay_as_they_are(table):
    assert found(table.set_axis(["<b>a > 1</b> for 2", "年龄", 7], axis=1), effects="年龄")[0][:2] == [
        "<b>a > 1</b> for 2",
        "年龄",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_lag": 0}, "max_lag must be a positive number"),
        ({"max_lag": "2h"}, "the data have no dates"),
        ({"max_lag": "soon"}, "length of time"),
        ({"max_lag": 10**6}, "must be from 1 to 2,000"),
        ({"fdr": 5}, "fdr must be a share"),
        ({"effects": ["rsah"]}, 'Did you mean "rash"?'),
        ({"effects": []}, "effects is empty"),
        ({"causes": ["pulse >"]}, "The rule cannot be read"),
        ({"causes": ["pulse for 3"]}, "needs one state"),
        ({"series": "patient"}, 'no column "patient"'),
        ({"series": "pulse"}, "No series has two different times"),
        ({"time": "dose"}, 'The time column "dose"'),
        ({"event": "dose"}, "An event log needs times"),
        ({"noise": {"pulse": 50}, "causes": "pulse > 80"}, "whole spread"),
        ({"noise": 3}, "noise must be"),
        ({"exclude": ["dose", "pulse"]}, "A cause and an effect are needed"),
    ],
)
def test_bad_input_is_named(table, options, message):
    with pytest.raises(cp.CausalPrismError, match=re.escape(message)):
        cp.find_temporal_causes(table, **options)


def test_several_series_without_their_column_are_refused(table):
    with pytest.raises(cp.CausalPrismError, match="series="):
        cp.find_temporal_causes(table.assign(day=np.arange(STEPS) % 1000), time="day")


@given(st.integers(0, 10**6), st.integers(0, 400), st.integers(1, 30), st.floats(0, 0.9), st.integers(1, 40))
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_small_table_gives_a_sound_result_or_a_clear_refusal(seed, rows, max_lag, missing, series):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=rows)
    columns = {"x": x, "copy": np.roll(x, 1), "walk": x.cumsum(), "event": np.roll(x, 2) > rng.uniform(-1, 3)}
    table = pd.DataFrame(columns, dtype=float).mask(rng.random((rows, 4)) < missing**2)
    try:
        causes = cp.find_temporal_causes(table.assign(id=np.arange(rows) * series // (rows or 1)), max_lag, series="id")
    except cp.CausalPrismError:
        return
    accepted = causes.table
    assert causes.hypotheses["fdr"].between(0, 1).all()
    assert ((accepted["start"] >= 1) & (accepted["start"] <= accepted["end"]) & (accepted["end"] <= max_lag)).all()
    assert accepted["strength"].between(accepted["low"], accepted["high"]).all()


def test_progress_cancel_and_executor(table):
    shares, cancel = [], Event()
    with ThreadPoolExecutor(1) as executor:
        causes = cp.find_temporal_causes(table, progress=lambda share, _: shares.append(share), executor=executor)
    assert shares == sorted(shares)
    assert shares[-1] == 1
    pd.testing.assert_frame_equal(causes.hypotheses, cp.find_temporal_causes(table).hypotheses)
    cancel.set()
    with pytest.raises(cp.Cancelled):
        cp.find_temporal_causes(table, cancel=cancel)
