"""The dashboard's subgroups page in a real browser: ``python -m benchmarks.views [ROWS ...]``."""

from __future__ import annotations

import logging
import sys
import tempfile
import time
from statistics import median
from typing import Any

import numpy as np

import causalprism_dash as cp
from causalprism_dash.app.dashboard import dashboard
from causalprism_dash.data.examples.campaign import simulate
from causalprism_dash.workspace import datasets
from causalprism_dash.workspace.subgroup_list import edit
from tests.browser import chromium, served, watched_page

COVARIATES, CLICKS, WEIGHED = 30, 20, 1_000
LOOK_MS, QUIET_MS = 1_000, 2_000

DRAWN = "document.querySelectorAll('.cp-validation[data-shown], .cp-projection[data-shown]').length === 2"
#: Resolves with the milliseconds until the frame after the three views show the row's rule.
CLICK = """row => new Promise((resolve) => {
    const [start, rule] = [performance.now(), row.dataset.rule];
    const views = [...document.querySelectorAll(".cp-validation, .cp-projection")];
    const isDone = () => row.ariaSelected === "true" && views.every((view) => view.dataset.shown === rule);
    const finish = () => setTimeout(() => resolve(performance.now() - start));
    const check = () => (isDone() ? finish() : requestAnimationFrame(check));
    row.click();
    requestAnimationFrame(check);
})"""
#: Resolves with the milliseconds until the frame after a slider has moved.
WEIGH = """(slider, value) => new Promise((resolve) => {
    const start = performance.now();
    Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(slider, value);
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
})"""


def mined(rows: int) -> cp.Subgroups:
    table, rng = simulate(rows=rows), np.random.default_rng(0)
    noise = {f"measure {number}": rng.normal(size=rows).round(2) for number in range(COVARIATES + 2 - table.shape[1])}
    return cp.Study(table.assign(**noise), "voucher", "spend").mine()


def clicks(page: Any) -> list[float]:
    """Each click is the first on its rule, so no answer comes from a cache.

    The pause between clicks lets the evidence checks start, so that they compete as they would for a user.
    """
    times = []
    for place in range(1, CLICKS + 1):
        row = page.locator(f'tr[data-rule][aria-rowindex="{place + 2}"]')
        if not row.count():
            break
        page.wait_for_timeout(LOOK_MS)
        times.append(row.evaluate(CLICK))
    return times


def weigh(page: Any) -> str:
    page.get_by_role("button", name="Weigh", exact=True).click()
    slider, requests, firsts, times = page.get_by_label("Weight of Coverage"), [], set(), []
    page.on("request", lambda request: requests.append(request.url))
    # The first evidence marks load in the background, whatever the weights do.
    while True:
        requests.clear()
        page.wait_for_timeout(QUIET_MS)
        if not requests:
            break
    for weight in range(0, 101, 5):
        times.append(slider.evaluate(WEIGH, weight))
        firsts.add(page.locator("tr[data-rule]").first.get_attribute("data-rule"))
    count = int(page.get_by_role("grid", name="Subgroups").get_attribute("aria-rowcount")) - 1
    return f"{median(times):.0f} ms for {count:,} subgroups, {len(requests)} requests, {len(firsts)} different leaders"


def run(browser: Any, rows: int, folder: str, with_weights: bool) -> dict[str, str]:
    found, workspace = mined(rows), cp.Workspace(folder)
    desk = workspace.desk()
    handle = desk.keep(found)
    datasets.use(desk, datasets.Dataset("Benchmark", desk.keep(found.study.table), results={"subgroups": handle}))
    with served(dashboard(workspace)) as address, watched_page(browser) as page:
        answers, start = [], time.perf_counter()
        page.on("response", lambda response: answers.append(response))
        page.goto(f"{address}/subgroups")
        page.wait_for_function(DRAWN, polling=50)
        figures = {"first drawing": f"{time.perf_counter() - start:.1f} s"}
        page.get_by_label("Whole front").check()
        page.wait_for_selector(".cp-front-dots circle")
        times = clicks(page)
        figures["click"] = f"median {median(times):.0f} ms, slowest {max(times):.0f} ms, of {len(times)}"
        sizes = _sizes(answers)
        if with_weights:
            rules = [f"age > {age} and income > {1_000 * income}" for age in range(20, 60) for income in range(20, 45)]
            edit(desk, handle, dict.fromkeys(rules[:WEIGHED]))
            page.reload()
            page.wait_for_function(DRAWN, polling=50)
            page.wait_for_selector(".cp-front-dots circle")
            figures["weight"] = weigh(page)
            sizes += _sizes(answers)
        return figures | {"largest response": f"{max(sizes) / 1e3:,.0f} kB", "problems": str(page.problems)}


def _sizes(answers: list[Any]) -> list[int]:
    is_static = ("/_dash-component-suites/", "/_causalprism/assets/")
    dynamic = [answer for answer in answers if not any(part in answer.url for part in is_static)]
    return [int(answer.headers.get("content-length", 0)) for answer in dynamic]


def main() -> None:
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with chromium() as browser:
        for rows in map(int, sys.argv[1:] or [30_000, 1_000_000]):
            with tempfile.TemporaryDirectory() as folder:
                for name, figure in run(browser, rows, folder, with_weights=rows <= 100_000).items():
                    print(f"{rows:>9,} rows  {name:<17} {figure}", flush=True)


if __name__ == "__main__":
    main()
