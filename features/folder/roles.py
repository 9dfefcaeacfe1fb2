"""Which column holds the user, the item, the rating and the time."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final

from features.errors import InputError
from features.folder.settings import TOML
from features.read.header import column_key

NOUNS: Final = {
    "user": ["user", "customer", "cust", "reviewer", "member", "reader", "visitor", "client"],
    "item": [
        "item", "movie", "film", "business", "product", "book", "anime", "joke", "song", "track",
        "artist", "game", "recipe", "article", "restaurant", "hotel", "place", "beer", "wine",
    ],
}  # fmt: skip

# Column keys, the surest first. Two columns of one rank are two readings.
_USUAL: Final = {
    "user": [
        [f"{noun}id" for noun in NOUNS["user"]],
        [*NOUNS["user"], "uid", "useridx", "userindex", "iduser"],
        [
            *("username", "profileid", "profilename", "userprofilename", "reviewprofilename"),
            *("reviewuserid", "trustor", "truster"),
        ],
    ],
    "item": [
        [f"{noun}id" for noun in NOUNS["item"]],
        ["item", "asin", "isbn", "iid", "itemidx", "itemindex", "iditem"],
        [*NOUNS["item"], "parentasin", "sku", "gmapid", "malid", "beerbeerid", "productproductid"],
    ],
    "rating": [
        ["rating", "ratings", "stars", "score", "overall"],
        [
            *(f"{noun}rating" for noun in (*NOUNS["item"], "user", "star", "review", "overall")),
            *("myrating", "myscore", "reviewscore", "reviewoverall", "star", "rate"),
        ],
        ["prediction", "target", "label"],
    ],
    "time": [
        ["timestamp", "unixreviewtime", "unixtime", "unixtimestamp"],
        ["time", "date", "datetime", "ts", "ratedat", "createdat"],
        [f"{noun}{when}" for noun in ("review", "rating") for when in ("time", "date")],
        ["reviewtimeunix", "dateadded"],
    ],
}
# These tell a header from a title above it.
LIKELY: Final = {"id", "rowid", *(key for ranks in _USUAL.values() for k in ranks for key in k)}


@dataclass(frozen=True)
class Roles:
    """`columns` maps a role to its column. `split` maps one that holds both ids to its pattern."""

    columns: dict[str, str] = field(default_factory=dict)
    split: dict[str, str] = field(default_factory=dict)

    @property
    def has_pair(self) -> bool:
        return self.has(NOUNS)

    def has(self, ids: Iterable[str]) -> bool:
        return bool(self.split) or set(ids) <= set(self.columns)

    @property
    def used(self) -> list[str]:
        return [*self.split, *self.columns.values()]


@dataclass(frozen=True)
class Columns:
    """A table's column names. `remedy` says how its owner names the column for a `{role}`."""

    place: str
    names: Sequence[str]
    remedy: str

    def named(self, name: str) -> list[str]:
        alike = [each for each in self.names if column_key(each) == column_key(name)]
        return [name] if name in alike else alike

    def usual(self, role: str) -> list[str]:
        """The columns with the surest of the role's usual names."""
        ranks = ([name for name in self.names if column_key(name) in keys] for keys in _USUAL[role])
        return next(filter(None, ranks), [])

    def find(self, role: str, stated: str | None = None, like: str | None = None) -> str | None:
        """The stated column, or else one named as in another table, or else by a usual name."""
        if stated == "":
            return None
        if stated and not self.named(stated):
            raise self.fault(role, f"has no column {stated!r} for the {role}")
        known = stated or like
        found = (self.named(known) if known else []) or self.usual(role)
        if len(found) > 1:
            raise self.fault(role, f"{' and '.join(found)} could each be the {role}")
        return found[0] if found else None

    def has(self, role: str, like: str | None = None) -> bool:
        """Whether some column is surely named for this role. A film's `artist` is no item id."""
        keys = {*_USUAL[role][0], *_USUAL[role][1], *([column_key(like)] if like else [])}
        return any(column_key(name) in keys for name in self.names)

    def roles(
        self,
        wanted: Iterable[str],
        stated: Mapping[str, str],
        like: Mapping[str, str],
        split: Mapping[str, str],
    ) -> Roles:
        found = {role: self.find(role, stated.get(role), like.get(role)) for role in wanted}
        columns = {role: name for role, name in found.items() if name}
        for role, name in columns.items():
            if list(columns.values()).count(name) > 1:
                raise self.fault(role, f"{name} cannot have two roles")
        cuts = [{name: pattern} for key, pattern in split.items() for name in self.named(key)]
        if Roles(columns).has_pair or not cuts:
            return Roles(columns)
        return Roles({r: name for r, name in columns.items() if r not in NOUNS}, cuts[0])

    def require_pair(self, roles: Roles) -> None:
        self.require(roles, NOUNS)

    def require(self, roles: Roles, ids: Iterable[str]) -> None:
        if not roles.has(ids):
            role = "item" if "user" in roles.columns else "user"
            fault = self.fault(role, f"has no {role} column by any usual name")
            if TOML not in self.remedy or {"user", "item"} & set(roles.columns):
                raise fault
            raise InputError(f"{fault}. If {self.split_advice}")

    @property
    def split_advice(self) -> str:
        column = next(iter(self.names), "Id")
        pattern = "(?P<user>.+)_(?P<item>.+)"
        return f"one column holds both ids, say how under [split], as in \"{column}\" = '{pattern}'"

    def fault(self, role: str, cause: str) -> InputError:
        listed = ", ".join(name[:30] for name in self.names[:12])
        remedy = self.remedy.format(role=role)
        return InputError(f"{self.place}: {cause} (its columns are {listed}); {remedy}")


def words(name: str) -> list[str]:
    """The words of `SampleSubmission2.csv` or `data_train`, in lower case."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def is_index(column: str) -> bool:
    """Whether this is the row number that pandas saves."""
    return bool(re.fullmatch(r"Unnamed: \d+(\.\d+)?|__index_level_\d+__|index", column))
