"""Whole-process time and memory: at the competitions' sizes, and beyond."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.kit import Kit, timed
from benchmarks.pages import Row
from features.read.matrix import read_matrix

CORNELL_USERS = 14_397


def sizes(kit: Kit) -> Iterator[Row]:
    places = {
        "Cornell: 14,397 x 1,000, five test users": _cornell_size(kit),
        "USC: 456,000 ratings, 2.8 GB of files": _usc_size(kit),
        **{f"`last-phoenix`, {n} copies": kit.lay_out("last-phoenix", copies=n) for n in (3, 30)},
    }
    for label, place in places.items():
        runs = {preset: kit.submit(place, "--preset", preset)[0] for preset in ("fast", "full")}
        cells = {
            f"`{p}`": f"{run.seconds:.1f} s, {run.gigabytes:.1f} GB" for p, run in runs.items()
        }
        yield {"Input": label, **cells}


def _cornell_size(kit: Kit) -> Path:
    """The `visits-yelp` users, topped up with its test users and their answers."""
    source, place = kit.lay_out("visits-yelp"), kit.scratch / "cornell-size"
    train, test = (
        read_matrix(source / "data" / f"user-business{end}.csv") for end in ("", "_test")
    )
    whole = test.copy()
    whole[:, :100] = read_matrix(source / "truth.csv")
    (place / "data").mkdir(parents=True, exist_ok=True)
    for end, rows in (("", np.vstack([train, whole])[:CORNELL_USERS]), ("_test", test[-5:])):
        np.savetxt(place / "data" / f"user-business{end}.csv", rows, "%d", ",")
    return place


def _usc_size(kit: Kit) -> Path:
    place = kit.scratch / "usc-size"
    if not (place / "data" / "yelp_train.csv").exists():
        # In a process of its own: a child's peak memory is counted from its parent's size.
        timed(sys.executable, "-m", "benchmarks.usc_size", place / "data")
    return place
