"""The lines of what users post: reviews, tips, check-ins and photos."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.random import Generator

from features.columns import ITEM, RATING, TEXT, TIME, USER, USER_ID
from features.yelp.fields import BUSINESS_ID, STARS
from podium.sample.behaviour import moments
from podium.sample.files import BLOCK_ROWS
from podium.sample.vintages import Vintage
from podium.sample.words import invent_ids, invent_prose, join_by, pick
from podium.sample.world import FIRST_DAY, LAST_DAY, World

_PHOTO_LABELS = pl.Series(["food", "food", "drink", "inside", "outside", "menu"])
_TIP_WORDS = 8


def id_pairs(world: World, rows: pl.DataFrame) -> pl.DataFrame:
    """The rows' users and businesses, as the files spell them."""
    users, businesses = world.users.ids[rows[USER]], world.businesses.ids[rows[ITEM]]
    return pl.DataFrame({USER_ID: users, BUSINESS_ID: businesses})


def review_lines(
    rng: Generator, world: World, ratings: pl.DataFrame, vintage: Vintage
) -> Iterator[str]:
    for block in ratings.iter_slices(BLOCK_ROWS):
        reviews = {
            "review_id": invent_ids(rng, len(block)),
            **id_pairs(world, block).to_dict(),
            STARS: block[RATING].cast(vintage.stars_type),
            "date": block[TIME].dt.strftime(vintage.date_format),
            TEXT: invent_prose(rng, block[RATING].to_numpy(), world.size.review_words),
            **{vote: rng.poisson(0.6, len(block)) for vote in ("useful", "funny", "cool")},
        }
        yield pl.DataFrame(reviews).write_ndjson()


def tip_lines(rng: Generator, world: World, tips: pl.DataFrame, vintage: Vintage) -> Iterator[str]:
    for block in tips.iter_slices(BLOCK_ROWS):
        lines = {
            **id_pairs(world, block).to_dict(),
            TEXT: invent_prose(rng, block[RATING].to_numpy(), _TIP_WORDS),
            "date": block[TIME].dt.strftime(vintage.date_format),
            vintage.tip_likes: rng.poisson(0.1, len(block)),
        }
        yield pl.DataFrame(lines).write_ndjson()


def checkin_lines(rng: Generator, world: World, vintage: Vintage) -> Iterator[str]:
    """A line for each business with a check-in. Each category has its own busy hour."""
    businesses = world.businesses
    business = _by_popularity(rng, world, rate=8)
    hour = rng.normal(8 + businesses.category[business], 2) % 24
    time = moments(rng.integers(FIRST_DAY, LAST_DAY, len(business)) + hour / 24)
    checkins = pl.DataFrame({ITEM: business, TIME: time}).sort(ITEM, TIME)
    if vintage.dated_checkins:
        entries = checkins.select(ITEM, entry=pl.col(TIME).dt.strftime(vintage.date_format))
        separator, template = ", ", '{{"business_id":"{}","date":"{}"}}\n'
    else:
        # The keys differ from line to line, which a frame's structs cannot express.
        slots = checkins.group_by(
            ITEM, slot=pl.col(TIME).dt.strftime("%a-%-H"), maintain_order=True
        )
        entries = slots.len().select(ITEM, entry=pl.format('"{}":{}', "slot", "len"))
        separator, template = ",", '{{"business_id":"{}","time":{{{}}}}}\n'
    joined = join_by(entries[ITEM].to_numpy(), entries["entry"], len(businesses.ids), separator)
    lines = pl.DataFrame({BUSINESS_ID: businesses.ids, "entries": joined})
    yield lines.select(pl.format(template, BUSINESS_ID, "entries").str.join()).item()


def photo_lines(rng: Generator, world: World) -> Iterator[str]:
    business = _by_popularity(rng, world, rate=1)
    photos = {
        "photo_id": invent_ids(rng, len(business)),
        BUSINESS_ID: world.businesses.ids.gather(business),
        "caption": "",
        "label": pick(rng, _PHOTO_LABELS, len(business)),
    }
    yield pl.DataFrame(photos).write_ndjson()


def _by_popularity(rng: Generator, world: World, rate: float) -> np.ndarray:
    """The business of each of some events, `rate` of them for each unit of popularity."""
    counts = rng.poisson(rate * world.businesses.popularity)
    return np.repeat(np.arange(len(counts)), counts)
