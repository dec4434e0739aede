"""The file format: every kind of result, a file of version 1, and damage."""

import hashlib
import io
import json
import random
import zipfile
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest

import causalprism_dash as cp
from benchmarks.team import Refused
from causalprism_dash.app import loading
from causalprism_dash.app.pages.workspace import contents, delete, tidy
from causalprism_dash.work import Work
from causalprism_dash.workspace.kinds import kinds
from tests.hosting import every_kind

VERSION_1 = Path(__file__).with_name("version-1.cprism")
INDEX = "causalprism.json"
ODD_VALUES = [None, True, -1, 0, 2**70, 1e308, float("nan"), "", "x", "0" * 32, [], [None], [[]], {}, {"x": 1}]
DAMAGED_FILES = 120
#: The page that opens each kind, and the view that shows it there.
SHOWN_BY = {
    "table": ("data", "data-preview"),
    "subgroups": ("subgroups", "subgroup-ranking"),
    "study": ("policy", "policy-explorer"),
    "individual_effects": ("policy", "policy-explorer"),
    "policy": ("policy", "policy-explorer"),
    "log": ("policy", "case-table-builder"),
    "model": ("what_if", "what-if"),
    "publication": ("what_if", "what-if"),
    "graph": ("what_if", "graph-editor"),
    "causes": ("temporal", "temporal-causes"),
}


def members_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def unpack(content):
    """The index, and each object's files by its handle."""
    members, objects = members_of(content), {}
    index = json.loads(members.pop(INDEX))
    for name, data in members.items():
        _, handle, file = name.split("/")
        objects.setdefault(handle, {})[file] = data
    return index, objects


def pack(index, objects):
    """An archive as docs/file-format.md has it. A changed object gets its new handle, wherever it is named."""
    index, waiting, content = json.dumps(index), dict(objects), io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        while waiting:
            # Parts go first, since a handle rests on those of its parts.
            old = next(
                one for one in waiting if not any(o.encode() in waiting[one].get("manifest.json", b"") for o in waiting)
            )
            files = waiting.pop(old)
            digests = b"".join(hashlib.sha256(files[name]).digest() for name in sorted(files))
            new = hashlib.sha256(digests).hexdigest()[:32]
            index = index.replace(old, new)
            for handle, others in waiting.items():
                waiting[handle] = {name: data.replace(old.encode(), new.encode()) for name, data in others.items()}
            for name, data in files.items():
                archive.writestr(f"objects/{new}/{name}", data)
        archive.writestr(INDEX, index)
    return content.getvalue()


def manifest_of(files):
    return json.loads(files["manifest.json"])


def alone(kind):
    """The version 1 file's result of this kind, as the index and the objects of a file of its own."""
    _, objects = unpack(VERSION_1.read_bytes())
    wanted = [next(handle for handle, files in objects.items() if manifest_of(files)["kind"] == kind)]
    for handle in wanted:
        wanted += manifest_of(objects[handle])["parts"].values()
    return {"format": 1, "results": wanted[:1]}, {handle: objects[handle] for handle in wanted}


@pytest.fixture(scope="module")
def made():
    return every_kind.results()


@pytest.mark.parametrize("kind", kinds())
def test_every_kind_loads_as_it_was_saved(made, kind, tmp_path):
    cp.save(made[kind], tmp_path / "first")
    loaded = cp.load(tmp_path / "first")
    cp.save(loaded, tmp_path / "second")
    assert repr(loaded) == repr(made[kind])
    assert members_of((tmp_path / "second").read_bytes()) == members_of((tmp_path / "first").read_bytes())


@pytest.mark.parametrize("kind", kinds())
def test_version_1_holds_every_kind_and_gives_back_all_of_it(kind, tmp_path):
    index, objects = alone(kind)
    (tmp_path / "old").write_bytes(pack(index, objects))
    state, files = kinds()[kind].state(cp.load(tmp_path / "old")), objects[index["results"][0]]
    manifest = manifest_of(files)
    assert set(state.parts) >= set(manifest["parts"])
    assert set(state.data or ()) >= set(manifest["data"] or ())
    for name, layout in manifest["frames"].items():
        stored = pd.read_parquet(io.BytesIO(files[f"{name}.parquet"])).set_axis(layout["columns"], axis=1)
        pd.testing.assert_frame_equal(state.frames[name][layout["columns"]], stored, check_categorical=False)


def test_the_version_1_workspace_opens_whole(team, workspace):
    user, (index, objects) = team("ada"), unpack(VERSION_1.read_bytes())
    assert user.run("loading.open_file", file=user.upload("old", VERSION_1.read_bytes())) == "workspace"
    assert {folder.name for folder in workspace.path.glob("objects/*")} == set(objects)
    listed, desk = user.call("workspace.contents")["datasets"], workspace.desk_of("ada")
    assert [(one["name"], {saved["handle"] for saved in one["analyses"]}) for one in listed] == [
        (one["name"], set(one["analyses"])) for one in index["datasets"]
    ]
    for dataset in listed:
        for handle in (analysis["handle"] for analysis in dataset["analyses"]):
            page, view = SHOWN_BY[desk.kind(handle)]
            assert user.call("workspace.open_result", dataset=dataset["id"], result=handle) == page
            assert handle in str(user.page(page)[view]) or desk.kind(handle) == "graph"
    found = user.page("subgroups")["subgroup-ranking"]["found"]
    assert user.call("subgroup_ranking.shortlist", found=found)["rows"][0]["name"] == "Older"
    assert b"Older" in user.call("dashboard.report")


@pytest.mark.parametrize("kind", SHOWN_BY)
def test_a_notebooks_result_opens_on_its_page_and_leaves_with_its_data_set(made, kind, team, workspace, tmp_path):
    user, (page, view) = team("ada"), SHOWN_BY[kind]
    if kind == "graph":
        user.call("loading.open_example", name="health")
    cp.save(made[kind], tmp_path / "saved")
    assert user.run("loading.open_file", file=user.upload("saved.cprism", (tmp_path / "saved").read_bytes())) == page
    assert view in user.page(page)
    (dataset,) = user.call("workspace.contents")["datasets"]
    assert len(dataset["analyses"]) == (kind != "table")
    user.call("workspace.delete", dataset=dataset["id"])
    assert list(workspace.path.glob("objects/*")) == []


def spoil_bytes(content, chance):
    # The end holds a zip's directory, or a Parquet file's description of itself.
    place = chance.randrange(chance.choice([0, max(len(content) - 600, 0)]), len(content))
    rest = chance.choice([b"", content[place + 1 :], content[place + 1 :], content[place + 50 :]])
    return content[:place] + chance.randbytes(1) + rest


def spoil_json(value, chance):
    if not isinstance(value, dict | list) or not value or chance.random() < 0.1:
        return chance.choice(ODD_VALUES)
    value, key = value.copy(), chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if chance.random() < 0.1:
        del value[key]
    else:
        value[key] = spoil_json(value[key], chance)
    return value


def damaged(seed):
    """A file that was cut or flipped as a whole, or changed inside in a way that no checksum shows."""
    chance = random.Random(seed)
    way = chance.choice(["whole", "index", "manifest", "manifest", "member"])
    is_workspace = chance.random() < (0.8 if way == "index" else 0.1)
    index, objects = unpack(VERSION_1.read_bytes()) if is_workspace else alone(chance.choice([*kinds(), "file"]))
    files = objects[chance.choice(list(objects))]
    if way == "whole":
        return spoil_bytes(pack(index, objects), chance)
    if way == "index":
        index = spoil_json(index, chance)
    elif way == "manifest":
        files["manifest.json"] = json.dumps(spoil_json(manifest_of(files), chance)).encode()
    else:
        name = chance.choice(list(files))
        files[name] = spoil_bytes(files[name], chance)
    return pack(index, objects)


@pytest.mark.filterwarnings("ignore")
def test_a_damaged_file_opens_or_is_refused_and_never_harms_the_workspace(workspace, tmp_path):
    desk, path, refused = workspace.desk(), tmp_path / "damaged.cprism", 0
    for seed in range(DAMAGED_FILES):
        path.write_bytes(damaged(seed))
        with suppress(cp.CausalPrismError):
            cp.load(path)
        try:
            loading.open_file(desk, Work(), desk.keep_file(path.name, io.BytesIO(path.read_bytes())))
        except cp.CausalPrismError:
            refused += 1
        for dataset in contents(desk)["datasets"]:
            delete(desk, dataset["id"])
        tidy(desk)
        assert list(workspace.path.glob("objects/*")) == [], seed
    assert DAMAGED_FILES / 2 < refused < DAMAGED_FILES


def test_a_flipped_byte_never_changes_a_result(tmp_path):
    whole, path, chance = pack(*alone("study")), tmp_path / "study.cprism", random.Random(0)
    path.write_bytes(whole)
    effect = cp.load(path).effect()
    for _ in range(100):
        path.write_bytes(spoil_bytes(whole, chance))
        with suppress(cp.CausalPrismError):
            assert cp.load(path).effect() == effect


def one_object(manifest, index=None, **files):
    manifest = {"format": 1, "data": None, "frames": {}, "parts": {}} | manifest
    files = {"manifest.json": json.dumps(manifest).encode(), **files}
    return pack({"format": 1, "results": ["f" * 32]} | (index or {}), {"f" * 32: files})


def test_an_archive_cannot_reach_outside_itself(team, workspace, small_table):
    hers, graph = workspace.desk_of("ada").keep(small_table), {"kind": "graph", "data": {}}
    bob = team("bob")
    for content in (
        one_object({"kind": "shared_report", "data": {"html": ""}, "parts": {"result": hers}}),
        one_object(graph, {"results": [hers]}),
        one_object(graph, {"datasets": [{"name": "Hers", "table": hers}]}),
        one_object({"kind": "file", "data": {"name": "a.csv", "saved_as": "../../format.json"}}),
        one_object({"kind": "table", "frames": {f"../{hers}/rows": {}}}),
        one_object(graph, **{"../../outside": b""}),
    ):
        with pytest.raises(Refused, match="damaged"):
            bob.run("loading.open_file", file=bob.upload("a.cprism", content))
    assert bob.call("workspace.contents")["used_bytes"] == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (one_object({"kind": "graph"}, {"format": 2}), "has format 2"),
        (one_object({"kind": "forecast"}), "Upgrade"),
        (one_object({"kind": "graph", "data": " " * 2_000_000}), "1 MB unpacked"),
        (VERSION_1.read_bytes(), "holds a workspace"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_load_says_why_it_refuses(tmp_path, content, message):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(cp.CausalPrismError, match=message):
        cp.load(tmp_path / "file", limits=cp.Quotas(unpacked_mb=1).table_limits)
