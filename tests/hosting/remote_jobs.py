"""Jobs for the cluster's workers to import."""

import os
import time
from pathlib import Path


def find_processes(desk, work):
    return work.map(_process, range(8), "Looking")


def spin_everywhere(desk, work, folder):
    work.map(_spin, [Path(folder) / f"{number}.spinning" for number in range(8)], "Spinning")


def _process(_):
    time.sleep(0.2)
    return os.getpid()


def _spin(sign):
    sign.touch()
    try:
        while True:
            time.sleep(0.01)
    finally:
        sign.unlink()
