import os

import pytest

import causalprism_dash as cp
from benchmarks.team import Visitor
from causalprism_dash.app.hosting.settings import Settings
from causalprism_dash.app.hosting.site import site


@pytest.fixture(autouse=True)
def _no_waiting_for_the_disk(monkeypatch):
    """These tests save thousands of small files. The servers that they kill are other processes, which still wait."""
    monkeypatch.setattr(os, "fsync", lambda _: None)


@pytest.fixture(scope="session")
def small_table():
    return cp.example("campaign").head(900)


@pytest.fixture(scope="session")
def small_found(small_table):
    return cp.Study(small_table, treatment="voucher", outcome="spend").mine()


@pytest.fixture
def make_site(tmp_path):
    return lambda **settings: site(Settings(str(tmp_path / "workspace"), **settings))


@pytest.fixture
def team(make_site, serve):
    """``team("ada")`` is a user of a site behind a proxy. The site starts with the first one."""
    addresses = []

    def user(name):
        if not addresses:
            addresses.append(serve(make_site(user_header="X-User", proxy="127.0.0.1")))
        return Visitor(addresses[0], name)

    return user
