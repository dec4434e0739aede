import errno
import os
import time
from concurrent.futures import Future
from threading import Event

import pytest

import causalprism_dash as cp
from benchmarks.team import until
from causalprism_dash.workspace.executors import JobProcesses
from causalprism_dash.workspace.jobs import UNEXPECTED, UNFINISHED, Job
from causalprism_dash.workspace.stopping import GRACE_SECONDS

started, stopped, works = Event(), Event(), []


def double(desk, work, number):
    works.append(work)
    return work.map(abs, [-number, number], "Doubling")


def fail(desk, work, by_user):
    raise cp.CausalPrismError("Choose a column.") if by_user else KeyError("a private value")


def spin(_=None):
    started.set()
    try:
        while True:
            time.sleep(0.01)
    finally:
        stopped.set()


def ignore_cancel(desk, work, in_part):
    return work.map(spin, [1], "Spinning") if in_part else spin()


def die(desk, work):
    os._exit(1)


def sleep_in_one_call(desk, work):
    work.step(0.5, "Sleeping")
    time.sleep(600)


def sleep_in_a_part(desk, work):
    work.part(0.5, 1).map(time.sleep, [600], "Sleeping")


def outlast_a_cancel(desk, work):
    time.sleep(3 * GRACE_SECONDS)
    return "whole"


def start(workspace, function, slot="", **arguments):
    return Job.start(workspace.desk(), workspace.executor, function, arguments, slot)


def ending(job):
    return until(lambda: (status := job.status())["state"] not in UNFINISHED and status, 0.01)


class NeverRuns:
    def submit(self, *_):
        self.future = Future()
        return self.future


def test_a_result_is_found_from_its_slot_until_it_is_dismissed(workspace):
    job = start(workspace, double, "here", number=2)
    assert ending(Job.in_slot(workspace.desk(), "test_jobs.double", "here"))["result"] == [2, 2]
    job.dismiss()
    assert Job.in_slot(workspace.desk(), "test_jobs.double", "here") is None
    # A study keeps the work that it was made with, and may compute more later.
    assert works[-1].map(abs, [-3], "Later") == [3]
    until(lambda: not any((workspace.desk().folder / "jobs").iterdir()))


@pytest.mark.parametrize(("by_user", "message"), [(True, "Choose a column."), (False, UNEXPECTED)])
def test_only_a_users_own_mistake_is_spelt_out(workspace, by_user, message):
    status = ending(start(workspace, fail, by_user=by_user))
    assert (status["state"], status["message"], status["retry"]) == ("failed", message, not by_user)


@pytest.mark.parametrize("in_part", [False, True])
def test_cancel_stops_work_that_never_asks(workspace, in_part):
    started.clear()
    stopped.clear()
    job = start(workspace, ignore_cancel, in_part=in_part)
    started.wait(60)
    job.dismiss()
    assert stopped.wait(60)
    assert job.status()["state"] == "cancelled"


def test_a_job_that_nobody_waits_for_has_failed(tmp_path):
    workspace = cp.Workspace(tmp_path, executor=NeverRuns())
    job = start(workspace, double, number=1)
    assert job.status()["state"] == "queued"
    workspace.executor.future.cancel()
    assert (job.status()["state"], job.status()["retry"]) == ("failed", True)


def test_jobs_past_the_quota_are_refused(tmp_path):
    workspace = cp.Workspace(tmp_path, executor=NeverRuns(), quotas=cp.Quotas(jobs_per_user=1))
    first = start(workspace, double, "a", number=1)
    with pytest.raises(cp.CausalPrismError, match="jobs under way"):
        start(workspace, double, "b", number=1)
    start(workspace, double, "a", number=2)
    assert first.status()["state"] == "cancelled"


def test_a_job_reports_a_full_disk_without_writing(workspace, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    def fill(desk, work):
        monkeypatch.setattr(os, "fsync", full)

    status = ending(start(workspace, fill))
    assert "disk is full" in status["message"]
    assert status["retry"]


def test_a_job_process_that_dies_or_hangs_is_replaced(tmp_path):
    workspace = cp.Workspace(tmp_path, executor=JobProcesses(int, count=1))
    assert "died" in ending(start(workspace, die))["message"]
    for hang in (sleep_in_one_call, sleep_in_a_part):
        job = start(workspace, hang)
        until(lambda job=job: job.status().get("share"))
        job.dismiss()
    assert ending(start(workspace, outlast_a_cancel))["result"] == "whole"
