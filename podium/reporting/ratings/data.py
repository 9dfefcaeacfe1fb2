"""The data of a rating task: what is missing, who rates how much, and how kindly."""

from collections.abc import Iterator

import polars as pl

from features.columns import HAS_PROFILE, ID_OF, ITEM, PAIR, RATING, USER
from features.dataset import Dataset
from features.sides import CATEGORY, LABEL, NUMBER, REPORT, TAGS
from podium.reporting.content import Bars, Block, Dots, Note, Omitted
from podium.reporting.ratings.bands import Bands, counted, plural
from podium.reporting.shares import spread
from podium.reporting.wording import extremes, opening
from solution.switch import LEAST_ROWS

MOST_GROUPS = 10
MOST_FIELD_CHARTS = 4
MOST_MISSING_BARS = 30
GROUP = "group"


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
    fields = {**_labelled(data, ITEM), **_labelled(data, USER)}
    for (_, name), labels in list(fields.items())[:MOST_FIELD_CHARTS]:
        yield _commonest(name.replace("_", " "), labels, ratings)
    if not fields:
        yield Omitted("Mean rating by category", "no side table has a category")
    for side in (ITEM, USER):
        bands = Bands.of(data, side)
        means = _means(ratings, pl.Series(bands.codes(data)[ratings[side]])).sort(GROUP)
        means = means.with_columns(pl.Series(GROUP, bands.names).gather(means[GROUP]))
        phrase = f"{bands.who} with {{}} {sides.nouns.ratings}"
        yield _dots(means, bands.axis, phrase, counted(data))


def _labelled(data: Dataset, side: str) -> dict[tuple[str, str], pl.DataFrame]:
    """Rows of `side` and `label` for each category or list. Several 0/1 columns make one list."""
    sides = data.sides
    fields = [f for f in sides.select(side, CATEGORY, TAGS, NUMBER) if REPORT in f.uses]
    numbers = [field for field in fields if sides.type_of(field) == NUMBER]
    flags = [field for field in sides.flags(side) if field in numbers]
    alone = flags if len(flags) == 1 else []
    found = {(side, f.column): sides.labels(f) for f in fields if f not in numbers or f in alone}
    if len(flags) > 1:
        found[side, f"{side} flag"] = pl.concat(map(sides.flagged, flags))
    return found


def _missing(who: str, shares: dict[str, float]) -> Block:
    gaps = sorted((name for name in shares if shares[name]), key=lambda name: -shares[name])
    if not gaps:
        return Note(f"Missing values of {who}", f"None, in {', '.join(shares)}.")
    shown = gaps[:MOST_MISSING_BARS]
    return Bars(
        title=f"Fields of {who}: {len(shares) - len(gaps)} complete, and {len(gaps)} with gaps",
        x_label=f"Share of {who} without it",
        y_label="Field",
        labels=shown,
        series={who: [shares[name] for name in shown]},
        style=".1%",
    )


def _commonest(name: str, labels: pl.DataFrame, ratings: pl.DataFrame) -> Block:
    labelled = ratings.join(labels, labels.drop(LABEL).columns, maintain_order="left_right")
    means = _means(labelled, pl.col(LABEL).cast(pl.String))
    means = means.sort("len", GROUP, descending=[True, False])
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
