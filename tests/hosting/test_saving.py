"""Files, the workspace's list, links and limits."""

import gzip
import io
from pathlib import Path

import pandas as pd
import pytest
import requests
from playwright.sync_api import expect

import causalprism_dash as cp
from benchmarks.team import Refused
from causalprism_dash.workspace import datasets

OWN_RULE = "age > 50"


@pytest.fixture
def saved(tmp_path, small_found):
    cp.save(small_found, tmp_path / "found.cprism")
    return tmp_path / "found.cprism"


@pytest.fixture
def ada(team, saved):
    """A user who has opened a notebook's result and added a rule."""
    user = team("ada")
    assert user.run("loading.open_file", file=user.upload(saved.name, saved.read_bytes())) == "subgroups"
    (dataset,) = user.call("workspace.contents")["datasets"]
    user.item = {"dataset": dataset["id"], "result": dataset["analyses"][0]["handle"]}
    user.call("subgroup_ranking.edit", found=user.item["result"], add={OWN_RULE: "Older"}, remove=[])
    return user


def test_a_saved_result_loads_the_same(saved, small_found):
    loaded = cp.load(saved)
    pd.testing.assert_frame_equal(loaded.table, small_found.table)
    assert loaded.effect(OWN_RULE) == small_found.effect(OWN_RULE)


def test_a_workspace_moves_with_its_names_and_edits(ada, team):
    ada.call("workspace.rename", **ada.item, name="First look")
    bob, exported = team("bob"), ada.call("workspace.export")
    for _ in range(2):
        bob.run("loading.open_file", file=bob.upload("workspace.cprism", exported))
    assert bob.call("workspace.contents")["datasets"] == ada.call("workspace.contents")["datasets"]
    assert bob.call("subgroup_ranking.shortlist", found=ada.item["result"])["rows"][0]["name"] == "Older"


@pytest.mark.parametrize("with_rows", [False, True])
def test_a_link_gives_rows_only_by_choice_and_only_until_revoked(ada, small_table, with_rows):
    link = ada.run("workspace.publish", **ada.item, with_rows=with_rows)
    page, rows = (requests.get(f"{ada.address}/{link['path']}{name}") for name in ("", "rows.csv"))
    assert "Older" in page.text
    assert "sandbox" in page.headers["Content-Security-Policy"]
    assert rows.status_code == (200 if with_rows else 404)
    assert not with_rows or len(pd.read_csv(io.BytesIO(rows.content))) == len(small_table)
    ada.call("workspace.revoke", token=link["token"])
    assert {requests.get(answer.url).status_code for answer in (page, rows)} == {404}


def test_a_published_policy_names_no_case(team, tmp_path, small_table):
    cases = small_table.set_axis([f"customer-{number}" for number in range(len(small_table))]).head(400)
    effects = cp.Study(cases, treatment="voucher", outcome="spend").individual_effects()
    cp.save(cp.allocate(effects, budget=100), tmp_path / "policy")
    user = team("ada")
    user.run("loading.open_file", file=user.upload("policy.cprism", (tmp_path / "policy").read_bytes()))
    (dataset,) = user.call("workspace.contents")["datasets"]
    link = user.run(
        "workspace.publish", dataset=dataset["id"], result=dataset["analyses"][0]["handle"], with_rows=False
    )
    page = requests.get(f"{user.address}/{link['path']}").text
    assert "Policy for spend" in page
    assert "customer-" not in page


def test_a_rule_past_the_limit_is_refused(ada):
    with pytest.raises(Refused, match="100,000"):
        ada.call("subgroup_ranking.edit", found=ada.item["result"], add={"age > 1 and " * 9000: None}, remove=[])


def test_tidying_deletes_only_what_nothing_leads_to(ada, workspace):
    desk = workspace.desk_of("ada")
    listed = desk.handles()
    desk.keep(cp.CausalGraph())
    unseen = ada.run("role_picker.run", **ada.mining(datasets.current(desk).table, seed=1))
    ada.call("workspace.tidy")
    assert desk.handles() == {*listed, unseen}


def test_deleting_a_data_set_leaves_nothing_of_it(ada, workspace):
    link = ada.run("workspace.publish", **ada.item, with_rows=True)
    desk, dataset = workspace.desk_of("ada"), ada.item["dataset"]
    for cause in ("age", "income"):
        datasets.update(desk, dataset, results={"graph": desk.keep(cp.CausalGraph([(cause, "spend")]))})
    ada.run("data.read_again", dataset=dataset, reading={"kinds": {"children": "category"}})
    assert requests.get(f"{ada.address}/{link['path']}").status_code == 200
    ada.call("workspace.delete", dataset=ada.item["dataset"])
    assert requests.get(f"{ada.address}/{link['path']}").status_code == 404
    assert [*workspace.path.glob("objects/*"), *workspace.path.glob("links/*")] == []
    assert not any(b"Older" in path.read_bytes() for path in workspace.path.rglob("*.json"))


@pytest.mark.parametrize(
    ("variable", "name", "content", "message"),
    [
        ("UPLOAD_MB", "a.csv", b"a\n" * 600_000, "limit is 1 MB"),
        ("STORAGE_MB", "a.csv", b"a\n" * 600_000, "limit of 1 MB"),
        ("UNPACKED_MB", "a.csv.gz", gzip.compress(b"a\n" * 600_000), "1 MB unpacked"),
        ("ROWS", "a.cprism", Path(__file__).with_name("version-1.cprism").read_bytes(), "1 rows"),
        ("CELLS", "a.csv", b"a,b\n1,2\n", "1 cells"),
        ("ROWS", "a.csv", b"a\n1\n2\n", "1 rows"),
        ("COLUMNS", "a.csv", b"a,b\n1,2\n", "1 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_past_a_limit_comes_a_refusal(team, workspace, monkeypatch, variable, name, content, message):
    monkeypatch.setenv(f"CAUSALPRISM_MAX_{variable}", "1")
    with pytest.raises(Refused, match=message):
        team("ada").open_file(name, content)
    assert list(workspace.path.glob("objects/*")) == []


@pytest.mark.parametrize("note", ["one, two", "one\ntwo"])
def test_a_large_csv_is_read_and_kept_in_stretches_with_the_same_result(small_table, tmp_path, monkeypatch, note):
    small_table.sample(25_000, replace=True, random_state=0).assign(note=note).to_csv(tmp_path / "a.csv", index=False)
    whole = cp.read_table(tmp_path / "a.csv")
    monkeypatch.setattr("causalprism_dash.data.delimited.STRETCH_BYTES", 100_001)
    monkeypatch.setattr("causalprism_dash.workspace.files.CELLS_AT_ONCE", 1)
    cp.save(cp.read_table(tmp_path / "a.csv"), tmp_path / "a.cprism")
    pd.testing.assert_frame_equal(cp.load(tmp_path / "a.cprism"), whole)


def test_the_workspace_page_renames_publishes_exports_and_deletes(dashboard, saved, accessible, tmp_path):
    page = dashboard(saved, at="workspace")

    def choose(item, what):
        page.get_by_role("button", name=f"More for {item}").click()
        page.get_by_role("menuitem", name=what).click()

    choose("Subgroups for voucher on spend", "Rename")
    page.get_by_role("textbox", name="Name").fill("<i>Mine</i>")
    page.keyboard.press("Enter")
    choose("<i>Mine</i>", "Publish")
    page.get_by_role("button", name="Make a link").click()
    address = page.get_by_role("textbox", name="The report").input_value()
    page.get_by_role("button", name="Done").click()
    expect(page.get_by_role("link", name="<i>Mine</i>")).to_have_attribute("href", address)
    accessible(page)
    with page.expect_download() as download:
        choose("<i>Mine</i>", "Export")
    assert cp.load(download.value.path()).study.roles.outcome == "spend"
    page.goto(address)
    expect(page.get_by_role("heading", name="<i>Mine</i>")).to_be_visible()
    page.go_back()
    choose("found", "Delete")
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("Nothing saved yet")).to_be_visible()
    expect(page.get_by_text("Published links")).to_have_count(0)
