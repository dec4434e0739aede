import io

import numpy as np
import pandas as pd
import pytest

import causalprism_dash as cp

CLEAN = """case,activity,time,cost
a,Arrive,2024-03-13 08:00,1.5
a,Treat,2024-03-13 09:30,20
b,Arrive,2024-03-14 14:00,2.25
b,Leave,2024-03-15 15:00,
c,Arrive,2024-03-16 10:00,3
"""


def read(text, **options):
    return cp.read_log(io.BytesIO(text if isinstance(text, bytes) else text.encode()), **options)


def test_shuffled_rows_give_the_sorted_log():
    events = cp.example("emergency").head(2_000).drop_duplicates(["case", "time"])
    shuffled = events.sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(cp.read_log(shuffled).events, cp.read_log(events).events)


def test_file_order_breaks_a_tie():
    log = read("case,activity,time\n1,Zip,2024-01-01 10:00\n1,Add,2024-01-01 10:00\n1,Mid,2024-01-01 09:00\n")
    assert log.events["activity"].tolist() == ["Mid", "Zip", "Add"]


def test_ids_stay_as_written():
    log = read("case,activity,time\nNA,x,2024-01-01\n007,x,2024-01-02\n7,x,2024-01-03\n")
    assert log.cases.tolist() == ["NA", "007", "7"]


def test_mixed_zones_are_ordered_and_unusable_events_counted():
    log = read(
        "case,activity,time\n1,third,2024-01-01 10:30:00\n1,second,2024-01-01T10:00:00Z\n"
        "1,first,2024-01-01T11:00:00+02:00\n1,untimed,\n,stray,2024-01-01T10:00:00Z\n"
    )
    assert log.events["activity"].tolist() == ["first", "second", "third"]
    notes = " ".join(log.notes)
    assert "1 event with no usable time" in notes
    assert "1 event with no usable case" in notes
    assert "taken as UTC" in notes


def test_timezone_places_times_that_state_none():
    log = read("case,activity,time\n1,x,2024-07-01 12:00\n1,y,2024-07-01T11:00Z\n", timezone="Europe/Amsterdam")
    assert log.events["time"].dt.hour.tolist() == [10, 11]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "Ward export\n\n" + CLEAN.replace("b,Arrive", "\n b , Arrive "),
        CLEAN.replace("case,activity,time", "Case ID,Activity,Complete Timestamp"),
        CLEAN.replace("case,activity,time", "case:concept:name,concept:name,time:timestamp"),
        CLEAN.replace("c,Arrive", "c,ARRIVE."),
        pd.Series([CLEAN]).str.replace(r"2024-03-(\d\d)", r"\1/03/2024", regex=True)[0],
        pd.Series([CLEAN]).str.replace(r"2024-03-(\d\d)", r"Mar \1 2024", regex=True)[0],
    ],
)
def test_files_as_people_save_them_give_the_clean_log(saved):
    pd.testing.assert_frame_equal(read(saved).events, read(CLEAN).events)


def test_workbooks_parquet_and_seconds_since_1970(tmp_path):
    table = pd.read_csv(io.StringIO(CLEAN), parse_dates=["time"])
    table.to_excel(tmp_path / "log.xlsx", index=False)
    table.to_parquet(tmp_path / "log.parquet")
    table.assign(time=table["time"].dt.as_unit("s").astype("int64")).to_csv(tmp_path / "log.csv", index=False)
    for name in ("log.xlsx", "log.parquet", "log.csv"):
        pd.testing.assert_frame_equal(cp.read_log(tmp_path / name).events, read(CLEAN).events)


def test_dates_that_could_be_either_way_round_are_not_guessed():
    text = "case,activity,time\n1,x,01/02/2024 10:00\n1,y,02/01/2024 10:00\n"
    with pytest.raises(cp.CausalPrismError, match="day_first"):
        read(text)
    assert read(text, day_first=True).events["activity"].tolist() == ["y", "x"]


def test_columns_can_be_named_and_the_callers_table_is_untouched():
    table = pd.DataFrame({"who": [2, 1], "what": ["A", "a"], "when": ["2024-01-02", "2024-01-01"], "time": [5, 6]})
    before = table.copy()
    log = cp.read_log(table, case="who", activity="what", time="when")
    assert log.events.columns.tolist() == ["case", "activity", "time", "event:time"]
    assert log.events["activity"].tolist() == ["a", "A"]
    pd.testing.assert_frame_equal(table, before)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("who,activity,time\n1,x,2024-01-01\n", {}, 'the case of each event.*"who"'),
        (CLEAN, {"case": "cas"}, 'Did you mean "case"'),
        (CLEAN, {"case": "time", "time": "time"}, "a column each"),
        ("case,activity,time\n1,x,soon\n", {}, 'such as "soon"'),
        ("case,activity,time\n1,x,12\n", {}, "unit is unknown"),
        (CLEAN, {"timezone": "Mars"}, "Mars"),
        (CLEAN, {"colour": "red"}, "colour"),
        (CLEAN, {"limits": cp.TableLimits(rows=2)}, "limit of 2 rows"),
    ],
)
def test_bad_input_names_its_cause(text, options, message):
    with pytest.raises(cp.CausalPrismError, match=message):
        read(text, **options)


def test_a_dataframe_may_have_its_case_as_the_index_and_lists_in_its_cells():
    events = cp.example("emergency").head(300)
    log = cp.read_log(events.assign(tags=[["a", 1]] * 300).set_index("case"))
    pd.testing.assert_frame_equal(log.events.drop(columns="tags"), cp.read_log(events).events)
    cases = log.case_table(decision="Assessment", treatment="Specialist review", within="4h", outcomes={})
    assert set(cases["tags"]) == {"['a', 1]"}


def test_an_archive_opened_as_text_is_refused():
    with pytest.raises(cp.CausalPrismError, match='"rb"'):
        cp.read_log(io.TextIOWrapper(io.BytesIO(b"\x1f\x8b"), encoding="utf-8"))


def test_a_stream_past_the_limit_is_not_read_to_its_end():
    stream = io.BytesIO(b"case,activity,time\n" * 2_000_000)
    with pytest.raises(cp.CausalPrismError, match="limit of 1 MB"):
        cp.read_log(stream, limits=cp.TableLimits(megabytes=1))
    assert stream.read(1)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(cp.CausalPrismError, match=r"gone\.xes"):
        cp.read_log(tmp_path / "gone.xes")


def test_the_picture_runs_forwards_from_the_first_activity():
    activities, steps = cp.read_log(cp.example("emergency").head(5_000)).process()
    place = pd.Index(activities["activity"]).get_indexer
    assert (
        np.diff(place(["Registration", "Triage", "Assessment", "Specialist review", "Discharge", "Return"])) > 0
    ).all()
    assert (place(steps["source"]) < place(steps["target"])).all()
    assert set(steps["target"]) == set(activities["activity"]) - {"Registration"}


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("running-example.xes", (6, 42, 8)),
        ("running-example.csv", (6, 42, 8)),
        ("roadtraffic100traces.xes", (100, 390, 10)),
        ("sepsis.xes.gz", (1_050, 15_214, 16)),
        ("sepsis.csv", (1_050, 15_214, 16)),
        ("bpic2012.xes.gz", (13_087, 262_200, 24)),
    ],
)
def test_public_logs_have_their_published_counts(public_data, name, counts):
    log = cp.read_log(public_data / "eventlogs" / name)
    assert (len(log.cases), len(log.events), len(log.activities)) == counts
