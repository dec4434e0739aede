"""Real servers, a real scheduler and real workers."""

import http.client
import sys
from contextlib import suppress
from itertools import cycle

import pandas as pd
import pytest
from distributed import Client

import causalprism_dash as cp
from benchmarks.hosting import crashes
from benchmarks.hosting.tables import campaign_csv
from benchmarks.team import DaskCluster, Program, Server, Visitor, free_port, until
from causalprism_dash.workspace.jobs import UNFINISHED, Job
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


def test_requests_sent_to_alternating_workers_give_the_same_ids_and_results(tmp_path, make_site, serve):
    with Server(tmp_path) as server:
        workers = [Visitor(server.address), Visitor(serve(make_site()))]
        turns = cycle(workers)
        file = next(turns).upload("own.csv", campaign_csv(900))
        assert next(turns).run("loading.open_file", file=file) == "data"
        dataset = next(turns).page("data")["data-preview"]["dataset"]
        jobs = [
            worker.start("role_picker.run", worker.address, **worker.mining(dataset["table"])) for worker in workers
        ]
        (found,) = {worker.wait(job)["result"] for worker, job in zip(reversed(workers), jobs, strict=True)}
        next(turns).save(dataset["id"], found)
        next(turns).call("subgroup_ranking.edit", found=found, add={"age > 50": "Older"}, remove=[])
        first, second = (
            [
                worker.page("subgroups"),
                worker.call("subgroup_ranking.shortlist", found=found),
                worker.call("effect_validation.matched", found=found, rule="age > 50"),
            ]
            for worker in workers
        )
    assert first == second
    assert first[1]["rows"][0]["name"] == "Older"


def test_a_server_that_forks_after_loading_runs_jobs_and_stores_no_half_upload(tmp_path):
    port = free_port()
    command = [sys.executable, "-m", "gunicorn", "--preload", "--no-control-socket", f"--bind=127.0.0.1:{port}"]
    with Program([*command, "causalprism_dash.app.wsgi"], tmp_path / "log", CAUSALPRISM_WORKSPACE=str(tmp_path)):
        user = Visitor(f"http://127.0.0.1:{port}")
        until(lambda: user.request("GET", "health"))
        cut_short = http.client.HTTPConnection("127.0.0.1", port)
        cut_short.request("POST", "/_causalprism/upload", b"a\n1\n", user.headers | {"Content-Length": "100"})
        cut_short.close()
        assert user.call("workspace.contents")["used_bytes"] == 0
        assert user.open_file("whole.csv", b"a\n1\n2\n")["name"] == "whole.csv"


def test_jobs_fail_with_a_retry_when_the_scheduler_dies_and_run_once_it_is_back(tmp_path):
    desk = cp.Workspace(tmp_path / "workspace").desk()
    with DaskCluster(tmp_path, 0) as cluster, cp.Cluster(cluster.address) as executor:

        def start():
            with suppress(cp.CausalPrismError):
                return Job.start(desk, executor, remote_jobs.find_processes, {})

        job = until(start)
        cluster.scheduler.kill()
        assert until(lambda: (status := job.status())["state"] not in UNFINISHED and status)["retry"]
        cluster.scheduler.start()
        cluster.add_worker()
        job = until(start)
        assert set(until(lambda: job.status().get("result"))) == {cluster.workers[0].process.pid}


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr("causalprism_dash.workspace.cluster.CONNECT_SECONDS", 0.2)
    with pytest.raises(cp.CausalPrismError, match="does not answer"):
        cp.Cluster(f"tcp://127.0.0.1:{free_port()}").submit(int)
