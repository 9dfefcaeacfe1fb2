"""A competition's tables, read and checked, from a folder or from frames."""

from dataclasses import dataclass, field

import polars as pl


@dataclass(frozen=True)
class Names:
    """The caller's own column names. Saved models store this, so it holds only plain text."""

    user: str
    item: str
    rating: str  # empty for a log without ratings
    time: str | None = None
    # For a column that holds both ids, the pattern that cuts it.
    split: dict[str, str] = field(default_factory=dict)
    # For "user" and "item", "integer" or "text".
    id_types: dict[str, str] = field(default_factory=dict)
    # How the folder's own files of pairs are read: sections of competition.toml, as JSON.
    sections: dict[str, str] = field(default_factory=dict)

    @property
    def columns(self) -> dict[str, str]:
        """The column for each role that there is."""
        roles = {"user": self.user, "item": self.item, "rating": self.rating, "time": self.time}
        return {role: name for role, name in roles.items() if name}


@dataclass(frozen=True)
class SideTable:
    """`rows` has `user_id` or `item_id`, each once, and then columns under their own names.

    They are Float64 (numbers, booleans, days since 1970), String or List(String). `features` are
    the usable ones, `graphs` those that list the table's own ids, and `name` holds titles.
    `text` is the same table as it was read.
    """

    rows: pl.DataFrame
    features: tuple[str, ...]
    graphs: tuple[str, ...]
    name: str | None
    text: pl.DataFrame


@dataclass(frozen=True)
class Tables:
    """Rows have `user_id`, `item_id`, `rating` (never in `test`), and `time` where it is given.

    In a top-k task the ratings may be missing, and `test` has only `user_id`.
    `test` has a row for each row to hand in, in that order. `bounds` is the stated scale.
    `summary` has a sentence for each file, read or passed over.
    """

    train: pl.DataFrame
    valid: pl.DataFrame | None
    test: pl.DataFrame | None
    users: SideTable | None
    items: SideTable | None
    names: Names
    bounds: tuple[float, float] | None
    summary: list[str]
    # The distinct ids of "user" and of "item" in the three tables, for `sides_of`.
    ids: dict[str, pl.Series] = field(default_factory=dict)
