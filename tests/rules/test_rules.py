import json
import sqlite3

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import causalprism_dash as cp
from causalprism_dash.rules.conditions import Among, Interval

TABLE = pd.DataFrame(
    {
        "age": [20, 30, 40, np.nan, 60],
        "job": ["admin", "retired", None, 'o\'neil "jr"', "admin"],
        "Annual Income": [1.5, 2.5, 3.5, 4.5, 5.5],
        "owner": [True, False, True, False, True],
        "joined": pd.to_datetime(["2020-01-01", "2021-06-01", None, "2023-01-01", "2024-01-01"]),
    }
)
JOBS = ["admin", "retired", 'o\'neil "jr"', "unseen"]


def intervals(columns, bounds):
    limits = st.tuples(bounds, st.none()) | st.tuples(st.none(), bounds) | st.tuples(bounds, bounds)
    flags = st.tuples(st.booleans(), st.booleans(), st.booleans())
    return st.builds(lambda column, ends, flags: Interval(column, *ends, *flags), columns, limits, flags)


def sets(columns, values):
    return st.builds(Among, columns, st.lists(values, max_size=3).map(tuple), st.booleans(), st.booleans())


numbers = st.floats(allow_nan=False, allow_infinity=False)
dates = st.datetimes(pd.Timestamp("1900"), pd.Timestamp("2100")).map(pd.Timestamp)
any_rules = st.lists(
    intervals(st.text(), numbers) | intervals(st.text(), dates) | sets(st.text(), st.text() | numbers | st.booleans()),
    max_size=4,
).map(cp.Rule)
table_rules = st.lists(
    intervals(st.just("age"), st.sampled_from([20.0, 30.0, 45.0, 60.0]))
    | sets(st.just("age"), st.sampled_from([20, 40, 60]))
    | sets(st.just("job"), st.sampled_from(JOBS)),
    max_size=3,
).map(cp.Rule)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("age > 30", [2, 4]),
        ("age ≥ 30 AND age < 60", [1, 2]),
        ("20 < age <= 40", [1, 2]),
        ("age between 20 and 30", [0, 1]),
        ("age is missing", [3]),
        ("job is not missing", [0, 1, 3, 4]),
        ("(age > 40 or age is missing)", [3, 4]),
        ('age > 25 and job in {"admin", "retired"}', [1, 4]),
        ("job = admin or job == 'retired'", [0, 1, 4]),
        ('job != "admin"', [1, 3]),
        ("job not in [admin, retired]", [3]),
        ("Annual Income > 4", [3, 4]),
        ("`Annual Income` <= 1.5", [0]),
        ('owner == "yes"', [0, 2, 4]),
        ("owner == 0", [1, 3]),
        ("joined >= 2023-01-01", [3, 4]),
        ('joined < "2021-06-01"', [0]),
        ("joined == 2021-06-01", [1]),
        ("everyone", [0, 1, 2, 3, 4]),
    ],
)
def test_text_covers_the_rows_it_names(text, rows):
    assert np.flatnonzero(cp.Rule.parse(text).covers(TABLE)).tolist() == rows


@settings(max_examples=200)
@given(any_rules)
def test_text_and_json_parse_back(rule):
    assert cp.Rule.parse(str(rule)) == rule
    assert cp.Rule.from_json(rule.to_json()) == rule


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"(){}[],<>=!`\"'\\ x1-.", " and ", " or ", " in ", " is ", " not ", "2020-13-01"])))
def test_any_text_parses_or_gives_our_error(pieces):
    try:
        rule = cp.Rule.parse("".join(pieces))
    except cp.CausalPrismError:
        return
    assert cp.Rule.parse(str(rule)) == rule


@given(table_rules)
def test_sql_selects_the_same_rows(rule):
    database = sqlite3.connect(":memory:")
    TABLE.to_sql("people", database, index_label="position")
    selected = [row for (row,) in database.execute(f"SELECT position FROM people WHERE {rule.to_sql()} ORDER BY 1")]
    database.close()
    assert selected == np.flatnonzero(rule.covers(TABLE)).tolist()


@settings(max_examples=200)
@given(table_rules, table_rules)
def test_merge_covers_both_and_a_conjunction_covers_the_shared_rows(a, b):
    assert a.merge(b).covers(TABLE)[a.covers(TABLE) | b.covers(TABLE)].all()
    assert ((a & b).covers(TABLE) == a.covers(TABLE) & b.covers(TABLE)).all()


def test_merge_is_the_narrowest_enclosing_rule():
    merged = cp.Rule.parse('20 < age <= 30 and job == "a" and x > 1').merge('40 < age <= 50 and job == "b"')
    assert str(merged) == '20 < age <= 50 and job in {"a", "b"}'


def test_words_and_json_are_readable():
    rule = cp.Rule.parse('(income > 50000 or income is missing) and job in {"a", "b", "c"} and joined < 2024-01-01')
    assert rule.words() == "income is over 50,000 or missing, and job is a, b or c, and joined is before 2024-01-01"
    assert json.loads(rule.to_json())["conditions"][1]["values"] == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("agee > 3", 'Did you mean "age"'),
        ("age >", "expected a number"),
        ("job > 3", "no order"),
        ("joined > 3", "holds dates"),
        ("age > 2020-01-01", "holds no dates"),
        ("age > 3 or job == admin", "two rules"),
        ("__import__('os').getcwd()", "cannot be read"),
        ("(" * 5000, "cannot be read"),
        ("x" * 200_000, "limit"),
    ],
    ids=range(9),
)
def test_bad_rules_name_the_cause(text, message):
    with pytest.raises(cp.CausalPrismError, match=message):
        cp.Rule.parse(text).covers(TABLE)
