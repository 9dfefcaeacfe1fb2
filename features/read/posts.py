"""Tips and photos. Each line is one post, so equal lines all count."""

from pathlib import Path

import polars as pl

from features.columns import BUSINESS, BUSINESS_ID, DAY, ID_PAIR, PAIR, TEXT, USER_ID
from features.read.cells import COUNT, DATE, ID, LABEL, convert
from features.read.profiles import Codes, known_rows
from features.read.table import read_blocks

_TIP_KINDS = {"date": DATE, "likes": COUNT, "compliment_count": COUNT, TEXT: LABEL}


def read_tips(path: Path, users: Codes, businesses: Codes) -> dict[str, pl.DataFrame]:
    """The table `tips`: those by a user of the task, or about one of its businesses."""
    blocks = []
    for block in read_blocks(path, ID_PAIR, [*_TIP_KINDS]):
        rows = convert(path, block, {USER_ID: ID, BUSINESS_ID: ID}, required=ID_PAIR)
        codes = users.encode(rows[USER_ID]), businesses.encode(rows[BUSINESS_ID])
        known = rows.with_columns(codes).filter(pl.any_horizontal(pl.col(PAIR).is_not_null()))
        likes = pl.coalesce("likes", "compliment_count").cast(pl.Int32)
        tips = convert(path, known, _TIP_KINDS)
        blocks.append(tips.select(*PAIR, pl.col("date").alias(DAY), likes, TEXT))
    return {"tips": pl.concat(blocks).sort(pl.all())}


def read_photos(path: Path, businesses: Codes) -> dict[str, pl.DataFrame]:
    """The table `photos`. A photo without a label counts under `none`."""
    rows = convert(path, pl.concat(known_rows(path, businesses, ["label"])), {"label": LABEL})
    labels = rows.group_by(BUSINESS, pl.col("label").fill_null("none"))
    return {"photos": labels.agg(count=pl.len().cast(pl.Int32)).sort(BUSINESS, "label")}
