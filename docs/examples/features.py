from dataclasses import dataclass

import polars as pl


def harshness(data, pairs):
    """A feature builder: columns of numbers or text, keyed by user, item or both."""
    return data.known.group_by("user").agg(lowest=pl.col("rating").min())


@dataclass(frozen=True)
class ItemMedian:
    def fit(self, data, context):
        """Returns the function that predicts. NaN falls back to the bias model."""
        medians = data.known.group_by("item").agg(pl.col("rating").median())
        return lambda pairs: pairs.join(medians, "item", "left", maintain_order="left")["rating"]


FEATURES = {"harshness": harshness}
PREDICTORS = {"item-median": ItemMedian()}
