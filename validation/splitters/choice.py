"""Which splitter is like a test set, told from its pairs and dates."""

import numpy as np
import polars as pl

from features.columns import TIME, USER
from features.dataset import Dataset
from validation.splitters.after_date import AfterDate
from validation.splitters.cold_start import ColdStart
from validation.splitters.latest import LatestPerUser
from validation.splitters.splitter import Splitter

MOSTLY = 0.6
# A few training rows may have stray dates.
END_OF_TRAINING = 0.99


def splitter_for(
    data: Dataset, test: pl.DataFrame, holdout: str | None, usual: Splitter
) -> Splitter:
    """`holdout` is "latest", "random" or None to tell. `usual` serves a random sample."""
    dated = data.dated and TIME in test and len(test) > 0
    if dated and holdout != "random":
        if _follows_training(data.known, test):
            return AfterDate(len(test), dated=True)
        if _follows_each_user(data.known, test):
            return LatestPerUser(data.counts(USER, test))
    if holdout == "latest":
        return AfterDate(len(test), dated)
    return ColdStart.like(data, test) or usual


def _follows_training(known: pl.DataFrame, test: pl.DataFrame) -> bool:
    times, tested = (rows[TIME].dt.epoch().to_numpy() for rows in (known, test))
    end = np.quantile(times, END_OF_TRAINING)
    # Where dates are coarse, training rows share the last one too.
    return bool((tested >= end).mean() > MOSTLY + (1 - MOSTLY) * (times >= end).mean())


def _follows_each_user(known: pl.DataFrame, test: pl.DataFrame) -> bool:
    """Test rows are at or after their user's last rating far more often than random rows are."""
    time = pl.col(TIME)
    last = known.group_by(USER).agg(last=time.max(), usual=(time == time.max()).mean())
    rows = test.join(last, USER)
    if rows.is_empty():
        return False
    later, usual = rows.select((time >= pl.col("last")).mean(), pl.mean("usual")).row(0)
    return bool(later > MOSTLY + (1 - MOSTLY) * usual)
