from collections import Counter

import pytest
from playwright.sync_api import expect

import causalprism_dash as cp
from causalprism_dash import numbers
from tests.views.driving import ROWS, button, choose, expect_rules, expect_shown, pick


@pytest.fixture
def ranking(host, found, workspace):
    page = host(cp.SubgroupRanking(found, aio_id="sales", style={"height": 800}), workspace=workspace)
    expect_rules(page, found.table["rule"])
    return page


def by(table, column, ascending=False):
    return table.sort_values(column, ascending=ascending, kind="stable")["rule"].tolist()


def test_covariates_are_ordered_by_use_and_fold_and_expand(ranking, found):
    uses = Counter(column for rule in found.rules for column in rule.columns)
    expect(ranking.locator("th.cp-covariate .cp-heading")).to_have_text([name for name, _ in uses.most_common()])
    store = ranking.locator(ROWS).get_by_role("img", name="channel is store", exact=True)
    assert store.locator("i").evaluate_all("all => all.map(circle => circle.className)") == ["", "cp-on", ""]
    bar = ranking.get_by_role("img", name="age is over 35 and at most 50", exact=True).locator("i")
    assert bar.evaluate("bar => parseFloat(bar.style.width)") == pytest.approx(100 * 15 / 70, abs=2)
    button(ranking, "channel").click()
    expect(ranking.locator("th .cp-bars > span")).to_have_count(3)
    button(ranking, "Fold channel").click()
    expect(store.locator("i")).to_have_count(1)
    choose(ranking, "Columns", "Fold all covariates")
    expect(ranking.locator(".cp-turned")).to_have_count(len(uses))


def test_sort_invert_and_filter(ranking, found, accessible):
    button(ranking, "Coverage").click()
    expect_rules(ranking, by(found.table, "coverage"))
    choose(ranking, "Options for Coverage", "Invert")
    expect_rules(ranking, by(found.table, "coverage", ascending=True))
    button(ranking, "Filter").click()
    ranking.get_by_label("Coverage at least").fill("20")
    expect(ranking.locator(ROWS)).to_have_count(int((found.table["coverage"] >= 0.2).sum()))
    accessible(ranking)
    ranking.keyboard.press("Escape")
    ranking.get_by_label("Search subgroups").fill("no such thing")
    button(ranking, "Clear filters").click()
    expect(ranking.locator(ROWS)).to_have_count(len(found.table))


def test_dragged_metrics_make_a_score_that_ranks_with_no_request(ranking, found, accessible):
    metrics = found.table[["effect", "coverage", "variance_treated"]] * [1, 1, -1]
    merits = (metrics - metrics.min()) / (metrics.max() - metrics.min())
    expect(ranking.locator("[data-grade]")).to_have_count(len(found.table))
    requests = []
    ranking.on("request", lambda request: requests.append(request.url))
    button(ranking, "Coverage").drag_to(button(ranking, "Effect"))
    expect_rules(ranking, by(found.table.assign(score=merits @ [1, 1, 0]), "score"))
    ranking.get_by_label("Weight of Effect").press("Home")
    expect_rules(ranking, by(found.table, "coverage"))
    button(ranking, "Options for Variance, treated").press("Enter")
    ranking.get_by_role("menuitem", name="Add to the score").press("Enter")
    ranking.get_by_label("Weight of Variance, treated").press("End")
    expect_rules(ranking, by(found.table.assign(score=merits @ [0, 1, 2]), "score"))
    expect(ranking.locator(".cp-score").first.locator("i")).to_have_count(3)
    assert requests == []
    accessible(ranking)
    ranking.reload()
    expect(ranking.get_by_label("Weight of Variance, treated")).to_have_value("100")


def test_the_front_and_its_scatter_are_linked(ranking, found):
    ranking.get_by_label("Whole front").check()
    expect(ranking.locator(".cp-front-dots circle")).to_have_count(int(found.front["effect"].count()))
    last = ranking.locator(".cp-front-dots circle").last
    last.click()
    expect_shown(ranking, last.get_attribute("data-rule"), ["ranking"])
    expect(ranking.locator(".cp-front .cp-ring")).to_have_attribute("cx", last.get_attribute("cx"))
    button(ranking, "Add to the shortlist").click()
    expect(ranking.get_by_label(f"Shortlist ({len(found.table) + 1})")).to_be_attached()


def test_the_editors_controls_and_text_follow_each_other(ranking, found, accessible):
    table = found.study.table
    button(ranking, "Add subgroup").click()
    text, preview = ranking.get_by_role("textbox", name="Rule"), ranking.get_by_role("status", name="Preview")
    text.fill("age >")
    expect(ranking.get_by_role("alert")).to_be_visible()
    text.fill("age >= 40")
    ranking.get_by_label("age, lower limit slider").press("ArrowRight")
    expect(text).to_have_value("age >= 41")
    ranking.get_by_label("Add a condition").select_option("region")
    ranking.get_by_role("checkbox", name="west").uncheck()
    rule = 'age >= 41 and region in {"east", "north", "south"}'
    expect(text).to_have_value(rule)
    expect(preview).to_contain_text(f"{cp.Rule.parse(rule).covers(table).sum():,}")
    expect(preview).to_contain_text(f"{found.effect(rule).value:+.2f}"[:3])
    accessible(ranking)
    ranking.get_by_role("textbox", name="Name").fill("<i>Older</i>")
    button(ranking, "Add").click()
    expect_shown(ranking, rule, ["ranking"])
    ranking.reload()
    expect(ranking.locator(ROWS).first).to_contain_text("<i>Older</i>")
    expect(ranking.locator(ROWS).first).to_contain_text("Exploratory")
    expect_shown(ranking, rule, ["ranking"])


def test_edit_remove_and_undo_by_keyboard(ranking, found):
    rules = found.table["rule"].tolist()
    ranking.locator(ROWS).first.press("ArrowDown")
    expect(ranking.locator(ROWS).nth(1)).to_be_focused()
    ranking.keyboard.press("Delete")
    expect_rules(ranking, [rules[0], *rules[2:]])
    expect(ranking.locator(ROWS).nth(1)).to_be_focused()
    ranking.keyboard.press("F2")
    ranking.get_by_role("textbox", name="Rule").fill("children > 1")
    button(ranking, "Save").press("Enter")
    expect_rules(ranking, ["children > 1", rules[0], *rules[3:]])
    button(ranking, "Undo").press("Enter")
    expect_rules(ranking, [rules[0], *rules[2:]])
    button(ranking, "Undo").press("Enter")
    expect_rules(ranking, rules)
    button(ranking, "Redo").press("Enter")
    expect_rules(ranking, [rules[0], *rules[2:]])


def test_evidence_marks_and_a_cost_to_rank_by(ranking, found, accessible):
    for place, rule in enumerate(found.rules):
        expect(ranking.locator(ROWS).nth(place).locator("[data-grade]")).to_have_attribute(
            "data-grade", found.evidence(rule).grade
        )
    choose(ranking, "Columns", "Other outcomes and costs")
    ranking.get_by_role("checkbox", name="cost").check()
    button(ranking, "Show").click()
    choose(ranking, "Options for Effect on cost", "Invert")
    button(ranking, "Effect on cost").click()
    costs = found.on_outcomes("cost")
    expect_rules(ranking, by(costs, "effect", ascending=True))
    accessible(ranking)
    ranking.reload()
    expect(ranking.locator(ROWS).first).to_contain_text(numbers.signed(costs["effect"].min()))
    with ranking.expect_download() as download:
        choose(ranking, "Import and export", "Export CSV")
    assert cp.read_table(download.value.path())["effect:cost"].tolist() == pytest.approx(sorted(costs["effect"]))


def test_import_and_export(ranking, found, tmp_path):
    (tmp_path / "rules.txt").write_text("age > 60\nage > 200\n")
    choose(ranking, "Import and export", "Import rules")
    ranking.get_by_label("File of rules").set_input_files(tmp_path / "rules.txt")
    button(ranking, "Import").click()
    expect(ranking.locator(ROWS).nth(1)).to_contain_text("Too few rows")
    pick(ranking, 1)
    with ranking.expect_download() as download:
        choose(ranking, "Import and export", "Export CSV")
    assert cp.read_table(download.value.path())["rule"].tolist() == ["age > 60", "age > 200", *found.table["rule"]]
