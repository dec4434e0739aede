import json

import pytest
from dash import Input, Output, html
from playwright.sync_api import expect

import causalprism_dash as cp
from causalprism_dash.callbacks import role_picker
from causalprism_dash.components.role_form import first_form, search_arguments, study_arguments
from causalprism_dash.work import Work
from causalprism_dash.workspace import datasets

TABLE = cp.example("campaign").head(900).rename(columns={"orders_last_year": "orders `last` year"})


def choose(page, label, option):
    page.get_by_role("combobox", name=label, exact=True).select_option(option)


@pytest.mark.parametrize(
    "roles",
    [
        {"treatment": "voucher", "outcome": "spend", "exclude": ["age"], "better": "lower", "seed": 3},
        {"treatment": "`orders ``last`` year` >= 4", "outcome": "spend <= 100.5"},
        {"treatment": "region", "treated": ["north"], "control": ["east", "west"], "outcome": 'channel == "app"'},
        {"treatment": 'age > 30 and member == "yes"', "outcome": "spend", "covariates": ["income", "region"]},
        {"treatment": "joined > 2023-01-01", "outcome": "spend", "weights": "age"},
    ],
)
def test_the_form_stands_for_the_same_study_as_the_roles(roles):
    form = json.loads(json.dumps(first_form(TABLE, roles)))
    direct, by_form = cp.Study(TABLE, **roles), cp.Study(TABLE, **study_arguments(form))
    for part in ("positions", "treated", "outcome", "weights"):
        assert (getattr(direct.sample, part) == getattr(by_form.sample, part)).all()
    assert direct.covariates == by_form.covariates
    assert (direct.roles.seed, direct.roles.better) == (by_form.roles.seed, search_arguments(form)["direction"])


@pytest.mark.parametrize("make", ["study", "subgroups"])
def test_a_column_that_copies_the_treatment_is_named_in_the_forms_words(workspace, make):
    desk, table = workspace.desk(), TABLE.assign(sent=TABLE["voucher"])
    form = first_form(table, {"treatment": "voucher", "outcome": "spend"})
    with pytest.raises(cp.CausalPrismError, match=r'"sent" copies.*Untick it under Covariates'):
        role_picker.run(desk, Work(), desk.keep(table), form, None, make)


def test_a_host_gets_the_roles_and_shows_the_result(host, accessible):
    def wire(app):
        @app.callback(Output("roles", "children"), Input(cp.RolePicker.ids.roles("shop"), "data"))
        def show_roles(roles):
            return roles and f"{roles['treated']} against {roles['control']}"

        @app.callback(Output("views", "children"), Input(cp.RolePicker.ids.result("shop"), "data"))
        def show_result(found):
            return found and cp.SubgroupRanking(found, aio_id="shop")

    page = host([cp.RolePicker(TABLE, "shop"), html.P(id="roles"), html.Div(id="views")], wire)
    choose(page, "Outcome", "region")
    page.get_by_role("checkbox", name="north").check()
    choose(page, "Treatment", "age")
    page.get_by_label("Threshold for the treatment").fill("200")
    expect(page.get_by_role("alert")).to_contain_text("0 treated")
    expect(page.get_by_role("button", name="Find subgroups")).to_be_disabled()
    choose(page, "Treatment", "channel")
    page.get_by_role("group", name="Treated values").get_by_label("app").check()
    page.get_by_role("group", name="Compared with").get_by_label("web").check()
    expect(page.locator("#roles")).to_have_text("['app'] against ['web']")
    accessible(page)
    page.get_by_role("button", name="Find subgroups").click()
    expect(page.get_by_text("channel (app against web)")).to_be_visible()
    expect(page.locator("tr[data-rule]").first).to_be_visible()


def test_a_saved_graph_chooses_the_covariates(dashboard, workspace):
    graph = cp.CausalGraph([("member", "voucher"), ("member", "spend"), ("voucher", "channel"), ("channel", "spend")])
    roles, results = {"treatment": "voucher", "outcome": "spend"}, {"graph": workspace.desk().keep(graph)}
    page = dashboard(TABLE, at="subgroups", roles=roles, results=results)
    with page.expect_response("**/kit.remember"):
        page.get_by_label("saved causal graph").check()
    page.reload()
    expect(page.get_by_text("Covariates (1 of 9)")).to_be_visible()
    page.get_by_role("button", name="Find subgroups").click()
    expect(page.locator("tr[data-rule]").first).to_be_visible()
    found = workspace.desk().load(datasets.current(workspace.desk()).results["subgroups"])
    assert found.study.covariates == ["member"]


def test_the_bank_case_study_from_the_raw_file(dashboard, public_data, workspace):
    page = dashboard()
    page.get_by_label("Drop a file here").set_input_files(public_data / "bank" / "bank-full.csv")
    page.get_by_role("link", name="For whom does the treatment work?").click()
    choose(page, "Treatment", "campaign")
    page.get_by_label("Threshold for the treatment").fill("2")
    choose(page, "Outcome", "y")
    page.get_by_role("checkbox", name="duration").uncheck()
    with page.expect_response("**/kit.start_job"):
        page.get_by_role("button", name="Find subgroups").click()
    page.reload()
    expect(page.get_by_text("45,211 rows · 14 covariates")).to_be_visible()
    second = page.locator("tr[data-rule]").nth(1)
    second.click(position={"x": 60, "y": 10})
    expect(page.locator(".cp-validation")).to_have_attribute("data-shown", second.get_attribute("data-rule"))
    for part in (second, page.get_by_text("Standardised gap")):
        expect(part).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 1440
    study = workspace.desk().load(datasets.current(workspace.desk()).results["subgroups"]).study
    assert (study.roles.treatment, study.roles.exclude) == ("campaign > 2", ("duration",))
    page.get_by_role("button", name="Change roles").click()
    expect(page.get_by_role("group", name="Roles").get_by_role("checkbox", name="duration")).not_to_be_checked()
