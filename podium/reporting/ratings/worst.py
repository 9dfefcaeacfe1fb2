"""The rows, users and items with the largest errors."""

from collections.abc import Iterator

import polars as pl

from features.columns import ITEM, PAIR, RATING, USER
from features.dataset import Dataset
from podium.reporting.content import Block
from podium.reporting.findings import Findings
from podium.reporting.worst import CAUTION, LISTED, named, spelt, table_of

# Under so many rows, the worst user is just the owner of the worst row.
LEAST_ROWS = 5


def tables(findings: Findings, data: Dataset) -> Iterator[Block]:
    pairs = data.unlabelled[findings.split.validation.rows].select(PAIR)
    rows = pairs.with_columns(rating=findings.truth, predicted=findings.decisions)
    rows = rows.with_columns(error=pl.col("predicted") - pl.col(RATING))
    worst, noun = _top(rows, pl.col("error").abs()), data.sides.nouns.item
    columns = {
        "User": named(data, USER, worst[USER]),
        noun.capitalize(): named(data, ITEM, worst[ITEM]),
        "True": spelt(worst[RATING], "g"),
        "Predicted": spelt(worst["predicted"], ".2f"),
        "User's training ratings": spelt(data.counts(USER, data.known)[worst[USER]]),
        f"{noun.capitalize()}'s training ratings": spelt(
            data.counts(ITEM, data.known)[worst[ITEM]]
        ),
    }
    yield table_of(f"The worst row is {abs(worst['error'][0]):.2f} off", columns, CAUTION)
    for side, who in zip(PAIR, ("user", noun), strict=True):
        error = pl.col("error")
        groups = rows.group_by(side).agg(pl.len(), error.mean(), rmse=(error**2).mean().sqrt())
        least = min(LEAST_ROWS, groups["len"].to_numpy().max())
        worst = _top(groups.filter(pl.col("len") >= least).sort(side), pl.col("rmse"))
        columns = {
            who.capitalize(): named(data, side, worst[side]),
            "Scored rows": spelt(worst["len"]),
            "RMSE": spelt(worst["rmse"], ".2f"),
            "Mean of predicted minus true": spelt(worst["error"], "+z.2f"),
            "Training ratings": spelt(data.counts(side, data.known)[worst[side]]),
        }
        caption = f"Among those with {least} scored rows or more." if least > 1 else ""
        yield table_of(f"The worst {who} has an RMSE of {worst['rmse'][0]:.2f}", columns, caption)


def _top(rows: pl.DataFrame, by: pl.Expr) -> pl.DataFrame:
    return rows.sort(by, descending=True, maintain_order=True).head(LISTED)
