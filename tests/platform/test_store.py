import errno
import io
import json
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import causalprism_dash as cp
from causalprism_dash.workspace.cache import Cache, size_of
from causalprism_dash.workspace.desk import NotYours
from causalprism_dash.workspace.exports import safe_csv, safe_xlsx
from causalprism_dash.workspace.store import Store

TABLE = pd.DataFrame({"x": [1, 2, 3]})
AWKWARD = pd.DataFrame(
    {
        "年龄": pd.array([1, None, 3], "Int64"),
        "<b>": pd.Categorical([2, None, 1], categories=[3, 2, 1], ordered=True),
        "when": pd.to_datetime(["2024-01-31", None, "2024-03-31"]).tz_localize("Europe/Paris"),
        "wait": pd.to_timedelta([1, 2, None], "h"),
        "id": ["007", "NA", None],
        7: [True, False, True],
    },
    index=pd.Index(["a", "b", "b"], name="case"),
)


def objects(workspace):
    return sorted(path.name for path in (workspace.path / "objects").iterdir())


def test_a_table_comes_back_the_same_in_another_process(workspace):
    table = pd.concat([AWKWARD, AWKWARD["id"]], axis=1)
    handle = workspace.desk().keep(table)
    pd.testing.assert_frame_equal(Store(workspace.path).get(handle), table)


@pytest.mark.parametrize("values", [[1j], [{}], pd.Series(["\udc80"], dtype=object)])
def test_a_column_that_cannot_be_saved_is_named(workspace, values):
    with pytest.raises(cp.CausalPrismError, match='column "odd"'):
        workspace.desk().keep(pd.DataFrame({"x": [1], "odd": values}))


def test_a_handle_follows_from_the_content_alone(workspace, tmp_path):
    desk, table = workspace.desk(), TABLE.copy()
    handle = desk.keep(table)
    assert cp.Workspace(tmp_path / "other").desk().keep(TABLE) == handle
    table.loc[0, "x"] = 9
    assert desk.keep(table) != handle
    assert desk.load(handle)["x"].tolist() == [1, 2, 3]


@pytest.mark.parametrize("spell", [str, str.upper, lambda handle: f"../handles/{handle}", lambda handle: [handle]])
def test_only_an_owner_loads_a_handle(workspace, spell):
    handle = workspace.desk_of("ada").keep(TABLE)
    with pytest.raises(NotYours):
        workspace.desk_of("bob").load(spell(handle))


def test_data_leaves_the_disk_with_its_last_owner(workspace):
    ada, bob = workspace.desk_of("ada"), workspace.desk_of("bob")
    handle = ada.keep(TABLE)
    bob.keep(TABLE)
    ada.drop(handle)
    assert objects(workspace) == [handle]
    bob.drop(handle)
    assert objects(workspace) == []
    assert list((workspace.path / "drafts").iterdir()) == []


def test_sweeps_never_take_what_is_being_saved(workspace):
    desk = workspace.desk()

    def keep_and_drop(number):
        handle = desk.keep(TABLE + number)
        assert Store(workspace.path).get(handle)["x"][0] == 1 + number
        desk.drop(handle)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(keep_and_drop, range(24)))
    assert objects(workspace) == []


def test_a_sweep_removes_an_edit_that_a_dead_process_left_half_written(workspace):
    desk = workspace.desk()
    desk.remember("note", "kept")
    old, new = (desk.folder / "settings" / f".{name}.draft" for name in ("old", "new"))
    old.touch()
    new.touch()
    os.utime(old, (0, 0))
    desk.store.sweep()
    assert (old.exists(), new.exists(), desk.recall("note")) == (False, True, "kept")


def test_changes_made_at_once_are_all_kept(workspace):
    desk = workspace.desk()
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda number: desk.change("list", lambda held: [*held, number], []), range(20)))
    assert sorted(desk.recall("list")) == list(range(20))


def test_a_full_disk_leaves_earlier_work_whole(workspace, monkeypatch):
    desk = workspace.desk()
    handle = desk.keep(TABLE)
    desk.remember("note", "old")

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    for save in (lambda: desk.keep(TABLE + 1), lambda: desk.remember("note", "new")):
        with pytest.raises(cp.CausalPrismError, match="disk is full"):
            save()
    assert (objects(workspace), desk.recall("note")) == ([handle], "old")


def test_storage_past_the_quota_is_refused_and_not_left_on_disk(tmp_path):
    workspace = cp.Workspace(tmp_path, quotas=cp.Quotas(storage_mb=1))
    with pytest.raises(cp.CausalPrismError, match="limit of 1 MB"):
        workspace.desk().keep(pd.DataFrame({"x": np.random.default_rng(0).random(200_000)}))
    with pytest.raises(cp.CausalPrismError, match="limit of 1 MB"):
        workspace.desk().remember("note", "x" * 2_000_000)
    assert objects(workspace) == []


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "format.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(cp.CausalPrismError, match="has format 2"):
        cp.Workspace(tmp_path)


def test_a_cache_stays_within_its_bytes():
    cache, computed = Cache(most_values=10, most_bytes=2000), []
    for key in "abacab":
        cache.get(key, lambda key=key: (computed.append(key), size_of({"rows": np.zeros(100)})))
    assert computed == ["a", "b", "c", "b"]


@given(st.text("=+-@ \t\r\n\"',;1aA", min_size=1, max_size=6))
def test_no_csv_cell_starts_a_formula(text):
    written = safe_csv(pd.DataFrame({text: pd.Categorical([text]), "number": [-1.5]}))
    (name, _), (cell, number) = pd.read_csv(io.StringIO(written, newline=""), header=None, dtype=str).to_numpy()
    assert number == "-1.5"
    assert name == cell
    assert cell in (text, f"'{text}")
    assert not cell.lstrip().startswith(tuple("=+-@")) or cell[1:].isdigit()


def test_xlsx_text_is_never_a_formula():
    texts = ["=1+1", "{=SUM(A1)}", "http://127.0.0.1/"]
    sheet = openpyxl.load_workbook(io.BytesIO(safe_xlsx(pd.DataFrame({"=name": texts})))).active
    assert [(cell.value, cell.data_type, cell.hyperlink) for (cell,) in sheet] == [
        (t, "s", None) for t in ["=name", *texts]
    ]
