"""What one turn of a knob costs the browser, with 30 variables on screen and two rows compared."""

from __future__ import annotations

import logging

import numpy as np
from dash import Dash
from playwright.sync_api import Browser

import causalprism_dash as cp
from benchmarks.graph_worlds import linear_world
from tests.browser import chromium, served, watched_page

MOVES = 120

# The first listener runs before React's, and the second after it. Reading a size forces style and layout.
WATCH = """(knob) => {
  window.moves = [];
  const outcome = document.querySelector('[aria-label="Outcome, profile B"]');
  const bar = outcome.nextSibling.firstChild;
  const state = () => [knob.ariaValueNow, bar.style.cssText];
  let start, before;
  addEventListener("pointermove", () => ([start, before] = [performance.now(), state()]), true);
  addEventListener("pointermove", () => {
    document.body.offsetHeight;
    moves.push([performance.now() - start, ...state().map((now, at) => now !== before[at])]);
  });
}"""


def simulated(yes_no_every: int) -> tuple[cp.CausalModel, str]:
    """A model, and the number whose knob moves the most variables."""
    world = linear_world(0, 30, 2000, degree=5)
    table, graph = world.table(), cp.CausalGraph(world.edges, nodes=world.names)
    outcome = max(world.names, key=lambda name: len(graph.ancestors(name)))
    lever = max(sorted(graph.ancestors(outcome)), key=lambda name: len(graph.descendants(name)))
    answers = set(world.names[::-yes_no_every]) - {lever} if yes_no_every else ()
    return cp.fit_model(graph, table.assign(**{name: table[name] > 0 for name in answers}), outcome), lever


def drag(browser: Browser, model: cp.CausalModel, lever: str) -> tuple[np.ndarray, float]:
    """Each move's milliseconds and whether knob and outcome moved, and the page thread's CPU time for a move."""
    app = Dash(__name__)
    app.layout = cp.WhatIfPanel(model, "knobs")
    cp.register(app)
    with served(app) as address, watched_page(browser) as page:
        page.goto(address)
        page.get_by_label("Hide the").uncheck()
        for side in (0, 1):
            page.get_by_role("button", name="Pick a row").nth(side).click()
            page.locator("dialog tbody tr").nth(side).click()
        page.locator(".cp-biplot-dot").first.wait_for()
        knob = page.get_by_role("slider", name=f"{lever}, profile B")
        knob.hover()
        box = knob.bounding_box()
        page.mouse.down()
        knob.evaluate(WATCH)
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})
        for angle in 2 * np.sin(np.arange(MOVES) / 6):
            page.mouse.move(box["x"] + box["width"] / 2 + 40 * np.sin(angle), box["y"] + 20 - 40 * np.cos(angle))
        metrics = {metric["name"]: metric["value"] for metric in session.send("Performance.getMetrics")["metrics"]}
        moves = np.array(page.evaluate("moves"))
        return moves[moves[:, 1] > 0], 1000 * metrics["TaskDuration"] / moves[:, 1].sum()


def main() -> None:
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with chromium() as browser:
        for name, every in (("All numbers", 0), ("Every third a yes/no", 3)):
            moves, cpu = drag(browser, *simulated(every))
            times, _, moved = moves.T
            spread = f"median {np.median(times):.1f} ms, 95th percentile {np.quantile(times, 0.95):.1f} ms"
            print(f"{name}: {spread}; the outcome had moved by the event's end in {moved.sum():.0f} of {len(moved)}")
            print(f"  CPU time of the page's thread, painting included: {cpu:.1f} ms for each move")


if __name__ == "__main__":
    main()
