"""The dashboard in a real browser. A step lasts from a click until the server's last answer to it."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.measure import Measured
from benchmarks.team import Server
from tests.browser import chromium, watched_page

#: Longer than a job's slowest poll, so that a quiet page has really finished.
QUIET_SECONDS = 1.2


class Visitor:
    """Times what one page does."""

    def __init__(self, page: Any, address: str) -> None:
        self.page, self.address, self.waiting, self.last = page, address, set(), time.perf_counter()
        self.timed: dict[str, Measured] = {}
        page.on("request", lambda request: self.waiting.add(request))
        page.on("requestfinished", self._answered)
        page.on("requestfailed", self._answered)

    def _answered(self, request: Any) -> None:
        self.waiting.discard(request)
        self.last = time.perf_counter()

    @contextmanager
    def step(self, name: str = "") -> Iterator[None]:
        start = self.last = time.perf_counter()
        yield
        while self.waiting or time.perf_counter() - self.last < QUIET_SECONDS:
            self.page.wait_for_timeout(50)
        if name:
            self.timed[name] = Measured(None, self.last - start, float("nan"), float("nan"))

    def press(self, button: str, name: str | None = None) -> None:
        with self.step(button if name is None else name):
            self.page.get_by_role("button", name=button, exact=True).first.click()

    def choose(self, label: str, value: str) -> None:
        with self.step():
            self.page.get_by_role("combobox", name=label, exact=True).select_option(value)

    def open(self, file: Path, page: str, name: str = "") -> None:
        with self.step():
            self.page.goto(f"{self.address}/data")
        with self.step(name):
            self.page.locator("input[type=file]").first.set_input_files(file)
            self.page.get_by_text(file.stem).first.wait_for(state="attached")
        with self.step():
            self.page.goto(f"{self.address}/{page}")


@contextmanager
def server(**variables: str) -> Iterator[str]:
    """``causalprism serve`` on an empty workspace."""
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), **variables) as running:
        yield running.address


def _walk(visitor: Visitor, folder: Path) -> dict[str, Measured]:
    page = visitor.page
    visitor.open(folder / "study.csv", "subgroups", "upload and preview")
    visitor.choose("Treatment", "t")
    visitor.choose("Outcome", "y")
    visitor.press("Find subgroups", "find subgroups, all views")
    with visitor.step("choose a subgroup"):
        page.locator("tr[data-rule]").nth(2).click()
    with visitor.step("reload the subgroups page"):
        page.reload()

    visitor.open(folder / "measures.csv", "what_if")
    visitor.choose("Outcome", "y")
    visitor.press("Find the graph", "find a graph, with its model")
    visitor.press("Save and ask what if", "save it, and open what-if")

    visitor.open(folder / "log.csv", "policy")
    for activity in ("Assessment", "Specialist review", "Return"):
        with visitor.step("preview a case table"):
            page.locator(".cp-activity", has_text=activity).click()
    visitor.press("Use this table", "use the case table")
    with visitor.step():
        page.locator("button.cp-primary:enabled:visible").first.click()
    visitor.press("Find whom to treat", "find whom to treat")
    with visitor.step("change the budget"):
        page.get_by_role("spinbutton", name="Exact budget").fill("500")

    visitor.open(folder / "series.csv", "temporal")
    visitor.press("Find causes", "find temporal causes")
    return dict(visitor.timed)


def time_all(folders: list[Path]) -> list[dict[str, Measured]]:
    with server() as address, chromium() as browser, watched_page(browser) as page:
        visitor = Visitor(page, address)
        return [_walk(visitor, folder) for folder in folders]


def first_start() -> str:
    with tempfile.TemporaryDirectory() as empty, chromium() as browser, watched_page(browser) as page:
        start = time.perf_counter()
        with server(NUMBA_CACHE_DIR=empty) as address:
            page.goto(address)
            page.get_by_role("button", name="Marketing campaign").click()
            page.get_by_role("button", name="Find subgroups").click()
            page.wait_for_selector("tr[data-rule]")
            return f"serve, to the example's subgroups on screen: {time.perf_counter() - start:.1f} s with compilation"
