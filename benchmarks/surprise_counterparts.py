"""Each rating method beside its counterpart in Surprise: error, and time to fit and predict."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import surprise
from threadpoolctl import threadpool_limits

from features.arrays import Floats
from features.columns import PAIR, RATING
from features.dataset import Dataset
from podium.competitions.stars import STARS
from podium.options import Options
from solution.fits import Fit, run_fit
from solution.predictor import SCORE, Context
from solution.ratings.kind import PREDICTORS

# Surprise has no adjusted cosine.
SIMILARITIES = ("pearson", "cosine")
WARMING_ROWS = 100

# The method, its counterpart's class, and that one's arguments. All else is Surprise's default.
COUNTERPARTS: list[tuple[str, Any, dict[str, Any]]] = [
    ("bias", surprise.BaselineOnly, {}),
    ("als", surprise.SVD, {"random_state": 0}),
    *(
        (f"{side}-{name}", knn, {"sim_options": {"name": name, "user_based": side == "user"}})
        for side in ("item", "user")
        for name in SIMILARITIES
        for knn in (surprise.KNNBasic, surprise.KNNWithMeans)
    ),
]


def compare(data_folder: Path) -> list[dict[str, Any]]:
    """A row for each counterpart, on the validation rows of a `stars` folder.

    Times are processor seconds on one thread. They leave out reading the files, building
    Surprise's trainset, and compiling. Surprise's neighbours hold several dense square matrices.
    """
    split = STARS.split(data_folder, Options())
    data, validation = split.train, split.validation
    assert isinstance(data, Dataset)
    pairs = data.unlabelled.select(PAIR)[validation.rows].rows()
    ratings = [(*row, None) for row in data.known.select(*PAIR, RATING).iter_rows()]
    trainset = surprise.Dataset(surprise.Reader()).construct_trainset(ratings)

    def ours(method: str, data: Dataset) -> Floats:
        # A fresh copy has nothing cached from an earlier fit.
        output = run_fit(Fit(method, PREDICTORS[method], Context()), replace(data))
        return output.columns[SCORE][validation.rows]

    def theirs(algorithm: Any) -> Floats:
        algorithm.fit(trainset)
        return np.array([algorithm.predict(*pair).est for pair in pairs])

    def measure(predict: Callable[[], Floats]) -> tuple[float, float]:
        start = time.process_time()
        predicted = predict()
        seconds = time.process_time() - start
        return float(np.sqrt(np.mean((predicted - split.truth) ** 2))), seconds

    rows = []
    with threadpool_limits(1):
        for method, algorithm, arguments in COUNTERPARTS:
            ours(method, replace(data, known=data.known.head(WARMING_ROWS)))
            rmse, seconds = measure(partial(ours, method, data))
            other = measure(partial(theirs, algorithm(verbose=False, **arguments)))
            rows.append(
                {
                    "method": method,
                    "counterpart": algorithm.__name__,
                    "rmse": rmse,
                    "counterpart_rmse": other[0],
                    "seconds": seconds,
                    "counterpart_seconds": other[1],
                }
            )
    return rows
