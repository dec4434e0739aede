"""Steps that the browser tests of the subgroup views share."""

from dash import html
from playwright.sync_api import expect

import causalprism_dash as cp

VIEWS = {"ranking": cp.SubgroupRanking, "validation": cp.EffectValidation, "projection": cp.CovariateProjection}
ROWS = "tr[data-rule]"


def linked(found, aio_id="sales", names=VIEWS):
    return html.Div([VIEWS[name](found, aio_id=aio_id) for name in names], id=aio_id)


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def choose(page, menu, item):
    button(page, menu).click()
    page.get_by_role("menuitem", name=item).click()


def expect_rules(scope, rules):
    """The table starts with these rules."""
    for place, rule in enumerate(rules):
        expect(scope.locator(ROWS).nth(place)).to_have_attribute("data-rule", rule)


def expect_shown(scope, rule, names=VIEWS):
    """Every view has drawn this rule."""
    for name in names:
        if name == "ranking":
            expect(scope.locator(f"{ROWS}[aria-selected=true]")).to_have_attribute("data-rule", str(rule))
        else:
            expect(scope.locator(f".cp-{name}")).to_have_attribute("data-shown", str(rule))


def pick(scope, place):
    scope.locator(ROWS).nth(place).locator(".cp-rank").click()
