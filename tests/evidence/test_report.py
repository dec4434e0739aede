"""The report, the notebook display and the evidence panel."""

import html
import re

import pandas as pd
import pytest
from dash import html as dash_html
from playwright.sync_api import expect

import causalprism_dash as cp
from causalprism_dash.data.examples import emergency

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def table():
    table = cp.example().head(5_000).rename(columns={"orders_last_year": MARKUP})
    table.loc[0, ["income", "spend"]] = 7_654_321, 987.65
    return table.assign(
        cost=(table["voucher"] == "yes") * (5 + table["children"]), name=[f"Customer {n}" for n in table.index]
    )


@pytest.fixture(scope="module")
def found(table):
    return cp.Study(table, "voucher", "spend", exclude="cost", seed=3).mine(max_subgroups=4)


def without_scripts(text):
    return text.partition("<script>")[0]


def test_the_report_opens_offline_and_keeps_text_as_text(found, table, page, tmp_path, accessible):
    graph = cp.CausalGraph([("age", "spend"), (MARKUP, "spend")])
    model = cp.fit_model(graph, table, outcome="spend")
    cp.report(found, model, output=tmp_path / "report.html", outcomes="cost", title=MARKUP)
    page.context.set_offline(True)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator(".js-plotly-plot")).to_have_count(page.locator("figure").count())
    assert page.locator("figure").count() > 5
    assert page.locator("img").count() == 0
    assert page.evaluate("[...document.querySelectorAll('.wide')].every((box) => box.scrollWidth <= box.clientWidth)")
    assert page.pdf().startswith(b"%PDF")


def test_rows_appear_only_on_request(found):
    closed, opened = (without_scripts(cp.report(found, rows=rows)) for rows in (False, True))
    assert not any(value in closed for value in ("7,654,321", "7654321", "987.65", "Customer 0"))
    assert "7,654,321" in opened


def test_the_reports_code_reproduces_its_results(found, table):
    text = cp.report(found, rules=[*found.rules, "age > 60"], outcomes="cost", reading="")
    names = {"table": table}
    exec(html.unescape(re.search("<pre><code>(.*)</code></pre>", without_scripts(text), re.DOTALL)[1]), names)
    pd.testing.assert_frame_equal(names["found"].table, found.table)
    assert "exploratory" in text


def test_results_display_in_a_notebook(found):
    for result in (found, found.study, found.evidence(found.rules[0])):
        assert "<table>" in result._repr_html_()
        assert "<img" not in result._repr_html_()
    assert all(figure.data for figure in found.figures().values())


def test_what_is_no_result_is_refused(found, table, tmp_path):
    with pytest.raises(cp.CausalPrismError, match="not a DataFrame"):
        cp.report(table)
    with pytest.raises(cp.CausalPrismError, match="cannot be written"):
        cp.report(found.study, output=tmp_path / "absent" / "report.html")


def test_the_panel_follows_the_ranking_and_runs_its_further_checks(found, table, host, workspace, accessible, tmp_path):
    page = host([cp.SubgroupRanking(found, aio_id="a"), cp.EvidencePanel(found, aio_id="a")], workspace=workspace)
    panel = page.locator(".cp-evidence")
    expect(panel).to_contain_text(found.evidence(found.rules[0]).verdict)
    page.locator("tr[data-rule]").nth(1).click()
    expect(panel).to_contain_text(found.evidence(found.rules[1]).verdict)
    expect(panel.locator("[data-drawn=true]")).to_have_count(4)

    panel.get_by_role("combobox", name="Negative control").select_option(label="age")
    expect(panel).to_contain_text("This subgroup is made from that column")
    panel.get_by_role("combobox", name="Negative control").select_option(label="member")
    expect(panel).to_contain_text('The effect on "member"')
    panel.get_by_role("group", name="Other outcomes").get_by_text("cost").click()
    expect(panel.get_by_role("group", name="Effects on other outcomes")).to_contain_text("cost")
    panel.get_by_role("button", name="Check stability").click()
    expect(panel).to_contain_text("of 20 searches")
    table.tail(3_000).to_csv(tmp_path / "later.csv", index=False)
    panel.locator("input[type=file]").set_input_files(tmp_path / "later.csv")
    expect(panel.get_by_role("group", name="The subgroups on new data").locator("tbody tr")).to_have_count(
        len(found.rules)
    )
    accessible(page)

    page.reload()
    for saved in ('The effect on "member"', "of 20 searches", "later.csv"):
        expect(panel).to_contain_text(saved)


def test_the_panel_works_alone_on_a_study(found, host):
    page = host(dash_html.Div(cp.EvidencePanel(found.study, rules=["age > 60", "age > 200"])))
    expect(page.locator(".cp-evidence")).to_contain_text(found.study.evidence("age > 60").verdict)
    page.get_by_label("Subgroup to judge").select_option(label="age > 200")
    expect(page.locator(".cp-evidence")).to_contain_text("Too few rows to judge")


def test_the_dashboard_downloads_a_report_with_the_users_own_names(found, table, dashboard, workspace):
    from causalprism_dash.workspace import subgroup_list

    handle = workspace.desk().keep(found)
    subgroup_list.edit(workspace.desk(), handle, {"age > 60": "Seniors"})
    page = dashboard(table, at="subgroups", results={"subgroups": handle})
    page.get_by_role("button", name="Report").click()
    with page.expect_download() as saved:
        page.get_by_role("menuitem", name="Download the report").click()
    assert "Seniors: age is over 60" in saved.value.path().read_text(encoding="utf-8")


def test_the_code_of_a_case_table_makes_it_again():
    log = cp.read_log(emergency.simulate(cases=900))
    outcomes = {"it's back": cp.Occurs(["Return"], horizon=pd.Timedelta(days=30)), "hours": cp.Duration()}
    cases = log.case_table(decision="Assessment", treatment={"Specialist review"}, within="4h", outcomes=outcomes)
    text = cp.report(cp.Study(cases, "treated", "outcome:hours"))
    names = {"log": log}
    exec(html.unescape(re.search("<pre><code>(.*)</code>", text, re.S)[1]).replace("log = ...", ""), names)
    pd.testing.assert_frame_equal(names["table"], cases)
