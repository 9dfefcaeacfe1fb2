"""Whole-process time and memory: at competition sizes, and for every command and interface."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import podium
from benchmarks.kit import PODIUM, Kit, timed
from benchmarks.pages import Row
from features.read.matrix import read_matrix

CORNELL_USERS = 14_397
ROOT = Path(__file__).parents[1]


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


def commands(kit: Kit) -> Iterator[Row]:
    podium.write_sample(kit.scratch / "sample")
    folders = {
        "sample `stars`": kit.scratch / "sample" / "stars",
        "`visits-yelp`": kit.lay_out("visits-yelp") / "data",
        "`stars-phoenix`": kit.lay_out("stars-phoenix") / "data",
        "`last-phoenix`": kit.lay_out("last-phoenix") / "data",
        "`stars-phoenix` x 10": kit.lay_out("stars-phoenix", copies=10) / "data",
    }
    columns = {label: dict(_command_times(kit, folder)) for label, folder in folders.items()}
    for command in next(iter(columns.values())):
        yield {
            "Command": command,
            **{n: f"{times[command]:.2f}".replace("nan", "") for n, times in columns.items()},
        }


def _command_times(kit: Kit, data: Path) -> Iterator[tuple[str, float]]:
    """In this order, in one work folder, so the later commands find the first one's fits."""
    with kit.workdir() as workdir:
        work = ("--workdir", workdir, "--preset", "fast")
        first = timed(PODIUM, "submit", data, *work, "--json")
        yield "`submit`", first.seconds
        file, task = Path(first.json["path"]), first.json["task"]
        user, business = (
            (4, 1) if task == "visits" else file.read_text().split("\n")[1].split(",")[:2]
        )
        truth = data.parent / "truth.csv"
        script = f"import podium; podium.submit({str(data)!r}, workdir={workdir!r}, preset='fast')"
        make = ("make", "-C", ROOT, "submit", f"DATA={data}", f"VENV={PODIUM.parents[1]}")
        for label, command in {
            "`submit` again": (PODIUM, "submit", data, *work),
            "the same by `make`": (*make, f"ARGS={' '.join(work)}"),
            "the same in Python": (sys.executable, "-c", script),
            "`validate`": (PODIUM, "validate", data, *work),
            "`report`": (PODIUM, "report", data, *work),
            "`bundle`": task != "last-review" and (PODIUM, "bundle", data, *work),
            "`tune --trials 4`": (PODIUM, "tune", data, *work, "--trials", 4),
            "`check`": (PODIUM, "check", file, data),
            "`score`": truth.exists() and (PODIUM, "score", file, truth),
            "`recommend`": (PODIUM, "recommend", data, f"--user={user}"),
            "`similar`": (PODIUM, "similar", data, f"--business={business}"),
            "`runs`": (PODIUM, "runs", *work[:2]),
            "`--help`": (PODIUM, "--help"),
        }.items():
            yield label, timed(*command).seconds if command else np.nan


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
