"""Many users browse their own analyses on two web workers, while two mining jobs run without a break."""

from __future__ import annotations

import random
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.hosting.tables import campaign_parquet
from benchmarks.team import BEHIND_PROXY, Server, Visitor

BROWSED_ROWS, MINED_ROWS = 12_000, 100_000
THINKING_SECONDS = (1, 5)
ROWS_IN_VIEW = 6
MEMORY_SAMPLES = 10


class Browser:
    """A user with a table and an analysis that nobody else has, so that no cache is shared."""

    def __init__(self, address: str, number: int, timings: dict[str, list[float]]) -> None:
        self.user, self.chance, self.timings = Visitor(address, f"user-{number}"), random.Random(number), timings
        dataset = self.user.open_file("own.parquet", campaign_parquet(BROWSED_ROWS, number))
        self.table, self.found = (
            dataset["table"],
            self.user.run("role_picker.run", **self.user.mining(dataset["table"])),
        )
        self.user.save(dataset["id"], self.found)
        self.rules: list[str] = []

    def browse(self, end: float) -> None:
        time.sleep(self.chance.uniform(0, 2 * THINKING_SECONDS[1]))
        self.open_subgroups()
        steps = {self.select: 12, self.preview_rule: 3, self.add_rule: 1, self.open_subgroups: 1, self.look_around: 3}
        while time.monotonic() < end:
            time.sleep(self.chance.uniform(*THINKING_SECONDS))
            self.chance.choices(list(steps), list(steps.values()))[0]()

    def open_subgroups(self) -> None:
        self.timed("page", lambda: self.user.page("subgroups"))
        self.call("dashboard.header")
        self.call("role_picker.describe", result=self.found)
        self.call("evidence_panel.about", result=self.found)
        self.rules = [row["rule"] for row in self.call("subgroup_ranking.shortlist", found=self.found)["rows"]]
        self.call("covariate_projection.dots", found=self.found)
        self.select()
        for rule in self.rules[:ROWS_IN_VIEW]:
            self.call("subgroup_ranking.evidence_mark", found=self.found, rule=rule)

    def select(self) -> None:
        rule = self.chance.choice(self.rules or ["everyone"])
        for action in ("effect_validation.matched", "covariate_projection.members"):
            self.call(action, found=self.found, rule=rule)
        self.call("evidence_panel.show", result=self.found, rule=rule)

    def preview_rule(self) -> None:
        self.call("subgroup_ranking.preview", found=self.found, text=self.new_rule())

    def add_rule(self) -> None:
        self.rules += self.call("subgroup_ranking.edit", found=self.found, add={self.new_rule(): None}, remove=[])
        self.call("subgroup_ranking.shortlist", found=self.found)

    def look_around(self) -> None:
        self.timed("page", lambda: self.user.page("data"))
        self.call("data.preview", table=self.table)
        self.call("workspace.contents")

    def new_rule(self) -> str:
        return f"age > {self.chance.randint(20, 50)} and income > {self.chance.randint(200, 500) * 100}"

    def call(self, action: str, **arguments: Any) -> Any:
        return self.timed(action, lambda: self.user.call(action, **arguments))

    def timed(self, name: str, request: Callable[[], Any]) -> Any:
        start = time.perf_counter()
        value = request()
        self.timings[name].append(time.perf_counter() - start)
        return value


def keep_mining(user: Visitor, table: str, end: float) -> int:
    """Run one job after another, and return how many."""
    for seed in count():
        user.run("role_picker.run", **user.mining(table, seed=seed))
        if time.monotonic() > end:
            break
    return seed + 1


def measure(folder: Path, users: int, seconds: int) -> dict[str, Any]:
    timings: dict[str, list[float]] = defaultdict(list)
    with Server(folder, "--workers", 2, **BEHIND_PROXY) as server, ThreadPoolExecutor(users + 2) as threads:
        with ThreadPoolExecutor(3) as setting_up:
            browsers = list(setting_up.map(lambda number: Browser(server.address, number, timings), range(users)))
        miners = [Visitor(server.address, f"miner-{number}") for number in range(2)]
        tables = [
            miner.open_file("large.parquet", campaign_parquet(MINED_ROWS, n))["table"] for n, miner in enumerate(miners)
        ]
        end = time.monotonic() + seconds
        mining = [threads.submit(keep_mining, miner, table, end) for miner, table in zip(miners, tables, strict=True)]
        browsing = [threads.submit(browser.browse, end) for browser in browsers]
        memory = []
        for _ in range(MEMORY_SAMPLES):
            time.sleep(seconds / MEMORY_SAMPLES)
            groups = (server.web_workers(), server.family())
            memory.append([round(sum(process.memory_info().rss for process in group) / 1e6) for group in groups])
        errors = [repr(error) for task in (*browsing, *mining) if (error := task.exception())]
    every = np.concatenate(list(timings.values()))
    return {
        "requests": len(every),
        "errors": errors,
        "mining jobs": sum(task.result() for task in mining if not task.exception()),
        "seconds at 50%, 95%, 99% and 100%": str(np.percentile(every, [50, 95, 99, 100]).round(3)),
        "by request: count, median, 95%": {
            name: f"{len(t)} {np.percentile(t, [50, 95]).round(3)}" for name, t in timings.items()
        },
        "MB of the web workers over time": str([web for web, _ in memory]),
        "MB of all processes over time": str([total for _, total in memory]),
    }
