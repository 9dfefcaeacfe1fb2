"""What each part earns, on rows that are not the graded ones: another seed, or earlier reviews."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy.stats import sem

import podium
from benchmarks.kit import Kit
from benchmarks.pages import Row
from solution.ratings.capacity import support
from solution.ratings.kind import RATINGS
from solution.visits.kind import VISITS

SEED = 1
VISIT_SEEDS = range(1, 9)
KEPT_SHARES = (0.05, 0.15, 0.35, 0.7)
RANKS = (6, 12, 32, 64)
GROUPS = (
    *("totals", "implicit", "time", "categories", "chain", "place", "friends", "repeats"),
    *("profile", "attributes", "checkins", "tips", "lexicon"),
)


def feature_groups(kit: Kit) -> Iterator[Row]:
    places = {**_rating_places(kit), "last-towns": kit.second_last("last-towns")}
    podium.write_sample(kit.scratch / "sample")
    places["sample `stars`"] = kit.scratch / "sample" / "stars"
    changes = {f"without `{group}`": {"without": group} for group in GROUPS}
    return _compare(kit, places, changes, preset="fast")


def rating_stack(kit: Kit) -> Iterator[Row]:
    usual = RATINGS.presets["full"].predictors
    changes = {
        **_lineups(usual, extras=("lightgbm", "svd")),
        "a blend, no meta-learner": {"stacker": "blend"},
    }
    return _compare(kit, _rating_places(kit), changes, stacker="xgboost")


def visits_stack(kit: Kit) -> Iterator[Row]:
    """One split's noise exceeds most differences between predictors."""
    usual = VISITS.presets["full"].predictors
    extras = tuple(name for name in VISITS.predictors if name not in (*usual, "deep-autoencoder"))
    changes = {
        "none (the score)": {},
        **_lineups(usual, extras),
        "a vote, no blend": {"stacker": "vote"},
        "`fast`": {"preset": "fast"},
    }
    rows = {label: {"Change": label} for label in changes}
    for name in ("visits-yelp", "visits-tv"):
        scores = np.array([_f1s(kit, kit.lay_out(name, seed), changes) for seed in VISIT_SEEDS]).T
        for label, gains in zip(changes, scores - scores[0], strict=True):
            rows[label][name] = f"{gains.mean():+.4f} ± {sem(gains):.4f}"
        rows["none (the score)"][name] = f"{scores[0].mean():.4f}"
    yield from rows.values()


def ranks(kit: Kit) -> Iterator[Row]:
    for share in KEPT_SHARES:
        ratings = pl.read_parquet(kit.lay_out("movies-ntu") / "plain" / "train.parquet")
        ratings = ratings.sample(fraction=share, seed=SEED)
        row: dict[str, object] = {"Ratings kept": f"{share:.0%}"}
        with kit.workdir() as workdir:
            for rank in RANKS:
                (settings := Path(workdir, "rank.toml")).write_text(
                    f"[bayes]\nrank = {rank}\nsweeps = 100"
                )
                model = podium.fit(ratings, predictors="bayes", settings=settings, cache=False)
                row["Support"] = round(support(model.fitted.data))
                row[f"Rank {rank}"] = f"{model.estimate:.4f}"
        yield row


def _f1s(kit: Kit, place: Path, changes: Mapping[str, Any]) -> list[float]:
    with kit.workdir() as workdir:
        shared: dict[str, Any] = {"workdir": workdir, "metric": "f1"}
        files = (podium.submit(place / "data", **shared | each).path for each in changes.values())
        return [podium.score(path, place / "truth.csv").scores["f1"].value for path in files]


def _rating_places(kit: Kit) -> dict[str, Path]:
    places = {name: kit.lay_out(name, SEED) for name in ("stars-phoenix", "stars-herec")}
    return {**places, "last-phoenix": kit.second_last("last-phoenix")}


def _lineups(usual: Any, extras: tuple[str, ...]) -> dict[str, dict[str, Any]]:
    return {
        **{f"without `{name}`": {"predictors": [n for n in usual if n != name]} for name in usual},
        **{f"with `{name}`": {"predictors": [*usual, name]} for name in extras},
    }


def _compare(
    kit: Kit, places: Mapping[str, Path], changes: Mapping[str, Any], **shared: Any
) -> Iterator[Row]:
    """Each change's gain over the default, starred where it is more than noise."""
    with kit.workdir() as workdir:

        def scored(name: str, label: str, against: Path | None, **options: Any) -> Any:
            data, truth = places[name] / "data", places[name] / "truth.csv"
            if not data.exists():  # A bare folder, whose validation file is the test.
                data, options = places[name], {**options, "test": places[name] / "yelp_val.csv"}
            out = Path(workdir) / f"{name} {label}.csv"
            podium.submit(data, out, workdir=workdir, **shared | options)
            return out, podium.score(out, truth if truth.exists() else data, against)

        usual = {name: scored(name, "usual", None) for name in places}
        scores = {name: f"{s.scores[s.metric].value:.4f}" for name, (_, s) in usual.items()}
        yield {"Change": "none (the score)", **scores}
        for label, options in changes.items():
            row = {"Change": label}
            for name in places:
                score = scored(name, "changed", usual[name][0], **options)[1]
                gain = score.gains[score.metric]
                row[name] = f"{gain.value:+.4f}{' *' if gain.excludes_zero else ''}"
            yield row
