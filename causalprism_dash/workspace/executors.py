"""Where jobs and their parallel parts run on this machine."""

from __future__ import annotations

import os
import signal
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor, wait
from multiprocessing import get_context, parent_process
from queue import LifoQueue
from threading import Thread
from typing import Any

from causalprism_dash.work import Cancel
from causalprism_dash.workspace.stopping import expendable, run_stoppably

JOBS_AT_ONCE = 2
NICENESS = 10

_part_threads = ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="causalprism-part")


class Parts(Executor):
    """Runs the parallel parts of one job on threads, and stops them when the job is cancelled."""

    def __init__(self, cancel: Cancel) -> None:
        self._cancel = cancel
        self._unfinished: set[Future[Any]] = set()

    def submit(self, function: Callable[..., Any], /, *args: Any, **options: Any) -> Future[Any]:
        future = self._place().submit(run_stoppably, self._cancel, function, *args, **options)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    def finish(self) -> None:
        """Wait for the parts that have begun, since one that will not stop ends its process, whatever job it has."""
        wait([future for future in self._unfinished.copy() if not future.cancel()])

    def _place(self) -> Executor:
        return _part_threads


class JobProcesses(Executor):
    """Runs each job in one of a few long-lived processes, which give way to the web workers.

    A process that dies, as for lack of memory, takes only its own job with it. ``prepare`` runs in each as it starts.
    """

    def __init__(self, prepare: Callable[[], object], count: int = JOBS_AT_ONCE) -> None:
        self._prepare = prepare
        self._waiters = ThreadPoolExecutor(count, thread_name_prefix="causalprism-job")
        # The process that was used last is used next, since it has the most in memory. None has yet to start.
        self._idle: LifoQueue[Executor | None] = LifoQueue()
        for _ in range(count):
            self._idle.put(None)

    def submit(self, function: Callable[..., Any], /, *args: Any, **options: Any) -> Future[Any]:
        return self._waiters.submit(self._run, function, *args, **options)

    def _run(self, function: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
        process = self._idle.get()
        try:
            process = process or self._new_process()
            try:
                future = process.submit(function, *args, **options)
            except BrokenExecutor:
                process = self._new_process()
                future = process.submit(function, *args, **options)
            return future.result()
        finally:
            self._idle.put(process)

    def _new_process(self) -> Executor:
        return ProcessPoolExecutor(1, get_context("spawn"), _start_process, (self._prepare,))


def _start_process(prepare: Callable[[], object]) -> None:
    def end_with_parent() -> None:
        parent_process().join()  # type: ignore[union-attr]
        os._exit(0)

    # Ctrl-C reaches the server's whole family, and this member has nothing to say about it.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.nice(NICENESS)
    expendable.set()
    Thread(target=end_with_parent, daemon=True).start()
    prepare()
