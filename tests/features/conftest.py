import json

import polars as pl
import pytest

from features.builders.assemble import pair_features
from features.builders.groups import COLUMN_GROUPS
from features.dataset import Dataset
from features.ids import Ids
from features.sides import Field, Sides
from features.yelp.fields import FIVE_STARS
from features.yelp.sides import read_sides


@pytest.fixture
def write(tmp_path):
    """Write bytes, text, or a list of objects as JSON lines, and give the path."""

    def write(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(params=[1 << 20, 7], ids=["one block", "many blocks"])
def any_block_size(request, monkeypatch):
    monkeypatch.setattr("features.read.text.BLOCK_CHARACTERS", request.param)


@pytest.fixture
def sides(tmp_path, write):
    """Write the given tables, and read the folder for three users and two businesses."""

    def sides(**tables):
        for name, rows in tables.items():
            write(f"{name}.json", rows)
        users, items = pl.Series(["-ann", "007", "7"]), pl.Series(["bar", "inn"])
        return read_sides(tmp_path, Ids("user", users), Ids("item", items))

    return sides


@pytest.fixture(scope="session")
def dataset():
    """From (user, item, day, rating) rows, (user, item, day) queries, and profile columns."""

    def dataset(known, asked, users=None, items=None, scale=FIVE_STARS):
        codes = dict.fromkeys(("user", "item", "day"), pl.Int32)
        known = pl.DataFrame(known, codes | {"rating": pl.Float64}, orient="row")
        asked = pl.DataFrame(asked, codes, orient="row")
        tables, fields = [], []
        for side, columns in (("user", users or {}), ("item", items or {})):
            profiles = pl.DataFrame(columns).with_row_index(side).cast({side: pl.Int32})
            size = max(pl.concat([known[side], asked[side]]).max() + 1, len(profiles))
            tables.append(Ids(side, pl.Series(range(size))).table(profiles if columns else None))
            fields += [Field(side, name, COLUMN_GROUPS[side]) for name in columns]
        return Dataset(known, asked, Sides(*tables, tuple(fields)), scale)

    return dataset


@pytest.fixture(scope="session")
def built():
    """A builder's features of one unlabelled pair, without the group's name."""

    def built(builder, data, row=0):
        columns = pair_features({"group": builder}, data, data.unlabelled)
        return {name.removeprefix("group."): values[row] for name, values in columns.items()}

    return built
