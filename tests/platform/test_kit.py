"""The shared pieces, through a view that uses each of them."""

from pathlib import Path
from threading import Event

import pandas as pd
import pytest
from dash import Input, Output, html
from playwright.sync_api import expect

from causalprism_dash import numbers
from causalprism_dash.callbacks import wiring
from causalprism_dash.components.view import View, part_id

WORD = part_id("word")
finish = Event()


def wait(desk, work):
    while not finish.wait(0.02):
        work.step(0.4, "Waiting for the test")
    return "finished"


def export(desk):
    return wiring.table_download("größe.csv", pd.DataFrame({"name": ["=1+1"]}))


@pytest.fixture(autouse=True)
def _probe(page, monkeypatch):
    page.route("**/views/probe.js", lambda route: route.fulfill(path=Path(__file__).with_name("probe.js")))
    monkeypatch.setitem(wiring.JOBS, "test_kit.wait", wait)
    monkeypatch.setitem(wiring.ACTIONS, "test_kit.export", export)
    finish.clear()
    yield
    finish.set()


def probe(title, aio_id="one", creates=False, **settings):
    return View(
        "probe", aio_id, settings={"title": title, **settings}, **{"stores" if creates else "needs": {"word": "a"}}
    )


def test_the_shared_store_outlives_the_view_that_created_it(host):
    def wire(app):
        app.callback(Output("echo", "children"), Input(WORD("one"), "data"))(lambda word: f"The host has {word}")
        toggle = app.callback(Output("slot", "children"), Input("toggle", "n_clicks"), prevent_initial_call=True)
        toggle(lambda clicks: creator if clicks % 2 else None)

    creator = probe("Creator", creates=True)
    creator.id = part_id("creator")("one")
    layout = [
        probe("Guest"),
        probe("Other", "two"),
        html.Div(id="slot"),
        html.P(id="echo"),
        html.Button("Go", id="toggle"),
    ]
    page = host(lambda: html.Div(layout), wire)
    expect(page.locator("#echo")).to_have_text("The host has a")
    for word, is_there in (("b", True), ("c", False)):
        page.get_by_role("button", name="Go").click()
        expect(page.get_by_label("Creator word")).to_have_count(int(is_there))
        page.get_by_label("Guest word").fill(word)
        expect(page.locator("#echo")).to_have_text(f"The host has {word}")
        if is_there:
            expect(page.get_by_label("Creator word")).to_have_value(word)
    expect(page.get_by_label("Other word")).to_have_value("a")


def test_a_job_and_a_saved_value_survive_a_reload(host):
    page = host([probe("Lone", None)], url_base_pathname="/team/")
    with page.expect_response("**/kit.remember"):
        page.get_by_label("Lone note").fill("kept")
    page.get_by_role("button", name="Run Lone").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("progressbar")).to_have_count(0)
    page.get_by_role("button", name="Run Lone").click()
    expect(page.get_by_text("Waiting for the test")).to_be_visible()
    page.reload()
    expect(page.get_by_text("40%")).to_be_visible()
    finish.set()
    expect(page.get_by_label("Lone word")).to_have_value("finished")
    expect(page.get_by_label("Lone note")).to_have_value("kept")


def test_pieces_work_by_keyboard_in_both_themes(host, accessible):
    page = host([probe("Lone", plot=True)])
    bar = page.locator(".cp-plot .point path").first
    expect(bar).to_have_css("fill", "rgb(76, 98, 210)")
    page.get_by_role("button", name="About effect").focus()
    expect(page.get_by_role("tooltip")).to_contain_text("because of the treatment")
    accessible(page)
    page.evaluate("document.documentElement.dataset.bsTheme = 'dark'")
    expect(bar).to_have_css("fill", "rgb(132, 150, 245)")
    page.get_by_role("button", name="Lone menu").press("Enter")
    expect(page.get_by_role("menuitem", name="Open")).to_be_focused()
    accessible(page)
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog", name="A dialog")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Lone menu").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name="Export").click()
    assert download.value.suggested_filename == "größe.csv"
    assert download.value.path().read_text("utf-8-sig") == "name\n'=1+1\n"


def test_the_browser_writes_numbers_as_python_does(host):
    page = host([])
    values = [0, 0.004, -0.0312, 0.51, 1, -12.34, 1234.4, 9_876_543.2, None]
    script = """async (values) => {
        const format = await import(new URL("kit/format.js", document.querySelector("[src$='entry.js']").src));
        return values.map((v) => [format.number(v), format.signed(v), format.percent(v), format.effect(v, true)]);
    }"""
    in_python = [[numbers.number(v), numbers.signed(v), numbers.percent(v), numbers.effect(v, True)] for v in values]
    assert page.evaluate(script, values) == in_python
