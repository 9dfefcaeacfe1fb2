"""A saved model: how quickly it answers, and how well for pairs that it was not told of."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import podium
from benchmarks.kit import Kit, timed
from benchmarks.pages import Row

PAIRS = 100_000


def saved_model(kit: Kit) -> Iterator[Row]:
    with kit.workdir() as workdir:
        model = podium.fit(kit.lay_out("movies-ntu") / "data", cache=False, workdir=workdir)
        path = model.save(Path(workdir, "model.podium"))
        yield {"Measure": "The file", "Result": f"{path.stat().st_size / 1e6:.0f} MB"}
        for call, seconds in timed(sys.executable, "-m", __name__, path).json.items():
            yield {"Measure": call, "Result": f"{seconds:.2f} s"}
    films = kit.lay_out("movies-u1") / "plain"
    train, test = (pl.read_parquet(films / f"{n}.parquet") for n in ("train", "test"))
    undeclared = podium.fit(train, cache=False)
    for kind, pairs in (("dated", test), ("undated", test.drop("time"))):
        declared = podium.fit(train, unlabelled=pairs, cache=False)
        for label, model in (("declared", declared), ("undeclared", undeclared)):
            measure = f"`movies-u1`, {label} {kind} pairs"
            yield {"Measure": measure, "Result": _rmse(model, pairs, "rating")}
    place = kit.lay_out("stars-phoenix")
    truth, validation = pl.read_csv(place / "truth.csv"), place / "data" / "yelp_val.csv"
    for label, totals in (("", True), (", `--no-profile-totals`", False)):
        model = podium.fit(place / "data", test=validation, profile_totals=totals, cache=False)
        measure = f"`stars-phoenix`, undeclared pairs{label}"
        yield {"Measure": measure, "Result": _rmse(model, truth, "stars")}


def _rmse(model: "podium.Model", rows: pl.DataFrame, rating: str) -> str:
    return f"RMSE {np.sqrt(np.mean((model.predict(rows) - rows[rating].to_numpy()) ** 2)):.4f}"


def _times(path: str) -> dict[str, float]:
    seconds = {}

    def clocked(label: str, call: Callable[[], Any]) -> Any:
        start, result = time.perf_counter(), call()
        seconds[label] = time.perf_counter() - start
        return result

    model, rng = clocked("`load`", lambda: podium.load(path)), np.random.default_rng(0)
    users = rng.integers(1, 6000, PAIRS)
    pairs = pl.DataFrame({model.names.user: users, model.names.item: rng.integers(1, 3900, PAIRS)})
    clocked("`recommend` for one user", lambda: model.recommend(users[:1]))
    clocked("`recommend` for 100 users", lambda: model.recommend(np.arange(1, 101)))
    clocked(f"`predict` for {PAIRS:,} pairs", lambda: model.predict(pairs))
    return seconds


if __name__ == "__main__":
    print(json.dumps(_times(sys.argv[1])))
