"""Progress, cancelling and parallel steps: what every long computation shares."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

from causalprism_dash.errors import Cancelled

Item = TypeVar("Item")
Result = TypeVar("Result")

#: Called with the share that is done, from 0 to 1, and a few words on the current step.
Progress = Callable[[float, str], None]

POLL_SECONDS = 0.2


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
