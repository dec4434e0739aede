import re

import pytest
from playwright.sync_api import expect

import causalprism_dash as cp
from causalprism_dash.workspace import datasets
from tests.browser import watched_page
from tests.graphs.driving import box, button, drag, edge, node, outcome, overlaps


def chi2(page, model):
    expect(page.get_by_text("degrees of freedom")).to_contain_text(f"on {model.fit_indices['df']} degrees")
    expect(page.locator(".cp-index b").first).to_have_text(f"{model.fit_indices['cfi']:.3f}")


def test_each_edit_refits_and_can_be_undone(host, health, accessible):
    start = cp.CausalGraph(health.graph.remove("bmi", "glucose").edges, undirected=[("bmi", "glucose")])
    editor = cp.GraphEditor(health.table, "linked", graph=start, outcome="glucose")
    page = host([editor, cp.WhatIfPanel(aio_id="linked")])
    button(page, "Select the next").click()
    button(page, "bmi → glucose").click()
    chi2(page, health)
    expect(page.locator(".cp-accuracy b")).to_have_text(f"{health.accuracy['r2'][0]:.2f}")
    accessible(page)

    drag(page, "glucose", "sleep_hours")
    expect(page.get_by_role("alert")).to_contain_text("glucose → sleep_hours → bmi → glucose")
    expect(page.locator(".cp-edge-alarm")).to_have_count(2)
    expect(edge(page, "glucose", "sleep_hours")).to_have_count(0)
    drag(page, "smoker", "glucose")
    chi2(page, health.refit(health.graph.direct("smoker", "glucose")))
    button(page, "Reverse").click()
    expect(edge(page, "glucose", "smoker")).to_have_count(1)
    button(page, "Remove").click()

    edge(page, "family_history", "glucose").press("Enter")
    page.keyboard.press("Delete")
    worse = health.refit(health.graph.remove("family_history", "glucose"))
    chi2(page, worse)
    expect(page.locator(".cp-accuracy b")).to_have_text(f"{worse.accuracy['r2'][0]:.2f}")
    expect(page.get_by_role("group", name="Coefficients").locator("tbody tr")).to_have_count(len(worse.coefficients))
    page.keyboard.press("Control+z")
    chi2(page, health)
    button(page, "Redo").click()
    page.get_by_label("Missing links").check()
    button(page, "Add family_history → glucose").click()
    chi2(page, health)

    page.get_by_label("Hidden common cause").check()
    node(page, "sleep_hours").press("Enter")
    node(page, "glucose").press("Enter")
    expect(edge(page, "sleep_hours", "glucose", "hidden")).to_have_count(1)
    hidden = cp.CausalGraph(health.graph.edges, hidden=[("sleep_hours", "glucose")])
    chi2(page, health.refit(hidden))
    page.reload()
    button(page, "Import and export").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name="Graph as DAGitty text").click()
    assert cp.CausalGraph.from_dagitty(download.value.path().read_text()) == hidden
    button(page, "Save model").click()
    expect(outcome(page)).to_be_visible()


def test_a_model_is_found_saved_published_and_revoked(dashboard, browser, workspace):
    page = dashboard("health", at="what_if")
    page.get_by_text("What else you already know").click()
    button(page, "Require or forbid an edge").click()
    for part, choice in (("Cause", "age"), ("Relation", "has no edge with"), ("Effect", "glucose")):
        page.get_by_label(f"{part} of fact 1").select_option(label=choice)
    page.get_by_label("Check each edge's stability").check()
    button(page, "Find the graph").click()
    expect(page.get_by_role("columnheader", name="Stability")).to_be_visible()
    expect(edge(page, "bmi", "glucose")).to_have_count(1)
    expect(edge(page, "age", "glucose")).to_have_count(0)
    with page.expect_response(lambda answer: "save_result" in answer.url and '"model"' in answer.request.post_data):
        button(page, "Save and ask what if").click()
    page.reload()
    expect(outcome(page)).to_be_visible()
    assert set(datasets.current(workspace.desk()).results) == {"graph", "model"}

    button(page, "Publish").click()
    page.get_by_label("Disclaimer").fill("Ask <b>your</b> doctor.")
    button(page, "Make a link").click()
    address = page.get_by_role("link", name="Open").get_attribute("href")
    with watched_page(browser) as guest:
        guest.goto(address)
        expect(guest.get_by_text("Ask <b>your</b> doctor.")).to_be_visible()
        box(guest, "bmi").fill("30")
        expect(guest.locator(".cp-certainty")).to_contain_text("95% interval")
        expect(guest.get_by_text(re.compile("Pick a row|Similar cases|Edit the graph"))).to_have_count(0)
        assert guest.problems == []
        button(page, "Revoke").click()
        expect(page.get_by_role("link", name="Open")).to_have_count(0)
        assert guest.request.get(address).status == 404


def test_an_imported_graph_adjusts_the_subgroups_page(dashboard, health):
    page = dashboard(health.table, at="what_if", roles={"treatment": "smoker", "outcome": "blood_pressure"})
    button(page, "Import DAGitty text").click()
    page.get_by_role("textbox", name="DAGitty text").fill("dag { Age -> blood_pressure }")
    button(page, "Use this graph").click()
    expect(page.get_by_role("alert")).to_contain_text('Did you mean "age"')
    page.get_by_role("textbox", name="DAGitty text").fill(health.graph.to_dagitty())
    button(page, "Use this graph").click()
    page.get_by_label("Adjustment sets").check()
    sets = page.get_by_role("group", name="Adjustment sets").locator("tr", has=page.get_by_text("bmi", exact=True))
    expect(sets.locator("td").last).to_have_text(
        ", ".join(sorted(health.graph.adjustment_set("bmi", "blood_pressure")))
    )
    with page.expect_response(lambda answer: "save_result" in answer.url and '"graph"' in answer.request.post_data):
        button(page, "Save and ask what if").click()
    page.get_by_role("link", name="Subgroups").click()
    with page.expect_response(
        lambda answer: "role_picker.check" in answer.url and '"by_graph":true' in answer.request.post_data
    ) as checked:
        page.get_by_label("causal graph").check()
    assert "on_medication" not in checked.value.json()["value"]["covariates"]
    assert "bmi" in checked.value.json()["value"]["covariates"]


@pytest.mark.parametrize(
    ("file", "cause", "target"),
    [("housing/boston-housing.continuous.txt", "RM", "25"), ("diabetes/diabetes.csv", "Glucose", "20")],
)
def test_a_new_user_gets_from_a_public_file_to_a_plan(dashboard, public_data, file, cause, target):
    page = dashboard(public_data / file, at="what_if")
    button(page, "Find the graph").wait_for()
    expect(page.get_by_text("0 lies far below")).to_have_count(int("diabetes" in file))
    button(page, "Find the graph").click()
    button(page, "Search with the outcome last").click()
    expect(page.locator('.cp-edge[data-from="MEDV"], .cp-edge[data-from="Outcome"]')).to_have_count(0)
    button(page, "Keep the guesses").click()
    expect(page.locator(".cp-edit-canvas .cp-graph [data-kind=undirected]")).to_have_count(0)
    button(page, "Save and ask what if").click()
    button(page, "Pick a row").first.click()
    page.locator("dialog tbody tr").nth(2).click()
    expect(box(page, cause)).to_be_visible()
    assert overlaps(page) == []
    page.get_by_label(re.compile("^Target")).fill(target)
    button(page, "Find changes").click()
    button(page, "Apply to B").click()
    expect(page.locator(".cp-reason")).to_contain_text("lower than A's, because of")
    assert float(outcome(page, "B").inner_text().rstrip("%")) == pytest.approx(float(target), abs=0.5)
