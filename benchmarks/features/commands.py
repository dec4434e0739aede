"""The command line, from the start of the process to its end."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import Measured, measure, megabytes

PROGRAM = str(Path(sys.executable).with_name("causalprism"))
COMMANDS = [
    "mine study.csv --treatment t --outcome y",
    "report study.csv --treatment t --outcome y --output report.html",
    "graph measures.csv --outcome y",
    "policy log.csv --decision Assessment --treatment 'Specialist review' --within 4h --outcome Return --horizon 30D"
    " --better lower",
    "temporal series.csv",
]


def run(words: list[str], folder: Path | None = None, **variables: str) -> Measured:
    process = subprocess.Popen(words, cwd=folder, env=os.environ | variables, stdout=subprocess.DEVNULL)
    waited = measure(os.wait4, process.pid, 0)
    _, status, usage = waited.result
    if status:
        raise SystemExit(f"{shlex.join(words)} failed.")
    return Measured(None, waited.seconds, usage.ru_utime + usage.ru_stime, megabytes(usage))


def time_all(folder: Path) -> dict[str, Measured]:
    return {command.split()[0]: run([PROGRAM, *shlex.split(command)], folder) for command in COMMANDS}


def start_up() -> str:
    calls = [PROGRAM, "--help"], [sys.executable, "-c", "import typer"]
    ours, typer = (min(run(words).seconds for _ in range(10)) for words in calls)
    with tempfile.TemporaryDirectory() as empty:
        first, later = (run([PROGRAM, "mine", "--example", "campaign"], NUMBA_CACHE_DIR=empty) for _ in range(2))
    return (
        f"--help: {ours:.2f} s, {ours / typer:.1f} times the {typer:.2f} s of importing typer\n"
        f"mine --example campaign: {first.seconds:.1f} s with compilation, then {later.seconds:.1f} s"
    )
