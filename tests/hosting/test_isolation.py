"""Bob sends Ada's handles and ids to everything that is registered, so new actions and routes are covered too."""

import inspect
import io
import re
from concurrent.futures import Executor, Future
from types import SimpleNamespace

import pytest
from dash import Dash

import causalprism_dash as cp
from benchmarks.team import page_request
from causalprism_dash.app.hosting.settings import Settings
from causalprism_dash.app.hosting.site import site
from causalprism_dash.app.page import all_pages
from causalprism_dash.callbacks import wiring
from causalprism_dash.workspace import datasets, links
from causalprism_dash.workspace.jobs import Job
from causalprism_dash.workspace.store import Store

SECRET = "only-ada-knows"
PUBLIC = re.compile("/health|/shared/.*|/_causalprism/assets/.*")
PLAIN_VALUES = {"int": 1, "float": 0.5, "bool": True, "list": [], "dict": {}, "Mapping": {}}


class AtOnce(Executor):
    def submit(self, function, *args):
        future = Future()
        future.set_result(function(*args))
        return future


def tell(desk, work):
    return SECRET


@pytest.fixture(scope="module")
def world(tmp_path_factory, small_table):
    workspace = cp.Workspace(tmp_path_factory.mktemp("two-users"))
    ada, table = workspace.desk_of("ada"), small_table.rename(columns={"age": SECRET})
    found = cp.Study(table, treatment="voucher", outcome="spend").mine()
    results = {"subgroups": found, "study": found.study, "graph": cp.CausalGraph([(SECRET, "spend")])}
    handles = {name: ada.keep(result) for name, result in results.items()}
    file = ada.keep_file(f"{SECRET}.csv", io.BytesIO(f"{SECRET}\n1".encode()))
    dataset = datasets.use(ada, datasets.Dataset(SECRET, ada.keep(table), file, results=handles))
    ada.remember(f"view {dataset.table}", SECRET)
    others = [dataset.id, Job.start(ada, AtOnce(), tell, {}).id, links.create(ada, handles["graph"], SECRET)["token"]]
    server = site(Settings(str(workspace.path), user_header="X-User", proxy="127.0.0.1"), AtOnce())
    return SimpleNamespace(workspace=workspace, ada=ada, server=server, names=[*sorted(dataset.handles), *others])


@pytest.fixture
def bob(world, monkeypatch):
    """A client for Bob. Whatever he does, Ada's results stay unread, and her files stay as they are."""

    def files():
        folders = [world.ada.folder, *map(world.ada.store.folder, world.ada.handles())]
        return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}

    before, read, get = files(), set(), Store.get
    monkeypatch.setattr(Store, "get", lambda store, handle: (read.add(handle), get(store, handle))[1])
    client = world.server.test_client()
    client.environ_base |= {"HTTP_X_USER": "bob", "HTTP_X_CAUSALPRISM_BROWSER": "test"}
    yield client
    assert not (read | world.workspace.desk_of("bob").handles()) & world.ada.handles()
    assert files() == before


def attempts(function, leading, names, own):
    """Each of Ada's names in each parameter, with the other parameters plain, Bob's own, or the same name."""
    parameters = list(inspect.signature(function).parameters.values())[leading:]
    kinds = {one.name: re.match(r"\w*", str(one.annotation))[0] for one in parameters if one.kind != one.VAR_KEYWORD}
    plain = {name: own.get(name, PLAIN_VALUES.get(kind, "subgroups")) for name, kind in kinds.items()}
    yield plain
    for name in names:
        as_hers = {
            key: [name] if kind == "list" else name
            for key, kind in kinds.items()
            if kind in ("str", "Any", "list", "object")
        }
        yield plain | as_hers
        yield from (plain | {key: value} for key, value in as_hers.items() if len(as_hers) > 1)


def everything(client, names, own, prefix="/"):
    for name, function in wiring.ACTIONS.items():
        for arguments in attempts(function, 1, names, own):
            yield name, client.post(f"{prefix}_causalprism/call/{name}", json=arguments)
    for name, function in wiring.JOBS.items():
        for arguments in attempts(function, 2, names, own):
            yield (
                name,
                client.post(
                    f"{prefix}_causalprism/call/kit.start_job", json={"name": name, "slot": "", "arguments": arguments}
                ),
            )


def test_no_action_or_job_gives_or_changes_anothers_data(world, bob, small_table, caplog):
    caplog.set_level("CRITICAL")
    desk = world.workspace.desk_of("bob")
    dataset = datasets.use(desk, datasets.Dataset("Bob's", desk.keep(small_table.head(15))))
    answers = list(everything(bob, world.names, {"dataset": dataset.id, "table": dataset.table}))
    assert {name for name, _ in answers} == {*wiring.ACTIONS, *wiring.JOBS}
    assert {name for name, answer in answers if SECRET.encode() in answer.data} == set()


def test_the_same_requests_do_reach_the_owners_data(world):
    client = world.server.test_client()
    client.environ_base |= {"HTTP_X_USER": "ada", "HTTP_X_CAUSALPRISM_BROWSER": "test"}
    for name in ("data.preview", "kit.job_status", "kit.recall", "role_picker.start"):
        tries = attempts(wiring.ACTIONS[name], 1, world.names, {"result": None, "start": 0})
        assert any(SECRET in client.post(f"/_causalprism/call/{name}", json=one).text for one in tries), name


def link_request(token):
    address = {"id": "cp-link", "property": "pathname", "value": f"/shared/{token}/"}
    return {"output": "cp-shared.children", "outputs": {"id": "cp-shared", "property": "children"}, "inputs": [address]}


def test_no_route_or_page_gives_anothers_data(world, bob):
    paths = {
        re.sub("<.*?>", name, rule.rule) for rule in world.server.url_map.iter_rules() for name in world.names[:-1]
    }
    answers = [bob.open(path, method=method, json={}) for path in paths for method in ("GET", "POST")]
    pages = [bob.post("/_dash-update-component", json=page_request(name)) for name in all_pages()]
    assert [callback["output"] for callback in bob.get("/_dash-dependencies").json] == ["cp-page.children"]
    assert [callback["output"] for callback in bob.get("/shared/_dash-dependencies").json] == ["cp-shared.children"]
    answers += [bob.post("/shared/_dash-update-component", json=link_request(name)) for name in world.names[:-1]]
    assert links.REVOKED in answers[-1].text
    assert all(page.status_code == 200 for page in pages)
    assert not any(SECRET.encode() in answer.data for answer in [*answers, *pages])


def test_every_route_but_the_public_ones_needs_a_user(world):
    client = world.server.test_client()
    for rule in world.server.url_map.iter_rules():
        for method in () if PUBLIC.fullmatch(rule.rule) else rule.methods:
            assert client.open(re.sub("<.*?>", "x", rule.rule), method=method).status_code == 401, rule


def test_a_link_opens_one_result_and_changes_nothing(world, bob, caplog):
    caplog.set_level("CRITICAL")
    desk = links.follow(world.workspace.path, world.names[-1])
    bob.environ_base["HTTP_X_CAUSALPRISM_PAGE"] = f"/shared/{world.names[-1]}/"
    others = [name for name in world.names if name != desk.handle]
    answered = {name for name, answer in everything(bob, others[:2], {}, "/shared/") if "value" in answer.json}
    assert "kit.terms" in answered
    assert answered <= set(wiring.SHARED)
    assert "read-only" in bob.post("/shared/_causalprism/upload?name=a.csv", data="a").text


def test_an_embedding_host_supplies_the_identity(tmp_path, small_table):
    user = SimpleNamespace(name=None)
    app = Dash(__name__)
    app.layout = cp.RolePicker(small_table)
    cp.register(app, cp.Workspace(tmp_path, identity=lambda: user.name))
    client = app.server.test_client()

    def ask(table):
        headers = {"X-CausalPrism-Browser": "test"}
        return client.post(
            "/_causalprism/call/role_picker.start", json={"table": table, "roles": {}}, headers=headers
        ).json

    assert client.get("/_dash-layout").json["props"]["data"] == {"text": "Sign in to see this."}
    user.name = "ada"
    table = client.get("/_dash-layout").json["props"]["data"]["table"]
    assert "value" in ask(table)
    for user.name in ("bob", None):
        assert "error" in ask(table)
