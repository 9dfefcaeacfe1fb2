"""Read whichever side tables a folder holds."""

from pathlib import Path

import polars as pl

from features.columns import BUSINESS, BUSINESS_ID, USER, USER_ID
from features.read.businesses import read_businesses
from features.read.checkins import read_checkins
from features.read.files import find
from features.read.posts import read_photos, read_tips
from features.read.profiles import Codes
from features.read.users import read_users
from features.sides import BUSINESS_SCHEMA, USER_SCHEMA, Sides


def read_sides(folder: Path, user_ids: pl.Series, business_ids: pl.Series) -> Sides:
    """The side tables for these sorted, distinct ids. A code is a position in them."""
    users = Codes(USER_ID, USER, user_ids)
    businesses = Codes(BUSINESS_ID, BUSINESS, business_ids)
    tables = {
        "users": users.spread(None, USER_SCHEMA),
        "businesses": businesses.spread(None, BUSINESS_SCHEMA),
    }
    if path := find(folder, "user"):
        tables |= read_users(path, users)
    if path := find(folder, "business"):
        tables |= read_businesses(path, businesses)
    if path := find(folder, "checkin"):
        tables |= read_checkins(path, businesses)
    if path := find(folder, "tip"):
        tables |= read_tips(path, users, businesses)
    if path := find(folder, "photo"):
        tables |= read_photos(path, businesses)
    return Sides(**tables)
