import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import causalprism_dash as cp

START = pd.Timestamp("2024-01-01")


def log_of(cases):
    """A log from {case: [(activity, hour, attributes?)]}."""
    rows = [
        {"case": case, "activity": activity, "time": START + pd.Timedelta(hours=hour), **dict(*more)}
        for case, events in cases.items()
        for activity, hour, *more in events
    ]
    return cp.read_log(pd.DataFrame(rows))


def table_of(cases, outcomes=None, **options):
    options = {"decision": "decide", "treatment": "treat", "within": "1h"} | options
    return log_of({"no decision": [("treat", 0), ("end", 0)]} | cases).case_table(
        outcomes=outcomes or {"hours": cp.Duration()}, **options
    )


def test_cases_that_could_fake_an_effect_are_left_out_and_counted():
    table = table_of(
        {
            "treated": [("decide", 0), ("treat", 1), ("end", 5)],
            "untreated": [("decide", 0), ("end", 9)],
            "late": [("decide", 0), ("treat", 2), ("end", 7)],
            "no decision": [("treat", 0), ("end", 4)],
            "treated before": [("treat", 0), ("decide", 0), ("end", 4)],
            "ended untreated": [("decide", 0), ("end", 0.5)],
            "ended treated": [("decide", 0), ("treat", 0.2), ("end", 0.5)],
            "too recent": [("decide", 8.5)],
        }
    )
    assert table["treated"].to_dict() == {"late": False, "treated": True, "untreated": False}
    assert table["outcome:hours"].to_dict() == {"late": 6, "treated": 4, "untreated": 8}
    counted = {"no_decision": 1, "treated_before": 1, "ended_in_window": 2, "window_cut_short": 1, "treated_late": 1}
    assert table.attrs["counts"].items() >= counted.items()


def test_each_kind_of_outcome_counts_from_the_windows_end_to_the_horizon():
    events = [
        ("decide", 0, {"cost": 100}),
        ("test", 0.5, {"cost": 10, "level": 1}),
        ("test", 3, {"cost": 1, "level": 2}),
    ]
    events += [("test", 6, {"cost": 2, "level": 3}), ("alarm", 8), ("end", 11)]
    outcomes = {
        "alarm": cp.Occurs("alarm"),
        "early alarm": cp.Occurs("alarm", horizon="3h"),
        "to end": cp.Duration(),
        "to alarm": cp.Duration("alarm", unit="minutes"),
        "capped": cp.Duration("alarm", horizon="3h"),
        "tests": cp.Count("test"),
        "steps": cp.Count(horizon="5h"),
        "level": cp.Attribute("level"),
        "early level": cp.Attribute("level", horizon="3h"),
        "cost": cp.Sum("cost"),
    }
    row = table_of({"a": events}, outcomes).iloc[0]
    assert row.filter(like="outcome:").tolist() == [1, 0, 10, 420, 3, 2, 2, 3, 2, 3]
    assert row[["cost", "hours since start"]].tolist() == [100, 0]


def test_a_notebook_and_a_report_say_what_the_log_holds_and_what_the_columns_mean():
    log = cp.read_log(cp.example("emergency").head(1_200))
    assert "<td>Specialist review</td>" in log._repr_html_()
    outcomes = {"back": cp.Occurs(["Return", "Intensive care"], horizon="3D"), "stay": cp.Duration(unit="days")}
    cases = log.case_table(decision="Assessment", treatment="Specialist review", within="4h", outcomes=outcomes)
    assert list(cases.attrs["meanings"].values()) == [
        'whether "Specialist review" begins within 4h of "Assessment"',
        'whether "Return" or "Intensive care" happens, in the 3D after the window',
        "the days until the case ends, after the window",
    ]
    report = cp.report(cp.allocate(cp.Study(cases, "treated", "outcome:stay").individual_effects()))
    assert "is the days until the case ends" in report
    assert len(repr(report)) < 100


def test_a_follow_up_cut_short_is_not_taken_for_nothing_happening():
    cases = {
        "came back": [("decide", 0), ("end", 5), ("back", 30)],
        "stayed away": [("decide", 0), ("end", 5)],
        "recent": [("decide", 90), ("end", 95)],
        "still here": [("decide", 96), ("test", 100)],
    }
    outcomes = {"back": cp.Occurs("back", horizon="2D"), "hours": cp.Duration()}
    table = table_of(cases, outcomes, ends="end")
    np.testing.assert_array_equal(table["outcome:back"], [1, 0, np.nan, np.nan])
    np.testing.assert_array_equal(table["outcome:hours"], [4, 4, 4, np.nan])
    assert table.attrs["counts"]["cut_short"] == {"back": 2, "hours": 1}
    assert table_of(cases, outcomes, until="2024-02-01")["outcome:back"].tolist() == [1, 0, 0, 0]


def test_a_return_does_not_keep_a_case_that_left_inside_the_window():
    cases = {f"stay {n}": [("decide", n), ("test", n + 2), ("end", n + 5)] for n in range(5)}
    cases |= {"left": [("decide", 0), ("end", 0.5)], "left and back": [("decide", 0), ("end", 0.5), ("back", 50)]}
    assert table_of(cases, {"back": cp.Occurs("back")}).attrs["counts"]["ended_in_window"] == 2


def test_features_are_what_was_known_at_the_decision():
    cases = {
        "a": [
            ("test", 8, {"level": 1}),
            ("test", 9, {"level": 2}),
            ("decide", 10),
            ("test", 10, {"level": 9}),
            ("end", 20),
        ],
        "b": [("decide", 12), ("end", 30)],
        "c": [("decide", 25), ("end", 30)],
    }
    table = table_of(cases, ends="end")
    known = table.loc["a", ["level", "count:test", "hours since start", "hour of day", "weekday"]]
    assert known.tolist() == [2, 2, 2, 10, "Monday"]
    assert table["open cases"].tolist() == [0, 1, 1]


def test_the_time_of_day_is_on_the_local_clock():
    times = ["2024-01-01T23:30:00-05:00", "2024-01-02T06:00:00+0100", "2024-01-02T09:00:00Z"]
    log = cp.read_log(pd.DataFrame({"case": 1, "activity": ["decide", "treat", "end"], "time": times}))
    row = log.case_table(decision="decide", treatment="treat", within="1h", outcomes={}).iloc[0]
    assert row[["treated", "hour of day", "weekday"]].tolist() == [True, 23.5, "Monday"]
    assert log.offsets.tolist() == [-5 * 3600, 3600, 0]


def test_an_activity_with_a_lifecycle_counts_once_and_begins_at_its_start():
    def step(activity, hour, transition):
        return activity, hour, {"lifecycle:transition": transition}

    before = [step("test", 0, "START"), step("test", 1, "COMPLETE"), step("decide", 2, "COMPLETE")]
    after = [step("treat", 5, "COMPLETE"), step("end", 9, "COMPLETE")]
    table = table_of(
        {
            "started": [*before, step("treat", 2.5, "START"), *after],
            "waiting": [*before, step("treat", 2.5, "SCHEDULE"), step("treat", 4, "START"), *after],
        }
    )
    assert table["treated"].tolist() == [True, False]
    assert table["count:test"].tolist() == [1, 1]


def test_a_case_attribute_that_is_an_outcome_is_no_feature():
    cases = {name: [("decide", 0, {"bill": bill}), ("end", 5, {"bill": bill})] for name, bill in [("a", 5), ("b", 7)]}
    table = table_of(cases, {"bill": cp.Attribute("bill")})
    assert table["outcome:bill"].tolist() == [5, 7]
    assert "bill" not in table
    assert 'known from the start of a case: "bill"' in " ".join(table_of(cases).attrs["notes"])


def events_between(first, last):
    values = st.fixed_dictionaries({}, optional={"level": st.integers(0, 9), "ward": st.sampled_from("xyz")})
    activities = st.sampled_from(["test", "scan", "treat", "decide", "end"])
    return st.lists(st.tuples(activities, st.integers(first, last), values), max_size=6)


@given(
    past=st.lists(events_between(0, 30), min_size=1, max_size=4),
    futures=st.lists(st.lists(events_between(30, 90), min_size=4, max_size=4), min_size=2, max_size=2),
    ends=st.sampled_from([None, "end"]),
)
def test_changing_later_events_changes_no_feature(past, futures, ends):
    tables = []
    for future in futures:
        cases = {f"case {n}": [*early, ("decide", 30), *future[n], ("end", 99)] for n, early in enumerate(past)}
        cases["fixed"] = [("decide", 0, {"level": 0.5, "ward": "x"}), ("treat", 0.5), ("end", 99)]
        tables.append(table_of(cases, ends=ends).drop(columns=["treated", "outcome:hours"]))
    both = tables[0].index.intersection(tables[1].index)
    assume(len(both) > 1)
    pd.testing.assert_frame_equal(tables[0].loc[both], tables[1].loc[both], check_like=True)


def test_a_useless_treatment_that_only_survivors_get_shows_no_effect():
    rng = np.random.default_rng(0)
    stay, due = rng.exponential(6, 4_000), np.where(rng.random(4_000) < 0.5, rng.uniform(0, 4, 4_000), np.inf)
    steps = {"decide": np.zeros(4_000), "treat": np.where(due < stay, due, np.nan), "end": stay}
    hours = pd.DataFrame(steps).rename_axis(index="case", columns="activity").stack().dropna()
    log = cp.read_log((START + pd.to_timedelta(hours, unit="h")).rename("time").reset_index())
    assert stay[due < stay].mean() - stay[due >= stay].mean() > 2
    table = log.case_table(decision="decide", treatment="treat", within="4h", outcomes={"hours": cp.Duration()})
    effect = cp.Study(table, "treated", "outcome:hours").effect()
    assert effect.low < 0 < effect.high


def test_no_outcome_is_a_covariate_even_after_a_trip_through_csv(tmp_path):
    outcomes = {"returned": cp.Occurs("Return", horizon="30D"), "hours": cp.Duration()}
    log = cp.read_log(cp.example("emergency").head(12_000))
    log.case_table(decision="Assessment", treatment="Specialist review", within="4h", outcomes=outcomes).to_csv(
        tmp_path / "c.csv"
    )
    covariates = cp.Study(cp.read_table(tmp_path / "c.csv"), "treated", "outcome:returned").covariates
    assert "age" in covariates
    assert not {"case", "outcome:hours"} & set(covariates)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"decision": "Decid"}, 'Did you mean "decide"'),
        ({"treatment": "decide"}, "both the decision and the treatment"),
        ({"within": 60}, "length of time"),
        ({"within": "-1h"}, "length of time"),
        ({"within": "2D"}, "No case is left"),
        ({"until": "2023-01-01"}, "no earlier than the last event"),
        ({"outcomes": {"x": "end"}}, "outcomes maps names"),
        ({"outcomes": {"x": cp.Sum("ward")}}, 'holds "east"'),
        ({"outcomes": {"x": cp.Attribute("wart")}}, 'Did you mean "ward"'),
    ],
)
def test_bad_definitions_name_their_cause(options, message):
    with pytest.raises(cp.CausalPrismError, match=message):
        table_of({"a": [("decide", 0, {"ward": "east"}), ("treat", 0.5), ("end", 5)]}, **options)


def test_sepsis_agrees_with_a_loop_over_its_cases(public_data):
    log = cp.read_log(public_data / "eventlogs" / "sepsis.xes.gz")
    outcomes = {"returned": cp.Occurs("Return ER", horizon="60D")}
    table = log.case_table(decision="ER Sepsis Triage", treatment="IV Antibiotics", within="1h", outcomes=outcomes)
    traces = {}
    for case, activity, time in log.events[["case", "activity", "time"]].itertuples(index=False):
        traces.setdefault(case, []).append((activity, time))
    expected = []
    for trace in map(traces.get, table.index):
        end = next(time for activity, time in trace if activity == "ER Sepsis Triage") + pd.Timedelta("1h")
        treated = any(activity == "IV Antibiotics" and time <= end for activity, time in trace)
        back = any(activity == "Return ER" and end < time <= end + pd.Timedelta("60D") for activity, time in trace)
        expected.append([treated, back])
    assert len(table) > 800
    assert table[["treated", "outcome:returned"]].astype(bool).to_numpy().tolist() == expected
