"""``read_table`` beside ``pandas.read_csv`` on generated files: ``python -m benchmarks.reading``."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv

from benchmarks.measure import measure_alone
from causalprism_dash.data.table import read_table

SMALL, LARGE = 360_000, 3_600_000


def write(path: Path, rows: int, is_german: bool) -> None:
    rng, regions = np.random.default_rng(0), pa.array(["north", "south", "east", "west"])
    columns = {f"measure{number}": rng.normal(size=rows).round(4) for number in range(12)}
    columns |= {f"count{number}": rng.integers(0, 900, rows) for number in range(4)}
    columns |= {f"region{number}": regions.take(rng.integers(0, 4, rows)) for number in range(4)}
    columns["day"] = pa.array(rng.integers(15_000, 20_000, rows, dtype=np.int32)).cast(pa.date32())
    arrow_csv.write_csv(pa.table(columns), path, arrow_csv.WriteOptions(quoting_style="none"))
    if is_german:
        path.write_bytes(path.read_bytes().translate(bytes.maketrans(b",.", b";,")))


def ours(path: Path) -> int:
    return len(read_table(path))


def peer(path: Path, **options: Any) -> int:
    """pandas is told the separator, the decimal mark and which column holds dates."""
    return len(pd.read_csv(path, parse_dates=["day"], **options))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for rows, options in [(SMALL, {}), (SMALL, {"sep": ";", "decimal": ","}), (LARGE, {})]:
            measure_alone(write, path, rows, bool(options))
            print(f"{path.stat().st_size / 1e6:,.0f} MB", "with decimal commas" if options else "")
            for name, run in {
                "read_table": measure_alone(ours, path),
                "pandas": measure_alone(peer, path, **options),
            }.items():
                print(f"  {name:<11}{run.seconds:5.2f} s  {run.cpu_seconds:5.2f} CPU s  {run.peak_megabytes:6,.0f} MB")


if __name__ == "__main__":
    main()
