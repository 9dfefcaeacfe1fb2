from datetime import datetime

import numpy as np
import polars as pl
import pytest

from features.dataset import Dataset, with_days
from features.ids import Ids
from features.scale import Scale
from features.sides import Sides

USERS, ITEMS, ROWS = 400, 150, 12_000


@pytest.fixture(scope="session")
def log():
    """Ratings of distinct pairs at distinct times, by users of very different activity."""
    rng = np.random.default_rng(0)
    odds = np.repeat(rng.lognormal(0, 0.8, USERS), ITEMS)
    cells = rng.choice(USERS * ITEMS, ROWS, replace=False, p=odds / odds.sum())
    users, items = np.divmod(rng.permutation(cells).astype(np.int32), ITEMS)
    rows = pl.DataFrame({"user": users, "item": items, "rating": rng.integers(1, 6, ROWS) * 1.0})
    hours = pl.duration(hours=pl.Series(rng.permutation(ROWS)))
    return with_days(rows.with_columns(time=datetime(2020, 1, 1) + hours))


@pytest.fixture(scope="session")
def parted(log):
    """The data that is left when the flagged rows of `log` are the test, and the test's pairs."""
    tables = (Ids(s, pl.Series(range(n))).table() for s, n in (("user", USERS), ("item", ITEMS)))
    sides, scale = Sides(*tables), Scale.of(log["rating"].to_numpy())

    def parted(tested, dated=True):
        rows = log.with_columns(tested=tested).drop([] if dated else ["time", "day"])
        known, test = (rows.filter(tested=flag).drop("tested") for flag in (False, True))
        asked = test.drop("rating", "time", strict=False)
        return Dataset(known, asked, sides, scale), test.drop("rating")

    return parted
