"""Run every benchmark, or those named: ``python -m benchmarks [NAME ...]``."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent


def names() -> list[str]:
    """The modules and packages here that can be run."""
    scripts = [*FOLDER.glob("*/__main__.py"), *FOLDER.glob("[a-z]*.py")]
    runnable = (path for path in scripts if '__name__ == "__main__"' in path.read_text(encoding="utf-8"))
    return sorted(path.relative_to(FOLDER).parts[0].removesuffix(".py") for path in runnable)


def main() -> None:
    failed = []
    for name in sys.argv[1:] or names():
        print(f"\n== {name}", flush=True)
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False).returncode:
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
