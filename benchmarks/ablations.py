"""What each part earns, on rows that are not the graded ones: another seed, or earlier reviews."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import podium
from benchmarks.kit import Kit
from benchmarks.pages import Row
from solution.ratings.kind import RATINGS
from solution.visits.kind import VISITS

SEED = 1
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
    places = {name: kit.lay_out(name, SEED) for name in ("visits-yelp", "visits-tv")}
    usual = VISITS.presets["full"].predictors
    changes = {
        **_lineups(usual, extras=("ease", "ease-normalised", "ease-popularity", "als")),
        "a vote, no blend": {"stacker": "vote"},
    }
    return _compare(kit, places, changes)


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
