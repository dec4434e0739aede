import re
import runpy
import shlex
from pathlib import Path

import pytest
import typer.main

import causalprism_dash as cp
from causalprism_dash.app.cli import build

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)
    return [code for named, code in fenced if named == language]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = tmp_path / "example.py"
    script.write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    assert runpy.run_path(str(script))["cp"] is cp


def test_the_commands_use_options_that_exist():
    commands = typer.main.get_command(build()).commands
    text = "\n".join(code for page in PAGES for code in blocks(page, "sh") + blocks(page, "")).replace("\\\n", " ")
    calls = [shlex.split(line, comments=True) for line in re.findall(r"^(?:\./run )?causalprism (.*)", text, re.M)]
    assert len(calls) > 5
    for name, *words in calls:
        options = {
            option for parameter in commands[name].params for option in parameter.opts + parameter.secondary_opts
        }
        assert {word for word in words if word.startswith("--")} <= options


def test_links_lead_to_files():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_the_api_reference_is_current_and_whole():
    written = runpy.run_path(str(ROOT / "docs" / "reference.py"))["reference"]()
    assert (ROOT / "docs" / "api.md").read_text(encoding="utf-8") == written, "Run python docs/reference.py."
    assert set(re.findall(r"^### (\w+)", written, re.M)) == set(cp.__all__)
