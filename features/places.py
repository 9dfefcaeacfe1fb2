"""Where users or items are, if their table has a latitude and a longitude."""

from collections.abc import Container

import numpy as np
import polars as pl

from features.arrays import Floats
from features.read.header import column_key
from features.sides import NUMBER, Sides

LATITUDES, LONGITUDES = ("latitude", "lat"), ("longitude", "lon", "lng", "long")
EARTH_RADIUS_KM, NEAR_KM = 6371.0, 4.0


def places(sides: Sides, side: str, groups: Container[str] | None = None) -> Floats | None:
    """A point in space for each code, where a distance of one is near. NaN if it is not known."""
    fields = sides.select(side, NUMBER)
    columns = [sides.column(f) for f in fields if groups is None or f.group in groups]
    latitudes, longitudes = (
        [np.radians(c.cast(pl.Float64).to_numpy()) for c in columns if column_key(c.name) in keys]
        for keys in (LATITUDES, LONGITUDES)
    )
    if not (latitudes and longitudes):
        return None
    latitude, longitude = latitudes[0], longitudes[0]
    ring = np.cos(latitude)
    axes = ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)
    return EARTH_RADIUS_KM * np.column_stack(axes) / NEAR_KM
