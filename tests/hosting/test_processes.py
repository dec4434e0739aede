"""Real servers, a real scheduler and real workers."""

import pandas as pd
import pytest
from distributed import Client

import causalprism_dash as cp
from benchmarks.hosting import crashes
from benchmarks.hosting.tables import campaign_csv
from benchmarks.team import DaskCluster, Server, Visitor, free_port, until
from causalprism_dash.workspace.jobs import Job
from causalprism_dash.workspace.store import Store
from tests.hosting import remote_jobs


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    cluster = DaskCluster(tmp_path_factory.mktemp("dask"), 2)
    with cluster, Client(cluster.address, timeout=120, set_as_default=False) as cluster.client:
        cluster.client.wait_for_workers(2, timeout=120)
        yield cluster


@pytest.fixture
def start(cluster, tmp_path):
    with cp.Cluster(cluster.address) as executor:
        desk = cp.Workspace(tmp_path).desk()
        until(lambda: not any(cluster.client.processing().values()))
        yield lambda function, **arguments: Job.start(desk, executor, function, arguments)


def test_a_search_on_the_cluster_equals_the_local_one(cluster, small_table, small_found):
    with cp.Cluster(cluster.address) as executor:
        found = cp.Study(small_table, treatment="voucher", outcome="spend", executor=executor).mine()
    pd.testing.assert_frame_equal(found.table, small_found.table, check_exact=True)


def test_one_jobs_parts_spread_over_the_workers(cluster, start):
    job = start(remote_jobs.find_processes)
    assert set(until(lambda: job.status().get("result"))) == {worker.process.pid for worker in cluster.workers}


def test_cancel_stops_parts_on_other_workers(start, tmp_path):
    job = start(remote_jobs.spin_everywhere, folder=str(tmp_path))
    until(lambda: len(list(tmp_path.glob("*.spinning"))) == 2)
    job.dismiss()
    assert until(lambda: not any(tmp_path.glob("*.spinning")))


def test_gunicorn_and_dask_lose_nothing_when_workers_are_killed(cluster, tmp_path):
    with Server(tmp_path, "--workers", 2, "--scheduler", cluster.address) as server:
        analyst = crashes.Analyst(server)
        analyst.suffer(cluster.workers[0].kill, lambda: None)
        analyst.suffer(lambda: server.web_workers()[0].kill(), lambda: None)
        assert analyst.user.request("GET", "health").json()["cluster"]
    analyst.check_every_byte()
    found = Store(server.workspace).get(min(analyst.results))
    local = cp.Study(found.study.table, treatment="voucher", outcome="spend", seed=found.study.roles.seed).mine()
    pd.testing.assert_frame_equal(found.table, local.table, check_exact=True)


def test_serve_opens_a_file_and_loses_nothing_when_it_is_killed(tmp_path):
    (tmp_path / "mined.csv").write_bytes(campaign_csv(crashes.MINED_ROWS))
    with Server(tmp_path, tmp_path / "mined.csv") as server:
        assert Visitor(server.address).page("data")["data-preview"]["dataset"]["name"] == "mined.csv"
        analyst = crashes.Analyst(server)
        analyst.suffer(server.kill, server.start)
    assert analyst.check_every_byte() > len(analyst.results)


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr("causalprism_dash.workspace.cluster.CONNECT_SECONDS", 0.2)
    with pytest.raises(cp.CausalPrismError, match="does not answer"):
        cp.Cluster(f"tcp://127.0.0.1:{free_port()}").submit(int)
