"""Progress, cancelling and parallel steps: what every long computation shares."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeVar

from causalprism_dash.errors import Cancelled

Item = TypeVar("Item")
Result = TypeVar("Result")

#: Called with the share that is done, from 0 to 1, and a few words on the current step.
Progress = Callable[[float, str], None]

POLL_SECONDS = 0.2
ROWS_FOR_THREADS, MOST_THREADS = 50_000, 4


class Cancel(Protocol):
    """Anything like ``threading.Event``: the computation stops soon after it is set."""

    def is_set(self) -> bool: ...


@dataclass(frozen=True)
class Work:
    """A caller's ``progress``, ``cancel`` and ``executor``, and the stretch of the bar that one stage fills."""

    progress: Progress | None = None
    cancel: Cancel | None = None
    executor: Executor | None = None
    start: float = 0.0
    end: float = 1.0

    def step(self, share: float, message: str) -> None:
        """Report that ``share`` of this stage is done, or raise ``Cancelled``."""
        if self.cancel is not None and self.cancel.is_set():
            raise Cancelled("The computation was cancelled.")
        if self.progress is not None:
            self.progress(self._overall(share), message)

    def part(self, start: float, end: float) -> Work:
        """The same work, for a stage that fills only ``start`` to ``end`` of this one."""
        return replace(self, start=self._overall(start), end=self._overall(end))

    @property
    def options(self) -> dict[str, Any]:
        """The ``progress``, ``cancel`` and ``executor`` with which a public call fills this stage."""
        return {"progress": self.step, "cancel": self.cancel, "executor": self.executor}

    def within_map(self) -> Work:
        """What a mapped function can take along to hear of a cancel. A ``threading.Event`` cannot leave its process."""
        stays_here = self.executor is None or isinstance(self.executor, ThreadPoolExecutor)
        return Work(cancel=self.cancel if stays_here or not isinstance(self.cancel, threading.Event) else None)

    def map(self, function: Callable[[Item], Result], items: Iterable[Item], message: str) -> list[Result]:
        """Run ``function`` on each item, on the executor or else on threads, and keep the items' order.

        An executor may be another process, so ``function`` must be importable, or a ``partial`` of one that is.
        """
        self.step(0, message)
        with nullcontext(self.executor) if self.executor else ThreadPoolExecutor(os.cpu_count()) as executor:
            futures = [executor.submit(function, item) for item in items]
            try:
                for done, future in enumerate(futures):
                    while not wait([future], POLL_SECONDS).done:
                        self.step(done / len(futures), message)
                    future.result()
                    self.step((done + 1) / len(futures), message)
            finally:
                for future in futures:
                    future.cancel()
        return [future.result() for future in futures]

    def _overall(self, share: float) -> float:
        return self.start + share * (self.end - self.start)


def side_by_side(function: Callable[..., Result], *items: Iterable[Any], rows: int) -> Iterator[Result]:
    """Like ``map``, but on this process's threads where each call handles so many ``rows`` that numpy frees the GIL."""
    if rows < ROWS_FOR_THREADS:
        yield from map(function, *items)
    else:
        with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as threads:
            yield from threads.map(function, *items)


_blas_lock = threading.Lock()
_blas_limit = ExitStack()
_blas_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep matrix products on one thread: results then match in every process, and idle threads burn no CPU.

    The setting belongs to the whole process, so it is put back when the last computation leaves.
    """
    from threadpoolctl import threadpool_limits

    global _blas_users
    with _blas_lock:
        if not _blas_users:
            _blas_limit.enter_context(threadpool_limits(1, "blas"))
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if not _blas_users:
                _blas_limit.close()
