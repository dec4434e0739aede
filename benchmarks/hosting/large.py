"""A very large upload, and a disk that fills up."""

from __future__ import annotations

import time
from itertools import count
from pathlib import Path
from typing import Any

from benchmarks.hosting.tables import campaign_csv
from benchmarks.team import Refused, Server, Visitor
from causalprism_dash.workspace.store import handle_of


def upload(folder: Path, megabytes: int) -> dict[str, Any]:
    path, (header, _, rows) = folder / "large.csv", campaign_csv(200_000).partition(b"\n")
    with path.open("wb") as file:
        file.write(header + b"\n")
        while file.tell() < megabytes * 1e6:
            file.write(rows)
    with Server(folder) as server, path.open("rb") as file:
        user, report = Visitor(server.address), {"MB": round(path.stat().st_size / 1e6)}
        start = time.monotonic()

        def note(step: str) -> None:
            peak = next(
                line for line in Path(f"/proc/{server.process.pid}/status").read_text().splitlines() if "VmHWM" in line
            )
            report[step] = (
                f"{time.monotonic() - start:.1f} s from the start, {int(peak.split()[1]) / 1000:.0f} MB at most"
            )

        note("idle")
        handle = user.upload(path.name, file)
        note("uploaded")
        user.run("loading.open_file", file=handle)
        note("read and saved")
        report["rows"] = user.call("data.preview", table=user.page("data")["data-preview"]["dataset"]["table"])["rows"]
        note("previewed")
    return report


def full_disk(folder: Path, small_disk: Path) -> dict[str, Any]:
    with Server(folder, "--workspace", small_disk / "workspace") as server:
        user, report = Visitor(server.address), {}
        first = user.open_file("first.csv", campaign_csv(5000))
        user.save(first["id"], found := user.run("role_picker.run", **user.mining(first["table"])))
        attempts = {
            "upload": lambda seed: user.open_file("more.csv", campaign_csv(30_000, seed)),
            "job": lambda seed: user.run("role_picker.run", **user.mining(first["table"], seed=seed)),
            "setting": lambda seed: user.call("kit.remember", key=str(seed), value="x" * 3000),
        }
        for name, attempt in attempts.items():
            try:
                for seed in count(1):
                    attempt(seed)
            except Refused as refusal:
                report[name] = str(refusal)
        report["objects whole"] = all(handle_of(one) == one.name for one in small_disk.glob("workspace/objects/*"))
        server.kill()
        server.start()
        report["opens after a restart"] = bool(user.call("subgroup_ranking.shortlist", found=found)["rows"])
        user.call("workspace.delete", dataset=user.call("workspace.contents")["datasets"][0]["id"])
        report["saves again after a deletion"] = bool(user.open_file("last.csv", campaign_csv(1000)))
    return report
