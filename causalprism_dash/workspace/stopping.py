"""Stopping a cancelled computation that is in the middle of a long step."""

from __future__ import annotations

import ctypes
import os
import sys
import threading
import traceback
from collections.abc import Callable
from typing import Any

from causalprism_dash.errors import Cancelled
from causalprism_dash.work import Cancel

POLL_SECONDS = 0.1
#: How long a computation has to notice a cancel by itself, and then between one interruption and the next.
GRACE_SECONDS = 0.6
#: An interruption in these would leave the whole process with half a module, half a kernel or a held lock.
FRAGILE = ("importlib", "numba", "filelock", "logging", "distributed")

#: Set in a process that does nothing but one job at a time, so that it may end itself when an interruption fails.
expendable = threading.Event()


def run_stoppably(cancel: Cancel, function: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
    """Call ``function``. If it runs on after ``cancel`` is set, raise ``Cancelled`` inside it, as Ctrl-C would."""
    thread, done, turn = threading.get_ident(), threading.Event(), threading.Lock()

    def watch() -> None:
        while not cancel.is_set():
            if done.wait(POLL_SECONDS):
                return
        while not done.wait(GRACE_SECONDS):
            with turn:
                if not done.is_set() and not _is_fragile(thread):
                    _raise_in(thread, ctypes.py_object(Cancelled))
            if expendable.is_set() and not done.wait(GRACE_SECONDS):
                os._exit(0)

    if cancel.is_set():
        raise Cancelled("The computation was cancelled.")
    threading.Thread(target=watch, name="causalprism-watch", daemon=True).start()
    try:
        return function(*args, **options)
    finally:
        with turn:
            done.set()
            _raise_in(thread, None)


def _is_fragile(thread: int) -> bool:
    frames = traceback.walk_stack(sys._current_frames()[thread])
    # Only what the computation itself has called counts, and not the worker that called it.
    for frame, _ in frames:
        if frame.f_code is run_stoppably.__code__:
            return False
        if frame.f_globals.get("__name__", "").startswith(FRAGILE):
            return True
    return True


def _raise_in(thread: int, error: object) -> None:
    """Have a thread raise ``error`` at its next Python instruction. None takes back one that is still waiting."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), error)
