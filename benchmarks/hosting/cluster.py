"""How soon a cancel frees the CPU, and how a batch of jobs scales over Dask workers."""

from __future__ import annotations

import os
import time
from pathlib import Path
from typing import Any

import psutil

from benchmarks.hosting.tables import campaign_parquet
from benchmarks.team import DaskCluster, Program, Server, Visitor, until

WINDOW_SECONDS = 0.1
#: Idle is less than this share of one core, for this many windows on end.
IDLE_SHARE, IDLE_WINDOWS = 0.35, 10
MOMENTS = (0.05, 0.2, 0.4, 0.6, 0.8)
BATCH_JOBS, BATCH_ROWS = 12, 100_000


def cancelling(folder: Path, rows: int) -> dict[str, Any]:
    """The seconds from a cancel until the processes are idle, at several points of a job."""
    table, report = campaign_parquet(rows), {}
    for name, options in {"threads": [], "job processes": ["--workers", 1]}.items():
        with Server(folder, *options) as server:
            report[name] = _cancel_at_moments(server, [server], table)
    with DaskCluster(folder, 2) as cluster, Server(folder, "--scheduler", cluster.address) as server:
        report["Dask"] = _cancel_at_moments(server, [server, cluster.scheduler, *cluster.workers], table)
    return report


def _cancel_at_moments(server: Server, programs: list[Program], content: bytes) -> dict[str, Any]:
    user = Visitor(server.address)
    arguments = user.mining(user.open_file("large.parquet", content)["table"])
    start = time.monotonic()
    user.run("role_picker.run", **arguments)
    whole, delays = time.monotonic() - start, []
    for moment in MOMENTS:
        job = user.start("role_picker.run", **arguments)
        until(lambda job=job, moment=moment: user.call("kit.job_status", job=job).get("share", 1) >= moment)
        time.sleep(0.2)
        processes = [process for program in programs for process in program.family()]
        assert user.call("kit.job_status", job=job)["state"] == "running", "The job was too short. Give more --rows."
        start = time.monotonic()
        user.call("kit.dismiss_job", job=job)
        delays.append(round(_idle_from(processes) - start, 2))
    return {"seconds of the whole job": round(whole, 1), "seconds until idle": str(delays)}


def _idle_from(processes: list[psutil.Process]) -> float:
    """When the processes began a whole second without work."""
    since, used = time.monotonic(), _cpu_seconds(processes)
    while time.monotonic() - since < IDLE_WINDOWS * WINDOW_SECONDS:
        time.sleep(WINDOW_SECONDS)
        used, before = _cpu_seconds(processes), used
        if used - before > IDLE_SHARE * WINDOW_SECONDS:
            since = time.monotonic()
    return since


def _cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes if process.is_running())


def scaling(folder: Path) -> dict[str, Any]:
    """Each worker is pinned to a core of its own, so that one worker cannot borrow the other core."""
    cores, seconds, results = sorted(os.sched_getaffinity(0)), [], []
    with (
        DaskCluster(folder, 0) as cluster,
        Server(folder, "--scheduler", cluster.address, CAUSALPRISM_MAX_JOBS_PER_USER="50") as server,
    ):
        user, table = Visitor(server.address), None
        for core in cores[:2]:
            cluster.add_worker()
            os.sched_setaffinity(cluster.workers[-1].process.pid, {core})
            until(lambda: (folder / "dask.log").read_text().count("Registered to") == len(cluster.workers))
            table = table or user.open_file("table.parquet", campaign_parquet(BATCH_ROWS))["table"]
            _batch(user, table, range(100, 104))
            start = time.monotonic()
            results.append(_batch(user, table, range(BATCH_JOBS)))
            seconds.append(time.monotonic() - start)
    return {
        "seconds on one and on two workers": str([round(each, 1) for each in seconds]),
        "speed-up": round(seconds[0] / seconds[1], 2),
        "the results are the same, byte for byte": results[0] == results[1],
    }


def _batch(user: Visitor, table: str, seeds: range) -> list[str]:
    jobs = [user.start("role_picker.run", str(seed), **user.mining(table, seed=seed)) for seed in seeds]
    return [user.wait(job, pause=0.25)["result"] for job in jobs]
