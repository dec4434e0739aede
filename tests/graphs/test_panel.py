import json
import re
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from dash import Input, Output, html
from playwright.sync_api import expect

import causalprism_dash as cp
from benchmarks.graph_worlds import linear_world
from causalprism_dash.graphs.export import export
from causalprism_dash.graphs.questions import expected_values
from tests.graphs.driving import IMPORT, box, button, edge, knob, node, outcome, overlaps, shown

FADED = re.compile("cp-edge-faded")

ANSWERS = f"""async ([model, pairs]) => {{
  const {{ abduce, evaluate, realism, splitDifference }} = await ({IMPORT})("whatif/equations.js");
  return pairs.map((pair) => {{
    const [one, other] = pair.map((profile) => abduce(model.variables, profile));
    const values = evaluate(model, other);
    return [Object.fromEntries(values), realism(model, values), Object.fromEntries(splitDifference(model, one, other))];
  }});
}}"""


def random_profile(model, rng):
    def value(name):
        return model.table[name].iloc[[rng.integers(len(model.table))]].item()

    names = model.graph.nodes
    values = {name: value(name) for name in names if rng.random() < 0.7}
    return {"values": values, "changes": {name: value(name) for name in names if rng.random() < 0.15}}


def test_the_browser_and_python_give_the_same_answers(host, health):
    chain = ["age", "job", "smoker", "bmi", "family_history", "blood_pressure", "on_medication"]
    edges = [*pairwise(chain), *zip(chain, chain[2:], strict=False)]
    curved = cp.fit_model(cp.CausalGraph(edges), health.table, "on_medication")
    hidden = cp.CausalGraph(health.graph.edges, hidden=[("blood_pressure", "on_medication")])
    page, rng = host(cp.WhatIfPanel(health)), np.random.default_rng(0)
    expect(outcome(page)).to_be_visible()
    for model in (health, curved, health.refit(hidden)):
        pairs = [[random_profile(model, rng), random_profile(model, rng)] for _ in range(25)]
        found = page.evaluate(ANSWERS, [json.loads(json.dumps(export(model))), pairs])
        for (one, other), (values, realism, parts) in zip(pairs, found, strict=True):
            for name, numbers in expected_values(model, *other.values()).items():
                assert values[name] == pytest.approx(numbers[0], abs=1e-9)
            assert realism == pytest.approx(model.realism(*other.values()), abs=1e-7)
            split = model.compare(one["values"], other["values"], one["changes"], other["changes"])
            assert parts == pytest.approx(split.to_dict(), abs=1e-9)


def test_two_profiles_are_set_compared_and_tracked(host, health, accessible):
    page, row = host(cp.WhatIfPanel(health)), health.table.iloc[2]
    button(page, "Pick a row").first.click()
    page.locator("dialog tbody tr").nth(2).click()
    expect(outcome(page)).to_have_text(shown(row["glucose"]))
    button(page, "Copy A to compare").click()
    button(page, "Save state").click()

    box(page, "bmi", "B").fill("75")
    expect(outcome(page, "B")).to_have_text(shown(health.what_if(row, {"bmi": 75})["glucose"]))
    expect(outcome(page, "A")).to_have_text(shown(row["glucose"]))
    expect(box(page, "bmi", "B")).to_have_value("75")
    expect(edge(page, "exercise_hours", "bmi")).to_have_class(FADED)
    expect(edge(page, "bmi", "glucose")).not_to_have_class(FADED)
    expect(page.get_by_role("meter", name="Realism of profile B")).to_have_attribute("aria-valuetext", "Rare")
    effect = health.effect({"bmi": 75}, row)
    expect(page.locator(".cp-reason")).to_contain_text(f"{effect.value:.1f} higher than A's, because of bmi being 75")
    expect(page.locator(".cp-reason")).to_contain_text(f"95% interval {effect.low:+.1f} to {effect.high:+.1f}")
    button(page, "Save state").click()
    accessible(page)

    button(page, "Release bmi, profile B").click()
    expect(edge(page, "exercise_hours", "bmi")).not_to_have_class(FADED)
    page.get_by_label("job, profile B").select_option(label="manual")
    page.get_by_role("group", name="family_history, profile B").get_by_label("yes").click()
    changes = {"job": "manual", "family_history": "yes"}
    expect(outcome(page, "B")).to_have_text(shown(health.what_if(row, changes)["glucose"]))
    button(page, "Copy A into B").click()
    box(page, "blood_pressure", "B").fill("150")
    expect(page.locator(".cp-certainty")).to_have_text("No arrows lead from blood_pressure to glucose.")
    page.get_by_label("Go back to state 2").click()
    expect(box(page, "bmi", "B")).to_have_value("75")

    page.locator(".cp-biplot > svg").press("ArrowRight")
    number = int(page.locator(".cp-biplot-tip thead th").last.inner_text().removeprefix("Row ").replace(",", ""))
    page.locator(".cp-biplot-hovered").click(force=True)
    expect(outcome(page, "B")).to_have_text(shown(health.table["glucose"][number - 1]))


def test_a_knob_turns_by_mouse_keyboard_and_touch_with_no_request(host, health):
    page, ages = host(cp.WhatIfPanel(health)), health.table["age"]
    expect(page.locator(".cp-biplot-dot").first).to_be_visible()
    dial, marker = knob(page, "age").bounding_box(), page.locator(".cp-biplot-profile")
    place, requests = marker.get_attribute("transform"), []
    x, y = dial["x"] + dial["width"] / 2, dial["y"] + 0.55 * dial["height"]
    page.on("request", lambda request: requests.append(request.url))
    page.mouse.move(x, y - 15)
    page.mouse.down()
    page.mouse.move(x + 30, y + 40, steps=4)
    expect(box(page, "age")).to_have_value(str(ages.max()))
    oldest = health.what_if({"age": ages.max(), "job": "desk", "family_history": "no", "sugary_drinks": 4})
    expect(outcome(page)).to_have_text(shown(oldest["glucose"]))
    assert marker.get_attribute("transform") != place
    assert requests == []
    page.mouse.up()

    knob(page, "age").press("PageDown")
    knob(page, "age").press("ArrowUp")
    expect(box(page, "age")).to_have_value(str(ages.max() - 9))
    touch = page.context.new_cdp_session(page)
    for kind, points in (("Start", [(x - 15, y)]), ("Move", [(x - 30, y + 40)]), ("End", [])):
        fingers = [{"x": across, "y": down} for across, down in points]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
    expect(box(page, "age")).to_have_value(str(ages.min()))


def test_a_target_is_reached_around_locks_or_refused(host, health):
    page = host(cp.WhatIfPanel(health.publish(locked=["age"])))
    page.get_by_label("Target glucose").fill("-50")
    button(page, "Find changes").click()
    expect(page.get_by_text('No change takes "glucose" to -50')).to_be_visible()
    page.get_by_label("Target glucose").fill("88")
    page.get_by_role("checkbox", name="bmi").check()
    button(page, "Find changes").click()
    expect(page.locator(".cp-plan li")).to_contain_text(["exercise_hours"])
    button(page, "Apply to B").click()
    expect(outcome(page, "B")).to_have_text(re.compile(r"^(88|87\.[789])$"))


def test_a_yes_no_outcome_shows_the_risk_and_the_chance_given_the_record(host, health):
    model = cp.fit_model(health.graph, health.table, "on_medication")
    page, number = host(cp.WhatIfPanel(model)), int((health.table["on_medication"] == "yes").idxmax())
    row = health.table.iloc[number]
    button(page, "Pick a row").first.click()
    page.locator("dialog tbody tr").nth(number).click()
    box(page, "blood_pressure").fill("121")
    risk, given = (
        model.what_if(one, {"blood_pressure": 121})["on_medication"] for one in (row.drop("on_medication"), row)
    )
    expect(outcome(page)).to_have_text(f"{risk:.0%}")
    expect(page.get_by_role("group", name="Profile A", exact=True)).to_contain_text(f"after the changes is {given:.0%}")


def test_a_host_reads_and_sets_the_profiles_of_one_panel_among_two(host, health):
    store = cp.WhatIfPanel.ids.profiles("one")

    def wire(app):
        app.callback(Output("told", "children"), Input(store, "data"))(lambda data: str(data and data["A"]["changes"]))
        profiles = {"A": {"values": {"age": 61, "job": "no such job"}, "changes": {"unknown": 1}}}
        app.callback(Output(store, "data"), Input("set", "n_clicks"), prevent_initial_call=True)(lambda _: profiles)

    panels = [cp.WhatIfPanel(health, aio_id=name) for name in ("one", "two")]
    page = host([html.Button("Set", id="set"), html.P(id="told"), *panels], wire, url_base_pathname="/in/")
    expect(box(page, "age")).to_have_count(2)
    box(page, "age").first.fill("33")
    expect(page.locator("#told")).to_have_text("{'age': 33}")
    page.click("#set")
    expect(box(page, "age").first).to_have_value("61")
    expect(box(page, "age").last).to_have_value(f"{health.table['age'].median():g}")


def test_awkward_names_stay_text_and_many_variables_focus_without_overlap(host):
    world = linear_world(1, 30, 300)
    odd = ["<b>x</b>", "__proto__", "constructor", "年龄", "a very long name " * 6, "2"]
    causes = sorted(cp.CausalGraph(world.edges).ancestors(world.names[-1]))
    names = dict(zip(world.names, world.names, strict=True)) | dict(zip(causes[: len(odd)], odd, strict=True))
    graph = cp.CausalGraph([(names[cause], names[effect]) for cause, effect in world.edges], nodes=names.values())
    model = cp.fit_model(graph, world.table().rename(columns=names), world.names[-1])
    page = host(cp.WhatIfPanel(model))
    expect(page.locator(".cp-node")).to_have_count(len(causes) + 1)
    page.get_by_label("Hide the").uncheck()
    expect(page.locator(".cp-node")).to_have_count(30)
    assert overlaps(page) == []
    expect(node(page, "<b>x</b>")).to_contain_text("<b>x</b>")
    box(page, "__proto__").fill("3")
    expect(knob(page, "__proto__")).to_have_attribute("aria-valuenow", "3")
    expect(page.locator(".cp-certainty")).to_contain_text("For this case")


def test_long_names_that_differ_at_their_ends_can_be_told_apart(host, health):
    names = {name: f"Average reading at the yearly check of {name}" for name in ("age", "bmi")}
    graph = cp.CausalGraph([(name, "glucose") for name in names.values()])
    page = host(cp.WhatIfPanel(cp.fit_model(graph, health.table.rename(columns=names), "glucose")))
    for end, name in names.items():
        label = page.locator(f'[data-node="{name}"] .cp-node-name')
        expect(label).to_have_text(re.compile(f"^Average.*….* {end}$"))
        assert label.evaluate("label => label.scrollHeight <= label.clientHeight + 2")


def test_no_edge_crosses_a_node_even_with_loops(host, health):
    page, rng = host(cp.WhatIfPanel(health)), np.random.default_rng(0)
    expect(outcome(page)).to_be_visible()
    lay_out = f"""async ([nodes, edges]) => {{
      const {{ layOut }} = await ({IMPORT})("graph/layout.js");
      const {{ boxes, ...rest }} = layOut(nodes, edges, {{ gaps: [30, 90], room: 900, last: 0 }});
      return {{ ...rest, boxes: [...boxes.values()] }};
    }}"""
    for count in (0, 1, 5, 20, 40, 90):
        nodes = [
            {"id": id, "width": int(rng.integers(50, 130)), "height": int(rng.integers(30, 100))} for id in range(20)
        ]
        edges = [{"from": one, "to": other} for one, other in rng.integers(20, size=(count, 2)).tolist()]
        found = page.evaluate(lay_out, [nodes, edges])
        boxes = pd.DataFrame(found["boxes"]).eval("right = x + width").eval("bottom = y + height")
        assert boxes.eval(f"x >= 0 and y >= 0 and right <= {found['width']} and bottom <= {found['height']}").all()
        pieces = [np.array(pair) for route in filter(None, found["routes"]) for pair in pairwise(route)]
        covered = [[(one.x, one.y), (one.right, one.bottom)] for one in boxes.itertuples()]
        for allowed, areas in ((0, pieces), (1, np.array(covered))):
            for (left, top), (right, bottom) in (np.sort(area, axis=0) for area in areas):
                across = (boxes["x"] < right - 0.01) & (boxes["right"] > left + 0.01)
                assert (across & (boxes["y"] < bottom) & (boxes["bottom"] > top)).sum() == allowed
