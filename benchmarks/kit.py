"""Drives the benchmark kit: its data sets, its strict grader and its peers."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from features.columns import USER_ID
from features.yelp.fields import BUSINESS_ID
from validation.sampling import last_rows

PEER_LIBRARIES = (
    "numpy",
    "scipy",
    "polars",
    "pandas",
    "scikit-surprise",
    "xgboost-cpu",
    "myfm",
    "implicit",
)
PODIUM = Path(sys.executable).with_name("podium")


@dataclass(frozen=True)
class Process:
    """One whole process: wall time, peak resident memory, and what it printed."""

    seconds: float
    gigabytes: float
    output: str

    @property
    def json(self) -> Any:
        return json.loads(self.output)


def timed(*command: object) -> Process:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen([*map(str, command)], stdout=output, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = time.perf_counter() - start, status
        output.seek(0)
        errors.seek(0)
        if status:
            raise RuntimeError(f"{command} failed:\n{errors.read()}")
        return Process(seconds, usage.ru_maxrss * 1024 / 1e9, output.read())


@dataclass(frozen=True)
class Kit:
    """`folder` holds lay_out.py, grade.py and peers.py. Data is laid out in `scratch`."""

    folder: Path
    scratch: Path

    @cached_property
    def python(self) -> Path:
        """The peers get their own environment: their pandas would slow Podium's start."""
        home = self.scratch / "peers"
        ready, wanted = home / "ready", " ".join(PEER_LIBRARIES)
        if not ready.exists() or ready.read_text() != wanted:
            timed(sys.executable, "-m", "venv", home)
            timed(home / "bin" / "pip", "install", *PEER_LIBRARIES)
            ready.write_text(wanted)
        return home / "bin" / "python"

    def lay_out(self, name: str, seed: int = 0, copies: int = 1, trap: str | None = None) -> Path:
        place = self.scratch / f"{name}-seed{seed}-x{copies}-{trap or 'clean'}"
        if not place.exists():
            draft, trapped = place.with_suffix(".draft"), ("--trap", trap) if trap else ()
            self._script("lay_out.py", name, draft, "--seed", seed, "--copies", copies, *trapped)
            draft.rename(place)
        return place

    def second_last(self, name: str) -> Path:
        """A `last-*` set without its graded reviews, so that the second-last ones are held out."""
        place = self.scratch / f"{name}-second-last"
        shutil.copytree(self.lay_out(name) / "data", place / "data", dirs_exist_ok=True)
        (path,) = (place / "data").glob("*review.json")
        reviews = pl.read_ndjson(path, infer_schema_length=None)
        last = last_rows(reviews, USER_ID, ["date", BUSINESS_ID])
        reviews.filter(~pl.int_range(pl.len()).is_in(last.tolist())).write_ndjson(path)
        return place

    def grade(self, place: Path, submission: Path, metric: str) -> float:
        return float(self._script("grade.py", place, submission).json[metric.replace("-", "_")])

    def peer(self, name: str, place: Path) -> tuple[Process, Path]:
        path = place / f"{name}.csv"
        return timed(self.python, "-B", self.folder / "peers.py", name, place, path), path

    def submit(self, place: Path, *words: object) -> tuple[Process, Path]:
        """With default settings and no cached fit."""
        path = place / "podium.csv"
        with self.workdir() as workdir:
            shared = ("--out", path, "--workdir", workdir, "--json")
            return timed(PODIUM, "submit", place / "data", *shared, *words), path

    def workdir(self) -> "tempfile.TemporaryDirectory[str]":
        return tempfile.TemporaryDirectory(dir=self.scratch)

    def _script(self, name: str, *words: object) -> Process:
        return timed(sys.executable, "-B", self.folder / name, *words)
