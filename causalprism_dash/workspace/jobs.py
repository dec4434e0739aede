"""Long computations. Their state is in the store, so any web worker can report on one or cancel it.

A job is an importable function ``(desk, work, **arguments)`` whose arguments and result are JSON. Its folder holds the
request, the status, and two locks: one of the web worker that waits for it, and one of the process that runs it. The
system frees a lock when its process dies, which is how anyone can tell that a job is lost.
"""

from __future__ import annotations

import logging
import secrets
import shutil
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from causalprism_dash.errors import Cancelled, CausalPrismError
from causalprism_dash.work import Work
from causalprism_dash.workspace.desk import Desk, NotYours
from causalprism_dash.workspace.executors import Parts
from causalprism_dash.workspace.files import DISK_FULL, hashed, is_held, read_json, room_on_disk, write_json
from causalprism_dash.workspace.stopping import run_stoppably
from causalprism_dash.workspace.store import HANDLE

SECONDS_BETWEEN_REPORTS = 0.2
UNFINISHED = ("queued", "running")
UNEXPECTED = "Something went wrong on the server. Its log has the details."
INTERRUPTED = "The server stopped before this finished. Nothing that you saved is lost."
DIED = "The process that ran this died, perhaps for lack of memory. Nothing that you saved is lost."
OUT_OF_MEMORY = "The server ran out of memory. Try fewer rows or columns."
WAITING = {"state": "queued", "share": 0, "message": "Waiting for a free worker"}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    desk: Desk
    id: str

    @classmethod
    def start(
        cls, desk: Desk, executor: Executor, function: Callable[..., Any], arguments: dict[str, Any], slot: str = ""
    ) -> Job:
        """Start a job. It replaces any earlier job of the same function in the same ``slot``."""
        job = cls(desk, _slot_prefix(desk, name_of(function), slot) + secrets.token_hex(8))
        # The job that finishes releases this lock, from another thread.
        waiting = FileLock(job._folder / "waiting.lock", thread_local=False)

        def finish(future: Future[None]) -> None:
            error = None if future.cancelled() or job.is_set() else future.exception()
            if error is not None:
                log.error("A job's worker failed.", exc_info=error)
                job._end(
                    state="failed", message=str(error) if isinstance(error, CausalPrismError) else DIED, retry=True
                )
            waiting.release()
            job._tidy()

        with room_on_disk(), desk.lock("jobs"):
            if earlier := cls.in_slot(desk, name_of(function), slot):
                earlier.dismiss()
            # A job that was dismissed while it ran tidies up after itself, unless its process died first.
            for folder in desk.folder.glob("jobs/*"):
                cls(desk, folder.name)._tidy()
            _require_turn(desk)
            waiting.acquire()
            try:
                job._write(**WAITING)
                write_json(job._request_file, {"name": name_of(function), "slot": slot, "arguments": arguments})
                parts, is_apart = getattr(executor, "parts", Parts), not isinstance(executor, ThreadPoolExecutor)
                executor.submit(job.run, function, parts, is_apart).add_done_callback(finish)
            except BaseException:
                waiting.release()
                job.dismiss()
                raise
        return job

    @classmethod
    def all(cls, desk: Desk, prefix: str = "") -> list[Job]:
        return [cls(desk, request.parent.name) for request in desk.folder.glob(f"jobs/{prefix}*/request.json")]

    @classmethod
    def in_slot(cls, desk: Desk, name: str, slot: str) -> Job | None:
        return next(iter(cls.all(desk, _slot_prefix(desk, name, slot))), None)

    @classmethod
    def find(cls, desk: Desk, job_id: object) -> Job:
        job = cls(desk, str(job_id))
        if not HANDLE.fullmatch(job.id):
            raise NotYours
        return job

    def request(self) -> dict[str, Any]:
        """The ``name``, ``slot`` and ``arguments`` that the job was started with."""
        request = read_json(self._request_file)
        if request is None:
            raise NotYours
        return request

    def status(self) -> dict[str, Any]:
        """``id``, ``state`` (queued, running, done, failed or cancelled), and its ``share``, ``message``, ``result``
        or ``retry``, which says that a failure was not the input's fault."""
        # The locks come first, since a job writes how it ended before it lets go of them.
        running, waiting = is_held(self._folder / "running.lock"), is_held(self._folder / "waiting.lock")
        status = read_json(self._folder / "status.json", {"state": "failed", "message": DISK_FULL, "retry": True})
        if self.is_set():
            status = {"state": "cancelled"}
        elif status["state"] in UNFINISHED and not running:
            status = WAITING if waiting else {"state": "failed", "message": INTERRUPTED, "retry": True}
        return {"id": self.id, **status}

    def dismiss(self) -> None:
        """Forget the job, and stop it if it has not ended."""
        self._request_file.unlink(missing_ok=True)
        self._tidy()

    def is_set(self) -> bool:
        """Whether the job was dismissed."""
        return not self._request_file.exists()

    def run(self, function: Callable[..., Any], parts: type[Parts], is_apart: bool) -> None:
        """Do the job in this process, and record how it ended. ``is_apart`` says that this one answers no requests."""
        if not self.desk.folder.exists():
            raise CausalPrismError(f'A worker cannot see the workspace. Give every worker "{self.desk.path}".')
        started = time.monotonic()
        with FileLock(self._folder / "running.lock"):
            ending = self._attempt(function, parts)
            self._end(**ending)
        self._tidy()
        if is_apart:
            self.desk.store.free_memory()
        facts = {"job": name_of(function), "state": ending["state"], "seconds": round(time.monotonic() - started, 3)}
        log.info("job", extra={"facts": facts})

    def _attempt(self, function: Callable[..., Any], make_parts: type[Parts]) -> dict[str, Any]:
        line = _Line(self)
        parts = make_parts(line)
        work = Work(line.report, line, parts)
        try:
            work.step(0, "Starting")
            result = run_stoppably(line, function, self.desk, work, **self.request()["arguments"])
            return {"state": "done", "result": result}
        except Cancelled:
            return {"state": "cancelled"}
        except CausalPrismError as error:
            return {"state": "failed", "message": str(error), "retry": str(error) == DISK_FULL}
        except MemoryError:
            return {"state": "failed", "message": OUT_OF_MEMORY, "retry": True}
        except Exception:
            log.exception("The job %s failed.", name_of(function))
            return {"state": "failed", "message": UNEXPECTED, "retry": True}
        finally:
            parts.finish()
            line.is_open = False

    def _end(self, **status: Any) -> None:
        try:
            self._write(**status)
        except CausalPrismError:
            # On a full disk nothing can be written, so the lack of a status has to say so.
            (self._folder / "status.json").unlink(missing_ok=True)

    def _write(self, **status: Any) -> None:
        write_json(self._folder / "status.json", status)

    def _tidy(self) -> None:
        with suppress(FileNotFoundError):
            if self.is_set() and not any(map(is_held, self._folder.glob("*.lock"))):
                shutil.rmtree(self._folder, ignore_errors=True)

    @property
    def _folder(self) -> Path:
        return self.desk.folder / "jobs" / self.id

    @property
    def _request_file(self) -> Path:
        return self._folder / "request.json"


@dataclass
class _Line:
    """How a running job reports, and hears of a cancel. It closes afterwards, since a result may keep hold of it."""

    job: Job
    is_open: bool = True
    reported: tuple[float, str] = (0.0, "")

    def is_set(self) -> bool:
        return self.is_open and self.job.is_set()

    def report(self, share: float, message: str) -> None:
        moment, said = self.reported
        if self.is_open and (message != said or time.monotonic() - moment >= SECONDS_BETWEEN_REPORTS):
            self.reported = time.monotonic(), message
            self.job._write(state="running", share=share, message=message)


def name_of(function: Callable[..., Any]) -> str:
    """The name by which the browser knows an action or a job: "module.function"."""
    return f"{function.__module__.rpartition('.')[2]}.{function.__name__}"


def _slot_prefix(desk: Desk, name: str, slot: str) -> str:
    return hashed(repr((desk.browser, name, slot)))[:16]


def _require_turn(desk: Desk) -> None:
    most = desk.quotas.jobs_per_user
    if sum(job.status()["state"] in UNFINISHED for job in Job.all(desk)) >= most:
        raise CausalPrismError(f"You have {most} jobs under way, which is the limit. Wait for one, or cancel one.")
