"""Tips and photos. Each line is one post, so equal lines all count."""

from pathlib import Path

import polars as pl

from features.columns import DAY, ITEM, PAIR, TEXT
from features.ids import Ids
from features.read.cells import convert
from features.read.table import require_few_rows
from features.words import with_words
from features.yelp.fields import BUSINESS_ID
from features.yelp.profiles import coded_rows, known_rows
from features.yelp.values import COUNT, DATE, LABEL

_TIP_KINDS = {"date": DATE, "likes": COUNT, "compliment_count": COUNT, TEXT: LABEL}


def read_tips(path: Path, users: Ids, businesses: Ids) -> dict[str, pl.DataFrame]:
    """The table `tips`: those by a user of the task, or about one of its businesses."""
    require_few_rows(path, BUSINESS_ID)
    blocks = []
    for known in coded_rows(path, [users, businesses], [*_TIP_KINDS]):
        likes = pl.coalesce("likes", "compliment_count").cast(pl.Int32)
        tips = convert(path, known, _TIP_KINDS)
        blocks.append(tips.select(*PAIR, pl.col("date").alias(DAY), likes, TEXT))
    return {"tips": with_words(pl.concat(blocks).sort(pl.all()))}


def read_photos(path: Path, businesses: Ids) -> dict[str, pl.DataFrame]:
    """The table `photos`. A photo without a label counts under `none`."""
    require_few_rows(path, BUSINESS_ID)
    rows = convert(path, pl.concat(known_rows(path, businesses, ["label"])), {"label": LABEL})
    labels = rows.group_by(ITEM, pl.col("label").fill_null("none"))
    return {"photos": labels.agg(count=pl.len().cast(pl.Int32)).sort(ITEM, "label")}
