"""A business's attributes, in one spelling whatever the vintage."""

import re
from collections.abc import Iterator
from typing import Any

from features.read.nested import literal

# Releases up to 2016 wrote names as words. These changed by more than closing up the words.
_RENAMED = {
    "Accepts Credit Cards": "BusinessAcceptsCreditCards",
    "Attire": "RestaurantsAttire",
    "Delivery": "RestaurantsDelivery",
    "Good For": "GoodForMeal",
    "Good For Groups": "RestaurantsGoodForGroups",
    "Hair Types Specialized In": "HairSpecializesIn",
    "Order at Counter": "RestaurantsCounterService",
    "Parking": "BusinessParking",
    "Price Range": "RestaurantsPriceRange2",
    "Take-out": "RestaurantsTakeOut",
    "Takes Reservations": "RestaurantsReservations",
    "Waiter Service": "RestaurantsTableService",
}


def parse_attribute(item: str) -> Iterator[tuple[str, str]]:
    """Names and plain values from `"WiFi": "u'free'"` or `"BusinessParking: {'lot': True}"`."""
    key, colon, value = str(literal(item)).partition(":")
    if not colon or key.startswith(("{", "[")):
        raise ValueError("a name and a value")
    return _flatten(_modern_name(str(literal(key))), literal(value))


def _modern_name(name: str) -> str:
    return _RENAMED.get(name) or re.sub(r"[ /-]+(\w)", lambda word: word[1].upper(), name)


def _flatten(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flatten(f"{name}.{key}", literal(str(inner)))
    elif str(value).startswith("{"):
        raise ValueError("a whole object")
    elif value not in (None, ""):
        yield name, f"{value:g}" if isinstance(value, float) else str(value)
