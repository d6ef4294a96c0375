"""Runs on a real scheduler and worker processes, which these tests start on loopback."""

import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import regulode as rg

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def workers(client):
    command = [sys.executable, "-m", "distributed.cli.dask_worker", client.scheduler.address]
    command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
    processes = {
        name: subprocess.Popen([*command, "--name", name], stderr=subprocess.DEVNULL)
        for name in ("first", "second")
    }
    try:
        client.wait_for_workers(2, timeout=120)
        yield processes
    finally:
        for process in processes.values():
            process.kill()
            process.wait()


def test_every_method_gives_the_local_result(tiny, each_method, client, workers):
    expected = rg.infer(tiny, **each_method).edges
    assert rg.infer(tiny, client=client, **each_method).edges.equals(expected)
    assert client.submit(abs, -1).result() == 1, "a client that the user gave stays open"


def test_a_fit_gives_the_local_model(tiny, client, workers):
    assert rg.fit(tiny, client=client).edges.equals(rg.fit(tiny).edges)


def test_a_worker_killed_in_mid_run_changes_nothing(many_blocks, client, workers, tmp_path):
    table, options = many_blocks
    address = client.scheduler_info()["workers"]
    doomed = next(key for key, worker in address.items() if worker["name"] == "first")
    with ThreadPoolExecutor(1) as pool:
        remote = {"scheduler": client.scheduler.address, "checkpoint": tmp_path}
        run = pool.submit(rg.infer, table, **remote, **options)
        in_flight = []
        while not run.done():
            processing = client.processing()
            in_flight.append(sum(map(len, processing.values())))
            if any(tmp_path.glob("*.npz")) and processing.get(doomed):
                workers["first"].kill()
                break
        assert workers["first"].wait(timeout=10) != 0
        assert run.result().edges.equals(rg.infer(table, **options).edges)
    assert 0 < max(in_flight) <= 4


def test_an_unreachable_scheduler_is_a_clear_error(tiny, monkeypatch):
    monkeypatch.setattr("regulode.parallel.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(rg.InputError, match="Cannot reach a Dask scheduler"):
            rg.infer(tiny, scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
