import os
import shutil
import sys
from pathlib import Path

import polars as pl
import pytest
from hypothesis import settings

from features.ids import Ids
from features.log import Log
from features.scale import BINARY
from features.sides import Sides
from podium.cli import main
from podium.sample import write_sample

# The same examples on every run, and no verdict that depends on the machine's speed.
settings.register_profile(
    "podium",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=["too_slow"],
)
settings.load_profile("podium")


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """Small generated folders: visits/, stars/, last-review/, ratings/, top-k/. Change a copy."""
    folder = tmp_path_factory.mktemp("sample")
    write_sample(folder, scale=0.2)
    return folder


@pytest.fixture(scope="session")
def large_sample(tmp_path_factory):
    """The same at full size, for effects that noise would hide in the small one."""
    folder = tmp_path_factory.mktemp("large")
    write_sample(folder)
    return folder


@pytest.fixture(scope="session")
def log_of():
    """Makes a log from each user's item codes, earliest first, with every user to be asked."""

    def make(histories, items=None, dated=False, **settings):
        rows = [
            (user, item, at) for user, own in enumerate(histories) for at, item in enumerate(own)
        ]
        known = pl.DataFrame(rows, dict.fromkeys(["user", "item", "time"], pl.Int32), orient="row")
        known = known.cast({"time": pl.Datetime("ms")}) if dated else known.drop("time")
        sizes = {"user": len(histories), "item": items or known["item"].max() + 1}
        tables = (Ids(side, pl.int_range(n, eager=True)).table() for side, n in sizes.items())
        users = pl.select(user=pl.int_range(len(histories), dtype=pl.Int32))
        return Log(known, users, Sides(*tables), BINARY, **settings)

    return make


@pytest.fixture
def copy_of(sample, tmp_path):
    """Makes a copy of one task's sample folder, to be changed."""
    return lambda task, name="data": Path(shutil.copytree(sample / task, tmp_path / name))


@pytest.fixture
def quick(tmp_path):
    """Options for a short run in a work folder of its own."""
    return {"preset": "fast", "workdir": tmp_path / "work"}


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs the command line in this process, and gives its status, output and error output."""

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["podium", *map(str, words)])
        monkeypatch.setattr(os, "_exit", sys.exit)
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run
