"""Real servers and clusters on loopback, and a user who speaks to them as the browser does."""

from __future__ import annotations

import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Self

import psutil
import requests

PATIENCE_SECONDS = 180
BEHIND_PROXY = {"CAUSALPRISM_USER_HEADER": "X-User", "CAUSALPRISM_PROXY": "127.0.0.1"}
PROGRAMS = Path(sys.executable).parent
ROOT = Path(__file__).parents[1]


class Refused(Exception):
    """The server answered with a message for the user."""


def until(condition: Callable[[], Any], pause: float = 0.05) -> Any:
    """Wait for a true value. A server that does not answer yet counts as false."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(requests.ConnectionError):
            if value := condition():
                return value
        time.sleep(pause)
    raise TimeoutError(f"Waited in vain for {condition}.")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Program:
    """A process with its children, which can be killed and started again."""

    def __init__(self, command: list[Any], log: Path, **environment: str) -> None:
        self.command, self.log = list(map(str, command)), log
        self.environment = os.environ | {"PYTHONPATH": str(ROOT)} | environment
        self.start()

    def start(self) -> None:
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, env=self.environment, stdout=log, stderr=log, start_new_session=True
            )

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def family(self) -> list[psutil.Process]:
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()


class Server(Program):
    """``causalprism serve``, with its workspace and its log in ``folder``."""

    def __init__(self, folder: Path, *options: Any, **environment: str) -> None:
        port = free_port()
        self.address, self.workspace = f"http://127.0.0.1:{port}", folder / "workspace"
        command = [PROGRAMS / "causalprism", "serve", "--port", port, "--workspace", self.workspace, *options]
        super().__init__(command, folder / "server.log", **environment)

    def start(self) -> None:
        super().start()
        until(
            lambda: (
                self.process.poll() is not None or requests.get(f"{self.address}/health", timeout=PATIENCE_SECONDS).text
            )
        )
        if self.process.poll() is not None:
            raise RuntimeError(self.log.read_text())

    def web_workers(self) -> list[psutil.Process]:
        return psutil.Process(self.process.pid).children()


class DaskCluster:
    """A scheduler and single-threaded workers, each in its own process."""

    def __init__(self, folder: Path, workers: int, **environment: str) -> None:
        port, self._folder, self._environment = free_port(), folder, environment
        self.address = f"tcp://127.0.0.1:{port}"
        self.scheduler = self._dask("scheduler", "--port", port)
        self.workers: list[Program] = []
        for _ in range(workers):
            self.add_worker()

    def add_worker(self) -> None:
        self.workers.append(
            self._dask("worker", self.address, "--nthreads", 1, "--no-nanny", "--local-directory", self._folder)
        )

    def _dask(self, *options: Any) -> Program:
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        return Program([PROGRAMS / "dask", *options, *local], self._folder / "dask.log", **self._environment)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for program in (*self.workers, self.scheduler):
            program.kill()


class Visitor:
    """One user. Each request is a new connection, so that any web worker may answer it."""

    def __init__(self, address: str, name: str = "") -> None:
        self.address = address
        self.headers = {"X-CausalPrism-Browser": "test", "X-User": name}

    def request(self, method: str, path: str, **options: Any) -> requests.Response:
        response = requests.request(
            method, f"{self.address}/{path}", headers=self.headers, timeout=PATIENCE_SECONDS, **options
        )
        response.raise_for_status()
        return response

    def call(self, action: str, /, **arguments: Any) -> Any:
        return _value(self.request("POST", f"_causalprism/call/{action}", json=arguments))

    def upload(self, name: str, content: bytes | IO[bytes]) -> str:
        return _value(self.request("POST", "_causalprism/upload", params={"name": name}, data=content))

    def page(self, name: str) -> dict[str, dict[str, Any]]:
        """Open a page, and give the props of its views by their names."""
        views: dict[str, dict[str, Any]] = {}
        text = self.request("POST", "_dash-update-component", json=page_request(name)).text
        json.loads(
            text, object_hook=lambda part: views.setdefault(part["name"], part["data"]) if "stores" in part else part
        )
        return views

    def start(self, job: str, slot: str = "", /, **arguments: Any) -> str:
        return self.call("kit.start_job", name=job, slot=slot, arguments=arguments)["id"]

    def wait(self, job: str, pause: float = 0.1) -> dict[str, Any]:
        """The job's last status."""

        def ending() -> dict[str, Any] | None:
            status = self.call("kit.job_status", job=job)
            return None if status["state"] in ("queued", "running") else status

        return until(ending, pause)

    def run(self, job: str, /, **arguments: Any) -> Any:
        status = self.wait(self.start(job, **arguments))
        if status["state"] != "done":
            raise Refused(status.get("message"))
        return status["result"]

    def open_file(self, name: str, content: bytes | IO[bytes]) -> dict[str, Any]:
        """Upload a table, and give its data set."""
        self.run("loading.open_file", file=self.upload(name, content))
        return self.page("data")["data-preview"]["dataset"]

    def mining(self, table: str, **roles: Any) -> dict[str, Any]:
        """The arguments of the job "role_picker.run", for the campaign example's columns."""
        form = self.call("role_picker.start", table=table, roles={"treatment": "voucher", "outcome": "spend", **roles})[
            "form"
        ]
        return {"table": table, "form": form, "graph": None, "make": "subgroups"}

    def save(self, dataset: str, result: str) -> None:
        self.call("page.save_result", value=result, page="subgroups", dataset=dataset, name="subgroups", history=True)


def page_request(name: str) -> dict[str, Any]:
    route = {"id": "cp-route", "property": "data", "value": {"page": name}}
    outputs = {"id": "cp-page", "property": "children"}
    return {"output": "cp-page.children", "outputs": outputs, "inputs": [route], "changedPropIds": ["cp-route.data"]}


def _value(response: requests.Response) -> Any:
    if "X-File-Name" in response.headers:
        return response.content
    answer = response.json()
    if "error" in answer:
        raise Refused(answer["error"])
    return answer["value"]
