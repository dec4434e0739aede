"""Files as Windows and spreadsheets save them give the clean file's result, from the command line and the upload."""

import json

import pandas as pd
import pytest
from typer.testing import CliRunner

import causalprism_dash as cp
from causalprism_dash.app import cli, loading
from causalprism_dash.callbacks import case_table_builder
from causalprism_dash.work import Work
from causalprism_dash.workspace import datasets

GERMAN = {"sep": ";", "decimal": ",", "lineterminator": "\r\n", "date_format": "%d.%m.%Y %H:%M:%S"}
AMERICAN = {"sep": "\t", "lineterminator": "\r\n", "date_format": "%m/%d/%Y %I:%M:%S %p"}
WRITERS = {
    "clean.csv": lambda table, path: table.to_csv(path, index=False),
    "german.csv": lambda table, path: path.write_bytes(
        f"Übersicht;;\r\n;;\r\n{table.to_csv(index=False, **GERMAN)};;\r\n".encode("cp1252")
    ),
    "unicode.txt": lambda table, path: table.to_csv(path, index=False, encoding="utf-16", **AMERICAN),
    "padded.csv": lambda table, path: table.rename(columns=" {} ".format).to_csv(
        path, index=False, encoding="utf-8-sig", lineterminator="\r"
    ),
    "book.xlsx": lambda table, path: table.to_excel(path, index=False, startrow=3, startcol=1),
}
SAVED = list(WRITERS)[1:]
LOG = ["--decision", "Assessment", "--treatment", "Specialist review", "--within", "4h", "--outcome", "Return"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, log = tmp_path_factory.mktemp("saved"), cp.example("emergency").head(2_600)
    tables = {"table": cp.example().head(300), "log": log.assign(time=log["time"].dt.floor("s"))}
    for kind, table in tables.items():
        for name, write in WRITERS.items():
            write(table, folder / f"{kind} {name}")
    return folder


def printed(*arguments):
    output = CliRunner().invoke(cli.build(), [*map(str, arguments), "--json"], catch_exceptions=False).stdout
    return {name: part for name, part in json.loads(output).items() if name != "notes"}


@pytest.mark.parametrize(
    ("kind", "command"),
    [
        ("table", ["mine", "--treatment", "voucher", "--outcome", "spend"]),
        ("log", ["policy", *LOG, "--horizon", "10D"]),
    ],
)
def test_the_command_line(folder, kind, command):
    clean = printed(*command, folder / f"{kind} clean.csv")
    for name in SAVED:
        assert printed(*command, folder / f"{kind} {name}") == clean, name


@pytest.mark.parametrize("name", SAVED)
def test_the_upload(folder, workspace, name):
    desk = workspace.desk()
    loading.open_path(desk, folder / f"table {name}")
    pd.testing.assert_frame_equal(desk.load(datasets.current(desk).table), cp.read_table(folder / "table clean.csv"))

    loading.open_path(desk, folder / f"log {name}")
    assert datasets.current(desk).question == "policy"
    log = desk.load(case_table_builder.read(desk, Work(), datasets.current(desk).file, {}))
    pd.testing.assert_frame_equal(log.events, cp.read_log(folder / "log clean.csv").events)
