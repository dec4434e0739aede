"""Explanations, hypotheses of one's own, storage, the summary and the command."""

import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import causalprism_dash as cp
from benchmarks import temporal_worlds as worlds
from causalprism_dash.app.cli import build
from causalprism_dash.figures.temporal_summary import summary


@pytest.fixture(scope="module")
def table():
    """Smoke and, less often, a test set off an alarm. Smoke also leaves a smell. Rows from 5000 on are staged."""
    rng = np.random.default_rng(0)
    smoke, drill, noise = rng.random((3, 5200)) < [[0.03], [0.03], [0.01]]
    alarm = noise | worlds.trigger(rng, smoke, 3, 5, 0.9) | worlds.trigger(rng, drill, 1, 2, 0.4)
    smell = np.roll(smoke, 1) | (rng.random(5200) < 0.002)
    table = pd.DataFrame({"smoke": smoke, "drill": drill, "alarm": alarm, "smell": smell}, dtype=float)
    table.loc[5000:] = 0
    table.loc[[5020, 5050, 5080, 5110, 5140], "alarm"] = 1
    table.loc[[5016, 5044], "smoke"] = table.loc[5019, "drill"] = table.loc[[5017, 5045, 5077], "smell"] = 1
    table.loc[[5076, 5106], "smoke"] = np.nan
    return table


@pytest.fixture(scope="module")
def causes(table):
    return cp.find_temporal_causes(table, 8, effects=["alarm", "smell"])


def test_the_stronger_cause_ranks_first(causes):
    reasons = causes.explain("alarm", at=5020)
    assert reasons[["cause", "at", "lag"]].values.tolist() == [["smoke", 5016, 4], ["drill", 5019, 1]]
    assert reasons["score"].tolist() == reasons["strength"].tolist()


def test_imperfect_timing_counts_for_less(causes):
    reason = causes.explain("alarm", at=5050).squeeze()
    assert (reason["lag"], reason["timing"]) == (6, pytest.approx(2 / 3))
    assert reason["score"] == pytest.approx(reason["strength"] * 2 / 3)
    assert causes.explain("alarm", at=5050, slack=0).empty


def test_a_missing_cause_is_judged_by_its_other_effects(causes):
    smelt = causes.explain("alarm", at=5080).squeeze()
    assert (smelt["cause"], smelt["observed"]) == ("smoke", False)
    assert smelt["probability"] > 0.85
    assert causes.explain("alarm", at=5110)["probability"].sum() < 0.05


def test_an_event_with_no_known_cause_and_a_time_with_no_event(causes):
    assert causes.explain("alarm", at=5140).empty
    with pytest.raises(cp.CausalPrismError, match=r"did not happen at 5021\. The nearest time to explain is 5020"):
        causes.explain("alarm", at=5021)
    with pytest.raises(cp.CausalPrismError, match="0 rows labelled"):
        causes.explain("alarm", at=10**6)
    with pytest.raises(cp.CausalPrismError, match="not among the effects"):
        causes.explain("smoke", at=5016)


def test_explaining_by_date_stays_inside_the_series(table):
    days = pd.Timestamp("2000-01-01") + pd.to_timedelta(table.index, unit="D")
    causes = cp.find_temporal_causes(
        table.assign(day=days, site=np.where(table.index < 5018, "a", "b")), "8D", series="site"
    )
    reasons = causes.explain("alarm", at=str(days[5020].date()), series="b")
    assert reasons[["cause", "at", "lag"]].values.tolist() == [["drill", days[5019], pd.Timedelta("1D")]]
    with pytest.raises(cp.CausalPrismError, match="several series"):
        causes.explain("alarm", at=days[5020])
    with pytest.raises(cp.CausalPrismError, match="Nothing was recorded"):
        causes.explain("alarm", at=days[5020], series="a")


def test_a_measurement_is_explained_by_what_it_still_carries():
    rng = np.random.default_rng(0)
    push = rng.random(4000) < 0.02
    push[3000:3040], push[3030] = False, True
    level = np.convolve(5 * np.roll(push, 2) + rng.normal(size=4000) / 3, 0.8 ** np.arange(60))[:4000]
    reason = cp.find_temporal_causes(pd.DataFrame({"push": push, "level": level})).explain("level", at=3036).squeeze()
    assert (reason["at"], reason["score"]) == (3030, pytest.approx(5 * 0.8**4, rel=0.15))


def test_hypotheses_of_ones_own(causes):
    assert causes.test("smoke", "alarm", 3, 5)["strength"] == pytest.approx(
        causes.table.set_index("cause").loc["smoke", "strength"].iloc[1], abs=0.01
    )
    assert causes.test("smell", "alarm", 2, 4)["verdict"] != "accepted"
    assert causes.test("smoke", "alarm", 7, 8)["verdict"] != "accepted"
    assert causes.test("drill", "smoke == yes")["verdict"] == "not significant"
    with pytest.raises(cp.CausalPrismError, match="end within max_lag"):
        causes.test("smoke", "alarm", 3, 50)
    with pytest.raises(cp.CausalPrismError, match="two columns"):
        causes.test("smoke", "smoke")


def test_the_profile_is_the_plain_mean_at_each_lag(causes, table):
    profile = causes.profile("smoke", "alarm")
    expected = [table["alarm"].shift(-lag)[table["smoke"] == 1].mean() for lag in range(9)]
    assert profile["after_cause"].tolist() == pytest.approx(expected)
    assert profile["baseline"].iloc[0] == pytest.approx(table["alarm"].mean())


def test_later_changes_to_the_table_do_not_reach_the_result(table):
    mine = table.copy()
    causes = cp.find_temporal_causes(mine, 8)
    mine.loc[5020, "alarm"] = 0
    assert len(causes.explain("alarm", at=5020)) == 2


def test_a_stored_result_is_the_same(causes, tmp_path):
    from causalprism_dash.workspace.kinds import causes as kind

    cp.save(causes, tmp_path / "saved")
    for restored in (cp.load(tmp_path / "saved"), kind.restore(kind.state(causes))):
        pd.testing.assert_frame_equal(restored.hypotheses, causes.hypotheses)
        pd.testing.assert_frame_equal(restored.explain("alarm", at=5080), causes.explain("alarm", at=5080))
        assert repr(restored) == repr(causes)


def test_the_summarys_code_makes_the_result_again(causes, table):
    shown, scope = summary(causes), {"cp": cp, "table": table}
    exec(shown.code, scope)
    pd.testing.assert_frame_equal(scope["causes"].table, causes.table)
    assert "3 to 5 steps" in shown.tables["Accepted relations"]["Delay"].tolist()
    assert len(shown.figures) == 4
    assert summary(cp.find_temporal_causes(table[["smoke", "drill"]])).lead.startswith("No cause stands out")


def test_the_command(table, tmp_path):
    table.assign(when=pd.date_range("2024", periods=len(table), freq="h")).to_csv(tmp_path / "alarms.csv", index=False)
    arguments = ["temporal", str(tmp_path / "alarms.csv"), "--max-lag", "8h", "--effect", "alarm"]
    arguments += ["--explain", "alarm", "--at", "2024-07-28 04:00"]
    document = json.loads(CliRunner().invoke(build(), [*arguments, "--json"]).stdout)
    assert [(row["cause"], row["start"]) for row in document["causes"]] == [
        ("smoke", "P0DT3H0M0S"),
        ("drill", "P0DT1H0M0S"),
    ]
    assert [row["cause"] for row in document["explanation"]] == ["smoke", "drill"]
    printed = CliRunner().invoke(build(), [*arguments, "--all"]).stdout
    assert all(words in printed for words in ("3 to 5 hours", "explained by other causes", "4 hours before"))
    assert "go together" in str(CliRunner().invoke(build(), arguments[:-2]).exception)
