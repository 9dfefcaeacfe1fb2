"""Whole-process seconds for every command and interface, on each kind of task."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.kit import PODIUM, Kit, timed
from benchmarks.pages import Row

ROOT = Path(__file__).parents[1]
# A set's name, and the number of its copies.
SMALL = {"visits-yelp": 1, "stars-phoenix": 1, "last-towns": 1, "movies-u1": 1, "top-polimi": 1}
LARGE = {
    "visits-yelp": 10,
    "stars-phoenix": 10,
    "last-phoenix": 1,
    "movies-ntu": 1,
    "top-yelp2018": 1,
}
CANDIDATES = 100

Command = tuple[object, ...]


def on_small_sets(kit: Kit) -> Iterator[Row]:
    return _table(kit, SMALL)


def on_large_sets(kit: Kit) -> Iterator[Row]:
    return _table(kit, LARGE)


def _table(kit: Kit, sets: dict[str, int]) -> Iterator[Row]:
    rows: dict[str, dict[str, object]] = {}
    for name, copies in sets.items():
        heading = f"`{name}`" + (f" x {copies}" if copies > 1 else "")
        with kit.workdir() as workdir:
            for label, command in commands(kit.lay_out(name, copies=copies), Path(workdir)):
                row = rows.setdefault(label, {"Command": label})
                row[heading] = f"{timed(*command).seconds:.1f}" if command else ""
    yield from rows.values()


def commands(place: Path, work: Path) -> Iterator[tuple[str, Command | None]]:
    """Each must be run before the next is asked for, since the later ones use its files."""
    data, file, model, export = place / "data", work / "mine.csv", work / "model", work / "export"
    flags = ("--workdir", work, "--preset", "fast")
    submit = (PODIUM, "submit", data, *flags, "--out", file)
    yield "`submit`", submit
    yield "`submit` again", submit
    make = ("make", "-C", ROOT, "submit", f"DATA={data}", f"VENV={PODIUM.parents[1]}")
    yield "the same by `make`", (*make, f"ARGS={' '.join(map(str, flags))}")
    yield "the same in Python", _python(f"podium.submit('{data}', workdir='{work}', preset='fast')")
    yield "`validate`", (PODIUM, "validate", data, *flags)
    yield "`validate --export`", (PODIUM, "validate", data, *flags, "--export", export)
    task = timed(*submit, "--json").json["task"]
    training = pl.read_parquet(export / "training.parquet")
    outside = _write_guesses(task, export, training)
    yield "`submit --external`", (PODIUM, "submit", data, *flags, "--external", outside)
    yield "`report`", (PODIUM, "report", data, *flags)
    yield "`bundle`", (PODIUM, "bundle", data, *flags) if task in ("visits", "stars") else None
    yield "`check`", (PODIUM, "check", file, data)
    yield "`score`", (PODIUM, "score", file, file)  # Any answers of that size take as long.
    yield "`blend`", (PODIUM, "blend", data, file, file, "--workdir", work)
    user, item = (4, 1) if task == "visits" else training.row(0)[:2]
    yield "`recommend`", (PODIUM, "recommend", data, f"--user={user}")
    yield "`recommend --all`", (PODIUM, "recommend", data, "--all", "--json")
    yield "`similar`", (PODIUM, "similar", data, f"--item={item}")
    yield "`tune --trials 4`", (PODIUM, "tune", data, *flags, "--trials", 4)
    yield "`runs`", (PODIUM, "runs", *flags[:2])
    if task != "visits":
        training[:, :2].head(100_000).write_csv(pairs := work / "pairs.csv")
        users = training[:, 0].unique(maintain_order=True).head(100).to_list()
        yield "`fit`", (PODIUM, "fit", data, *flags, "--out", model)
        yield "`predict`, up to 100,000 pairs", (PODIUM, "predict", model, pairs, *flags[:2])
        yield "`recommend` by that model", (PODIUM, "recommend", model, f"--user={user}")
        yield "the same in Python, 100 users", _python(f"podium.load('{model}').recommend({users})")
    if task in ("ratings", "top-k"):
        shutil.copytree(data, work / "copy")
        yield "`init`", (PODIUM, "init", work / "copy")


def _python(call: str) -> Command:
    return sys.executable, "-c", f"import podium; {call}"


def _write_guesses(task: str, export: Path, training: pl.DataFrame) -> Path:
    """Another tool's answers to the exported queries. Only their size matters here."""
    queries, rng = pl.read_parquet(export / "queries.parquet"), np.random.default_rng(0)
    if task == "top-k":
        items = training[:, 1].unique(maintain_order=True).head(CANDIDATES).to_list()
        guesses = pl.Series([items] * len(queries))
    else:
        guesses = pl.Series(rng.random((len(queries), 100) if task == "visits" else len(queries)))
    queries.select("row_id", prediction=guesses).write_parquet(path := export / "guesses.parquet")
    return path
