from itertools import combinations

import flask
import pytest
from dash import Dash, Input, Output, html
from playwright.sync_api import expect

import causalprism_dash as cp
from tests.views.driving import VIEWS, button, expect_shown, linked, pick

SUBSETS = [names for size in (1, 2, 3) for names in combinations(VIEWS, size)]
SELECTION = cp.SubgroupRanking.ids.selection("sales")
CONTROLS = [html.Button("Choose", id="choose"), html.Output(id="heard")]


def hear_and_choose(rule):
    def wire(app):
        app.callback(Output("heard", "children"), Input(SELECTION, "data"))(lambda selected: selected["rule"])
        choose = app.callback(Output(SELECTION, "data"), Input("choose", "n_clicks"), prevent_initial_call=True)
        choose(lambda _: {"rule": rule})

    return wire


def swap_in(layout):
    def wire(app):
        app.callback(Output("slot", "children"), Input("swap", "n_clicks"), prevent_initial_call=True)(lambda _: layout)

    return wire


@pytest.mark.parametrize("names", SUBSETS, ids="+".join)
def test_any_subset_works_and_the_host_reads_and_sets_the_selection(host, found, names):
    page = host([*CONTROLS, linked(found, names=names)], hear_and_choose(str(found.rules[2])))
    expect_shown(page, found.rules[0], names)
    expect(page.locator("#heard")).to_have_text(str(found.rules[0]))
    if "ranking" in names:
        pick(page, 1)
    else:
        page.locator(".cp select").first.select_option(str(found.rules[1]))
    expect_shown(page, found.rules[1], names)
    expect(page.locator("#heard")).to_have_text(str(found.rules[1]))
    button(page, "Choose").click()
    expect_shown(page, found.rules[2], names)


@pytest.mark.parametrize(("rule", "words"), [("age>60", "Selected: age is over 60"), ("agee > 1", "Did you mean")])
def test_the_host_may_select_a_rule_that_is_not_listed(host, found, rule, words):
    page = host([*CONTROLS, linked(found, names=["ranking"])], hear_and_choose(rule))
    button(page, "Choose").click()
    expect(page.locator(".cp-ranking")).to_contain_text(words)


def test_two_instances_and_one_added_later_are_independent(host, found):
    names = ["ranking", "validation"]
    layout = [html.Button("Add", id="swap"), linked(found, "a", names), linked(found, "b", names), html.Div(id="slot")]
    page = host(layout, swap_in(linked(found, "c", names)))
    pick(page.locator("#a"), 1)
    button(page, "Add").click()
    pick(page.locator("#c"), 2)
    for aio_id, place in {"c": 2, "a": 1, "b": 0}.items():
        expect_shown(page.locator(f"#{aio_id}"), found.rules[place], names)


@pytest.mark.parametrize("names", [tuple(VIEWS), ("validation",)], ids="+".join)
def test_a_host_callback_swaps_in_a_new_result(host, found, awkward, names):
    layout = [*CONTROLS, html.Button("Swap", id="swap"), html.Div(linked(found, names=names), id="slot")]
    wires = hear_and_choose("age <= 35"), swap_in(linked(awkward, names=names))
    page = host(layout, lambda app: [wire(app) for wire in wires])
    button(page, "Choose").click()
    expect_shown(page, "age <= 35", names)
    button(page, "Swap").click()
    expect_shown(page, awkward.rules[0], names)
    expect(page.locator("#heard")).to_have_text(str(awkward.rules[0]))
    expect(page.get_by_role("alert")).to_have_count(0)


def test_two_apps_on_one_server_under_prefixes_one_in_debug_mode(page, serve, found):
    server = flask.Flask(__name__)
    for prefix in ("/plain/", "/debug/"):
        app = Dash(__name__, server=server, url_base_pathname=prefix)
        cp.register(app)
        app.layout = [*CONTROLS, linked(found, names=["validation", "projection", "ranking"])]
        cp.register(app)
        hear_and_choose("everyone")(app)
    app.enable_dev_tools(debug=True, dev_tools_hot_reload=False, dev_tools_disable_version_check=True)
    address = serve(server)
    for prefix in ("/plain/", "/debug/"):
        page.goto(address + prefix)
        pick(page, 1)
        expect_shown(page, found.rules[1])
        expect(page.locator("#heard")).to_have_text(str(found.rules[1]))
    expect(page.locator(".test-devtools-error-count")).to_have_count(0)


def test_the_hosts_styles_routes_and_callbacks_stay_as_they_were(page, serve, found):
    own = html.Div(
        [html.H2("Title"), html.Button("Go"), html.Table(html.Tr(html.Td("cell"))), html.P("text")], id="own"
    )
    styles = """own => [document.body, ...own.querySelectorAll("*")].map(element => {
        const style = getComputedStyle(element);
        return ["font", "color", "background", "margin", "padding", "border", "boxSizing"].map(name => style[name]);
    })"""
    plain, embedding = Dash(__name__), Dash(__name__)
    plain.layout, embedding.layout = own, [own, linked(found)]
    cp.register(embedding)
    page.goto(serve(plain))
    before = page.locator("#own").evaluate(styles)
    page.goto(serve(embedding))
    expect_shown(page, found.rules[0])
    assert page.locator("#own").evaluate(styles) == before
    routes = [{rule.rule for rule in app.server.url_map.iter_rules()} for app in (plain, embedding)]
    assert all(route.startswith("/_causalprism/") for route in routes[0] ^ routes[1])
    assert embedding.callback_map == {}
