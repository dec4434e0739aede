"""``python -m benchmarks.hosting [load] [kills] [cancel] [scaling] [upload] [disk --small-disk FOLDER]``"""

from __future__ import annotations

import argparse
import json
import tempfile
from pathlib import Path

from benchmarks.hosting import cluster, crashes, large, load

PARTS = {
    "load": lambda folder, given: load.measure(folder, given.users, given.seconds),
    "kills": lambda folder, given: crashes.measure(folder, given.kills),
    "cancel": lambda folder, given: cluster.cancelling(folder, given.rows),
    "scaling": lambda folder, given: cluster.scaling(folder),
    "upload": lambda folder, given: large.upload(folder, given.megabytes),
    "disk": lambda folder, given: large.full_disk(folder, given.small_disk),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"Any of {', '.join(PARTS)}. By default, all.")
    for option, usual in {"users": 50, "seconds": 300, "kills": 100, "rows": 1_000_000, "megabytes": 500}.items():
        parser.add_argument(f"--{option}", type=int, default=usual)
    parser.add_argument("--small-disk", type=Path, help="An empty file system of some 20 MB, which will be filled.")
    given = parser.parse_args()
    for name in given.parts or [name for name in PARTS if name != "disk" or given.small_disk]:
        with tempfile.TemporaryDirectory() as folder:
            print(name, json.dumps(PARTS[name](Path(folder), given), indent=2), flush=True)


if __name__ == "__main__":
    main()
