import io
import json
import sqlite3

import numpy as np
import orjson
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import causalprism_dash as cp
from causalprism_dash import numbers
from causalprism_dash.callbacks import covariate_projection, effect_validation, evidence_panel, subgroup_ranking
from causalprism_dash.figures import ranking
from causalprism_dash.figures.profiles import Profile
from causalprism_dash.figures.short_names import short_names
from causalprism_dash.work import Work
from causalprism_dash.workspace.rule_files import read_rules
from causalprism_dash.workspace.subgroup_list import edit, listed, travel


def test_edits_can_be_undone_and_are_there_for_a_new_process(found, workspace, desk):
    handle, mined = desk.keep(found), found.table["rule"].tolist()
    edit(desk, handle, {"children>=2": " Big\nfamilies "}, [mined[0]])
    edit(desk, handle, {mined[1]: "Second"})
    table = listed(cp.Workspace(workspace.path).desk(), handle)
    assert table["rule"].tolist() == ["children >= 2", *mined[1:]]
    assert table["name"].tolist()[:3] == ["Big families", "Second", ""]
    assert table["exploratory"].tolist()[:2] == [True, False]
    assert table["effect"][0] == found.effect("children >= 2").value
    for _ in range(3):
        travel(desk, handle, back=True)
    assert listed(desk, handle)["rule"].tolist() == mined
    travel(desk, handle, back=False)
    assert listed(desk, handle)["name"].tolist()[:2] == ["Big families", ""]


def test_a_rule_is_listed_once_however_it_is_spelt(found, desk):
    handle = desk.keep(found)
    edit(desk, handle, {"age > 60 and children > 0": None})
    assert edit(desk, handle, {"children>0 and age>60": None, "age<=35": None})[0] == "age > 60 and children > 0"
    assert len(listed(desk, handle)) == len(found.table) + 1


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("age > 30\nage >", "Rule 2"),
        ("agee > 30", 'Did you mean "age"'),
        ("spend > 100", "defines the treatment or the outcome"),
        ('[{"name": 1}]', "JSON"),
        (" ", "no rules"),
    ],
)
def test_a_bad_import_is_refused_whole(found, desk, text, words):
    handle = desk.keep(found)
    with pytest.raises(cp.CausalPrismError, match=words):
        subgroup_ranking.import_rules(desk, handle, text)
    assert not listed(desk, handle)["added"].any()


@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_exports_come_back_in(awkward, desk, suffix):
    handle, own = desk.keep(awkward), {"-1 < `<b>x</b>` <= 1": "=cmd()", 'x.1 in {"shop 1", "shop 2"}': "a, b"}
    rules = edit(desk, handle, own)
    exported = subgroup_ranking.export(desk, handle, rules, False, suffix).content
    exported = exported.decode() if suffix == "csv" else exported
    travel(desk, handle, back=True)
    assert subgroup_ranking.import_rules(desk, handle, exported) == rules
    assert listed(desk, handle)["name"].tolist()[:2] == list(own.values())
    assert "'=cmd()" in exported if suffix == "csv" else json.loads(exported)["subgroups"][0]["conditions"]


def test_exported_sql_selects_each_rules_rows(found, desk):
    handle, database = desk.keep(found), sqlite3.connect(":memory:")
    edit(desk, handle, {found.table["rule"][0]: "x\nDROP TABLE data;"})
    found.study.table.to_sql("data", database)
    script = subgroup_ranking.export(desk, handle, found.table["rule"].tolist(), False, "sql").content
    assert [len(database.execute(query).fetchall()) for query in script.split("\n\n")] == found.table["rows"].tolist()


@pytest.mark.parametrize(
    "rule",
    [
        "(30 <= 年龄 < 50 or 年龄 is missing)",
        '`a~b` != "=1+1"',
        "`a~b` is missing",
        'x.1 not in {"shop 3"}',
        "`2nd` > 2024-06-01",
        "`Annual Income` == false",
    ],
)
def test_the_editors_controls_give_the_rows_of_the_text(awkward, desk, rule):
    handle, table = desk.keep(awkward), awkward.study.table
    controls = subgroup_ranking.preview(desk, handle, rule)["controls"]
    touched = [{key: value for key, value in control.items() if key != "text"} for control in controls]
    sent = orjson.loads(orjson.dumps(touched, option=orjson.OPT_SERIALIZE_NUMPY))
    again = subgroup_ranking.preview(desk, handle, controls=sent)["row"]["rule"]
    assert np.array_equal(cp.Rule.parse(again).covers(table), cp.Rule.parse(rule).covers(table))


@given(st.lists(st.floats(-1e9, 1e9, width=32), min_size=8, max_size=30, unique=True))
def test_a_profile_holds_every_row(values):
    profile = Profile.of(pd.Series(values, name="x"))
    assert profile.low < profile.high
    assert profile.shares.sum() == pytest.approx(1)
    assert profile.mark(cp.Rule.parse("x > -1e10").conditions[0]) == [0, 1]


def test_a_refused_file_of_new_data_is_not_kept(found, desk):
    result, file = desk.keep(found), desk.keep_file("other.csv", io.BytesIO(b"a,b\n1,2\n3,4\n"))
    with pytest.raises(cp.CausalPrismError):
        evidence_panel.try_new_data(desk, Work(), result, file=file)
    assert desk.handles() == {result}


def test_long_names_keep_the_words_that_tell_them_apart():
    alike = [f"Average monthly {what} over the last twelve months" for what in ("balance", "spend", "income")]
    twins = [f"{'a' * 30}{number}{'b' * 30}" for number in (1, 2)]
    assert list(short_names(["age", *alike, *twins]).values()) == ["age", "…balance…", "…spend…", "…income…", *twins]


def test_a_front_too_large_for_one_answer_is_cut_and_says_so(found, desk, monkeypatch):
    monkeypatch.setattr(ranking, "MOST_BYTES", 5_000)
    answer = subgroup_ranking.front(desk, desk.keep(found))
    assert answer["leftOut"] == len(found.front) - len(answer["rows"]) > 0


def test_validation_draws_the_matching_of_the_held_out_rows(found, desk):
    shown, matching = effect_validation.matched(desk, desk.keep(found), "age > 25"), found.match("age > 25")
    pairs, overlap = shown["pairs"], shown["overlap"]
    assert overlap["treated"]["matched"].sum() == overlap["control"]["matched"].sum() == len(matching.pairs)
    assert overlap["control"]["all"].sum() == len(matching.pairs) + matching.unmatched_control
    rows = [int(label) for label in pairs["labels"]]
    spend = found.study.table["spend"].to_numpy()[rows]
    assert found.held_out[rows].all()
    assert np.allclose(spend[::2] - spend[1::2], pairs["differences"])
    assert np.median(pairs["differences"]) == pytest.approx(matching.pairs["difference"].median(), abs=1)
    assert shown["sentence"].startswith("For this exploratory rule the treatment appears to raise “spend”")


def test_the_sentence_has_the_rankings_interval_and_warns_of_columns_left_out(found, desk):
    handle = desk.keep(cp.Study(found.study.table, "voucher", "spend", covariates=["age", "member"]).mine())
    edit(desk, handle, dict.fromkeys(f"children > 0 and age > {age}" for age in range(20, 40)))
    row = listed(desk, handle).iloc[0]
    sentence = effect_validation.matched(desk, handle, row["rule"])["sentence"]
    assert f"{numbers.signed(row['low'])} to {numbers.signed(row['high'])}" in sentence
    assert '"children", which the study left out' in sentence


def test_no_effect_is_claimed_where_the_interval_holds_zero(awkward, desk):
    shown = effect_validation.matched(desk, desk.keep(awkward), "`<b>x</b>` <= 0")
    assert "no clear effect on the chance of “left”" in shown["sentence"]


def test_the_map_counts_the_whole_table(found, desk):
    table = found.study.table
    young, app = table["age"] <= 35, table["channel"] == "app"
    members = covariate_projection.members(desk, desk.keep(found), "age <= 35", 'channel == "app"')
    assert members["counts"] == np.bincount(young + 2 * app).tolist()
    assert members["codes"].count("3") == (young & app).sum()


@pytest.mark.parametrize("levels", [["jan", "feb", "dec"], ["Monday", "Friday"], ["shop 9", "Shop 10", "web"]])
def test_categories_are_drawn_in_their_natural_order(levels):
    assert Profile.of(pd.Series(levels[::-1], name="x")).drawing()["levels"] == levels


@pytest.mark.parametrize(
    "text",
    [
        "name,rule\r007,age <= 35\r,age > 60",
        "My subgroups;\n\nName; Rule \n007; age <= 35\n;\n;age > 60\n",
        "rule\tname\r\nage <= 35\t007\r\nage > 60\t\r\n",
    ],
)
def test_rule_files_are_read_as_spreadsheets_save_them(text):
    assert read_rules(text) == {"age <= 35": "007", "age > 60": None}


def test_a_single_column_of_rules_may_hold_commas():
    assert list(read_rules('Rule\njob in {"a", "b"}\nage > 3')) == ['job in {"a", "b"}', "age > 3"]
