"""Every public feature through Python, the command line and the browser, at one size and at ten times that size."""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.features import calls, commands, inputs, pages
from benchmarks.measure import Measured, measure_alone

PARTS = ["start", "python", "commands", "browser"]


def show(title: str, small: dict[str, Measured], large: dict[str, Measured]) -> None:
    rows = {name: (small[name].seconds, step.seconds, step.peak_megabytes) for name, step in large.items()}
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["small, s", "large, s", "peak, MB"])
    table.insert(2, "growth", table["large, s"] / table["small, s"])
    print(f"\n{title}\n{table.dropna(axis=1).round(2).to_string()}", flush=True)


def main(parts: list[str], rows: int) -> None:
    if "start" in parts:
        print(commands.start_up(), pages.first_start(), sep="\n", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        sizes = {"warm-up": 3_000, "small": rows, "large": 10 * rows}
        warm_up, small, large = folders = [Path(scratch, name) for name in sizes]
        for folder in folders:
            # A child starts from its parent's peak memory, so this process must stay small.
            measure_alone(inputs.write, folder, sizes[folder.name])
        if "python" in parts:
            show("Python", calls.time_all(small, warm_up), calls.time_all(large, warm_up))
        if "commands" in parts:
            show("Command line", commands.time_all(small), commands.time_all(large))
        if "browser" in parts:
            show("Browser", *pages.time_all(folders)[1:])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--rows", type=int, default=inputs.ROWS)
    main(**vars(parser.parse_args()))
