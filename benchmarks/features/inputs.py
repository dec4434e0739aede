"""The files that every interface is timed on. No default was chosen on these seeds or sizes."""

from __future__ import annotations

from pathlib import Path

from benchmarks import graph_worlds, temporal_worlds, worlds
from causalprism_dash.data.examples import emergency

SEED = 4242
#: The rows of each small file; for the log, its cases.
ROWS = 12_000


def write(folder: Path, rows: int) -> None:
    folder.mkdir(exist_ok=True)
    table = worlds.simulate("box", SEED, rows, 24).table.round(3)
    table.to_csv(folder / "study.csv", index=False)
    measures = graph_worlds.linear_world(SEED, 12, rows).table().round(3)
    measures.rename(columns={measures.columns[-1]: "y"}).to_csv(folder / "measures.csv", index=False)
    emergency.simulate(SEED, rows).to_csv(folder / "log.csv", index=False)
    temporal_worlds.event_network(SEED, rows)[0].astype(int).to_csv(folder / "series.csv", index=False)
