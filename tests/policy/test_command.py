import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import causalprism_dash as cp
from benchmarks.individual_effects import world
from causalprism_dash.app import cli


def run(*arguments):
    return CliRunner().invoke(cli.build(), ["policy", *map(str, arguments)], catch_exceptions=False).stdout


def test_a_log_file_gives_the_same_policy_as_python(tmp_path, cases, policy):
    cp.example("emergency").to_csv(tmp_path / "log.csv", index=False, sep=";")
    definition = ["--decision", "Assessment", "--treatment", "Specialist review", "--within", "4h", "--horizon", "30D"]
    outcomes = ["--outcome", "Return", "--better", "lower", "--cost-outcome", "duration"]
    saving = ["--output", tmp_path / "treat.csv", "--case-table", tmp_path / "cases.csv", "--json"]
    ends = ["--ends", "Discharge", "--ends", "Sent home"]
    printed = json.loads(run(tmp_path / "log.csv", *definition, *outcomes, *ends, "--budget", 15_000, *saving))
    assert printed["counts"]["treated"] == cases["treated"].sum()
    assert printed["spend"] <= 15_000
    assert printed["predicted_gain"] == pytest.approx(policy.gain, rel=0.05)
    assert pd.read_csv(tmp_path / "treat.csv")["case"].tolist() == printed["treat"]
    np.testing.assert_array_equal(pd.read_csv(tmp_path / "cases.csv")["outcome:Return"], cases["outcome:returned"])


def test_a_table_with_a_cost_column(tmp_path):
    table, _ = world("box", 3_000, 8, seed=0)
    table.assign(price=np.arange(3_000) % 3 + 1).to_csv(tmp_path / "table.csv", index=False)
    printed = run(tmp_path / "table.csv", "--treatment", "t", "--outcome", "y", "--cost", "price", "--budget", 600)
    assert "With a budget of 600 (price)" in printed
    assert all(name in printed for name in ("benefit per cost", "benefit only", "random", "current practice"))
    assert "The list gives up" in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["log.xes", "--treatment", "x"], "--decision and --within and --outcome"),
        (["--example", "emergency", "--cost", "1", "--cost-outcome", "count"], "either --cost or --cost-outcome"),
        (["--example", "emergency", "--outcome", "sum"], "Choose the attribute"),
        (["--example", "emergency", "--budget", "-5"], "0 or more"),
        (["table.csv", "--output", "table.csv"], "different files"),
    ],
)
def test_bad_options_name_their_cause(arguments, message):
    with pytest.raises(cp.CausalPrismError, match=message):
        run(*arguments)
