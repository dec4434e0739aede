"""Timing, memory and data files: what the benchmarks share."""

from __future__ import annotations

import os
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple


class Measured(NamedTuple):
    """A call's result, its wall and CPU seconds, and the most memory that its process has held."""

    result: Any
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure(function: Callable[..., Any], *args: Any, **options: Any) -> Measured:
    """Time one call in this process."""
    wall, cpu = time.perf_counter(), time.process_time()
    result = function(*args, **options)
    peak = megabytes(resource.getrusage(resource.RUSAGE_SELF))
    return Measured(result, time.perf_counter() - wall, time.process_time() - cpu, peak)


def measure_alone(function: Callable[..., Any], *args: Any, **options: Any) -> Measured:
    """Time one call in a new process, so that the peak memory is its own."""
    with ProcessPoolExecutor(1, mp_context=get_context("forkserver")) as process:
        return process.submit(measure, function, *args, **options).result()


def public_data(name: str) -> Path:
    """A file in the folder of public data that CAUSALPRISM_DATA names."""
    if "CAUSALPRISM_DATA" not in os.environ:
        raise SystemExit("Set CAUSALPRISM_DATA to the folder of public data files.")
    return Path(os.environ["CAUSALPRISM_DATA"]) / name
