"""Is the estimate true on folders that people really assemble, and does its interval hold?"""

import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

import podium
from benchmarks import resplits
from benchmarks.kit import Kit
from benchmarks.pages import Row
from features.read.matrix import read_matrix

# The method was shaped on seeds below 100.
SEEDS = range(101, 121)
TRAP_SEEDS = (0, 101)
TRAPS = [
    *(("stars-phoenix", trap) for trap in ("train-totals", "val-totals", "doubled", "new-users")),
    *(("stars-herec", trap) for trap in ("val-in-train", "doubled", "new-users")),
    ("stars-phoenix", "val-in-train"),
    ("last-phoenix", "later"),
]
# The visible visits of the five users in the real Cornell test file.
CORNELL_ACTIVITY = (9, 30, 34, 46, 50)


class Trial(NamedTuple):
    estimate: float
    interval: list[float] | None
    graded: float

    @property
    def is_inside(self) -> bool:
        return self.interval is not None and self.interval[0] <= self.graded <= self.interval[1]

    def __str__(self) -> str:
        ends = "{:.3f} to {:.3f}".format(*self.interval) if self.interval else "no interval"
        return f"{self.estimate:.3f} ({ends}); {self.graded:.3f}"


def traps(kit: Kit) -> Iterator[Row]:
    for name, trap in TRAPS:
        # The seed does not change a split in time.
        seeds = TRAP_SEEDS[:1] if trap == "later" else TRAP_SEEDS
        trials = {
            f"Seed {s}": _submitted(kit, kit.lay_out(name, s, trap=trap), "rmse") for s in seeds
        }
        yield {"Set": f"`{name}`", "Trap": f"`{trap}`", **trials}


def intervals(kit: Kit, seeds: range = SEEDS, only: str = "") -> Iterator[Row]:
    for label, trial in _kinds(kit).items():
        if only in label:
            trials = [trial(seed) for seed in seeds]
            claimed = [each for each in trials if each.interval]
            widths = [np.ptp(each.interval or ()) for each in claimed]
            yield {
                "Test set": label,
                "Inside": f"{sum(each.is_inside for each in claimed)} of {len(claimed)}",
                "Mean width": f"{np.mean(widths):.3f}" if widths else "",
                "Graded less estimate": f"{np.mean([t.graded - t.estimate for t in trials]):+.4f}",
            }


def _kinds(kit: Kit) -> dict[str, Callable[[int], Trial]]:
    def laid_out(name: str, metric: str, trap: str | None, seed: int) -> Trial:
        return _submitted(kit, kit.lay_out(name, seed, trap=trap), metric, preset="fast")

    def resplit(source: Callable[[Kit], pl.DataFrame], split: resplits.Split, seed: int) -> Trial:
        train, test, options = split(source(kit), np.random.default_rng(seed))
        model = podium.fit(train, unlabelled=test, preset="fast", cache=False, **options)
        errors = model.predict(test) - test["rating"].to_numpy()
        return Trial(model.estimate, model.interval, float(np.sqrt(np.mean(errors**2))))

    films, reviews = partial(resplit, resplits.films), partial(resplit, resplits.reviews)
    return {
        "`stars-phoenix`": partial(laid_out, "stars-phoenix", "rmse", None),
        "`stars-herec`": partial(laid_out, "stars-herec", "rmse", None),
        "`stars-phoenix`, no validation file": partial(
            laid_out, "stars-phoenix", "rmse", "doubled"
        ),
        "`stars-phoenix`, new users": partial(laid_out, "stars-phoenix", "rmse", "new-users"),
        "MovieLens, random rows": partial(films, resplits.at_random),
        "MovieLens, ten rows of each user": partial(films, resplits.ten_each),
        "MovieLens, new items": partial(films, resplits.new_items),
        "MovieLens, each user's latest": partial(films, resplits.latest_of_each),
        "MovieLens, after a date": partial(films, resplits.after_a_date),
        "Phoenix, all rows of new users": partial(reviews, resplits.new_users),
        "Phoenix, each user's latest": partial(reviews, resplits.latest_of_each),
        "Phoenix, after a date": partial(reviews, resplits.after_a_date),
        "Phoenix, after a date, undated": partial(reviews, resplits.undated_future),
        "`visits-yelp`": partial(laid_out, "visits-yelp", "f1", None),
        "`visits-tv`": partial(laid_out, "visits-tv", "f1", None),
        "`visits-yelp`, five heavy users": partial(_five_users, kit),
    }


def _submitted(kit: Kit, place: Path, metric: str, **options: Any) -> Trial:
    if (later := place / "data" / "later.csv").exists():
        options["test"] = later
    with kit.workdir() as workdir:
        result = podium.submit(
            place / "data", workdir=workdir, metric=metric, cache=False, **options
        )
        return Trial(result.estimate, result.interval, kit.grade(place, result.path, metric))


def _five_users(kit: Kit, seed: int) -> Trial:
    """A test of five users, as near in activity to the real five as there are."""
    place = kit.scratch / f"five-seed{seed}"
    shutil.copytree(kit.lay_out("visits-yelp", seed), place, dirs_exist_ok=True)
    files = {
        name: read_matrix(place / name) for name in ("data/user-business_test.csv", "truth.csv")
    }
    activity, users = files["data/user-business_test.csv"].sum(axis=1).astype(float), []
    for wanted in CORNELL_ACTIVITY:
        users.append(np.abs(activity - wanted).argmin())
        activity[users[-1]] = np.inf
    for name, matrix in files.items():
        np.savetxt(place / name, matrix[users], "%d", ",")
    return _submitted(kit, place, "f1", preset="fast")
