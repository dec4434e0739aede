"""From a large XES file to a case table, beside pm4py's reading alone: python -m benchmarks.event_logs"""

import gzip
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.measure import Measured, measure, measure_alone, public_data


def to_case_table(path: Path) -> Measured:
    import causalprism_dash as cp

    outcomes = {"approved": cp.Occurs("A_APPROVED", horizon="30D"), "hours": cp.Duration()}
    definition = {"decision": "A_PREACCEPTED", "treatment": "O_SENT", "within": "1D", "outcomes": outcomes}
    read_log = cp.read_log
    return measure(lambda: len(read_log(path).case_table(**definition)))


def read_by_pm4py(path: Path, variant: str) -> Measured:
    import pm4py

    return measure(lambda: len(pm4py.read_xes(str(path), variant=variant, show_progress_bar=False)))


def repeated(source: Path, times: int, target: Path) -> Path:
    """The log with each trace there several times, under new names."""
    text = gzip.decompress(source.read_bytes())
    start, stop = text.index(b"<trace>"), text.rindex(b"</log>")
    with gzip.open(target, "wb", compresslevel=1) as file:
        file.write(text[:start])
        for copy in range(times):
            file.write(re.sub(rb'(key="concept:name" value=")(?=\d)', rb"\g<1>%d-" % copy, text[start:stop]))
        file.write(text[stop:])
    return target


def report(name: str, function: Callable[..., Measured], *arguments: object) -> None:
    """Imports are left out of the time, and are in the memory."""
    timed = measure_alone(function, *arguments).result
    print(f"{name:42}{timed.cpu_seconds:6.1f} CPU s{timed.peak_megabytes:7,.0f} MB{timed.result:9,} rows", flush=True)


def main() -> None:
    source = public_data("eventlogs/bpic2012.xes.gz")
    report("bpic2012 to a case table", to_case_table, source)
    for variant in ("iterparse", "line_by_line"):
        report(f"pm4py, reading only ({variant})", read_by_pm4py, source, variant)
    with tempfile.TemporaryDirectory() as folder:
        report("ten times the log to a case table", to_case_table, repeated(source, 10, Path(folder) / "large.xes.gz"))


if __name__ == "__main__":
    main()
