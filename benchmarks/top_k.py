"""Top-k competitions: graded scores beside the peers, growth with size, and honest intervals."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import podium
from benchmarks.honesty import Trial
from benchmarks.kit import Kit
from benchmarks.pages import Row
from benchmarks.scores import cell
from validation.intervals import Estimate

METRICS = {
    "top-yelp2018": ("recall@20", "ndcg@20"),
    "top-polimi": ("map@10",),
    "top-phoenix": ("ndcg@10",),
}
PEERS = ("als", "knn", "popular")
COPIES = {"fast": 10, "full": 3}
# The method was shaped on seeds below 100.
SEEDS = range(101, 111)


def beside_peers(kit: Kit) -> Iterator[Row]:
    for name, metrics in METRICS.items():
        place = kit.lay_out(name)
        rows: dict[str, dict[str, object]] = {m: {"Set": f"`{name}`", "Metric": m} for m in metrics}
        for entry in ("full", "fast", *PEERS):
            is_peer = entry in PEERS
            process, path = (
                kit.peer(entry, place) if is_peer else kit.submit(place, "--preset", entry)
            )
            for metric, row in rows.items():
                row[f"`{entry}`"] = cell(kit.grade(place, path, metric), process.seconds)
                if entry == "full":
                    row["Its memory"] = f"{process.gigabytes:.1f} GB"
                    row["Its estimate"] = Estimate(*process.json["scores"][metric])
        yield from rows.values()


def sizes(kit: Kit) -> Iterator[Row]:
    for preset, most in COPIES.items():
        for copies in (1, most):
            process, _ = kit.submit(kit.lay_out("top-yelp2018", copies=copies), "--preset", preset)
            yield {
                "Preset": f"`{preset}`",
                "Copies": copies,
                "Time": f"{process.seconds:.0f} s",
                "Memory": f"{process.gigabytes:.1f} GB",
            }


def intervals(kit: Kit) -> Iterator[Row]:
    logs = {
        name: pl.read_parquet(kit.lay_out(name) / "plain/train.parquet").select("user", "item")
        for name in ("top-polimi", "flixster", "movies-u1", "movies-ntu")
    }
    reviews = pl.read_csv(kit.lay_out("top-phoenix") / "data/train.csv")
    logs["top-phoenix"] = reviews.select(user="user_id", item="business_id", time="date")
    for name, log in logs.items():
        runs = [_trials(kit, *_split(log, seed)) for seed in SEEDS]
        row = {"Log": f"`{name}`", "Answers": "Latest tenth" if "time" in log else "Random fifth"}
        for metric in runs[0]:
            ratio = np.mean([run[metric].estimate / run[metric].graded for run in runs])
            row[metric] = (
                f"{sum(run[metric].is_inside for run in runs)} of {len(runs)}; {ratio:.2f}"
            )
        yield row


def _split(log: pl.DataFrame, seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    rng = np.random.default_rng(seed)
    if "time" not in log:
        is_tested = rng.random(len(log)) < 0.2
    else:
        log = log.sort("time", maintain_order=True).head(int(len(log) * rng.uniform(0.4, 1)))
        is_tested = np.arange(len(log)) >= 0.9 * len(log)
    return log.filter(~is_tested), log.filter(is_tested)


def _trials(kit: Kit, train: pl.DataFrame, test: pl.DataFrame) -> dict[str, Trial]:
    with kit.workdir() as name:
        (data := Path(name, "data")).mkdir()
        train.write_csv(data / "train.csv")
        test.write_csv(data / "test.csv")
        made = podium.submit(data, preset="fast", workdir=name, cache=False)
        graded = podium.score(made.path, data).scores
    estimates = {metric: Estimate(*score) for metric, score in made.scores.items()}
    return {m: Trial(each.value, each.interval, graded[m].value) for m, each in estimates.items()}
