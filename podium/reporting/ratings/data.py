"""The data of a rating task: what is missing, who rates how much, and how kindly."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import polars as pl

from features.arrays import Integers
from features.columns import HAS_PROFILE, ID_OF, ITEM, PAIR, RATING, USER
from features.dataset import Dataset
from features.sides import CATEGORY, LABEL, NUMBER, REPORT, TAGS, Field
from podium.reporting.content import Bars, Block, Dots, Omitted
from podium.reporting.shares import spread
from podium.reporting.wording import extremes, opening
from solution.switch import LEAST_ROWS
from validation.segments import ACTIVITY_NAMES, POPULARITY_NAMES, by_activity, by_popularity

MOST_GROUPS = 10
MOST_FIELD_CHARTS = 4
MOST_MISSING_BARS = 30
GROUP = "group"


@dataclass(frozen=True)
class Bands:
    """For each user or item, the position in `names` of how many ratings it has."""

    who: str
    axis: str
    names: tuple[str, ...]
    codes: Integers

    @classmethod
    def of(cls, data: Dataset, side: str) -> Self:
        nouns, counts = data.sides.nouns, data.counts(side, data.pairs)
        if side == USER:
            return cls("users", f"User's {nouns.ratings}", ACTIVITY_NAMES, by_activity(counts))
        axis = f"{opening(nouns.item)}'s {nouns.ratings}"
        return cls(nouns.items, axis, POPULARITY_NAMES, by_popularity(counts))


def plural(data: Dataset, side: str) -> str:
    return "users" if side == USER else data.sides.nouns.items


def counted(data: Dataset) -> str:
    return f"{opening(data.sides.nouns.ratings)} are counted whether they are known or hidden."


def missing_values(data: Dataset) -> Iterator[Block]:
    for side in PAIR:
        profiles, who = data.sides.table(side).head(-1), plural(data, side)
        # A column with no value at all is in no file, or is withheld.
        given = [column for column in profiles.drop(ID_OF[side], HAS_PROFILE) if column.count()]
        if given:
            yield _missing(
                who, {column.name: column.null_count() / len(column) for column in given}
            )
        else:
            yield Omitted(f"Missing values of {who}", "none has a profile")


def spreads(data: Dataset) -> Iterator[Block]:
    for side in PAIR:
        counts = data.counts(side, data.pairs)[:-1]
        yield spread(counts, plural(data, side), data.sides.nouns.ratings, counted(data))


def mean_ratings(data: Dataset) -> Iterator[Block]:
    sides, ratings = data.sides, data.known.select(*PAIR, RATING)
    fields = [
        field
        for side in (ITEM, USER)
        for field in sides.select(side, CATEGORY, TAGS, NUMBER)
        if REPORT in field.uses
        and (sides.type_of(field) != NUMBER or sides.column(field).dtype == pl.Boolean)
    ]
    yield from (_commonest(data, field, ratings) for field in fields[:MOST_FIELD_CHARTS])
    if not fields:
        yield Omitted("Mean rating by category", "no side table has a category")
    for side in (ITEM, USER):
        bands = Bands.of(data, side)
        means = _means(ratings, pl.Series(bands.codes[ratings[side]])).sort(GROUP)
        means = means.with_columns(pl.Series(GROUP, bands.names).gather(means[GROUP]))
        phrase = f"{bands.who} with {{}} {sides.nouns.ratings}"
        yield _dots(means, bands.axis, phrase, counted(data))


def _missing(who: str, shares: dict[str, float]) -> Bars:
    shares = dict(sorted(shares.items(), key=lambda item: -item[1]))
    complete, shown = sum(not share for share in shares.values()), list(shares)[:MOST_MISSING_BARS]
    return Bars(
        title=f"Fields of {who}: {complete} complete, and {len(shares) - complete} with gaps",
        x_label=f"Share of {who} without it",
        y_label="Field",
        labels=shown,
        series={who: [shares[name] for name in shown]},
        style=".1%",
    )


def _commonest(data: Dataset, field: Field, ratings: pl.DataFrame) -> Block:
    labelled = ratings.join(data.sides.labels(field), field.side, maintain_order="left_right")
    means = _means(labelled, pl.col(LABEL).cast(pl.String))
    means, name = means.sort("len", GROUP, descending=[True, False]), field.column.replace("_", " ")
    if means.is_empty():
        return Omitted(f"Mean rating by {name}", "it is given for nothing that is rated")
    cut = f"Only the most rated of {len(means):,} are shown." if len(means) > MOST_GROUPS else ""
    shown = means.head(MOST_GROUPS).sort(RATING, descending=True, maintain_order=True)
    return _dots(shown, opening(name), "{}", cut)


def _means(ratings: pl.DataFrame, group: pl.Expr | pl.Series) -> pl.DataFrame:
    grouped = ratings.select(RATING, group.alias(GROUP)).drop_nulls().group_by(GROUP)
    return grouped.agg(pl.col(RATING).mean(), pl.len())


def _dots(means: pl.DataFrame, axis: str, phrase: str, caption: str) -> Dots:
    sturdy = means.filter(pl.col("len") >= LEAST_ROWS)
    if 0 < len(sturdy) < len(means):
        means, caption = sturdy, f"{caption} Groups with under {LEAST_ROWS} ratings are left out."
    quoted = {phrase.format(group): mean for group, mean, _ in means.iter_rows()}
    return Dots(
        title=f"The mean rating is {extremes(quoted, '.2f')}",
        x_label="Mean training rating",
        y_label=axis,
        labels=[f"{group} ({count:,})" for group, _, count in means.iter_rows()],
        values=means[RATING].to_list(),
        caption=f"In brackets, ratings. {caption}",
    )
