"""Tips and photos. Each line is one post, so equal lines all count."""

from pathlib import Path

import polars as pl

from features.columns import DAY, ITEM, PAIR, TEXT, USER_ID
from features.ids import Ids
from features.read.cells import COUNT, DATE, ID, LABEL, convert
from features.read.table import read_blocks, require_few_rows
from features.words import with_words
from features.yelp.fields import BUSINESS_ID
from features.yelp.profiles import known_rows

_IDS = (USER_ID, BUSINESS_ID)
_TIP_KINDS = {"date": DATE, "likes": COUNT, "compliment_count": COUNT, TEXT: LABEL}


def read_tips(path: Path, users: Ids, businesses: Ids) -> dict[str, pl.DataFrame]:
    """The table `tips`: those by a user of the task, or about one of its businesses."""
    require_few_rows(path, BUSINESS_ID)
    blocks = []
    for block in read_blocks(path, _IDS, [*_TIP_KINDS]):
        rows = convert(path, block, {USER_ID: ID, BUSINESS_ID: ID}, required=_IDS)
        codes = users.find(rows[USER_ID]), businesses.find(rows[BUSINESS_ID])
        known = rows.with_columns(codes).filter(pl.any_horizontal(pl.col(PAIR).is_not_null()))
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
