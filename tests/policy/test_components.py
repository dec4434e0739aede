import re

import pandas as pd
import pytest
from dash import Input, Output, html
from playwright.sync_api import expect

import causalprism_dash as cp
from benchmarks.individual_effects import world
from causalprism_dash.data.examples.emergency import simulate
from causalprism_dash.workspace import datasets


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def stat(page, label):
    return page.locator(".cp-stat", has_text=label).locator("strong")


def downloaded(page, item):
    button(page, "Export").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name=item).click()
    return pd.read_csv(download.value.path())


def test_from_a_log_file_to_a_policy_with_no_retyping(tmp_path, dashboard, workspace, accessible):
    events = simulate(cases=3_500).replace({"Specialist review": "<b>Review</b>"})
    events.to_csv(tmp_path / "ward.csv", index=False)
    page = dashboard(tmp_path / "ward.csv", at="policy")
    for activity in ("Assessment", "<b>Review</b>", "Return"):
        page.locator(".cp-activity", has_text=activity).click()
    page.get_by_role("textbox", name="Within").fill("soon")
    expect(page.get_by_role("alert")).to_contain_text('not "soon"')
    page.get_by_role("textbox", name="Within").fill("4h")
    outcomes = {"Return": cp.Occurs("Return")}
    cases = cp.read_log(events).case_table(
        decision="Assessment", treatment="<b>Review</b>", within="4h", outcomes=outcomes
    )
    expect(page.locator("li[data-fate=treated] strong")).to_have_text(f"{cases['treated'].sum():,}")
    assert downloaded(page, "CSV")["case"].tolist() == cases.index.tolist()
    accessible(page)

    button(page, "Use this table").click()
    page.locator(".cp-page:not(:has(.cp-cases:visible)) button.cp-primary:enabled:visible").click()
    button(page, "Find whom to treat").click()
    page.get_by_role("spinbutton", name="Exact budget").fill("500")
    expect(stat(page, "Cases to treat")).to_have_text("500")
    desk = workspace.desk()
    while desk.load(datasets.current(desk).results["policy"]).budget != 500:
        page.wait_for_timeout(50)
    page.reload()
    expect(stat(page, "Cases to treat")).to_have_text("500")

    dataset = datasets.current(desk)
    assert (dataset.name, dataset.roles["better"]) == ("Cases of ward", "lower")
    page.get_by_role("link", name="Subgroups").click()
    expect(page.locator("select:has(option:checked:text-is('outcome:Return'))")).to_be_visible()


def test_a_log_with_unusual_column_names_asks_for_them(host):
    events = simulate(cases=60).rename(columns={"case": "who"})
    page = host([cp.CaseTableBuilder(events, form={"decision": ["Assessment"]})])
    expect(button(page, "Read the log")).to_be_disabled()
    page.get_by_role("combobox", name="Case id").select_option("who")
    button(page, "Read the log").click()
    expect(page.get_by_text("Choose the treatment")).to_be_visible()
    expect(page.locator(".cp-subtitle").first).to_contain_text("60 cases")


def test_the_explorer_follows_its_slider_and_its_host(host, policy, accessible):
    budget = cp.PolicyExplorer.ids.budget("ward")

    def wire(app):
        app.callback(Output("heard", "children"), Input(budget, "data"))(str)
        app.callback(Output(budget, "data"), Input("set", "n_clicks"), prevent_initial_call=True)(lambda _: 4_000)

    page = host([html.Button("Set", id="set"), html.P(id="heard"), cp.PolicyExplorer(policy, "ward")], wire)
    expect(stat(page, "Cases to treat")).to_have_text(f"{policy.treat.sum():,}")
    expect(page.get_by_text(policy.rule_list().verdict)).to_be_visible()
    expect(page.locator(".cp-plot[data-drawn=true]")).to_have_count(4)
    accessible(page)

    page.get_by_role("slider").fill("30000")
    expect(page.locator("#heard")).to_have_text("30000")
    expect(stat(page, "Cases to treat")).to_have_text(f"{policy.at(30_000).treat.sum():,}")
    button(page, "Set").click()
    expect(page.get_by_role("slider")).to_have_value("4000")
    expect(stat(page, "Cases to treat")).to_have_text(f"{policy.at(4_000).treat.sum():,}")
    assert downloaded(page, "Whom to treat (CSV)")["case"].tolist() == policy.at(4_000).listing().index.tolist()


def test_two_explorers_are_independent_and_one_can_start_from_a_study(host, effects):
    table, _ = world("same", 3_000, 3, seed=0)
    study = cp.Study(table.assign(**{"<i>days</i>": 2 * table["t"] + table["x0"] ** 2 + table.index % 7}), "t", "y")
    page = host(
        [html.Div(cp.PolicyExplorer(cp.allocate(effects, 1, 70)), id="a"), html.Div(cp.PolicyExplorer(study), id="b")]
    )
    second = page.locator("#b")
    second.get_by_role("radio", name="Its effect on an outcome").check()
    second.get_by_role("combobox", name="Cost outcome").select_option("<i>days</i>")
    button(second, "Find whom to treat").click()
    expect(second.get_by_role("status").filter(has_text="the ranking may be noise")).to_be_visible()
    expect(second.locator(".xtitle").first).to_have_text(re.compile("extra <i>days</i>"))
    second.get_by_role("spinbutton", name="Exact budget").fill("0")
    expect(stat(second, "Cases to treat")).to_have_text("0")
    expect(stat(page.locator("#a"), "Cases to treat")).to_have_text("70")


def test_components_refuse_what_they_cannot_show():
    with pytest.raises(cp.CausalPrismError, match=r"cp.allocate\(effects"):
        cp.PolicyExplorer(cp.allocate([1, 2], 1, 1))
    with pytest.raises(cp.CausalPrismError, match=r"cp.read_log"):
        cp.CaseTableBuilder([1, 2])
