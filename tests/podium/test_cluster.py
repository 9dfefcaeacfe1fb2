"""Against real schedulers and worker processes, on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import polars as pl
import pytest
from distributed import Client

import podium
from podium import InputError
from podium.execution import cluster
from podium.store.studies import read_trials

PLUGIN = """
import os, signal, time, tomli_w
from dataclasses import dataclass
from pathlib import Path
from distributed import Status, get_worker

def first():
    try:
        os.mkdir(Path(__file__).with_name("begun"))
        return True
    except FileExistsError:
        return False

@dataclass(frozen=True)
class Eventful:
    def fit(self, data, context):
        if "ON_A_WORKER" in os.environ:
            {event}
        return data.biases.predict

PREDICTORS = {{"eventful": Eventful()}}
"""
# A worker deletes kit/level.py before it imports it, and so cannot read it from the disk.
TRAVELLER = """
from dataclasses import dataclass
from pathlib import Path
import os
if "ON_A_WORKER" in os.environ:
    (Path(__file__).parent / "kit" / "level.py").unlink(missing_ok=True)

def counting():
    def build(data, pairs):
        from kit.level import SHIFT
        return data.known.group_by("user").len(f"count_{SHIFT}")
    return build

@dataclass(frozen=True)
class Shifted:
    def fit(self, data, context):
        from kit.level import SHIFT
        return lambda pairs: data.biases.predict(pairs) + SHIFT

FEATURES, PREDICTORS = {"counts": counting()}, {"shifted": Shifted()}
"""
DIE = "os.kill(os.getpid(), signal.SIGKILL)"


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Dask:
    """A scheduler, and the workers that a test adds."""

    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        card = folder / "scheduler.json"
        self.scheduler = self.start("scheduler", "--port", "0", "--scheduler-file", card)
        until(lambda: card.exists() and card.read_text().endswith("}"))
        self.address = json.loads(card.read_text())["address"]

    def start(self, role, *words, path=()):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        path = [*map(str, path), str(Path(podium.__file__).parents[1])]
        variables = {
            "ON_A_WORKER": "1",
            "PYTHONPATH": os.pathsep.join(path),
            "DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "1",
        }
        process = subprocess.Popen(
            [Path(sys.executable).with_name("dask"), role, *words, *local],
            cwd=mkdtemp(dir=self.folder),  # Empty, so that none can lean on the client's files.
            env=os.environ | variables,
        )
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        return process

    def add_workers(self, count=1, limit="0", nanny="--no-nanny", path=()):
        before = len(self.workers())
        words = ("--nthreads", "1", "--memory-limit", limit, nanny)
        for _ in range(count):
            self.start("worker", self.address, *words, path=path)
        until(lambda: len(self.workers()) == before + count)

    def workers(self):
        with Client(self.address, set_as_default=False) as client:
            return list(client.nthreads())


@contextmanager
def started(folder):
    with ExitStack() as stack:
        yield Dask(folder, stack)


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """Two healthy workers, for the tests that leave them so."""
    with started(tmp_path_factory.mktemp("pair")) as dask:
        dask.add_workers(2)
        yield dask


@pytest.fixture
def dask(tmp_path):
    with started(tmp_path) as dask:
        yield dask


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(cluster, "STALL_SECONDS", 1)
    monkeypatch.setattr(cluster, "POLL_SECONDS", 0.1)


@pytest.fixture
def predictions(sample, quick):
    def submit(**options):
        path = podium.submit(sample / "stars", cache=False, **quick, **options).path
        return np.loadtxt(path, delimiter=",", skiprows=1, usecols=2)

    return submit


@pytest.fixture
def eventful(predictions, tmp_path):
    """Submits a predictor whose fits, on a worker, begin with the statement `event`."""

    def submit(event, dask=None):
        (plugin := tmp_path / "idea.py").write_text(PLUGIN.format(event=event))
        options = {"plugins": plugin, "predictors": "eventful", "stacker": "blend"}
        return predictions(scheduler=dask and dask.address, **options)

    return submit


def claiming(folder, library, number):
    """A folder for PYTHONPATH, with the metadata of another version of a library."""
    record = folder / "other" / f"{library}-{number}.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text(f"Name: {library}\nVersion: {number}\n")
    return record.parent


def test_a_cluster_gives_the_local_results(sample, predictions, pair, tmp_path):
    np.testing.assert_allclose(predictions(scheduler=pair.address), predictions(), atol=1e-5)
    here, there = (
        podium.tune(sample / "stars", 1, preset="fast", workdir=tmp_path / name, scheduler=address)
        for name, address in (("here", None), ("there", pair.address))
    )
    assert read_trials(there.study)[0].gain == pytest.approx(read_trials(here.study)[0].gain)


def test_a_cluster_gives_the_local_lists(sample, quick, pair):
    def lists(**options):
        named = {"predictors": "graph,als,popular", "cache": False}
        return podium.submit(sample / "top-k", **quick, **named, **options).path.read_bytes()

    assert lists(scheduler=pair.address) == lists()


def test_a_plugin_travels_with_its_modules_and_their_edits(predictions, pair, tmp_path):
    (tmp_path / "kit").mkdir()
    (tmp_path / "idea.py").write_text(TRAVELLER)
    options = {"plugins": tmp_path / "idea.py", "predictors": "shifted"}
    for shift in (0, 2):
        (tmp_path / "kit" / "level.py").write_text(f"SHIFT = {shift}")
        local = predictions(**options)
        np.testing.assert_allclose(predictions(scheduler=pair.address, **options), local, atol=1e-5)
        assert not (tmp_path / "kit" / "level.py").exists()


def test_an_error_on_a_worker_names_the_worker_and_the_line(eventful, pair):
    with pytest.raises(InputError, match=r"worker tcp://.*idea\.py, line 18: ZeroDivisionError"):
        eventful("1 / 0", pair)


def test_a_long_fit_is_waited_for(eventful, pair):
    eventful("first() and time.sleep(3)", pair)


def test_a_run_outlives_a_paused_or_killed_worker_but_not_the_last(eventful, dask, tmp_path):
    dask.add_workers(3)
    local = eventful("pass")
    for event in (f"first() and {DIE}", "if first(): get_worker().status = Status.paused"):
        np.testing.assert_allclose(eventful(event, dask), local, atol=1e-5)
        (tmp_path / "begun").rmdir()
    with Client(dask.address, set_as_default=False) as client:
        states = client.run(lambda dask_worker: dask_worker.status.name)
        client.retire_workers([w for w in states if states[w] == "paused"], close_workers=True)
    assert sorted(states.values()) == ["paused", "running"]
    for _ in ("during a run", "before one"):
        with pytest.raises(InputError, match="has no workers"):
            eventful(DIE, dask)


def test_workers_at_their_memory_limit_stop_the_run(eventful, dask):
    dask.add_workers(limit="10MB")
    with pytest.raises(InputError, match=r"paused at its memory limit .*--memory-limit"):
        eventful("pass", dask)


def test_a_fit_that_keeps_killing_workers_stops_the_run(eventful, dask, monkeypatch):
    monkeypatch.setattr(cluster, "STALL_SECONDS", 120)
    dask.add_workers(nanny="--nanny")
    with pytest.raises(InputError, match="died again and again with the fit of"):
        eventful(DIE, dask)


def test_a_dead_scheduler_stops_the_run(eventful, dask, monkeypatch):
    monkeypatch.setattr(cluster, "ANSWER_SECONDS", 3)
    dask.add_workers()
    with pytest.raises(InputError, match=f"scheduler at {dask.address} has stopped answering"):
        eventful(f"os.kill({dask.scheduler.pid}, signal.SIGKILL); time.sleep(120)", dask)


def test_a_worker_that_joins_late_with_other_libraries_is_refused(eventful, dask, tmp_path):
    # Neither of these can change a fit, so the first worker passes.
    claiming(tmp_path / "first", "podium", "0.0.1")
    dask.add_workers(path=[claiming(tmp_path / "first", "optuna", "0.0.1")])
    (first,) = dask.workers()
    with ThreadPoolExecutor() as pool:
        run = pool.submit(eventful, "first(); time.sleep(120)", dask)
        until(lambda: run.done() or (tmp_path / "begun").exists())
        claiming(tmp_path, "tomli_w", "0.0.2")  # The plug-in imports it.
        dask.add_workers(path=[claiming(tmp_path, "lightgbm", "0.0.3")])
        with pytest.raises(InputError) as refusal:
            run.result()
    (late,) = set(dask.workers()) - {first}
    assert late in str(refusal.value)
    assert "tomli_w is 0.0.2" in str(refusal.value)
    assert f"lightgbm is 0.0.3 and the client's is {version('lightgbm')}" in str(refusal.value)


def test_a_worker_without_podium_is_refused(eventful, dask, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "podium.py").touch()
    dask.add_workers(path=[tmp_path / "other"])
    with pytest.raises(InputError, match=r"worker tcp://.* does not have this version of Podium"):
        eventful("pass", dask)


def test_an_unreachable_scheduler_is_a_clear_error(sample, quick, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    podium.submit(sample / "stars", **quick)
    with socket.socket() as closed:  # Bound here and never listening, so it refuses.
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(InputError, match=f"cannot reach a Dask scheduler at {address}"):
            podium.submit(sample / "stars", scheduler=address, **quick)


def test_objects_and_an_external_file_travel_too(pair, sample, quick, tmp_path):
    class Mean:
        def fit(self, table, labels):
            self.mean = labels.mean()

        def predict(self, table):
            return table[:, 0] / 2 + self.mean / 2

    folder, file = sample / "stars", tmp_path / "tool.csv"
    podium.validate(folder, tmp_path, predictors="bias", **quick)
    queries = pl.read_parquet(tmp_path / "queries.parquet")
    queries.select("row_id", prediction=pl.col("row_id") % 5 + 1).write_csv(file)
    own = {
        "features": {"name": lambda data, pairs: data.raw("item").select("item", "name")},
        "predictors": ["bias", podium.Estimator(Mean())],
        "external": file,
    }
    here, there = (
        podium.submit(folder, cache=False, scheduler=address, **own, **quick).path.read_bytes()
        for address in (None, pair.address)
    )
    assert here == there
