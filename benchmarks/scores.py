"""Graded scores and whole-process times: beside the peers, and method by method."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

import polars as pl

import podium
from benchmarks.kit import Kit
from benchmarks.pages import Row
from benchmarks.surprise_counterparts import compare
from podium.competitions import COMPETITIONS
from validation.intervals import Estimate

RATING_PEERS = ("boosted", "bayes-fm")
CONTESTS = {
    "stars-phoenix": (("rmse",), RATING_PEERS),
    "stars-herec": (("rmse",), RATING_PEERS),
    "last-phoenix": (("rmse", "coverage"), RATING_PEERS),
    "last-towns": (("rmse",), ("boosted",)),
    "visits-yelp": (("f1", "user-f1"), ("ease", "ease-per-user")),
    "visits-tv": (("f1", "user-f1"), ("ease", "ease-per-user")),
}
OTHER_SETS = ("movies-u1", "movies-ua", "movies-ntu", "cil", "flixster", "jokes")
BEST_SETS = (
    *((name, "rmse") for name in ("last-phoenix", "stars-phoenix", "stars-herec", "movies-ntu")),
    ("visits-yelp", "f1"),
    ("last-phoenix", "coverage"),
)
CIL_FOLDS = 5


def beside_peers(kit: Kit) -> Iterator[Row]:
    for name, (metrics, peers) in CONTESTS.items():
        place = kit.lay_out(name)
        rivals = {peer: kit.peer(peer, place) for peer in peers}
        for metric in metrics:
            row = {"Set": f"`{name}`", "Metric": metric}
            for preset in ("full", "fast"):
                process, path = kit.submit(place, "--metric", metric, "--preset", preset)
                row[f"`{preset}`"] = cell(kit.grade(place, path, metric), process.seconds)
            row["Peers"] = "; ".join(
                f"`{peer}` {cell(kit.grade(place, path, metric), process.seconds)}"
                for peer, (process, path) in rivals.items()
            )
            if peers == RATING_PEERS:
                duo = _mean_file(place, [path for _, path in rivals.values()])
                seconds = sum(process.seconds for process, _ in rivals.values())
                row["Peers"] += f"; `duo` {cell(kit.grade(place, duo, metric), seconds)}"
            yield row


def _mean_file(place: Path, paths: list[Path]) -> Path:
    tables = [pl.read_csv(path, infer_schema=False) for path in paths]
    scores = pl.mean_horizontal(
        table[:, -1].cast(pl.Float64).alias(str(n)) for n, table in enumerate(tables)
    )
    tables[0].with_columns(scores.alias(tables[0].columns[-1])).write_csv(path := place / "duo.csv")
    return path


def other_competitions(kit: Kit) -> Iterator[Row]:
    for name in OTHER_SETS:
        place, row = kit.lay_out(name), {"Set": f"`{name}`"}
        for preset in ("fast", "full"):
            process, path = kit.submit(place, "--preset", preset)
            row[f"`{preset}`"] = cell(kit.grade(place, path, "rmse"), process.seconds)
        estimate = Estimate(process.json["estimate"], *process.json["interval"])
        process, path = kit.peer("bayes-fm", place)
        row["`bayes-fm`"] = cell(kit.grade(place, path, "rmse"), process.seconds)
        yield {**row, "Estimate of `full` (95% interval)": estimate}


def cil_folds(kit: Kit) -> Iterator[Row]:
    places = (kit.lay_out("cil", seed) for seed in range(CIL_FOLDS))
    scores = [kit.grade(place, kit.submit(place)[1], "rmse") for place in places]
    row = {f"Fold {seed}": f"{score:.4f}" for seed, score in enumerate(scores)}
    yield {**row, "Mean": f"{mean(scores):.4f}"}


def best_preset(kit: Kit) -> Iterator[Row]:
    for name, metric in BEST_SETS:
        place = kit.lay_out(name)
        process, path = kit.submit(place, "--metric", metric, "--preset", "best")
        weights = (f"`{n}` {share:.0%}" for n, share in process.json["weights"].items() if share)
        yield {
            "Set": f"`{name}`",
            "Metric": metric,
            "`best`": cell(kit.grade(place, path, metric), process.seconds),
            "Memory": f"{process.gigabytes:.1f} GB",
            "Weights": ", ".join(weights),
        }


def methods(kit: Kit) -> Iterator[Row]:
    for task, kinds in (("stars", ("stars", "last")), ("visits", ("visits",))):
        sets = {name: aims[0][0] for name, aims in CONTESTS.items() if name.startswith(kinds)}
        for method in COMPETITIONS[task].kind.predictors:
            row = {"Method": f"`{method}`"}
            for name, metric in sets.items():
                place = kit.lay_out(name)
                with kit.workdir() as workdir:
                    options: dict[str, Any] = {"workdir": workdir, "metric": metric, "cache": False}
                    result = podium.submit(place / "data", predictors=method, **options)
                    row[f"`{name}`"] = cell(kit.grade(place, result.path, metric), result.seconds)
            yield row


def beside_surprise(kit: Kit) -> Iterator[Row]:
    for row in compare(kit.lay_out("stars-phoenix") / "data"):
        yield {
            "Method": f"`{row['method']}`",
            "RMSE, time": f"{row['rmse']:.4f}, {row['seconds']:.3f} s",
            "Surprise": f"`{row['counterpart']}`",
            "Its RMSE, time": f"{row['counterpart_rmse']:.4f}, {row['counterpart_seconds']:.3f} s",
        }


def cell(score: float, seconds: float) -> str:
    return f"{score:.4f}, {seconds:.1f} s"
