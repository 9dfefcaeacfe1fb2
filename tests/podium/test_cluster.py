"""Against a real scheduler and two worker processes, on loopback."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from distributed import Client

import podium
from podium import InputError
from podium.store.studies import read_trials

# The first fit to reach a worker kills that worker's process outright.
FATAL_PLUGIN = """
import os, signal
from dataclasses import dataclass

@dataclass(frozen=True)
class Fatal:
    def fit(self, data, context):
        if "WORKER_FUSE" in os.environ:
            try:
                os.mkdir(os.environ["WORKER_FUSE"])
                os.kill(os.getpid(), signal.SIGKILL)
            except FileExistsError:
                pass
        return data.biases.predict

PREDICTORS = {"fatal": Fatal()}
"""


@pytest.fixture
def scheduler(tmp_path, monkeypatch):
    dask, card = Path(sys.executable).with_name("dask"), tmp_path / "scheduler.json"
    with ExitStack() as stack:

        def start(role, *words):
            # Each in an empty folder, so that none can lean on the client's files.
            home = tmp_path / f"{role}-{time.monotonic_ns()}"
            home.mkdir()
            local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            with monkeypatch.context() as patch:
                patch.setenv("WORKER_FUSE", str(tmp_path / "fuse"))
                process = subprocess.Popen([dask, role, *words, *local], cwd=home)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        process = start("scheduler", "--port", "0", "--scheduler-file", card)
        while not (card.exists() and card.read_text().endswith("}")):
            assert process.poll() is None
            time.sleep(0.05)
        address = json.loads(card.read_text())["address"]
        for _ in range(2):
            start("worker", address, "--nthreads", "1", "--no-nanny")
        with Client(address) as client:
            client.wait_for_workers(2, timeout=60)
        yield address


def predictions(folder, **options):
    path = podium.submit(folder, cache=False, **options).path
    return np.loadtxt(path, delimiter=",", skiprows=1, usecols=2)


def test_a_cluster_gives_the_local_results_and_survives_a_killed_worker(
    sample, quick, scheduler, tmp_path
):
    folder = sample / "stars"
    local = predictions(folder, **quick)
    np.testing.assert_allclose(predictions(folder, scheduler=scheduler, **quick), local, atol=1e-5)

    here, there = (
        podium.tune(folder, 1, preset="fast", workdir=tmp_path / name, scheduler=address)
        for name, address in (("here", None), ("there", scheduler))
    )
    assert read_trials(there.study)[0].gain == pytest.approx(read_trials(here.study)[0].gain)

    (tmp_path / "fatal.py").write_text(FATAL_PLUGIN)
    quick |= {"plugins": tmp_path / "fatal.py"}
    survived = predictions(folder, scheduler=scheduler, **quick)
    np.testing.assert_allclose(survived, predictions(folder, **quick), atol=1e-5)
    with Client(scheduler) as client:
        assert len(client.nthreads()) == 1


def test_an_unreachable_scheduler_is_a_clear_error(sample, quick):
    podium.submit(sample / "stars", **quick)
    with socket.socket() as closed:  # Bound here and never listening, so it refuses.
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(InputError, match=f"cannot reach a Dask scheduler at {address}"):
            podium.submit(sample / "stars", scheduler=address, **quick)
