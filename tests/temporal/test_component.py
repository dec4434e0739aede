"""TemporalCauses in a browser."""

import numpy as np
import pandas as pd
import pytest
from dash import Input, Output, html
from playwright.sync_api import expect

import causalprism_dash as cp
from benchmarks import temporal_worlds as worlds
from causalprism_dash.temporal.guess import guess_roles

SMOKE = "<img src=x> smoke"


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    smoke, drill, noise = rng.random((3, 3000)) < [[0.04], [0.04], [0.01]]
    alarm = noise | worlds.trigger(rng, smoke, 3, 5, 0.9) | worlds.trigger(rng, drill, 1, 2, 0.5)
    return pd.DataFrame(
        {SMOKE: smoke, "drill": drill, "alarm": alarm, "heat": 3 * np.roll(smoke, 1) + rng.normal(size=3000)}
    )


def test_embedded_and_linked_to_its_host(host, table, accessible):
    selection = cp.TemporalCauses.ids.selection("fire")

    def wire(app):
        app.callback(Output("seen", "children"), Input(selection, "data"))(lambda data: str(data and data["cause"]))

    page = host([html.P(id="seen"), cp.TemporalCauses(cp.find_temporal_causes(table), "fire")], wire)
    expect(page.locator(".cp-lag-name").first).to_contain_text(f"{SMOKE}3 to 5 steps")
    expect(page.locator('[data-cause="heat"]')).to_contain_text("explained by other causes")
    page.locator('[data-cause="drill"]').click()
    expect(page.locator("#seen")).to_have_text("drill")
    expect(page.locator(".cp-temporal-profile")).to_contain_text("drill raises the chance of alarm")

    alarms = np.flatnonzero(table["alarm"])
    page.locator(".cp-temporal-lanes [data-drawn=true]").scroll_into_view_if_needed()
    page.locator(".cp-temporal-lanes .subplot.xy .point").nth(4).click(force=True)
    expect(page.locator(".cp-temporal-why")).to_contain_text(f"alarm at row {alarms[4]}")
    page.get_by_role("button", name="Next event").click()
    expect(page.locator(".cp-temporal-why")).to_contain_text(f"alarm at row {alarms[5]}")

    page.get_by_label("Cause", exact=True).fill("heat >")
    page.get_by_role("button", name="Test", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("The rule cannot be read")
    page.get_by_label("Cause", exact=True).fill("drill")
    page.get_by_label("To (steps)").fill("2")
    page.get_by_role("button", name="Test", exact=True).click()
    expect(page.locator(".cp-notice.cp-good")).to_contain_text("1 to 2 steps later")
    accessible(page)

    page.locator('.cp-node[data-node="heat"]').click()
    expect(page.locator(".cp-temporal")).to_have_attribute("data-effect", "heat")
    expect(page.locator(".cp-temporal-why")).to_contain_text("heat was")
    assert page.locator(".cp img").count() == 0


def test_the_page_finds_causes_and_keeps_them(dashboard, table):
    hours = pd.date_range("2024", periods=1500, freq="h")
    page = dashboard(table.assign(site=np.repeat(["a", "b"], 1500), when=np.tile(hours, 2)), at="temporal")
    expect(page.get_by_label("Series", exact=True)).to_have_value("site")
    page.get_by_label("Longest delay", exact=True).fill("never")
    page.get_by_role("button", name="Find causes").click()
    expect(page.get_by_role("alert")).to_contain_text("max_lag must be")
    page.get_by_label("Longest delay", exact=True).fill("8h")
    with page.expect_response(lambda response: "save_result" in response.url + (response.request.post_data or "")):
        page.get_by_role("button", name="Find causes").click()
    page.reload()
    expect(page.locator(".cp-lag-name").first).to_contain_text("3 to 5 hours")
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as saving:
        page.get_by_role("menuitem", name="Accepted relations").click()
    assert len(pd.read_csv(saving.value.path())) == 3
    page.get_by_role("button", name="Settings", exact=True).click()
    expect(page.get_by_label("Longest delay", exact=True)).to_have_value("8h")


def test_the_form_guesses_the_roles_of_a_log_and_of_a_plain_table(table):
    assert set(guess_roles(cp.example("emergency"))) == {"series", "event", "time"}
    assert guess_roles(table) == {"time": None, "series": None}
    assert guess_roles(table.assign(unit=np.arange(3000) // 100))["series"] == "unit"
