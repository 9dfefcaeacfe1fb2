"""Machines that are less than ideal: a read-only install, shared folders and a full disk."""

import errno
import os
import shutil
import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock
from sqlalchemy import Engine, event

import podium
from podium.store.cache import Cache
from podium.store.studies import read_trials

# Root may write anywhere, unless it gives up that right.
AS_ANY_USER = (
    ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    if os.geteuid() == 0
    else []
)
ONE_KERNEL = """
import numpy as np
from solution.ratings.bayes.kernels import gather
assert gather(np.ones(1, np.float32), np.zeros(1, int)) == 1
"""


@pytest.fixture(scope="module")
def run_read_only(tmp_path_factory):
    """Runs Python with a read-only copy of Podium, which is also the default home."""
    install = tmp_path_factory.mktemp("install")
    for name in ("podium", "solution", "validation", "features"):
        source = Path(podium.__file__).parents[1] / name
        shutil.copytree(source, install / name, ignore=shutil.ignore_patterns("__pycache__"))
    subprocess.run(["chmod", "-R", "a-w", install], check=True)

    def run(*words, home=install):
        variables = {"PATH": os.environ["PATH"], "HOME": str(home)}
        subprocess.run(
            [*AS_ANY_USER, sys.executable, *words], cwd=install, env=variables, check=True
        )
        assert not list(install.rglob("__pycache__"))

    yield run
    subprocess.run(["chmod", "-R", "u+w", install], check=True)


def test_a_read_only_install_without_a_home_runs_the_default_model(run_read_only, sample, tmp_path):
    words = ("submit", sample / "stars", "--preset", "fast", "--workdir", tmp_path)
    run_read_only("-m", "podium", *words)
    assert "bayes" in podium.runs(workdir=tmp_path).runs[0].settings["predictors"]


@pytest.mark.parametrize(("mode", "cached"), [(0o700, True), (0o777, False)])
def test_kernels_are_cached_only_where_no_one_else_can_write(run_read_only, tmp_path, mode, cached):
    tmp_path.chmod(mode)
    run_read_only("-c", ONE_KERNEL, home=tmp_path)
    assert any(tmp_path.rglob("*.nbi")) == cached


def test_a_kernel_runs_when_its_cache_cannot_take_it(run_read_only, tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    run_read_only("-B", "-c", limit + ONE_KERNEL, home=tmp_path)


@pytest.fixture
def tune(sample, cli, tmp_path):
    words = ("--preset", "fast", "--predictors", "bias", "--stacker", "blend")

    def run(trials):
        """The status, and the error output that follows the progress bars."""
        status, _, error = cli(
            "tune", sample / "stars", *words, "--workdir", tmp_path, "--trials", trials
        )
        return status, error.partition("podium: ")[2]

    return run


@pytest.fixture
def fill_disk():
    """Stops databases from growing, so that SQLite itself reports a full disk. Gives the undo."""

    def stop_growth(connection, record):
        connection.execute("PRAGMA max_page_count = 1")

    def fill():
        event.listen(Engine, "connect", stop_growth)
        return free

    def free():
        if event.contains(Engine, "connect", stop_growth):
            event.remove(Engine, "connect", stop_growth)

    yield fill
    free()


def test_a_full_disk_stops_tuning_plainly_and_loses_no_trial(tune, fill_disk, tmp_path):
    free = fill_disk()
    at_creation = tune(2)
    free()
    assert tune(2)[0] == 0
    (study,) = tmp_path.rglob("*.sqlite")
    earlier = read_trials(study)
    fill_disk()
    mid_search = tune(500)
    free()
    message = f"{study}: cannot be written: the disk is full; finished trials are kept\n"
    assert at_creation == mid_search == (2, message)
    kept = read_trials(study)
    assert len(kept) > len(earlier)
    assert kept[: len(earlier)] == earlier
    assert tune(len(kept) + 1)[0] == 0
    assert read_trials(study)[:-1] == kept


def test_a_disk_too_full_for_the_lock_file_is_named(tune, monkeypatch):
    def refuse(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(FileLock, "acquire", refuse)
    status, error = tune(2)
    assert (status, error.count("\n")) == (2, 1)
    assert error.endswith(".lock: cannot be written: No space left on device\n")


def test_only_a_damaged_study_is_called_damaged(tune, tmp_path):
    tune(1)
    (study,) = tmp_path.rglob("*.sqlite")
    study.write_bytes(b"no database" * 100)
    assert "the study is damaged (file is not a database); move it away" in tune(2)[1]


@pytest.mark.parametrize("jobs", [1, 3])
def test_jobs_says_how_many_fits_run_at_once(sample, quick, jobs):
    seen, meeting = set(), threading.Barrier(jobs)

    @dataclass(frozen=True)
    class Waiting:
        def fit(self, data, context):
            if threading.get_ident() not in seen:
                seen.add(threading.get_ident())
                meeting.wait(60)
            return data.biases.predict

    options = {"predictors": [Waiting()], "stacker": "blend", "workdir": quick["workdir"]}
    podium.submit(sample / "stars", jobs=jobs, **options)
    assert len(seen) == jobs


def test_the_cache_drops_what_was_used_longest_ago(tmp_path, monkeypatch):
    monkeypatch.setattr("podium.store.cache.MOST_BYTES", 2500)
    cache = Cache(tmp_path)
    for age, key in enumerate("ab"):
        cache.save(key, {"member": bytes(1000)})
        os.utime(tmp_path / f"{key}.zip", (age, age))
    cache.load("a")
    cache.save("c", {"member": bytes(1000)})
    assert [key for key in "abc" if cache.load(key)] == ["a", "c"]
