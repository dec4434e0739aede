"""Each example runs as its own process, as a user starts it."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path

import pytest
from playwright.sync_api import expect

import causalprism_dash as cp
from tests.views.driving import ROWS, button, expect_shown, pick

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run(tmp_path):
    """``run(name)`` gives the address of a running example."""
    with ExitStack() as running:

        def start(name):
            with socket.create_server(("127.0.0.1", 0)) as free:
                port = free.getsockname()[1]
            settings = os.environ | {"HOST": "127.0.0.1", "PORT": str(port), "XDG_CACHE_HOME": str(tmp_path)}
            command = [sys.executable, EXAMPLES / name]
            process = running.enter_context(subprocess.Popen(command, env=settings, stderr=subprocess.PIPE, text=True))
            running.callback(process.terminate)
            said = []
            for line in process.stderr:
                if "Running on" in line:
                    return f"http://127.0.0.1:{port}"
                said.append(line)
            pytest.fail("".join(said))

        yield start


def test_the_minimal_host_with_requests_sent_to_alternating_workers(run, page):
    workers = [run("minimal.py"), run("minimal.py")]
    first, second = (page.request.get(f"{worker}/_dash-layout").json() for worker in workers)
    assert first == second
    turns = cycle(workers)
    page.route(
        "**/call/*",
        lambda route: route.fulfill(response=route.fetch(url=route.request.url.replace(workers[0], next(turns)))),
    )
    page.goto(workers[0])
    pick(page, 1)
    expect_shown(page, page.locator(ROWS).nth(1).get_attribute("data-rule"))
    sentence = page.locator(".cp-validation .cp-notice").inner_text()
    button(page, "Split").click()
    expect(page.locator(ROWS).first).to_contain_text("Exploratory")
    button(page, "Undo").click()
    expect(page.locator(ROWS).first).not_to_contain_text("Exploratory")
    pick(page, 1)
    expect(page.locator(".cp-validation .cp-notice")).to_have_text(sentence)
    page.unroute_all(behavior="wait")


def test_the_pages_app(run, page):
    page.goto(run("pages_app/app.py"))
    for place in (1, 2):
        page.get_by_role("link", name="Vouchers").click()
        pick(page, place)
        expect_shown(page, page.locator(ROWS).nth(place).get_attribute("data-rule"), ["ranking", "validation"])
        page.get_by_role("link", name="Home").click()
        expect(page.locator(".cp")).to_have_count(0)


def test_the_host_that_leads_from_a_log_to_a_policy(run, page):
    page.goto(run("log_to_policy.py"))
    for name in ("Assessment 7", "Specialist review", "Return", "Use this table", "Find the graph", "Save model"):
        page.get_by_role("button", name=name).first.click()
    page.get_by_label("Adjust only for what the saved causal graph calls safe").check()
    button(page, "Find subgroups").click()
    expect(page.locator(".cp-evidence")).to_contain_text("outcome:Return")
    expect(button(page, "Find whom to treat")).to_be_enabled()


def test_the_host_with_its_own_chart(run, page):
    customers = cp.example("campaign")
    page.goto(run("linked_chart.py"))
    pick(page, 1)
    rule = cp.Rule.parse(page.locator(ROWS).nth(1).get_attribute("data-rule"))
    expect(page.locator("#regions")).to_contain_text(f"the {rule.covers(customers).sum():,} selected")
    button(page, "Show members").click()
    expect(page.locator("#regions")).to_contain_text(f"the {(customers['member'] == 'yes').sum():,} selected")
    expect(page.locator(".cp-unlisted")).to_contain_text("member is yes")
