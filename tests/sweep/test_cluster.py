"""A real Dask scheduler and workers, each in its own folder, with every port on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import closing, suppress

import psutil
import pytest
from support import fake_gem5
from support.command import is_alive, measured, pkbench, start, wait_until

distributed = pytest.importorskip("distributed")

LOOPBACK = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")


class Dask:
    def __init__(self, folder):
        self.folder, self.processes, self.workers = folder, [], []
        self.gem5 = fake_gem5.install(folder)
        self.launch("scheduler", "--port", "0", "--scheduler-file", folder / "scheduler.json")
        self.address = wait_until(self.read_address)

    def read_address(self):
        with suppress(OSError, ValueError):
            return json.loads((self.folder / "scheduler.json").read_text())["address"]

    def launch(self, *arguments, **env):
        """With no ARM toolchain on its PATH, and none of the client's cache."""
        folder = self.folder / str(len(self.processes))
        folder.mkdir()
        own = dict.fromkeys(("PATH", "PKBENCH_CACHE", "TMPDIR"), str(folder))
        env = own | {"GEM5": str(self.gem5)} | env
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        with (folder / "log").open("w") as log:
            process = subprocess.Popen(
                command, cwd=folder, env=os.environ | env, stdout=log, stderr=log
            )
        self.processes.append(process)
        return process

    def add_workers(self, count, **env):
        flags = ("--nthreads", "1", "--no-nanny")
        self.workers += [self.launch("worker", self.address, *flags, **env) for _ in range(count)]
        self.await_workers()

    def kill(self, worker):
        worker.kill()
        worker.wait()
        self.workers.remove(worker)
        self.await_workers()

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()

    def await_workers(self):
        with distributed.Client(self.address) as client:
            wait_until(lambda: len(client.nthreads()) == len(self.workers))

    def simulating(self):
        """Each worker that is in mid-job, with the job's process."""
        found = {}
        for worker in self.workers:
            for child in psutil.Process(worker.pid).children():
                with suppress(psutil.Error):
                    if "pkbench.sweep.remote" in child.cmdline():
                        found[worker] = child
        return found

    def await_job(self, sweep):
        found = wait_until(lambda: self.simulating() or sweep.poll() is not None)
        assert sweep.poll() is None, sweep.communicate()[1]
        return found.popitem()


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    cluster = Dask(tmp_path_factory.mktemp("dask"))
    yield cluster
    cluster.close()


@pytest.fixture
def dask(running):
    running.add_workers(2 - len(running.workers))
    return running


def test_every_port_is_on_loopback(dask):
    sockets = [
        connection.laddr.ip
        for process in (dask.processes[0], *dask.workers)
        for connection in psutil.Process(process.pid).net_connections()
    ]
    assert set(sockets) == {"127.0.0.1"}


def test_rows_and_failures_equal_a_local_runs(dask, db, suite, tmp_path):
    flags = ("sweep", "--manifest", suite(a=1, endless=10**9), "-w", "a", "-w", "endless")
    flags += ("-w", "rsae.1024", "--max-instructions", "20M")
    local = pkbench(*flags, "--db", tmp_path / "local.db")
    remote = pkbench(*flags, "--db", db, "--scheduler", dask.address)
    assert (local.status, remote.status) == (1, 1), remote.err
    assert remote.err.splitlines()[-1] == local.err.splitlines()[-1]
    assert len(measured(db)) == 32 and measured(db) == measured(tmp_path / "local.db")
    assert not list(dask.folder.rglob("*.db"))


def test_ctrl_c_ends_the_job_on_its_worker(dask, db, suite):
    flags = ("--manifest", suite(endless=10**9), "--max-instructions", "1e14", "--db", db)
    process = start("sweep", *flags, "--scheduler", dask.address)
    try:
        _, job = dask.await_job(process)
    finally:
        os.killpg(process.pid, signal.SIGINT)
    _, said = process.communicate(timeout=60)
    assert process.returncode == 130 and "Traceback" not in said
    wait_until(lambda: not is_alive(job) and not dask.simulating(), 30)


def test_a_worker_of_another_version_is_refused(dask, db, suite, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import pkbench.version\npkbench.version.installed_version = lambda: '9.9'\n"
    )
    dask.add_workers(1, PYTHONPATH=os.pathsep.join([str(tmp_path), *sys.path]))
    try:
        done = pkbench("sweep", "--manifest", suite(a=1), "--db", db, "--scheduler", dask.address)
    finally:
        dask.kill(dask.workers[-1])
    assert done.status == 2 and "another version: it has pkbench 9.9" in done.err
    assert not db.exists()


def test_a_worker_killed_in_mid_job_loses_nothing(dask, db, suite, tmp_path):
    flags = ("sweep", "--manifest", suite(a=20_000, b=20_001, c=20_002), "--l1", "8KB")
    process = start(*flags, "--db", db, "--scheduler", dask.address)
    worker, job = dask.await_job(process)
    dask.kill(worker)
    _, said = process.communicate(timeout=300)
    assert process.returncode == 0, said
    assert not is_alive(job)
    assert pkbench(*flags, "--db", tmp_path / "local.db").status == 0
    assert measured(db, "all_results") == measured(tmp_path / "local.db")


def test_gem5_runs_on_workers_though_the_client_has_none(dask, db, suite, tmp_path, monkeypatch):
    flags = ("sweep", "--manifest", suite(a=1), "--backend", "gem5", "--l1", "1KB")
    refused = pkbench(*flags, "--db", db, "--scheduler", dask.address)
    assert refused.status == 1 and "gem5 ran 50,000" in refused.err and not measured(db)
    flags += ("--allow", "gem5-differs")
    monkeypatch.setenv("GEM5", "no-gem5-here")
    remote = pkbench(*flags, "--db", db, "--scheduler", dask.address)
    assert remote.status == 0 and "TLB" in remote.err, remote.err
    assert all((db.parent / row["artifacts"] / "stats.txt").exists() for row in measured(db))
    monkeypatch.setenv("GEM5", str(dask.gem5))
    assert "0 points simulated, 2 reused" in pkbench(*flags, "--db", db).out


def test_a_lost_scheduler_ends_the_sweep_and_its_jobs(db, suite, tmp_path):
    flags = ("--manifest", suite(endless=10**9), "--max-instructions", "1e14", "--db", db)
    with closing(Dask(tmp_path)) as dask:
        dask.add_workers(1)
        process = start("sweep", *flags, "--scheduler", dask.address)
        _, job = dask.await_job(process)
        dask.processes[0].kill()
        _, said = process.communicate(timeout=60)
        assert process.returncode == 2 and "lost the scheduler" in said
        assert "Traceback" not in said
        wait_until(lambda: not is_alive(job), 20)


def test_an_unreachable_scheduler_is_one_message(db, suite, monkeypatch):
    monkeypatch.setattr("pkbench.sweep.cluster.CONNECT_SECONDS", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        done = pkbench("sweep", "--manifest", suite(a=1), "--db", db, "--scheduler", address)
    assert done.status == 2 and done.err.count("\n") == 1
    assert f"cannot reach a Dask scheduler at {address}" in done.err
    assert not db.exists()


def test_a_port_that_cannot_exist_is_refused_without_connecting(db, suite, monkeypatch):
    monkeypatch.setattr("pkbench.sweep.cluster._connect", lambda _: pytest.fail("it connected"))
    flags = ("--manifest", suite(a=1), "--db", db, "--scheduler", "127.0.0.1:65536")
    assert "is not a scheduler's address" in pkbench("sweep", *flags).err
