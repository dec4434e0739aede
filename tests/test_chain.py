"""One log through the whole product, with no second upload and nothing typed twice."""

from pathlib import Path

from playwright.sync_api import expect

import causalprism_dash as cp


def press(page, name):
    page.get_by_role("button", name=name).click()


def visit(page, name):
    page.get_by_role("navigation", name="Pages").get_by_role("link", name=name).click()


def download_report(page):
    press(page, "Report")
    with page.expect_download() as download:
        page.get_by_text("Download the report").click()
    return Path(download.value.path()).read_text(encoding="utf-8")


def test_a_log_goes_through_the_whole_chain_in_the_browser(dashboard):
    page = dashboard("emergency", at="subgroups")
    page.get_by_role("link", name="Build a case table").click()
    press(page, "Use this table")
    expect(page.get_by_role("button", name="Estimate the effect")).to_be_enabled()

    visit(page, "What if")
    press(page, "Find the graph")
    page.get_by_label("Adjustment sets").check()
    first = page.get_by_role("group", name="Adjustment sets").locator("tbody tr").first
    expect(first.locator("td").first).to_have_text("treated")
    expect(first).to_contain_text("heart_rate")
    expect(first).not_to_contain_text("outcome:")
    press(page, "Save and ask what if")
    expect(page.get_by_text("Typical case")).to_be_visible()

    visit(page, "Subgroups")
    page.get_by_label("Adjust only for what the saved causal graph calls safe").check()
    expect(page.get_by_role("group", name="Roles")).to_contain_text("Left out as not in the graph")
    press(page, "Find subgroups")
    analysis = page.get_by_role("region", name="The analysis")
    expect(analysis).to_contain_text("Effect of treated on outcome:returned overall: −")
    expect(page.locator(".cp-evidence")).to_contain_text("the treatment appears to lower outcome:returned")
    overall = analysis.locator(".cp-role-effect").inner_text()

    visit(page, "Policy")
    expect(page.get_by_label("Cost outcome")).to_be_visible()
    expect(analysis.locator(".cp-role-effect")).to_have_text(overall)
    press(page, "Find whom to treat")
    expect(page.get_by_text("Held-out rows confirm that the effect differs")).to_be_visible()
    expect(page.get_by_role("group", name="Rules that approximate the policy")).to_contain_text("breathing")

    report = download_report(page).replace("&#34;", '"')
    for part in (
        "For whom it works",
        "Evidence for subgroup 1",
        "What would change outcome:returned?",
        "Whom to treat",
    ):
        assert part in report
    assert overall in report
    assert '"treated" is whether "Specialist review" begins within 4h of "Assessment"' in report
    assert "cases never reached the decision" in report


def test_the_roles_chosen_on_one_page_are_filled_in_on_the_others(dashboard):
    page = dashboard(cp.example().head(600)[["spend", "voucher", "member", "age"]], at="policy")
    page.get_by_role("combobox", name="Treatment").select_option(label="voucher")
    page.get_by_role("combobox", name="Outcome", exact=True).select_option(label="spend")
    press(page, "Estimate the effect")
    expect(page.get_by_role("button", name="Find whom to treat")).to_be_visible()

    visit(page, "What if")
    expect(page.get_by_role("button", name="Find the graph")).to_be_visible()
    expect(page.get_by_role("combobox", name="Outcome").locator(":checked")).to_have_text("spend")
    visit(page, "Subgroups")
    expect(page.get_by_role("button", name="Find subgroups")).to_be_enabled()
    expect(page.get_by_role("combobox", name="Treatment").locator(":checked")).to_have_text("voucher")
