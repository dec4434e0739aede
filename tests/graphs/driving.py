"""What a user does to the editor and the panel."""

from itertools import combinations

#: Gives a module of the package's assets, inside ``page.evaluate``.
IMPORT = "(name) => import(new URL(name, document.querySelector('script[src$=\"entry.js\"]').src))"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def node(page, name):
    return page.locator(f'[data-node="{name}"]')


def edge(page, cause, effect, kind="directed"):
    return page.locator(f'.cp-edge[data-from="{cause}"][data-to="{effect}"][data-kind={kind}]')


def drag(page, cause, effect):
    node(page, cause).hover()
    page.mouse.down()
    node(page, effect).hover()
    page.mouse.up()


def box(page, name, side="A"):
    return page.get_by_label(f"Value of {name}, profile {side}", exact=True)


def knob(page, name, side="A"):
    return page.get_by_role("slider", name=f"{name}, profile {side}", exact=True)


def outcome(page, side="A"):
    return page.get_by_label(f"Outcome, profile {side}", exact=True)


def shown(number):
    return f"{round(number, 1):g}"


def overlaps(page):
    """The pairs of drawn nodes that share any area."""
    boxes = page.locator(".cp-node").evaluate_all("nodes => nodes.map(node => node.getBoundingClientRect().toJSON())")
    return [
        (one, other)
        for one, other in combinations(boxes, 2)
        if max(one["left"], other["left"]) < min(one["right"], other["right"])
        and max(one["top"], other["top"]) < min(one["bottom"], other["bottom"])
    ]
