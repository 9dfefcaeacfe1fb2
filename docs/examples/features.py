from dataclasses import dataclass

import polars as pl


def harshness(data, pairs):
    """A feature builder: numeric columns, keyed by user, business or both."""
    return data.known.group_by("user").agg(lowest=pl.col("stars").min())


@dataclass(frozen=True)
class BusinessMedian:
    def fit(self, data, context):
        """Returns the function that predicts. NaN falls back to the bias model."""
        medians = data.known.group_by("business").agg(pl.col("stars").median())
        return lambda pairs: pairs.join(medians, "business", "left", maintain_order="left")["stars"]


FEATURES = {"harshness": harshness}
PREDICTORS = {"business-median": BusinessMedian()}
