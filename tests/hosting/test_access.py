import errno
import json
import logging
import os
import shutil
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import flask
import pytest
from joserfc import jwt
from joserfc.jwk import ECKey
from playwright.sync_api import expect
from typer.testing import CliRunner

import causalprism_dash as cp
from causalprism_dash.app.cli import build
from causalprism_dash.app.hosting.accounts import Accounts
from causalprism_dash.app.hosting.logs import JsonLines
from causalprism_dash.app.hosting.settings import Settings
from causalprism_dash.callbacks import wiring
from causalprism_dash.workspace import datasets, links

PASSWORD = "correct horse"
ELSEWHERE = {"REMOTE_ADDR": "192.0.2.7"}


def whoami(client, prefix="/", headers=None, **options):
    headers = {"X-CausalPrism-Browser": "test", **(headers or {})}
    response = client.post(f"{prefix}_causalprism/call/dashboard.header", json={}, headers=headers, **options)
    return response.json["value"]["user"] if response.status_code == 200 else response.status_code


def run(*words, **options):
    return CliRunner().invoke(build(), list(map(str, words)), **options)


@pytest.fixture
def accounts(workspace):
    assert run("users", "add", "Ada", "--workspace", workspace.path, input=f"{PASSWORD}\n").exit_code == 0
    return Accounts(workspace.path)


def sign_in(client, name="ada", password=PASSWORD, **options):
    return client.post("/sign-in", data={"name": name, "password": password}, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"headers": {"Host": "elsewhere.example"}},
        {"headers": {"Host": "127.0.0.1.elsewhere.example"}},
        {"headers": {"Origin": "http://elsewhere.example"}},
        {"headers": {"Origin": "http://localhost:9"}},
        {"headers": {"Origin": "null"}},
        {"headers": {"Sec-Fetch-Site": "same-site"}},
        {"headers": {"X-Forwarded-For": "192.0.2.7"}},
        {"headers": {"X-CausalPrism-Browser": ""}},
        {"environ_base": ELSEWHERE},
    ],
)
def test_with_no_set_up_only_this_machines_own_pages_are_served(make_site, options):
    client = make_site().test_client()
    assert whoami(client, headers={"Origin": "http://localhost"}) == ""
    assert whoami(client, **options) == 403


def test_another_address_needs_a_way_to_sign_in():
    error = run("serve", "--host", "192.0.2.7").exception
    assert isinstance(error, cp.CausalPrismError)
    assert "causalprism users add" in str(error)


def test_a_public_address_needs_a_way_to_sign_in_under_any_server(make_site):
    with pytest.raises(cp.CausalPrismError, match="causalprism users add"):
        make_site(public_url="https://causal.example/")


@pytest.mark.parametrize(
    ("settings", "lacking"),
    [({"user_header": "X-User"}, "PROXY"), ({"oidc_issuer": "x"}, "OIDC_ALLOW"), ({"proxy": "*"}, "PROXY")],
)
def test_half_a_way_to_sign_in_is_refused(settings, lacking):
    with pytest.raises(cp.CausalPrismError, match=lacking):
        Settings(**settings)


def test_a_header_is_believed_only_from_the_named_proxy(make_site):
    client, ada = make_site(user_header="X-User", proxy="10.0.0.0/24").test_client(), {"X-User": "ada"}
    proxy = {"REMOTE_ADDR": "10.0.0.5"}
    assert whoami(client, headers=ada, environ_base=proxy) == "ada"
    assert whoami(client, environ_base=proxy) == 401
    assert whoami(client, headers=ada | {"X-Forwarded-For": "10.0.0.5"}, environ_base=ELSEWHERE) == 401
    assert whoami(client, headers=ada | {"Host": "elsewhere.example"}, environ_base=proxy) == 403


def test_a_session_works_on_every_worker_until_it_is_ended(accounts, make_site):
    one, other = make_site().test_client(), make_site().test_client()
    assert PASSWORD not in (accounts.path / "access" / "accounts.json").read_text()
    assert whoami(one) == 401
    for end in (lambda: one.post("/sign-out"), lambda: accounts.set_password("ada", PASSWORD)):
        name, _, value = sign_in(one, "ADA ").headers["Set-Cookie"].partition(";")[0].partition("=")
        other.set_cookie(name, value)
        assert whoami(other) == "ada"
        end()
        assert whoami(other) == 401


def test_removing_an_account_ends_its_links_and_may_delete_its_work(accounts, workspace):
    desk = workspace.desk_of("ada")
    token = links.create(desk, desk.keep(cp.CausalGraph()), "Graph")["token"]
    assert run("users", "remove", "Ada", "--delete-work", "--workspace", workspace.path).exit_code == 0
    assert (accounts.names(), list(workspace.path.glob("objects/*"))) == ([], [])
    with pytest.raises(cp.CausalPrismError, match="revoked"):
        links.follow(workspace.path, token)


def test_attempts_to_sign_in_are_limited(accounts, make_site, monkeypatch):
    monkeypatch.setenv("CAUSALPRISM_MAX_SIGN_IN_ATTEMPTS", "2")
    client = make_site().test_client()
    assert all("is wrong" in sign_in(client, password="wrong", environ_base=ELSEWHERE).text for _ in range(2))
    assert sign_in(client, environ_base=ELSEWHERE).status_code == 429
    assert sign_in(client).status_code == 303


def test_on_a_full_disk_a_user_can_still_sign_in_and_delete(accounts, make_site, workspace, small_table, monkeypatch):
    desk, client = workspace.desk_of("ada"), make_site().test_client()
    dataset = datasets.use(desk, datasets.Dataset("Large", desk.keep(small_table)))
    assert sign_in(client).status_code == 303

    def only_the_reserve_is_left(_):
        if (workspace.path / "reserve").exists():
            raise OSError(errno.ENOSPC, "No space left on device")

    def call(action, **arguments):
        return client.post(f"/_causalprism/call/{action}", json=arguments, headers={"X-CausalPrism-Browser": "a"}).json

    monkeypatch.setattr(os, "fsync", only_the_reserve_is_left)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    assert sign_in(client).status_code == 303
    assert "disk is full" in call("kit.remember", key="note", value=1)["error"]
    assert call("workspace.delete", dataset=dataset.id) == {"value": None}
    assert list(workspace.path.glob("objects/*")) == []


def test_signing_in_and_out_in_a_browser_under_a_prefix(accounts, make_site, serve, page, accessible):
    page.emulate_media(color_scheme="dark")
    page.goto(serve(make_site(public_url="http://localhost/causal/")) + "/causal/")
    page.get_by_label("Name").fill("ada")
    page.get_by_label("Password").fill("mistyped")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("is wrong")
    expect(page.locator("html")).to_have_attribute("data-bs-theme", "dark")
    accessible(page)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Marketing campaign").click()
    expect(page.get_by_role("button", name="Find subgroups")).to_be_enabled()
    assert urlsplit(page.url).path == "/causal/subgroups"
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="You are signed out")).to_be_visible()


@pytest.fixture
def provider(serve):
    """An identity provider whose next token has ``provider.claims``."""
    app = flask.Flask(__name__)
    key = app.key = ECKey.generate_key("P-256", {"kid": "one"})

    @app.get("/.well-known/openid-configuration")
    def configuration():
        paths = {"issuer": "", "authorization_endpoint": "/ask", "token_endpoint": "/token", "jwks_uri": "/keys"}
        return {name: app.issuer + path for name, path in paths.items()} | {
            "id_token_signing_alg_values_supported": ["ES256"]
        }

    @app.get("/keys")
    def keys():
        return {"keys": [key.as_dict()]}

    @app.post("/token")
    def token():
        assert flask.request.form["code_verifier"]
        signed = jwt.encode({"alg": "ES256", "kid": "one"}, app.claims, app.key)
        return {"access_token": "a", "token_type": "Bearer", "id_token": signed}

    app.issuer = serve(app)
    return app


@pytest.mark.parametrize(
    ("changes", "user"),
    [
        ({}, "ada@team.example"),
        ({"email": "ada@other.example"}, 401),
        ({"email_verified": False}, 401),
        ({"nonce": "another"}, 401),
        ({"aud": "another"}, 401),
        ({"exp": 1}, 401),
        ({"key": ECKey.generate_key("P-256")}, 401),
    ],
)
def test_openid_connect_admits_only_a_sound_token_of_an_allowed_user(make_site, provider, changes, user):
    secrets = {"oidc_client_id": "app", "oidc_client_secret": "secret", "public_url": "http://localhost"}
    client = make_site(oidc_issuer=provider.issuer, oidc_allow="@team.example", **secrets).test_client()
    asked = parse_qs(urlsplit(client.get(client.get("/").location).location).query)
    provider.claims = {
        "iss": provider.issuer,
        "aud": "app",
        "sub": "1",
        "nonce": asked["nonce"][0],
        "iat": 1,
        "exp": 2**33,
    }
    provider.claims |= {"email": "Ada@team.example", "email_verified": True, **changes}
    provider.key = provider.claims.pop("key", provider.key)
    answer = client.get("/sign-in/callback", query_string={"code": "c", "state": asked["state"][0]})
    assert answer.status_code == (403 if changes else 303)
    assert whoami(client) == user


def test_logs_are_json_with_no_user_data(make_site, monkeypatch, caplog):
    def fail(desk, column):
        raise KeyError(column)

    monkeypatch.setitem(wiring.ACTIONS, "test.fail", fail)
    caplog.set_level(logging.INFO, "causalprism_dash")
    client = make_site(user_header="X-User", proxy="127.0.0.1").test_client()
    headers = {"X-CausalPrism-Browser": "private", "X-User": "private"}
    client.post("/_causalprism/call/test.fail", json={"column": "private"}, headers=headers)
    client.post("/_causalprism/call/private", json={}, headers=headers)
    client.post("/_causalprism/upload?name=private.csv", data="private", headers=headers)
    client.post("/_dash-update-component", json={"output": "private"}, headers=headers)
    client.get("/shared/private/")
    lines = [JsonLines().format(record) for record in caplog.records]
    assert [line for line in lines if "private" in line] == []
    assert json.loads(lines[0])["error"] == "KeyError"
    assert json.loads(lines[1]).items() >= {"action": "test.fail", "status": 500}.items()


def test_health_needs_no_sign_in_and_notices_a_broken_store(accounts, make_site):
    client = make_site().test_client()
    assert client.get("/health", environ_base=ELSEWHERE).json == {"status": "ok", "store": True}
    (accounts.path / "health.json").unlink()
    (accounts.path / "health.json").mkdir()
    assert client.get("/health").status_code == 503
