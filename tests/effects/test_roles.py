"""Roles, and the inputs that break neighbouring tools."""

import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pytest

import causalprism_dash as cp
from benchmarks import worlds


@pytest.fixture(scope="module")
def table():
    return worlds.simulate("box", rows=1_200, columns=8).table


@pytest.fixture(scope="module")
def expected(table):
    return cp.Study(table, "t", "y").effect()


@pytest.mark.parametrize(
    ("recode", "treated"),
    [
        (lambda t: t + 1, "2"),
        (lambda t: t.astype(float), "1"),
        (lambda t: t.astype(bool), "yes"),
        (lambda t: t.astype("Int64"), "1"),
        (lambda t: t.astype("category"), "1"),
        (lambda t: (t + 1).astype("category"), "2"),
        (lambda t: t.map({1: "yes", 0: "no"}), "yes"),
        (lambda t: t.map({1: "Yes", 0: "NO"}).mask((t == 1) & (t.index > 600), " YES"), "Yes"),
        (lambda t: t.map({1: "Drug", 0: "placebo"}).mask((t == 1) & (t.index > 600), "drug"), "Drug"),
    ],
)
def test_every_coding_of_the_treatment_gives_the_same_answer(table, expected, recode, treated):
    study = cp.Study(table.assign(t=recode(table["t"])), "t", "y")
    assert study.effect() == expected
    assert f'"{treated}" is treated' in study.notes[0]


@pytest.mark.parametrize("levels", [["a", "b", "c"], [0, 5, 10], ["red", "blue"]])
def test_unclear_arms_are_listed_with_the_way_to_choose(table, levels):
    with pytest.raises(cp.CausalPrismError, match="treated=") as error:
        cp.Study(table.assign(t=np.resize(levels, len(table))), "t", "y")
    assert all(f'"{level}"' in str(error.value) for level in levels)


def test_chosen_arms_drop_the_others(table):
    three = pd.concat(
        [table.assign(t=table["t"].map({1: "b", 0: "a"})), table.head(50).assign(t="c")], ignore_index=True
    )
    study = cp.Study(three, "t", "y", treated="B", control="a")
    assert study.effect() == cp.Study(table, "t", "y").effect()
    assert "Dropped 50 rows with another arm" in study.notes[1]
    with pytest.raises(cp.CausalPrismError, match="3 levels"):
        cp.Study(three, "t", "y", treated="b")
    with pytest.raises(cp.CausalPrismError, match='never holds "z"'):
        cp.Study(three, "t", "y", treated="z", control="a")


def test_rules_define_the_treatment_and_the_outcome(table):
    dosed = table.assign(dose=(table["t"] * 3.0 + 1).mask(table.index < 5)).drop(columns="t")
    study = cp.Study(dosed, "dose > 2", "y > 1")
    plain = cp.Study(table.assign(y=table["y"] > 1).iloc[5:], "t", "y")
    assert study.effect() == plain.effect()
    assert study.covariates == plain.covariates
    with pytest.raises(cp.CausalPrismError, match='"dose" defines the treatment'):
        study.effect("dose > 3")


def test_missing_treatment_or_outcome_is_dropped_and_counted(table):
    study = cp.Study(
        table.assign(t=table["t"].mask(table.index < 7), y=table["y"].mask(table.index >= 1_189)), "t", "y"
    )
    assert study.effect().rows == 1_182
    assert {"Dropped 7 rows with no treatment value.", "Dropped 11 rows with no outcome."} <= set(study.notes)


def test_three_treated_rows_are_refused_with_the_counts(table):
    with pytest.raises(cp.CausalPrismError, match="3 treated and 197 control"):
        cp.Study(table.head(200).assign(t=np.arange(200) < 3), "t", "y")


@pytest.mark.parametrize(
    "leak",
    [
        lambda table: table["t"],
        lambda table: table["t"].map({1: "sent", 0: "kept"}),
        lambda table: table["t"] * (1 + table["x0"].abs()),
        lambda table: table["t"] * 10 + table["x1"],
        lambda table: table["t"].where(table["t"] == 1) * table["x2"],
        lambda table: table["y"],
        lambda table: np.exp(table["y"]),
        lambda table: (3 - 2 * table["y"]).round(1),
    ],
)
def test_a_covariate_that_gives_the_treatment_or_outcome_away_is_named(table, leak):
    with pytest.raises(cp.CausalPrismError, match='"leak" copies or decides'):
        cp.Study(table.assign(leak=leak(table)), "t", "y").effect()


def test_columns_that_decide_the_treatment_together_are_named(table):
    with pytest.raises(cp.CausalPrismError, match=r'"x[03]", "x[03]".* decide the treatment'):
        cp.Study(table.assign(t=table["x0"] + table["x3"] > 0), "t", "y").effect()


def test_a_close_earlier_measurement_is_no_copy(table):
    before = 500 * table["x0"]
    noise = np.random.default_rng(0).normal(size=len(table))
    estimate = cp.Study(table.assign(x0=before, y=before + 2 * table["t"] + noise), "t", "y").effect()
    assert estimate.low < 2 < estimate.high < 3


def test_ids_constants_text_and_other_outcomes_are_left_out_with_a_note(table, expected):
    extra = {
        "id": np.arange(len(table)) + 500,
        "one": 1,
        "remark": [f"call {n}" for n in table.index],
        "outcome:z": table["y"],
    }
    study = cp.Study(table.assign(**extra), "t", "y")
    assert study.effect() == expected
    assert all(f'"{name}"' in " ".join(study.notes) for name in extra)


def test_a_graph_keeps_mediators_out(table):
    mediated = table.assign(m=table["t"] + table["x5"], y=table["y"] + 2 * (table["t"] + table["x5"]))
    causes = [name for name in table if name not in ("t", "y")]
    graph = cp.CausalGraph([("t", "m"), ("m", "y"), ("t", "y"), *((name, end) for name in causes for end in "ty")])
    study = cp.Study(mediated, "t", "y", graph=graph)
    assert study.covariates == causes
    assert study.effect().value > 2.3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outcome": "Y"}, 'Did you mean "y"'),
        ({"outcome": "site"}, "must be numbers or yes/no"),
        ({"outcome": "t"}, "both the treatment and the outcome"),
        ({"weights": "x0"}, r'"x0" holds "-.* in row \d+'),
        ({"cluster": "site"}, "4 clusters"),
        ({"covariates": ["x0", "y"]}, "another role"),
        ({"better": "up"}, "better must be one of"),
        ({"propensity": 1.5}, "from 0 to 1"),
        ({"propensity": [0.5, 0.5]}, "2 propensities for 1,200 rows"),
        ({"outcome_learner": "forest"}, "scikit-learn estimator"),
    ],
)
def test_bad_roles_name_their_cause(table, options, message):
    with pytest.raises(cp.CausalPrismError, match=message):
        cp.Study(table, **{"treatment": "t", "outcome": "y"} | options)


def test_the_same_seed_gives_the_same_result_in_other_processes(table):
    script = "import causalprism_dash as cp; from benchmarks import worlds\n"
    script += (
        "print(cp.Study(worlds.simulate('box', rows=1_200, columns=8).table, 't', 'y').mine().front.to_csv(), end='')"
    )
    elsewhere = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as executor:
        here = cp.Study(table, "t", "y", executor=executor, cancel=threading.Event()).mine()
    assert here.front.to_csv() == elsewhere
    assert cp.Study(table, "t", "y", seed=1).effect() != here.overall


def test_progress_only_rises_and_cancel_stops_the_work(table):
    shares, cancel = [], threading.Event()
    cp.Study(table, "t", "y").mine(direction="both", progress=lambda share, _: shares.append(share))
    assert np.diff(shares).min() > -1e-9
    assert shares[-1] == pytest.approx(1)
    with pytest.raises(cp.Cancelled):
        cp.Study(table, "t", "y").mine(cancel=cancel, progress=lambda share, _: share > 0.7 and cancel.set())
