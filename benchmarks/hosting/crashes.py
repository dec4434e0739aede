"""Kill a web worker, the whole server or a Dask worker at random moments, amid jobs and saves."""

from __future__ import annotations

import random
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path
from threading import Event
from typing import Any

import requests

from benchmarks.hosting.tables import campaign_csv
from benchmarks.team import DaskCluster, Server, Visitor, until
from causalprism_dash.workspace.files import read_json
from causalprism_dash.workspace.store import Store, handle_of

MINED_ROWS, SAVED_ROWS = 3000, 300


class Analyst:
    """Saves without a break while a job runs, and afterwards checks all that the server ever confirmed."""

    def __init__(self, server: Server, seed: int = 0) -> None:
        self.server, self.user, self.chance = server, Visitor(server.address), random.Random(seed)
        self.dataset = self.user.open_file("mined.csv", campaign_csv(MINED_ROWS))
        self.content, self.numbers = campaign_csv(SAVED_ROWS), count()
        self.files: set[str] = set()
        self.results: set[str] = set()
        self.notes: dict[str, int] = {}
        self.endings: Counter[str] = Counter()
        self._finish(self._start())
        start = time.monotonic()
        self._finish(self._start())
        self.job_seconds = time.monotonic() - start
        self.endings.clear()

    def suffer(self, kill: Callable[[], None], recover: Callable[[], None]) -> None:
        job, killed = self._start(), Event()
        with ThreadPoolExecutor(1) as thread:
            saving = thread.submit(self._save_until, killed)
            time.sleep(self.chance.uniform(0, 1.2 * self.job_seconds))
            kill()
            killed.set()
            recover()
            saving.result()
        self._finish(job)
        self._check()

    def _start(self) -> str:
        return self.user.start("role_picker.run", **self.user.mining(self.dataset["table"], seed=next(self.numbers)))

    def _save_until(self, killed: Event) -> None:
        with suppress(requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
            while not killed.is_set():
                number = next(self.numbers)
                self.files.add(self.user.upload(f"{number}.csv", self.content))
                self.user.call("kit.remember", key=f"note {number % 5}", value=number)
                self.notes[f"note {number % 5}"] = number

    def _finish(self, job: str) -> None:
        status = self.user.wait(job)
        self.endings[status["state"]] += 1
        if status["state"] != "done":
            assert status["state"] == "failed", status
            assert status["retry"], status
            status = self.user.wait(self.user.call("kit.retry_job", job=job)["id"])
            assert status["state"] == "done", status
        self.user.save(self.dataset["id"], status["result"])
        self.results.add(status["result"])

    def _check(self) -> None:
        (listed,) = self.user.call("workspace.contents")["datasets"]
        assert {analysis["handle"] for analysis in listed["analyses"]} == self.results
        # A save that the kill cut off may have landed unconfirmed, so a newer value is right too.
        assert all(self.user.call("kit.recall", key=key) >= number for key, number in self.notes.items())
        workspace = self.server.workspace
        granted = {grant.name for grant in workspace.glob("owners/*/handles/*")}
        assert self.files | self.results <= granted <= Store(workspace).with_parts(granted)

    def check_every_byte(self) -> int:
        """Compare each stored object with its hash, parse each setting, and restore each result afresh."""
        store, folders = Store(self.server.workspace), list(self.server.workspace.glob("objects/*"))
        assert all(handle_of(folder) == folder.name for folder in folders)
        assert all(read_json(file) for file in self.server.workspace.glob("owners/*/settings/*.json"))
        assert all(store.get(result).overall.rows for result in self.results)
        return len(folders)


def kill_server(folder: Path, times: int) -> Analyst:
    with Server(folder) as server:
        analyst = Analyst(server)
        for _ in range(times):
            analyst.suffer(server.kill, server.start)
    return analyst


def kill_web_worker(folder: Path, times: int) -> Analyst:
    """With one web worker, the victim is always the one that holds the job and the save."""
    with Server(folder, "--workers", 1) as server:
        analyst = Analyst(server)
        for _ in range(times):
            analyst.suffer(
                lambda: server.web_workers()[0].kill(), lambda: until(lambda: analyst.user.request("GET", "health"))
            )
    return analyst


def kill_dask_worker(folder: Path, times: int) -> Analyst:
    with DaskCluster(folder, 1) as cluster, Server(folder, "--scheduler", cluster.address) as server:
        analyst = Analyst(server)
        for _ in range(times):
            analyst.suffer(cluster.workers[0].kill, cluster.workers[0].start)
    return analyst


def measure(folder: Path, kills: int) -> dict[str, Any]:
    """Any loss, damage or job that never ends raises an error."""
    scenarios = (kill_server, kill_web_worker, kill_dask_worker)

    def run(place: int) -> tuple[str, dict[str, Any]]:
        name = scenarios[place].__name__
        (folder / name).mkdir()
        analyst = scenarios[place](folder / name, len(range(place, kills, len(scenarios))))
        saved = {"uploads": len(analyst.files), "analyses": len(analyst.results), "objects": analyst.check_every_byte()}
        return name, {"jobs after a kill": dict(analyst.endings), "confirmed and whole": saved}

    with ThreadPoolExecutor(len(scenarios)) as threads:
        return dict(threads.map(run, range(len(scenarios))))
