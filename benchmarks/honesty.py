"""Do the intervals hold the graded score, and does tuning leave it no worse?"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import podium
from benchmarks.kit import Kit
from benchmarks.pages import Row
from benchmarks.scores import CONTESTS
from features.read.matrix import read_matrix

SEEDS = range(1, 13)
FIVES_PER_SEED = 4
# The visible visits of the five users in the real Cornell test file.
CORNELL_ACTIVITY = (9, 30, 34, 46, 50)

POOR_PLUGIN = """
from solution.ratings.bayes.model import Bayes
from solution.ratings.bias import Bias

PREDICTORS = {
    "poor-bayes": Bayes(rank=0, implicit_rank=4, noise_prior=4.0, sweeps=40),
    "poor-bias": Bias(user_shrinkage=100.0, business_shrinkage=100.0, damping=1.0),
}
"""


def intervals(kit: Kit) -> Iterator[Row]:
    for name in ("stars-phoenix", "stars-herec", "visits-yelp", "visits-tv"):
        metric = CONTESTS[name][0][0]
        yield _coverage(f"`{name}`", [_trial(kit, kit.lay_out(name, s), metric) for s in SEEDS])
    trials = [_trial(kit, place, "f1") for seed in SEEDS for place in _five_users(kit, seed)]
    yield _coverage("`visits-yelp`, five heavy users", trials)


def tuning(kit: Kit) -> Iterator[Row]:
    for name, (metrics, _) in CONTESTS.items():
        yield {"Set": f"`{name}`", "Start": "the defaults", **_tuned(kit, name, metric=metrics[0])}
    (plugin := kit.scratch / "poor.py").write_text(POOR_PLUGIN)
    poor = _tuned(
        kit, "last-phoenix", metric="rmse", plugins=plugin, predictors="poor-bayes,poor-bias"
    )
    yield {"Set": "`last-phoenix`", "Start": "poor settings", **poor}


def _trial(kit: Kit, place: Path, metric: str) -> tuple[float, float, float, float]:
    with kit.workdir() as workdir:
        result = podium.submit(place / "data", workdir=workdir, metric=metric, preset="fast")
        low, high = result.interval
        return low, result.estimate, high, kit.grade(place, result.path, metric)


def _coverage(label: str, trials: list[tuple[float, float, float, float]]) -> Row:
    low, estimate, high, graded = np.array(trials).T
    return {
        "Set": label,
        "Inside the interval": f"{np.sum((low <= graded) & (graded <= high))} of {len(trials)}",
        "Mean width": f"{np.mean(high - low):.4f}",
        "Graded less estimate, mean": f"{np.mean(graded - estimate):+.4f}",
    }


def _five_users(kit: Kit, seed: int) -> Iterator[Path]:
    """Disjoint tests of five users, as near in activity to the real five as there are."""
    source, place = kit.lay_out("visits-yelp", seed), kit.scratch / f"five-seed{seed}"
    (place / "data").mkdir(parents=True, exist_ok=True)
    if not (train := place / "data" / "user-business.csv").exists():
        train.symlink_to(source / "data" / train.name)
    files = {
        name: read_matrix(source / name) for name in ("data/user-business_test.csv", "truth.csv")
    }
    activity = files["data/user-business_test.csv"].sum(axis=1).astype(float)
    for _ in range(FIVES_PER_SEED):
        users = []
        for wanted in CORNELL_ACTIVITY:
            users.append(np.abs(activity - wanted).argmin())
            activity[users[-1]] = np.inf
        for name, matrix in files.items():
            np.savetxt(place / name, matrix[users], "%d", ",")
        yield place


def _tuned(kit: Kit, name: str, **options: Any) -> Row:
    place, metric = kit.lay_out(name), options["metric"]
    with kit.workdir() as workdir:
        options |= {"workdir": workdir, "preset": "fast"}
        before = podium.submit(place / "data", Path(workdir) / "before.csv", **options).path
        adopted = podium.tune(place / "data", trials=30, **options).adopted
        after = podium.submit(place / "data", **options).path
        truth = place / ("data" if name.startswith("last") else "truth.csv")
        gain = podium.score(after, truth, before).gains[metric]
        return {
            "Before": f"{kit.grade(place, before, metric):.4f}",
            "After": f"{kit.grade(place, after, metric):.4f}",
            "Adopted": "yes" if adopted else "no",
            "Gain (95% interval)": gain,
        }
