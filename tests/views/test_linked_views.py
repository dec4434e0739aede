import pytest
from dash import html
from playwright.sync_api import expect

import causalprism_dash as cp
from tests.views.driving import ROWS, button, expect_rules, expect_shown, linked, pick

PAINTED = """canvas => {
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((alpha, place) => place % 4 === 3 && alpha).length;
}"""


@pytest.fixture
def views(host, found, workspace):
    page = host(linked(found), workspace=workspace)
    expect_shown(page, found.rules[0])
    return page


def test_dots_and_matched_rows_are_linked_both_ways(views, found, accessible):
    views.get_by_label("Subgroup to check").select_option("age <= 35")
    expect_shown(views, "age <= 35")
    matching = found.match("age <= 35")
    expect(views.locator(".cp-validation")).to_contain_text(f"{len(matching.pairs)} matched pairs")
    expect(views.locator(".cp-love > div")).to_have_count(len(matching.balance))
    views.locator(".cp-pair-dots [data-pair='90']").click()
    picked = views.locator(".cp-pair-table [aria-selected=true]")
    expect(picked).to_have_attribute("data-pair", "90")
    expect(picked).to_be_in_viewport()
    views.get_by_role("grid", name="Matched rows").press("ArrowUp")
    expect(views.locator(".cp-panel .cp-ring")).to_have_attribute("data-pair", "89")
    accessible(views)


def test_the_map_marks_merges_and_splits(views, found):
    views.get_by_label("Subgroup to mark").select_option("age <= 35")
    views.get_by_label("Subgroup to compare with").select_option('channel == "store"')
    both = cp.Rule.parse('age <= 35 and channel == "store"').covers(found.study.table).sum()
    expect(views.locator(".cp-projection")).to_contain_text(f"Both {both}")
    everything = views.locator("canvas").evaluate(PAINTED)
    views.get_by_label("Hide other rows").check()
    assert 0 < views.locator("canvas").evaluate(PAINTED) < everything
    pictures = set()
    for colouring in ("arm", "outcome", "effect", "subgroup"):
        views.get_by_role("combobox", name="Colour by").select_option(colouring)
        pictures.add(views.locator("canvas").evaluate("canvas => canvas.toDataURL()"))
    assert len(pictures) == 4

    button(views, "Merge").click()
    expect(views.get_by_role("alert")).to_contain_text("is everyone")
    views.get_by_label("Subgroup to compare with").select_option("35 < age <= 50")
    button(views, "Merge").click()
    expect_shown(views, "age <= 50")
    views.get_by_label("Subgroup to mark").select_option('channel == "store"')
    button(views, "Split").click()
    expect_rules(views, [*map(str, found.split('channel == "store"')), "age <= 50"])


def test_awkward_names_stay_text_in_a_dark_host(host, awkward, accessible):
    theme = {"--bs-body-bg": "#212529", "--bs-body-color": "#dee2e6", "background": "#212529"}
    page = host(html.Div(linked(awkward), style=theme, **{"data-bs-theme": "dark"}))
    for place, rule in enumerate(awkward.rules):
        pick(page, place)
        expect_shown(page, rule)
    expect(page.locator(".cp-ranking")).to_contain_text("a~b is <img src=x>")
    expect(page.locator(".cp-validation")).to_contain_text("Treated only")
    expect(page.locator(".cp img")).to_have_count(0)
    expect(page.locator(".cp-ranking")).to_have_css("background-color", "rgb(33, 37, 41)")
    accessible(page)
    page.set_viewport_size({"width": 768, "height": 1024})
    page.wait_for_function("document.documentElement.scrollWidth <= innerWidth")


def test_large_numbers_fit_and_a_theme_that_is_dark_without_saying_so_is_followed(host, found):
    table = found.study.table.head(1_500).drop(columns="cost")
    large = cp.Study(table.assign(spend=table["spend"] * 1e5), "voucher", "spend").mine(max_subgroups=2)
    page = host(cp.SubgroupRanking(large))
    expect(page.locator(ROWS).first).to_be_visible()
    cut = "all => all.filter(text => text.scrollWidth > text.clientWidth).map(text => text.textContent)"
    assert page.locator(".cp-metric > span, .cp-effect > div > *").evaluate_all(cut) == []
    expect(page.locator(".cp")).to_have_css("color-scheme", "normal")
    page.add_style_tag(content=":root { --bs-body-bg: #222; --bs-body-color: #fff }")
    expect(page.locator(".cp")).to_have_css("color-scheme", "dark")


def test_a_result_with_no_subgroups_shows_everyone(host, found):
    page = host(linked(cp.Study(found.study.table, "voucher", "spend", covariates=[]).mine()))
    expect(page.locator(".cp-ranking")).to_contain_text("No subgroups to show")
    expect(page.locator(".cp-projection")).to_contain_text("Nothing to map")
    expect(page.locator(".cp-validation")).to_contain_text("Over all rows")
    expect(page.locator(ROWS)).to_have_count(0)


def test_anything_but_a_result_is_refused(found):
    with pytest.raises(cp.CausalPrismError, match=r"Study\.mine"):
        cp.SubgroupRanking(found.study)
