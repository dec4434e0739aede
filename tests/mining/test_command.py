import json
import sys

import pytest

import causalprism_dash as cp
from benchmarks import worlds
from causalprism_dash.app.cli import main


@pytest.fixture
def run(monkeypatch, capsys):
    def run_command(*arguments):
        monkeypatch.setattr(sys, "argv", ["causalprism", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run_command


@pytest.fixture(scope="module")
def table():
    return worlds.simulate(rows=1_500, columns=8).table.round(4).rename(columns={"x0": "[bold]x\x1b[31m"})


def test_json_equals_python_whatever_the_files_dialect(run, table, tmp_path):
    table.to_csv(tmp_path / "data.csv", sep=";", decimal=",", encoding="utf-16", index=False)
    status, output, _ = run(
        "mine", tmp_path / "data.csv", "--treatment", "t", "--outcome", "y", "--exclude", "x1", "--json"
    )
    printed, found = json.loads(output), cp.Study(table, "t", "y", exclude="x1").mine()
    assert status == 0
    assert printed["overall"]["value"] == pytest.approx(found.overall.value)
    assert [row["rule"] for row in printed["subgroups"]] == found.table["rule"].tolist()
    assert list(printed["subgroups"][0]) == list(found.table)
    assert printed["notes"] == found.notes


def test_names_print_as_text(run, table, tmp_path):
    table.to_parquet(tmp_path / "data.parquet")
    rule = "`[bold]x\x1b[31m` > 0"
    _, output, _ = run("mine", tmp_path / "data.parquet", "--treatment", "t", "--outcome", "y", "--rule", rule)
    assert "[bold]x [31m" in output
    assert "\x1b" not in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv", "--treatment", "t", "--outcome", "y"], "absent.csv"),
        ([], "--example campaign"),
        (["--example", "campaign", "--outcome", "spent"], 'Did you mean "spend"'),
        (["--example", "campaign", "--treatment", "region"], "--treated and --control"),
        (["--example", "campaign", "--min-coverage", "7"], "0.05 for 5%"),
        (["--example", "campaign", "--seed", "x"], "--seed"),
    ],
)
def test_bad_input_gives_one_message_and_status_two(run, arguments, message):
    status, output, errors = run("mine", *arguments)
    assert (status, output) == (2, "")
    assert message in errors
    assert "Traceback" not in errors


def test_hillstrom_singles_out_buyers_of_womens_goods(run, public_data):
    roles = ["--treatment", "segment", "--treated", "Womens E-Mail", "--control", "No E-Mail", "--outcome", "visit"]
    _, output, _ = run(
        "mine", public_data / "hillstrom/hillstrom.csv", *roles, "--exclude", "conversion", "--exclude", "spend"
    )
    assert "Overall effect on visit: +4.5 pts" in output
    assert "womens == 1" in next(line for line in output.splitlines() if line.startswith(" 1 "))


def test_the_report_command_writes_one_file(run, tmp_path):
    cp.save(cp.CausalGraph([("age", "spend")]), tmp_path / "graph.cprism")
    options = ["--output", tmp_path / "out.html", "--include", tmp_path / "graph.cprism", "--also", "income"]
    assert run("report", "--example", "campaign", *options)[0] == 0
    text = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert all(part in text for part in ("For whom it works", "The causal graph", "on other outcomes", "cp.example("))


@pytest.mark.parametrize("command", [["graph"], ["report", "--treatment", "t", "--outcome", "y"]])
def test_no_command_writes_over_its_data(run, table, tmp_path, command):
    path = tmp_path / "data.csv"
    table.to_csv(path, index=False)
    before = path.read_bytes()
    status, _, error = run(*command, path, "--output", tmp_path / ".." / tmp_path.name / "data.csv")
    assert (status, path.read_bytes()) == (2, before)
    assert "would overwrite" in error


def test_an_output_that_cannot_be_written_is_named(run, tmp_path):
    status, _, error = run("graph", "--example", "health", "--output", tmp_path / "absent" / "graph.txt")
    assert status == 2
    assert 'graph.txt" cannot be written' in error
