"""Graded scores and whole-process times: beside the peers, and method by method."""

from collections.abc import Iterator
from typing import Any

import podium
from benchmarks.kit import Kit
from benchmarks.pages import Row
from benchmarks.surprise_counterparts import compare
from podium.competitions import COMPETITIONS
from validation.intervals import Estimate

RATING_PEERS = ("boosted", "bayes-fm", "duo")
CONTESTS = {
    "stars-phoenix": (("rmse",), RATING_PEERS),
    "stars-herec": (("rmse",), RATING_PEERS),
    "last-phoenix": (("rmse", "coverage"), RATING_PEERS),
    "last-towns": (("rmse",), ("boosted",)),
    "visits-yelp": (("f1", "user-f1"), ("ease", "ease-per-user")),
    "visits-tv": (("f1", "user-f1"), ("ease", "ease-per-user")),
}
OTHER_SETS = ("movies-u1", "movies-ua", "movies-ntu", "cil", "flixster", "jokes")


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
            yield row


def other_competitions(kit: Kit) -> Iterator[Row]:
    for name in OTHER_SETS:
        place, row = kit.lay_out(name), {"Set": f"`{name}`"}
        for preset in ("fast", "full"):
            process, path = kit.submit(place, "--preset", preset)
            row[f"`{preset}`"] = cell(kit.grade(place, path, "rmse"), process.seconds)
        estimate = Estimate(process.json["estimate"], *process.json["interval"])
        yield {**row, "Estimate of `full` (95% interval)": estimate}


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
