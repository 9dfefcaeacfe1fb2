"""Does tuning leave the graded score no worse, and mend poor settings?"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import podium
from benchmarks.kit import Kit
from benchmarks.pages import Row

SETS = {
    **dict.fromkeys(("movies-u1", "jokes", "flixster", "stars-herec"), "rmse"),
    **dict.fromkeys(("movies-ntu", "stars-phoenix", "last-phoenix"), "rmse"),
    "visits-yelp": "f1",
}

POOR_PLUGIN = """
from solution.ratings.bayes.model import Bayes
from solution.ratings.bias import Bias

PREDICTORS = {
    "poor-bayes": Bayes(rank=0, implicit_rank=4, noise_prior=4.0, sweeps=40),
    "poor-bias": Bias(user_shrinkage=100.0, business_shrinkage=100.0, damping=1.0),
}
"""


def tuning(kit: Kit) -> Iterator[Row]:
    for name, metric in SETS.items():
        yield {"Set": f"`{name}`", "Start": "the defaults", **_tuned(kit, name, metric=metric)}
    (plugin := kit.scratch / "poor.py").write_text(POOR_PLUGIN)
    poor = _tuned(
        kit, "stars-herec", metric="rmse", plugins=plugin, predictors="poor-bayes,poor-bias"
    )
    yield {"Set": "`stars-herec`", "Start": "poor settings", **poor}


def _tuned(kit: Kit, name: str, **options: Any) -> Row:
    place, metric = kit.lay_out(name), options["metric"]
    with kit.workdir() as workdir:
        options |= {"workdir": workdir, "preset": "fast"}
        before = podium.submit(place / "data", Path(workdir) / "before.csv", **options).path
        tuned = podium.tune(place / "data", trials=30, **options)
        after = podium.submit(place / "data", **options).path
        return {
            "Before": f"{kit.grade(place, before, metric):.4f}",
            "After": f"{kit.grade(place, after, metric):.4f}",
            "Adopted": "yes" if tuned.adopted else "no",
            "Gain on the check rows (95% interval)": tuned.gain,
        }
