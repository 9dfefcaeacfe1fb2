"""The lines of user.json and business.json."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.random import Generator

from features.columns import ITEM, RATING, USER, USER_ID
from features.yelp.fields import AVERAGE_STARS, BUSINESS_ID, REVIEW_COUNT, STARS
from podium.sample.behaviour import draw_friendships, moments
from podium.sample.files import BLOCK_ROWS
from podium.sample.vintages import Vintage
from podium.sample.words import invent_names, join_by, pick
from podium.sample.world import CATEGORIES, CITIES, Businesses, World

_COMPLIMENTS = "hot more profile cute list note plain cool funny writer photos"
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_LAST_ELITE_YEAR = 2018


def user_lines(
    rng: Generator, world: World, ratings: pl.DataFrame, vintage: Vintage
) -> Iterator[str]:
    """Profiles in random order, so that the task's users are scattered among the strangers."""
    users = world.users
    counts, averages = _totals(rng, ratings[USER], ratings[RATING], users.bias, users.activity)
    friendships = draw_friendships(rng, world)
    order = rng.permutation(len(users.ids))
    for user in np.split(order, range(BLOCK_ROWS, len(order), BLOCK_ROWS)):
        count = counts[user]
        profiles = {
            USER_ID: users.ids.gather(user),
            REVIEW_COUNT: count,
            "yelping_since": moments(users.joined[user]).dt.strftime(vintage.date_format),
            "friends": _friends(rng, world, friendships, user),
            **{vote: rng.poisson(0.6 * count) for vote in ("useful", "funny", "cool")},
            "fans": rng.poisson(0.05 * count),
            "elite": _elite(np.minimum(rng.poisson(count / 60), 2), vintage),
            AVERAGE_STARS: averages[user].round(2),
            **{f"compliment_{kind}": rng.poisson(0.02 * count) for kind in _COMPLIMENTS.split()},
        }
        yield pl.DataFrame(profiles).write_ndjson()


def business_lines(
    rng: Generator, world: World, ratings: pl.DataFrame, vintage: Vintage
) -> Iterator[str]:
    """Profiles, of which a few lack categories, attributes or hours, as real ones do."""
    businesses = world.businesses
    total, city = len(businesses.ids), businesses.city
    counts, averages = _totals(
        rng, ratings[ITEM], ratings[RATING], businesses.bias, businesses.popularity
    )
    district = rng.integers(5, size=total)
    profiles = pl.DataFrame(
        {
            BUSINESS_ID: businesses.ids,
            "name": business_names(rng, businesses),
            "address": pl.Series(rng.integers(1, 999, total)).cast(pl.String) + " Main Street",
            "city": invent_names(rng, CITIES).gather(city),
            "state": "Z" + pl.Series(city).cast(pl.String),
            "postal_code": pl.Series(100 * (city + 1) + district).cast(pl.String).str.zfill(5),
            "latitude": rng.normal(35 + 2 * city + 0.03 * district, 0.01).round(6),
            "longitude": rng.normal(-110 + 9 * city, 0.04).round(6),
            STARS: np.rint(2 * averages) / 2,
            REVIEW_COUNT: counts,
            "is_open": (rng.normal(businesses.bias) > -1).astype(int),
            "attributes": _attributes(rng, businesses, vintage),
            "categories": _categories(rng, businesses),
            "hours": _hours(rng, total),
        }
    )
    yield profiles.with_columns(
        pl.when(pl.Series(rng.random(total) > 0.05)).then(pl.col(name))
        for name in ("attributes", "categories", "hours")
    ).write_ndjson()


def business_names(rng: Generator, businesses: Businesses) -> pl.Series:
    """A name for each business. The branches of a chain share theirs."""
    return invent_names(rng, len(businesses.ids)).gather(businesses.brand)


def _totals(
    rng: Generator, owner: pl.Series, stars: pl.Series, bias: np.ndarray, activity: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Counts and mean stars over the task's ratings, hidden ones too, and some from elsewhere."""
    count = np.bincount(owner, minlength=len(bias))
    total = np.bincount(owner, stars, minlength=len(bias))
    elsewhere = np.maximum(rng.poisson(4 * activity), count == 0)
    expected = total.sum() / count.sum() + bias - np.average(bias, weights=count)
    their_total = np.rint(rng.normal(elsewhere * expected, np.sqrt(elsewhere)))
    their_total = np.clip(their_total, elsewhere, 5 * elsewhere)
    return count + elsewhere, (total + their_total) / (count + elsewhere)


def _friends(
    rng: Generator, world: World, friendships: pl.DataFrame, user: np.ndarray
) -> pl.Series:
    """Each user's friends: those of their circle, then strangers."""
    size = world.size
    close = pl.DataFrame({USER: user}).with_row_index("row")
    close = close.join(friendships, on=USER, maintain_order="left_right")
    wished = rng.geometric(1 / (1 + size.stranger_friends), len(user)) - 1
    # Strangers are dealt out in turn, so that no list names one twice.
    stranger_counts = np.minimum(wished, size.strangers)
    strangers = size.users + np.arange(stranger_counts.sum()) % size.strangers
    row = np.r_[close["row"].to_numpy(), np.repeat(np.arange(len(user)), stranger_counts)]
    friend = np.r_[close["friend"].to_numpy(), strangers]
    return join_by(row, world.users.ids.gather(friend), len(user), ", ").fill_null("None")


def _elite(years: np.ndarray, vintage: Vintage) -> pl.Series:
    """Spell out each user's number of recent elite years."""
    spellings = [
        vintage.elite_separator.join(str(_LAST_ELITE_YEAR - ago) for ago in reversed(range(count)))
        or vintage.never_elite
        for count in range(years.max() + 1)
    ]
    return pl.Series(spellings).gather(years)


def _categories(rng: Generator, businesses: Businesses) -> pl.Series:
    """The category that sets the style, a broad one above it, and one that means nothing."""
    narrow, broad, idle = (
        invent_names(rng, CATEGORIES).str.replace(",", " &", literal=True) for _ in range(3)
    )
    category = businesses.category
    listed = narrow.gather(category) + ", " + broad.gather(category // 4)
    return listed + ", " + pick(rng, idle, len(category))


def _attributes(rng: Generator, businesses: Businesses, vintage: Vintage) -> pl.Series:
    """Attributes that hint at a business's quality and style."""

    def graded(trait: np.ndarray, *levels: str) -> pl.Series:
        cuts = np.linspace(-1.5, 1.5, len(levels) + 1)[1:-1]
        return pl.Series(levels).gather(np.digitize(rng.normal(trait, 0.5), cuts))

    word, style = vintage.attribute_word.format, businesses.style.T
    parking = (str({"garage": False, "street": not lot, "lot": lot}) for lot in (False, True))
    attributes = {
        "RestaurantsPriceRange2": graded(style[0], "1", "2", "3", "4"),
        "GoodForKids": graded(style[1], "False", "True"),
        "WiFi": graded(style[2], word("no"), word("free")),
        "BusinessParking": graded(style[3], *parking),
        "NoiseLevel": graded(businesses.bias, word("loud"), word("average"), word("quiet")),
    }
    return pl.DataFrame(attributes).to_struct()


def _hours(rng: Generator, count: int) -> pl.Series:
    spans = pl.Series(["7:0-15:0", "8:30-17:0", "11:0-22:0", "17:0-2:0", "0:0-0:0"])
    workday, weekend = pick(rng, spans, count), pick(rng, spans, count)
    return pl.DataFrame(
        dict(zip(_WEEKDAYS, [workday] * 5 + [weekend] * 2, strict=True))
    ).to_struct()
